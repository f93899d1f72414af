// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Analysis/ExternalModels.h"

#include "named/Dialect/Named/IR/CreationOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

SmallVector<RegisteredOperationName>
named::detail::getUndescribedOps(Dialect *dialect) {
  return llvm::filter_to_vector(
      dialect->getContext()->getRegisteredOperations(),
      [&](RegisteredOperationName name) {
        return &name.getDialect() == dialect &&
               !name.hasInterface<SignatureOpInterface>();
      });
}

void named::detail::describeElementwise(Operation *op, LoopSignature &loops) {
  loops.computation = getElementwiseComputation(op);
  for (unsigned tensor : llvm::seq(loops.getNumTensors()))
    loops.putAll(tensor);
}

void named::detail::describeResizing(Operation *, LoopSignature &loops) {
  loops.putAll(0, LoopSignature::Part);
  loops.putAll(loops.result(), LoopSignature::Part);
}

void named::detail::describeSlice(Operation *op, LoopSignature &loops) {
  describeResizing(op, loops);
  loops.computation = Computation::Move;
}

void named::detail::describeReshape(Operation *op, LoopSignature &loops) {
  loops.reshape();
  if (op->getNumOperands() > 1)
    loops.sizeSource = 1;
}

void named::detail::describeQuery(Operation *, LoopSignature &) {}

Computation named::detail::getElementwiseComputation(Operation *op) {
  static const llvm::StringMap<Computation> table = [] {
    llvm::StringMap<Computation> table;
    auto add = [&](Computation computation, StringRef mnemonics) {
      for (StringRef mnemonic : llvm::split(mnemonics, ' '))
        table[mnemonic] = computation;
    };
    add(Computation::Move,
        "cast convert extf extsi extui fptosi fptoui identity index_cast "
        "index_castui reduce_precision sitofp truncf trunci uitofp");
    add(Computation::Exp, "exp exp2 exponential");
    add(Computation::Reciprocal, "reciprocal");
    add(Computation::Add, "add addf addi sub subf subi subtract");
    add(Computation::Multiply, "mul mulf muli multiply");
    add(Computation::Divide, "div divf divide");
    add(Computation::Select, "select");
    add(Computation::And, "and andi bitwise_and logical_and");
    return table;
  }();
  return table.lookup(op->getName().stripDialect());
}

/// The operands of the terminator of `region`, if that has one block.
static MutableArrayRef<OpOperand> getYielded(Region &region) {
  if (!region.hasOneBlock() || region.front().empty())
    return {};
  return region.front().back().getOpOperands();
}

static void visitPairs(MutableArrayRef<OpOperand> sources, ValueRange targets,
                       function_ref<void(OpOperand &, Value)> visit) {
  if (sources.size() == targets.size())
    for (auto [source, target] : llvm::zip_equal(sources, targets))
      visit(source, target);
}

void named::detail::forEachLoopEdge(
    Operation *op, function_ref<void(OpOperand &, Value)> visit) {
  if (op->getNumRegions() != 2)
    return;
  Region &body = op->getRegion(1);
  visitPairs(op->getOpOperands(), op->getRegion(0).getArguments(), visit);
  for (MutableArrayRef<OpOperand> sources :
       {op->getOpOperands(), getYielded(body)}) {
    visitPairs(sources, body.getArguments(), visit);
    visitPairs(sources, op->getResults(), visit);
  }
}

void named::detail::forEachBranchEdge(
    Operation *op, function_ref<void(OpOperand &, Value)> visit) {
  for (Region &region : op->getRegions()) {
    if (op->getNumOperands())
      visitPairs(op->getOpOperands().drop_front(), region.getArguments(),
                 visit);
    visitPairs(getYielded(region), op->getResults(), visit);
  }
}

bool named::detail::isMaskValue(Attribute value) {
  if (auto splat = dyn_cast_if_present<SplatElementsAttr>(value))
    value = splat.getSplatValue<Attribute>();
  auto number = dyn_cast_if_present<FloatAttr>(value);
  // The threshold is -1e4 as bf16 rounds it.
  return number && number.getValueAsDouble() <= -9984;
}

bool named::detail::isMaskValue(Value value) {
  if (auto full = value.getDefiningOp<FullOp>())
    return isMaskValue(full.getValue());
  if (auto splat = value.getDefiningOp<tensor::SplatOp>())
    value = splat.getInput();
  Attribute constant;
  return matchPattern(value, m_Constant(&constant)) && isMaskValue(constant);
}

bool named::detail::isUniform(Value value) {
  // In a graph region, casts may form a cycle.
  SmallPtrSet<Operation *, 2> seen;
  Operation *op = value.getDefiningOp();
  while (isa_and_present<tensor::CastOp>(op) && seen.insert(op).second)
    op = op->getOperand(0).getDefiningOp();
  if (!op)
    return false;
  SplatElementsAttr splat;
  return op->hasTrait<HasUniformResult>() ||
         isa<tensor::EmptyOp, tensor::SplatOp>(op) ||
         matchPattern(op, m_Constant(&splat));
}
