// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a graph does for `nm.check`.

#include "Graph.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Diagnostics.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace nb = nanobind;
using namespace mlir::named;
using namespace mlir::named::python;

/// The name of a location, as in "encoder/reshape"; empty if it has none.
static std::string_view getName(MlirLocation location) {
  if (mlirLocationIsAFused(location)) {
    std::vector<MlirLocation> parts(mlirLocationFusedGetNumLocations(location));
    mlirLocationFusedGetLocations(location, parts.data());
    location = parts.empty() ? location : parts.back();
  }
  if (!mlirLocationIsAName(location))
    return "";
  std::string_view name =
      toView(mlirIdentifierStr(mlirLocationNameGetName(location)));
  return !name.empty() && name.back() == ':'
             ? getName(mlirLocationNameGetChildLoc(location))
             : name;
}

void Graph::moveToStack(std::string_view name, const std::vector<Line> &lines) {
  MlirLocation stack = mlirLocationUnknownGet(context->handle);
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    MlirLocation own = mlirLocationFileLineColGet(
        context->handle, toRef(line->first), line->second, 0);
    stack = line == lines.rbegin() ? own : mlirLocationCallSiteGet(own, stack);
  }
  moveTo(mlirLocationNameGet(context->handle, toRef(name), stack));
}

std::vector<Graph::Id> Graph::addForeignOp(std::string_view name,
                                           const std::vector<Id> &operands,
                                           const std::vector<TypeSpec> &types,
                                           const nb::dict &attributes) {
  std::vector<MlirValue> inputs = lookUp(operands);
  std::vector<MlirNamedAttribute> made = makeAttributes(attributes);
  std::vector<MlirType> results;
  results.reserve(types.size());
  for (const TypeSpec &type : types)
    results.push_back(makeType(type));
  MlirOperationState state = mlirOperationStateGet(toRef(name), location);
  mlirOperationStateAddOperands(&state, count(inputs), inputs.data());
  mlirOperationStateAddResults(&state, count(results), results.data());
  mlirOperationStateAddAttributes(&state, count(made), made.data());
  MlirOperation op = append(state);
  std::vector<Id> ids(types.size());
  for (intptr_t i = 0; i < count(ids); ++i)
    ids[i] = remember(mlirOperationGetResult(op, i));
  return ids;
}

static void setAll(MlirOperation op,
                   const std::vector<MlirNamedAttribute> &attributes) {
  for (auto [name, value] : attributes)
    mlirOperationSetAttributeByName(op, mlirIdentifierStr(name), value);
}

void Graph::setAttributes(Id value, const nb::dict &attributes) {
  MlirValue result = lookUp({value}).front();
  if (!mlirValueIsAOpResult(result))
    throw Error("the value is an argument");
  setAll(mlirOpResultGetOwner(result), makeAttributes(attributes));
}

nb::list Graph::parse(std::string_view text) {
  MlirModule parsed = mlirModuleCreateParse(context->handle, toRef(text));
  if (mlirModuleIsNull(parsed))
    throw context->takeError();
  std::unique_ptr<void, void (*)(void *)> symbols(
      mlirSymbolTableCreate(mlirModuleGetOperation(parsed)).ptr,
      [](void *table) { mlirSymbolTableDestroy({table}); });
  MlirOperation main = mlirSymbolTableLookup({symbols.get()}, toRef("main"));
  if (mlirOperationIsNull(main) || isFinished || !values.empty()) {
    mlirModuleDestroy(parsed);
    throw Error("an empty graph must parse a module with a function 'main'");
  }
  mlirModuleDestroy(std::exchange(module, parsed));
  function = main;
  isFinished = true;

  std::unordered_map<const void *, Id> ids;
  auto list = [&](auto owner, intptr_t size, auto get) {
    nb::list listed;
    for (intptr_t i = 0; i < size; ++i) {
      MlirValue value = get(owner, i);
      auto [known, isNew] = ids.try_emplace(value.ptr, values.size());
      if (isNew)
        remember(value);
      listed.append(known->second);
    }
    return listed;
  };
  // The names in a function go on from that of its first call.
  nb::list ops;
  std::vector<std::pair<MlirOperation, std::string>> pending{{main, ""}};
  std::unordered_set<const void *> seen{main.ptr};
  while (!pending.empty()) {
    auto next = std::move(pending.back());
    pending.pop_back();
    std::function<void(MlirOperation)> visit = [&](MlirOperation op) {
      std::string name = next.second;
      name += getName(mlirOperationGetLocation(op));
      // The arguments of its regions count as an op's own.
      for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); ++i)
        if (MlirBlock block =
                mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i));
            !mlirBlockIsNull(block))
          ops.append(nb::make_tuple(toPython(name), nb::list(),
                                    list(block, mlirBlockGetNumArguments(block),
                                         mlirBlockGetArgument)));
      ops.append(nb::make_tuple(
          toPython(name),
          list(op, mlirOperationGetNumOperands(op), mlirOperationGetOperand),
          list(op, mlirOperationGetNumResults(op), mlirOperationGetResult)));
      MlirAttribute symbol =
          mlirOperationGetAttributeByName(op, toRef("callee"));
      if (mlirAttributeIsNull(symbol) || !mlirAttributeIsAFlatSymbolRef(symbol))
        return;
      MlirOperation callee = mlirSymbolTableLookup(
          {symbols.get()}, mlirFlatSymbolRefAttrGetValue(symbol));
      if (!mlirOperationIsNull(callee) && seen.insert(callee.ptr).second)
        pending.emplace_back(callee, name + "/");
    };
    mlirOperationWalk(
        next.first,
        [](MlirOperation op, void *visitor) {
          (*static_cast<decltype(visit) *>(visitor))(op);
          return MlirWalkResultAdvance;
        },
        &visit, MlirWalkPreOrder);
  }
  return ops;
}

