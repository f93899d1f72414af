// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Analyses of a linalg op on buffers, shared by the scheduler and the kernels.

#include "OpAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::codegen;
using linalg::LinalgOp;

//===----------------------------------------------------------------------===//
// Supported ops
//===----------------------------------------------------------------------===//

static bool hasVectorForm(Operation &op) {
  if (!llvm::all_of(op.getOperandTypes(), isLaneType) ||
      !llvm::all_of(op.getResultTypes(), isLaneType))
    return false;
  return isa<arith::ConstantOp, linalg::IndexOp, linalg::YieldOp>(op) ||
         (OpTrait::hasElementwiseMappableTraits(&op) &&
          op.getNumRegions() == 0 && isMemoryEffectFree(&op));
}

std::optional<StringRef> cpu::findObstacle(LinalgOp op) {
  if (std::optional<StringRef> obstacle = findAccessObstacle(op))
    return obstacle;
  for (Type type : op->getOperandTypes())
    if (auto buffer = dyn_cast<MemRefType>(type);
        buffer && buffer.getMemorySpace())
      return "a buffer is not in ordinary memory";
  if (!llvm::all_of(*op.getBlock(), hasVectorForm))
    return "an op of the body has no vector form";
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

DenseSet<Value> cpu::findSources(Block &body, ValueRange wanted) {
  DenseSet<Value> sources(llvm::from_range, wanted);
  for (Operation &scalarOp : llvm::reverse(body))
    if (llvm::any_of(scalarOp.getResults(),
                     [&](Value result) { return sources.contains(result); }))
      sources.insert_range(scalarOp.getOperands());
  return sources;
}

bool cpu::isFillOf(LinalgOp fill, LinalgOp op) {
  return isa<linalg::FillOp>(fill.getOperation()) && op.getNumDpsInits() == 1 &&
         fill->getOperand(1) == op.getDpsInits().front() &&
         fill->getOperand(0).getType() ==
             getElementTypeOrSelf(fill->getOperand(1));
}

SmallVector<LoopRun> cpu::splitAtGaps(OpOperand &operand,
                                      ArrayRef<unsigned> run) {
  return joinRuns(run, [&](unsigned outer, unsigned inner) {
    return Access(operand).canCollapse(outer, inner);
  });
}

bool cpu::isWindowed(OpOperand &operand) {
  return llvm::any_of(Access(operand).map.getResults(),
                      llvm::IsaPred<AffineBinaryOpExpr>);
}

bool cpu::isTemporary(Value buffer, ArrayRef<LinalgOp> ops) {
  auto alloc = buffer.getDefiningOp<memref::AllocOp>();
  return alloc && alloc.getType().getLayout().isIdentity() &&
         alloc->getBlock() == ops.front()->getBlock() &&
         llvm::all_of(buffer.getUsers(), [&](Operation *user) {
           return isa<memref::DeallocOp>(user) ||
                  llvm::is_contained(ops, dyn_cast<LinalgOp>(user));
         });
}

/// The values of the body that depend on operands that `isSource` accepts,
/// other than through `barrier`.
static DenseSet<Value> findDependents(LinalgOp op,
                                      function_ref<bool(Value)> isSource,
                                      Operation *barrier = nullptr) {
  DenseSet<Value> found;
  for (OpOperand &operand : op->getOpOperands())
    if (isSource(operand.get()))
      found.insert(op.getMatchingBlockArgument(&operand));
  for (Operation &scalarOp : *op.getBlock())
    if (&scalarOp != barrier &&
        llvm::any_of(scalarOp.getOperands(),
                     [&](Value value) { return found.contains(value); }))
      found.insert_range(scalarOp.getResults());
  return found;
}

std::optional<cpu::Mask> cpu::findMask(Value buffer, ArrayRef<LinalgOp> ops,
                                       size_t reader) {
  LinalgOp op = ops[reader];
  auto isUser = [&](LinalgOp other) {
    return llvm::is_contained(other->getOperands(), buffer);
  };
  if (op.getNumReductionLoops() != 0 || !isTemporary(buffer, ops) ||
      (!llvm::is_contained(op.getDpsInits(), buffer) &&
       llvm::any_of(ops.drop_front(reader + 1), isUser)))
    return std::nullopt;
  DenseSet<Value> unsettled = findDependents(op, [&](Value operand) {
    return llvm::any_of(ops, [&](LinalgOp other) {
      return llvm::is_contained(other.getDpsInits(), operand);
    });
  });
  for (auto select : op.getBlock()->getOps<arith::SelectOp>()) {
    DenseSet<Value> before = findDependents(
        op, [&](Value operand) { return operand == buffer; }, select);
    auto isBefore = [&](Value value) { return before.contains(value); };
    if (!unsettled.contains(select.getCondition()) &&
        isBefore(select.getTrueValue()) != isBefore(select.getFalseValue()) &&
        llvm::none_of(op.getBlock()->getTerminator()->getOperands(), isBefore))
      return Mask{select.getCondition(), isBefore(select.getTrueValue())};
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Sharing loops between ops
//===----------------------------------------------------------------------===//

/// The dims of `operand` that the shared loops index, if it has them all.
static std::optional<SmallVector<unsigned>>
getSharedDims(const cpu::SharedLoops &member, OpOperand &operand) {
  if (!isa<MemRefType>(operand.get().getType()))
    return std::nullopt;
  SmallVector<unsigned> dims;
  for (unsigned loop : member.loops) {
    std::optional<unsigned> dim = Access(operand).getSoleDim(loop);
    if (!dim)
      return std::nullopt;
    dims.push_back(*dim);
  }
  return dims;
}

std::optional<cpu::SharedLoops> cpu::matchLoops(LinalgOp op,
                                                const SharedLoops &other) {
  for (OpOperand &theirs : other.op->getOpOperands()) {
    std::optional<SmallVector<unsigned>> dims = getSharedDims(other, theirs);
    if (!dims)
      continue;
    for (OpOperand &ours : op->getOpOperands()) {
      if (ours.get() != theirs.get())
        continue;
      SharedLoops match{op, {}};
      AffineMap map = op.getMatchingIndexingMap(&ours);
      for (unsigned dim : *dims)
        if (auto loop = dyn_cast<AffineDimExpr>(map.getResult(dim)))
          match.loops.push_back(loop.getPosition());
      if (getSharedDims(match, ours) == dims)
        return match;
    }
  }
  return std::nullopt;
}

/// Whether both operands are one buffer, cut the same way by the shared loops.
static bool isSameSlice(const cpu::SharedLoops &first, OpOperand &firstOperand,
                        const cpu::SharedLoops &second,
                        OpOperand &secondOperand) {
  if (firstOperand.get() != secondOperand.get())
    return false;
  std::optional<SmallVector<unsigned>> dims =
      getSharedDims(first, firstOperand);
  return dims && dims == getSharedDims(second, secondOperand);
}

/// Whether a chain of common buffers ties the shared loops of every member to
/// those of the first, which makes their sizes equal.
static bool areConnected(ArrayRef<cpu::SharedLoops> members) {
  auto areLinked = [](const cpu::SharedLoops &a, const cpu::SharedLoops &b) {
    for (OpOperand &first : a.op->getOpOperands())
      for (OpOperand &second : b.op->getOpOperands())
        if (isSameSlice(a, first, b, second))
          return true;
    return false;
  };
  SmallVector<const cpu::SharedLoops *> reached = {&members.front()};
  for (size_t next = 0; next < reached.size(); ++next)
    for (const cpu::SharedLoops &member : members)
      if (!llvm::is_contained(reached, &member) &&
          areLinked(*reached[next], member))
        reached.push_back(&member);
  return reached.size() == members.size();
}

bool cpu::canShareLoops(ArrayRef<SharedLoops> members) {
  for (const SharedLoops &writer : members) {
    LinalgOp op = writer.op;
    if (llvm::any_of(writer.loops,
                     [&](unsigned loop) { return isReduction(op, loop); }))
      return false;
    for (OpOperand &written : op.getDpsInitsMutable())
      for (const SharedLoops &other : members)
        for (OpOperand &operand : other.op->getOpOperands())
          if (!isSameSlice(writer, written, other, operand) &&
              !areDisjoint(written.get(), operand.get(), op->getBlock()))
            return false;
  }
  return areConnected(members);
}
