// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The order of the passes in the shared stages.

#include "named/Codegen/ToLLVM/EntryPoints.h"

#include "Bufferization.h"
#include "CSE.h"
#include "Collectives.h"
#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/Outline.h"

#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::named;

static void addCleanup(OpPassManager &pm) {
  pm.addPass(createSimplifyPass());
  pm.addPass(createCSEPass());
}

void named::buildPreparation(OpPassManager &pm) {
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createCheckInputPass());
  pm.addPass(createMakeSignlessPass());
  pm.addPass(createDecomposeCompositesPass());
  pm.addPass(createLowerElementwisePass());
  pm.addPass(createGuardDivisionsPass());
  pm.addPass(createLowerAssertsPass());
  pm.addPass(createBoundedInlinePass());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createSimplifyPass());
  pm.addPass(createTensorCSEPass());
}

void named::buildBufferizationWithoutFreeing(OpPassManager &pm) {
  pm.addPass(createPrepareBufferizationPass());
  pm.addPass(createMarkCollectivesPass());
  // Or a branch that yields a new buffer would not know its layout.
  pm.addPass(bufferization::createEmptyTensorToAllocTensorPass());
  pm.addPass(createBufferizePass());
  pm.addPass(createCopyStridedViewsPass());
  pm.addPass(createAllocateCollectivesPass());
  addCleanup(pm);
}

void named::buildFreeing(OpPassManager &pm) {
  pm.addPass(memref::createExpandReallocPass({/*emitDeallocs=*/false}));
  pm.addPass(createCloneBorrowedResultsPass());
  pm.addPass(bufferization::createOwnershipBasedBufferDeallocationPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createSplitDeallocsPass());
  pm.addPass(bufferization::createBufferDeallocationSimplificationPass());
  pm.addPass(bufferization::createLowerDeallocationsPass());
  pm.addPass(createCSEPass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createConvertBufferizationToMemRefPass());
  pm.addPass(createFreeEarlyPass());
}

void named::buildBufferization(OpPassManager &pm) {
  buildBufferizationWithoutFreeing(pm);
  buildFreeing(pm);
}

/// Leaves `scf.for`, `scf.while` and `scf.if`, some inside OpenMP regions.
static void addLoopLowering(OpPassManager &pm, const LoweringOptions &options) {
  pm.addPass(createLowerCollectivesPass());
  pm.addPass(createOutlineLinalgPass());
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addNestedPass<func::FuncOp>(vector::createLowerVectorMaskPass());
  pm.addNestedPass<func::FuncOp>(vector::createLowerVectorMultiReductionPass());
  pm.addPass(createConvertVectorToSCFPass(
      VectorTransferToSCFOptions().enableFullUnroll()));
  pm.addPass(createLowerDynamicSplitsPass());
  pm.addPass(createCutSliceChainsPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createForallToParallelLoopPass());
  addCleanup(pm);
  // After the last clean-up, which may fold a cast of a strided view into a
  // copy.
  pm.addPass(createLowerStridedCopiesPass());
  // Asserts that a target has added since the preparation.
  pm.addPass(createLowerAssertsPass());
  pm.addPass(createSerializeLoopsPass(options.threads));
  if (options.threads) {
    pm.addPass(createConvertSCFToOpenMPPass());
    pm.addPass(createSetTeamSizePass());
  }
}

/// f16 and bf16 are computed in f32 and rounded after each op. Canonicalising
/// among these passes would fold that rounding away.
static void addArithmeticLowering(OpPassManager &pm) {
  pm.addPass(createExpandClassTestsPass());
  pm.addPass(math::createMathExtendToSupportedTypes());
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(createLowerMathWithoutIntrinsicsPass());
  arith::ArithEmulateUnsupportedFloatsOptions emulation;
  emulation.sourceTypeStrs = {"bf16"};
  pm.addPass(arith::createArithEmulateUnsupportedFloats(emulation));
  arith::ArithExpandOpsPassOptions expansion;
  expansion.includeBf16 = true;
  pm.addPass(arith::createArithExpandOpsPass(expansion));
}

void named::buildLoweringToLLVM(OpPassManager &pm,
                                const LoweringOptions &options) {
  addLoopLowering(pm, options);
  pm.addPass(createEmitEntryPointsPass());
  pm.addPass(createSplitFunctionsPass());
  pm.addPass(createPlaceStackBuffersPass());
  addArithmeticLowering(pm);

  ConvertVectorToLLVMPassOptions vectorOptions;
  vectorOptions.vectorContractLowering =
      vector::VectorContractLowering::OuterProduct;
  // A dim may hold more than 2^31 elements.
  vectorOptions.force32BitVectorIndices = false;
  pm.addPass(createConvertVectorToLLVMPass(vectorOptions));
  pm.addPass(createLowerAffinePass());
  pm.addPass(createLowerHeapBuffersPass());
  pm.addPass(createSCFToControlFlowPass({/*allowPatternRollback=*/false}));
  pm.addPass(createFinalizeMemRefToLLVMConversionPass());
  pm.addPass(createConvertMathToLLVMPass());
  pm.addPass(createArithToLLVMConversionPass());
  pm.addPass(createConvertIndexToLLVMPass());
  pm.addPass(createUBToLLVMConversionPass());
  pm.addPass(createConvertFuncToLLVMPass());
  pm.addPass(createConvertControlFlowToLLVMPass());
  if (options.threads)
    pm.addPass(createConvertOpenMPToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createCheckLoweredPass());
  pm.addPass(createWidenBooleansPass());
  pm.addPass(createPropagateFailuresPass());
}
