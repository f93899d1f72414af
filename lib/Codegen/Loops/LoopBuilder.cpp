// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Index arithmetic and loops that fold as they are built.

#include "named/Codegen/Loops/LoopBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::named::codegen;

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

std::optional<int64_t> Index::getConstant() const {
  return getConstantIntValue(value);
}

template <typename Op>
Index Index::apply(Index other) const {
  return {*builder, builder->createOrFold<Op>(value, other.value)};
}

Index Index::operator+(Index other) const {
  return is(0) ? other : apply<arith::AddIOp>(other);
}
Index Index::operator-(Index other) const {
  return apply<arith::SubIOp>(other);
}
Index Index::operator*(Index other) const {
  // Upstream folds only a constant on the right.
  return getConstant() ? other.apply<arith::MulIOp>(*this)
                       : apply<arith::MulIOp>(other);
}
Index Index::operator/(Index other) const {
  return apply<arith::DivUIOp>(other);
}
Index Index::operator%(Index other) const {
  return apply<arith::RemUIOp>(other);
}
Index Index::operator<<(Index other) const {
  return apply<arith::ShLIOp>(other);
}
Index Index::operator>>(Index other) const {
  return apply<arith::ShRUIOp>(other);
}
Index Index::operator&(Index other) const {
  return apply<arith::AndIOp>(other);
}
Index Index::min(Index other) const { return apply<arith::MinUIOp>(other); }
Index Index::max(Index other) const { return apply<arith::MaxUIOp>(other); }
Index Index::ceilDiv(Index other) const {
  return (*this + (other - builder->index(1))) / other;
}
Index Index::excessOver(Index other) const { return max(other) - other; }
Value Index::equals(Index other) const {
  return builder->createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, value,
                                              other.value);
}
Value Index::isBelow(Index other) const {
  return builder->createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, value,
                                              other.value);
}

Index Strides::getOffset(ArrayRef<Index> indices) const {
  Index position = offset;
  for (auto [index, stride] : llvm::zip_equal(indices, strides))
    position = position + index * stride;
  return position;
}

Index LoopBuilder::index(int64_t constant) {
  return index(arith::ConstantIndexOp::create(*this, constant));
}

Index LoopBuilder::select(Value condition, Index ifTrue, Index ifFalse) {
  return index(
      createOrFold<arith::SelectOp>(condition, Value(ifTrue), Value(ifFalse)));
}

SmallVector<Index> LoopBuilder::delinearize(Index linear,
                                            ArrayRef<Index> sizes) {
  SmallVector<Index> indices(sizes.size(), linear);
  for (size_t i = sizes.size(); i-- > 0;) {
    if (sizes[i].is(1)) {
      indices[i] = index(0);
    } else if (i == 0) {
      indices[i] = linear;
    } else {
      Index size = sizes[i].max(index(1));
      indices[i] = linear % size;
      linear = linear / size;
    }
  }
  return indices;
}

Index LoopBuilder::product(ArrayRef<Index> factors) {
  Index result = index(1);
  for (Index factor : factors)
    result = result * factor;
  return result;
}

