// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a graph does for loops and branches. A body is traced before its op's
// types are known, and waits in an `scf.execute_region` until then.

#include "Graph.h"

#include "mlir-c/BuiltinAttributes.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <utility>

namespace nb = nanobind;
using namespace mlir::named;
using namespace mlir::named::python;

static MlirBlock getBlock(MlirValue value) {
  return mlirValueIsABlockArgument(value)
             ? mlirBlockArgumentGetOwner(value)
             : mlirOperationGetBlock(mlirOpResultGetOwner(value));
}

std::pair<Graph::Id, std::vector<Graph::Id>>
Graph::addBody(const std::vector<TypeSpec> &specs) {
  std::vector<MlirType> types;
  types.reserve(specs.size());
  for (const TypeSpec &spec : specs)
    types.push_back(makeType(spec));
  std::vector<MlirLocation> places(types.size(), location);
  MlirBlock block = mlirBlockCreate(count(types), types.data(), places.data());
  MlirRegion region = mlirRegionCreate();
  mlirRegionAppendOwnedBlock(region, block);
  MlirOperationState state =
      mlirOperationStateGet(toRef("scf.execute_region"), location);
  mlirOperationStateAddOwnedRegions(&state, 1, &region);
  bodies.push_back({append(state), values.size()});

  std::vector<Id> arguments;
  arguments.reserve(types.size());
  for (intptr_t i = 0; i < count(types); ++i)
    arguments.push_back(remember(mlirBlockGetArgument(block, i)));
  return {bodies.size() - 1, arguments};
}

void Graph::enterBody(Id body) {
  if (mlirOperationIsNull(bodies.at(body).holder))
    throw Error("the body is gone");
  enteredBlocks.push_back(getEntryBlock(bodies[body].holder));
}

void Graph::leaveBody() {
  if (enteredBlocks.empty())
    throw Error("no body has been entered");
  enteredBlocks.pop_back();
}

/// Makes the values of `body` unusable, as they are outside of it.
void Graph::closeBody(const Body &body) {
  MlirBlock block = getEntryBlock(body.holder);
  for (Id id = body.firstValue; id < values.size(); ++id)
    if (!mlirValueIsNull(values[id]) &&
        mlirBlockEqual(getBlock(values[id]), block))
      values[id] = {};
  for (MlirOperation constant : std::exchange(constants, {})) {
    if (mlirBlockEqual(mlirOperationGetBlock(constant), block))
      eraseIfUnused(constant);
    else
      constants.push_back(constant);
  }
  lastOp = {};
}

void Graph::dropBody(Id id) {
  Body &body = bodies.at(id);
  if (mlirOperationIsNull(body.holder))
    return;
  closeBody(body);
  mlirOperationDestroy(std::exchange(body.holder, {}));
}

nb::tuple Graph::addRegionOp(std::string_view name,
                             const std::vector<std::vector<Id>> &operands,
                             const nb::dict &attributes, const nb::dict &titles,
                             const std::vector<TypeSpec> &specs,
                             const std::vector<Ending> &endings) {
  MlirOperationState state =
      mlirOperationStateGet(toRef(name), getLocation(titles));
  std::vector<MlirValue> inputs;
  std::vector<int32_t> segments;
  for (const std::vector<Id> &group : operands) {
    for (MlirValue value : lookUp(group))
      inputs.push_back(value);
    segments.push_back(int32_t(group.size()));
  }
  std::vector<MlirNamedAttribute> clauses = makeAttributes(attributes);
  if (segments.size() > 1)
    clauses.push_back(mlirNamedAttributeGet(
        mlirIdentifierGet(context->handle, toRef("operandSegmentSizes")),
        mlirDenseI32ArrayGet(context->handle, count(segments),
                             segments.data())));
  std::vector<MlirType> types;
  types.reserve(specs.size());
  for (const TypeSpec &spec : specs)
    types.push_back(makeType(spec));

  for (const auto &[body, terminator, yielded] : endings) {
    std::vector<MlirValue> returned = lookUp(yielded);
    MlirOperationState end = mlirOperationStateGet(toRef(terminator), location);
    mlirOperationStateAddOperands(&end, count(returned), returned.data());
    enterBody(body);
    append(end);
    leaveBody();
  }
  for (const auto &[id, terminator, yielded] : endings) {
    Body &body = bodies[id];
    closeBody(body);
    MlirRegion region = mlirRegionCreate();
    mlirRegionTakeBody(region, mlirOperationGetRegion(body.holder, 0));
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
  }
  mlirOperationStateAddOperands(&state, count(inputs), inputs.data());
  mlirOperationStateAddAttributes(&state, count(clauses), clauses.data());
  mlirOperationStateAddResults(&state, count(types), types.data());
  MlirOperation op = append(state);
  for (const auto &[id, terminator, yielded] : endings)
    mlirOperationDestroy(std::exchange(bodies[id].holder, {}));

  auto [isValid, diagnostics] = collectDiagnostics([&] {
    return mlirOperationVerify(op) ? mlirLogicalResultSuccess()
                                   : mlirLogicalResultFailure();
  });
  if (!isValid) {
    mlirOperationDestroy(op);
    return nb::make_tuple(nb::none(), diagnostics);
  }
  std::vector<MlirValue> results;
  results.reserve(types.size());
  for (intptr_t i = 0; i < count(types); ++i)
    results.push_back(mlirOperationGetResult(op, i));
  return nb::make_tuple(rememberAll(results), diagnostics);
}

nb::tuple Graph::merge(std::string_view name, Id first, Id second,
                       const nb::dict &titles, bool strict) {
  std::vector<MlirValue> pair = lookUp({first, second});
  std::optional<Problem> problem;
  MlirType type = namedMergeTypes(getLocation(titles), toRef(name), pair[0],
                                  pair[1], strict, Problem::keep, &problem);
  return nb::make_tuple(mlirTypeIsNull(type) ? Names()
                                             : std::get<Names>(describe(type)),
                        problem);
}

void python::bindRegions(nb::class_<Graph> &graph) {
  graph.def("add_body", &Graph::addBody)
      .def("enter_body", &Graph::enterBody)
      .def("leave_body", &Graph::leaveBody)
      .def("drop_body", &Graph::dropBody)
      .def("add_region_op", &Graph::addRegionOp)
      .def("merge", &Graph::merge);
}
