// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the scheduler and the kernels both need to know about a linalg op on
// buffers.

#include "Codegen/CPU/OpAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::named;
using linalg::LinalgOp;

//===----------------------------------------------------------------------===//
// Supported ops
//===----------------------------------------------------------------------===//

static bool isLaneType(Type type) {
  if (type.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                              type.getIntOrFloatBitWidth());
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

/// The factor of `loop` in `expr`, or nothing if `expr` is not linear.
static std::optional<int64_t> getCoefficient(AffineExpr expr, unsigned loop) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dim.getPosition() == loop ? 1 : 0;
  if (isa<AffineConstantExpr>(expr))
    return 0;
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return std::nullopt;
  std::optional<int64_t> lhs = getCoefficient(binary.getLHS(), loop);
  std::optional<int64_t> rhs = getCoefficient(binary.getRHS(), loop);
  if (!lhs || !rhs)
    return std::nullopt;
  if (expr.getKind() == AffineExprKind::Add)
    return *lhs + *rhs;
  auto factor = dyn_cast<AffineConstantExpr>(binary.getRHS());
  if (expr.getKind() == AffineExprKind::Mul && factor)
    return *lhs * factor.getValue();
  return std::nullopt;
}

static bool hasVectorForm(Operation &op) {
  if (!llvm::all_of(op.getOperandTypes(), isLaneType) ||
      !llvm::all_of(op.getResultTypes(), isLaneType))
    return false;
  return isa<arith::ConstantOp, linalg::IndexOp, linalg::YieldOp>(op) ||
         (OpTrait::hasElementwiseMappableTraits(&op) &&
          op.getNumRegions() == 0 && isMemoryEffectFree(&op));
}

std::optional<StringRef> cpu::findObstacle(LinalgOp op) {
  if (!op.hasPureBufferSemantics() ||
      op.getBlock()->getNumArguments() != op->getNumOperands())
    return "it does not map buffers to the arguments of its body";
  for (OpOperand &operand : op->getOpOperands()) {
    Type type = operand.get().getType();
    auto buffer = dyn_cast<MemRefType>(type);
    if (!isLaneType(buffer ? buffer.getElementType() : type))
      return "an element type has no vector form";
    if (buffer && (!buffer.isStrided() || buffer.getMemorySpace()))
      return "a buffer is not a strided view of ordinary memory";
    for (AffineExpr expr : op.getMatchingIndexingMap(&operand).getResults())
      if (!getCoefficient(expr, 0))
        return "an indexing map is not linear";
  }
  for (OpOperand &init : op.getDpsInitsMutable())
    for (unsigned loop = 0; loop < op.getNumLoops(); ++loop)
      if (isReduction(op, loop)
              ? op.getMatchingIndexingMap(&init).isFunctionOfDim(loop)
              : !getSoleDim(op, init, loop))
        return "a result is not indexed by exactly the parallel loops";
  if (!llvm::all_of(*op.getBlock(), hasVectorForm))
    return "an op of the body has no vector form";
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Loops and strides
//===----------------------------------------------------------------------===//

SmallVector<int64_t> cpu::getIndexSteps(LinalgOp op, OpOperand &operand,
                                        unsigned loop) {
  return llvm::map_to_vector(
      op.getMatchingIndexingMap(&operand).getResults(),
      [&](AffineExpr expr) { return getCoefficient(expr, loop).value_or(0); });
}

int64_t cpu::getStride(LinalgOp op, OpOperand &operand, unsigned loop) {
  auto type = dyn_cast<MemRefType>(operand.get().getType());
  if (!type)
    return 0;
  int64_t total = 0;
  for (auto [step, stride] :
       llvm::zip_equal(getIndexSteps(op, operand, loop),
                       type.getStridesAndOffset().first)) {
    if (step == 0)
      continue;
    if (ShapedType::isDynamic(stride))
      return stride;
    total += step * stride;
  }
  return total;
}

std::optional<unsigned> cpu::getSoleDim(LinalgOp op, OpOperand &operand,
                                        unsigned loop) {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  if (llvm::count_if(map.getResults(), [&](AffineExpr expr) {
        return expr.isFunctionOfDim(loop);
      }) != 1)
    return std::nullopt;
  return map.getResultPosition(getAffineDimExpr(loop, op.getContext()));
}

bool cpu::isReduction(LinalgOp op, unsigned loop) {
  return op.getIteratorTypesArray()[loop] == utils::IteratorType::reduction;
}

/// Whether dim `outer + 1` spans exactly one step of dim `outer`.
static bool isContiguous(MemRefType type, unsigned outer) {
  if (type.getLayout().isIdentity())
    return true;
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  int64_t size = type.getDimSize(outer + 1);
  return ShapedType::isStatic(size) &&
         ShapedType::isStatic(strides[outer + 1]) &&
         strides[outer] == strides[outer + 1] * size;
}

bool cpu::canCollapse(LinalgOp op, unsigned outer, unsigned inner) {
  if (isReduction(op, outer) != isReduction(op, inner))
    return false;
  for (linalg::IndexOp index : op.getBlock()->getOps<linalg::IndexOp>())
    if (index.getDim() == outer || index.getDim() == inner)
      return false;
  return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (!map.isFunctionOfDim(outer) && !map.isFunctionOfDim(inner))
      return true;
    std::optional<unsigned> dim = getSoleDim(op, operand, outer);
    return dim && getSoleDim(op, operand, inner) == *dim + 1 &&
           isContiguous(cast<MemRefType>(operand.get().getType()), *dim);
  });
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

