// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The order of the passes in the shared stages.

#include "Stages.h"

#include "named/Codegen/Passes.h"
#include "named/Conversion/NamedToLinalg/Passes.h"

#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::named;

void named::addCleanup(OpPassManager &pm) {
  pm.addPass(createSimplifyPass());
  pm.addPass(createCSEPass());
}

void named::addPreparation(OpPassManager &pm, bool strict) {
  pm.addPass(createMarkBoundsPass());
  pm.addPass(createConvertNamedToLinalgPass({strict, {}}));
  pm.addPass(createLowerTosaPass());
  pm.addPass(createCheckBoundsPass());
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

void named::addFusion(OpPassManager &pm, bool forCPU) {
  pm.addPass(createNormalizeLinalgPass());
  pm.addPass(createSimplifyPass());
  pm.addPass(createFusePointwisePass());
  // Moving a reshape past a whole fused chain is one step instead of many.
  // Only the CPU's matmuls reduce over dims that are not adjacent, read sliding
  // windows, and compute their inputs.
  pm.addPass(createPropagateReshapesPass({/*expandConsumers=*/forCPU}));
  pm.addPass(createFusePointwisePass());
  if (forCPU)
    pm.addPass(createFoldWindowsPass());
  pm.addPass(createSimplifyPass());
  pm.addPass(createTensorCSEPass());
  pm.addPass(createGroupAttentionPass());
  if (forCPU)
    pm.addPass(createFuseContractionInputsPass());
  pm.addPass(createHoistInvariantsPass());
  pm.addPass(createAssignDestinationsPass({/*keepRows=*/forCPU}));
  pm.addPass(createWidenSumsPass({/*kernelsGather=*/!forCPU}));
}

void named::addBufferization(OpPassManager &pm) {
  pm.addPass(createPrepareBufferizationPass());
  pm.addPass(createMarkCollectivesPass());
  // Otherwise a branch that yields a new buffer would not know its layout.
  pm.addPass(bufferization::createEmptyTensorToAllocTensorPass());
  pm.addPass(createBufferizePass());
  pm.addPass(createCopyStridedViewsPass());
  pm.addPass(createAllocateCollectivesPass());
  addCleanup(pm);
  pm.addPass(createPinCarriedBuffersPass());
  pm.addPass(createForwardCopiesPass());
}

void named::addDeallocation(OpPassManager &pm) {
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

/// Leaves `scf.for`, `scf.while` and `scf.if`, some inside OpenMP regions.
static void addLoopLowering(OpPassManager &pm, bool threads) {
  // After the kernels, which shrink some temporaries and add others.
  pm.addPass(createHoistAllocationsPass());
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
  // A target may have added asserts since the preparation.
  pm.addPass(createLowerAssertsPass());
  pm.addPass(createSerializeLoopsPass({threads}));
  if (threads) {
    pm.addPass(createConvertSCFToOpenMPPass());
    pm.addPass(createSetTeamSizePass());
  }
}

/// f16 and bf16 are computed in f32 and rounded after each op. Canonicalizing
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

void named::addLoweringToLLVM(OpPassManager &pm, bool threads) {
  addLoopLowering(pm, threads);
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
  if (threads)
    pm.addPass(createConvertOpenMPToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createCheckLoweredPass());
  pm.addPass(createWidenBooleansPass());
  pm.addPass(createPropagateFailuresPass());
}
