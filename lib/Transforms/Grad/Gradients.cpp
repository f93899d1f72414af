// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Transforms/Grad/Gradients.h"

#include "Derivatives.h"
#include "Total.h"
#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Rules/Wording.h"
#include "named/Transforms/Decompose/Decompositions.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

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

static const Derivative *findDerivative(OperationName name) {
  static const Derivative view = differentiateView;
  const Derivative *own = getTable().find(name);
  return !own && name.hasTrait<IsView>() ? &view : own;
}

bool named::isKnownToGradients(OperationName name) {
  const auto *buildable = name.getInterface<BuildableOpInterface>();
  return findDerivative(name) || hasDecomposition(name) ||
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

namespace {
class Differentiation {
public:
  Differentiation(Emitter &emitter, ValueRange inputs)
      : e(emitter), varied(inputs.begin(), inputs.end()) {}

  /// Propagates the gradients `seeds` of `outputs` to the values that `ops`
  /// use.
  LogicalResult run(ArrayRef<Operation *> ops, ValueRange outputs,
                    ArrayRef<TensorExpr> seeds);
  Value get(Value value);

private:
  bool usesVaried(Operation *op) const {
    if (getTable().isConstant(op->getName()))
      return false;
    if (op->hasTrait<IsView>())
      return varied.contains(op->getOperand(0));
    return llvm::any_of(getAllUses(op), [&](OpOperand *use) {
      return varied.contains(use->get());
    });
  }
  Total &getTotal(Value value) {
    return gradients.try_emplace(value, value.getType()).first->second;
  }
  /// Nothing if no use has given `value` a gradient.
  TensorExpr find(Value value) {
    return gradients.contains(value) ? getTotal(value).get() : TensorExpr();
  }
  LogicalResult step(Operation *op);
  LogicalResult stepThrough(Operation *op, size_t firstOp, ValueRange results);

  Emitter &e;
  /// The values that may change smoothly with the inputs.
  DenseSet<Value> varied;
  DenseMap<Value, Total> gradients;
};
} // namespace

Value Differentiation::get(Value value) {
  e.loc = value.getLoc();
  TensorExpr gradient = find(value);
  return conform(gradient ? gradient : fullLike(e.expr(value), 0),
                 value.getType())
      .value;
}

static InFlightDiagnostic refuse(Operation *op) {
  return emitAt(op) << "has no derivative";
}

static bool mayStore(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>) &&
         !isMemoryEffectFree(op) && !hasSingleEffect<MemoryEffects::Read>(op);
}

/// Differentiates the ops from `firstOp` on, which recompute the `results` of
/// `op`.
LogicalResult Differentiation::stepThrough(Operation *op, size_t firstOp,
                                           ValueRange results) {
  SmallVector<Operation *> ops(e.getOps().drop_front(firstOp));
  return run(ops, results,
             llvm::map_to_vector(op->getResults(),
                                 [&](Value old) { return find(old); }));
}

LogicalResult Differentiation::step(Operation *op) {
  if (llvm::none_of(op->getResults(),
                    [&](Value result) { return gradients.contains(result); }) ||
      !usesVaried(op))
    return success();
  size_t firstOp = e.getOps().size();
  const Derivative *derivative = findDerivative(op->getName());
  if ((!derivative && !hasDecomposition(op->getName())) ||
      !OpView::describes(op)) {
    if (std::optional<SmallVector<Value>> results = inlineCall(e, op))
      return stepThrough(op, firstOp, *results);
    return refuse(op);
  }
  std::optional<OpView> view = OpView::get(e, op);
  if (!view)
    return failure();
  if (!derivative)
    return stepThrough(op, firstOp, decompose(*view).value);

  TensorExpr gradient = view->refine(find(op->getResult(0)));
  size_t numOps = e.getOps().size();
  VJPContext context{*view, gradient, widen(gradient)};
  TensorExprs parts = (*derivative)(context);
  if (!context.refusal.empty())
    return refuse(op) << "; " << context.refusal;
  for (auto [index, operand] : llvm::enumerate(op->getOperands())) {
    if (!varied.contains(operand))
      continue;
    if (index >= parts.size() || !parts[index])
      return refuse(op) << " for "
                        << Wording(op->getLoc(), op->getName().getStringRef())
                               .operand(index);
    Value part = parts[index].value;
    if (!part)
      continue;
    if (op->hasTrait<IsView>() &&
        llvm::is_contained(e.getOps().drop_front(numOps), part.getDefiningOp()))
      getTotal(operand).addOfView(parts[index]);
    else
      getTotal(operand).add(parts[index]);
  }
  return failure(e.hasFailed());
}

LogicalResult Differentiation::run(ArrayRef<Operation *> ops,
                                   ValueRange outputs,
                                   ArrayRef<TensorExpr> seeds) {
  for (Operation *op : ops) {
    if (!usesVaried(op))
      continue;
    // A value that passes through memory would be taken for a constant.
    if (reaches(op, mayStore))
      return refuse(op);
    for (Value result : op->getResults())
      if (!getElementTypeOrSelf(result).isIntOrIndex())
        varied.insert(result);
  }
  for (auto [output, seed] : llvm::zip_equal(outputs, seeds))
    if (seed && varied.contains(output))
      getTotal(output).add(seed);
  return failure(llvm::any_of(llvm::reverse(ops),
                              [&](Operation *op) { return failed(step(op)); }));
}

FailureOr<SmallVector<Value>> named::appendGradients(Block &block,
                                                     ValueRange outputs,
                                                     ArrayRef<Value> seeds,
                                                     ValueRange inputs) {
  if (inputs.empty())
    return SmallVector<Value>();
  Emitter e(inputs.front().getContext());
  e.builder.setInsertionPointToEnd(&block);
  Differentiation differentiation(e, inputs);
  SmallVector<Value> gradients;
  SmallVector<Operation *> ops = findOpsAfter(block, inputs);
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
  e.sweep(gradients);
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
