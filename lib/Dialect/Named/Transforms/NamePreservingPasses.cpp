// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream's `canonicalize` and `inline`, changed to preserve names.
//
// Any upstream pattern or fold may rebuild a type without its encoding, or join
// ops between which a name was lost, so none is applied where names reach.

#include "NameReach.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Dialect/Named/Transforms/Transforms.h"
#include "named/Support/Patterns.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/FoldUtils.h"
#include "mlir/Transforms/Passes.h"

namespace mlir {
#define GEN_PASS_DEF_CANONICALIZER
#define GEN_PASS_DEF_INLINER
#include "mlir/Transforms/Passes.h.inc"
} // namespace mlir

using namespace mlir;
using namespace mlir::named;

/// Whether the folds and patterns of `op` keep names: ours hold under every
/// naming, and a query such as `tensor.dim` has no result to name.
static bool keepsNames(Operation *op) {
  return isa_and_present<NamedDialect>(op->getDialect()) ||
         (isa<SignatureOpInterface>(op) && op->getNumResults() != 0 &&
          llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>));
}

/// Whether inlining `function` could change what is checked. Attributes would
/// be lost, and a public function that is no longer called is checked under its
/// own names.
static bool needsItsCalls(func::FuncOp function) {
  StringRef attr = NamedDialect::kDimsAttrName;
  for (unsigned index : llvm::seq(function.getNumResults()))
    if (function.getResultAttr(index, attr))
      return true;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (function.getArgAttr(index, attr) ||
        (!function.isPrivate() && !getWrittenDims(type).isFullyNamed()))
      return true;
  return false;
}

namespace {

struct Canonicalizer : impl::CanonicalizerBase<Canonicalizer> {
  /// The registry refuses two passes of one name unless their IDs agree.
  static TypeID resolveTypeID() {
    static const TypeID id = createCanonicalizerPass()->getTypeID();
    return id;
  }

  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet all(context);
    if (failed(addCanonicalizations(all)))
      return failure();
    patterns = {std::move(all), disabledPatterns, enabledPatterns};
    return success();
  }

  void runOnOperation() override {
    GreedyRewriteConfig config;
    config.setUseTopDownTraversal(topDownProcessingEnabled)
        .setRegionSimplificationLevel(regionSimplifyLevel)
        .setMaxIterations(maxIterations)
        .setMaxNumRewrites(maxNumRewrites);
    DenseSet<Operation *> withNames = findOpsWithNames(getOperation());
    LogicalResult converged =
        withNames.empty()
            ? applyPatternsGreedily(getOperation(), patterns, config)
            : applyAroundNames(withNames, config);
    if (testConvergence && failed(converged))
      signalPassFailure();
  }

  LogicalResult applyAroundNames(const DenseSet<Operation *> &withNames,
                                 GreedyRewriteConfig config) {
    Operation *root = getOperation();
    DenseSet<Operation *> inMistakes = findOpsInMistakes(root, /*strict=*/true);
    bool converged = true;
    SmallVector<Operation *> ops;
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (inMistakes.contains(op) ||
          (withNames.contains(op) && !keepsNames(op)))
        return WalkResult::advance();
      if (op->hasTrait<OpTrait::IsIsolatedFromAbove>()) {
        converged &= succeeded(applyPatternsGreedily(op, patterns, config));
        return WalkResult::skip();
      }
      if (op != root)
        ops.push_back(op);
      return WalkResult::advance();
    });
    config.setStrictness(GreedyRewriteStrictness::ExistingAndNewOps);
    converged &= succeeded(applyOpPatternsGreedily(ops, patterns, config));
    root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if (op != root && !inMistakes.contains(op) && isOpTriviallyDead(op))
        op->erase();
    });
    // That driver leaves constants where they are. Uniquing ignores attributes.
    OperationFolder constants(&getContext());
    root->walk([&](Operation *op) {
      if (op->hasTrait<OpTrait::ConstantLike>() && !inMistakes.contains(op) &&
          !op->hasAttr(NamedDialect::kDimsAttrName))
        constants.insertKnownConstant(op);
    });
    return success(converged);
  }

  FrozenRewritePatternSet patterns;
};

