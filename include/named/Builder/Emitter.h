// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds `named` ops by position, for the transformations of functions.

#ifndef NAMED_BUILDER_EMITTER_H
#define NAMED_BUILDER_EMITTER_H

#include "named/Dialect/Named/IR/NamedDialect.h"

#include "mlir/IR/Builders.h"

namespace mlir::named {

class Emitter;

using Positions = SmallVector<int64_t, 4>;

/// `count` consecutive positions.
inline Positions listPositions(int64_t count, int64_t first = 0) {
  return llvm::to_vector<4>(llvm::seq(first, first + count));
}

RankedTensorType getTensorType(const Dims &dims, Type element);

/// A known integer, or an `index` value. Arithmetic on known ones folds.
class Size {
public:
  Size(int64_t known = 0) : known(known) {}
  Size(Emitter &emitter, Value value);

  bool isStatic() const { return !value; }
  bool operator==(const Size &other) const {
    return known == other.known && value == other.value;
  }
  bool operator!=(const Size &other) const { return !(*this == other); }

  /// `ShapedType::kDynamic` if there is a value.
  int64_t known = ShapedType::kDynamic;
  Value value;
  Emitter *emitter = nullptr;
};
using Sizes = SmallVector<Size, 4>;

Size operator+(Size a, Size b);
Size operator-(Size a, Size b);
Size operator*(Size a, Size b);
/// `b` must be over 0, and `a` not negative.
Size operator/(Size a, Size b);
Size least(Size a, Size b);
Size greatest(Size a, Size b);
/// `position`, counted from the end of `size` if it is negative.
Size fromEnd(Size position, Size size);
Size product(ArrayRef<Size> sizes);

/// A tensor whose type writes all its names; or a constant, which takes the
/// element type of the tensors that it meets; or nothing.
class TensorExpr {
public:
  TensorExpr() = default;
  TensorExpr(double constant) : constant(constant) {}
  TensorExpr(Emitter &emitter, Value value) : emitter(&emitter), value(value) {}

  explicit operator bool() const { return value || constant; }
  RankedTensorType getType() const {
    return cast<RankedTensorType>(value.getType());
  }
  Type getElement() const { return getType().getElementType(); }
  int64_t getRank() const { return getType().getRank(); }
  Size getSize(int64_t dim) const;
  Sizes getSizes() const;

  Emitter *emitter = nullptr;
  Value value;
  std::optional<double> constant;
};
using TensorExprs = SmallVector<TensorExpr, 4>;

/// The attributes, `index` operands and result type of an op to build.
class OpAttrs {
public:
  explicit OpAttrs(MLIRContext *context) : builder(context) {}

  /// A null value removes the attribute.
  OpAttrs &set(StringRef name, Attribute value);
  OpAttrs &flag(StringRef name, bool isSet = true);
  OpAttrs &text(StringRef name, StringRef value);
  OpAttrs &dims(ArrayRef<int64_t> positions, StringRef name = "dims");
  OpAttrs &integers(StringRef name, ArrayRef<int64_t> values);
  /// These two add an `index` operand for each size that is not static.
  OpAttrs &size(StringRef name, Size size);
  OpAttrs &sizes(StringRef name, ArrayRef<Size> sizes);
  OpAttrs &withResultType(Type type);

  Builder builder;
  NamedAttrList attributes;
  SmallVector<Value, 2> extents;
  Type resultType;
  bool withIndices = false;
};

/// Builds ops at the insertion point of `builder`, and keeps a list of them.
class Emitter : private OpBuilder::Listener {
public:
  explicit Emitter(MLIRContext *context);
  Emitter(const Emitter &) = delete;
  Emitter &operator=(const Emitter &) = delete;

  /// The op keeps its operands' names if strict mode allows them, and is
  /// otherwise built without any. So the clauses must hold positions alone. If
  /// it cannot be built, this reports why and gives placeholders.
  TensorExprs build(StringRef name, ArrayRef<TensorExpr> operands,
                    const OpAttrs &clauses);
  bool hasFailed() const { return isBroken; }

  OpAttrs clauses() { return OpAttrs(builder.getContext()); }
  TensorExpr expr(Value value) { return {*this, value}; }
  Value toValue(Size size);
  Size getSize(Value tensor, int64_t dim);

  /// Makes `getSize` give `size`, which is known wherever `tensor` is.
  void setSize(Value tensor, int64_t dim, Size size) {
    sizes[{tensor, dim}] = size;
  }

  /// A new tensor of the creation op `name`.
  TensorExpr create(StringRef name, ArrayRef<Size> sizes, Type element,
                    OpAttrs clauses, const Dims &names = {});
  TensorExpr full(double value, ArrayRef<Size> sizes, Type element,
                  const Dims &names = {});
  /// `size` as a tensor of rank 0.
  TensorExpr number(Size size, Type element);
  /// The i64 vector of 0 up to `size`.
  TensorExpr iota(Size size);

  /// The ops built so far, in order.
  ArrayRef<Operation *> getOps() const { return ops; }

  /// Those from `first` on that lie in the builder's block.
  SmallVector<Operation *> getOpsFrom(size_t first) const;
  /// Each of these two ends the use of the emitter. The first erases the
  /// `replaced` ops, and those of `getOps` that nothing needs but for `kept`.
  void sweep(ArrayRef<Value> kept, ArrayRef<Operation *> replaced = {});
  /// Erases all of `getOps`, which no other op may use.
  void discard();

  OpBuilder builder;
  Location loc;
  /// Gives the dynamic sizes of tensors that are about to be replaced.
  std::function<std::optional<Size>(Value, int64_t)> measure;

private:
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override;

  SmallVector<Operation *> ops;
  DenseMap<std::pair<Value, int64_t>, Size> sizes;
  bool isBroken = false;
};

/// `x` with the names of `names`, or with none if that is empty.
TensorExpr rename(TensorExpr x, const Dims &names = {});

/// `x` in the element type `element`.
TensorExpr convert(TensorExpr x, Type element);

/// `x` as `type`, which may differ in names, element type and static sizes.
TensorExpr conform(TensorExpr x, Type type);

/// `conform`, or any value that has `type` already.
Value adapt(Emitter &e, Value value, Type type);

} // namespace mlir::named

#endif // NAMED_BUILDER_EMITTER_H
