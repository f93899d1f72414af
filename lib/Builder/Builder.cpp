// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/Transforms/Builder.h"

#include "named/Analysis/ExternalModels.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Rules/Rules.h"
#include "named/Rules/Wording.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::named;

std::optional<Promotable> named::asPromotable(Value value) {
  Type type = value.getType();
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return Promotable{tensor.getElementType(), tensor.getRank()
                                                   ? Promotable::Tensor
                                                   : Promotable::RankZero};
  if (type.isIndex())
    type = IntegerType::get(type.getContext(), 64);
  if (!isElementType(type))
    return std::nullopt;
  return Promotable{type, Promotable::Number};
}

/// The value of `named.full` for the constant `number`, if `element` holds it.
static Attribute getFullValue(Builder builder, Value number, Type element) {
  Attribute constant;
  if (!matchPattern(number, m_Constant(&constant)))
    return nullptr;
  if (auto real = dyn_cast<FloatAttr>(constant))
    return isa<FloatType>(element)
               ? builder.getF64FloatAttr(real.getValueAsDouble())
               : nullptr;
  auto integer = dyn_cast<IntegerAttr>(constant);
  if (!integer)
    return nullptr;
  auto isUnsigned = [](Type type) {
    return type.isInteger(1) || type.isUnsignedInteger();
  };
  int64_t value = isUnsigned(integer.getType())
                      ? int64_t(integer.getValue().getZExtValue())
                      : integer.getValue().getSExtValue();
  unsigned width = element.getIntOrFloatBitWidth();
  bool fits = isa<FloatType>(element) ||
              (isUnsigned(element) ? llvm::isUIntN(width, value)
                                   : llvm::isIntN(width, value));
  return fits ? builder.getI64IntegerAttr(value) : nullptr;
}

namespace {
/// Builds one request into a block of its own, so that a failure leaves
/// nothing.
class OpBuild {
public:
  OpBuild(Location loc, const OpRequest &request)
      : loc(loc), request(request), wording(loc, request.name),
        builder(loc.getContext()) {
    builder.setInsertionPointToEnd(&block);
  }

  /// Returns the one problem, if any. After an error there are no `results`.
  std::optional<Problem> run();

  Block block;
  Operation *op = nullptr;
  SmallVector<Value, 2> results;

private:
  std::optional<Problem> checkOperands(SmallVectorImpl<Promotable> &operands);
  std::optional<Problem> create(OperationName name, const ElementTypes &types,
                                size_t numResults);
  std::optional<Problem> inferResults();
  Value convert(Value value, Type element);

  /// The first error that `step` emits, if it fails.
  std::optional<Problem> capture(function_ref<LogicalResult()> step);
  Problem describe(const RuleError &error, ArrayRef<Dims> operands = {});
  Problem describe(const Twine &message) {
    return describe(errors::Malformed{message.str()});
  }

  Location loc;
  const OpRequest &request;
  Wording wording;
  OpBuilder builder;
};
} // namespace

Problem OpBuild::describe(const RuleError &error, ArrayRef<Dims> operands) {
  Problem problem{wording.explain(error, operands, [&](ArrayRef<Dims> dims) {
    return cast<SignatureOpInterface>(op).getSignature(dims);
  })};
  problem.explanation.message.insert(0, wording.subject() + " ");
  const auto *size = std::get_if<errors::BadSize>(&error);
  problem.isOutOfRange =
      std::holds_alternative<errors::PositionOutOfRange>(error) ||
      (size && size->isOutOfRange);
  return problem;
}

std::optional<Problem> OpBuild::capture(function_ref<LogicalResult()> step) {
  std::string message;
  ScopedDiagnosticHandler handler(
      loc.getContext(),
      [&, thread = llvm::get_threadid()](Diagnostic &diagnostic) {
        if (thread != llvm::get_threadid())
          return failure();
        if (message.empty())
          message = diagnostic.str();
        return success();
      });
  if (succeeded(step()))
    return std::nullopt;
  StringRef text = message;
  if (!text.consume_front("'" + request.name.str() + "' op "))
    text.consume_front(wording.subject() + " ");
  return describe(Twine(text));
}

Value OpBuild::convert(Value value, Type element) {
  if (!isa<TensorType>(value.getType())) {
    if (Attribute full = getFullValue(builder, value, element))
      return FullOp::create(builder, loc, RankedTensorType::get({}, element),
                            ValueRange(), full);
    loc.getContext()->loadDialect<tensor::TensorDialect>();
    if (value.getType().isIndex())
      value =
          arith::IndexCastOp::create(builder, loc, builder.getI64Type(), value);
    value = tensor::FromElementsOp::create(
        builder, loc, RankedTensorType::get({}, value.getType()), value);
  }
  auto type = cast<RankedTensorType>(value.getType());
  if (type.getElementType() == element)
    return value;
  return CastOp::create(builder, loc, type.clone(element), value);
}