struct Inliner : impl::InlinerBase<Inliner> {
  static TypeID resolveTypeID() {
    static const TypeID id = createInlinerPass()->getTypeID();
    return id;
  }

  LogicalResult initializeOptions(
      StringRef text,
      function_ref<LogicalResult(const Twine &)> errorHandler) override {
    options = text;
    return Base::initializeOptions(text, errorHandler);
  }

  LogicalResult runUpstream(bool hasNames) {
    // One function alone does not show which names reach it.
    bool canonicalizesLast = hasNames && defaultPipelineStr == "canonicalize";
    // The option, if it is not empty, replaces this empty default.
    std::unique_ptr<Pass> inliner = createInlinerPass(
        llvm::StringMap<OpPassManager>(), [](OpPassManager &) {});
    if (failed(inliner->initializeOptions(
            canonicalizesLast ? options + " default-pipeline=" : options,
            [&](const Twine &text) {
              return getOperation()->emitError(text);
            })))
      return failure();
    OpPassManager pm(getOperation()->getName());
    pm.addPass(std::move(inliner));
    if (canonicalizesLast)
      pm.addPass(std::make_unique<Canonicalizer>());
    return runPipeline(pm, getOperation());
  }

  void runOnOperation() override {
    DenseSet<Operation *> withNames = findOpsWithNames(getOperation());
    // Inlining deletes unused functions, and with them their mistakes.
    if (!withNames.empty() &&
        !findOpsInMistakes(getOperation(), /*strict=*/false).empty())
      return markAllAnalysesPreserved();

    StringAttr mark = StringAttr::get(&getContext(), "kept_for_names");
    SymbolTableCollection symbols;
    for (Operation *op : withNames) {
      auto function = dyn_cast<func::FuncOp>(op);
      if (function && !needsItsCalls(function))
        continue;
      // The names on a call would go with it.
      if (auto call = dyn_cast<CallOpInterface>(op);
          call && op->hasAttr(NamedDialect::kDimsAttrName))
        function = dyn_cast_if_present<func::FuncOp>(
            call.resolveCallableInTable(&symbols));
      if (!function || function.getNoInline())
        continue;
      function.setNoInline(true);
      function->setDiscardableAttr(mark, UnitAttr::get(&getContext()));
    }
    if (failed(runUpstream(!withNames.empty())))
      signalPassFailure();
    getOperation()->walk([&](func::FuncOp function) {
      if (function->removeDiscardableAttr(mark))
        function.setNoInline(false);
    });
  }

  std::string options;
};

struct TestRemovePatterns : PassWrapper<TestRemovePatterns, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TestRemovePatterns)

  TestRemovePatterns() = default;
  TestRemovePatterns(const TestRemovePatterns &other) : PassWrapper(other) {}

  StringRef getArgument() const override {
    return "test-named-remove-patterns";
  }
  StringRef getDescription() const override {
    return "Filter patterns that have only names (for tests; not stable)";
  }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    for (const std::string &name : given) {
      patterns.add(+[](ModuleOp, PatternRewriter &) { return failure(); });
      patterns.getNativePatterns().back()->setDebugName(name);
    }
    if (failed(removePatterns(
            patterns, SmallVector<StringRef>(removed.begin(), removed.end()))))
      return signalPassFailure();
    for (const auto &pattern : patterns.getNativePatterns())
      emitRemark(getOperation()->getLoc())
          << "kept " << pattern->getDebugName();
  }

  ListOption<std::string> given{*this, "given"}, removed{*this, "remove"};
};

} // namespace

void named::registerNamePreservingPasses() {
  PassRegistration<Canonicalizer>();
  PassRegistration<Inliner>();
  PassRegistration<TestRemovePatterns>();
}
