// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One function under construction, through the C API.

#ifndef NAMED_PYTHON_NATIVE_GRAPH_H
#define NAMED_PYTHON_NATIVE_GRAPH_H

#include "Bindings.h"
#include "named-c/Analysis.h"
#include "named-c/Operators.h"

#include "mlir-c/Pass.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

namespace mlir::named::python {

/// A context, and what is kept for as long. It is used only under the GIL.
class Context {
public:
  /// MLIR never frees a type or an attribute, so this moves on to a new context
  /// every so many calls.
  static std::shared_ptr<Context> acquire();

  Context();
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context();

  /// The first error diagnostic since the last call, as an exception.
  Error takeError();
  void eraseNames(MlirOperation module);

  const MlirContext handle;

private:
  std::string error;
  MlirPassManager erasure = {};
};

using Sizes = std::vector<std::optional<int64_t>>;
using Names = std::vector<std::optional<std::string>>;
/// The element type, the sizes (None if dynamic) and the names. A number has no
/// sizes.
using TypeSpec = std::tuple<std::string, std::optional<Sizes>, Names>;

TypeSpec describe(MlirType type);
/// The file and the line.
nanobind::tuple describe(MlirLocation location);

template <typename T>
intptr_t count(const std::vector<T> &items) {
  return intptr_t(items.size());
}

/// A `NamedProblem`, kept past its callback.
struct Problem {
  explicit Problem(NamedProblem problem);

  /// A `NamedProblemCallback` for the `std::optional<Problem>` at `kept`.
  static void keep(NamedProblem problem, void *kept);

  std::string message;
  bool isWarning, isOutOfRange;
  std::vector<std::tuple<intptr_t, intptr_t>> culprits;
  std::optional<intptr_t> operand;
  std::vector<std::string> hints;
};

class SchemaRule;

/// Python refers to a value by its number, in order of creation.
class Graph {
public:
  using Id = size_t;
  using Line = std::pair<std::string_view, unsigned>;

  /// A graph that is only to be checked has a context of its own, which allows
  /// unregistered ops.
  Graph(std::string_view name, bool isForCheck);
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;
  ~Graph();

  /// Sets the location of what is added from here on.
  void moveTo(std::string_view file, unsigned line);

  /// The same for a stack of lines, the innermost first, under a name such as
  /// "encoder/reshape".
  void moveToStack(std::string_view name, const std::vector<Line> &lines);

  Id addArgument(const TypeSpec &type);
  Id addConstant(nanobind::handle number, std::string_view type);
  /// An upstream op on numbers.
  Id addScalarOp(std::string_view name, const std::vector<Id> &operands,
                 std::string_view type);
  /// Returns the results, which are none after an error, and the problem.
  nanobind::tuple addOp(std::string_view name, const std::vector<Id> &operands,
                        const std::vector<Id> &extents,
                        const nanobind::dict &attributes,
                        const nanobind::dict &titles,
                        const std::optional<TypeSpec> &resultType,
                        bool withIndices, bool strict);

  /// A slot of a schema, and a value or None.
  using Slotted = std::vector<std::pair<intptr_t, std::optional<Id>>>;
  /// Returns the names of the operands and the results, which are none after an
  /// error, and the problem.
  nanobind::tuple checkCall(const SchemaRule &rule, const Slotted &operands,
                            const Slotted &results,
                            const nanobind::dict &attributes, bool strict,
                            bool addChecks);
  /// Calls the function of the MLIR text `program`, which is added once.
  std::vector<std::pair<Id, TypeSpec>> addCall(const std::string &program,
                                               std::string_view name,
                                               const std::vector<Id> &operands);

  /// A value and its type for each gradient, or None; and the diagnostics.
  nanobind::tuple addGradients(const std::vector<Id> &outputs,
                               const std::optional<std::vector<Id>> &seeds,
                               const std::vector<Id> &inputs);
  /// Whether each input is connected to an output.
  std::vector<bool> findConnected(const std::vector<Id> &outputs,
                                  const std::vector<Id> &inputs);
  nanobind::object addExamples(const std::vector<Id> &batches,
                               std::string_view name);
  /// Returns as `addGradients`. Afterwards, no tensor that followed from the
  /// examples can be used.
  nanobind::tuple batchExamples(const std::vector<Id> &examples,
                                std::string_view name,
                                const std::vector<Id> &outputs);
  /// Does nothing if they are gone.
  void discardExamples(const std::vector<Id> &examples);
  /// The dimensions that are parts, or None; and the diagnostics.
  nanobind::tuple shard(std::string_view name, uint32_t ranks);

  std::string getCommonType(const std::vector<Id> &ids) const;
  /// The strides and the offset of the last `addOp`, if it can be a view.
  nanobind::object getViewLayout(const std::vector<int64_t> &strides) const;

