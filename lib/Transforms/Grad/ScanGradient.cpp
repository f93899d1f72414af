// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ScanGradient.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::named;

ScanGradient::ScanGradient(Differentiation &outer, ScanOp scan)
    : outer(outer), e(outer.e), scan(scan) {}

//===----------------------------------------------------------------------===//
// The copy of the forward body
//===----------------------------------------------------------------------===//

void ScanGradient::noteSizes(Operation *op) {
  auto described = dyn_cast<SignatureOpInterface>(op);
  for (OpResult result : op->getResults()) {
    for (auto [position, dim] :
         llvm::enumerate(getWrittenDims(result.getType()))) {
      if (!dim.isDynamic())
        continue;
      auto own = int64_t(position);
      std::optional<Size> size;
      if (auto inner = dyn_cast<ScanOp>(op)) {
        if (result.getResultNumber() < inner.getInits().size())
          size = e.getSize(op->getOperand(result.getResultNumber()), own);
      } else if (OpView::describes(op) && !described) {
        size = e.getSize(op->getOperand(0), own);
      } else if (OpView::describes(op)) {
        RuleOr<Signature> signature =
            described.getSignature(getWrittenOperands(op));
        if (!signature)
          continue;
        OpView view(e, op, std::move(*signature));
        if (Index index = view.out()[position]; index.kind == Index::Plain)
          size = view.findSize(index.axis);
      }
      if (size)
        e.setSize(result, own, *size);
    }
  }
}

/// Arithmetic on sizes goes ahead of the loop, where it can size the stacks.
void ScanGradient::copyOp(Operation *op) {
  e.loc = op->getLoc();
  if (std::optional<int64_t> dim = findQueriedDim(op)) {
    Size size = e.getSize(copies.lookupOrDefault(op->getOperand(0)), *dim);
    copies.map(op->getResult(0),
               backward->ahead([&] { return e.toValue(size); }));
    return;
  }
  auto isTensor = llvm::IsaPred<ShapedType>;
  if (isPure(op) && !op->getNumRegions() &&
      llvm::none_of(op->getResultTypes(), isTensor) &&
      llvm::all_of(op->getOperands(), [&](Value operand) {
        return !isTensor(operand.getType()) &&
               backward->isOutside(copies.lookupOrDefault(operand));
      })) {
    backward->ahead([&] { return e.builder.clone(*op, copies); });
    return;
  }

  Operation *copy = copiedOps.emplace_back(e.builder.clone(*op, copies));
  noteSizes(copy);
  if (llvm::all_of(getAllUses(copy), [&](OpOperand *use) {
        return backward->isOutside(use->get()) ||
               invariant.contains(use->get());
      }))
    invariant.insert_range(copy->getResults());
  for (auto [result, old] :
       llvm::zip_equal(copy->getResults(), op->getResults()))
    originals[result] = old;
}

void ScanGradient::copyForwardBody() {
  copies.map(scan.getPosition(), backward->getPosition());
  auto standIn = [&](Value argument, Value operand, int64_t dropped) {
    Value placeholder = createPlaceholder(e, argument.getType());
    copies.map(argument, placeholder);
    originals[placeholder] = argument;
    for (auto [position, dim] :
         llvm::enumerate(getWrittenDims(argument.getType())))
      if (auto own = int64_t(position); dim.isDynamic())
        e.setSize(placeholder, own, e.getSize(operand, own + (own >= dropped)));
    return placeholder;
  };
  for (auto [carry, init] : llvm::zip_equal(scan.getCarries(), scan.getInits()))
    standIn(carry, init, kMaxRank);
  for (auto [index, point, input] :
       llvm::enumerate(scan.getPoints(), scan.getInputs())) {
    int64_t dim = scan.findDim(index).value_or(0);
    stacks[standIn(point, input, dim)] = {e.expr(input), dim};
  }
  // The forward scan has made the checks.
  for (Operation &op : scan.getBody()->without_terminator())
    if (op.getNumResults())
      copyOp(&op);
}

