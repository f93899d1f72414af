// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A module as the analysis sees it: flat lists of steps over numbered
// dimensions. Nothing that follows calls recurses, so call graphs may be deep.

#ifndef NAMED_LIB_ANALYSIS_PROGRAM_H
#define NAMED_LIB_ANALYSIS_PROGRAM_H

#include "RuleBook.h"
#include "named/Analysis/NameAnalysis.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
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
  /// Whether it has passed an op that is described by loops. Typing keeps a
  /// name there at any size, so only axis inference can tell if it clashes.
  bool isUnsure = false;
};

/// Gives `target` each name of `source` for which it has room: the dimension is
/// unnamed, and no other has that name. Returns whether it gained one.
/// A name that the type of `owner` only repeats takes its origin from `source`.
bool mergeLabels(MutableArrayRef<Label> target, ArrayRef<Label> source,
                 Value owner = nullptr);

/// The sizes of `type` with the names of `labels`.
Dims toDims(Type type, ArrayRef<Label> labels);

class AxisInference;
struct Body;

/// A value, with its place in `Body::values` if it is a ranked tensor.
struct Slot {
  static constexpr unsigned kNoTensor = ~0U;

  Value value;
  unsigned number = kNoTensor;

  bool isTensor() const { return number != kNoTensor; }
};

struct Step {
  enum Kind : uint8_t {
    /// `op` has `rule`. A call may have one too. Its operands, results and
    /// captured values are `Body::slots` from `index` on.
    Apply,
    /// `op` is the call `Body::callees[index]`.
    Call,
    /// `op` is a `named.scan`, whose joins and body follow.
    Scan,
    /// Control flow in or around `op` feeds `Body::joins[index]`.
    Join,
    /// `op` passes a value back, as `Body::carries[index]` says.
    Carry,
    /// `op` writes its operand to the global that `Body::stores[index]` names.
    Store,
    /// `op` returns from the function.
    Return,
    /// `op` has no rule for its operand `index`.
    Opaque,
    /// The result of `op`, or if that is the function its argument `index`, has
    /// a spec.
    Hint,
    /// The steps from `index` on form a cycle, which ends here.
    Repeat,
  };

  Operation *op;
  Kind kind;
  unsigned index = 0;
  /// Whether typing takes the step too, or axis inference alone.
  bool isTyped = true;
  OpRule *rule = nullptr;
};

/// A block argument or result that takes its value from one of several places.
struct Join {
  enum Kind : uint8_t {
    /// The target is one of the sources.
    Merge,
    /// It is a point of the one source, an input of `named.scan`.
    Point,
    /// It stacks the values of the one source, an output of `named.scan`.
    Stack,
  };

  Value target;
  SmallVector<OpOperand *, 2> sources;
  /// Which sources come after the target, as in a loop.
  llvm::SmallBitVector isLate;
  Kind kind = Merge;
};

struct Body {
  Operation *op = nullptr;
  std::vector<Step> steps;
  std::vector<Join> joins;
  /// The step that applies each op's rule; filled in at the first query.
  DenseMap<Operation *, unsigned> ruleSteps;
  std::vector<Slot> slots;
  std::vector<DimsAttr> stores;
  /// The place of a join, and one of its late sources.
  std::vector<std::pair<unsigned, OpOperand *>> carries;
  /// The functions of the typed calls, and those of the others.
  SmallVector<Body *, 1> callees;
  SmallVector<Body *, 0> untypedCallees;

  /// Where the labels of a ranked tensor are.
  struct Range {
    static constexpr unsigned kUndefined = ~0U;
    Value value;
    unsigned offset = kUndefined, rank = 0;
  };
  std::vector<Range> values;

  /// The names that are written: for the arguments, the results and then the
  /// other values.
  std::vector<Label> written;
  /// Where the labels of each argument, then each result, start; then the end.
  SmallVector<unsigned> boundary{0};
  unsigned numArguments = 0;

  bool isDeclaration = false;
  bool isAddressTaken = false;
  bool hasUntypedCaller = false;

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
  /// By step: what the rule of a typed op gives under the final names.
  std::vector<const AppliedRule *> applied = {};
  unsigned liveIndex = 0;

  MutableArrayRef<Label> get(Slot slot);
  ArrayRef<Label> get(Slot slot) const;
  MutableArrayRef<Label> get(Value value);
  ArrayRef<Label> get(Value value) const;
  Dims getDims(Value value) const;
  SmallVector<Dims, 2> getOperandDims(Operation *op) const;

  /// The position of the scanned dimension in the source of a `Join::Point`.
  std::optional<unsigned> findScannedDim(const Join &join) const;

  /// The labels that `source` offers to the target of `join`; none if it lacks
  /// the scanned dimension.
  SmallVector<Label, 4> getOffer(const Join &join, OpOperand &source) const;

  /// The labels of the arguments of `callee` at `call`: the written ones, and
  /// the operands' where they have room.
  SmallVector<Label> bindArguments(Operation *call, const Body &callee) const;
};

struct Program {
  explicit Program(SchemaRules schemas);
  ~Program();

  RuleBook rules;
  AnalysisOptions options;
  /// The module comes first.
  std::deque<Body> bodies;
  DenseMap<Operation *, Body *> bodyOf;
  /// The place of each ranked tensor in `Body::values`.
  DenseMap<Value, unsigned> numbers;
  /// The place of each call in `Body::callees`.
  DenseMap<Operation *, unsigned> calls;

  std::deque<Instance> instances;
  /// The instances that are roots of the call graph.
  SmallVector<Instance *> roots;
  /// Whether another dialect computes on tensors here.
  bool hasForeignOps = false;
  bool hasNamedOps = false;
  /// Whether a value has a spec, and the names in those: all, and the ones that
  /// are not just an annotation's.
  bool hasSpecs = false;
  DenseSet<StringRef> specNames, givenSpecNames;

  /// The ops and operands that typing has reported.
  DenseSet<const void *> reported;
  /// Null for a program without names.
  std::unique_ptr<AxisInference> axes;
  SmallVector<Operation *, 0> reportedOps;
  bool hasMistakes = false;

  Slot getSlot(Value value) const {
    auto found = numbers.find(value);
    return {value, found == numbers.end() ? Slot::kNoTensor : found->second};
  }
};

/// Flattens `module` into `program`. Fails on a malformed type, or deep
/// nesting.
LogicalResult buildProgram(ModuleOp module, Program &program);

/// Finds all names. It reports nothing, since a rule that fails may succeed
/// once more names are known.
void solve(Program &program);

/// Reports the mistakes that typing finds, and marks the live instances.
LogicalResult check(Program &program);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_PROGRAM_H
