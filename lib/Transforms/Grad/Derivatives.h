// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The table of derivatives. At kinks and ties they follow PyTorch. A view needs
// no entry, nor does an op with a decomposition or without a tensor operand.

#ifndef NAMED_LIB_TRANSFORMS_GRAD_DERIVATIVES_H
#define NAMED_LIB_TRANSFORMS_GRAD_DERIVATIVES_H

#include "named/Builder/OpView.h"

namespace mlir::named {

/// An op in the backward pass, with the gradient of its first result.
struct VJPContext : OpView {
  TensorExpr rawGradient;
  /// As `operand()` and `result()`, in f32 or wider.
  TensorExpr g;
  /// Set by an op that cannot be differentiated, to what to do instead.
  StringRef refusal = {};

  /// The tensor operands, in f32 or wider.
  TensorExprs operands() const;
  /// Sums the gradient of each operand over the dimensions it was broadcast to.
  TensorExprs unbroadcast(TensorExprs parts) const;
  /// The op's second result, from a new op if it lacks that.
  TensorExpr getIndices() const;
};

/// Gives the gradient of each tensor operand, with its sizes but with any names
/// and float type. The constant 0 stands for zeros, and a term that is empty or
/// left out for a derivative that we lack. Unused ones cost nothing.
using Derivative = std::function<TensorExprs(VJPContext &)>;

class Derivatives : public OpTable<Derivative> {
public:
  /// Adds the derivative of ops whose other operands have no gradient.
  template <typename... Ops>
  void addOne(TensorExpr (*derivative)(VJPContext &)) {
    add<Ops...>(
        [derivative](VJPContext &s) { return TensorExprs{derivative(s)}; });
  }

  /// As `addOne`, along the one inner dimension. A scalar has none, and passes
  /// its gradient on.
  template <typename... Ops>
  void addAlong(TensorExpr (*derivative)(VJPContext &, int64_t)) {
    add<Ops...>([derivative](VJPContext &s) {
      Positions dims = s.getInnerDims();
      return TensorExprs{dims.empty() ? s.g : derivative(s, dims[0])};
    });
  }

  /// Adds a pointwise formula in the operands `x`, which gives tensors with the
  /// sizes of the result.
  template <typename... Ops>
  void addPointwise(TensorExprs (*formula)(VJPContext &s,
                                           const TensorExprs &x)) {
    add<Ops...>([formula](VJPContext &s) {
      return s.unbroadcast(formula(s, s.operands()));
    });
  }

  /// The results of these are piecewise constant in their operands.
  template <typename... Ops>
  void constant() {
    (constants.insert(TypeID::get<Ops>()), ...);
  }

  /// These cannot be differentiated.
  template <typename... Ops>
  void refused(StringLiteral advice) {
    add<Ops...>([advice](VJPContext &s) {
      s.refusal = advice;
      return TensorExprs();
    });
  }

  /// These are linear in operand 0, and their own transposes.
  template <typename... Ops>
  void symmetric() {
    add<Ops...>(
        [](VJPContext &s) { return TensorExprs{s.rebuild(s.rawGradient)}; });
  }

  bool isConstant(OperationName name) const {
    return constants.contains(name.getTypeID());
  }

private:
  DenseSet<TypeID> constants;
};

/// `g` times the slope of the `p`-norm `y` along `x`, where each element that
/// ties for an infinite norm has a slope of 1.
TensorExpr scaleByNormSlope(TensorExpr g, TensorExpr x, TensorExpr y, double p);

/// `part` in the layout of `operand`, with zeros outside of its windows and
/// diagonals.
TensorExpr transposeView(VJPContext &s, Factor part, unsigned operand);

/// The derivative of any op that places operand 0 as its signature says.
TensorExprs differentiateView(VJPContext &s);

/// The gradient of an op that picks one element along its inner dimensions.
TensorExpr differentiatePick(VJPContext &s);

/// Adds each element of the gradient at the index that the op gives for it.
TensorExpr scatterToIndices(VJPContext &s, int64_t dim);

/// The gradient of factor `operand` of a contraction: that of `factors`, which
/// are the others and the gradient of the result.
TensorExpr contractInto(VJPContext &s, ArrayRef<Factor> factors,
                        unsigned operand);

/// Null if the op has none of its own.
const Derivative *findDerivative(OperationName name);

/// Whether the results of the op are piecewise constant in its operands.
bool isPiecewiseConstant(OperationName name);

void addCollectiveDerivatives(Derivatives &table);
void addContractionDerivatives(Derivatives &table);
void addIndexingDerivatives(Derivatives &table);
void addLayerDerivatives(Derivatives &table);
void addOrderDerivatives(Derivatives &table);
void addPointwiseDerivatives(Derivatives &table);
void addRandomDerivatives(Derivatives &table);
void addReductionDerivatives(Derivatives &table);
void addShapeDerivatives(Derivatives &table);
void addWindowDerivatives(Derivatives &table);

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_GRAD_DERIVATIVES_H
