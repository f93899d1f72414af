// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Moves the temporaries of sequential loops out of them.

#include "Allocations.h"

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <map>

namespace mlir::named {
#define GEN_PASS_DEF_HOISTALLOCATIONSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::codegen;

/// That of the runtime's buffers.
constexpr int64_t kAlignment = 64;

bool codegen::isInside(Operation *op, Value value) {
  return op->isAncestor(value.getParentBlock()->getParentOp());
}

bool codegen::isSequentialLoop(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp>(op);
}

bool codegen::areKnownAhead(Operation *op, ValueRange sizes) {
  SetVector<Value> needed(sizes.begin(), sizes.end());
  for (size_t next = 0; next < needed.size(); ++next) {
    if (!isInside(op, needed[next]))
      continue;
    Operation *source = needed[next].getDefiningOp();
    if (!source || !(isPure(source) || isa<arith::DivUIOp>(source)) ||
        source->getNumRegions())
      return false;
    needed.insert_range(source->getOperands());
  }
  return true;
}

/// Moves what `size` is computed from ahead of `op`.
static void moveAhead(Operation *op, Value size) {
  if (!isInside(op, size))
    return;
  for (Value operand : size.getDefiningOp()->getOperands())
    moveAhead(op, operand);
  size.getDefiningOp()->moveBefore(op);
  // `op` may never reach a division by 0.
  if (auto divide = size.getDefiningOp<arith::DivUIOp>();
      divide && !isPure(divide)) {
    ImplicitLocOpBuilder b(divide.getLoc(), divide);
    Value one = arith::ConstantOp::create(b, b.getOneAttr(divide.getType()));
    divide.getRhsMutable().set(arith::MaxUIOp::create(b, divide.getRhs(), one));
  }
}

memref::AllocOp codegen::allocateAhead(Operation *op, MemRefType type,
                                       ValueRange sizes, Location loc) {
  ImplicitLocOpBuilder b(loc, op);
  SmallVector<Value> safe(sizes);
  for (Value &size : safe) {
    moveAhead(op, size);
    // `op` may never reach the check that a computed size is not negative.
    if (!isa_and_present<memref::DimOp, arith::MaxSIOp>(size.getDefiningOp()))
      size =
          arith::MaxSIOp::create(b, size, arith::ConstantIndexOp::create(b, 0));
  }
  return memref::AllocOp::create(b, type, safe,
                                 b.getI64IntegerAttr(kAlignment));
}

/// A pinned carry is a choice between two buffers of one size.
static void foldSizeOfChoice(memref::DimOp query) {
  auto choice = query.getSource().getDefiningOp<arith::SelectOp>();
  if (!choice)
    return;
  auto first = choice.getTrueValue().getDefiningOp<memref::AllocOp>();
  auto second = choice.getFalseValue().getDefiningOp<memref::AllocOp>();
  if (first && second &&
      llvm::equal(first.getDynamicSizes(), second.getDynamicSizes()))
    query.getSourceMutable().set(first);
}

namespace {
class Hoisting {
public:
  explicit Hoisting(Operation *loop) : loop(loop) {}

  void visit(Block &block);

private:
  /// The type and then the sizes of a buffer.
  using Shape = SmallVector<const void *, 4>;

  static Shape getShape(memref::AllocOp alloc);
  bool canHoist(memref::AllocOp alloc) const;

  Operation *loop;
  /// The hoisted buffers that nothing needs at this point of a trip.
  std::map<Shape, SmallVector<Value, 2>> unused;
  DenseMap<Value, Shape> shapes;
};
} // namespace

Hoisting::Shape Hoisting::getShape(memref::AllocOp alloc) {
  Shape shape{alloc.getType().getAsOpaquePointer()};
  for (Value size : alloc.getDynamicSizes())
    shape.push_back(size.getAsOpaquePointer());
  return shape;
}

/// Whether the trip that makes the buffer surely frees it.
bool Hoisting::canHoist(memref::AllocOp alloc) const {
  return alloc.getSymbolOperands().empty() &&
         alloc.getAlignment().value_or(0) <= kAlignment &&
         areKnownAhead(loop, alloc.getDynamicSizes()) &&
         llvm::any_of(alloc->getUsers(), [&](Operation *user) {
           return isa<memref::DeallocOp>(user) &&
                  user->getBlock() == alloc->getBlock();
         });
}

void Hoisting::visit(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (auto alloc = dyn_cast<memref::AllocOp>(op); alloc && canHoist(alloc)) {
      Shape shape = getShape(alloc);
      SmallVector<Value, 2> &spare = unused[shape];
      if (spare.empty()) {
        spare.push_back(allocateAhead(loop, alloc.getType(),
                                      alloc.getDynamicSizes(), op.getLoc()));
        shapes[spare.back()] = shape;
        OpBuilder after(loop->getBlock(), std::next(loop->getIterator()));
        memref::DeallocOp::create(after, op.getLoc(), spare.back());
      }
      alloc.replaceAllUsesWith(spare.pop_back_val());
      alloc.erase();
    } else if (auto dealloc = dyn_cast<memref::DeallocOp>(op)) {
      if (auto found = shapes.find(dealloc.getMemref());
          found != shapes.end()) {
        unused[found->second].push_back(found->first);
        dealloc.erase();
      }
    } else if (isa<scf::IfOp>(op)) {
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          visit(inner);
    }
  }
}

namespace {
struct HoistAllocationsPass
    : named::impl::HoistAllocationsPassBase<HoistAllocationsPass> {
  void runOnOperation() override {
    getOperation().walk(foldSizeOfChoice);
    // Inner loops come first.
    SmallVector<Operation *> loops;
    getOperation().walk([&](Operation *op) {
      if (isSequentialLoop(op))
        loops.push_back(op);
    });
    for (Operation *loop : loops) {
      Hoisting hoisting(loop);
      for (Region &region : loop->getRegions())
        hoisting.visit(region.front());
    }
  }
};
} // namespace