std::vector<Graph::Id> Graph::declare(
    const std::vector<std::pair<std::string_view, nb::dict>> &arguments,
    const std::vector<nb::dict> &results, const nb::dict &moduleAttributes) {
  MlirBlock body = getEntryBlock(function);
  MlirOperation last = mlirBlockGetTerminator(body);
  if (!isFinished || count(arguments) > mlirBlockGetNumArguments(body) ||
      count(results) > mlirOperationGetNumOperands(last))
    throw Error("the function does not have those arguments and results");
  MlirAttribute none = mlirDictionaryAttrGet(context->handle, 0, nullptr);
  auto setList = [&](std::string_view name, std::vector<MlirAttribute> &all) {
    mlirOperationSetInherentAttributeByName(
        function, toRef(name),
        mlirArrayAttrGet(context->handle, count(all), all.data()));
  };

  std::vector<MlirAttribute> all(
      mlirBlockGetNumArguments(body) - count(arguments), none);
  std::vector<Id> declared;
  for (const auto &[path, attributes] : arguments) {
    declared.push_back(remember(mlirBlockGetArgument(body, count(all))));
    mlirBlockArgumentSetLocation(
        values.back(), mlirLocationNameGet(context->handle, toRef(path), {}));
    all.push_back(makeAttribute(attributes));
  }
  setList("arg_attrs", all);
  all.assign(mlirOperationGetNumOperands(last) - count(results), none);
  for (const nb::dict &attributes : results) {
    declared.push_back(remember(mlirOperationGetOperand(last, count(all))));
    all.push_back(makeAttribute(attributes));
  }
  setList("res_attrs", all);
  setAll(mlirModuleGetOperation(module), makeAttributes(moduleAttributes));
  return declared;
}

void Graph::ignore(
    const std::vector<std::pair<std::string_view, Line>> &rules) {
  std::vector<MlirAttribute> entries;
  entries.reserve(rules.size());
  for (const auto &[rule, line] : rules)
    entries.push_back(mlirLocationGetAttribute(mlirLocationNameGet(
        context->handle, toRef(rule),
        mlirLocationFileLineColGet(context->handle, toRef(line.first),
                                   line.second, 0))));
  mlirOperationSetDiscardableAttributeByName(
      mlirModuleGetOperation(module), toRef("named.ignore"),
      mlirArrayAttrGet(context->handle, count(entries), entries.data()));
}

static void keepFinding(const NamedFinding *finding, void *findings) {
  nb::list notes;
  for (intptr_t i = 0; i < finding->numNotes; ++i) {
    const NamedNote &note = finding->notes[i];
    notes.append(nb::make_tuple(int(note.kind), toPython(note.text),
                                describe(note.location)));
  }
  static_cast<nb::list *>(findings)->append(nb::make_tuple(
      finding->isError, toPython(finding->rule), toPython(finding->message),
      describe(finding->location), toPython(finding->scope), notes));
}

