// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The table of derivatives. At kinks and ties they follow PyTorch.

#ifndef NAMED_LIB_TRANSFORMS_GRAD_DERIVATIVES_H
#define NAMED_LIB_TRANSFORMS_GRAD_DERIVATIVES_H

#include "named/Builder/OpView.h"

namespace mlir::named {

/// An op on the way back, with the gradient of its first result.
struct VJPContext : OpView {
  TensorExpr rawGradient;
  /// As `operand()` and `result()`, in f32 or wider.
  TensorExpr g;
  /// Set by an op that cannot be differentiated, to what to do instead.
  StringRef refusal = {};
};

/// Gives the gradient of each tensor operand, with its sizes but with any names
/// and float type. The constant 0 stands for zeros, and a term that is empty or
/// left out for a derivative that we lack. Unused ones cost nothing.
using Derivative = std::function<Terms(VJPContext &)>;

class Derivatives : public OpTable<Derivative> {
public:
  /// These are differentiated through their decompositions.
  template <typename... Ops>
  void decomposed() {
    add<Ops...>(nullptr);
  }

  /// The results of these do not vary with their operands, except by steps.
  template <typename... Ops>
  void constant() {
    (constants.insert(TypeID::get<Ops>()), ...);
  }

  /// These cannot be differentiated.
  template <typename... Ops>
  void refused(StringLiteral advice) {
    add<Ops...>([advice](VJPContext &s) {
      s.refusal = advice;
      return Terms();
    });
  }

  /// These are their own transposes in operand 0.
  template <typename... Ops>
  void symmetric() {
    add<Ops...>([](VJPContext &s) { return Terms{s.again(s.rawGradient)}; });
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
TensorExpr moveBack(VJPContext &step, Factor part, unsigned operand);

/// The op's second result, from a new op if it lacks that.
TensorExpr getIndices(const VJPContext &step);

void addMoveDerivatives(Derivatives &table);
void addPointwiseDerivatives(Derivatives &table);
void addProductDerivatives(Derivatives &table);
void addReductionDerivatives(Derivatives &table);
void addWindowDerivatives(Derivatives &table);

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_GRAD_DERIVATIVES_H
