// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Builder/ControlFlow.h"

#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/ControlOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::named;

bool named::isControlFlow(Operation *op) {
  return isa<ScanOp, scf::ForOp, scf::WhileOp, scf::IfOp>(op);
}

SmallVector<Edge> named::getEdges(Operation *op) {
  SmallVector<Edge> edges;
  auto add = [&](MutableArrayRef<OpOperand> sources, ValueRange targets,
                 Edge::Kind kind = Edge::Whole) {
    for (auto [source, target] : llvm::zip(sources, targets))
      edges.push_back({&source, target, kind});
  };
  auto addCarries = [&](MutableArrayRef<OpOperand> inits,
                        MutableArrayRef<OpOperand> next, ValueRange carries) {
    for (ValueRange targets : {carries, ValueRange(op->getResults())}) {
      add(inits, targets);
      add(next, targets);
    }
  };
  auto getYielded = [](Region &region) {
    return region.front().back().getOpOperands();
  };
  if (auto scan = dyn_cast<ScanOp>(op)) {
    addCarries(scan.getInitsMutable(), scan.getNextCarries(),
               scan.getCarries());
    add(scan.getInputsMutable(), scan.getPoints(), Edge::Point);
    add(scan.getOutputs(), scan.getStacks(), Edge::Stack);
  } else if (auto counted = dyn_cast<scf::ForOp>(op)) {
    addCarries(counted.getInitsMutable(), getYielded(counted.getRegion()),
               counted.getRegionIterArgs());
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    add(loop->getOpOperands(), loop.getBeforeArguments());
    add(getYielded(loop.getAfter()), loop.getBeforeArguments());
    add(getYielded(loop.getBefore()).drop_front(), loop.getAfterArguments());
    add(getYielded(loop.getBefore()).drop_front(), loop.getResults());
  } else {
    for (Region &region : op->getRegions())
      if (!region.empty())
        add(getYielded(region), op->getResults());
  }
  return edges;
}

static MutableArrayRef<OpOperand> getControlOperands(Operation *op) {
  if (auto scan = dyn_cast<ScanOp>(op))
    return scan.getLengthMutable();
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return loop.getConditionOp().getConditionMutable();
  return op->getOpOperands().drop_back(isa<scf::ForOp>(op) ? op->getNumResults()
                                                           : 0);
}

SmallVector<Value> named::getControls(Operation *op) {
  return llvm::map_to_vector(getControlOperands(op),
                             [](OpOperand &use) { return use.get(); });
}

SetVector<Value> named::getCaptures(Operation *op) {
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(op->getRegions(), captures);
  return captures;
}

Dependences::Dependences(Operation *root, Follows follows) {
  add(root, follows);
}

void Dependences::add(Operation *op, Follows follows) {
  auto link = [&](OpOperand &use, Value target) {
    if (!follows(op, use, target))
      return;
    users[use.get()].push_back(target);
    sources[target].push_back(use.get());
  };
  if (!isControlFlow(op)) {
    for (OpOperand *use : getAllUses(op))
      for (Value result : op->getResults())
        link(*use, result);
    return;
  }
  for (const Edge &edge : getEdges(op))
    link(*edge.source, edge.target);
  for (OpOperand &control : getControlOperands(op))
    for (Value result : op->getResults())
      link(control, result);
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      add(&inner, follows);
}

void Dependences::spread(const Links &links, DenseSet<Value> &values) {
  SmallVector<Value> pending;
  for (Value value : links.keys())
    if (values.contains(value))
      pending.push_back(value);
  while (!pending.empty())
    if (auto found = links.find(pending.pop_back_val()); found != links.end())
      for (Value next : found->second)
        if (values.insert(next).second)
          pending.push_back(next);
}

SmallVector<Operation *> named::copyOps(Emitter &e, Block &block,
                                        IRMapping &mapping) {
  return llvm::map_to_vector(block.without_terminator(), [&](Operation &op) {
    return e.builder.clone(op, mapping);
  });
}

Value named::createPlaceholder(Emitter &e, Type type) {
  return UnrealizedConversionCastOp::create(e.builder, e.loc, type,
                                            ValueRange())
      .getResult(0);
}

TensorExpr named::toTensor(Emitter &e, Value value) {
  Type type = value.getType();
  if (isa<TensorType>(type))
    return e.expr(value);
  return e.build("named.cast", e.expr(value),
                 e.clauses().withResultType(
                     type.isIndex() ? e.builder.getI64Type() : type))[0];
}

Value named::fromTensor(TensorExpr x, Type type) {
  Emitter &e = *x.emitter;
  if (isa<TensorType>(type))
    return conform(x, type).value;
  if (e.hasFailed())
    return createPlaceholder(e, type);
  Value number =
      tensor::ExtractOp::create(e.builder, e.loc, x.value, ValueRange());
  return type.isIndex()
             ? arith::IndexCastOp::create(e.builder, e.loc, type, number)
             : number;
}

std::optional<SmallVector<Value>> named::emitIf(
    Emitter &e, Value condition, TypeRange types,
    function_ref<std::optional<SmallVector<Value>>(bool isTrue)> emitBranch) {
  Location loc = e.loc;
  auto branch = scf::IfOp::create(e.builder, loc, types, condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(e.builder);
  for (Block *block : {branch.thenBlock(), branch.elseBlock()}) {
    e.builder.setInsertionPointToEnd(block);
    std::optional<SmallVector<Value>> yielded =
        emitBranch(block == branch.thenBlock());
    if (!yielded)
      return std::nullopt;
    e.builder.setInsertionPointToEnd(block);
    e.loc = loc;
    for (auto [value, type] : llvm::zip_equal(*yielded, types))
      value = adapt(e, value, type);
    scf::YieldOp::create(e.builder, loc, *yielded);
  }
  return SmallVector<Value>(branch.getResults());
}
