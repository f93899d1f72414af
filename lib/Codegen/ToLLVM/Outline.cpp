// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Outlining. LLVM takes more than linear time in the size of a function, so a
// long program gives each linalg op a function, which equal ops then share.

#include "named/Codegen/ToLLVM/Outline.h"

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace mlir::named {
#define GEN_PASS_DEF_OUTLINELINALGPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// Up to this many stay inline, where LLVM knows most about their buffers.
constexpr size_t kMaxInlineOps = 16;

static bool isLinalgOnBuffers(Operation *op) {
  return op->getName().getDialectNamespace() == "linalg" &&
         op->getNumResults() == 0 && !op->hasTrait<OpTrait::IsTerminator>();
}

static NamedAttrList getAttrsButName(Operation *function) {
  NamedAttrList attrs(function->getAttrDictionary());
  attrs.erase(SymbolTable::getSymbolAttrName());
  return attrs;
}

static size_t hashBody(FunctionOpInterface function) {
  llvm::hash_code hash = hash_value(function.getFunctionType());
  function.getFunctionBody().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

SmallVector<Value> codegen::isolate(FunctionOpInterface function) {
  SmallVector<Value> captures;
  IRMapping inside;
  auto builder = OpBuilder::atBlockBegin(&function.front());
  function->walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands()) {
      Value value = operand.get();
      // The caller's regions may have no op yet, if that is still being built.
      Operation *owner = value.getParentRegion()->getParentOp();
      if (owner && function->isAncestor(owner))
        continue;
      if (!inside.contains(value) && matchPattern(value, m_Constant()))
        builder.clone(*value.getDefiningOp(), inside);
      if (!inside.contains(value)) {
        captures.push_back(value);
        inside.map(value, function.front().addArgument(value.getType(),
                                                       value.getLoc()));
      }
      operand.set(inside.lookup(value));
    }
  });
  function.setFunctionTypeAttr(TypeAttr::get(
      builder.getFunctionType(function.front().getArgumentTypes(), {})));
  return captures;
}

void codegen::forgetOffsets(ArrayRef<Operation *> ops, Operation *before) {
  OpBuilder builder(before);
  DenseMap<Value, Value> casts;
  for (Operation *op : ops) {
    for (OpOperand &operand : op->getOpOperands()) {
      auto type = dyn_cast<MemRefType>(operand.get().getType());
      auto layout =
          type ? dyn_cast<StridedLayoutAttr>(type.getLayout()) : nullptr;
      if (!layout || ShapedType::isDynamic(layout.getOffset()))
        continue;
      Value &cast = casts[operand.get()];
      if (!cast) {
        MemRefType anywhere =
            MemRefType::Builder(type).setLayout(StridedLayoutAttr::get(
                op->getContext(), ShapedType::kDynamic, layout.getStrides()));
        cast = memref::CastOp::create(builder, op->getLoc(), anywhere,
                                      operand.get());
      }
      operand.set(cast);
    }
  }
}

FunctionOpInterface codegen::FunctionSet::insert(FunctionOpInterface function) {
  auto &candidates = byHash[hashBody(function)];
  for (FunctionOpInterface other : candidates)
    if (getAttrsButName(other) == getAttrsButName(function) &&
        OperationEquivalence::isRegionEquivalentTo(
            &other.getFunctionBody(), &function.getFunctionBody(),
            OperationEquivalence::IgnoreLocations))
      return other;
  return candidates.emplace_back(function);
}

namespace {

struct OutlineLinalgPass
    : named::impl::OutlineLinalgPassBase<OutlineLinalgPass> {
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
    codegen::FunctionSet functions;
    for (auto [index, op] : llvm::enumerate(ops)) {
      codegen::forgetOffsets(op, op);
      OpBuilder builder(op);
      OwningOpRef<func::FuncOp> copy =
          func::FuncOp::create(op->getLoc(), "loops" + std::to_string(index),
                               builder.getFunctionType({}, {}));
      copy->setPrivate();
      copy->setNoInline(true);
      auto body = OpBuilder::atBlockEnd(copy->addEntryBlock());
      body.clone(*op);
      func::ReturnOp::create(body, op->getLoc());
      SmallVector<Value> arguments = codegen::isolate(*copy);
      auto callee = cast<func::FuncOp>(functions.insert(*copy));
      if (callee == *copy)
        symbols.insert(copy.release());
      func::CallOp::create(builder, op->getLoc(), callee, arguments);
      op->erase();
    }
  }
};

} // namespace
