// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Control.h"

#include "named/Rules/Wording.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using arith::CmpIPredicate;
using llvm::formatv;

using Sizes = SmallVector<OpFoldResult>;

namespace {
class ScanLowering {
public:
  ScanLowering(ScanOp scan, const ErasedOp &original, SizeTracker &tracker)
      : scan(scan), original(original), tracker(tracker),
        wording(scan.getLoc(), original.name.getStringRef()),
        b(scan.getLoc(), scan) {}

  /// Checks the inputs, and gives the body's arguments their sizes.
  void enter();

  /// Checks the sizes of what the lowered body yields.
  void leave();

  void buildLoop();

private:
  /// An output that something reads.
  struct Stack {
    OpOperand *output;
    Value result;
    /// Those of the output: in the body, and if they are known, ahead of it.
    Sizes sizes;
    std::optional<Sizes> known = std::nullopt;
  };

  Sizes getSizes(Value value);
  OpFoldResult hoist(OpFoldResult size);
  Value createBuffer(const Stack &stack, ArrayRef<OpFoldResult> sizes);
  Value takePoint(unsigned index, Value position);
  Value putPoint(const Stack &stack, Value buffer, Value position);
  Value allocateAtFirst(const Stack &stack, Value buffer, Value trip);

  ScanOp scan;
  const ErasedOp &original;
  SizeTracker &tracker;
  Wording wording;
  ImplicitLocOpBuilder b;

  OpFoldResult length;
  SmallVector<Sizes> carrySizes, inputSizes;
  SmallVector<Stack, 0> stacks;
  IRMapping hoisted;
};
} // namespace

/// Empty for a number.
Sizes ScanLowering::getSizes(Value value) {
  Sizes sizes;
  if (auto type = dyn_cast<RankedTensorType>(value.getType()))
    for (unsigned dim : llvm::seq<unsigned>(type.getRank()))
      sizes.push_back(tracker.getSize(value, dim));
  return sizes;
}

static std::string spell(const Dims &dims, unsigned dim) {
  StringAttr name = dims[dim].name;
  return name ? "'" + name.str() + "'" : std::to_string(dim);
}

void ScanLowering::enter() {
  tracker.setLoc(scan.getLoc());
  if (scan.getLength()) {
    length = scan.getLength();
    tracker.require(CmpIPredicate::sge, length, b.getIndexAttr(0),
                    wording.subject() + " needs a length of 0 or more");
  }
  for (auto [index, input, point] :
       llvm::enumerate(scan.getInputs(), scan.getPoints())) {
    unsigned dim = scan.findDim(index).value_or(0);
    unsigned operand = scan.getInits().size() + index;
    Sizes sizes = inputSizes.emplace_back(getSizes(input));
    length = length ? length : sizes[dim];
    tracker.requireEqual(length, sizes[dim], [&] {
      return formatv("{0} needs its length as the size of dimension {1} of {2}",
                     wording.subject(), spell(original.operands[operand], dim),
                     wording.operand(operand))
          .str();
    });
    sizes.erase(sizes.begin() + dim);
    tracker.setSizes(point, sizes);
  }
  for (auto [init, carry] : llvm::zip_equal(scan.getInits(), scan.getCarries()))
    if (!carrySizes.emplace_back(getSizes(init)).empty())
      tracker.setSizes(carry, carrySizes.back());
  for (Type type : scan.getStacks().getTypes())
    if (int64_t size = cast<ShapedType>(type).getDimSize(0);
        ShapedType::isStatic(size))
      tracker.requireEqual(length, b.getIndexAttr(size), [&] {
        return wording.subject() + " needs the length that a result type gives";
      });
}

void ScanLowering::leave() {
  tracker.setLoc(scan.getLoc());
  for (auto [index, next, sizes] :
       llvm::enumerate(scan.getNextCarries(), carrySizes))
    for (auto [dim, size] : llvm::enumerate(sizes))
      tracker.requireEqual(
          size, tracker.getSize(next.get(), dim),
          [&, index = index, dim = dim] {
            return formatv("{0} needs dimension {1} of {2} to keep its size",
                           wording.subject(),
                           spell(original.operands[index], dim),
                           wording.operand(index))
                .str();
          });
  for (auto [output, result] :
       llvm::zip_equal(scan.getOutputs(), scan.getStacks()))
    if (!result.use_empty())
      stacks.push_back({&output, result, getSizes(output.get())});
}

