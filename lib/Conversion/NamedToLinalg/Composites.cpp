// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Composites.h"

#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Transforms/Decompose/Decompositions.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

/// Whether `op` makes a tensor of rank 0 from a number.
static bool isNumber(Operation *op) {
  return isa<FullOp, tensor::FromElementsOp>(op) &&
         getShape(op->getResult(0)).empty();
}

static bool isPointwise(Operation *op) {
  return isNumber(op) || findScalarBody(op->getName());
}

/// Whether the kernel of `root` reads an element of `tensor` more than once.
static bool isBroadcast(Value tensor, Operation *root) {
  Value domain = isa<SumOp>(root) ? root->getOperand(0) : root->getResult(0);
  return !llvm::equal(getShape(tensor), getShape(domain),
                      [](int64_t a, int64_t b) { return a != 1 || b == 1; });
}

LogicalResult CompositeParts::decompose(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isComposite(op->getName()))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    Operation *previous = op->getPrevNode();
    std::optional<SmallVector<Operation *>> parts = replaceComposite(op);
    if (!parts)
      return failure();
    if (previous)
      op->moveAfter(previous);
    else
      op->moveBefore(&op->getBlock()->front());
    for (Operation *part : *parts)
      composites[part] = op;
    chooseKernels(*parts);
  }
  return success();
}

void CompositeParts::chooseKernels(ArrayRef<Operation *> parts) {
  bool isOneKernel = llvm::all_of(parts, isPointwise);
  for (Operation *part : llvm::reverse(parts)) {
    auto canFuse = [&](Operation *user) {
      return getComposite(user) == getComposite(part) &&
             (isPointwise(user) || isa<SumOp>(user));
    };
    if (!isPointwise(part) || part->use_empty() ||
        !llvm::all_of(part->getUsers(), canFuse)) {
      continue;
    }
    auto roots = llvm::map_to_vector(part->getUsers(), [&](Operation *user) {
      return kernels.lookup_or(user, user);
    });
    Operation *root = llvm::all_equal(roots) ? roots.front() : nullptr;
    Value result = part->getResult(0);
    // Casts and scalars are cheap enough to compute again.
    if (isa<CastOp>(part) || getShape(result).empty() ||
        (root && (isOneKernel || !isBroadcast(result, root)))) {
      kernels[part] = root;
    }
  }
}

void CompositeParts::collectInputs(Operation *op,
                                   SetVector<Value> &inputs) const {
  for (Value operand : isNumber(op) ? ValueRange() : op->getOperands())
    if (Operation *part = operand.getDefiningOp(); isFused(part))
      collectInputs(part, inputs);
    else
      inputs.insert(operand);
}

OwningOpRef<Operation *>
CompositeParts::createStandIn(Operation *root, Signature &signature) const {
  Operation *composite = getComposite(root);
  if (!composite || (!findScalarBody(root->getName()) && !isa<SumOp>(root)))
    return nullptr;
  SetVector<Value> found;
  collectInputs(root, found);
  // The kernel takes its dynamic sizes from its first input.
  SmallVector<Value> inputs(found.getArrayRef());
  Value first =
      composite->getNumOperands() ? composite->getOperand(0) : nullptr;
  if (Value *input = llvm::find(inputs, first); input != inputs.end())
    std::rotate(inputs.begin(), input, input + 1);

  SmallVector<Index, 4> domain;
  for (ResultDim &dim : signature.results.front()) {
    domain.push_back(dim.index);
    dim.source = std::nullopt;
  }
  if (isa<SumOp>(root))
    domain = signature.operands.front();
  signature.operands.clear();
  for (Value input : inputs) {
    ArrayRef<int64_t> shape = getShape(input);
    auto &indices = signature.operands.emplace_back(domain.end() - shape.size(),
                                                    domain.end());
    for (auto [index, size] : llvm::zip_equal(indices, shape))
      if (size == 1 && signature.getSize(index) != 1)
        index = {};
  }
  OpBuilder builder(root);
  return UnrealizedConversionCastOp::create(builder, root->getLoc(),
                                            root->getResultTypes(), inputs)
      .getOperation();
}

/// The element of `op`, or for a sum its term.
Value CompositeParts::compute(Scalars &s, Operation *op,
                              Elements &elements) const {
  Scalars own(s.builder, s.loc, getMainElementType(op));
  if (isNumber(op)) {
    auto full = dyn_cast<FullOp>(op);
    return full ? own.constant(full.getValue()) : own.load(op->getOperand(0));
  }
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return getElement(s, operand, elements);
  });
  const ScalarBody *body = findScalarBody(op->getName());
  return body ? (*body)(own, op, operands) : operands.front();
}

Value CompositeParts::getElement(Scalars &s, Value tensor,
                                 Elements &elements) const {
  if (Value known = elements.lookup(tensor))
    return known;
  Value element = compute(s, tensor.getDefiningOp(), elements);
  if (Type type = getElementTypeOrSelf(tensor); isa<FloatType>(type))
    element = s.load(s.store(element, type));
  return elements[tensor] = element;
}

/// Computes the fused parts behind `op` that read no input of the kernel.
void CompositeParts::hoist(Scalars &s, Operation *op,
                           Elements &elements) const {
  for (Value operand : op->getOperands()) {
    Operation *part = operand.getDefiningOp();
    if (!isFused(part))
      continue;
    SetVector<Value> inputs;
    collectInputs(part, inputs);
    if (inputs.empty())
      getElement(s, operand, elements);
    else
      hoist(s, part, elements);
  }
}

Value CompositeParts::lowerFused(OpLowering &l, Operation *root) const {
  Elements elements;
  hoist(l.scalars, root, elements);
  auto body = [&](Scalars &s, ValueRange x) {
    for (auto [input, element] : llvm::zip_equal(l.op->getOperands(), x))
      elements[input] = element;
    return compute(s, root, elements);
  };
  return l.toResult(isa<SumOp>(root) ? l.sum(l.operands(), body)
                                     : l.mapToResult(l.operands(), body));
}