/// Typing warns only of a sum over different names.
static MlirLogicalResult keepWarning(MlirDiagnostic diagnostic,
                                     void *findings) {
  if (mlirDiagnosticGetSeverity(diagnostic) != MlirDiagnosticWarning)
    return mlirLogicalResultFailure();
  std::string message;
  mlirDiagnosticPrint(diagnostic, appendTo, &message);
  NamedFinding finding{false,          toRef("clash"),
                       toRef(message), mlirDiagnosticGetLocation(diagnostic),
                       toRef(""),      0,
                       nullptr};
  keepFinding(&finding, findings);
  return mlirLogicalResultSuccess();
}

static void keepLoss(MlirOperation op, MlirLocation location, void *losses) {
  static_cast<nb::list *>(losses)->append(nb::make_tuple(
      toPython(mlirIdentifierStr(mlirOperationGetName(op))),
      toPython(getName(mlirOperationGetLocation(op))), describe(location)));
}

nb::tuple Graph::analyze(const std::vector<std::string_view> &independent,
                         const std::vector<std::string_view> &disabled) {
  if (!isFinished || !mlirOperationVerify(mlirModuleGetOperation(module)))
    throw context->takeError();
  auto toRefs = [](const std::vector<std::string_view> &texts) {
    std::vector<MlirStringRef> refs(texts.size());
    std::transform(texts.begin(), texts.end(), refs.begin(), toRef);
    return refs;
  };
  std::vector<MlirStringRef> names = toRefs(independent),
                             rules = toRefs(disabled);
  nb::list findings, losses;
  NamedAnalysisOptions options{sizeof(options), count(names), names.data(),
                               count(rules),    rules.data(), keepFinding,
                               &findings};
  namedAnalysisDestroy(std::exchange(analysis, {}));
  MlirDiagnosticHandlerID handler = mlirContextAttachDiagnosticHandler(
      context->handle, keepWarning, &findings, nullptr);
  analysis = namedAnalysisCreate(module, &options);
  mlirContextDetachDiagnosticHandler(context->handle, handler);
  if (namedAnalysisIsNull(analysis))
    throw context->takeError();
  double coverage = namedAnalysisGetCoverage(analysis, keepLoss, &losses);
  return nb::make_tuple(findings, coverage, losses);
}

nb::tuple Graph::describeValue(Id value) const {
  MlirValue own = lookUp({value}).front();
  if (namedAnalysisIsNull(analysis))
    throw Error("the function has not been analysed");
  Names names;
  bool isData = namedAnalysisDescribe(
      analysis, own,
      [](MlirStringRef text, void *all) {
        auto &name = static_cast<Names *>(all)->emplace_back();
        if (text.length)
          name = toView(text);
      },
      &names);
  return nb::make_tuple(names, std::get<1>(describe(mlirValueGetType(own))),
                        isData);
}

/// Returns whether `text` fits `shape`, and its full form or else the reason.
/// `sizes` gives the sizes of names, and gets those of new ones.
static nb::tuple resolveSpec(std::string_view text,
                             const std::vector<int64_t> &shape,
                             nb::dict sizes) {
  struct State {
    nb::dict &sizes;
    std::string answer;
  } state{sizes, {}};
  NamedSpecCallbacks callbacks{
      [](MlirStringRef name, void *own) {
        int64_t size = -1;
        nb::try_cast(
            static_cast<State *>(own)->sizes.get(toPython(name), nb::none()),
            size);
        return size;
      },
      [](MlirStringRef name, int64_t size, void *own) {
        nb::dict &known = static_cast<State *>(own)->sizes;
        if (nb::str key = toPython(name); !known.contains(key))
          known[key] = size;
      },
      [](MlirStringRef part, void *own) {
        appendTo(part, &static_cast<State *>(own)->answer);
      },
      &state};
  bool fits = mlirLogicalResultIsSuccess(
      namedSpecResolve(toRef(text), count(shape), shape.data(), callbacks));
  return nb::make_tuple(fits, toPython(state.answer));
}

void python::bindAnalysis(nb::module_ &module, nb::class_<Graph> &graph) {
  module.def("resolve_spec", resolveSpec);
  module.def("list_warnings", [] {
    std::vector<std::string_view> names;
    while (namedGetWarningName(count(names)).length)
      names.push_back(toView(namedGetWarningName(count(names))));
    return names;
  });
  graph.def("move_to_stack", &Graph::moveToStack)
      .def("add_foreign_op", &Graph::addForeignOp)
      .def("set_attributes", &Graph::setAttributes)
      .def("parse", &Graph::parse)
      .def("declare", &Graph::declare)
      .def("ignore", &Graph::ignore)
      .def("analyze", &Graph::analyze)
      .def("describe_value", &Graph::describeValue);
}
