// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Index arithmetic, loops, and vector access to flat buffers.

#include "Codegen/CPU/KernelBuilder.h"

#include "Codegen/CPU/OpAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::named::cpu;

constexpr int64_t kCacheLineBytes = 64;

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
Index Index::min(Index other) const { return apply<arith::MinUIOp>(other); }
Index Index::max(Index other) const { return apply<arith::MaxUIOp>(other); }
Index Index::ceilDiv(Index other) const {
  return (*this + (other - builder->index(1))) / other;
}
Value Index::equals(Index other) const {
  return builder->createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, value,
                                              other.value);
}
Value Index::isBelow(Index other) const {
  return builder->createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, value,
                                              other.value);
}

Index KernelBuilder::index(int64_t constant) {
  return index(arith::ConstantIndexOp::create(*this, constant));
}

Index KernelBuilder::select(Value condition, Index ifTrue, Index ifFalse) {
  return index(
      createOrFold<arith::SelectOp>(condition, Value(ifTrue), Value(ifFalse)));
}

SmallVector<Index> KernelBuilder::delinearize(Index linear,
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

Index KernelBuilder::product(ArrayRef<Index> factors) {
  Index result = index(1);
  for (Index factor : factors)
    result = result * factor;
  return result;
}

Span KernelBuilder::getTile(Span span, Index skipped, int64_t tile) {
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

/// Stops LLVM from vectorising and unrolling what is already scheduled, which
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

Values KernelBuilder::fold(Span span, int64_t step, ValueRange inits,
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

Values KernelBuilder::foldTiles(Span span, int64_t tile, ValueRange inits,
                                function_ref<Values(Span, ValueRange)> body) {
  return fold(this->span(span.count), tile, inits,
              [&](Index skipped, ValueRange carried) {
                return body(getTile(span, skipped, tile), carried);
              });
}

void KernelBuilder::forEach(Span span, int64_t step,
                            function_ref<void(Index)> body) {
  fold(span, step, {}, [&](Index position, ValueRange) {
    body(position);
    return Values();
  });
}

void KernelBuilder::forEachTile(Span span, int64_t tile,
                                function_ref<void(Span)> body) {
  forEach(this->span(span.count), tile,
          [&](Index skipped) { body(getTile(span, skipped, tile)); });
}

std::pair<Span, Span> KernelBuilder::peel(Span span, int64_t width) {
  Index rest = span.count % index(width);
  Index whole = span.count - rest;
  return {{span.begin, whole}, {span.begin + whole, rest}};
}

Values
KernelBuilder::foldMasked(Span span, int64_t lanes, ValueRange inits,
                          function_ref<Values(Index, Lanes, ValueRange)> body) {
  return foldTiles(span, lanes, inits, [&](Span step, ValueRange carried) {
    return body(step.begin, getLanes(lanes, step.count), carried);
  });
}

void KernelBuilder::forEachVector(Span span, int64_t lanes, int64_t unroll,
                                  function_ref<void(Index, Lanes)> body) {
  int64_t width = lanes * unroll;
  auto [whole, rest] = peel(span, width);
  forEach(whole, width, [&](Index position) { body(position, {width}); });
  foldMasked(rest, rest.count.is(1) ? 1 : lanes, {},
             [&](Index position, Lanes active, ValueRange) {
               body(position, active);
               return Values();
             });
}

Values KernelBuilder::branch(Value condition, function_ref<Values()> ifTrue,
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

void KernelBuilder::when(Value condition, function_ref<void()> body) {
  branch(
      condition,
      [&] {
        body();
        return Values();
      },
      [] { return Values(); });
}

//===----------------------------------------------------------------------===//
// Vectors and memory
//===----------------------------------------------------------------------===//

Lanes KernelBuilder::getLanes(int64_t count, Index active) {
  if (active.getConstant() >= count)
    return {count};
  return {count,
          vector::CreateMaskOp::create(
              *this, VectorType::get(count, getI1Type()), Value(active))};
}

Value KernelBuilder::splat(Value scalar, int64_t lanes) {
  return createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, scalar.getType()), scalar);
}

Value KernelBuilder::splat(TypedAttr scalar, int64_t lanes) {
  return arith::ConstantOp::create(
      *this, DenseElementsAttr::get(VectorType::get(lanes, scalar.getType()),
                                    Attribute(scalar)));
}

Value KernelBuilder::getMask(Lanes lanes) {
  return lanes.mask ? lanes.mask
                    : splat(getIntegerAttr(getI1Type(), 1), lanes.count);
}

Value KernelBuilder::getLaneOffsets(Index stride, int64_t lanes) {
  Value steps =
      vector::StepOp::create(*this, VectorType::get(lanes, getIndexType()));
  return createOrFold<arith::MulIOp>(steps, splat(Value(stride), lanes));
}

Type KernelBuilder::getStorageType(Type type) {
  return type.isInteger(1) ? getI8Type() : type;
}

Value KernelBuilder::load(const Strip &strip, Lanes lanes) {
  Type storage = getStorageType(strip.type);
  auto type = VectorType::get(lanes.count, storage);
  Value at = strip.offset;
  auto zero = [&] { return splat(getZeroAttr(storage), lanes.count); };
  Value result;
  if (strip.stride.is(0) || (lanes.count == 1 && !lanes.mask))
    result = splat(memref::LoadOp::create(*this, strip.buffer, at).getResult(),
                   lanes.count);
  else if (!strip.stride.is(1))
    result = vector::GatherOp::create(*this, type, strip.buffer, at,
                                      getLaneOffsets(strip.stride, lanes.count),
                                      getMask(lanes), zero());
  else if (lanes.mask)
    result = vector::MaskedLoadOp::create(*this, type, strip.buffer, at,
                                          lanes.mask, zero());
  else
    result = vector::LoadOp::create(*this, type, strip.buffer, at);
  if (storage == strip.type)
    return result;
  return arith::TruncIOp::create(*this, type.clone(strip.type), result);
}

void KernelBuilder::store(Value vector, const Strip &strip, Lanes lanes) {
  Type storage = getStorageType(strip.type);
  if (storage != strip.type)
    vector = arith::ExtUIOp::create(
        *this, VectorType::get(lanes.count, storage), vector);
  Value at = strip.offset;
  if (lanes.count == 1 && !lanes.mask)
    memref::StoreOp::create(*this, vector::ExtractOp::create(*this, vector, 0),
                            strip.buffer, at);
  else if (!strip.stride.is(1))
    vector::ScatterOp::create(*this, Type(), strip.buffer, at,
                              getLaneOffsets(strip.stride, lanes.count),
                              getMask(lanes), vector);
  else if (lanes.mask)
    vector::MaskedStoreOp::create(*this, strip.buffer, at, lanes.mask, vector);
  else
    vector::StoreOp::create(*this, vector, strip.buffer, at);
}

void KernelBuilder::prefetch(const Strip &strip, int64_t count) {
  if (!strip.stride.is(1))
    return;
  int64_t perLine = kCacheLineBytes / getElementBytes(strip.type);
  for (int64_t first = 0; first < count; first += perLine)
    memref::PrefetchOp::create(*this, strip.buffer,
                               Value(strip.offset + index(first)),
                               /*isWrite=*/false, /*localityHint=*/3,
                               /*isDataCache=*/true);
}

Value KernelBuilder::allocateOnStack(Type type, int64_t count) {
  return memref::AllocaOp::create(*this,
                                  MemRefType::get(count, getStorageType(type)),
                                  getI64IntegerAttr(kCacheLineBytes));
}
