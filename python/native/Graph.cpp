// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Graph.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <array>

namespace nb = nanobind;
using namespace mlir::named;
using namespace mlir::named::python;

//===----------------------------------------------------------------------===//
// From MLIR to Python
//===----------------------------------------------------------------------===//

static std::string print(MlirType type) {
  std::string text;
  mlirTypePrint(type, appendTo, &text);
  return text;
}

TypeSpec python::describe(MlirType type) {
  if (!mlirTypeIsARankedTensor(type))
    return {print(type), std::nullopt, {}};
  Sizes sizes(mlirShapedTypeGetRank(type));
  Names names(sizes.size());
  MlirAttribute dims = mlirRankedTensorTypeGetEncoding(type);
  for (intptr_t dim = 0; dim < count(sizes); ++dim) {
    if (!mlirShapedTypeIsDynamicDim(type, dim))
      sizes[dim] = mlirShapedTypeGetDimSize(type, dim);
    if (!namedAttributeIsADims(dims))
      continue;
    if (MlirStringRef name = namedDimsAttrGetName(dims, dim); name.length)
      names[dim].emplace(name.data, name.length);
  }
  return {print(mlirShapedTypeGetElementType(type)), sizes, names};
}

nb::tuple python::describe(MlirLocation location) {
  if (mlirLocationIsAName(location))
    return describe(mlirLocationNameGetChildLoc(location));
  if (mlirLocationIsAFused(location)) {
    std::vector<MlirLocation> parts(mlirLocationFusedGetNumLocations(location));
    mlirLocationFusedGetLocations(location, parts.data());
    if (!parts.empty())
      return describe(parts.front());
  }
  if (!mlirLocationIsAFileLineColRange(location))
    return nb::make_tuple("<unknown>", 0);
  return nb::make_tuple(toPython(mlirIdentifierStr(
                            mlirLocationFileLineColRangeGetFilename(location))),
                        mlirLocationFileLineColRangeGetStartLine(location));
}

Problem::Problem(NamedProblem problem)
    : isWarning(namedProblemIsWarning(problem)),
      isOutOfRange(namedProblemIsOutOfRange(problem)) {
  appendTo(namedProblemGetMessage(problem), &message);
  for (intptr_t i = 0; i < namedProblemGetNumCulprits(problem); ++i) {
    NamedOperandDim culprit = namedProblemGetCulprit(problem, i);
    culprits.emplace_back(culprit.operand, culprit.dim);
  }
  for (intptr_t i = 0; i < namedProblemGetNumHints(problem); ++i)
    appendTo(namedProblemGetHint(problem, i), &hints.emplace_back());
  if (intptr_t index = namedProblemGetOperand(problem); index >= 0)
    operand = index;
}

void Problem::keep(NamedProblem problem, void *kept) {
  static_cast<std::optional<Problem> *>(kept)->emplace(problem);
}

/// For each dimension of a result, the operand dimension that it has its name
/// from, or None.
static nb::list findSources(MlirOperation op, intptr_t result) {
  nb::list sources;
  MlirType type = mlirValueGetType(mlirOperationGetResult(op, result));
  if (!mlirTypeIsARankedTensor(type))
    return sources;
  for (intptr_t dim = 0; dim < mlirShapedTypeGetRank(type); ++dim) {
    NamedOperandDim source;
    if (namedOperationGetNameSource(op, result, dim, &source))
      sources.append(nb::make_tuple(source.operand, source.dim));
    else
      sources.append(nb::none());
  }
  return sources;
}

//===----------------------------------------------------------------------===//
// From Python to MLIR
//===----------------------------------------------------------------------===//

static int64_t toInteger(nb::handle value) {
  int64_t integer = 0;
  if (!nb::try_cast(value, integer))
    throw Error("an integer does not fit 64 bits");
  return integer;
}

static MlirNamedAttribute withName(std::string_view name, MlirAttribute value) {
  return mlirNamedAttributeGet(
      mlirIdentifierGet(mlirAttributeGetContext(value), toRef(name)), value);
}

MlirType Graph::makeType(const TypeSpec &spec) {
  const auto &[name, sizes, names] = spec;
  MlirType element = mlirTypeParseGet(context->handle, toRef(name));
  if (mlirTypeIsNull(element))
    throw context->takeError();
  if (!sizes)
    return element;

  std::vector<int64_t> shape;
  for (std::optional<int64_t> size : *sizes) {
    if (size && *size < 0)
      throw Error("a size must be 0 or more, not " + std::to_string(*size));
    shape.push_back(size.value_or(mlirShapedTypeGetDynamicSize()));
  }
  std::vector<MlirStringRef> entries;
  bool hasEncoding = names.size() != shape.size();
  for (const std::optional<std::string> &entry : names) {
    entries.push_back(entry ? toRef(*entry) : toRef(""));
    hasEncoding |= entry.has_value();
  }
  MlirAttribute dims = {};
  if (hasEncoding) {
    dims = namedDimsAttrGetChecked(location, count(entries), entries.data());
    if (mlirAttributeIsNull(dims))
      throw context->takeError();
  }
  return mlirRankedTensorTypeGet(count(shape), shape.data(), element, dims);
}