/// `size` ahead of the loop, or null if only a step can compute it.
OpFoldResult ScanLowering::hoist(OpFoldResult size) {
  auto value = dyn_cast<Value>(size);
  if (!value || !scan.getRegion().isAncestor(value.getParentRegion()))
    return size;
  Operation *op = value.getDefiningOp();
  if (!hoisted.contains(value)) {
    if (!op || !isa<arith::ArithDialect>(op->getDialect()) ||
        !llvm::all_of(op->getOperands(),
                      [&](Value operand) { return bool(hoist(operand)); }))
      return nullptr;
    b.clone(*op, hoisted);
  }
  return hoisted.lookup(value);
}

Value ScanLowering::createBuffer(const Stack &stack,
                                 ArrayRef<OpFoldResult> sizes) {
  auto type = cast<RankedTensorType>(stack.result.getType());
  SmallVector<Value> dynamic;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      dynamic.push_back(getValueOrCreateConstantIndexOp(
          b, b.getLoc(), dim ? sizes[dim - 1] : length));
  return tensor::EmptyOp::create(b, type, dynamic);
}

/// Joins the unit dimension `dim` of a tensor of `rank` to a neighbour.
static SmallVector<ReassociationIndices> groupUnit(int64_t rank, int64_t dim) {
  SmallVector<ReassociationIndices> groups(rank - 1);
  if (rank > 1)
    for (int64_t own : llvm::seq(rank))
      groups[std::min(own - (own > dim), rank - 2)].push_back(own);
  return groups;
}

Value ScanLowering::takePoint(unsigned index, Value position) {
  unsigned dim = scan.findDim(index).value_or(0);
  Sizes sizes = inputSizes[index], offsets(sizes.size(), b.getIndexAttr(0));
  offsets[dim] = position;
  sizes[dim] = b.getIndexAttr(1);
  Value slice =
      tensor::ExtractSliceOp::create(b, scan.getInputs()[index], offsets, sizes,
                                     Sizes(sizes.size(), b.getIndexAttr(1)));
  return tensor::CollapseShapeOp::create(b, slice,
                                         groupUnit(int64_t(sizes.size()), dim));
}

Value ScanLowering::putPoint(const Stack &stack, Value buffer, Value position) {
  Sizes sizes{b.getIndexAttr(1)};
  sizes.append(stack.sizes);
  auto type = cast<RankedTensorType>(buffer.getType());
  SmallVector<int64_t> shape(type.getShape());
  shape[0] = 1;
  Value row =
      tensor::ExpandShapeOp::create(b, type.clone(shape), stack.output->get(),
                                    groupUnit(type.getRank(), 0), sizes);
  Sizes offsets(sizes.size(), b.getIndexAttr(0));
  offsets[0] = position;
  return tensor::InsertSliceOp::create(b, row, buffer, offsets, sizes,
                                       Sizes(sizes.size(), b.getIndexAttr(1)));
}

/// The stack of an output whose sizes the first step finds.
Value ScanLowering::allocateAtFirst(const Stack &stack, Value buffer,
                                    Value trip) {
  Value isFirst = arith::CmpIOp::create(b, CmpIPredicate::eq, trip,
                                        arith::ConstantIndexOp::create(b, 0));
  auto branch = scf::IfOp::create(b, buffer.getType(), isFirst,
                                  /*withElseRegion=*/true);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, createBuffer(stack, stack.sizes));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, buffer);
  b.setInsertionPointAfter(branch);
  for (auto [dim, size] : llvm::enumerate(stack.sizes)) {
    if (isa<Attribute>(size))
      continue;
    Value first =
        tensor::DimOp::create(b, branch.getResult(0), int64_t(dim) + 1);
    cf::AssertOp::create(
        b,
        arith::CmpIOp::create(b, CmpIPredicate::eq, first, cast<Value>(size)),
        wording.subject() + " needs an output to have one size in all steps");
  }
  return branch.getResult(0);
}

