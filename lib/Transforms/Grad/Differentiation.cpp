// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Differentiation.h"

#include "ScanGradient.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Rules/Wording.h"
#include "named/Transforms/Decompose/Decompositions.h"
#include "named/Transforms/Grad/Gradients.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::named;

static bool passesGradient(Operation *op, OpOperand &use) {
  return !isPiecewiseConstant(op->getName()) &&
         (!op->hasTrait<IsView>() || use.getOperandNumber() == 0);
}

static bool variesWith(Operation *op, OpOperand &use, Value target) {
  return passesGradient(op, use) &&
         !getElementTypeOrSelf(target).isIntOrIndex();
}

bool Differentiation::usesVaried(Operation *op) const {
  return llvm::any_of(getAllUses(op), [&](OpOperand *use) {
    return varied.contains(use->get()) && passesGradient(op, *use);
  });
}

Value Differentiation::get(Value value) {
  e.loc = value.getLoc();
  TensorExpr gradient = find(value);
  return conform(gradient ? gradient : fullLike(e.expr(value), 0),
                 value.getType())
      .value;
}

InFlightDiagnostic named::refuse(Operation *op) {
  return emitAt(op) << "has no derivative";
}

static bool mayStore(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>) &&
         !isMemoryEffectFree(op) && !hasSingleEffect<MemoryEffects::Read>(op);
}

FailureOr<DenseSet<Value>> Differentiation::findActive(Operation *op) const {
  DenseSet<Value> active;
  for (Value result : op->getResults())
    if (gradients.contains(result))
      active.insert(result);
  Dependences(op, variesWith).spreadBackward(active);
  llvm::set_intersect(active, varied);
  SetVector<Value> crossing = getCaptures(op);
  crossing.insert_range(op->getResults());
  for (Region &region : op->getRegions())
    crossing.insert_range(region.getArguments());
  for (Value value : crossing)
    if (active.contains(value) && !isFloatTensor(value.getType()))
      return refuse(op) << " for a value of type " << value.getType()
                        << "; use a tensor";
  return active;
}

/// The backward pass takes the same branch, and computes what it needs of that
/// again. So the other branch cannot put a NaN into a gradient.
static LogicalResult differentiateIf(Differentiation &outer, scf::IfOp op) {
  Emitter &e = outer.e;
  std::optional<DenseSet<Value>> active = outer.findActive(op);
  if (!active)
    return failure();
  SmallVector<Value> inputs = llvm::filter_to_vector(
      getCaptures(op), [&](Value value) { return active->contains(value); });
  auto seeds = llvm::map_to_vector(
      op.getResults(), [&](Value result) { return outer.find(result); });
  e.loc = op.getLoc();
  std::optional<SmallVector<Value>> gradients =
      emitIf(e, op.getCondition(), ValueRange(inputs).getTypes(),
             [&](bool isTrue) -> std::optional<SmallVector<Value>> {
               Block &block = *(isTrue ? op.thenBlock() : op.elseBlock());
               IRMapping mapping;
               SmallVector<Operation *> ops = copyOps(e, block, mapping);
               auto outputs = llvm::map_to_vector(
                   block.back().getOperands(),
                   [&](Value value) { return mapping.lookupOrDefault(value); });
               Differentiation branch(e, inputs);
               if (failed(branch.run(ops, outputs, seeds)))
                 return std::nullopt;
               auto found = llvm::map_to_vector(
                   inputs, [&](Value input) { return branch.get(input); });
               branch.commit();
               return found;
             });
  if (!gradients)
    return failure();
  for (auto [input, gradient] : llvm::zip_equal(inputs, *gradients))
    outer.add(input, e.expr(gradient));
  return success();
}

LogicalResult Differentiation::stepIntoRegions(Operation *op) {
  if (auto scan = dyn_cast<ScanOp>(op))
    return ScanGradient(*this, scan).run();
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return differentiateIf(*this, branch);
  if (isa<scf::WhileOp>(op)) {
    Wording wording(op->getLoc(), op->getName().getStringRef());
    return refuse(op) << ", since its number of steps is not known beforehand; "
                      << "use " << wording.op("scan");
  }
  ScanOp scan;
  {
    OpBuilder::InsertionGuard guard(e.builder);
    e.builder.setInsertionPoint(op);
    scan = convertToScan(e, op);
  }
  if (!scan)
    return refuse(op);
  replace(op, scan.getResults());
  return stepThrough(op, scan.getOperation(), scan.getResults());
}

/// Differentiates `parts`, which recompute the `results` of `op`.
LogicalResult Differentiation::stepThrough(Operation *op,
                                           ArrayRef<Operation *> parts,
                                           ValueRange results) {
  if (loop)
    for (Operation *part : parts)
      loop->noteSizes(part);
  return run(parts, results,
             llvm::map_to_vector(op->getResults(),
                                 [&](Value old) { return find(old); }));
}

LogicalResult Differentiation::step(Operation *op) {
  if (llvm::none_of(op->getResults(),
                    [&](Value result) { return gradients.contains(result); }) ||
      !usesVaried(op))
    return success();
  if (isControlFlow(op))
    return stepIntoRegions(op);
  size_t firstOp = e.getOps().size();
  const Derivative *derivative = findDerivative(op->getName());
  if ((!derivative && !hasDecomposition(op->getName())) ||
      !OpView::describes(op)) {
    if (std::optional<SmallVector<Value>> results = inlineCall(e, op))
      return stepThrough(op, e.getOpsFrom(firstOp), *results);
    return refuse(op);
  }
  std::optional<OpView> view = OpView::get(e, op);
  if (!view)
    return failure();
  if (!derivative) {
    Value result = decompose(*view).value;
    return stepThrough(op, e.getOpsFrom(firstOp), result);
  }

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
    if (!part || (loop && loop->defer(context, index)))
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
    Dependences(op, variesWith).spreadForward(varied);
  }
  for (auto [output, seed] : llvm::zip_equal(outputs, seeds))
    if (seed && varied.contains(output))
      getTotal(output).add(seed);
  return failure(llvm::any_of(llvm::reverse(ops),
                              [&](Operation *op) { return failed(step(op)); }));
}

SmallVector<Operation *> Differentiation::commit(OnReplace onReplace) {
  // A loop may have been replaced twice.
  IRMapping latest;
  for (auto &[op, results] : llvm::reverse(replacements))
    for (auto [old, result] : llvm::zip_equal(op->getResults(), results))
      latest.map(old, latest.lookupOrDefault(result));
  for (Operation *op : llvm::make_first_range(replacements)) {
    for (Value old : op->getResults()) {
      old.replaceAllUsesWith(latest.lookup(old));
      if (onReplace)
        onReplace(old, latest.lookup(old));
    }
  }
  return llvm::to_vector(llvm::make_first_range(replacements));
}