/// True is a unit, a tuple an array, and a list a dense array of i64.
MlirAttribute Graph::makeAttribute(nb::handle value) const {
  MlirContext handle = context->handle;
  if (value.is(Py_True))
    return mlirUnitAttrGet(handle);
  if (nb::isinstance<nb::str>(value))
    return mlirStringAttrGet(handle, toRef(nb::cast<std::string_view>(value)));
  if (nb::isinstance<nb::float_>(value))
    return mlirFloatAttrDoubleGet(handle, mlirF64TypeGet(handle),
                                  nb::cast<double>(value));
  if (nb::isinstance<nb::list>(value)) {
    std::vector<int64_t> integers;
    for (nb::handle item : value)
      integers.push_back(toInteger(item));
    return mlirDenseI64ArrayGet(handle, count(integers), integers.data());
  }
  if (nb::isinstance<nb::dict>(value)) {
    std::vector<MlirNamedAttribute> entries =
        makeAttributes(nb::cast<nb::dict>(value));
    return mlirDictionaryAttrGet(handle, count(entries), entries.data());
  }
  if (nb::isinstance<nb::tuple>(value)) {
    std::vector<MlirAttribute> items;
    for (nb::handle item : value)
      items.push_back(makeAttribute(item));
    return mlirArrayAttrGet(handle, count(items), items.data());
  }
  return mlirIntegerAttrGet(mlirIntegerTypeGet(handle, 64), toInteger(value));
}

std::vector<MlirNamedAttribute>
Graph::makeAttributes(const nb::dict &attributes) const {
  std::vector<MlirNamedAttribute> made;
  for (auto [key, value] : attributes)
    made.push_back(
        withName(nb::cast<std::string_view>(key), makeAttribute(value)));
  return made;
}

//===----------------------------------------------------------------------===//
// Graph
//===----------------------------------------------------------------------===//

/// Marks `place` as Python's, so that messages use Python's terms. `titles` are
/// the further entries that named/Rules/Wording.h describes.
static MlirLocation markAsPython(MlirLocation place,
                                 std::vector<MlirNamedAttribute> titles = {}) {
  MlirContext context = mlirLocationGetContext(place);
  titles.push_back(withName("python", mlirUnitAttrGet(context)));
  return mlirLocationFusedGet(
      context, 1, &place,
      mlirDictionaryAttrGet(context, count(titles), titles.data()));
}

Graph::Graph(std::string_view name, bool isForCheck)
    : context(isForCheck ? std::make_shared<Context>() : Context::acquire()),
      place(mlirLocationUnknownGet(context->handle)),
      location(markAsPython(place)), module(mlirModuleCreateEmpty(location)) {
  if (isForCheck)
    mlirContextSetAllowUnregisteredDialects(context->handle, true);
  MlirOperationState state =
      mlirOperationStateGet(toRef("func.func"), location);
  MlirNamedAttribute symbol =
      withName("sym_name", mlirStringAttrGet(context->handle, toRef(name)));
  mlirOperationStateAddAttributes(&state, 1, &symbol);
  MlirRegion region = mlirRegionCreate();
  mlirRegionAppendOwnedBlock(region, mlirBlockCreate(0, nullptr, nullptr));
  mlirOperationStateAddOwnedRegions(&state, 1, &region);
  function = mlirOperationCreate(&state);
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), function);
}

Graph::~Graph() {
  namedAnalysisDestroy(analysis);
  mlirModuleDestroy(module);
}

void Graph::moveTo(MlirLocation next) {
  place = next;
  location = markAsPython(place);
}

void Graph::moveTo(std::string_view file, unsigned line) {
  moveTo(mlirLocationFileLineColGet(context->handle, toRef(file), line, 0));
}

MlirBlock Graph::getBody() const {
  if (isFinished)
    throw Error("the function is finished");
  return enteredBlocks.empty() ? getEntryBlock(function) : enteredBlocks.back();
}

MlirLocation Graph::getLocation(const nb::dict &titles) const {
  return markAsPython(place, makeAttributes(titles));
}

/// A constant operand has become a `named.full`.
void Graph::eraseIfUnused(MlirOperation constant) {
  if (mlirOpOperandIsNull(
          mlirValueGetFirstUse(mlirOperationGetResult(constant, 0))))
    mlirOperationDestroy(constant);
}

