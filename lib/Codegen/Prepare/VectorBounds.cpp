// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The checks of vector ops. A lane that its mask turns off may be anywhere.

#include "OpChecker.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::vector;
using Predicate = arith::CmpIPredicate;

/// The limit of an index whose op stops at the end by itself. Adding a lane to
/// it does not overflow.
constexpr int64_t kAnyIndex = int64_t{1} << 62;

static Value flatten(CheckBuilder &b, Value vector) {
  auto type = cast<VectorType>(vector.getType());
  return b.make<ShapeCastOp>(
      VectorType::get(type.getNumElements(), type.getElementType()), vector);
}

/// The mask of the `vector.mask` around the op, and `own`. Either may be null.
static Value getMask(OpChecker &c, Value own) {
  auto outer = dyn_cast<MaskOp>(c.op->getParentOp());
  return !outer ? own
         : own  ? c.b.make<arith::AndIOp>(own, outer.getMask())
                : outer.getMask();
}

/// Checks `start + offsets` in the lanes that `mask` turns on. Both vectors are
/// flat.
static void checkLanes(OpChecker &c, Value start, Value offsets, Value mask,
                       Value limit, unsigned dim) {
  CheckBuilder &b = c.b;
  auto type = cast<VectorType>(offsets.getType()).clone(b.getI64Type());
  auto widen = [&](Value value, Type to) {
    return getValueOrCreateCastToIndexLike(b, b.getLoc(), to, value);
  };
  Type given = getElementTypeOrSelf(offsets);
  if (given.isIndex())
    offsets = b.make<arith::IndexCastOp>(type, offsets);
  else if (given.getIntOrFloatBitWidth() < 64)
    offsets = b.make<arith::ExtSIOp>(type, offsets);
  Value indices = b.make<arith::AddIOp>(
      b.make<BroadcastOp>(type, widen(start, b.getI64Type())), offsets);
  Value zeros = arith::ConstantOp::create(b, b.getZeroAttr(type));
  Value greatest = ReductionOp::create(
      b, CombiningKind::MAXUI, b.make<arith::SelectOp>(mask, indices, zeros));
  Value isAnyOn = ReductionOp::create(b, CombiningKind::OR, mask);
  c.checkIndex(widen(greatest, b.getIndexType()), limit, dim,
               b.make<arith::SelectOp>(
                   isAnyOn, arith::ConstantOp::create(b, b.getBoolAttr(false)),
                   arith::ConstantOp::create(b, b.getBoolAttr(true))));
}

/// Checks a block that starts at `indices`, and whose mask has a dimension for
/// each of `maskedDims`. `limits` stand for the sizes.
static void checkMaskedBlock(OpChecker &c, ValueRange indices,
                             ArrayRef<Value> limits, Value mask,
                             ArrayRef<int64_t> maskedDims) {
  CheckBuilder &b = c.b;
  auto type = cast<VectorType>(mask.getType());
  SmallVector<int64_t> lanes(indices.size(), 1), strides(indices.size(), 1);
  int64_t total = 1;
  for (auto [dim, count] :
       llvm::reverse(llvm::zip(maskedDims, type.getShape()))) {
    lanes[dim] = count;
    strides[dim] = std::exchange(total, total * count);
  }
  // Most blocks lie inside, whatever their masks.
  Value leaves;
  for (auto [index, count, limit] : llvm::zip_equal(indices, lanes, limits))
    for (Value end :
         {index, b.make<arith::AddIOp>(index, b.constant(count - 1))})
      leaves = b.either(leaves, b.compare(Predicate::uge, end, limit));
  if (!leaves)
    return;
  b.setInsertionPointToStart(scf::IfOp::create(b, leaves, false).thenBlock());
  mask = flatten(b, mask);
  for (auto [dim, index] : llvm::enumerate(indices)) {
    SmallVector<int64_t> offsets;
    for (int64_t lane : llvm::seq(type.getNumElements()))
      offsets.push_back(lane / strides[dim] % lanes[dim]);
    checkLanes(c, index,
               arith::ConstantOp::create(b, b.getI64VectorAttr(offsets)), mask,
               limits[dim], dim);
  }
}

template <typename MaskedOp>
static void checkMasked(OpChecker &c, MaskedOp op) {
  int64_t rank = op.getIndices().size();
  int64_t first = rank - op.getMaskVectorType().getRank();
  if (first < 0)
    return c.refuse(" with more dimensions than its buffer");
  checkMaskedBlock(c, op.getIndices(), c.b.getSizes(op.getBase()), op.getMask(),
                   llvm::to_vector(llvm::seq(first, rank)));
}

static void checkTransfer(OpChecker &c, VectorTransferOpInterface op) {
  CheckBuilder &b = c.b;
  SmallVector<Value> limits = b.getSizes(op.getBase());
  SmallVector<int64_t> lanes(limits.size(), 1), dims;
  for (auto [position, expr] :
       llvm::enumerate(op.getPermutationMap().getResults())) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    if (!dim)
      continue;
    dims.push_back(dim.getPosition());
    lanes[dims.back()] = op.getVectorType().getDimSize(position);
    if (!op.isDimInBounds(position))
      limits[dims.back()] = b.constant(kAnyIndex);
  }
  llvm::sort(dims);
  if (Value mask = getMask(c, op.getMask()); mask && !dims.empty())
    return checkMaskedBlock(c, op.getIndices(), limits, mask, dims);
  for (auto [dim, index] : llvm::enumerate(op.getIndices()))
    c.checkRange(index, lanes[dim], limits[dim], dim);
}

