// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Splits propagate forward from the name, through signatures. Then they
// propagate backward to ops whose users all want the same part, as from an
// `unflatten` into heads to the matmul before it.

#include "ShardingPlan.h"

#include "named/Analysis/ExternalModels.h"
#include "named/Builder/ControlFlow.h"
#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/ControlOps.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Transforms/Decompose/Decompositions.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;

/// Whether the ranks can reduce their own parts, and then combine the results.
/// Indices do not combine, and only an addend that is operand 0 has the layout
/// of the result.
static bool canCombine(const OpView &view) {
  TransformRule rule = cast<BuildableOpInterface>(view.op).getTransformRule();
  unsigned addend = rule.addend.value_or(0);
  return rule.combiner && view.op->getNumResults() == 1 &&
         (addend == 0 || addend >= view.getNumTensors());
}

static bool isWorthSplitting(int64_t size) { return size != 0 && size != 1; }

std::optional<Split> named::findNamedSplit(Type type, StringAttr name) {
  Dims dims = getWrittenDims(type);
  std::optional<unsigned> dim = dims.find(name);
  if (dim && isWorthSplitting(dims[*dim].size))
    return Split{*dim};
  return std::nullopt;
}

/// The slowest axis of `index`, with the static number of points for each of
/// its own. Only that axis leaves a contiguous part of the dimension.
static std::optional<Split> findSlowest(const Signature &signature,
                                        const Index &index) {
  if (index.kind != Index::Plain && index.kind != Index::Product)
    return std::nullopt;
  unsigned axis = index.axis, end = index.axis + index.count;
  while (axis + 1 < end && signature.axes[axis].size.value == 1)
    ++axis;
  int64_t rest = signature.getSize({Index::Product, axis + 1, end - axis - 1});
  return rest > 0 ? std::optional(Split{axis, rest}) : std::nullopt;
}

std::optional<Split> named::project(const Signature &signature,
                                    ArrayRef<Index> layout, Split axis) {
  std::optional<int64_t> dim = findAxis(layout, axis.along);
  std::optional<Split> slowest =
      dim ? findSlowest(signature, layout[*dim]) : std::nullopt;
  if (!slowest || slowest->along != axis.along ||
      findAxis(layout.drop_front(*dim + 1), axis.along))
    return std::nullopt;
  return Split{unsigned(*dim), axis.unit * slowest->unit};
}

/// The inverse of `project`, if the op can be split that way.
static std::optional<Split> findAxisOf(const OpView &view, const Layout &layout,
                                       Split dim) {
  const Signature &signature = view.signature;
  std::optional<Split> slowest = findSlowest(signature, layout[dim.along]);
  if (!slowest || dim.unit % slowest->unit != 0)
    return std::nullopt;
  Split axis{slowest->along, dim.unit / slowest->unit};
  const Axis &described = signature.axes[axis.along];
  auto follows = [&](ArrayRef<Index> other) {
    return !findAxis(other, axis.along) || project(signature, other, axis);
  };
  // Ops in regions may need the names that a cast hides.
  bool hidesNames = isa<tensor::CastOp>(view.op) &&
                    getDimsEncoding(view.raw(0).getType()) !=
                        getDimsEncoding(view.op->getResultTypes()[0]);
  if (!isWorthSplitting(described.size.value) ||
      (described.size.operand && axis.unit > 1) || hidesNames ||
      view.op->hasTrait<OpTrait::ConstantLike>() || !follows(view.out()) ||
      !llvm::all_of(signature.operands, follows))
    return std::nullopt;
  return axis;
}

namespace {
/// What the users of a value need of it.
struct Demand {
  std::optional<Split> part;
  bool needsMore = false;

  /// An empty `wanted` asks for the whole value.
  void add(std::optional<Split> wanted) {
    needsMore |= !wanted || (part && !(*part == *wanted));
    part = wanted;
  }
};

class Planner : public ShardingPlan {
public:
  Planner(StringAttr name, bool parts)
      : e(name.getContext()), name(name), parts(parts) {}

  LogicalResult propagateForward(Block &body);
  void propagateBackward(Block &block);