Graph::Id Graph::remember(MlirValue value) {
  values.push_back(value);
  return values.size() - 1;
}

std::vector<MlirValue> Graph::lookUp(const std::vector<Id> &ids) const {
  std::vector<MlirValue> found;
  found.reserve(ids.size());
  for (Id id : ids) {
    found.push_back(values.at(id));
    if (mlirValueIsNull(found.back()))
      throw Error(
          "a value from the body of a loop or a branch, or for one example, is "
          "used outside of the function "
          "under named_mlir.vmap, scan, cond or while_loop; return it instead");
  }
  return found;
}

MlirOperation Graph::append(MlirOperationState &state) {
  MlirOperation op = mlirOperationCreate(&state);
  mlirBlockAppendOwnedOperation(getBody(), op);
  return op;
}

Graph::Id Graph::addArgument(const TypeSpec &type) {
  if (isFinished)
    throw Error("the function is finished");
  return remember(
      mlirBlockAddArgument(getEntryBlock(function), makeType(type), location));
}

Graph::Id Graph::addConstant(nb::handle number, std::string_view name) {
  MlirType type = makeType({std::string(name), std::nullopt, {}});
  MlirNamedAttribute value =
      withName("value", mlirTypeIsAFloat(type)
                            ? mlirFloatAttrDoubleGet(context->handle, type,
                                                     nb::cast<double>(number))
                            : mlirIntegerAttrGet(type, toInteger(number)));
  MlirOperationState state =
      mlirOperationStateGet(toRef("arith.constant"), location);
  mlirOperationStateAddAttributes(&state, 1, &value);
  mlirOperationStateAddResults(&state, 1, &type);
  constants.push_back(append(state));
  return remember(mlirOperationGetResult(constants.back(), 0));
}

Graph::Id Graph::addScalarOp(std::string_view name,
                             const std::vector<Id> &operands,
                             std::string_view typeName) {
  MlirType type = makeType({std::string(typeName), std::nullopt, {}});
  std::vector<MlirValue> inputs = lookUp(operands);
  MlirOperationState state = mlirOperationStateGet(toRef(name), location);
  mlirOperationStateAddOperands(&state, count(inputs), inputs.data());
  mlirOperationStateAddResults(&state, 1, &type);
  return remember(mlirOperationGetResult(append(state), 0));
}

nb::tuple Graph::addOp(std::string_view name, const std::vector<Id> &operands,
                       const std::vector<Id> &extents,
                       const nb::dict &attributes, const nb::dict &titles,
                       const std::optional<TypeSpec> &resultType,
                       bool withIndices, bool strict) {
  std::vector<MlirValue> inputs = lookUp(operands), integers = lookUp(extents);
  std::vector<MlirNamedAttribute> clauses = makeAttributes(attributes);
  std::optional<Problem> problem;
  NamedOpRequest request = {sizeof(NamedOpRequest),
                            toRef(name),
                            getLocation(titles),
                            count(inputs),
                            inputs.data(),
                            count(integers),
                            integers.data(),
                            count(clauses),
                            clauses.data(),
                            resultType ? makeType(*resultType) : MlirType{},
                            withIndices,
                            strict,
                            Problem::keep,
                            &problem};
  std::array<MlirValue, 2> outputs;
  lastOp = namedBlockAppendOp(getBody(), &request, outputs.data());

  nb::list results;
  if (!mlirOperationIsNull(lastOp))
    for (intptr_t i = 0; i < mlirOperationGetNumResults(lastOp); ++i)
      results.append(nb::make_tuple(remember(outputs[i]),
                                    describe(mlirValueGetType(outputs[i])),
                                    findSources(lastOp, i)));
  return nb::make_tuple(results, problem);
}

std::string Graph::getCommonType(const std::vector<Id> &ids) const {
  std::vector<MlirValue> operands = lookUp(ids);
  MlirType type = namedGetCommonType(count(operands), operands.data());
  if (mlirTypeIsNull(type))
    throw Error("the operands have no common element type");
  return print(type);
}

nb::object Graph::getViewLayout(const std::vector<int64_t> &strides) const {
  auto getRank = [](MlirValue value) {
    return mlirShapedTypeGetRank(mlirValueGetType(value));
  };
  if (mlirOperationIsNull(lastOp) ||
      getRank(mlirOperationGetOperand(lastOp, 0)) != count(strides))
    throw Error("the strides are not those of the last op's operand");
  std::vector<int64_t> result(getRank(mlirOperationGetResult(lastOp, 0)));
  int64_t offset = 0;
  if (!namedOperationGetViewLayout(lastOp, strides.data(), result.data(),
                                   &offset))
    return nb::none();
  return nb::make_tuple(result, offset);
}

