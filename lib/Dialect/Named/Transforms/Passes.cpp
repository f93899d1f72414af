// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/Transforms/Passes.h"

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/Transforms/Transforms.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::named {
#define GEN_PASS_DEF_NAMEDERASEPASS
#define GEN_PASS_DEF_NAMEDINFERPASS
#define GEN_PASS_DEF_NAMEDVERIFYPASS
#include "named/Dialect/Named/Transforms/Passes.h.inc"

namespace {
struct NamedVerifyPass
    : CheckingPass<impl::NamedVerifyPassBase<NamedVerifyPass>> {
  using CheckingPass::CheckingPass;
  LogicalResult addOptions(AnalysisOptions &options) override {
    options.independent = llvm::to_vector<0>(independent);
    options.fatalWarnings = fatalWarnings;
    for (StringRef name : disable)
      if (failed(options.disable(name, getOperation().getLoc())))
        return failure();
    return success();
  }
  void inspect(const NameAnalysis &analysis) override {
    if (remarks)
      remarkOnNames(analysis);
    if (summary)
      remarkOnCoverage(analysis);
  }
  void runWith(const NameAnalysis &) override { markAllAnalysesPreserved(); }
};

struct NamedInferPass : CheckingPass<impl::NamedInferPassBase<NamedInferPass>> {
  using CheckingPass::CheckingPass;
  void runWith(const NameAnalysis &analysis) override { writeNames(analysis); }
};

struct NamedErasePass : CheckingPass<impl::NamedErasePassBase<NamedErasePass>> {
  using CheckingPass::CheckingPass;
  void runWith(const NameAnalysis &analysis) override { eraseNames(analysis); }
};
} // namespace

void registerDialects(DialectRegistry &registry) {
  registry.insert<NamedDialect>();
  registerSignatureModels(registry);
}

void registerCheckPasses() {
  registerNamedVerifyPass();
  registerNamedInferPass();
  registerNamedErasePass();
  registerNamePreservingPasses();
}

} // namespace mlir::named