/// The lanes that are on take consecutive elements.
template <typename CompactOp>
static void checkCompact(OpChecker &c, CompactOp op) {
  CheckBuilder &b = c.b;
  Value mask = flatten(b, op.getMask());
  Value count = b.make<arith::IndexCastOp>(
      b.getIndexType(),
      Value(ReductionOp::create(
          b, CombiningKind::ADD,
          b.make<arith::ExtUIOp>(
              cast<VectorType>(mask.getType()).clone(b.getI64Type()), mask))));
  for (auto [dim, index] : llvm::enumerate(op.getIndices())) {
    Value size = b.getSize(op.getBase(), dim);
    Span span{dim + 1 == op.getIndices().size() ? count : b.constant(1),
              b.constant(1)};
    c.checkIndex(b.findExcess(index, span, size), size, dim, b.isZero(count));
  }
}

/// In a contiguous source, an index may run on into other rows, as those of
/// upstream's vectorizer do.
template <typename GatherLikeOp>
static void checkGather(OpChecker &c, GatherLikeOp op) {
  CheckBuilder &b = c.b;
  SmallVector<Value> sizes = b.getSizes(op.getBase());
  ValueRange starts = op.getOffsets();
  Type given = op.getIndexVectorType().getElementType();
  if (starts.empty() ||
      (!given.isIndex() && given.getIntOrFloatBitWidth() > 64))
    return c.refuse(" on these types");
  auto buffer = dyn_cast<MemRefType>(op.getBaseType());
  bool isContiguous = !buffer || buffer.getLayout().isIdentity();
  c.checkIndices(op.getBase(), starts.drop_back());
  Value start = starts.back(), limit = sizes.back();
  for (size_t dim = starts.size() - 1; isContiguous && dim-- > 0;) {
    start =
        b.make<arith::AddIOp>(start, b.make<arith::MulIOp>(starts[dim], limit));
    limit = b.make<arith::MulIOp>(limit, sizes[dim]);
  }
  checkLanes(c, start, flatten(b, op.getIndices()),
             flatten(b, getMask(c, op.getMask())), limit, starts.size() - 1);
}

template <typename Op>
static void checkPosition(OpChecker &c, Op op, VectorType type) {
  for (auto [dim, position] : llvm::enumerate(op.getMixedPosition()))
    if (auto index = dyn_cast<Value>(position))
      c.checkIndex(index, c.b.constant(type.getDimSize(dim)), dim);
}

/// Returns whether the buffer holds its rows as LLVM lays out vectors: without
/// padding, and aligned to their size.
static bool alignForVectors(TypeCastOp cast) {
  constexpr int64_t kAlignment = 64;
  MemRefType type = cast.getMemRefType();
  Operation *source = cast.getMemref().getDefiningOp();
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp>(source) ||
      type.getRank() == 0 || !type.getElementType().isIntOrFloat() ||
      type.getElementTypeBitWidth() < 8)
    return false;
  source->setAttr("alignment", Builder(cast).getI64IntegerAttr(kAlignment));
  uint64_t bits = type.getShape().back() * type.getElementTypeBitWidth();
  return llvm::isPowerOf2_64(bits) && bits <= 8 * kAlignment;
}

/// Whether the op's accesses cover a known number of elements.
static bool hasKnownExtent(Operation *op) {
  auto isKnown = [&](Type type) {
    if (auto vector = dyn_cast<VectorType>(type))
      return !vector.isScalable();
    return isa<LoadOp, StoreOp, TypeCastOp>(op) ||
           !isa<VectorType>(getElementTypeOrSelf(type));
  };
  return llvm::all_of(op->getOperandTypes(), isKnown) &&
         llvm::all_of(op->getResultTypes(), isKnown);
}

bool named::checkVectorOp(OpChecker &c) {
  bool isKnown = hasKnownExtent(c.op);
  if (!isKnown)
    return false;
  llvm::TypeSwitch<Operation *>(c.op)
      .Case<LoadOp, StoreOp>([&](auto access) {
        bool isOneElement =
            isa<VectorType>(access.getMemRefType().getElementType());
        c.checkIndices(access.getBase(), access.getIndices(),
                       isOneElement ? ArrayRef<int64_t>()
                                    : access.getVectorType().getShape());
      })
      .Case([&](VectorTransferOpInterface op) { checkTransfer(c, op); })
      .Case<MaskedLoadOp, MaskedStoreOp>([&](auto op) { checkMasked(c, op); })
      .Case<ExpandLoadOp, CompressStoreOp>(
          [&](auto op) { checkCompact(c, op); })
      .Case<GatherOp, ScatterOp>([&](auto op) { checkGather(c, op); })
      .Case(
          [&](ExtractOp op) { checkPosition(c, op, op.getSourceVectorType()); })
      .Case([&](InsertOp op) { checkPosition(c, op, op.getDestVectorType()); })
      .Case([&](TypeCastOp cast) { isKnown = alignForVectors(cast); })
      .Default([&](Operation *op) { isKnown = isa<MaskOp>(op); });
  return isKnown;
}