void Graph::finish(const std::vector<Id> &results) {
  std::vector<MlirValue> returned = lookUp(results);
  MlirOperationState state =
      mlirOperationStateGet(toRef("func.return"), location);
  mlirOperationStateAddOperands(&state, count(returned), returned.data());
  append(state);

  std::vector<MlirType> inputs, outputs;
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(getBody()); ++i)
    inputs.push_back(mlirValueGetType(mlirBlockGetArgument(getBody(), i)));
  outputs.reserve(returned.size());
  for (MlirValue value : returned)
    outputs.push_back(mlirValueGetType(value));
  mlirOperationSetInherentAttributeByName(
      function, toRef("function_type"),
      mlirTypeAttrGet(mlirFunctionTypeGet(context->handle, count(inputs),
                                          inputs.data(), count(outputs),
                                          outputs.data())));

  // Only tensors can still be asked about, and only until names are erased.
  for (MlirValue &value : values)
    if (!mlirValueIsNull(value) &&
        !mlirTypeIsARankedTensor(mlirValueGetType(value)))
      value = {};
  for (MlirOperation constant : constants)
    eraseIfUnused(constant);
  lastOp = {};
  isFinished = true;
}

nb::list Graph::checkHistory() const {
  using Found = std::vector<std::pair<Problem, std::vector<MlirOperation>>>;
  auto keep = [](MlirOperation op, NamedProblem problem,
                 const MlirOperation *causes, void *found) {
    std::vector<MlirOperation> ops{op};
    ops.insert(ops.end(), causes, causes + namedProblemGetNumCulprits(problem));
    static_cast<Found *>(found)->emplace_back(Problem(problem), ops);
  };
  Found found;
  if (mlirLogicalResultIsFailure(namedModuleCheckHistory(module, keep, &found)))
    throw context->takeError();

  nb::list mistakes;
  for (const auto &[problem, ops] : found) {
    nb::list places;
    for (MlirOperation op : ops)
      places.append(describe(mlirOperationGetLocation(op)));
    mistakes.append(nb::make_tuple(problem, places));
  }
  return mistakes;
}

nb::str Graph::getText(bool withLocations) const {
  std::string text;
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsEnableDebugInfo(flags, withLocations,
                                     /*prettyForm=*/false);
  mlirOperationPrintWithFlags(mlirModuleGetOperation(module), flags, appendTo,
                              &text);
  mlirOpPrintingFlagsDestroy(flags);
  return toPython(text);
}

nb::bytes Graph::getBytecode(bool eraseNames) {
  if (!isFinished)
    throw Error("the function is not finished");
  values.clear();
  if (eraseNames)
    context->eraseNames(mlirModuleGetOperation(module));
  std::string bytes;
  mlirOperationWriteBytecode(mlirModuleGetOperation(module), appendTo, &bytes);
  return nb::bytes(bytes.data(), bytes.size());
}

void python::bindGraph(nb::module_ &module) {
  module.attr("DYNAMIC") = mlirShapedTypeGetDynamicSize();
  module.def("is_valid_name", [](std::string_view text) {
    return namedIsValidName(toRef(text));
  });
  module.def("get_summary", [](std::string_view op) {
    return toPython(namedGetOpSummary(Context::acquire()->handle, toRef(op)));
  });

  nb::class_<Problem>(module, "Problem")
      .def_ro("message", &Problem::message)
      .def_ro("is_warning", &Problem::isWarning)
      .def_ro("is_out_of_range", &Problem::isOutOfRange)
      .def_ro("culprits", &Problem::culprits)
      .def_ro("operand", &Problem::operand)
      .def_ro("hints", &Problem::hints);

  nb::class_<Graph> graph(module, "Graph");
  bindAnalysis(module, graph);
  bindOperators(module, graph);
  bindRegions(graph);
  bindTransforms(graph);
  graph
      .def(nb::init<std::string_view, bool>(), nb::arg(),
           nb::arg("for_check") = false)
      .def("move_to",
           nb::overload_cast<std::string_view, unsigned>(&Graph::moveTo))
      .def("add_argument", &Graph::addArgument)
      .def("add_constant", &Graph::addConstant)
      .def("add_scalar_op", &Graph::addScalarOp)
      .def("add_op", &Graph::addOp, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("get_common_type", &Graph::getCommonType)
      .def("get_view_layout", &Graph::getViewLayout)
      .def("finish", &Graph::finish)
      .def("check_history", &Graph::checkHistory)
      .def("get_text", &Graph::getText, nb::arg("with_locations") = false)
      .def("get_bytecode", &Graph::getBytecode);
}
