// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The signatures of linalg ops.

#include "named/Models/Linalg/LinalgModels.h"

#include "named/Analysis/ExternalModels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

/// The one parallel loop that moves `expr`, as in `2 * d1 + d4` where `d4` runs
/// over a window.
static std::optional<unsigned>
findSlidingLoop(AffineExpr expr, ArrayRef<utils::IteratorType> iterators) {
  std::optional<unsigned> found;
  WalkResult walk = expr.walk([&](AffineExpr part) {
    auto loop = dyn_cast<AffineDimExpr>(part);
    if (!loop || iterators[loop.getPosition()] != utils::IteratorType::parallel)
      return WalkResult::advance();
    if (found && found != loop.getPosition())
      return WalkResult::interrupt();
    found = loop.getPosition();
    return WalkResult::advance();
  });
  return walk.wasInterrupted() ? std::nullopt : found;
}

/// What the body of `op` computes, conversions aside.
static Computation classifyBody(linalg::LinalgOp op, bool reduces) {
  SmallVector<Computation, 4> steps;
  bool compares = false;
  for (Operation &inner : op.getBlock()->without_terminator()) {
    Computation step = getElementwiseComputation(&inner);
    if (isa<arith::CmpFOp, arith::CmpIOp>(inner))
      compares = true;
    else if (step != Computation::Move && inner.getNumResults() &&
             !inner.hasTrait<OpTrait::ConstantLike>())
      steps.push_back(step);
  }
  auto is = [&](ArrayRef<Computation> wanted) {
    return wanted == ArrayRef(steps);
  };
  if (reduces && !compares && is(Computation::Add))
    return Computation::Sum;
  if (reduces && is({Computation::Multiply, Computation::Add}))
    return Computation::Contract;
  if (reduces || steps.size() > 1 || (compares && !is(Computation::Select)))
    return Computation::Other;
  return steps.empty() ? Computation::Move : steps.front();
}

/// Adds what `position` is computed from in `body` to `lookup`. Returns false
/// if that is not known.
static bool addSources(Value position, Block &body,
                       LoopSignature::Lookup &lookup) {
  constexpr size_t kMaxValues = 64;
  llvm::SmallSetVector<Value, 8> values;
  values.insert(position);
  for (size_t next = 0; next < values.size(); ++next) {
    Value value = values[next];
    Operation *op = value.getDefiningOp();
    if (value.getParentBlock() != &body)
      continue;
    if (!op)
      lookup.indices.push_back(cast<BlockArgument>(value).getArgNumber());
    else if (auto counter = dyn_cast<linalg::IndexOp>(op))
      lookup.counters.push_back(counter.getDim());
    else if (isa<tensor::ExtractOp>(op) || values.size() > kMaxValues)
      return false;
    else
      values.insert_range(op->getOperands());
  }
  return true;
}

/// Exporters write a gather as a body that extracts from a tensor outside.
static void describeExtract(tensor::ExtractOp op, LoopSignature &loops) {
  if (op.getTensor().getParentBlock() == op->getBlock())
    return;
  unsigned table = loops.capture(op.getTensor());
  for (auto [dim, position] : llvm::enumerate(op.getIndices())) {
    LoopSignature::Lookup lookup{table, unsigned(dim), {}};
    auto counter = position.getDefiningOp<linalg::IndexOp>();
    if (counter && counter->getBlock() == op->getBlock())
      loops.put(table, int64_t(dim), counter.getDim(), LoopSignature::Part);
    else if (addSources(position, *op->getBlock(), lookup))
      loops.addLookup(std::move(lookup));
  }
}

static void describeBody(linalg::LinalgOp op, LoopSignature &loops,
                         bool reduces) {
  Block &body = *op.getBlock();
  // The body of `linalg.map` may lack an argument for its destination.
  for (unsigned operand : llvm::seq(op->getNumOperands()))
    if (operand >= body.getNumArguments() ||
        body.getArgument(operand).use_empty())
      loops.ignore(operand);
  loops.computation = classifyBody(op, reduces);

  for (Operation &inner : body) {
    if (auto extract = dyn_cast<tensor::ExtractOp>(inner))
      describeExtract(extract, loops);
    auto counter = dyn_cast<linalg::IndexOp>(inner);
    if (counter && counter.getDim() < loops.getNumLoops() &&
        loops.getKind(counter.getDim()) == AxisKind::Parallel)
      loops.setKind(counter.getDim(), AxisKind::Whole);
    for (Value operand : inner.getOperands())
      if (isa<FloatType>(operand.getType()) &&
          operand.getParentBlock() != &body && isMaskValue(operand))
        loops.capture(operand);
  }
}

static void describeStructured(linalg::LinalgOp op, LoopSignature &loops) {
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  auto put = [&](unsigned tensor, AffineMap map) {
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      if (auto loop = dyn_cast<AffineDimExpr>(expr))
        loops.put(tensor, int64_t(dim), loop.getPosition());
      else if (auto sliding = findSlidingLoop(expr, iterators))
        loops.put(tensor, int64_t(dim), *sliding, LoopSignature::Sliding);
    }
  };
  for (auto [operand, map] : llvm::enumerate(maps))
    put(operand, map);
  unsigned result = 0;
  for (OpOperand &init : op.getDpsInitsMutable())
    if (isa<TensorType>(init.get().getType()))
      put(loops.result(result++), maps[init.getOperandNumber()]);
  for (auto [loop, iterator] : llvm::enumerate(iterators))
    if (iterator == utils::IteratorType::reduction)
      loops.setKind(loop, AxisKind::Reduced);
  describeBody(op, loops,
               llvm::is_contained(iterators, utils::IteratorType::reduction));
}

static void describeSoftmax(linalg::SoftmaxOp op, LoopSignature &loops) {
  describeElementwise(op, loops);
  loops.computation = Computation::Softmax;
  loops.ignore(1);
  loops.setKind(op.getDimension(), AxisKind::Whole);
}

/// The tiles of a dimension keep its name. The points in a tile have those of
/// the destination, if that is packed.
template <typename Op>
static void describeTiles(Op op, LoopSignature &loops) {
  ArrayRef<int64_t> order = op.getOuterDimsPerm();
  for (unsigned tensor : {0U, 1U, loops.result()}) {
    bool isPacked = (tensor == 0) == std::is_same_v<Op, linalg::UnPackOp>;
    for (unsigned dim : llvm::seq(loops.getRank(tensor))) {
      unsigned loop = isPacked && dim < order.size() ? order[dim] : dim;
      bool isTiled = llvm::is_contained(op.getInnerDimsPos(), loop);
      loops.put(tensor, dim, loop,
                isTiled ? LoopSignature::Part : LoopSignature::Exact);
    }
  }
}

void named::registerLinalgModels(DialectRegistry &registry) {
  registry.addExtension(
      +[](MLIRContext *context, linalg::LinalgDialect *dialect) {
        for (RegisteredOperationName name : getUndescribedOps(dialect))
          if (name.hasInterface<linalg::LinalgOp>())
            attach<describeStructured>(name);
        attachEach<describeSoftmax, describeTiles<linalg::PackOp>,
                   describeTiles<linalg::UnPackOp>>(context);
      });
}
