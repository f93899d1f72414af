// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Vector loops, and vector access to flat buffers.

#include "KernelBuilder.h"

#include "Schedule/OpAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named::cpu;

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

void KernelBuilder::forEachGroup(
    Span tasks, ArrayRef<Index> counts, Index tasksPerGroup,
    function_ref<void(SmallVector<Index>, Span)> body) {
  Index end = tasks.begin + tasks.count;
  Index divisor = tasksPerGroup.max(index(1));
  Index firstGroup = tasks.begin / divisor;
  Span groups{firstGroup, end.ceilDiv(divisor) - firstGroup};
  forEach(groups, 1, [&](Index group) {
    Index base = group * tasksPerGroup;
    Index first = tasks.begin.max(base) - base;
    body(delinearize(group, counts),
         {first, (end - base).min(tasksPerGroup) - first});
  });
}

void KernelBuilder::choose(Value condition, function_ref<void()> ifTrue,
                           function_ref<void()> ifFalse) {
  auto run = [](function_ref<void()> body) {
    body();
    return Values();
  };
  branch(condition, [&] { return run(ifTrue); }, [&] { return run(ifFalse); });
}

Index KernelBuilder::findEnd(Index size, int64_t width,
                             function_ref<Value(Index, Lanes)> test) {
  // A step of no indices finds nothing.
  auto finds = [&](Span step, Lanes lanes) -> Value {
    auto any = [&] {
      Value found =
          arith::AndIOp::create(*this, test(step.begin, lanes), getMask(lanes));
      return Values{
          vector::ReductionOp::create(*this, vector::CombiningKind::OR, found)};
    };
    return branch(
               step.count.equals(index(0)),
               [&] { return Values{boolean(false)}; }, any)
        .front();
  };
  auto [whole, rest] = peel(span(size), width);
  auto searchWhole = [&, start = Value(whole.count)]() -> Values {
    auto before = [&](OpBuilder &, Location, ValueRange carried) {
      Index end = index(carried.front());
      Value found = finds({end - index(width), end}, {width});
      scf::ConditionOp::create(
          *this, both(index(0).isBelow(end), negate(found)), carried);
    };
    auto after = [&](OpBuilder &, Location, ValueRange carried) {
      scf::YieldOp::create(*this, Value(index(carried.front()) - index(width)));
    };
    return scf::WhileOp::create(*this, TypeRange(getIndexType()), start, before,
                                after)
        .getResults();
  };
  return index(branch(
                   finds(rest, getLanes(width, rest.count)),
                   [&] { return Values{size}; }, searchWhole)
                   .front());
}

Lanes KernelBuilder::getLanes(int64_t count, Index active) {
  if (active.getConstant() >= count)
    return {count};
  return {count,
          vector::CreateMaskOp::create(
              *this, VectorType::get(count, getI1Type()), Value(active))};
}

Value KernelBuilder::splat(Value scalar, int64_t lanes) {
  return createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, getElementTypeOrSelf(scalar)), scalar);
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

/// A masked load of twice the length is much faster than a gather.
Value KernelBuilder::loadAlternate(const Strip &strip, Lanes lanes) {
  Value none = splat(getIntegerAttr(getI1Type(), 0), lanes.count);
  Value mask = vector::InterleaveOp::create(*this, getMask(lanes), none);
  Value both = load({strip.buffer, strip.type, strip.offset, index(1)},
                    {2 * lanes.count, mask});
  return vector::DeinterleaveOp::create(*this, both).getRes1();
}

Value KernelBuilder::load(const Strip &strip, Lanes lanes) {
  if (strip.stride.is(2) && lanes.count > 1)
    return loadAlternate(strip, lanes);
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
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::ne, result, zero());
}

void KernelBuilder::store(Value vector, const Strip &strip, Lanes lanes,
                          Value bypass) {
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
  else if (bypass &&
           lanes.count * getElementBytes(storage) % kCacheLineBytes == 0)
    storeLines(vector, strip, bypass);
  else
    vector::StoreOp::create(*this, vector, strip.buffer, at);
}

Index KernelBuilder::getAddress(const Strip &strip) {
  return index(memref::ExtractAlignedPointerAsIndexOp::create(*this,
                                                              strip.buffer)) +
         strip.offset * index(getElementBytes(strip.type));
}

Index KernelBuilder::countToLine(const Strip &strip) {
  return (index(0) - getAddress(strip)) % index(kCacheLineBytes) /
         index(getElementBytes(strip.type));
}

void KernelBuilder::storeLines(Value vector, const Strip &strip, Value bypass) {
  Value at = strip.offset;
  Value isAligned =
      (getAddress(strip) % index(kCacheLineBytes)).equals(index(0));
  choose(
      both(bypass, isAligned),
      [&] {
        vector::StoreOp::create(*this, vector, strip.buffer, at,
                                /*nontemporal=*/true,
                                llvm::Align(kCacheLineBytes));
      },
      [&] { vector::StoreOp::create(*this, vector, strip.buffer, at); });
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
