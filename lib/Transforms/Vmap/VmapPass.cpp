// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass `named-vmap`.

#include "named/Builder/FunctionPass.h"
#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Transforms/Vmap/Batching.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::named {
#define GEN_PASS_DEF_NAMEDVMAPPASS
#include "named/Dialect/Named/Transforms/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

namespace {
struct NamedVmapPass
    : FunctionPass<named::impl::NamedVmapPassBase<NamedVmapPass>> {
  using FunctionPass::FunctionPass;
  LogicalResult transform(FunctionCopy &copy) override;
};
} // namespace

LogicalResult NamedVmapPass::transform(FunctionCopy &copy) {
  Block &body = copy.function.front();
  StringAttr name = readName(copy.function, dim);
  SmallVector<unsigned> listed(*argnums);
  if (listed.empty())
    for (BlockArgument argument : body.getArguments())
      if (isa<TensorType>(argument.getType()))
        listed.push_back(argument.getArgNumber());
  if (!name)
    return failure();
  std::optional<SmallVector<BlockArgument>> batches =
      copy.select(listed, isNameable, "a tensor that 'named' ops take");
  if (!batches)
    return failure();
  if (batches->empty())
    return emitAt(copy.function) << "has no tensor argument to batch";
  if (size < -1 || (!positions.empty() && positions.size() != batches->size()))
    return emitAt(copy.function) << "needs a 'size' of 0 or more, and in 'at' "
                                    "a position for each batched argument";

  SmallVector<Value> arguments(body.getArguments()), examples;
  for (auto [index, batch] : llvm::enumerate(*batches)) {
    auto type = cast<RankedTensorType>(batch.getType());
    Dims dims = getWrittenDims(type);
    int64_t at = positions.empty() ? 0 : positions[index];
    at += at < 0 ? type.getRank() + 1 : 0;
    if (at < 0 || at > type.getRank() || dims.find(name))
      return emitError(batch.getLoc())
             << "argument #" << batch.getArgNumber() << " " << dims.str()
             << " cannot get a dimension '" << name.strref() << "' at position "
             << (positions.empty() ? 0 : positions[index]);
    int64_t count = size < 0 ? ShapedType::kDynamic : int64_t(size);
    dims.insert(dims.begin() + at, {name, count});
    batch.setType(getTensorType(dims, type.getElementType()));
    examples.push_back(appendExample(body, batch.getLoc(), batch, name));
    arguments[batch.getArgNumber()] = examples.back();
  }
  std::optional<SmallVector<Value>> results = copy.copyOriginal(arguments);
  if (!results)
    return failure();
  std::optional<SmallVector<Value>> batched =
      batchExamples(examples, *results, name, [](Value, Value) {});
  if (!batched)
    return failure();
  copy.finish(*batched);
  return success();
}
