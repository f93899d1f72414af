// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Transforms/Grad/Gradients.h"

#include "Differentiation.h"
#include "named/Dialect/Named/IR/ControlOps.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Transforms/Decompose/Decompositions.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

static const Derivatives &getTable() {
  static const Derivatives table = [] {
    Derivatives derivatives;
    addCollectiveDerivatives(derivatives);
    addContractionDerivatives(derivatives);
    addIndexingDerivatives(derivatives);
    addLayerDerivatives(derivatives);
    addOrderDerivatives(derivatives);
    addPointwiseDerivatives(derivatives);
    addRandomDerivatives(derivatives);
    addReductionDerivatives(derivatives);
    addShapeDerivatives(derivatives);
    addWindowDerivatives(derivatives);
    return derivatives;
  }();
  return table;
}

bool named::isPiecewiseConstant(OperationName name) {
  return getTable().isConstant(name);
}

const Derivative *named::findDerivative(OperationName name) {
  static const Derivative view = differentiateView;
  const Derivative *own = getTable().find(name);
  return !own && name.hasTrait<IsView>() ? &view : own;
}

bool named::isKnownToGradients(OperationName name) {
  const auto *buildable = name.getInterface<BuildableOpInterface>();
  return findDerivative(name) || hasDecomposition(name) ||
         name.getTypeID() == TypeID::get<ScanOp>() ||
         name.hasTrait<OpTrait::IsTerminator>() ||
         getTable().isConstant(name) ||
         (buildable && buildable->getElementRule().operands.empty());
}

bool named::isFloatTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && isa<FloatType>(tensor.getElementType()) &&
         tensor.getElementTypeBitWidth() >= 16 &&
         tensor.getElementTypeBitWidth() <= 64;
}

TensorExprs VJPContext::operands() const {
  return llvm::map_to_vector<4>(llvm::seq(getNumTensors()),
                                [&](unsigned index) { return operand(index); });
}

TensorExprs VJPContext::unbroadcast(TensorExprs parts) const {
  for (auto [index, part] : llvm::enumerate(parts))
    if (part.value)
      part = move(part, out(), in(index));
  return parts;
}

TensorExpr VJPContext::getIndices() const {
  if (op->getNumResults() > 1)
    return refine(e.expr(op->getResult(1)));
  OpAttrs clauses = getClauses();
  clauses.withIndices = true;
  return rebuild(raw(0), clauses)[1];
}

FailureOr<SmallVector<Value>>
named::appendGradients(Block &block, ValueRange outputs, ArrayRef<Value> seeds,
                       ValueRange inputs, OnReplace onReplace) {
  if (inputs.empty())
    return SmallVector<Value>();
  Emitter e(inputs.front().getContext());
  e.builder.setInsertionPointToEnd(&block);
  Differentiation differentiation(e, inputs);
  SmallVector<Value> gradients;
  SmallVector<Operation *> ops =
      findOpsAfter(*inputs.front().getParentBlock(), inputs);
  TensorExprs terms;
  for (auto [output, seed] : llvm::zip_equal(outputs, seeds)) {
    TensorExpr y = e.expr(output);
    e.loc = output.getLoc();
    terms.push_back(seed ? expand(e.expr(seed), y.getSizes()) : fullLike(y, 1));
  }
  bool isDone = succeeded(differentiation.run(ops, outputs, terms));
  if (isDone)
    for (Value input : inputs)
      gradients.push_back(differentiation.get(input));
  if (!isDone || e.hasFailed()) {
    e.discard();
    return failure();
  }
  SmallVector<Value> kept(gradients);
  SmallVector<Operation *> replaced =
      differentiation.commit([&](Value old, Value replacement) {
        kept.push_back(replacement);
        if (onReplace)
          onReplace(old, replacement);
      });
  e.sweep(kept, onReplace ? replaced : ArrayRef<Operation *>());
  return gradients;
}

SmallVector<bool> named::findConnectedInputs(Block &block, ValueRange outputs,
                                             ValueRange inputs) {
  if (inputs.empty())
    return {};
  Emitter e(inputs.front().getContext());
  e.builder.setInsertionPointToEnd(&block);
  DenseMap<Operation *, std::optional<SmallVector<Value>>> inlined;
  DenseSet<Value> connected;
  for (SmallVector<Value> pending(outputs); !pending.empty();) {
    Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (getElementTypeOrSelf(value).isIntOrIndex() ||
        !connected.insert(value).second || !op || isa<DetachOp>(op))
      continue;
    auto [call, isNew] = inlined.try_emplace(op);
    if (isNew)
      call->second = inlineCall(e, op);
    if (const std::optional<SmallVector<Value>> &results = call->second)
      pending.push_back((*results)[cast<OpResult>(value).getResultNumber()]);
    else if (op->hasTrait<IsView>())
      pending.push_back(op->getOperand(0));
    else
      for (OpOperand *use : getAllUses(op))
        pending.push_back(use->get());
  }
  e.discard();
  return llvm::map_to_vector(
      inputs, [&](Value input) { return connected.contains(input); });
}