  void finish(const std::vector<Id> &results);
  /// For each mistake that depends on earlier ops: the problem, and the file
  /// and line of its op and then of the cause of each culprit.
  nanobind::list checkHistory() const;
  /// Equal for finished graphs that differ only in the order of their ops.
  int64_t getFingerprint() const;
  nanobind::str getText(bool withLocations) const;
  nanobind::bytes getBytecode(bool eraseNames);

  // For loops and branches (Regions.cpp).

  /// Returns the body and its arguments.
  std::pair<Id, std::vector<Id>> addBody(const std::vector<TypeSpec> &specs);

  /// Ops go into the last body that has been entered and not left.
  void enterBody(Id body);
  void leaveBody();

  /// Does nothing if an op has taken it.
  void dropBody(Id id);

  /// A body, its terminator and the operands of that.
  using Ending = std::tuple<Id, std::string_view, std::vector<Id>>;

  /// Takes the bodies as the op's regions; their values can no longer be used.
  /// The operands come in the op's groups. Returns as `addGradients`.
  nanobind::tuple addRegionOp(std::string_view name,
                              const std::vector<std::vector<Id>> &operands,
                              const nanobind::dict &attributes,
                              const nanobind::dict &titles,
                              const std::vector<TypeSpec> &specs,
                              const std::vector<Ending> &endings);

  /// The names of a tensor that the op `name` makes of either of two, and the
  /// problem.
  nanobind::tuple merge(std::string_view name, Id first, Id second,
                        const nanobind::dict &titles, bool strict);

  // For `nm.check` (Analysis.cpp).

  /// An op of a dialect that we do not know.
  std::vector<Id> addForeignOp(std::string_view name,
                               const std::vector<Id> &operands,
                               const std::vector<TypeSpec> &types,
                               const nanobind::dict &attributes);
  /// Adds attributes to the op that gives `value`.
  void setAttributes(Id value, const nanobind::dict &attributes);
  /// Replaces the graph by the module `text`, whose function is `main`. Returns
  /// the location's name, the operands and the results of each op that runs.
  nanobind::list parse(std::string_view text);
  /// Gives the last arguments their paths and attributes, and the last results
  /// their attributes. Returns both.
  std::vector<Id> declare(
      const std::vector<std::pair<std::string_view, nanobind::dict>> &arguments,
      const std::vector<nanobind::dict> &results,
      const nanobind::dict &moduleAttributes);
  /// Sets the rules that are not reported at these lines.
  void ignore(const std::vector<std::pair<std::string_view, Line>> &rules);
  /// Returns the findings, the coverage and the losses.
  nanobind::tuple analyze(const std::vector<std::string_view> &independent,
                          const std::vector<std::string_view> &disabled);
  /// The names of `value` in the last analysis, its sizes, and whether it
  /// depends on data.
  nanobind::tuple describeValue(Id value) const;

private:
  struct Body {
    /// Null once it is gone.
    MlirOperation holder;
    Id firstValue;
  };

  void closeBody(const Body &body);
  static void eraseIfUnused(MlirOperation constant);

  /// The present location, with what messages call an op and its operands.
  MlirLocation getLocation(const nanobind::dict &titles) const;

  /// Runs `step`. Returns whether it succeeded, and for each diagnostic its
  /// message and place.
  std::pair<bool, nanobind::list>
  collectDiagnostics(const std::function<MlirLogicalResult()> &step) const;

  Id remember(MlirValue value);
  /// Marks `next` as Python's, and makes it that of the next ops.
  void moveTo(MlirLocation next);
  nanobind::object rememberAll(const std::vector<MlirValue> &results);
  std::vector<MlirValue> lookUp(const std::vector<Id> &ids) const;
  MlirOperation append(MlirOperationState &state);
  MlirBlock getBody() const;
  MlirType makeType(const TypeSpec &spec);
  MlirAttribute makeAttribute(nanobind::handle value) const;
  std::vector<MlirNamedAttribute>
  makeAttributes(const nanobind::dict &attributes) const;

  std::shared_ptr<Context> context;
  /// The user's line, and the same marked as Python's.
  MlirLocation place, location;
  MlirModule module;
  MlirOperation function;
  MlirOperation lastOp = {};
  NamedAnalysis analysis = {};
  std::vector<MlirValue> values;
  std::vector<MlirOperation> constants;
  std::vector<Body> bodies;
  std::vector<MlirBlock> enteredBlocks;
  std::map<std::string, MlirOperation> imports;
  bool isFinished = false;
};

void bindAnalysis(nanobind::module_ &module, nanobind::class_<Graph> &graph);
void bindOperators(nanobind::module_ &module, nanobind::class_<Graph> &graph);
void bindRegions(nanobind::class_<Graph> &graph);
void bindTransforms(nanobind::class_<Graph> &graph);

} // namespace mlir::named::python

#endif // NAMED_PYTHON_NATIVE_GRAPH_H