  Emitter e;
  SmallVector<Operation *> replaced;

private:
  LogicalResult visit(Operation *op);
  LogicalResult visitOps(Block &block);
  LogicalResult visitControlFlow(Operation *op);
  void chooseEdge(const Edge &edge);
  LogicalResult replace(Operation *op, size_t firstOp, ValueRange results);
  std::optional<Split> findOperandAxis(const OpView &view, AxisKind kind) const;
  void choose(const OpView &view, Split axis);
  void reconsider(const OpView &view, const Demand &demand);

  StringAttr name;
  bool parts;
  DenseMap<Value, Split> splits;
  DenseMap<Operation *, Demand> demands;
  /// Split values that are also cheap to have whole, without a collective.
  DenseSet<Value> cheap;
  /// The ops whose parts are being visited.
  SmallVector<OperationName> replacing;
};
} // namespace

static bool isParallel(const OpView &view, std::optional<Split> axis) {
  return axis && view.signature.axes[axis->along].kind == AxisKind::Parallel;
}

std::optional<Split> Planner::findOperandAxis(const OpView &view,
                                              AxisKind kind) const {
  for (unsigned index : llvm::seq(view.getNumTensors())) {
    auto found = splits.find(view.op->getOperand(index));
    std::optional<Split> axis =
        found == splits.end() ? std::nullopt
                              : findAxisOf(view, view.in(index), found->second);
    if (axis && view.signature.axes[axis->along].kind == kind)
      return axis;
  }
  return std::nullopt;
}

void Planner::choose(const OpView &view, Split axis) {
  axes.try_emplace(view.op, axis);
  std::optional<Split> split = project(view.signature, view.out(), axis);
  if (!split)
    return;
  for (Value result : view.op->getResults())
    splits.try_emplace(result, *split);
  if (view.getNumTensors() == 0 ||
      (view.op->hasTrait<IsView>() && (!splits.contains(view.raw(0).value) ||
                                       cheap.contains(view.raw(0).value))))
    cheap.insert(view.op->getResult(0));
}

LogicalResult Planner::replace(Operation *op, size_t firstOp,
                               ValueRange results) {
  op->replaceAllUsesWith(results);
  replaced.push_back(op);
  replacing.push_back(op->getName());
  for (Operation *part : e.getOpsFrom(firstOp))
    if (failed(visit(part)))
      return failure();
  replacing.pop_back();
  return failure(e.hasFailed());
}

/// What goes round a loop or out of a branch is split by its name alone, since
/// that holds for all its sources.
void Planner::chooseEdge(const Edge &edge) {
  Value source = edge.source->get();
  if (!isNameable(edge.target.getType()))
    return;
  std::optional<Split> split = findNamedSplit(edge.target.getType(), name);
  if (auto found = sources.find(edge.source); found != sources.end())
    split = found->second;
  if (edge.kind == Edge::Whole) {
    if (!split)
      return;
    sources.try_emplace(edge.source, *split);
  } else {
    auto found = splits.find(source);
    split = found != splits.end() ? found->second
                                  : findNamedSplit(source.getType(), name);
    if (!split)
      return;
    unsigned own = split->along;
    if (edge.kind == Edge::Stack) {
      ++split->along;
    } else {
      auto scan = cast<ScanOp>(edge.source->getOwner());
      unsigned scanned =
          scan.findDim(edge.source->getOperandNumber() - scan.getInits().size())
              .value_or(0);
      if (own == scanned)
        return;
      split->along -= own > scanned;
    }
    sources.try_emplace(edge.source, Split{own, split->unit});
  }
  targets.try_emplace(edge.target, *split);
  splits.try_emplace(edge.target, *split);
}

LogicalResult Planner::visitControlFlow(Operation *op) {
  for (const Edge &edge : getEdges(op))
    if (edge.kind != Edge::Stack)
      chooseEdge(edge);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (failed(visitOps(block)))
        return failure();
  for (const Edge &edge : getEdges(op))
    if (edge.kind == Edge::Stack)
      chooseEdge(edge);
  return success();
}

LogicalResult Planner::visitOps(Block &block) {
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
    if (failed(visit(op)))
      return failure();
  return success();
}

