// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A builder of index arithmetic and loops, for writing kernels.
// Constants fold as IR is built, so one emitter serves static and dynamic sizes
// and static ones get no dead edge cases.

#ifndef NAMED_CODEGEN_LOOPS_LOOPBUILDER_H
#define NAMED_CODEGEN_LOOPS_LOOPBUILDER_H

#include "mlir/IR/ImplicitLocOpBuilder.h"

#include <optional>

namespace mlir::named::codegen {

class LoopBuilder;

/// An SSA value of index type. Its operators build ops at the builder's
/// insertion point; division and comparison are unsigned.
class Index {
public:
  Index(LoopBuilder &builder, Value value) : builder(&builder), value(value) {}

  operator Value() const { return value; }
  std::optional<int64_t> getConstant() const;
  bool is(int64_t constant) const { return getConstant() == constant; }

  Index operator+(Index other) const;
  Index operator-(Index other) const;
  Index operator*(Index other) const;
  Index operator/(Index other) const;
  Index operator%(Index other) const;
  Index operator<<(Index other) const;
  Index operator>>(Index other) const;
  Index operator&(Index other) const;
  Index min(Index other) const;
  Index max(Index other) const;
  Index ceilDiv(Index other) const;
  /// The difference, or 0 if that would be negative.
  Index excessOver(Index other) const;
  Value equals(Index other) const;
  Value isBelow(Index other) const;

private:
  template <typename Op>
  Index apply(Index other) const;

  LoopBuilder *builder;
  Value value;
};

/// The indices from `begin` up to `begin + count`.
struct Span {
  Index begin;
  Index count;
};

/// The offset and strides of a buffer, by its dims or by the loops of a nest.
struct Strides {
  Index offset;
  SmallVector<Index> strides;

  Index getOffset(ArrayRef<Index> indices) const;
};

using Values = SmallVector<Value>;

class LoopBuilder : public ImplicitLocOpBuilder {
public:
  explicit LoopBuilder(Operation *before)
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

  /// An `scf.if`, or just the branch taken when `condition` is a constant.
  Values branch(Value condition, function_ref<Values()> ifTrue,
                function_ref<Values()> ifFalse);
  void when(Value condition, function_ref<void()> body);

  /// Conditions, which fold as indices do.
  Value boolean(bool constant);
  Value both(Value lhs, Value rhs);
  Value either(Value lhs, Value rhs);
  Value negate(Value condition);

  Index getSize(Value buffer, unsigned dim);
  Strides getStrides(Value buffer);

  /// The type in which a flat buffer holds `type`.
  Type getStorageType(Type type);
};

} // namespace mlir::named::codegen

#endif // NAMED_CODEGEN_LOOPS_LOOPBUILDER_H
