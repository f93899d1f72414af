// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Fusion on tensors, which suits any target.

#ifndef NAMED_LIB_CODEGEN_FUSION_CONTRACTIONS_H
#define NAMED_LIB_CODEGEN_FUSION_CONTRACTIONS_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Pass/Pass.h"

namespace mlir::named {

/// What a target's kernels can do.
struct FusionOptions {
  /// Products read sliding windows, sum over dims that are not adjacent, and
  /// compute their factors.
  bool generalProducts = false;
  /// The temporaries around a reduction shrink to one row.
  bool runsByRows = false;
};

/// Runs the passes below. Bufferization must follow, with no CSE in between.
void buildFusion(OpPassManager &pm, const FusionOptions &options = {});

// Fusion.cpp

/// Folds copies (transposes, broadcasts, fills) into the indexing of their
/// consumers, and merges each pointwise op into the one op that reads it,
/// unless that would compute any element twice. Masks made of positions are
/// cheap enough to repeat. Takes time linear in the program.
std::unique_ptr<Pass> createFusePointwisePass();

// Reshapes.cpp

/// Makes structured ops `linalg.generic` with destinations apart from their
/// inputs, and drops their loops of size 1.
std::unique_ptr<Pass> createNormalizeLinalgPass();
/// Moves the reshapes that keep pointwise ops from fusing, or transposes from
/// folding, out of their way.
std::unique_ptr<Pass> createPropagateReshapesPass(bool undoesMerges);

// Chains.cpp

/// Whether `op` reduces two inputs, each of which it reads more than once.
bool isProduct(linalg::LinalgOp op);

/// Moves the ops that lead from one product, by way of a reduction, to another
/// next to each other, so that they can share a kernel.
std::unique_ptr<Pass> createGatherChainsPass();

// Producers.cpp

/// Whether the `linalg.generic` that reads `factor` is a product, and gains by
/// taking in the pointwise `linalg.generic` that makes it.
bool isWorthComputingInProduct(OpOperand &factor);

// Destinations.cpp

/// Lets a pointwise op overwrite an input that it reads last, and gives every
/// other op a `tensor.empty` or fill of its own, just before it. Bufferization
/// then neither copies nor ties unrelated ops to one buffer. CSE undoes this.
std::unique_ptr<Pass> createAssignDestinationsPass(bool runsByRows);

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_FUSION_CONTRACTIONS_H