void ScanLowering::buildLoop() {
  SmallVector<Value> inits(scan.getInits());
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value one = arith::ConstantIndexOp::create(b, 1);
  for (Stack &stack : stacks) {
    Sizes sizes;
    bool isKnown = true;
    for (OpFoldResult size : stack.sizes) {
      OpFoldResult ahead = hoist(size);
      isKnown &= bool(ahead);
      // The body checks a computed size only later.
      if (ahead && ahead != size)
        ahead = b.createOrFold<arith::MaxSIOp>(cast<Value>(ahead), zero);
      sizes.push_back(ahead ? ahead : zero);
    }
    if (isKnown)
      stack.known = sizes;
    inits.push_back(createBuffer(stack, sizes));
  }

  Value end = getValueOrCreateConstantIndexOp(b, b.getLoc(), length);
  auto loop =
      scf::ForOp::create(b, zero, end, one, inits,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  Block *body = loop.getBody();
  b.setInsertionPointToStart(body);
  Value position = loop.getInductionVar();
  if (scan.getReverse())
    position =
        arith::SubIOp::create(b, arith::SubIOp::create(b, end, one), position);
  auto replace = [&](Value old, Value value) {
    old.replaceAllUsesWith(value);
    for (Stack &stack : stacks)
      llvm::replace(stack.sizes, OpFoldResult(old), OpFoldResult(value));
  };
  replace(scan.getPosition(), position);
  for (auto [carry, argument] :
       llvm::zip(scan.getCarries(), loop.getRegionIterArgs()))
    replace(carry, argument);
  for (auto [index, point] : llvm::enumerate(scan.getPoints()))
    point.replaceAllUsesWith(takePoint(index, position));
  body->getOperations().splice(body->end(), scan.getBody()->getOperations(),
                               scan.getBody()->begin(),
                               std::prev(scan.getBody()->end()));

  auto next = llvm::map_to_vector(scan.getNextCarries(),
                                  [](OpOperand &use) { return use.get(); });
  for (Stack &stack : stacks) {
    Value buffer = loop.getRegionIterArg(next.size());
    if (!stack.known)
      buffer = allocateAtFirst(stack, buffer, loop.getInductionVar());
    next.push_back(putPoint(stack, buffer, position));
  }
  scf::YieldOp::create(b, next);

  ResultRange results = loop.getResults();
  for (auto [old, result, sizes] :
       llvm::zip(scan.getResults(), results, carrySizes)) {
    old.replaceAllUsesWith(result);
    if (!sizes.empty())
      tracker.setSizes(result, sizes);
  }
  for (auto [stack, result] :
       llvm::zip_equal(stacks, results.take_back(stacks.size()))) {
    stack.result.replaceAllUsesWith(result);
    Sizes sizes{length};
    sizes.append(stack.known.value_or(Sizes()));
    tracker.setSizes(result, sizes);
  }
}

LogicalResult named::lowerScan(ScanOp scan, const ErasedOp &original,
                               SizeTracker &tracker,
                               function_ref<LogicalResult(Block &)> lowerBody) {
  ScanLowering lowering(scan, original, tracker);
  lowering.enter();
  tracker.enterBlock(scan.getBody());
  if (failed(lowerBody(*scan.getBody())))
    return failure();
  lowering.leave();
  tracker.leaveBlock();
  lowering.buildLoop();
  return success();
}

void named::followBranchSizes(Operation *op, SizeTracker &tracker) {
  auto branch = dyn_cast<scf::IfOp>(op);
  if (!branch || !op->getNumResults())
    return;
  for (auto [result, first, second] :
       llvm::zip_equal(op->getResults(), branch.thenYield().getOperands(),
                       branch.elseYield().getOperands())) {
    auto type = dyn_cast<RankedTensorType>(result.getType());
    for (unsigned dim : llvm::seq<unsigned>(type ? type.getRank() : 0)) {
      OpFoldResult size = tracker.getSize(first, dim);
      if (type.isDynamicDim(dim) && size == tracker.getSize(second, dim))
        tracker.setSize(result, dim, size);
    }
  }
}
