// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WrittenArguments.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;
using linalg::GenericOp;

/// `NamedDialect::kWritesAttrName`, which has been verified.
constexpr StringLiteral kWrites = "named.writes";

namespace {
struct Write {
  unsigned result;
  BlockArgument argument;
};
} // namespace

static SmallVector<Write> findWrites(func::FuncOp function) {
  SmallVector<Write> writes;
  if (!function.isPublic() || function.isExternal())
    return writes;
  for (unsigned result : llvm::seq(function.getNumResults()))
    if (auto index = function.getResultAttrOfType<IntegerAttr>(result, kWrites))
      writes.push_back(
          {result, function.getArgument(index.getValue().getZExtValue())});
  return writes;
}

llvm::BitVector named::findWrittenArguments(func::FuncOp function) {
  llvm::BitVector written(function.getNumArguments());
  for (Write write : findWrites(function))
    written.set(write.argument.getArgNumber());
  return written;
}

//===----------------------------------------------------------------------===//
// On tensors
//===----------------------------------------------------------------------===//

static bool isReshape(Operation *op) {
  return isa_and_nonnull<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp>(op);
}

static Value skipReshapes(Value tensor) {
  while (isReshape(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

/// The operand in whose buffer `value` is computed, or null.
static OpOperand *findDestination(Value value) {
  auto result = dyn_cast<OpResult>(skipReshapes(value));
  if (!result)
    return nullptr;
  if (auto op = dyn_cast<DestinationStyleOpInterface>(result.getOwner()))
    return op.getTiedOpOperand(result);
  auto loop = dyn_cast<scf::ForOp>(result.getOwner());
  return loop ? loop.getTiedLoopInit(result) : nullptr;
}

/// `argument` in the shape of `model`, or null. A dynamic size may yet turn out
/// wrong, so only static ones are taken.
static Value reshapeLike(OpBuilder &b, Value argument, Value model) {
  auto from = cast<RankedTensorType>(argument.getType());
  auto to = cast<RankedTensorType>(model.getType());
  if (!from.hasStaticShape() || !to.hasStaticShape() ||
      from.getNumElements() != to.getNumElements() ||
      from.getNumElements() == 0)
    return {};
  if (from == to)
    return argument;
  auto groups = getReassociationIndicesForReshape(from, to);
  if (!groups)
    return {};
  if (from.getRank() > to.getRank())
    return tensor::CollapseShapeOp::create(b, model.getLoc(), to, argument,
                                           *groups);
  return tensor::ExpandShapeOp::create(b, model.getLoc(), to, argument,
                                       *groups);
}

/// Makes the pointwise `op` write over the elements of `argument`. As in
/// `named-assign-destinations`, it then reads them only as its output.
static bool overwrite(GenericOp op, BlockArgument argument) {
  OpOperand *init = op.getDpsInitOperand(0);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  OpOperand *old = nullptr;
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (skipReshapes(input->get()) != argument)
      continue;
    if (old || input->get().getType() != init->get().getType() ||
        maps[input->getOperandNumber()] != maps.back())
      return false;
    old = input;
  }
  OpBuilder b(op);
  Value target = old ? old->get() : reshapeLike(b, argument, init->get());
  if (!target)
    return false;

  // The last block argument stands for the output, whichever that is.
  Block &body = *op.getBody();
  BlockArgument output = body.getArguments().back();
  SmallVector<Value> inputs(op.getInputs());
  if (!output.use_empty()) {
    inputs.push_back(init->get());
    maps.push_back(maps.back());
    output = body.addArgument(output.getType(), output.getLoc());
  }
  if (old) {
    unsigned number = old->getOperandNumber();
    body.getArgument(number).replaceAllUsesWith(output);
    body.eraseArgument(number);
    inputs.erase(&inputs[number]);
    maps.erase(&maps[number]);
  }
  init->set(target);
  op.getInputsMutable().assign(inputs);
  op.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  return true;
}

/// Finds the op that last sets all of `value`, and has it do so in `argument`.
/// Bufferization undoes that if the old elements are still needed.
static void computeIn(Value value, BlockArgument argument,
                      DenseSet<Operation *> &taken) {
  while (OpOperand *init = findDestination(value)) {
    Operation *op = init->getOwner();
    if (!taken.insert(op).second)
      return;
    auto generic = dyn_cast<GenericOp>(op);
    if (generic && generic.hasPureTensorSemantics() &&
        op->getNumResults() == 1 && generic.getNumReductionLoops() == 0 &&
        generic.getIndexingMapsArray().back().isPermutation()) {
      overwrite(generic, argument);
      return;
    }
    if (isa<linalg::FillOp>(op) && op->hasOneUse()) {
      OpBuilder b(op);
      if (Value target = reshapeLike(b, argument, init->get()))
        init->set(target);
      return;
    }
    value = init->get();
  }
}

void named::prepareWrites(ModuleOp module) {
  SymbolTable symbols(module);
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    SmallVector<Write> writes = findWrites(function);
    if (writes.empty())
      continue;
    if (!SymbolTable::symbolKnownUseEmpty(function, module)) {
      func::FuncOp pure = function.clone();
      pure.setPrivate();
      (void)SymbolTable::replaceAllSymbolUses(function, symbols.insert(pure),
                                              module);
    }
    for (Block &block : function) {
      if (!isa<func::ReturnOp>(block.back()))
        continue;
      DenseSet<Operation *> taken;
      for (Write write : writes)
        computeIn(block.back().getOperand(write.result), write.argument, taken);
    }
  }
}

//===----------------------------------------------------------------------===//
// On buffers
//===----------------------------------------------------------------------===//

static Value skipCasts(Value buffer) {
  while (auto cast = buffer.getDefiningOp<memref::CastOp>())
    buffer = cast.getSource();
  return buffer;
}

/// Fails the call unless `value` has the sizes of `argument`. Returns false if
/// it is known not to.
static bool checkSizes(ImplicitLocOpBuilder &b, Value value,
                       BlockArgument argument) {
  for (int64_t dim : llvm::seq(cast<MemRefType>(value.getType()).getRank())) {
    Value has = b.createOrFold<memref::DimOp>(value, dim);
    Value needs = b.createOrFold<memref::DimOp>(argument, dim);
    if (!isEqualConstantIntOrValue(has, needs))
      cf::AssertOp::create(
          b, arith::CmpIOp::create(b, arith::CmpIPredicate::eq, has, needs),
          ("the value that is written into argument #" +
           Twine(argument.getArgNumber()) +
           " needs that argument's size in dimension " + Twine(dim))
              .str());
  }
  return succeeded(
      verifyCompatibleShape(skipCasts(value).getType(), argument.getType()));
}

/// Whether two contiguous buffers start at different addresses.
static Value differ(ImplicitLocOpBuilder &b, Value first, Value second) {
  Value start = memref::ExtractAlignedPointerAsIndexOp::create(b, first);
  return arith::CmpIOp::create(
      b, arith::CmpIPredicate::ne, start,
      memref::ExtractAlignedPointerAsIndexOp::create(b, second));
}

/// A null `condition` always holds.
static void copyIf(ImplicitLocOpBuilder &b, Value condition, Value from,
                   Value to) {
  OpBuilder::InsertionGuard guard(b);
  if (condition)
    b.setInsertionPointToStart(scf::IfOp::create(b, condition).thenBlock());
  memref::CopyOp::create(b, from, to);
}

/// A copy of `buffer` if `condition` holds, and else one of no elements.
static Value cloneIf(ImplicitLocOpBuilder &b, Value condition, Value buffer) {
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(b, b.getLoc(), buffer);
  if (!sizes.empty())
    sizes.front() = Value(arith::SelectOp::create(
        b, condition,
        getValueOrCreateConstantIndexOp(b, b.getLoc(), sizes.front()),
        arith::ConstantIndexOp::create(b, 0)));
  auto type = cast<MemRefType>(buffer.getType());
  Value copy = memref::AllocOp::create(b, sizes, type.getElementType(),
                                       type.getMemorySpace());
  copyIf(b, condition, buffer, copy);
  return copy;
}

/// Stores all written values as if at once: any of them, and any other result,
/// may lie in an argument that is about to change.
static void storeAtReturn(func::ReturnOp op, ArrayRef<Write> writes,
                          const llvm::BitVector &isStored,
                          const BufferViewFlowAnalysis &flow) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Write> pending;
  DenseSet<Value> endangered;
  for (Write write : writes) {
    Value value = op.getOperand(write.result);
    if (skipCasts(value) == write.argument ||
        !checkSizes(b, value, write.argument))
      continue;
    pending.push_back(write);
    endangered.insert_range(flow.resolve(write.argument));
  }
  for (OpOperand &result : op->getOpOperands())
    if (!isStored[result.getOperandNumber()] &&
        endangered.contains(result.get()))
      result.set(bufferization::CloneOp::create(b, result.get()));

  SmallVector<Value> conditions, sources;
  for (Write write : pending) {
    Value value = op.getOperand(write.result), moves;
    if (endangered.contains(value)) {
      // Often it is the argument itself, behind a branch or a reshape.
      moves = differ(b, value, write.argument);
      value = cloneIf(b, moves, value);
    }
    conditions.push_back(moves);
    sources.push_back(value);
  }
  for (auto [write, condition, source] :
       llvm::zip_equal(pending, conditions, sources))
    copyIf(b, condition, source, write.argument);
  op->eraseOperands(isStored);
}

