// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a graph does for `grad`, `vmap` and sharding.

#include "named-c/Transforms.h"

#include "Graph.h"

#include "mlir-c/Diagnostics.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <unordered_map>
#include <valarray>

namespace nb = nanobind;
using namespace mlir::named;
using namespace mlir::named::python;

std::pair<bool, nb::list> Graph::collectDiagnostics(
    const std::function<MlirLogicalResult()> &step) const {
  using Found = std::vector<std::pair<std::string, MlirLocation>>;
  auto keep = [](MlirDiagnostic diagnostic, void *found) {
    auto &[message, place] = static_cast<Found *>(found)->emplace_back();
    mlirDiagnosticPrint(diagnostic, appendTo, &message);
    place = mlirDiagnosticGetLocation(diagnostic);
    return mlirLogicalResultSuccess();
  };
  Found found;
  MlirDiagnosticHandlerID handler = mlirContextAttachDiagnosticHandler(
      context->handle, keep, &found, nullptr);
  bool isDone = mlirLogicalResultIsSuccess(step());
  mlirContextDetachDiagnosticHandler(context->handle, handler);
  nb::list diagnostics;
  for (const auto &[message, place] : found)
    diagnostics.append(nb::make_tuple(toPython(message), describe(place)));
  return {isDone, diagnostics};
}

using Replacements = std::unordered_map<const void *, MlirValue>;

static void keepReplacement(MlirValue old, MlirValue replacement, void *kept) {
  (*static_cast<Replacements *>(kept))[old.ptr] = replacement;
}

static void replace(std::vector<MlirValue> &values, size_t first,
                    const Replacements &replacements) {
  for (size_t id = first; id < values.size(); ++id)
    if (auto found = replacements.find(values[id].ptr);
        found != replacements.end())
      values[id] = found->second;
}

nb::object Graph::rememberAll(const std::vector<MlirValue> &results) {
  nb::list described;
  for (MlirValue result : results)
    described.append(
        nb::make_tuple(remember(result), describe(mlirValueGetType(result))));
  return described;
}

nb::tuple Graph::addGradients(const std::vector<Id> &outputs,
                              const std::optional<std::vector<Id>> &seeds,
                              const std::vector<Id> &inputs) {
  MlirBlock body = getBody();
  std::vector<MlirValue> ys = lookUp(outputs), xs = lookUp(inputs);
  std::vector<MlirValue> gs = lookUp(seeds.value_or(std::vector<Id>()));
  std::vector<MlirValue> gradients(xs.size());
  gs.resize(ys.size());
  Replacements replacements;
  auto [isDone, diagnostics] = collectDiagnostics([&] {
    return namedBlockAppendGradientsReplacing(
        body, count(ys), ys.data(), gs.data(), count(xs), xs.data(),
        gradients.data(), keepReplacement, &replacements);
  });
  if (!replacements.empty())
    replace(values, 0, replacements);
  return nb::make_tuple(isDone ? rememberAll(gradients) : nb::none(),
                        diagnostics);
}

std::vector<bool> Graph::findConnected(const std::vector<Id> &outputs,
                                       const std::vector<Id> &inputs) {
  MlirBlock body = getBody();
  std::vector<MlirValue> ys = lookUp(outputs), xs = lookUp(inputs);
  std::valarray<bool> connected(xs.size());
  // `addGradients` reports the same diagnostics, of the calls that both inline.
  collectDiagnostics([&] {
    namedBlockFindConnectedInputs(body, count(ys), ys.data(), count(xs),
                                  xs.data(), std::begin(connected));
    return mlirLogicalResultSuccess();
  });
  std::vector<bool> found(std::begin(connected), std::end(connected));
  return found;
}

nb::object Graph::addExamples(const std::vector<Id> &batches,
                              std::string_view name) {
  std::vector<MlirValue> examples = lookUp(batches);
  for (MlirValue &value : examples) {
    value = namedBlockAppendExample(getBody(), location, value, toRef(name));
    if (mlirValueIsNull(value))
      throw Error("a batch lacks its dimension");
  }
  return rememberAll(examples);
}

nb::tuple Graph::batchExamples(const std::vector<Id> &examples,
                               std::string_view name,
                               const std::vector<Id> &outputs) {
  Id first = examples.at(0);
  std::vector<MlirValue> xs = lookUp(examples), ys = lookUp(outputs);
  std::vector<MlirValue> results(ys.size());
  Replacements replacements;
  auto [isDone, diagnostics] = collectDiagnostics([&] {
    return namedExamplesBatch(count(xs), xs.data(), toRef(name), count(ys),
                              ys.data(), results.data(), keepReplacement,
                              &replacements);
  });
  replace(values, first, replacements);
  lastOp = {};
  return nb::make_tuple(isDone ? rememberAll(results) : nb::none(),
                        diagnostics);
}

void Graph::discardExamples(const std::vector<Id> &examples) {
  Id first = examples.at(0);
  if (mlirValueIsNull(values.at(first)))
    return;
  std::vector<MlirValue> xs = lookUp(examples);
  Replacements replacements;
  namedExamplesDiscard(count(xs), xs.data(), keepReplacement, &replacements);
  replace(values, first, replacements);
  lastOp = {};
}

nb::tuple Graph::shard(std::string_view name, uint32_t ranks) {
  if (!isFinished)
    throw Error("the function is not finished");
  MlirBlock body = getEntryBlock(function);
  std::vector<int64_t> dims(
      mlirBlockGetNumArguments(body) +
      mlirOperationGetNumOperands(mlirBlockGetTerminator(body)));
  auto [isDone, diagnostics] = collectDiagnostics([&] {
    return namedFunctionShardWithoutComparing(function, toRef(name), ranks,
                                              dims.data());
  });
  return nb::make_tuple(isDone ? nb::cast(dims) : nb::none(), diagnostics);
}

void python::bindTransforms(nb::class_<Graph> &graph) {
  graph
      .def("add_gradients", &Graph::addGradients, nb::arg(), nb::arg().none(),
           nb::arg())
      .def("find_connected", &Graph::findConnected)
      .def("add_examples", &Graph::addExamples)
      .def("batch_examples", &Graph::batchExamples)
      .def("discard_examples", &Graph::discardExamples)
      .def("get_fingerprint", &Graph::getFingerprint)
      .def("shard", &Graph::shard);
}
