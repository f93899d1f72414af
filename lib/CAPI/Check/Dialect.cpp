// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named-c/Dialect.h"

#include "named/Analysis/ExternalModels.h"
#include "named/Analysis/NameAnalysis.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Rules/Families/Control.h"
#include "named/Rules/Layout.h"
#include "named/Rules/Rules.h"
#include "named/Rules/Wording.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

// NOLINTNEXTLINE: the name is MLIR's.
MlirDialectHandle mlirGetDialectHandle__named__() {
  static MlirDialectRegistrationHooks hooks = {
      [](MlirDialectRegistry registry) {
        unwrap(registry)->insert<NamedDialect>();
        registerSignatureModels(*unwrap(registry));
      },
      [](MlirContext context) {
        return wrap(unwrap(context)->getOrLoadDialect<NamedDialect>());
      },
      [] { return wrap(StringRef(NamedDialect::getDialectNamespace())); }};
  return {&hooks};
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

bool namedIsValidName(MlirStringRef text) { return isValidName(unwrap(text)); }

bool namedAttributeIsADims(MlirAttribute attribute) {
  return isa_and_present<DimsAttr>(unwrap(attribute));
}

MlirAttribute namedDimsAttrGetChecked(MlirLocation location, intptr_t rank,
                                      const MlirStringRef *names) {
  Location loc = unwrap(location);
  MLIRContext *context = loc.getContext();
  context->loadDialect<NamedDialect>();
  SmallVector<StringAttr> entries;
  for (MlirStringRef name : ArrayRef(names, rank))
    entries.push_back(name.length ? StringAttr::get(context, unwrap(name))
                                  : nullptr);
  return wrap(DimsAttr::getChecked([&] { return emitError(loc); }, context,
                                   ArrayRef(entries)));
}

intptr_t namedDimsAttrGetRank(MlirAttribute dims) {
  return intptr_t(cast<DimsAttr>(unwrap(dims)).getNames().size());
}

MlirStringRef namedDimsAttrGetName(MlirAttribute dims, intptr_t position) {
  StringAttr name = cast<DimsAttr>(unwrap(dims)).getNames()[position];
  return wrap(name ? name.getValue() : "");
}

//===----------------------------------------------------------------------===//
// Problems
//===----------------------------------------------------------------------===//

static const Problem &unwrap(NamedProblem problem) {
  return *static_cast<const Problem *>(problem.ptr);
}

MlirStringRef namedProblemGetMessage(NamedProblem problem) {
  return wrap(StringRef(unwrap(problem).explanation.message));
}

bool namedProblemIsWarning(NamedProblem problem) {
  return unwrap(problem).isWarning;
}

bool namedProblemIsOutOfRange(NamedProblem problem) {
  return unwrap(problem).isOutOfRange;
}

intptr_t namedProblemGetNumCulprits(NamedProblem problem) {
  return intptr_t(unwrap(problem).explanation.culprits.size());
}

NamedOperandDim namedProblemGetCulprit(NamedProblem problem,
                                       intptr_t position) {
  OperandDim culprit = unwrap(problem).explanation.culprits[position];
  return {culprit.operand, culprit.dim};
}

intptr_t namedProblemGetOperand(NamedProblem problem) {
  std::optional<unsigned> operand = unwrap(problem).explanation.operand;
  return operand ? intptr_t(*operand) : -1;
}

intptr_t namedProblemGetNumHints(NamedProblem problem) {
  return intptr_t(unwrap(problem).explanation.hints.size());
}

MlirStringRef namedProblemGetHint(NamedProblem problem, intptr_t position) {
  return wrap(StringRef(unwrap(problem).explanation.hints[position]));
}

//===----------------------------------------------------------------------===//
// Inspecting ops
//===----------------------------------------------------------------------===//

MlirLogicalResult namedModuleCheckHistory(MlirModule module,
                                          NamedHistoryCallback report,
                                          void *userData) {
  std::optional<SmallVector<InferredMistake, 0>> mistakes =
      findInferredMistakes(unwrap(module));
  if (!mistakes)
    return mlirLogicalResultFailure();
  for (InferredMistake &mistake : *mistakes) {
    Problem problem{std::move(mistake.explanation), /*isWarning=*/true};
    problem.explanation.message.insert(0, Wording(mistake.op).subject() + " ");
    auto causes = llvm::map_to_vector(
        mistake.causes, [](Operation *cause) { return wrap(cause); });
    report(wrap(mistake.op), {&problem}, causes.data(), userData);
  }
  return mlirLogicalResultSuccess();
}

static RuleOr<Signature> merge(ArrayRef<Value> values, ArrayRef<Dims> operands,
                               bool strict) {
  if (!llvm::all_of(ValueRange(values).getTypes(),
                    llvm::IsaPred<RankedTensorType>))
    return errors::Malformed{"needs ranked tensors"};
  Type first = getElementTypeOrSelf(values[0]);
  if (Type second = getElementTypeOrSelf(values[1]); first != second)
    return errors::Malformed{"needs one element type, but " + term::operand(0) +
                             " has " + term::type(first) + " and " +
                             term::operand(1) + " has " + term::type(second)};
  RuleOr<Signature> signature = mergeRule(operands);
  if (signature && strict)
    if (auto unnamed =
            findUnnamedMatch(*signature, operands, [&](unsigned index) {
              return named::detail::isUniform(values[index]);
            }))
      return *unnamed;
  return signature;
}

MlirType namedMergeTypes(MlirLocation location, MlirStringRef name,
                         MlirValue first, MlirValue second, bool strict,
                         NamedProblemCallback report, void *userData) {
  Value values[] = {unwrap(first), unwrap(second)};
  Dims operands[] = {getWrittenDims(values[0].getType()),
                     getWrittenDims(values[1].getType())};
  RuleOr<Signature> signature = merge(values, operands, strict);
  if (signature)
    return wrap(withNames(cast<RankedTensorType>(values[0].getType()),
                          signature->getResultDims(0)));
  Wording wording(unwrap(location), unwrap(name));
  Problem problem{wording.explain(signature.getError(), operands, mergeRule)};
  problem.explanation.message.insert(0, wording.subject() + " ");
  report({&problem}, userData);
  return {nullptr};
}

MlirStringRef namedGetOpSummary(MlirContext context, MlirStringRef name) {
  unwrap(context)->loadDialect<NamedDialect>();
  auto op = RegisteredOperationName::lookup(unwrap(name), unwrap(context));
  auto *model = op ? op->getInterface<BuildableOpInterface>() : nullptr;
  return wrap(model ? model->getSummary() : "");
}

static std::optional<Signature> getWrittenSignature(Operation *op) {
  auto described = dyn_cast<SignatureOpInterface>(op);
  if (!described)
    return std::nullopt;
  RuleOr<Signature> signature = described.getSignature(getWrittenOperands(op));
  return signature ? std::optional(std::move(*signature)) : std::nullopt;
}

bool namedOperationGetNameSource(MlirOperation op, intptr_t result,
                                 intptr_t dim, NamedOperandDim *source) {
  std::optional<Signature> signature = getWrittenSignature(unwrap(op));
  if (!signature)
    return false;
  const ResultDim &flow = signature->results[result][dim];
  if (!flow.name || !flow.source)
    return false;
  *source = {flow.source->operand, flow.source->dim};
  return true;
}

bool namedOperationGetViewLayout(MlirOperation op,
                                 const int64_t *operandStrides,
                                 int64_t *resultStrides, int64_t *offset) {
  std::optional<Signature> signature = getWrittenSignature(unwrap(op));
  if (!signature || !unwrap(op)->hasTrait<IsView>())
    return false;
  Dims input = getWrittenDims(unwrap(op)->getOperand(0).getType());
  std::optional<Layout> layout =
      getViewLayout(*signature, input, {operandStrides, input.size()});
  if (!layout)
    return false;
  llvm::copy(layout->strides, resultStrides);
  *offset = layout->offset;
  return true;
}
