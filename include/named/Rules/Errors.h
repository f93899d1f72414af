// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The errors of rules, and their messages.

#ifndef NAMED_RULES_ERRORS_H
#define NAMED_RULES_ERRORS_H

#include "named/Rules/Signature.h"

#include <variant>

namespace mlir::named {
namespace errors {

/// Marks the errors that may go away, or change, when more names are known.
struct OfNames {};

/// Two tied dimensions have different names.
struct NameMismatch : OfNames {
  OperandDim first, second;
};
/// `name` faces the unnamed `wildcard`, whose operand has that name elsewhere.
struct Misaligned : OfNames {
  OperandDim name, wildcard;
};
/// A contraction sums over two differently named dimensions. Only a warning.
struct LooseMismatch : OfNames {
  OperandDim first, second;
};
/// A named dimension is tied to an unnamed one. An error in strict mode alone.
struct UnnamedMatch : OfNames {
  OperandDim name, wildcard;
};
/// `dim` has another name than `wanted`, or has none while its operand has that
/// name elsewhere. In strict mode it is enough that it has none.
struct UnexpectedName : OfNames {
  OperandDim dim;
  StringAttr wanted;
};
/// A result would have `name` twice.
struct DuplicateName : OfNames {
  StringAttr name;
  Dims result;
  SmallVector<OperandDim, 2> sources;
};
struct UnknownName : OfNames {
  unsigned operand;
  StringAttr name;
};
/// The op works by name, and `dim` has none.
struct UnnamedDim : OfNames {
  OperandDim dim;
};
/// A new order leaves `dim` out.
struct UnlistedDim : OfNames {
  OperandDim dim;
  SmallVector<StringAttr> order;
};
/// `dim` has a name, and `wanted` is another one or null.
struct AlreadyNamed : OfNames {
  OperandDim dim;
  StringAttr wanted;
};
/// The op would lose the name of `dim`, since it takes only sizes.
struct NamedDim : OfNames {
  OperandDim dim;
};
/// No operand has all names. `partial` has a dimension for each name that some
/// operand lacks.
struct NoCommonOrder : OfNames {
  SmallVector<OperandDim, 2> partial;
};
/// A named target, operand 0, differs at `dim` from the value, operand 1.
struct TargetMismatch : OfNames {
  unsigned dim;
};
/// As `TargetMismatch`, where the op itself computes the value.
struct OutputMismatch : OfNames {
  OperandDim target;
  Dims value;
  /// Where the value has its name at that position from.
  std::optional<OperandDim> source;
};
/// A result type writes another name at `dim` than the rule gives.
struct WrongResultName : OfNames {
  unsigned result, dim;
  Dims inferred, written;
  std::optional<OperandDim> source;
};

/// A result type has another rank or size than the rule gives.
struct WrongResultShape {
  unsigned result;
  Dims inferred, written;
};
struct SizeMismatch {
  OperandDim first, second;
};
/// The size of `dim` does not suit the op; `reason` completes "..., but".
struct BadSize {
  OperandDim dim;
  std::string reason;
  /// Whether an index lies outside of it.
  bool isOutOfRange = false;
};
/// The rank of `operand` does not suit the op; `reason` completes "..., but".
struct BadRank {
  unsigned operand;
  std::string reason;
};
struct PositionOutOfRange {
  unsigned operand;
  int64_t position;
};
struct RepeatedDim {
  OperandDim dim;
};
/// `second` is listed after `first`, but does not directly follow it.
struct NotAdjacent {
  OperandDim first, second;
};
/// The op's clauses make no sense, whatever its operands.
struct Malformed {
  std::string message;
};

using Kind =
    std::variant<NameMismatch, Misaligned, LooseMismatch, UnnamedMatch,
                 DuplicateName, UnknownName, UnnamedDim, UnlistedDim,
                 AlreadyNamed, TargetMismatch, WrongResultName,
                 WrongResultShape, SizeMismatch, BadSize, BadRank,
                 PositionOutOfRange, RepeatedDim, NotAdjacent, Malformed,
                 UnexpectedName, OutputMismatch, NamedDim, NoCommonOrder>;

} // namespace errors

struct RuleError : errors::Kind {
  using errors::Kind::Kind;
  RuleError(errors::Kind kind, std::shared_ptr<const Roles> roles)
      : errors::Kind(std::move(kind)), roles(std::move(roles)) {}

  /// As in `Signature`.
  std::shared_ptr<const Roles> roles;
  /// Whether naming an unnamed operand dimension could fix the error, although
  /// it is not one of names.
  bool provisional = false;
};

/// Whether `error` is final only once all names of the operands are known.
bool dependsOnNames(const RuleError &error);

/// Whether `error` is between names that are there, so that no further name can
/// fix it.
bool isClash(const RuleError &error);

/// The answer of a rule: a `T`, or why there is none.
template <typename T>
class RuleOr {
public:
  RuleOr(T &&value) : storage(std::move(value)) {}
  template <typename Error, typename = std::enable_if_t<
                                std::is_constructible_v<RuleError, Error>>>
  RuleOr(Error error) : storage(RuleError(std::move(error))) {}

  explicit operator bool() const { return storage.index() == 0; }
  T &operator*() { return std::get<T>(storage); }
  const T &operator*() const { return std::get<T>(storage); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  const RuleError &getError() const { return std::get<RuleError>(storage); }

private:
  std::variant<T, RuleError> storage;
};

/// An op's rule, with its clauses bound.
using Rule = function_ref<RuleOr<Signature>(ArrayRef<Dims>)>;

/// What to tell the user about an error.
struct Explanation {
  std::string message;
  /// Named dimensions whose origins are worth showing.
  SmallVector<OperandDim, 2> culprits = {};
  /// An operand whose definition is worth showing.
  std::optional<unsigned> operand = std::nullopt;
  /// What to do about it.
  SmallVector<std::string, 1> hints = {};
};

/// An error or a warning about an op that a front end asked for.
struct Problem {
  /// The culprits are dimensions of the operands that it gave.
  Explanation explanation;
  /// The op is built all the same.
  bool isWarning = false;
  /// Whether a position or an index lies outside of a tensor.
  bool isOutOfRange = false;
};

/// The message for `error`, which `rule` gave for `operands`. An `align_to` or
/// `rename` is offered as a repair only if `rule` accepts the repaired
/// operands.
Explanation explain(const RuleError &error, ArrayRef<Dims> operands, Rule rule);

/// Explains why a value with the names `actual` cannot go where the names are
/// `expected`, as at a call or a branch; nothing if each of its names is
/// expected. In the culprits, `expected` is operand 0 and `actual` operand 1.
std::optional<Explanation> explainConflict(const Dims &expected,
                                           const Dims &actual);

} // namespace mlir::named

#endif // NAMED_RULES_ERRORS_H