std::optional<Problem>
OpBuild::checkOperands(SmallVectorImpl<Promotable> &operands) {
  SmallVector<Type> types(request.operands.getTypes());
  if (request.resultType)
    types.push_back(request.resultType);
  for (Type type : types)
    if (auto problem = capture([&] {
          return verifyNamedType(type, [&] { return emitError(loc); });
        }))
      return problem;
  for (auto [index, value] : llvm::enumerate(request.operands)) {
    std::optional<Promotable> operand = asPromotable(value);
    if (!operand)
      return describe("needs a ranked tensor or a number for " +
                      wording.operand(index));
    operands.push_back(*operand);
  }
  if (!llvm::all_of(request.extents.getTypes(), llvm::IsaPred<IndexType>))
    return describe("needs extents of the type 'index'");
  return std::nullopt;
}

/// Creates `op`, whose results still lack their dimensions unless it is given
/// them.
std::optional<Problem> OpBuild::create(OperationName name,
                                       const ElementTypes &types,
                                       size_t numResults) {
  OperationState state(loc, name);
  for (auto [value, type] : llvm::zip_equal(request.operands, types.operands))
    state.addOperands(convert(value, type));
  state.addOperands(request.extents);
  for (Type type : ArrayRef(types.results).take_front(numResults))
    state.addTypes(type.isIndex() ? type : RankedTensorType::get({}, type));
  if (isa_and_present<RankedTensorType>(request.resultType))
    state.types.front() = request.resultType;
  op = builder.create(state);

  for (NamedAttribute attribute : request.attributes) {
    // An attribute of the wrong class is dropped silently.
    if (llvm::is_contained(name.getAttributeNames(), attribute.getName()))
      op->setInherentAttr(attribute.getName(), attribute.getValue());
    if (op->getInherentAttr(attribute.getName()) != attribute.getValue())
      return describe("cannot take that value for the attribute '" +
                      attribute.getName().strref() + "'");
  }
  return capture(
      [&] { return cast<BuildableOpInterface>(op).verifyConstraints(); });
}

std::optional<Problem> OpBuild::inferResults() {
  SmallVector<Dims, 2> operands = getWrittenOperands(op);
  RuleOr<Signature> signature =
      cast<SignatureOpInterface>(op).getSignature(operands);
  if (!signature)
    return describe(signature.getError(), operands);
  for (OpResult result : op->getResults()) {
    auto tensor = dyn_cast<RankedTensorType>(result.getType());
    if (!tensor)
      continue;
    Dims dims = signature->getResultDims(result.getResultNumber());
    auto sizes = llvm::map_to_vector(dims, std::mem_fn(&Dim::size));
    result.setType(withNames(tensor.clone(sizes), dims));
  }
  if (auto problem = capture([&] { return verify(op); }))
    return problem;

  std::optional<RuleError> mismatch = findLooseMismatch(*signature, operands);
  if (!mismatch && request.strict)
    mismatch = findUnnamedMatch(*signature, operands, [&](unsigned operand) {
      return named::detail::isUniform(request.operands[operand]);
    });
  if (!mismatch)
    return std::nullopt;
  Problem problem = describe(*mismatch, operands);
  problem.isWarning = !request.strict;
  return problem;
}

std::optional<Problem> OpBuild::run() {
  loc.getContext()->loadDialect<NamedDialect>();
  auto name = RegisteredOperationName::lookup(request.name, loc.getContext());
  auto *model = name ? name->getInterface<BuildableOpInterface>() : nullptr;
  if (!model)
    return describe("is not one that can be built from its rule");
  SmallVector<Promotable> operands;
  if (std::optional<Problem> problem = checkOperands(operands))
    return problem;

  ElementRule rule = model->getElementRule();
  RuleOr<ElementTypes> types = applyElementRule(
      rule, operands,
      request.resultType ? getElementTypeOrSelf(request.resultType) : Type());
  if (!types)
    return describe(types.getError());
  if (request.withOptionalResult && !rule.hasOptionalResult)
    return describe("has no optional result");
  bool leavesOut = rule.hasOptionalResult && !request.withOptionalResult;
  if (auto problem = create(*name, *types, rule.results.size() - leavesOut))
    return problem;

  std::optional<Problem> problem = inferResults();
  if (problem && !problem->isWarning)
    return problem;
  llvm::append_range(results, op->getResults());
  if (types->narrowed)
    results.front() = convert(results.front(), types->narrowed);
  return problem;
}

static void emitProblem(Location loc, const Problem &problem) {
  InFlightDiagnostic diag =
      problem.isWarning ? emitWarning(loc) : emitError(loc);
  diag << problem.explanation.message;
  for (const std::string &hint : problem.explanation.hints)
    diag.attachNote() << hint;
}

FailureOr<BuiltOp> named::buildOp(OpBuilder &builder, Location loc,
                                  const OpRequest &request,
                                  function_ref<void(const Problem &)> report) {
  OpBuild build(loc, request);
  if (std::optional<Problem> problem = build.run())
    report ? report(*problem) : emitProblem(loc, *problem);
  if (build.results.empty())
    return failure();
  for (Operation &op : llvm::make_early_inc_range(build.block)) {
    op.remove();
    builder.insert(&op);
  }
  return BuiltOp{build.op, build.results};
}