//===----------------------------------------------------------------------===//
// Residuals
//===----------------------------------------------------------------------===//

bool ScanGradient::hasFixedSizes(Value value) {
  return isNameable(value.getType()) &&
         llvm::all_of(e.expr(value).getSizes(), [&](Size size) {
           return size.isStatic() || backward->isOutside(size.value);
         });
}

/// As in PyTorch, all is saved that is not a view or the same in each step.
bool ScanGradient::isWorthSaving(Value value) {
  Value original = originals.lookup(value);
  if (!original || isa<BlockArgument>(original))
    return bool(original);
  Operation *op = value.getDefiningOp();
  bool isView = op->hasTrait<IsView>() || isa<CastOpInterface>(op);
  return !isView && !invariant.contains(value) && hasFixedSizes(value);
}

SetVector<Value> ScanGradient::findResiduals(ValueRange roots) {
  SmallVector<Value> pending(roots);
  auto addUses = [&](Operation *op) {
    for (OpOperand *use : getAllUses(op))
      pending.push_back(use->get());
  };
  // Those with effects stay even if unused.
  for (Operation &op : *backward->getBody())
    if (!wouldOpBeTriviallyDead(&op))
      addUses(&op);
  SetVector<Value> residuals;
  DenseSet<Operation *> recomputed;
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (!op || backward->isOutside(value))
      continue;
    if (isWorthSaving(value))
      residuals.insert(value);
    else if (recomputed.insert(op).second)
      addUses(op);
  }
  return residuals;
}

/// Replaces the forward scan by one that also stacks `outputs`, which are
/// values of its body, and returns their stacks.
SmallVector<Value> ScanGradient::extendForward(ArrayRef<Value> outputs) {
  OpBuilder::InsertionGuard guard(e.builder);
  e.builder.setInsertionPoint(scan);
  e.loc = scan.getLoc();
  ScanBuilder forward(e, scan.getDimName(), length, scan.getReverse());
  IRMapping mapping;
  mapping.map(scan.getPosition(), forward.getPosition());
  for (auto [carry, init] : llvm::zip_equal(scan.getCarries(), scan.getInits()))
    mapping.map(carry, adapt(e, forward.addCarry(init), carry.getType()));
  for (auto [index, point, input] :
       llvm::enumerate(scan.getPoints(), scan.getInputs()))
    mapping.map(point,
                conform(forward.addInput(e.expr(input),
                                         scan.findDim(index).value_or(0)),
                        point.getType())
                    .value);
  copyOps(e, *scan.getBody(), mapping);

  SmallVector<Value> next;
  SmallVector<unsigned> places;
  for (OpOperand &use : scan.getNextCarries()) {
    places.push_back(next.size());
    next.push_back(mapping.lookupOrDefault(use.get()));
  }
  auto addOutput = [&](Value value) {
    places.push_back(next.size() +
                     forward.addOutput(mapping.lookupOrDefault(value)));
  };
  for (OpOperand &use : scan.getOutputs())
    addOutput(use.get());
  llvm::for_each(outputs, addOutput);
  ScanOp extended = forward.finish(next);

  SmallVector<Value> results;
  for (unsigned place : places)
    results.push_back(extended.getResult(place));
  for (auto [result, type] : llvm::zip(results, scan.getResultTypes()))
    result = adapt(e, result, type);
  outer.replace(scan, ValueRange(results).drop_back(outputs.size()));
  return SmallVector<Value>(ArrayRef(results).take_back(outputs.size()));
}

