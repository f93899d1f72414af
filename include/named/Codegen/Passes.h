// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The steps of the shared stages. They rely on their order in Pipelines.cpp and
// are not offered as flags.

#ifndef NAMED_CODEGEN_PASSES_H
#define NAMED_CODEGEN_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::named {

/// A pass over a module. `Derived::kName` names it in IR dumps and timings.
template <typename Derived>
class CodegenPass : public PassWrapper<Derived, OperationPass<ModuleOp>> {
  CodegenPass() = default;
  friend Derived;

public:
  StringRef getArgument() const final { return Derived::kName; }
};

// Pipelines.cpp

/// The two halves of `buildBufferization`.
void buildBufferizationWithoutFreeing(OpPassManager &pm);
void buildFreeing(OpPassManager &pm);

// Legality.cpp

/// Reports external functions, unranked or overflowing shapes, nested modules
/// and reserved symbol names.
std::unique_ptr<Pass> createCheckInputPass();
/// Reports the first op, other than a `gpu.binary`, that is in none of the
/// LLVM, NVVM and OpenMP dialects.
LogicalResult checkLowered(Operation *module);
std::unique_ptr<Pass> createCheckLoweredPass();

// Tensors.cpp

/// Replaces signed and unsigned integer types by signless ones.
std::unique_ptr<Pass> createMakeSignlessPass();
/// Turns elementwise ops on tensors into linalg. A select on one condition
/// stays, since it may pick between tensors of different sizes.
std::unique_ptr<Pass> createLowerElementwisePass();
/// Turns large splat constants into fills so that they take no room in the
/// binary, and wide concatenations into insertions.
std::unique_ptr<Pass> createPrepareBufferizationPass();

// Composites.cpp

/// Replaces linalg's softmax, pack and unpack by simpler ops.
std::unique_ptr<Pass> createDecomposeCompositesPass();

// Inline.cpp

/// Inlines calls into public functions, within a budget that keeps the module's
/// growth linear. Recursive and `no_inline` functions stay.
std::unique_ptr<Pass> createBoundedInlinePass();

// Division.cpp

/// Asserts that no scalar integer is divided by zero, and makes the one
/// quotient that overflows wrap.
std::unique_ptr<Pass> createGuardDivisionsPass();

// Failures.cpp

/// Turns `cf.assert` into a conditional call of the runtime.
std::unique_ptr<Pass> createLowerAssertsPass();
/// In the LLVM dialect, returns early after each call that has failed.
std::unique_ptr<Pass> createPropagateFailuresPass();

// Simplify.cpp

/// Applies `patterns` greedily, less those of upstream that give wrong results.
void applySoundPatterns(Operation *op, RewritePatternSet &&patterns);
/// Canonicalises, and drops what follows a lowered assert that always fails.
std::unique_ptr<Pass> createSimplifyPass();

// Buffers.cpp

/// Turns each `memref.copy` that is not a `memcpy` into loops.
std::unique_ptr<Pass> createLowerStridedCopiesPass();
/// Moves static stack buffers out of loops, to the start of their function or
/// thread, and removes `memref.alloca_scope`, which cannot hold branches.
std::unique_ptr<Pass> createPlaceStackBuffersPass();
/// Lowers `memref.alloc` and `memref.dealloc` to calls of the runtime.
std::unique_ptr<Pass> createLowerHeapBuffersPass();

// Booleans.cpp

/// In the LLVM dialect, loads and stores each i1 as a byte. Any but 0 is true.
std::unique_ptr<Pass> createWidenBooleansPass();

// Views.cpp

/// Copies each view that bufferization has cast to the identity layout without
/// knowing that it is contiguous. Must directly follow bufferization.
std::unique_ptr<Pass> createCopyStridedViewsPass();
/// Lowers each `memref.expand_shape` that splits a dimension into several
/// dynamic ones, on which `expand-strided-metadata` crashes.
std::unique_ptr<Pass> createLowerDynamicSplitsPass();

/// Lowers the `memref.expand_shape` ops in `root` on which upstream's
/// `expand-strided-metadata` crashes.
void lowerDynamicSplits(Operation *root);

// Outline.cpp

/// In a module with many linalg ops on buffers, moves each into a function.
std::unique_ptr<Pass> createOutlineLinalgPass();

// Threads.cpp

/// Turns into `scf.for` each `scf.parallel` that may not run on threads.
std::unique_ptr<Pass> createSerializeLoopsPass(bool keepThreads);
/// Makes each `omp.parallel` ask the runtime for the size of its team.
std::unique_ptr<Pass> createSetTeamSizePass();

// Math.cpp

/// Turns `math.isinf` and `math.isnormal` into comparisons, and the
/// `math.copysign` of bf16 into masks. Must precede any widening, which makes
/// subnormal numbers normal.
std::unique_ptr<Pass> createExpandClassTestsPass();
/// Lowers the math ops that LLVM has no accurate intrinsic for.
std::unique_ptr<Pass> createLowerMathWithoutIntrinsicsPass();

// EntryPoints.cpp

/// Wraps each public function in the entry ABI, and gives all functions
/// internal linkage and names that cannot clash with the C library's.
std::unique_ptr<Pass> createEmitEntryPointsPass();

} // namespace mlir::named

#endif // NAMED_CODEGEN_PASSES_H
