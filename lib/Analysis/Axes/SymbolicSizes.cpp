// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/SymbolicSizes.h"

#include "named/Dialect/Named/IR/ShapeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

namespace {
/// Multiplies the terms of one size into `size`. Each step returns whether it
/// understood its value.
class Evaluator {
public:
  explicit Evaluator(const AxisInference &inference) : inference(inference) {}

  bool add(Value value, unsigned element, const Expansion &expansion);

  SymbolicSize size;

private:
  bool addConstant(Attribute constant, unsigned element);
  bool addDim(Value tensor, unsigned dim, const Expansion &expansion);
  bool addOp(Operation *op, unsigned element, const Expansion &expansion);

  const AxisInference &inference;
  unsigned visits = 0;
};
} // namespace

/// The number of elements of a scalar or of a static tensor, and else 0.
static int64_t countElements(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  if (!type)
    return 1;
  return type.hasStaticShape() ? multiplySizes(type.getShape()).value_or(0) : 0;
}

bool Evaluator::addConstant(Attribute constant, unsigned element) {
  auto list = dyn_cast<DenseIntElementsAttr>(constant);
  if (list && element < list.size())
    constant = list.getValues<Attribute>()[element];
  auto number = dyn_cast<IntegerAttr>(constant);
  int64_t value = number ? number.getValue().trySExtValue().value_or(0) : 0;
  size.coefficient = multiplyOrDynamic(size.coefficient, value);
  return size.coefficient > 0;
}

bool Evaluator::addDim(Value tensor, unsigned dim, const Expansion &expansion) {
  Slot slot = inference.program.getSlot(tensor);
  const TensorState *state =
      slot.isTensor() ? expansion.states[slot.number] : nullptr;
  if (!state || dim >= state->dims.size())
    return false;
  for (const Factor &factor : state->dims[dim]) {
    inference.graph.forEachPart(factor.axis, [&](AxisId axis) {
      const AxisInfo &info = inference.graph[axis];
      if (!info.isDynamic())
        size.coefficient = multiplyOrDynamic(size.coefficient, info.size);
      else if (info.parts.empty())
        size.symbols.push_back(axis);
      return info.isDynamic();
    });
  }
  return size.coefficient > 0;
}

bool Evaluator::addOp(Operation *op, unsigned element,
                      const Expansion &expansion) {
  if (auto query = dyn_cast<SizeOp>(op)) {
    std::optional<unsigned> dim = expansion.instance->getDims(query.getInput())
                                      .resolve(DimRef::from(query.getDim()));
    return dim && addDim(query.getInput(), *dim, expansion);
  }
  if (isa<tensor::FromElementsOp>(op))
    return element < op->getNumOperands() &&
           add(op->getOperand(element), 0, expansion);

  // torch-mlir tests each size of a view for -1.
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
    return test && test.getPredicate() == arith::CmpIPredicate::slt &&
           test.getLhs() == select.getFalseValue() &&
           matchPattern(test.getRhs(), m_Zero()) &&
           add(select.getFalseValue(), element, expansion);
  }

  std::optional<LoopSignature> loops = inference.program.rules.describe(op);
  if (loops && loops->constant)
    return addConstant(loops->constant, element);
  if (!op->getNumOperands())
    return false;
  Value first = op->getOperand(0);
  switch (loops ? loops->computation : getElementwiseComputation(op)) {
  case Computation::Size:
    return (loops->sizeSource || loops->getRank(loops->result())) &&
           addDim(first, loops->sizeSource.value_or(element), expansion);
  case Computation::Multiply:
    return llvm::all_of(op->getOperands(), [&](Value factor) {
      return add(factor, element, expansion);
    });
  case Computation::Move:
  case Computation::Reshape:
    return countElements(first) == countElements(op->getResult(0)) &&
           add(first, element, expansion);
  default:
    break;
  }
  if (!loops || loops->getRank(0) != 1 ||
      loops->getPlaces(0).front().use != LoopSignature::Piece)
    return false;
  for (Value piece : op->getOperands()) {
    int64_t count = countElements(piece);
    if (count == 0 || element < count)
      return count != 0 && add(piece, element, expansion);
    element -= count;
  }
  return false;
}

bool Evaluator::add(Value value, unsigned element, const Expansion &expansion) {
  if (++visits > kMaxVisits)
    return false;
  if (Attribute constant; matchPattern(value, m_Constant(&constant)))
    return addConstant(constant, element);
  if (Operation *op = value.getDefiningOp())
    return addOp(op, element, expansion);

  Block *block = value.getParentBlock();
  if (!expansion.call || !block->isEntryBlock() ||
      block->getParentOp() != expansion.instance->body->op)
    return false;
  auto call = dyn_cast<CallOpInterface>(expansion.call);
  OperandRange passed =
      call ? call.getArgOperands() : expansion.call->getOperands();
  return add(passed[cast<BlockArgument>(value).getArgNumber()], element,
             *expansion.caller);
}

std::optional<SymbolicSize>
named::detail::evaluateSize(const AxisInference &inference, Value value,
                            unsigned element) {
  Evaluator evaluator(inference);
  if (!evaluator.add(value, element, *inference.site.expansion))
    return std::nullopt;
  return std::move(evaluator.size);
}
