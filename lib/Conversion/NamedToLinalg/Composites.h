// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers composite ops through their decompositions.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_COMPOSITES_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_COMPOSITES_H

#include "OpLowering.h"

#include "mlir/IR/OwningOpRef.h"

namespace mlir::named {

/// The *parts* of the composite ops in a module: the core ops that replace
/// them. Pointwise parts are fused into the pointwise part or the sum that
/// reads them, so that even an unoptimised program has no loop for each.
class CompositeParts {
public:
  /// Follows each composite op by its parts. The op stays, unused, so that its
  /// sizes are checked first and in its own terms.
  LogicalResult decompose(ModuleOp module);

  /// The composite op that `op` is a part of, or null.
  Operation *getComposite(Operation *op) const { return composites.lookup(op); }

  /// Whether `op` is computed in the kernels of its users.
  bool isFused(Operation *op) const { return kernels.contains(op); }

  /// If `root` is a pointwise part or a sum: a stand-in for it whose operands
  /// are the inputs of its kernel. `signature` becomes that of the stand-in.
  OwningOpRef<Operation *> createStandIn(Operation *root,
                                         Signature &signature) const;

  /// The result of `root`, where `l` is for its stand-in.
  Value lowerFused(OpLowering &l, Operation *root) const;

private:
  /// The scalar for each input of a kernel, and each part computed so far.
  using Elements = DenseMap<Value, Value>;

  void chooseKernels(ArrayRef<Operation *> parts);
  void collectInputs(Operation *op, SetVector<Value> &inputs) const;
  Value compute(Scalars &s, Operation *op, Elements &elements) const;
  Value getElement(Scalars &s, Value tensor, Elements &elements) const;
  void hoist(Scalars &s, Operation *op, Elements &elements) const;

  DenseMap<Operation *, Operation *> composites;
  /// The root of each fused part's kernel; null if it is in several.
  DenseMap<Operation *, Operation *> kernels;
};

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_COMPOSITES_H
