// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The flow of names through a module.

#ifndef NAMED_ANALYSIS_NAMEANALYSIS_H
#define NAMED_ANALYSIS_NAMEANALYSIS_H

#include "named/Analysis/Warnings.h"
#include "named/Rules/Errors.h"

#include "mlir/IR/BuiltinOps.h"

#include <memory>

namespace mlir::named {

namespace detail {
struct Instance;
struct Program;
} // namespace detail

/// The most distinct tuples of argument names that a function may be called
/// with.
constexpr unsigned kMaxInstances = 256;

/// The deepest nesting of regions that the analysis follows.
constexpr unsigned kMaxRegionDepth = 1000;

/// What axis inference has found, with its places in the source.
struct ReportedFinding {
  struct Note {
    enum Kind : uint8_t { Framework, Caller, Cause, Repair };
    Kind kind;
    std::optional<Location> loc;
    std::string text;
  };

  /// Nothing for a demand of strict mode.
  std::optional<Warning> rule;
  bool isError;
  Operation *op;
  /// The line that the user wrote.
  Location loc;
  /// The path of modules that the locations name, as "encoder/attention".
  std::string scope;
  std::string message;
  SmallVector<Note, 0> notes = {};
};

struct AnalysisOptions {
  bool strict = false;
  /// Paths of files with operator schemas, beside those in the module.
  SmallVector<std::string, 0> schemaFiles = {};
  /// Names whose points never meet. Each must be in the module.
  SmallVector<std::string, 0> independent = {};
  SmallVector<Warning, 0> disabled = {};
  bool fatalWarnings = false;
  /// If set, this gets the findings of axis inference in place of diagnostics.
  std::function<void(const ReportedFinding &)> report = nullptr;

  /// Disables the warning `name`. If there is none, fails with an error at
  /// `loc`.
  LogicalResult disable(StringRef name, Location loc);
  bool isDisabled(Warning warning) const {
    return llvm::is_contained(disabled, warning);
  }
  bool areWarningsFatal() const { return strict || fatalWarnings; }
};

/// How far names reach in one function, and in what it calls.
struct Coverage {
  Operation *function;
  /// Of the dimensions over size 1 of the values that depend on named ones.
  size_t numNamed = 0, numDims = 0;
  /// The ops that passed on no name, each with the line that the user wrote.
  SmallVector<std::pair<Operation *, Location>, 0> losses = {};
};

/// The names in one body, for one tuple of argument names. A body is a
/// function, or the module itself less its functions.
class BodyNames {
public:
  explicit BodyNames(const detail::Instance *instance) : instance(instance) {}

  Operation *getBody() const;

  /// The place of this among `NameAnalysis::getNames(getBody())`.
  unsigned getIndex() const;

  /// The dimensions of a value of this body, with the names of typing. These
  /// decide what a program means.
  Dims getDims(Value value) const;
  /// The names that a type could write for it: those of typing that axis
  /// inference does not dispute, and those that only inference finds.
  Dims getInferredDims(Value value) const;
  /// All that inference knows of it, as in `[batch, (head depth), *]`; once for
  /// each way in which calls differ.
  SmallVector<std::string, 1> describe(Value value) const;
  /// The same for each dimension, in the first call; empty if nothing is known.
  SmallVector<std::string, 4> describeDims(Value value) const;
  /// Whether `value` depends on data with names, and not on weights alone.
  bool dependsOnData(Value value) const;
  SmallVector<Dims, 2> getOperandDims(Operation *op) const;
  /// The dimensions of a result of this body, which must be a function.
  Dims getResultDims(unsigned result) const;

  /// What the rule of `op`, one of `NameAnalysis::getOps` but not a plain call
  /// or a scan, gives for its operands.
  RuleOr<Signature> getSignature(Operation *op) const;

  /// The names in the function that `op` calls, if it is a call that resolves.
  std::optional<BodyNames> getCallee(Operation *op) const;

private:
  const detail::Instance *instance;
};

/// The names of every value in a module. It is valid until ops or values are
/// added or removed.
///
/// A function that the module calls is checked under its callers' names, and
/// any other under its own.
class NameAnalysis {
public:
  /// Reports each independent mistake once, and fails if there is one. The
  /// context needs the models of `registerSignatureModels`.
  static FailureOr<NameAnalysis> run(ModuleOp module,
                                     const AnalysisOptions &options = {});

  /// Reports as `run` does, but fails only if the module cannot be followed.
  /// After a mistake, values may lack names.
  static FailureOr<NameAnalysis> solve(ModuleOp module,
                                       const AnalysisOptions &options = {});
  bool hasMistakes() const;
  const AnalysisOptions &getOptions() const;
  /// The ops that have an error or a warning. That is at the user's line, which
  /// need not be the op's location.
  ArrayRef<Operation *> getReportedOps() const;
  /// One entry for each public function with a body.
  SmallVector<Coverage, 0> getCoverage() const;

  NameAnalysis(NameAnalysis &&) noexcept;
  NameAnalysis &operator=(NameAnalysis &&) noexcept;
  ~NameAnalysis();

  /// The module, then its functions.
  SmallVector<Operation *> getBodies() const;

  /// One entry for each distinct tuple of argument names. That for the
  /// function's own names, if it is checked under them, is the first.
  SmallVector<BodyNames, 1> getNames(Operation *body) const;

  /// The ranked tensors of `body`.
  SmallVector<Value> getTensors(Operation *body) const;

  /// The ops of `body` that have a rule, are calls that resolve, or are scans.
  SmallVector<Operation *> getOps(Operation *body) const;

  /// Calls `visit` for each operand in `body` that control flow forwards, with
  /// each block argument or result that it may become.
  void forEachEdge(Operation *body,
                   function_ref<void(OpOperand &, Value)> visit) const;

  /// Whether something other than a call refers to `function`.
  bool isAddressTaken(Operation *function) const;

private:
  explicit NameAnalysis(std::unique_ptr<detail::Program> program);

  std::unique_ptr<detail::Program> program;
};

/// A mistake that no op shows by itself.
struct InferredMistake {
  Operation *op;
  Explanation explanation;
  /// For each culprit, the op that last changed that dimension.
  SmallVector<Operation *, 2> causes;
};

/// What axis inference finds in `module`, without reporting it. Fails as
/// `NameAnalysis::solve` does.
FailureOr<SmallVector<InferredMistake, 0>>
findInferredMistakes(ModuleOp module);

/// Adds the rules of other dialects' ops to `registry`. It is defined by the
/// library of lib/Models, which Named::Analysis brings.
void registerSignatureModels(DialectRegistry &registry);

} // namespace mlir::named

#endif // NAMED_ANALYSIS_NAMEANALYSIS_H
