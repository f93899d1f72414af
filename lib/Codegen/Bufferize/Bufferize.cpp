// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One-shot bufferization in linear time. For each operand, upstream's analysis
// compares all reads and writes of its alias set, which grows with a long chain
// of updates in place, the slices of a tensor, or the readers of a weight. Such
// sets are hidden from it: each op sees a placeholder, which is writable if no
// later op needs the buffer.

#include "CarriedTensors.h"
#include "PartialWrites.h"
#include "WrittenArguments.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/ScopeExit.h"

#include <list>

namespace mlir::named {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::named;

/// Upstream's analysis, which is more exact, takes sets of up to so many uses.
constexpr size_t kMaxAliasUses = 32;

static bool isTensor(Value value) {
  return isa<RankedTensorType>(value.getType());
}

namespace {

/// While it lives, the large alias sets of a function's block are hidden.
class Placeholders {
public:
  Placeholders(Block &block, const AnalysisState &state);
  Placeholders(const Placeholders &) = delete;
  ~Placeholders();

private:
  /// What is known of the tensors that may share a buffer.
  struct Buffer {
    bool isWritable;
    /// The position of the last op that needs any of them.
    unsigned lastUse;
  };

  AliasingValueList getAliases(OpOperand &use) const;
  void findLargeSets();
  void define(Value value, bool isWritable);
  Buffer &getBuffer(Value value) {
    return buffers.at(sharing.getLeaderValue(value));
  }
  void join(Value first, Value second);
  void visit(Operation &op);
  Value createPlaceholder(OpBuilder &builder, Value value, bool isWritable);

  Block &block;
  const AnalysisState &state;
  /// The aliases that there would be without any copy.
  llvm::EquivalenceClasses<Value> sets;
  /// The values of the block that are in large sets.
  SetVector<Value> hidden;
  DenseMap<Operation *, unsigned> positions;
  llvm::EquivalenceClasses<Value> sharing;
  DenseMap<Value, Buffer> buffers;
  /// For each hidden value, an op that keeps it read.
  DenseMap<Value, ToBufferOp> readers;
  SmallVector<ToTensorOp> placeholders;
};

} // namespace

/// Deallocation makes every function return buffers of its own. Upstream's
/// model of a call must not be asked, since it needs the state of a whole
/// analysis.
AliasingValueList Placeholders::getAliases(OpOperand &use) const {
  return isa<func::CallOp>(use.getOwner()) ? AliasingValueList()
                                           : state.getAliasingValues(use);
}

void Placeholders::findLargeSets() {
  SmallVector<Value> used;
  block.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      if (!isTensor(use.get()))
        continue;
      used.push_back(use.get());
      sets.insert(use.get());
      for (AliasingValue alias : getAliases(use))
        sets.unionSets(use.get(), alias.value);
    }
  });
  DenseMap<Value, size_t> counts;
  for (Value value : used)
    ++counts[sets.getLeaderValue(value)];
  for (Value value : used)
    if (value.getParentBlock() == &block &&
        counts[sets.getLeaderValue(value)] > kMaxAliasUses)
      hidden.insert(value);
}

void Placeholders::define(Value value, bool isWritable) {
  unsigned lastUse = 0;
  for (OpOperand &use : value.getUses())
    if (!isa<tensor::DimOp>(use.getOwner()))
      lastUse = std::max(
          lastUse, positions.at(block.findAncestorOpInBlock(*use.getOwner())));
  sharing.insert(value);
  buffers[value] = {isWritable, lastUse};
}

void Placeholders::join(Value first, Value second) {
  Buffer a = getBuffer(first), b = getBuffer(second);
  sharing.unionSets(first, second);
  getBuffer(first) = {a.isWritable && b.isWritable,
                      std::max(a.lastUse, b.lastUse)};
}

Value Placeholders::createPlaceholder(OpBuilder &builder, Value value,
                                      bool isWritable) {
  auto type = cast<RankedTensorType>(value.getType());
  ToBufferOp &reader = readers[value];
  if (!reader)
    reader = ToBufferOp::create(
        builder, value.getLoc(),
        MemRefType::get(type.getShape(), type.getElementType()), value,
        /*read_only=*/true);
  return placeholders.emplace_back(ToTensorOp::create(
      builder, value.getLoc(), type, reader, /*restrict=*/true, isWritable));
}

void Placeholders::visit(Operation &op) {
  llvm::MapVector<Value, SmallVector<OpOperand *, 1>> uses;
  op.walk([&](Operation *nested) {
    for (OpOperand &use : nested->getOpOperands())
      if (hidden.contains(use.get()))
        uses[use.get()].push_back(&use);
  });
  DenseMap<Value, unsigned> numViews;
  for (Value value : uses.keys())
    ++numViews[sharing.getLeaderValue(value)];
  SmallVector<Value> results =
      llvm::filter_to_vector(ValueRange(op.getResults()), [&](Value result) {
        return hidden.contains(result);
      });
  BufferizableOpInterface model = state.getOptions().dynCastBufferizableOp(&op);
  for (Value result : results)
    define(result, model && model.isWritable(result, state));

  OpBuilder builder(&op);
  SmallVector<std::pair<Value, Value>> aliases;
  for (auto &[value, itsUses] : uses) {
    bool isWritable = getBuffer(value).isWritable &&
                      getBuffer(value).lastUse <= positions.at(&op) &&
                      numViews[sharing.getLeaderValue(value)] == 1;
    Value placeholder = createPlaceholder(builder, value, isWritable);
    for (OpOperand *use : itsUses) {
      AliasingValueList direct = getAliases(*use);
      // A write that may not be in place goes to a copy.
      if (direct.getNumAliases() != 0 &&
          (isWritable || !state.bufferizesToMemoryWrite(*use)))
        for (Value result : results)
          if (use->getOwner() == &op
                  ? llvm::any_of(direct,
                                 [&](AliasingValue alias) {
                                   return alias.value == result;
                                 })
                  : sets.isEquivalent(value, result))
            aliases.emplace_back(value, result);
      use->set(placeholder);
    }
  }
  for (auto [value, result] : aliases)
    join(value, result);
}

