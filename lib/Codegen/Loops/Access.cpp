// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How loops index a buffer, and which buffers may overlap.

#include "named/Codegen/Loops/Loops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::codegen;
using linalg::LinalgOp;

bool codegen::isLaneType(Type type) {
  if (type.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                              type.getIntOrFloatBitWidth());
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

int64_t codegen::getElementBytes(Type type) {
  type = getElementTypeOrSelf(type);
  return type.isIndex() ? 8 : llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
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

bool codegen::areDisjoint(Value first, Value second, Block *block) {
  if (!isa<MemRefType>(first.getType()) || !isa<MemRefType>(second.getType()))
    return true;
  first = skipViews(first);
  second = skipViews(second);
  return isFreshApartFrom(first, second, block) ||
         isFreshApartFrom(second, first, block);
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

std::optional<StringRef> codegen::findAccessObstacle(LinalgOp op) {
  if (!op.hasPureBufferSemantics() ||
      op.getBlock()->getNumArguments() != op->getNumOperands())
    return "it does not map buffers to the arguments of its body";
  for (OpOperand &operand : op->getOpOperands()) {
    Type type = operand.get().getType();
    auto buffer = dyn_cast<MemRefType>(type);
    if (!isLaneType(buffer ? buffer.getElementType() : type))
      return "an element type has no vector form";
    if (buffer && !buffer.isStrided())
      return "a buffer is not a strided view";
    for (AffineExpr expr : op.getMatchingIndexingMap(&operand).getResults())
      if (!getCoefficient(expr, 0))
        return "an indexing map is not linear";
  }
  for (OpOperand &init : op.getDpsInitsMutable())
    for (unsigned loop = 0; loop < op.getNumLoops(); ++loop)
      if (isReduction(op, loop)
              ? op.getMatchingIndexingMap(&init).isFunctionOfDim(loop)
              : !Access(init).getSoleDim(loop))
        return "a result is not indexed by exactly the parallel loops";
  return std::nullopt;
}

Access::Access(OpOperand &operand)
    : buffer(operand.get()),
      map(cast<LinalgOp>(operand.getOwner()).getMatchingIndexingMap(&operand)) {
}

SmallVector<int64_t> Access::getIndexSteps(unsigned loop) const {
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
    return getCoefficient(expr, loop).value_or(0);
  });
}

int64_t Access::getStride(unsigned loop) const {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type)
    return 0;
  int64_t total = 0;
  for (auto [step, stride] :
       llvm::zip_equal(getIndexSteps(loop), type.getStridesAndOffset().first)) {
    if (step == 0)
      continue;
    if (ShapedType::isDynamic(stride))
      return stride;
    total += step * stride;
  }
  return total;
}

bool Access::isStridedAlong(unsigned loop) const {
  int64_t stride = getStride(loop);
  return stride != 0 && stride != 1;
}

std::optional<unsigned> Access::getSoleDim(unsigned loop) const {
  if (llvm::count_if(map.getResults(), [&](AffineExpr expr) {
        return expr.isFunctionOfDim(loop);
      }) != 1)
    return std::nullopt;
  return map.getResultPosition(getAffineDimExpr(loop, map.getContext()));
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

bool Access::canCollapse(unsigned outer, unsigned inner) const {
  if (!map.isFunctionOfDim(outer) && !map.isFunctionOfDim(inner))
    return true;
  std::optional<unsigned> dim = getSoleDim(outer);
  return dim && getSoleDim(inner) == *dim + 1 &&
         isContiguous(cast<MemRefType>(buffer.getType()), *dim);
}

Strides Access::project(LoopBuilder &b, const Strides &dims,
                        ArrayRef<LoopRun> runs) const {
  auto distance = [&](ArrayRef<int64_t> steps) {
    Index total = b.index(0);
    for (auto [step, stride] : llvm::zip_equal(steps, dims.strides))
      total = total + stride * b.index(step);
    return total;
  };
  Strides result{dims.offset, {}};
  SmallVector<int64_t> origin(map.getNumDims(), 0);
  if (map.getNumResults() != 0)
    result.offset = result.offset + distance(map.compose(origin));
  for (const LoopRun &run : runs)
    result.strides.push_back(run.empty() ? b.index(0)
                                         : distance(getIndexSteps(run.back())));
  return result;
}
