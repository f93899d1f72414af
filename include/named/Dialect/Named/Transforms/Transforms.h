// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rewrites behind the passes.

#ifndef NAMED_DIALECT_NAMED_TRANSFORMS_TRANSFORMS_H
#define NAMED_DIALECT_NAMED_TRANSFORMS_TRANSFORMS_H

#include "named/Analysis/NameAnalysis.h"

namespace mlir::named {

/// A pass that runs the analysis, and goes on only if that finds no mistake.
template <typename Base>
class CheckingPass : public Base {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerSignatureModels(registry);
  }

  void runOnOperation() final {
    AnalysisOptions options{this->strict, llvm::to_vector<0>(this->schemas)};
    if (failed(addOptions(options)))
      return this->signalPassFailure();
    std::optional<NameAnalysis> analysis =
        NameAnalysis::solve(this->getOperation(), options);
    if (analysis)
      inspect(*analysis);
    if (!analysis || analysis->hasMistakes())
      return this->signalPassFailure();
    runWith(*analysis);
  }

private:
  virtual LogicalResult addOptions(AnalysisOptions &) { return success(); }
  /// Comes first, and also if there are mistakes.
  virtual void inspect(const NameAnalysis &analysis) {}
  virtual void runWith(const NameAnalysis &analysis) = 0;
};

/// Registers them under the names `canonicalize` and `inline`.
void registerNamePreservingPasses();

/// Gives the names of each value as a remark.
void remarkOnNames(const NameAnalysis &analysis);

/// Gives a remark for each public function, on how far names reach in it.
void remarkOnCoverage(const NameAnalysis &analysis);

/// Writes the names that `analysis` found into the types.
void writeNames(const NameAnalysis &analysis);

/// What an op with a signature was before erasure, for messages.
struct ErasedOp {
  OperationName name;
  /// Where callers that share the op differ, a name is a list, as in "N/B".
  SmallVector<Dims, 2> operands;
  /// Of the first result, if there is one.
  Dims result;
};
using ErasedOps = DenseMap<Operation *, ErasedOp>;

/// Removes all names from the module of `analysis`, and records what each
/// remaining op was in `erased`, if that is given.
void eraseNames(const NameAnalysis &analysis, ErasedOps *erased = nullptr);

} // namespace mlir::named

#endif // NAMED_DIALECT_NAMED_TRANSFORMS_TRANSFORMS_H
