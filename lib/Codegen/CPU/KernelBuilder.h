// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The vocabulary that kernels are written in: index arithmetic, loops, and
// vector access to flat buffers. Constants fold as IR is built, so one emitter
// serves static and dynamic sizes and static ones get no dead edge cases.

#ifndef NAMED_LIB_CODEGEN_CPU_KERNELBUILDER_H
#define NAMED_LIB_CODEGEN_CPU_KERNELBUILDER_H

#include "mlir/IR/ImplicitLocOpBuilder.h"

#include <optional>

namespace mlir::named::cpu {

class KernelBuilder;

/// An SSA value of index type. Its operators build ops at the builder's
/// insertion point; division and comparison are unsigned.
class Index {
public:
  Index(KernelBuilder &builder, Value value)
      : builder(&builder), value(value) {}

  operator Value() const { return value; }
  std::optional<int64_t> getConstant() const;
  bool is(int64_t constant) const { return getConstant() == constant; }

  Index operator+(Index other) const;
  Index operator-(Index other) const;
  Index operator*(Index other) const;
  Index operator/(Index other) const;
  Index operator%(Index other) const;
  Index min(Index other) const;
  Index max(Index other) const;
  Index ceilDiv(Index other) const;
  Value equals(Index other) const;
  Value isBelow(Index other) const;

private:
  template <typename Op>
  Index apply(Index other) const;

  KernelBuilder *builder;
  Value value;
};

/// The indices from `begin` up to `begin + count`.
struct Span {
  Index begin;
  Index count;
};

/// The lanes of one vector step. Without a mask, all are active.
struct Lanes {
  int64_t count;
  Value mask = {};
};

/// Elements of a flat buffer, `stride` apart from `offset` on. An i1 is stored
/// as a byte, so `type` may differ from the buffer's element type.
struct Strip {
  Value buffer;
  Type type;
  Index offset;
  Index stride;
};

using Values = SmallVector<Value>;

class KernelBuilder : public ImplicitLocOpBuilder {
public:
  explicit KernelBuilder(Operation *before)
      : ImplicitLocOpBuilder(before->getLoc(), before) {}

  Index index(int64_t constant);
  Index index(Value value) { return {*this, value}; }
  Index select(Value condition, Index ifTrue, Index ifFalse);
  Span span(Index count) { return {index(0), count}; }

  /// Splits `linear` into one index for each of `sizes`, the last fastest.
  SmallVector<Index> delinearize(Index linear, ArrayRef<Index> sizes);
  Index product(ArrayRef<Index> factors);

  /// The part of `span` that starts `skipped` in, a multiple of `tile`, and
  /// holds up to `tile` indices.
  Span getTile(Span span, Index skipped, int64_t tile);

  /// Loops that carry values. LLVM is told to unroll them by `unroll` only.
  Values fold(Span span, int64_t step, ValueRange inits,
              function_ref<Values(Index, ValueRange)> body, int unroll = 1);
  Values foldTiles(Span span, int64_t tile, ValueRange inits,
                   function_ref<Values(Span, ValueRange)> body);
  void forEach(Span span, int64_t step, function_ref<void(Index)> body);
  void forEachTile(Span span, int64_t tile, function_ref<void(Span)> body);

  /// Splits `span` into as many whole steps of `width` as fit, and the rest.
  std::pair<Span, Span> peel(Span span, int64_t width);
  /// Covers `span`, which is short, in steps of `lanes`, masked if need be.
  Values foldMasked(Span span, int64_t lanes, ValueRange inits,
                    function_ref<Values(Index, Lanes, ValueRange)> body);
  /// Covers `span` in whole steps of `lanes * unroll`, then in masked ones.
  void forEachVector(Span span, int64_t lanes, int64_t unroll,
                     function_ref<void(Index, Lanes)> body);

  /// An `scf.if`, or just the branch taken when `condition` is a constant.
  Values branch(Value condition, function_ref<Values()> ifTrue,
                function_ref<Values()> ifFalse);
  void when(Value condition, function_ref<void()> body);

  /// The first `active` of `count` lanes.
  Lanes getLanes(int64_t count, Index active);
  Value splat(Value scalar, int64_t lanes);
  Value splat(TypedAttr scalar, int64_t lanes);

  /// Inactive lanes touch no memory, and load as zero.
  Value load(const Strip &strip, Lanes lanes);
  void store(Value vector, const Strip &strip, Lanes lanes);

  /// Asks for the cache lines of the first `count` elements, if they are
  /// contiguous. They may lie outside the buffer.
  void prefetch(const Strip &strip, int64_t count);

  /// The type in which a flat buffer holds `type`.
  Type getStorageType(Type type);
  /// A flat buffer on the stack. The lowering hoists it out of loops.
  Value allocateOnStack(Type type, int64_t count);

private:
  Value getMask(Lanes lanes);
  Value getLaneOffsets(Index stride, int64_t lanes);
};

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_KERNELBUILDER_H
