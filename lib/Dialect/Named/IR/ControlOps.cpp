// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/ControlOps.h"

#include "CustomDirectives.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Rules/Families/Control.h"
#include "named/Rules/SignatureBuilder.h"
#include "named/Rules/Wording.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/ControlOps.cpp.inc"

void NamedDialect::registerControlOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/ControlOps.cpp.inc"
      >();
}

StringAttr ScanOp::getDimName() { return nameOrNull(getOverAttr()); }

static DimRef getRef(ScanOp op, unsigned index) {
  DenseI64ArrayAttr positions = op.getPositionsAttr();
  return positions ? DimRef{nullptr, positions[index]}
                   : DimRef{op.getOverAttr()};
}

std::optional<unsigned> ScanOp::findDim(unsigned index, const Dims &dims) {
  return dims.resolve(getRef(*this, index));
}

std::optional<unsigned> ScanOp::findDim(unsigned index) {
  return findDim(index, getWrittenDims(getInputs()[index].getType()));
}

RuleOr<Signature> ScanOp::checkInputs(ArrayRef<Dims> operands) {
  auto along =
      llvm::map_to_vector(llvm::seq<unsigned>(getInputs().size()),
                          [&](unsigned index) { return getRef(*this, index); });
  return scanRule(operands, getInits().size(), along, getDimName());
}

PositionalForm ScanOp::getPositionalForm(ArrayRef<Dims> operands) {
  SmallVector<int64_t> positions;
  for (unsigned index : llvm::seq<unsigned>(getInputs().size()))
    positions.push_back(
        findDim(index, operands[getInits().size() + index]).value_or(0));
  Builder builder(getContext());
  PositionalForm form{(*this)->getName(),
                      cast<DictionaryAttr>((*this)->getPropertiesAsAttribute()),
                      getNumOperands()};
  return form.with(getOverAttrName(), builder.getStringAttr(kWildcard))
      .with(getPositionsAttrName(),
            positions.empty() ? nullptr
                              : builder.getDenseI64ArrayAttr(positions));
}

/// `type` without names, and without the dimension `dropped`.
static Type strip(Type type, std::optional<unsigned> dropped = std::nullopt) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return type;
  SmallVector<int64_t> shape(tensor.getShape());
  if (dropped)
    shape.erase(shape.begin() + *dropped);
  return RankedTensorType::get(shape, tensor.getElementType());
}

static LogicalResult verifyCounts(ScanOp op) {
  Block *body = op.getBody();
  size_t numCarries = op.getInits().size(), numInputs = op.getInputs().size();
  if (numInputs == 0 && !op.getLength())
    return emitAt(op) << "needs an input or a length";
  if (op.getPositions() ? op.getPositions()->size() != numInputs
                        : numInputs != 0 && !op.getDimName())
    return emitAt(op) << "needs a name after 'over', or after 'at' a position "
                         "for each input";
  if (body->getNumArguments() != 1 + numCarries + numInputs ||
      !body->getArgument(0).getType().isIndex())
    return emitAt(op) << "needs a body that takes an 'index', " << numCarries
                      << " carried value(s) and " << numInputs << " point(s)";
  if (body->empty() || !isa<YieldOp>(body->back()))
    return emitAt(op) << "needs a body that ends in 'named.yield'";
  if (size_t count = body->back().getNumOperands();
      count < numCarries || count != op.getNumResults())
    return emitAt(op) << "yields " << count << " value(s), but carries "
                      << numCarries << " and has " << op.getNumResults()
                      << " result(s)";
  return success();
}

static LogicalResult verifyInputs(ScanOp op) {
  SmallVector<Dims, 2> operands = getWrittenOperands(op);
  if (RuleOr<Signature> checked = op.checkInputs(operands); !checked) {
    bool mayGainNames = llvm::any_of(op.getInputs().getTypes(), [](Type type) {
      return !getWrittenDims(type).isFullyNamed();
    });
    if (!mayGainNames || !dependsOnNames(checked.getError()))
      return reportRuleError(
          op, checked.getError(), operands,
          [&](ArrayRef<Dims> dims) { return op.checkInputs(dims); },
          [&](OperandDim dim) { return op->getOperand(dim.operand); });
  }
  for (auto [index, input, point] :
       llvm::enumerate(op.getInputs().getTypes(), op.getPoints())) {
    // Until the name is known, it may be that of any dimension.
    std::optional<unsigned> dim = op.findDim(index);
    auto fits = [&, input = input, point = point](unsigned position) {
      return position == dim.value_or(position) &&
             strip(input, position) == strip(point.getType());
    };
    if (llvm::none_of(llvm::seq<unsigned>(cast<ShapedType>(input).getRank()),
                      fits))
      return emitAt(op) << "takes a point of " << input << " as "
                        << point.getType();
  }
  return success();
}

static LogicalResult verifyOutput(ScanOp op, Type output, Type stack) {
  if (!isa<RankedTensorType>(output) || getWrittenDims(stack).empty() ||
      strip(stack, 0) != strip(output))
    return emitAt(op) << "cannot stack an output of type " << output << " into "
                      << stack;
  if (getWrittenDims(output).find(op.getDimName()))
    return emitAt(op) << "stacks an output that has a dimension '"
                      << op.getOver() << "' already; rename that";
  int64_t length = cast<ShapedType>(stack).getDimSize(0);
  for (auto [index, type] : llvm::enumerate(op.getInputs().getTypes()))
    if (std::optional<unsigned> dim = op.findDim(index);
        dim && failed(verifyCompatibleDims(
                   {length, cast<ShapedType>(type).getDimSize(*dim)})))
      return emitAt(op) << "cannot stack an output for each point of " << type
                        << " into " << stack;
  return success();
}

/// Whether names flow rightly through the op is left to the analysis.
LogicalResult ScanOp::verifyRegions() {
  if (failed(verifyCounts(*this)))
    return failure();
  SmallVector<Type> types(getOperandTypes());
  llvm::append_range(types, getBody()->getArgumentTypes());
  llvm::append_range(types, getResultTypes());
  for (Type type : types)
    if (failed(verifyNamedType(type, [&] { return emitAt(*this); })))
      return failure();
  if (failed(verifyInputs(*this)))
    return failure();
  for (auto [index, init] : llvm::enumerate(getInits().getTypes()))
    for (Value other : {Value(getCarries()[index]),
                        getNextCarries()[index].get(), Value(getResult(index))})
      if (strip(other.getType()) != strip(init))
        return emitAt(*this) << "carries value #" << index << " as " << init
                             << " and as " << other.getType();
  for (auto [output, stack] : llvm::zip_equal(getOutputs(), getStacks()))
    if (failed(verifyOutput(*this, output.get().getType(), stack.getType())))
      return failure();
  return success();
}
