// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass `named-shard`.

#include "named/Builder/FunctionPass.h"
#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/CollectiveOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Transforms/Shard/Sharding.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::named {
#define GEN_PASS_DEF_NAMEDSHARDPASS
#include "named/Dialect/Named/Transforms/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

namespace {
struct NamedShardPass
    : FunctionPass<named::impl::NamedShardPassBase<NamedShardPass>> {
  using FunctionPass::FunctionPass;
  LogicalResult transform(FunctionCopy &copy) override;
};
} // namespace

/// Remarks on each collective with the size of its result, in bytes.
static void reportBytes(func::FuncOp function) {
  function.walk([](Operation *op) {
    if (!op->hasTrait<IsCollective>())
      return;
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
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
    emitAt(op, DiagnosticSeverity::Remark)
        << "moves " << bytes << " bytes" << factors
        << (isa<func::FuncOp>(op->getParentOp()) ? "" : " each time");
  });
}

LogicalResult NamedShardPass::transform(FunctionCopy &copy) {
  StringAttr name = readName(copy.function, dim);
  if (!name)
    return failure();
  std::optional<SmallVector<Value>> results =
      copy.copyOriginal(copy.function.getArguments());
  if (!results)
    return failure();
  copy.finish(*results);
  if (failed(shardFunction(copy.function, {name, ranks, parts})))
    return failure();
  if (report)
    reportBytes(copy.function);
  return success();
}
