// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named-c/Transforms.h"

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Transforms/Grad/Gradients.h"
#include "named/Transforms/Shard/Sharding.h"
#include "named/Transforms/Vmap/Batching.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

static SmallVector<Value> unwrapAll(intptr_t count, const MlirValue *values) {
  return llvm::map_to_vector(ArrayRef(values, count),
                             [](MlirValue value) { return unwrap(value); });
}

static MlirLogicalResult store(const std::optional<SmallVector<Value>> &values,
                               MlirValue *results) {
  if (values)
    llvm::transform(*values, results, [](Value value) { return wrap(value); });
  return wrap(success(values.has_value()));
}

static auto adapt(NamedReplaceCallback onReplace, void *userData) {
  return [=](Value old, Value replacement) {
    if (onReplace)
      onReplace(wrap(old), wrap(replacement), userData);
  };
}

MlirLogicalResult
namedBlockAppendGradients(MlirBlock block, intptr_t numOutputs,
                          const MlirValue *outputs, const MlirValue *seeds,
                          intptr_t numInputs, const MlirValue *inputs,
                          MlirValue *gradients) {
  return namedBlockAppendGradientsReplacing(block, numOutputs, outputs, seeds,
                                            numInputs, inputs, gradients,
                                            nullptr, nullptr);
}

MlirLogicalResult namedBlockAppendGradientsReplacing(
    MlirBlock block, intptr_t numOutputs, const MlirValue *outputs,
    const MlirValue *seeds, intptr_t numInputs, const MlirValue *inputs,
    MlirValue *gradients, NamedReplaceCallback onReplace, void *userData) {
  SmallVector<Value> ys = unwrapAll(numOutputs, outputs),
                     gs = unwrapAll(numOutputs, seeds),
                     xs = unwrapAll(numInputs, inputs);
  for (Value value : llvm::concat<Value>(ys, gs, xs))
    if (value && !isFloatTensor(value.getType()))
      return wrap(LogicalResult(emitError(value.getLoc())
                                << "gradients need tensors of floats, not "
                                << value.getType()));
  for (auto [y, g] : llvm::zip_equal(ys, gs))
    if (g && failed(verifyCompatibleShape(y.getType(), g.getType())))
      return wrap(LogicalResult(emitError(g.getLoc())
                                << "a gradient of type " << g.getType()
                                << " does not fit " << y.getType()));
  auto callback = adapt(onReplace, userData);
  return store(appendGradients(*unwrap(block), ys, gs, xs,
                               onReplace ? OnReplace(callback) : OnReplace()),
               gradients);
}

void namedBlockFindConnectedInputs(MlirBlock block, intptr_t numOutputs,
                                   const MlirValue *outputs, intptr_t numInputs,
                                   const MlirValue *inputs, bool *connected) {
  llvm::copy(findConnectedInputs(*unwrap(block), unwrapAll(numOutputs, outputs),
                                 unwrapAll(numInputs, inputs)),
             connected);
}

MlirValue namedBlockAppendExample(MlirBlock block, MlirLocation location,
                                  MlirValue batch, MlirStringRef name) {
  auto dim = StringAttr::get(unwrap(location).getContext(), unwrap(name));
  if (!getWrittenDims(unwrap(batch).getType()).find(dim))
    return {};
  return wrap(
      appendExample(*unwrap(block), unwrap(location), unwrap(batch), dim));
}

MlirLogicalResult
namedExamplesBatch(intptr_t numExamples, const MlirValue *examples,
                   MlirStringRef name, intptr_t numOutputs,
                   const MlirValue *outputs, MlirValue *results,
                   NamedReplaceCallback onReplace, void *userData) {
  auto dim = StringAttr::get(unwrap(examples[0]).getContext(), unwrap(name));
  return store(batchExamples(unwrapAll(numExamples, examples),
                             unwrapAll(numOutputs, outputs), dim,
                             adapt(onReplace, userData)),
               results);
}

void namedExamplesDiscard(intptr_t numExamples, const MlirValue *examples,
                          NamedReplaceCallback onReplace, void *userData) {
  discardExamples(unwrapAll(numExamples, examples), adapt(onReplace, userData));
}

static MlirLogicalResult shard(MlirOperation function, MlirStringRef name,
                               uint32_t ranks, bool comparesValues,
                               int64_t *partDims) {
  Operation *op = unwrap(function);
  auto func = dyn_cast<func::FuncOp>(op);
  if (!func || !func.getBody().hasOneBlock() || !op->getParentOp() ||
      !func.front().mightHaveTerminator() || !isValidName(unwrap(name)))
    return wrap(LogicalResult(emitError(op->getLoc())
                              << "sharding needs a valid name, and a finished "
                                 "function of one block in a module"));
  std::optional<PartDims> dims =
      shardFunction(func, {StringAttr::get(op->getContext(), unwrap(name)),
                           ranks, /*parts=*/true, comparesValues});
  if (dims)
    llvm::copy(*dims, partDims);
  return wrap(success(dims.has_value()));
}

MlirLogicalResult namedFunctionShard(MlirOperation function, MlirStringRef name,
                                     uint32_t ranks, int64_t *partDims) {
  return shard(function, name, ranks, /*comparesValues=*/true, partDims);
}

MlirLogicalResult namedFunctionShardWithoutComparing(MlirOperation function,
                                                     MlirStringRef name,
                                                     uint32_t ranks,
                                                     int64_t *partDims) {
  return shard(function, name, ranks, /*comparesValues=*/false, partDims);
}