/// Allocates the results ahead of the first use of a written argument, if their
/// sizes are known there. A call that lacks the memory then writes nothing.
static void allocateResultsFirst(func::ReturnOp op, ArrayRef<Write> writes) {
  Block *block = op->getBlock();
  Operation *first = op;
  for (Write write : writes)
    for (Operation *user : write.argument.getUsers())
      if (Operation *own = block->findAncestorOpInBlock(*user);
          own && !isa<memref::DimOp>(own) && own->isBeforeInBlock(first))
        first = own;
  auto isEarlier = [&](Value value) {
    Operation *own = value.getDefiningOp();
    return !own || own->getBlock() != block || own->isBeforeInBlock(first);
  };
  SetVector<Operation *> moved;
  for (Value result : op.getOperands())
    if (auto buffer = dyn_cast<MemrefValue>(result))
      if (auto alloc =
              memref::skipViewLikeOps(buffer).getDefiningOp<memref::AllocOp>();
          alloc && !isEarlier(alloc) &&
          llvm::all_of(alloc->getOperands(), isEarlier))
        moved.insert(alloc);
  for (Operation *alloc : moved)
    alloc->moveBefore(first);
}

void named::storeWrites(func::FuncOp function) {
  SmallVector<Write> writes = findWrites(function);
  if (writes.empty())
    return;
  llvm::BitVector isStored(function.getNumResults());
  for (Write write : writes)
    isStored.set(write.result);
  BufferViewFlowAnalysis flow(function);
  for (Block &block : function)
    if (auto op = dyn_cast<func::ReturnOp>(block.back())) {
      storeAtReturn(op, writes, isStored, flow);
      allocateResultsFirst(op, writes);
    }
  (void)function.eraseResults(isStored);
}
