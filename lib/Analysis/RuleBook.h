// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds and applies the rule of any op. Ops that are alike share a rule, and
// it is applied once for each tuple of names.

#ifndef NAMED_LIB_ANALYSIS_RULEBOOK_H
#define NAMED_LIB_ANALYSIS_RULEBOOK_H

#include "named/Analysis/ExternalModels.h"
#include "named/Analysis/SchemaRules.h"

#include "llvm/ADT/SmallBitVector.h"

#include <deque>

namespace mlir::named::detail {

/// Whether `op` is of another dialect than `named`.
bool isForeign(Operation *op);

/// What a rule gives for one tuple of names.
struct AppliedRule {
  /// The author of another dialect's op cannot add a `rename`, so a name that
  /// its result would repeat is dropped instead.
  RuleOr<Signature> signature;
  /// Whether each result's type agrees with the signature, and else why not.
  llvm::SmallBitVector fits = {};
  std::unique_ptr<RuleError> resultError = nullptr;
  std::unique_ptr<RuleError> looseMismatch = nullptr;
  /// Why a name was dropped, if one was.
  std::unique_ptr<RuleError> repeat = nullptr;
  /// The signature as axis inference reads it, unless the rule has loops.
  std::unique_ptr<LoopSignature> loops = nullptr;

  const RuleError *getError() const {
    return signature ? resultError.get() : &signature.getError();
  }
};

/// The rule of some ops: loops, a schema, or else their interface.
struct OpRule {
  bool isForeign;
  std::optional<LoopSignature> loops = std::nullopt;
  BoundRule schema = nullptr;

  /// Applies the rule to `op`, one of its ops, as it is.
  RuleOr<Signature> applyExactly(Operation *op, ArrayRef<Dims> operands) const;
};

class RuleBook {
public:
  explicit RuleBook(SchemaRules schemas) : schemas(std::move(schemas)) {}

  /// The rule of `op`, or null: by its interface, else by a schema, else by
  /// `DialectRules`. `callee` is the external function that it calls, or null.
  OpRule *add(Operation *op, FunctionOpInterface callee,
              SmallVector<Value, 0> &captured);

  /// `names` are those of all dimensions of the operands of `op`, in order.
  const AppliedRule &apply(const OpRule &rule, Operation *op,
                           ArrayRef<StringAttr> names);

  /// The loops of `op`, if its interface or `DialectRules` describe it so.
  std::optional<LoopSignature> describe(Operation *op) const;
  const DialectRules *getDialectRules(Operation *op) const;

private:
  /// Equates `named` ops that differ only in their operands' identities.
  struct Alike : DenseMapInfo<Operation *> {
    static unsigned getHashValue(Operation *op);
    static bool isEqual(Operation *a, Operation *b);
  };
  using Key = ArrayRef<uintptr_t>;

  OpRule *intern(LoopSignature loops);

  SchemaRules schemas;
  std::deque<OpRule> rules;
  std::deque<AppliedRule> applications;
  llvm::BumpPtrAllocator keys;
  DenseMap<Operation *, OpRule *, Alike> byOp;
  DenseMap<Key, OpRule *> byLoops;
  DenseMap<Key, AppliedRule *> byNames;
};

/// `signature`, that of `op` for `operands`, in terms of loops.
LoopSignature toLoops(Operation *op, const Signature &signature,
                      ArrayRef<Dims> operands);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_RULEBOOK_H