void ScanGradient::loadResiduals(ValueRange roots) {
  SetVector<Value> residuals = findResiduals(roots);
  DenseMap<Value, Value> stacked;
  for (auto [output, stack] :
       llvm::zip_equal(scan.getOutputs(), scan.getStacks()))
    stacked[output.get()] = stack;
  SmallVector<Value> missing;
  for (Value residual : residuals)
    if (!stacks.contains(residual) && !stacked.contains(originals[residual]))
      missing.push_back(originals[residual]);
  if (!missing.empty())
    for (auto [original, stack] :
         llvm::zip_equal(missing, extendForward(missing)))
      stacked[original] = stack;

  OpBuilder::InsertionGuard guard(e.builder);
  for (Value residual : residuals) {
    auto [stack, dim] =
        stacks
            .try_emplace(residual, e.expr(stacked.lookup(originals[residual])),
                         0)
            .first->second;
    e.builder.setInsertionPointAfterValue(residual);
    Value point =
        fromTensor(backward->addInput(stack, dim), residual.getType());
    // What is deferred asks for sizes after the loop.
    for (auto [position, own] :
         llvm::enumerate(getWrittenDims(point.getType())))
      if (own.isDynamic())
        e.setSize(point, int64_t(position),
                  e.getSize(residual, int64_t(position)));
    residual.replaceAllUsesWith(point);
    loaded.map(residual, point);
  }
}

//===----------------------------------------------------------------------===//
// The gradients of weights
//===----------------------------------------------------------------------===//

bool ScanGradient::isViewOfCapture(Value value) const {
  Operation *op = value.getDefiningOp();
  return backward->isOutside(value) ||
         (op && op->hasTrait<IsView>() &&
          llvm::all_of(op->getOperands(), [&](Value operand) {
            return isViewOfCapture(operand) ||
                   matchPattern(operand, m_Constant());
          }));
}

bool ScanGradient::defer(const VJPContext &context, unsigned operand) {
  auto buildable = dyn_cast<BuildableOpInterface>(context.op);
  if (!buildable ||
      buildable.getTransformRule().batching != Batching::Contraction ||
      !isViewOfCapture(context.op->getOperand(operand)) ||
      !hasFixedSizes(context.op->getResult(0)) ||
      !llvm::all_of(context.op->getOperands(),
                    [&](Value factor) { return hasFixedSizes(factor); }))
    return false;
  Deferred &added = deferrals.emplace_back(Deferred{context, operand, {}});
  for (auto [index, factor] : llvm::enumerate(context.op->getOperands())) {
    if (index == operand)
      added.factors.push_back(context.rawGradient.value);
    else
      added.factors.push_back(isViewOfCapture(factor) ? Value() : factor);
  }
  return true;
}

Value ScanGradient::hoistView(Value value, IRMapping &hoisted) {
  if (!backward->isOutside(value) && !hoisted.contains(value)) {
    for (Value operand : value.getDefiningOp()->getOperands())
      hoistView(operand, hoisted);
    e.builder.clone(*value.getDefiningOp(), hoisted);
  }
  return hoisted.lookupOrDefault(value);
}

/// Each of its factors has a stack by now.
LogicalResult ScanGradient::finishDeferred(Deferred &deferred) {
  VJPContext &s = deferred.context;
  e.loc = s.op->getLoc();
  size_t firstOp = e.getOps().size();
  IRMapping hoisted;
  Value weight = hoistView(s.op->getOperand(deferred.operand), hoisted);
  SmallVector<Operation *> views = e.getOpsFrom(firstOp);

  Index steps = Index::plain(s.addAxis(length));
  SmallVector<Factor> factors;
  for (auto [index, factor] : llvm::enumerate(deferred.factors)) {
    Layout layout = index == deferred.operand ? s.out() : s.in(index);
    if (!factor) {
      factors.push_back(
          {e.expr(hoistView(s.op->getOperand(index), hoisted)), layout});
      continue;
    }
    auto [stack, dim] = stacks.at(factor);
    layout.insert(layout.begin() + dim, steps);
    factors.push_back({stack, layout});
  }
  return outer.run(views, weight, contractInto(s, factors, deferred.operand));
}

//===----------------------------------------------------------------------===//
// The backward scan
//===----------------------------------------------------------------------===//

