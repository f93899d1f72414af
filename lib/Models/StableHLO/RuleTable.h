// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that are known by their names, and what those rules share.

#ifndef NAMED_LIB_MODELS_STABLEHLO_RULETABLE_H
#define NAMED_LIB_MODELS_STABLEHLO_RULETABLE_H

#include "Attributes.h"

#include "named/Analysis/ExternalModels.h"

#include "llvm/ADT/StringMap.h"

namespace mlir::named::hlo {

/// Returns whether the op makes sense. No rank exceeds `kMaxRank`, and the
/// caller compares the sizes on each loop. Nothing else has been checked.
using Describe = bool (*)(Operation *, LoopSignature &);

class RuleTable {
public:
  /// Gives a rule to the ops of `dialect` in a list with spaces. MHLO's ops get
  /// those of StableHLO's.
  void add(StringRef dialect, StringRef mnemonics, Describe describe);
  /// As `add`, for rules that typing reads too. Their number must not grow: see
  /// `LoopSignature::isTyped`.
  void addTyped(StringRef dialect, StringRef mnemonics, Describe describe);
  /// Gives a rule to the `custom_call`s of the targets in a list with spaces.
  void addTargets(StringRef names, Describe describe);

  /// Fills in `loops`, and returns whether `op` has a rule and makes sense.
  bool describe(Operation *op, LoopSignature &loops) const;

private:
  struct Rule {
    Describe describe = nullptr;
    bool isTyped = false;
  };
  Rule find(Operation *op) const;

  llvm::StringMap<Rule> ops, targets;
};

void addContractionRules(RuleTable &table);
void addDeviceRules(RuleTable &table);
void addIndexingRules(RuleTable &table);
void addPointwiseRules(RuleTable &table);
void addReductionRules(RuleTable &table);
void addShapeRules(RuleTable &table);
void addTMTensorRules(RuleTable &table);

inline bool hasArity(Operation *op, unsigned operands, unsigned results = 1) {
  return op->getNumOperands() == operands && op->getNumResults() == results;
}

/// Puts the dimensions of `tensor` on the given loops, and returns whether it
/// has as many.
bool putOn(LoopSignature &loops, unsigned tensor, ArrayRef<int64_t> onto);
/// `putAll` for a tensor that must have `rank`.
bool putAll(LoopSignature &loops, unsigned tensor, unsigned rank,
            LoopSignature::Use use = LoopSignature::Exact);

/// All tensors have the same dimensions, and `dim` is sorted or scanned. Those
/// of one rank less, such as a scan's state, lack it.
bool describeAlong(LoopSignature &loops, unsigned rank, unsigned dim);
/// The results have the best few points along `dim` of the first `numInputs`
/// operands.
bool describeTopK(LoopSignature &loops, unsigned numInputs, unsigned dim);

} // namespace mlir::named::hlo

#endif // NAMED_LIB_MODELS_STABLEHLO_RULETABLE_H
