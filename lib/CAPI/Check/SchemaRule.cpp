// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C API for checking a call against a schema.

#include "named/Schema/SchemaRule.h"

#include "named-c/Operators.h"
#include "named/Analysis/ExternalModels.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/Rules.h"
#include "named/Rules/Wording.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using llvm::formatv;

static const SchemaRule &unwrap(NamedSchemaRule rule) {
  return *static_cast<SchemaRule *>(rule.ptr);
}

NamedSchemaRule namedSchemaRuleCreate(MlirStringRef text,
                                      NamedSchemaErrorCallback onError,
                                      void *userData) {
  llvm::Expected<Schema> schema = parseSchema(unwrap(text));
  llvm::Expected<SchemaRule> rule =
      schema ? SchemaRule::create(std::move(*schema), unwrap(text))
             : schema.takeError();
  if (rule)
    return {new SchemaRule(std::move(*rule))};
  llvm::handleAllErrors(rule.takeError(), [&](const SchemaError &error) {
    namedSchemaReportError(text, error.offset, wrap(error.problem),
                           wrap(error.suggestion), onError, userData);
  });
  return {nullptr};
}

void namedSchemaRuleDestroy(NamedSchemaRule rule) {
  delete static_cast<SchemaRule *>(rule.ptr);
}

intptr_t namedSchemaRuleGetNumSlots(NamedSchemaRule rule) {
  return intptr_t(unwrap(rule).getSlots().size());
}

intptr_t namedSchemaRuleGetTarget(NamedSchemaRule rule, intptr_t slot) {
  const Slot &found = unwrap(rule).getSlots()[slot];
  if (size_t(slot) < unwrap(rule).getArgumentSlots().size())
    return found.isWritten ? slot : -1;
  return found.target ? intptr_t(*found.target) : -1;
}

bool namedSchemaRuleIsOutput(NamedSchemaRule rule, intptr_t slot) {
  return unwrap(rule).getSlots()[slot].isOutput;
}

namespace {
class CallCheck {
public:
  CallCheck(const SchemaRule &rule, const NamedSchemaCall &call)
      : rule(rule), call(call), loc(unwrap(call.location)),
        operands(call.operands, call.numOperands),
        results(call.results, call.numResults) {}

  std::optional<Explanation> run(MlirType *types);

  Wording getWording() const { return {loc, rule.getName()}; }
  std::string getPrefix() const { return getWording().subject() + " "; }

private:
  std::optional<Explanation> describe(SchemaCall &described);
  Dims nameOperand(const Signature &signature, unsigned operand) const;
  void appendSizeChecks(const Signature &signature);

  const SchemaRule &rule;
  const NamedSchemaCall &call;
  Location loc;
  ArrayRef<NamedSchemaTensor> operands, results;
  /// Of the operands, then of the results.
  SmallVector<Dims> dims;
};
} // namespace

std::optional<Explanation> CallCheck::describe(SchemaCall &described) {
  for (auto [slot, handle] :
       llvm::concat<const NamedSchemaTensor>(operands, results)) {
    bool isOperand = dims.size() < operands.size();
    Value value = unwrap(handle);
    ArrayRef<Slot> slots =
        isOperand ? rule.getArgumentSlots() : rule.getSlots();
    if (size_t(slot) >= slots.size() ||
        (value && !isa<RankedTensorType>(value.getType())))
      return Explanation{"needs ranked tensors, in slots that it has"};
    Type type = value ? value.getType() : NoneType::get(loc.getContext());
    (isOperand ? described.operands : described.results)
        .push_back({slot, type});
    dims.push_back(getWrittenDims(type));
  }
  return std::nullopt;
}

Dims CallCheck::nameOperand(const Signature &signature,
                            unsigned operand) const {
  Dims named = dims[operand];
  for (auto [dim, name] : signature.expectations)
    if (dim.operand == operand && !named.find(name))
      named[dim.dim].name = name;
  return named;
}

