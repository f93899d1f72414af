// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A module as the analysis sees it: flat lists of steps over numbered
// dimensions. Nothing that follows calls recurses, so call graphs may be deep.

#ifndef NAMED_LIB_ANALYSIS_PROGRAM_H
#define NAMED_LIB_ANALYSIS_PROGRAM_H

#include "RuleBook.h"
#include "named/Analysis/NameAnalysis.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "llvm/ADT/SetVector.h"

#include <deque>

namespace mlir::named::detail {

/// What is known of the name of one dimension.
struct Label {
  StringAttr name;
  /// The value that first had the name. Null if the name is the caller's, or is
  /// written on a result of the function.
  Value origin;
  /// For a name that is the caller's, its place among the argument labels.
  std::optional<unsigned> passedAs = std::nullopt;
};

/// Gives `target` each name of `source` for which it has room: the dimension is
/// unnamed, and no other has that name. Returns whether it gained one.
/// A name that the type of `owner` only repeats takes its origin from `source`.
bool mergeLabels(MutableArrayRef<Label> target, ArrayRef<Label> source,
                 Value owner = nullptr);

/// The sizes of `type` with the names of `labels`.
Dims toDims(Type type, ArrayRef<Label> labels);

struct Body;

struct Step {
  enum Kind : uint8_t {
    /// `op` has a rule. A call may have one too.
    Apply,
    /// `op` is the call `Body::callees[index]`.
    Call,
    /// Control flow in or around `op` feeds `Body::joins[index]`.
    Join,
    /// `op` returns from the function.
    Return,
    /// `op` has no rule for its operand `index`.
    Opaque,
    /// The steps from `index` on form a cycle, which ends here.
    Repeat,
  };

  Operation *op;
  Kind kind;
  unsigned index = 0;
};

/// A block argument or result that takes its value from one of several places.
struct Join {
  Value target;
  SmallVector<OpOperand *, 2> sources;
  /// Whether a source comes after the target, as in a loop.
  bool isCarried;
};

struct Body {
  Operation *op = nullptr;
  std::vector<Step> steps;
  std::vector<Join> joins;
  SmallVector<Body *, 1> callees;

  /// The names that are written: for the arguments, the results and then the
  /// other values.
  std::vector<Label> written;
  /// Where the labels of each argument, then each result, start; then the end.
  SmallVector<unsigned> boundary{0};
  unsigned numArguments = 0;

  bool isDeclaration = false;
  bool isAddressTaken = false;

  /// All instances, and those that are reachable under the final names.
  SmallVector<Instance *, 1> instances, live;

  /// The labels of argument or, from `numArguments` on, result `index`.
  template <typename Labels>
  auto slice(Labels &labels, unsigned index) const {
    using Element = std::remove_reference_t<decltype(*labels.data())>;
    using Slice = std::conditional_t<std::is_const_v<Element>, ArrayRef<Label>,
                                     MutableArrayRef<Label>>;
    return Slice(labels.data() + boundary[index],
                 labels.data() + boundary[index + 1]);
  }
};

/// A body under one tuple of argument names.
struct Instance {
  const Program *program;
  Body *body;
  std::vector<Label> labels;
  /// By call; null where the callee has too many instances.
  SmallVector<Instance *, 1> callees = {};
  /// The instances that have read this one's results.
  llvm::SmallSetVector<Instance *, 2> readers = {};
  /// The ops for which `startsHistory` has held.
  llvm::SmallSetVector<Operation *, 2> historyStarts = {};
  unsigned liveIndex = 0;

  MutableArrayRef<Label> get(Value value);
  ArrayRef<Label> get(Value value) const;
  Dims getDims(Value value) const;
  SmallVector<Dims, 2> getOperandDims(Operation *op) const;

  /// The labels of the arguments of `callee` at `call`: the written ones, and
  /// the operands' where they have room.
  SmallVector<Label> bindArguments(Operation *call, const Body &callee) const;
};

struct Program {
  explicit Program(SchemaRules schemas) : rules(std::move(schemas)) {}

  RuleBook rules;
  /// The module comes first.
  std::deque<Body> bodies;
  DenseMap<Operation *, Body *> bodyOf;
  /// Where the labels of each ranked tensor start, in its body.
  DenseMap<Value, unsigned> offsets;
  /// The place of each call in `Body::callees`.
  DenseMap<Operation *, unsigned> calls;

  std::deque<Instance> instances;
  /// The instances that are roots of the call graph.
  SmallVector<Instance *> roots;
  bool hasMistakes = false;
};

/// Flattens `module` into `program`. Fails on a malformed type, or deep
/// nesting.
LogicalResult buildProgram(ModuleOp module, Program &program);

/// Finds all names. It reports nothing, since a rule that fails may succeed
/// once more names are known.
void solve(Program &program);

/// Flattens and solves `module`. Null after a failure has been reported.
std::unique_ptr<Program> solveModule(ModuleOp module,
                                     ArrayRef<std::string> schemaFiles);

/// Reports the mistakes that the final names show, and marks the live
/// instances.
LogicalResult check(Program &program, bool strict);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_PROGRAM_H
