// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM takes more than linear time in the size of a function, so a long program
// gives each linalg op a function, which equal ops then share.

#include "Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::named;

/// Up to this many stay inline, where LLVM knows most about their buffers.
constexpr size_t kMaxInlineOps = 16;

static bool isLinalgOnBuffers(Operation *op) {
  return op->getName().getDialectNamespace() == "linalg" &&
         op->getNumResults() == 0 && !op->hasTrait<OpTrait::IsTerminator>();
}

/// Returns a detached function that does what `op` does, given `arguments`.
static func::FuncOp copyIntoFunction(Operation *op,
                                     SmallVectorImpl<Value> &arguments) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  Location loc = op->getLoc();
  OpBuilder builder(op->getContext());
  auto function =
      func::FuncOp::create(loc, "loops", builder.getFunctionType({}, {}));
  Block *body = function.addEntryBlock();
  builder.setInsertionPointToStart(body);
  IRMapping mapping;
  for (Value value : used) {
    Operation *definition = value.getDefiningOp();
    if (definition && definition->hasTrait<OpTrait::ConstantLike>()) {
      builder.clone(*definition, mapping);
    } else {
      mapping.map(value, body->addArgument(value.getType(), loc));
      arguments.push_back(value);
    }
  }
  builder.clone(*op, mapping);
  func::ReturnOp::create(builder, loc);
  function.setType(builder.getFunctionType(body->getArgumentTypes(), {}));
  function.setPrivate();
  function.setNoInline(true);
  return function;
}

static size_t hashBody(func::FuncOp function) {
  llvm::hash_code hash = hash_value(function.getFunctionType());
  function.getBody().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

namespace {

struct OutlineLinalgPass : CodegenPass<OutlineLinalgPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OutlineLinalgPass)
  static constexpr StringLiteral kName = "named-outline-linalg";

  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isLinalgOnBuffers(op))
        return WalkResult::advance();
      ops.push_back(op);
      return WalkResult::skip();
    });
    if (ops.size() <= kMaxInlineOps)
      return;

    SymbolTable symbols(getOperation());
    DenseMap<size_t, SmallVector<func::FuncOp, 1>> byHash;
    for (auto [index, op] : llvm::enumerate(ops)) {
      SmallVector<Value> arguments;
      OwningOpRef<func::FuncOp> copy = copyIntoFunction(op, arguments);
      auto &candidates = byHash[hashBody(*copy)];
      auto *callee = llvm::find_if(candidates, [&](func::FuncOp other) {
        return OperationEquivalence::isRegionEquivalentTo(
            &other.getBody(), &copy->getBody(),
            OperationEquivalence::IgnoreLocations);
      });
      if (callee == candidates.end()) {
        copy->setName("loops" + std::to_string(index));
        callee = &candidates.emplace_back(copy.release());
        symbols.insert(*callee);
      }
      OpBuilder builder(op);
      func::CallOp::create(builder, op->getLoc(), *callee, arguments);
      op->erase();
    }
  }
};

} // namespace

std::unique_ptr<Pass> named::createOutlineLinalgPass() {
  return std::make_unique<OutlineLinalgPass>();
}
