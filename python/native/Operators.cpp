// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a graph does for the ops that users register.

#include "Calls.h"
#include "Graph.h"
#include "Mistake.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace mlir::named;
using namespace mlir::named::python;

class python::SchemaRule {
public:
  explicit SchemaRule(const nb::bytes &text)
      : handle(namedSchemaRuleCreate({text.c_str(), text.size()},
                                     Mistake::record, &mistake)) {
    intptr_t numSlots = isValid() ? namedSchemaRuleGetNumSlots(handle) : 0;
    for (intptr_t slot = 0; slot < numSlots; ++slot) {
      intptr_t target = namedSchemaRuleGetTarget(handle, slot);
      targets.push_back(target < 0 ? std::nullopt : std::optional(target));
      isOutput.push_back(namedSchemaRuleIsOutput(handle, slot));
    }
  }
  SchemaRule(const SchemaRule &) = delete;
  SchemaRule &operator=(const SchemaRule &) = delete;
  ~SchemaRule() { namedSchemaRuleDestroy(handle); }

  bool isValid() const { return !namedSchemaRuleIsNull(handle); }
  nb::object getMistake() const {
    return isValid() ? nb::none() : nb::object(mistake.toTuple());
  }

  Mistake mistake;
  const NamedSchemaRule handle;
  std::vector<std::optional<intptr_t>> targets;
  std::vector<bool> isOutput;
};

nb::tuple Graph::checkCall(const SchemaRule &rule, const Slotted &operands,
                           const Slotted &results, const nb::dict &attributes,
                           bool strict, bool addChecks) {
  if (!rule.isValid())
    throw Error(rule.mistake.message);
  std::vector<NamedSchemaTensor> tensors;
  for (const Slotted *side : {&operands, &results})
    for (auto [slot, id] : *side)
      tensors.push_back({slot, id ? lookUp({*id})[0] : MlirValue{}});
  std::vector<MlirNamedAttribute> dimnames = makeAttributes(attributes);
  std::optional<Problem> problem;
  NamedSchemaCall call = {sizeof(NamedSchemaCall),
                          location,
                          count(operands),
                          tensors.data(),
                          count(results),
                          tensors.data() + operands.size(),
                          count(dimnames),
                          dimnames.data(),
                          strict,
                          addChecks ? getBody() : MlirBlock{},
                          Problem::keep,
                          &problem};
  std::vector<MlirType> types(tensors.size());
  std::vector<Names> names;
  if (mlirLogicalResultIsSuccess(
          namedSchemaRuleCheck(rule.handle, &call, types.data())))
    for (MlirType type : types)
      names.push_back(mlirTypeIsNull(type) ? Names()
                                           : std::get<Names>(describe(type)));
  return nb::make_tuple(names, problem);
}

std::vector<std::pair<Graph::Id, TypeSpec>>
Graph::addCall(const std::string &program, std::string_view name,
               const std::vector<Id> &operands) {
  MlirOperation &callee = imports[program];
  if (mlirOperationIsNull(callee))
    callee =
        check(namedModuleImportFunction, module, toRef(program), toRef(name));
  MlirType type = mlirTypeAttrGetValue(
      mlirOperationGetInherentAttributeByName(callee, toRef("function_type")));
  std::vector<MlirValue> inputs = lookUp(operands);
  std::vector<MlirValue> outputs(mlirFunctionTypeGetNumResults(type));
  check(namedBlockAppendCall, getBody(), location, callee, count(inputs),
        inputs.data(), outputs.data());

  std::vector<std::pair<Id, TypeSpec>> results;
  results.reserve(outputs.size());
  for (MlirValue output : outputs)
    results.emplace_back(remember(output), describe(mlirValueGetType(output)));
  return results;
}

void python::bindOperators(nb::module_ &module, nb::class_<Graph> &graph) {
  nb::class_<SchemaRule>(module, "SchemaRule", nb::is_final())
      .def(nb::init<const nb::bytes &>())
      .def_prop_ro("mistake", &SchemaRule::getMistake)
      .def_ro("targets", &SchemaRule::targets)
      .def_ro("is_output", &SchemaRule::isOutput);
  graph.def("check_call", &Graph::checkCall).def("add_call", &Graph::addCall);
}