/// Gives each use its own copy of `empty`. CSE merges all empty tensors of one
/// type, which then look live.
static void unshareEmptyTensor(AllocTensorOp empty) {
  if (empty.getCopy() || !empty.getResult().hasNUsesOrMore(kMaxAliasUses))
    return;
  for (OpOperand &use : llvm::make_early_inc_range(empty->getUses())) {
    OpBuilder builder(
        empty->getBlock()->findAncestorOpInBlock(*use.getOwner()));
    use.set(builder.clone(*empty)->getResult(0));
  }
  empty.erase();
}

Placeholders::Placeholders(Block &block, const AnalysisState &state)
    : block(block), state(state) {
  for (AllocTensorOp empty : llvm::to_vector(block.getOps<AllocTensorOp>()))
    unshareEmptyTensor(empty);
  findLargeSets();
  if (hidden.empty())
    return;
  for (auto [position, op] : llvm::enumerate(block))
    positions[&op] = position;
  // Callers could not see a write through a placeholder, but a function that
  // writes its arguments has none.
  BitVector written =
      findWrittenArguments(cast<func::FuncOp>(block.getParentOp()));
  for (BlockArgument argument : block.getArguments())
    if (hidden.contains(argument))
      define(argument, written[argument.getArgNumber()]);
  for (Operation &op : block)
    visit(op);
}

Placeholders::~Placeholders() {
  for (ToTensorOp placeholder : placeholders) {
    placeholder.replaceAllUsesWith(
        placeholder.getBuffer().getDefiningOp<ToBufferOp>().getTensor());
    placeholder.erase();
  }
  for (ToBufferOp reader : readers.values())
    reader.erase();
}

/// The analysis of a module compares each argument of a function with each
/// result, which only its callers need.
static LogicalResult analyze(ModuleOp module, OneShotAnalysisState &state) {
  DenseSet<StringRef> called;
  module.walk([&](func::CallOp call) { called.insert(call.getCallee()); });
  SmallVector<std::pair<Operation *, Block::iterator>> roots;
  for (auto function : module.getOps<func::FuncOp>())
    if (!called.contains(function.getName()))
      roots.emplace_back(function, std::next(function->getIterator()));
  for (auto [function, next] : roots)
    function->remove();
  LogicalResult result = analyzeModuleOp(module, state);
  for (auto [function, next] : llvm::reverse(roots))
    module.getBody()->getOperations().insert(next, function);
  return failure(failed(result) || llvm::any_of(roots, [&](auto root) {
                   return failed(analyzeOp(root.first, state));
                 }));
}

/// Marks all arguments but the written ones, in one step: the context never
/// frees a list of attributes.
static void markArgumentsReadOnly(func::FuncOp function) {
  Builder builder(function);
  SmallVector<DictionaryAttr> all;
  function.getAllArgAttrs(all);
  BitVector written = findWrittenArguments(function);
  for (auto [index, attrs] : llvm::enumerate(all)) {
    NamedAttrList list(attrs);
    list.set(BufferizationDialect::kWritableAttrName,
             builder.getBoolAttr(written[index]));
    attrs = list.getDictionary(builder.getContext());
  }
  function.setAllArgAttrs(all);
}

static LogicalResult insertCopies(ModuleOp module,
                                  const OneShotBufferizationOptions &options,
                                  const BufferizationState &bufferization) {
  AnalysisState facts(options);
  std::list<Placeholders> placeholders;
  module.walk([&](LoopLikeOpInterface loop) { separateCarried(loop, facts); });
  for (auto function : module.getOps<func::FuncOp>()) {
    keepWritesInPlace(function, facts);
    if (function.getBody().hasOneBlock())
      placeholders.emplace_back(function.front(), facts);
  }
  SmallVector<std::pair<func::FuncOp, ArrayAttr>> marked;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.isPublic())
      continue;
    marked.emplace_back(function, function.getArgAttrsAttr());
    markArgumentsReadOnly(function);
  }
  llvm::scope_exit unmark([&] {
    for (auto [function, attrs] : marked)
      function.setArgAttrsAttr(attrs);
  });
  OneShotAnalysisState state(module, options);
  return failure(failed(analyze(module, state)) ||
                 failed(insertTensorCopies(module, state, bufferization)));
}

namespace {

struct BufferizePass : named::impl::BufferizePassBase<BufferizePass> {
  void runOnOperation() override {
    OneShotBufferizationOptions options;
    options.allowReturnAllocsFromLoops = true;
    options.bufferizeFunctionBoundaries = true;
    options.setFunctionBoundaryTypeConversion(
        LayoutMapOption::IdentityLayoutMap);
    BufferizationState state;
    if (failed(insertCopies(getOperation(), options, state)) ||
        failed(bufferizeModuleOp(getOperation(), options, state)))
      signalPassFailure();
  }
};

} // namespace