Span LoopBuilder::getTile(Span span, Index skipped, int64_t tile) {
  std::optional<int64_t> count = span.count.getConstant();
  if (count && *count <= tile)
    return span;
  if (tile == 1 || (count && *count % tile == 0))
    return {span.begin + skipped, index(tile)};
  return {span.begin + skipped, (span.count - skipped).min(index(tile))};
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

/// Stops LLVM from vectorizing and unrolling what is already scheduled, which
/// would cost much compile time and gain nothing.
static LLVM::LoopAnnotationAttr getLoopAnnotation(Builder &builder,
                                                  int unroll) {
  MLIRContext *context = builder.getContext();
  BoolAttr yes = builder.getBoolAttr(true);
  auto unrolling = LLVM::LoopUnrollAttr::get(
      context, unroll == 1 ? yes : BoolAttr(),
      unroll == 1 ? IntegerAttr() : builder.getI32IntegerAttr(unroll), {}, {},
      {}, {}, {});
  return LLVM::LoopAnnotationAttr::get(context, {}, {}, {}, unrolling, {}, {},
                                       {}, {}, {}, {}, {},
                                       /*isVectorized=*/yes, {}, {}, {});
}

Values LoopBuilder::fold(Span span, int64_t step, ValueRange inits,
                         function_ref<Values(Index, ValueRange)> body,
                         int unroll) {
  if (std::optional<int64_t> count = span.count.getConstant()) {
    if (*count == 0)
      return inits;
    if (*count <= step)
      return body(span.begin, inits);
  }
  Value end = span.begin + span.count;
  auto loop = scf::ForOp::create(
      *this, span.begin, end, index(step), inits,
      [&](OpBuilder &, Location, Value position, ValueRange carried) {
        scf::YieldOp::create(*this, body(index(position), carried));
      });
  loop->setDiscardableAttr("loop_annotation", getLoopAnnotation(*this, unroll));
  return loop.getResults();
}

Values LoopBuilder::foldTiles(Span span, int64_t tile, ValueRange inits,
                              function_ref<Values(Span, ValueRange)> body) {
  return fold(this->span(span.count), tile, inits,
              [&](Index skipped, ValueRange carried) {
                return body(getTile(span, skipped, tile), carried);
              });
}

void LoopBuilder::forEach(Span span, int64_t step,
                          function_ref<void(Index)> body) {
  fold(span, step, {}, [&](Index position, ValueRange) {
    body(position);
    return Values();
  });
}

void LoopBuilder::forEachTile(Span span, int64_t tile,
                              function_ref<void(Span)> body) {
  forEach(this->span(span.count), tile,
          [&](Index skipped) { body(getTile(span, skipped, tile)); });
}

Values LoopBuilder::branch(Value condition, function_ref<Values()> ifTrue,
                           function_ref<Values()> ifFalse) {
  if (std::optional<int64_t> constant = getConstantIntValue(condition))
    return *constant ? ifTrue() : ifFalse();
  return scf::IfOp::create(
             *this, condition,
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(*this, ifTrue());
             },
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(*this, ifFalse());
             })
      .getResults();
}

void LoopBuilder::when(Value condition, function_ref<void()> body) {
  branch(
      condition,
      [&] {
        body();
        return Values();
      },
      [] { return Values(); });
}

Value LoopBuilder::boolean(bool constant) {
  return arith::ConstantOp::create(*this, getBoolAttr(constant));
}

Value LoopBuilder::both(Value lhs, Value rhs) {
  // Upstream folds only a constant on the right.
  if (getConstantIntValue(lhs))
    std::swap(lhs, rhs);
  return createOrFold<arith::AndIOp>(lhs, rhs);
}

Value LoopBuilder::either(Value lhs, Value rhs) {
  if (getConstantIntValue(lhs))
    std::swap(lhs, rhs);
  return createOrFold<arith::OrIOp>(lhs, rhs);
}

Value LoopBuilder::negate(Value condition) {
  return createOrFold<arith::XOrIOp>(condition, boolean(true));
}

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

Index LoopBuilder::getSize(Value buffer, unsigned dim) {
  return index(createOrFold<memref::DimOp>(buffer, Value(index(dim))));
}

Strides LoopBuilder::getStrides(Value buffer) {
  auto metadata = memref::ExtractStridedMetadataOp::create(*this, buffer);
  auto known = [&](int64_t constant, Value value) {
    return ShapedType::isStatic(constant) ? index(constant) : index(value);
  };
  auto [strides, offset] =
      cast<MemRefType>(buffer.getType()).getStridesAndOffset();
  Strides result{known(offset, metadata.getOffset()), {}};
  for (auto [stride, value] : llvm::zip_equal(strides, metadata.getStrides()))
    result.strides.push_back(known(stride, value));
  return result;
}

Type LoopBuilder::getStorageType(Type type) {
  return type.isInteger(1) ? getI8Type() : type;
}
