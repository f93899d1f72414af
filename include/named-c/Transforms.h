// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Gradients, batching and sharding of a function that a front end is building.
// The types of its tensors must write all their names, as those from
// `namedBlockAppendOp` do. Failures are reported as diagnostics.

#ifndef NAMED_C_TRANSFORMS_H
#define NAMED_C_TRANSFORMS_H

// NOLINTBEGIN
#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Gets each value that is about to be erased, and what takes its place or
/// null.
typedef void (*NamedReplaceCallback)(MlirValue old, MlirValue replacement,
                                     void *userData);

/// Appends to `block` the gradient for each of `inputs`, in its type, and
/// stores it in `gradients`. Each output has the gradient in `seeds`, which has
/// its type or is null for ones. All are float tensors of the block, or of one
/// around it. A failure appends nothing.
MLIR_CAPI_EXPORTED MlirLogicalResult namedBlockAppendGradients(
    MlirBlock block, intptr_t numOutputs, const MlirValue *outputs,
    const MlirValue *seeds, intptr_t numInputs, const MlirValue *inputs,
    MlirValue *gradients);

/// Likewise, but erases each loop once another does its work and saves what the
/// gradient needs. Otherwise a later use of the old one would run both.
MLIR_CAPI_EXPORTED MlirLogicalResult namedBlockAppendGradientsReplacing(
    MlirBlock block, intptr_t numOutputs, const MlirValue *outputs,
    const MlirValue *seeds, intptr_t numInputs, const MlirValue *inputs,
    MlirValue *gradients, NamedReplaceCallback onReplace, void *userData);

/// Stores in `connected` whether floats lead from each of `inputs` to one of
/// `outputs`, other than through `named.detach` or as the model of a view.
/// PyTorch gives the other inputs no gradient, rather than zeros.
MLIR_CAPI_EXPORTED void
namedBlockFindConnectedInputs(MlirBlock block, intptr_t numOutputs,
                              const MlirValue *outputs, intptr_t numInputs,
                              const MlirValue *inputs, bool *connected);

/// Appends a placeholder for one example of `batch`, which lacks the dimension
/// `name`; null if `batch` does. Ops may use it until one of the two functions
/// below removes it, the latest examples first.
MLIR_CAPI_EXPORTED MlirValue namedBlockAppendExample(MlirBlock block,
                                                     MlirLocation location,
                                                     MlirValue batch,
                                                     MlirStringRef name);

/// Replaces the ops that follow from `examples`, and the random ops after them,
/// by batched ones. The examples, of which there is at least one, were appended
/// in a row and in this order. Stores each of `outputs` in `results`, where a
/// tensor has `name` as its first dimension. A failure discards the examples.
MLIR_CAPI_EXPORTED MlirLogicalResult namedExamplesBatch(
    intptr_t numExamples, const MlirValue *examples, MlirStringRef name,
    intptr_t numOutputs, const MlirValue *outputs, MlirValue *results,
    NamedReplaceCallback onReplace, void *userData);

/// Erases `examples`, and the ops that follow from them.
MLIR_CAPI_EXPORTED void namedExamplesDiscard(intptr_t numExamples,
                                             const MlirValue *examples,
                                             NamedReplaceCallback onReplace,
                                             void *userData);

/// Rewrites a finished `func.func` of one block, as `named-shard` does with
/// `parts`; `ranks` is 0 for any number. For each original argument and then
/// each result, `partDims` gets the dimension of which it is a part, or -1. A
/// failure leaves the function unfit for use.
MLIR_CAPI_EXPORTED MlirLogicalResult namedFunctionShard(MlirOperation function,
                                                        MlirStringRef name,
                                                        uint32_t ranks,
                                                        int64_t *partDims);

/// Likewise, for a host that compares the values of the arguments among the
/// ranks itself, as it may with less work. The function then does not.
MLIR_CAPI_EXPORTED MlirLogicalResult
namedFunctionShardWithoutComparing(MlirOperation function, MlirStringRef name,
                                   uint32_t ranks, int64_t *partDims);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_C_TRANSFORMS_H