LogicalResult ScanGradient::run() {
  std::optional<DenseSet<Value>> active = outer.findActive(scan);
  if (!active)
    return failure();
  e.loc = scan.getLoc();
  {
    OpBuilder::InsertionGuard guard(e.builder);
    e.builder.setInsertionPoint(scan);
    length = getLength(e, scan);
  }
  ScanBuilder &loop =
      backward.emplace(e, scan.getDimName(), length, !scan.getReverse());
  copyForwardBody();

  // The gradients that a step takes, and the values that it gives them for.
  SmallVector<Value> outputs, inputs, carries, points, captures;
  TensorExprs seeds;
  SmallVector<Value> targets;
  for (auto [init, carry, next, result] :
       llvm::zip(scan.getInits(), scan.getCarries(), scan.getNextCarries(),
                 scan.getResults())) {
    if (!active->contains(carry) && !active->contains(result))
      continue;
    Value last = result;
    outputs.push_back(copies.lookupOrDefault(next.get()));
    seeds.push_back(
        e.expr(loop.addCarry(loop.ahead([&] { return outer.get(last); }))));
    carries.push_back(copies.lookup(carry));
    targets.push_back(init);
  }
  for (auto [output, stack] :
       llvm::zip_equal(scan.getOutputs(), scan.getStacks())) {
    Value result = stack;
    if (TensorExpr gradient = loop.ahead([&] { return outer.find(result); })) {
      outputs.push_back(copies.lookupOrDefault(output.get()));
      seeds.push_back(loop.addInput(gradient, 0));
    }
  }
  for (Value point : scan.getPoints())
    if (active->contains(point))
      points.push_back(point);
  for (Value capture : getCaptures(scan))
    if (active->contains(capture))
      captures.push_back(capture);
  inputs = carries;
  inputs.append(captures);
  for (Value point : points)
    inputs.push_back(copies.lookup(point));

  Differentiation step(e, inputs, this);
  if (failed(step.run(copiedOps, outputs, seeds)))
    return failure();
  auto next = llvm::map_to_vector(carries,
                                  [&](Value carry) { return step.get(carry); });
  for (Value capture : captures) {
    TensorExpr term = step.find(capture);
    if (!term)
      continue;
    // A sum of narrow floats over many steps would lose its small terms.
    term = widen(term);
    Value zeros = loop.ahead([&] {
      TensorExpr like = e.expr(capture);
      return e
          .full(0, like.getSizes(), term.getElement(),
                getWrittenDims(like.getType()))
          .value;
    });
    next.push_back((e.expr(loop.addCarry(zeros)) + term).value);
    targets.push_back(capture);
  }
  SmallVector<Value> stacked = llvm::map_to_vector(
      points, [&](Value point) { return step.get(copies.lookup(point)); });
  for (const Deferred &deferred : deferrals)
    for (Value factor : deferred.factors)
      if (factor)
        stacked.push_back(factor);
  if (e.hasFailed())
    return failure();

  step.commit(
      [&](Value old, Value replacement) { loaded.map(old, replacement); });
  auto getCurrent = [&](Value value) {
    while (Value replacement = loaded.lookupOrNull(value))
      value = replacement;
    return value;
  };
  loadResiduals(
      llvm::map_to_vector(llvm::concat<Value>(next, stacked), getCurrent));
  SmallVector<std::pair<Value, unsigned>> places;
  for (Value value : stacked)
    if (!stacks.contains(value))
      places.emplace_back(value, loop.addOutput(getCurrent(value)));
  ScanOp result = loop.finish(llvm::map_to_vector(next, getCurrent));
  for (auto [value, place] : places)
    stacks[value] = {e.expr(result.getStacks()[place]), 0};

  for (auto [target, gradient] : llvm::zip(targets, result.getResults()))
    outer.add(target, e.expr(gradient));
  for (auto [point, gradient] : llvm::zip(points, stacked)) {
    unsigned index =
        cast<BlockArgument>(point).getArgNumber() - 1 - scan.getInits().size();
    auto [stack, dim] = stacks.at(gradient);
    outer.add(scan.getInputs()[index],
              moveDim(stack, dim, scan.findDim(index).value_or(0)));
  }
  return failure(llvm::any_of(deferrals,
                              [&](Deferred &deferred) {
                                return failed(finishDeferred(deferred));
                              }) ||
                 e.hasFailed());
}