LogicalResult Planner::visit(Operation *op) {
  if (isControlFlow(op))
    return visitControlFlow(op);
  e.builder.setInsertionPoint(op);
  size_t firstOp = e.getOps().size();
  if (!OpView::describes(op)) {
    std::optional<SmallVector<Value>> results = inlineCall(e, op);
    return results ? replace(op, firstOp, *results) : success();
  }
  if (findQueriedDim(op))
    return success();
  std::optional<OpView> view = OpView::get(e, op);
  if (!view)
    return failure();
  Type type = op->getResult(0).getType();
  // Its other operands would be gathered only for their sizes.
  if (view->isPlainView() && view->getNumTensors() > 1)
    return replace(op, firstOp,
                   conform(view->replayView(view->raw(0)), type).value);

  // A decomposition may use the op itself, as that of `scatter` does.
  bool decomposes = hasDecomposition(op->getName()) &&
                    !llvm::is_contained(replacing, op->getName());
  std::optional<Split> axis = findOperandAxis(*view, AxisKind::Parallel);
  // Each rank generates all random numbers, so that none depends on the split.
  // A decomposition leaves the op itself on a uniform tensor.
  if (op->hasTrait<IsRandom>())
    return axis && decomposes && !named::detail::isUniform(op->getOperand(0))
               ? replace(op, firstOp, decompose(*view).value)
               : success();
  if (std::optional<Split> reduced = findOperandAxis(*view, AxisKind::Reduced);
      reduced && !axis) {
    if (canCombine(*view))
      axis = reduced;
    else if (decomposes)
      return replace(op, firstOp, decompose(*view).value);
  }
  if (std::optional<Split> own = findNamedSplit(type, name); own && !axis) {
    own = findAxisOf(*view, view->out(), *own);
    axis = isParallel(*view, own) ? own : std::nullopt;
  }
  if (axis)
    choose(*view, *axis);
  return success();
}

LogicalResult Planner::propagateForward(Block &body) {
  for (Value argument : body.getArguments()) {
    if (std::optional<Split> split = findNamedSplit(argument.getType(), name))
      splits.try_emplace(argument, *split);
    if (!parts)
      cheap.insert(argument);
  }
  return visitOps(body);
}

void Planner::reconsider(const OpView &view, const Demand &demand) {
  if (demand.needsMore && cheap.contains(view.op->getResult(0)))
    axes.erase(view.op);
  if (demand.needsMore || !demand.part || axes.contains(view.op) ||
      view.op->hasTrait<IsRandom>())
    return;
  // Blocks of a dynamic size could hide that it does not divide into them.
  if (demand.part->unit > 1 && ShapedType::isDynamic(view.signature.getSize(
                                   view.out()[demand.part->along])))
    return;
  if (std::optional<Split> axis = findAxisOf(view, view.out(), *demand.part);
      isParallel(view, axis))
    axes.try_emplace(view.op, *axis);
}

void Planner::propagateBackward(Block &block) {
  for (Operation &op : llvm::reverse(block)) {
    if (findQueriedDim(&op))
      continue;
    bool isEntered = isControlFlow(&op);
    if (isEntered)
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          propagateBackward(inner);
    std::optional<OpView> view =
        OpView::describes(&op) ? OpView::get(e, &op) : std::nullopt;
    if (view)
      reconsider(*view, demands.lookup(&op));
    auto axis = axes.find(&op);
    for (OpOperand *use : getAllUses(&op)) {
      if (isEntered && use->getOwner() != &op)
        continue;
      std::optional<Split> wanted;
      if (view && axis != axes.end())
        wanted = project(view->signature, view->in(use->getOperandNumber()),
                         axis->second);
      else if (auto found = sources.find(use); found != sources.end())
        wanted = found->second;
      else if (parts && isa<func::ReturnOp>(op))
        wanted = findNamedSplit(use->get().getType(), name);
      demands[use->get().getDefiningOp()].add(wanted);
    }
  }
}

FailureOr<ShardingPlan> named::planSplits(Block &body, StringAttr name,
                                          bool parts) {
  Planner planner(name, parts);
  if (failed(planner.propagateForward(body)))
    return failure();
  planner.e.sweep({}, planner.replaced);
  planner.propagateBackward(body);
  return std::move(static_cast<ShardingPlan &>(planner));
}
