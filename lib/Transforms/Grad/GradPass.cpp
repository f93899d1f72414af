// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes that make a new function of another.

#include "named/Dialect/Named/Transforms/Passes.h"

#include "named/Builder/FunctionCopy.h"
#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/CollectiveOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/Transforms/Transforms.h"
#include "named/Transforms/Grad/Gradients.h"
#include "named/Transforms/Shard/Sharding.h"
#include "named/Transforms/Vmap/Batching.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassRegistry.h"

namespace mlir::named {
#define GEN_PASS_DEF_NAMEDGRADPASS
#define GEN_PASS_DEF_NAMEDSHARDPASS
#define GEN_PASS_DEF_NAMEDVMAPPASS
#include "named/Dialect/Named/Transforms/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

namespace {
template <typename Base>
class FunctionPass : public CheckingPass<Base> {
public:
  using CheckingPass<Base>::CheckingPass;

private:
  virtual LogicalResult transform(Draft &draft) = 0;

  void runWith(const NameAnalysis &analysis) final {
    if (failed(redraft(this->getOperation(), analysis, this->function,
                       this->newName,
                       [&](Draft &draft) { return transform(draft); })))
      this->signalPassFailure();
  }
};

struct NamedGradPass
    : FunctionPass<named::impl::NamedGradPassBase<NamedGradPass>> {
  using FunctionPass::FunctionPass;
  LogicalResult transform(Draft &draft) override;
};

struct NamedVmapPass
    : FunctionPass<named::impl::NamedVmapPassBase<NamedVmapPass>> {
  using FunctionPass::FunctionPass;
  LogicalResult transform(Draft &draft) override;
};

struct NamedShardPass
    : FunctionPass<named::impl::NamedShardPassBase<NamedShardPass>> {
  using FunctionPass::FunctionPass;
  LogicalResult transform(Draft &draft) override;
};
} // namespace

static StringAttr readName(Operation *function, StringRef text) {
  if (isValidName(text))
    return StringAttr::get(function->getContext(), text);
  emitError(function->getLoc())
      << "the option 'dim' must be the name of a dimension, not '" << text
      << "'";
  return nullptr;
}

LogicalResult NamedGradPass::transform(Draft &draft) {
  Block &body = draft.function.front();
  std::optional<SmallVector<BlockArgument>> inputs =
      draft.select(argnums.empty() ? ArrayRef<unsigned>{0} : *argnums,
                   isFloatTensor, "a tensor of floats");
  if (!inputs)
    return failure();
  std::optional<SmallVector<Value>> results =
      draft.copyOriginal(body.getArguments());
  if (!results)
    return failure();

  SmallVector<Value> outputs, seeds;
  if (vjp) {
    for (Value result : *results) {
      if (!isFloatTensor(result.getType()))
        continue;
      outputs.push_back(result);
      seeds.push_back(body.addArgument(result.getType(), result.getLoc()));
    }
  } else if (!results->empty() && isFloatTensor(results->front().getType()) &&
             getWrittenDims(results->front().getType()).empty()) {
    outputs = {results->front()};
    seeds = {nullptr};
  } else {
    return emitAt(draft.function)
           << "needs a float tensor of rank 0 as its first result; reduce it, "
              "or use 'vjp'";
  }
  std::optional<SmallVector<Value>> gradients =
      appendGradients(body, outputs, seeds, ArrayRef(*inputs));
  if (!gradients)
    return failure();
  draft.keepsResults = value;
  if (!value)
    results->clear();
  results->append(*gradients);
  draft.finish(*results);
  return success();
}

LogicalResult NamedVmapPass::transform(Draft &draft) {
  Block &body = draft.function.front();
  StringAttr name = readName(draft.function, dim);
  SmallVector<unsigned> listed(*argnums);
  if (listed.empty())
    for (BlockArgument argument : body.getArguments())
      if (isa<TensorType>(argument.getType()))
        listed.push_back(argument.getArgNumber());
  if (!name)
    return failure();
  std::optional<SmallVector<BlockArgument>> batches =
      draft.select(listed, isNameable, "a tensor that 'named' ops take");
  if (!batches)
    return failure();
  if (batches->empty())
    return emitAt(draft.function) << "has no tensor argument to batch";
  if (size < -1 || (!positions.empty() && positions.size() != batches->size()))
    return emitAt(draft.function) << "needs a 'size' of 0 or more, and in 'at' "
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
  std::optional<SmallVector<Value>> results = draft.copyOriginal(arguments);
  if (!results)
    return failure();
  std::optional<SmallVector<Value>> batched =
      batchExamples(examples, *results, name, [](Value, Value) {});
  if (!batched)
    return failure();
  draft.finish(*batched);
  return success();
}

/// The bytes of the whole tensor, which each rank ends up with.
static void reportBytes(func::FuncOp function) {
  for (Operation &op : function.front()) {
    if (!isa<AllGatherOp, AllReduceOp>(op))
      continue;
    auto type = cast<RankedTensorType>(op.getResult(0).getType());
    uint64_t bytes = llvm::divideCeil(type.getElementTypeBitWidth(), 8);
    std::string factors;
    for (auto [position, dim] : llvm::enumerate(getWrittenDims(type))) {
      if (!dim.isDynamic())
        bytes = llvm::SaturatingMultiply(bytes, uint64_t(dim.size));
      else if (dim.name)
        factors += " times the size of '" + dim.name.str() + "'";
      else
        factors += " times the size of dimension " + std::to_string(position);
    }
    emitAt(&op, DiagnosticSeverity::Remark)
        << "moves " << bytes << " bytes" << factors;
  }
}

LogicalResult NamedShardPass::transform(Draft &draft) {
  StringAttr name = readName(draft.function, dim);
  if (!name)
    return failure();
  std::optional<SmallVector<Value>> results =
      draft.copyOriginal(draft.function.getArguments());
  if (!results)
    return failure();
  draft.finish(*results);
  if (failed(shardFunction(draft.function, {name, ranks, parts})))
    return failure();
  if (report)
    reportBytes(draft.function);
  return success();
}

namespace {
struct TestDerivativesPass
    : PassWrapper<TestDerivativesPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TestDerivativesPass)

  StringRef getArgument() const override { return "test-named-derivatives"; }
  StringRef getDescription() const override {
    return "List the ops of each loaded dialect that gradients do not know of "
           "(for tests; not stable)";
  }

  void runOnOperation() override {
    for (RegisteredOperationName name : getContext().getRegisteredOperations())
      if (!isKnownToGradients(name))
        llvm::outs() << name << " has neither a derivative nor an opt-out\n";
  }
};
} // namespace

void named::registerTransformTestPasses() {
  PassRegistration<TestDerivativesPass>();
}