void CallCheck::appendSizeChecks(const Signature &signature) {
  struct Extent {
    Value tensor;
    unsigned dim;
    std::string title;
  };
  OpBuilder builder = OpBuilder::atBlockEnd(unwrap(call.checks));
  SmallVector<std::optional<Extent>> firsts(signature.axes.size());
  auto getSize = [&](const Extent &extent) {
    return builder.createOrFold<tensor::DimOp>(loc, extent.tensor, extent.dim);
  };
  auto visit = [&](Value tensor, unsigned dim, Index index, StringRef title,
                   bool isChecked) {
    if (index.kind != Index::Plain)
      return;
    Dim own = getWrittenDims(tensor.getType())[dim];
    Extent extent{
        tensor, dim,
        formatv("dimension {0} of {1}",
                own.name ? "'" + own.name.str() + "'" : std::to_string(dim),
                title)};
    std::optional<Extent> &first = firsts[index.axis];
    int64_t known = signature.getSize(index);
    bool isKnown = ShapedType::isStatic(known);
    if (isChecked && (isKnown ? own.isDynamic() : first.has_value())) {
      loc.getContext()
          ->loadDialect<cf::ControlFlowDialect, tensor::TensorDialect>();
      Value size = getSize(extent);
      Value other = isKnown ? arith::ConstantOp::create(
                                  builder, loc, builder.getIndexAttr(known))
                            : getSize(*first);
      cf::AssertOp::create(
          builder, loc,
          arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, size,
                                other),
          getPrefix() + (isKnown ? formatv("needs {0} to have size {1}",
                                           extent.title, known)
                                       .str()
                                 : formatv("needs equal sizes for {0} and {1}",
                                           extent.title, first->title)
                                       .str()));
    }
    if (!first)
      first = std::move(extent);
  };

  for (auto [operand, indices] : llvm::enumerate(signature.operands))
    for (auto [dim, index] : llvm::enumerate(indices))
      visit(unwrap(operands[operand].value), dim, index,
            signature.roles->operands[operand].title, results.empty());
  for (auto [result, flow] : llvm::zip_equal(results, signature.results))
    for (auto [dim, entry] : llvm::enumerate(flow))
      visit(unwrap(result.value), dim, entry.index,
            "the value of " + rule.getSlots()[result.slot].title, true);
}

std::optional<Explanation> CallCheck::run(MlirType *types) {
  auto getAttribute = [&](StringRef name) -> Attribute {
    for (auto [key, value] : ArrayRef(call.attributes, call.numAttributes))
      if (unwrap(key) == name)
        return unwrap(value);
    return nullptr;
  };
  SchemaCall described{{}, {}, getAttribute, "its implementation"};
  if (std::optional<Explanation> mistake = describe(described))
    return mistake;
  // An operand that is written in place takes all the names of its value at
  // once, since writing cannot add to those of a target that has some.
  SmallVector<unsigned> receivers;
  for (auto [index, operand] : llvm::enumerate(described.operands)) {
    const Slot &slot = rule.getSlots()[*operand.slot];
    if (results.empty() && slot.isWritten && !slot.isOutput) {
      described.results.push_back(operand);
      receivers.push_back(index);
    }
  }

  auto bound = rule.bind(loc.getContext(), described);
  ArrayRef<Dims> given = ArrayRef(dims).take_front(operands.size());
  RuleOr<Signature> signature = bound(given);
  if (!signature)
    return getWording().explain(signature.getError(), given, bound);
  auto isExempt = [&](unsigned operand) {
    return named::detail::isUniform(unwrap(operands[operand].value));
  };
  if (call.strict)
    if (auto unnamed = findUnnamedMatch(*signature, given, isExempt))
      return getWording().explain(*unnamed, given, bound);

  SmallVector<Dims> named;
  for (unsigned operand : llvm::seq<unsigned>(operands.size()))
    named.push_back(nameOperand(*signature, operand));
  named.resize(dims.size());
  for (unsigned result : llvm::seq<unsigned>(described.results.size())) {
    size_t index =
        results.empty() ? receivers[result] : operands.size() + result;
    RuleOr<Dims> resolved = resolveResult(*signature, result, dims[index]);
    if (resolved) {
      named[index] = *resolved;
      continue;
    }
    Explanation mistake =
        getWording().explain(resolved.getError(), given, bound);
    // Its advice is for a caller who wants other names than the rule gives.
    if (std::holds_alternative<errors::WrongResultName>(resolved.getError()))
      mistake.hints.pop_back();
    return mistake;
  }

  signature->results.truncate(results.size());
  if (!mlirBlockIsNull(call.checks))
    appendSizeChecks(*signature);
  for (auto [index, tensor] : llvm::enumerate(
           llvm::concat<const NamedSchemaTensor>(operands, results))) {
    Value value = unwrap(tensor.value);
    types[index] = wrap(
        value ? withNames(cast<RankedTensorType>(value.getType()), named[index])
              : Type());
  }
  return std::nullopt;
}

MlirLogicalResult namedSchemaRuleCheck(NamedSchemaRule rule,
                                       const NamedSchemaCall *call,
                                       MlirType *types) {
  unwrap(call->location).getContext()->loadDialect<NamedDialect>();
  CallCheck check(unwrap(rule), *call);
  std::optional<Explanation> mistake = check.run(types);
  if (!mistake)
    return mlirLogicalResultSuccess();
  Problem problem{std::move(*mistake)};
  problem.explanation.message.insert(0, check.getPrefix());
  if (call->report)
    call->report({&problem}, call->userData);
  return mlirLogicalResultFailure();
}
