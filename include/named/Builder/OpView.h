// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One op that is being transformed, seen through its signature.

#ifndef NAMED_BUILDER_OPVIEW_H
#define NAMED_BUILDER_OPVIEW_H

#include "named/Builder/TensorExpr.h"
#include "named/Rules/Signature.h"

namespace mlir::named {

/// The most dimensions that a tensor in a transformed function may have. The
/// new ops then stay within `kMaxRank`, and within the letters of an equation.
constexpr int64_t kMaxTransformedRank = 16;

/// The index of each dimension of a tensor.
using Layout = SmallVector<Index, 4>;

/// A tensor over the axes of a signature.
struct Factor {
  TensorExpr tensor;
  Layout layout;
};

/// The position of the dimension of `layout` whose index uses `axis`.
std::optional<int64_t> findAxis(ArrayRef<Index> layout, unsigned axis);

/// An op with its signature, and the means to build ops in terms of its axes.
class OpView {
public:
  /// For an op of any rank, whose signature is known.
  OpView(Emitter &emitter, Operation *op, Signature signature);

  /// Whether `op` is a `named` op with a signature, or a `tensor.cast`.
  static bool describes(Operation *op);

  /// Fails, with a diagnostic, unless the types of `op` write the names that it
  /// needs and have at most `kMaxTransformedRank` dimensions. Moves the
  /// emitter's location to the op.
  static std::optional<OpView> get(Emitter &emitter, Operation *op);

  /// The tensor operands, which come first.
  unsigned getNumTensors() const { return numTensors; }
  TensorExpr raw(unsigned index) const { return e.expr(op->getOperand(index)); }
  TensorExpr operand(unsigned index = 0) const { return widen(raw(index)); }
  TensorExpr result(unsigned index = 0) const {
    return widen(refine(e.expr(op->getResult(index))));
  }
  /// `x`, which is like a result, with the static sizes of the signature.
  TensorExpr refine(TensorExpr x) const;

  Layout in(unsigned index = 0) const { return signature.operands[index]; }
  Layout out() const;
  /// The dimensions of operand 0 whose axes are not parallel.
  Positions getInnerDims() const;
  /// The number of points in those, as a scalar like `operand()`.
  TensorExpr countInner() const;

  Size get(const Extent &extent) const;
  /// The size of `axis`, as far as the op's clauses and operands give it.
  std::optional<Size> findSize(unsigned axis) const;
  Size getSize(unsigned axis) const;
  /// Adds a parallel axis that nothing has yet.
  unsigned addAxis(Size size);
  /// Makes `size` that of `axis` for all but the signature.
  void setSize(unsigned axis, Size size) { sizes[axis] = size; }

  /// Takes `x` from one layout to another; both are of plain, product and unit
  /// indices. An axis that is lost is summed, and a new one gets size 1.
  TensorExpr align(TensorExpr x, ArrayRef<Index> from,
                   ArrayRef<Index> to) const;
  /// As `align`, but broadcasts new axes.
  TensorExpr move(TensorExpr x, ArrayRef<Index> from, ArrayRef<Index> to) const;
  /// Contracts factors with plain and unit indices into the layout `to`.
  TensorExpr multiply(ArrayRef<Factor> factors, ArrayRef<Index> to) const;

  /// Whether the op is a view that `replayView` can rebuild, whatever sizes and
  /// names its clauses hold.
  bool isPlainView() const;
  /// The view of `x` in place of operand 0, under the leading axes `outer`.
  TensorExpr replayView(TensorExpr x, ArrayRef<Index> outer = {}) const;

  /// The op's attributes and `index` operands, with dims as positions.
  OpAttrs getClauses() const;
  /// Rebuilds the op, in its positional form, on other tensors.
  TensorExprs rebuild(ArrayRef<TensorExpr> tensors,
                      const OpAttrs &clauses) const;
  TensorExpr rebuild(ArrayRef<TensorExpr> tensors) const {
    return rebuild(tensors, getClauses())[0];
  }
  /// Rebuilds a creation op with other sizes.
  TensorExpr recreate(ArrayRef<Size> sizes) const;

  Emitter &e;
  Operation *const op;
  Signature signature;

private:
  TensorExpr rearrange(TensorExpr x, ArrayRef<Index> from, ArrayRef<Index> to,
                       bool broadcasts) const;

  unsigned numTensors;
  llvm::SmallDenseMap<unsigned, Size, 2> sizes;
};

/// A table with an entry for each of some op classes.
template <typename Entry>
class OpTable {
public:
  template <typename... Ops>
  void add(const Entry &entry) {
    (entries.try_emplace(TypeID::get<Ops>(), entry), ...);
  }

  const Entry *find(OperationName name) const {
    auto found = entries.find(name.getTypeID());
    return found == entries.end() ? nullptr : &found->second;
  }

private:
  DenseMap<TypeID, Entry> entries;
};

} // namespace mlir::named

#endif // NAMED_BUILDER_OPVIEW_H