Operation *cpu::matchCombiner(LinalgOp op) {
  if (op.getNumDpsInits() != 1)
    return nullptr;
  BlockArgument total = op.getRegionOutputArgs().front();
  if (!total.hasOneUse() || total.getType().isIndex())
    return nullptr;
  Operation *combiner = *total.user_begin();
  if (!isa<arith::AddFOp, arith::MulFOp, arith::MaximumFOp, arith::MinimumFOp,
           arith::AddIOp, arith::MulIOp, arith::AndIOp, arith::OrIOp,
           arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp>(
          combiner))
    return nullptr;
  bool isYielded =
      combiner->hasOneUse() && isa<linalg::YieldOp>(*combiner->user_begin());
  return isYielded ? combiner : nullptr;
}

TypedAttr cpu::getNeutral(Operation *combiner) {
  // Upstream answers +0, which would turn a sum of -0 into +0.
  if (isa<arith::AddFOp>(combiner))
    return FloatAttr::get(combiner->getResult(0).getType(), -0.0);
  return arith::getNeutralElement(combiner).value_or(TypedAttr());
}

bool cpu::isMultiplyAdd(LinalgOp op) {
  Operation *add = matchCombiner(op);
  if (!isa_and_nonnull<arith::AddFOp, arith::AddIOp>(add) ||
      op.getNumDpsInputs() != 2)
    return false;
  bool totalIsFirst = add->getOperand(0) == op.getRegionOutputArgs().front();
  Operation *mul = add->getOperand(totalIsFirst ? 1 : 0).getDefiningOp();
  if (!isa_and_nonnull<arith::MulFOp, arith::MulIOp>(mul))
    return false;
  return llvm::all_of(op.getRegionInputArgs(), [&](Value input) {
    if (!input.hasOneUse() ||
        !isa<MemRefType>(
            op->getOperand(cast<BlockArgument>(input).getArgNumber())
                .getType()))
      return false;
    Operation *user = *input.user_begin();
    if (isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(user) &&
        user->hasOneUse())
      user = *user->user_begin();
    return user == mul;
  });
}

bool cpu::isFillOf(LinalgOp fill, LinalgOp op) {
  return isa<linalg::FillOp>(fill.getOperation()) && op.getNumDpsInits() == 1 &&
         fill->getOperand(1) == op.getDpsInits().front() &&
         fill->getOperand(0).getType() ==
             getElementTypeOrSelf(fill->getOperand(1));
}

int64_t cpu::getElementBytes(Type type) {
  type = getElementTypeOrSelf(type);
  return type.isIndex() ? 8 : llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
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
    std::optional<unsigned> dim = cpu::getSoleDim(member.op, operand, loop);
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

static Value skipViews(Value buffer) {
  while (auto view = buffer.getDefiningOp<ViewLikeOpInterface>())
    buffer = view.getViewSource();
  return buffer;
}

/// Whether `fresh` is allocated in `block` and `other`, which is visible
/// there, cannot point into it.
static bool isFreshApartFrom(Value fresh, Value other, Block *block) {
  auto alloc = fresh.getDefiningOp<memref::AllocOp>();
  if (!alloc || alloc->getBlock() != block || fresh == other)
    return false;
  Operation *source = other.getDefiningOp();
  return !source || source->getBlock() != block ||
         isa<memref::AllocOp, memref::GetGlobalOp>(source) ||
         source->isBeforeInBlock(alloc);
}

static bool areDisjoint(Value first, Value second, Block *block) {
  if (!isa<MemRefType>(first.getType()) || !isa<MemRefType>(second.getType()))
    return true;
  first = skipViews(first);
  second = skipViews(second);
  return isFreshApartFrom(first, second, block) ||
         isFreshApartFrom(second, first, block);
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
