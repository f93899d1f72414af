// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Program.h"

#include "Axes/AxisInference.h"
#include "named/Dialect/Named/IR/ControlOps.h"

#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

Program::Program(SchemaRules schemas) : rules(std::move(schemas)) {}
Program::~Program() = default;

bool named::detail::mergeLabels(MutableArrayRef<Label> target,
                                ArrayRef<Label> source, Value owner) {
  if (target.size() != source.size())
    return false;
  bool gained = false;
  for (auto [have, offer] : llvm::zip_equal(target, source)) {
    StringAttr name = offer.name;
    if (have.name == name && have.origin == owner && !have.passedAs)
      have = offer;
    if (have.name || !name ||
        llvm::any_of(target, [&](const Label &l) { return l.name == name; }))
      continue;
    have = offer;
    gained = true;
  }
  return gained;
}

static ArrayRef<int64_t> getShape(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor.getShape() : ArrayRef<int64_t>();
}

Dims named::detail::toDims(Type type, ArrayRef<Label> labels) {
  Dims dims;
  for (auto [label, size] : llvm::zip_equal(labels, getShape(type)))
    dims.push_back({label.name, size});
  return dims;
}

MutableArrayRef<Label> Instance::get(Slot slot) {
  if (!slot.isTensor())
    return {};
  Body::Range range = body->values[slot.number];
  return {labels.data() + range.offset, range.rank};
}

ArrayRef<Label> Instance::get(Slot slot) const {
  return const_cast<Instance *>(this)->get(slot);
}

MutableArrayRef<Label> Instance::get(Value value) {
  return get(program->getSlot(value));
}

ArrayRef<Label> Instance::get(Value value) const {
  return const_cast<Instance *>(this)->get(value);
}

Dims Instance::getDims(Value value) const {
  return toDims(value.getType(), get(value));
}

SmallVector<Dims, 2> Instance::getOperandDims(Operation *op) const {
  return llvm::map_to_vector<2>(op->getOperands(),
                                [&](Value value) { return getDims(value); });
}

std::optional<unsigned> Instance::findScannedDim(const Join &join) const {
  OpOperand &input = *join.sources.front();
  auto scan = cast<ScanOp>(input.getOwner());
  return scan.findDim(input.getOperandNumber() - scan.getInits().size(),
                      getDims(input.get()));
}

SmallVector<Label, 4> Instance::getOffer(const Join &join,
                                         OpOperand &source) const {
  SmallVector<Label, 4> offer(get(source.get()));
  if (join.kind == Join::Stack) {
    offer.insert(
        offer.begin(),
        {join.target.getDefiningOp<ScanOp>().getDimName(), join.target});
  } else if (join.kind == Join::Point) {
    std::optional<unsigned> dim = findScannedDim(join);
    if (!dim)
      return {};
    offer.erase(offer.begin() + *dim);
  }
  return offer;
}

SmallVector<Label> Instance::bindArguments(Operation *call,
                                           const Body &callee) const {
  SmallVector<Label> bound(
      ArrayRef(callee.written)
          .take_front(callee.boundary[callee.numArguments]));
  for (auto [index, operand] :
       llvm::enumerate(cast<CallOpInterface>(call).getArgOperands()))
    mergeLabels(callee.slice(bound, index), get(operand));
  return bound;
}
