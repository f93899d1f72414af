// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Writes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;
using tensor::CollapseShapeOp;
using tensor::ExpandShapeOp;
using tensor::InsertSliceOp;
using Numbers = SmallVector<OpFoldResult>;

/// Keeps the search for a view behind a chain of writes from being quadratic.
constexpr unsigned kMaxWrites = 32;

namespace {

/// Where an op puts the elements of one tensor, the inner, in its result.
struct Placement {
  /// For each outer dim, the inner dim that runs along it. An inner dim that is
  /// not listed has size 1.
  SmallVector<std::optional<unsigned>> dims;
  /// For each outer dim; empty if all are 0 and 1.
  Numbers offsets = {}, steps = {};

  /// The outer form of one number for each inner dim.
  Numbers arrange(ArrayRef<OpFoldResult> inner, OpFoldResult otherwise) const {
    return llvm::map_to_vector(
        dims, [&](auto dim) { return dim ? inner[*dim] : otherwise; });
  }
  Numbers moveSizes(OpBuilder &b, ArrayRef<OpFoldResult> inner) const {
    return arrange(inner, b.getIndexAttr(1));
  }
  Numbers moveSteps(OpBuilder &b, Location loc,
                    ArrayRef<OpFoldResult> inner) const;
  Numbers movePoint(OpBuilder &b, Location loc,
                    ArrayRef<OpFoldResult> inner) const;

  /// Whether a slice of these sizes is whole along the dims that are dropped.
  bool canMove(OffsetSizeAndStrideOpInterface slice) const {
    return llvm::all_of(llvm::enumerate(slice.getMixedSizes()), [&](auto size) {
      return llvm::is_contained(dims, size.index()) ||
             isOneInteger(size.value());
    });
  }
};

/// A loop that changes its one tensor only by single elements.
struct ElementLoop {
  static std::optional<ElementLoop> match(Operation *op);
  /// Makes it run on `outer` instead.
  void move(RewriterBase &rewriter, const Placement &placement, Value outer);

  LoopLikeOpInterface loop;
  /// In an `scf.forall`: what takes and gives back an iteration's part.
  tensor::ExtractSliceOp take = {};
  tensor::ParallelInsertSliceOp give = {};
  /// The states of the tensor, or of that part.
  SmallVector<Value> states = {};
  SmallVector<Operation *> accesses = {};

private:
  Value follow(Value state);
};

} // namespace

template <typename Op>
static OpFoldResult compute(OpBuilder &b, Location loc, OpFoldResult lhs,
                            OpFoldResult rhs) {
  return getAsOpFoldResult(
      b.createOrFold<Op>(loc, getValueOrCreateConstantIndexOp(b, loc, lhs),
                         getValueOrCreateConstantIndexOp(b, loc, rhs)));
}

Numbers Placement::moveSteps(OpBuilder &b, Location loc,
                             ArrayRef<OpFoldResult> inner) const {
  Numbers outer = moveSizes(b, inner);
  for (auto [own, step] : llvm::zip(outer, steps))
    own = compute<arith::MulIOp>(b, loc, own, step);
  return outer;
}

Numbers Placement::movePoint(OpBuilder &b, Location loc,
                             ArrayRef<OpFoldResult> inner) const {
  Numbers outer = arrange(inner, b.getIndexAttr(0));
  for (auto [own, offset, step] : llvm::zip(outer, offsets, steps))
    own = compute<arith::AddIOp>(b, loc, offset,
                                 compute<arith::MulIOp>(b, loc, own, step));
  return outer;
}

static RankedTensorType getType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

/// The placement of a reshape that only adds or drops dims of size 1.
static std::optional<Placement> matchUnitReshape(Operation *op) {
  if (!isa_and_nonnull<ExpandShapeOp, CollapseShapeOp>(op))
    return std::nullopt;
  auto expand = dyn_cast<ExpandShapeOp>(op);
  RankedTensorType fine =
      getType(expand ? op->getResult(0) : op->getOperand(0));
  Placement placement;
  placement.dims.resize(getType(op->getResult(0)).getRank());
  for (auto [coarse, group] : llvm::enumerate(
           expand ? expand.getReassociationIndices()
                  : cast<CollapseShapeOp>(op).getReassociationIndices())) {
    auto others = llvm::filter_to_vector(
        group, [&](int64_t dim) { return fine.getDimSize(dim) != 1; });
    if (others.size() > 1)
      return std::nullopt;
    int64_t kept = others.empty() ? group.front() : others.front();
    placement.dims[expand ? kept : coarse] = expand ? coarse : kept;
  }
  return placement;
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// The last state that follows from `state`, or null if any is used otherwise.
Value ElementLoop::follow(Value state) {
  while (true) {
    states.push_back(state);
    OpOperand *next = nullptr;
    for (OpOperand &use : state.getUses()) {
      if (isa<tensor::ExtractOp>(use.getOwner()))
        accesses.push_back(use.getOwner());
      else if (std::exchange(next, &use))
        return {};
    }
    if (!next)
      return {};
    if (auto insert = dyn_cast<tensor::InsertOp>(next->getOwner())) {
      accesses.push_back(insert);
      state = insert;
      continue;
    }
    auto inner = dyn_cast<scf::ForOp>(next->getOwner());
    if (!inner)
      return state;
    if (inner.getNumResults() != 1 ||
        follow(inner.getRegionIterArg(0)) != inner.getYieldedValues()[0])
      return {};
    state = inner.getResult(0);
  }
}

std::optional<ElementLoop> ElementLoop::match(Operation *op) {
  if (!isa<scf::ForOp, scf::ForallOp>(op) || op->getNumResults() != 1)
    return std::nullopt;
  ElementLoop found{cast<LoopLikeOpInterface>(op)};
  Value carried = found.loop.getRegionIterArgs().front();
  if (isa<scf::ForOp>(op))
    return found.follow(carried) == found.loop.getYieldedValues()[0]
               ? std::optional(found)
               : std::nullopt;
  if (!carried.hasNUses(2))
    return std::nullopt;
  for (Operation *user : carried.getUsers()) {
    if (auto take = dyn_cast<tensor::ExtractSliceOp>(user))
      found.take = take;
    if (auto give = dyn_cast<tensor::ParallelInsertSliceOp>(user))
      found.give = give;
  }
  if (!found.take || !found.give || found.take.getDroppedDims().any() ||
      !found.take.isSameAs(found.give, isEqualConstantIntOrValue) ||
      found.follow(found.take) != found.give.getSource())
    return std::nullopt;
  return found;
}

void ElementLoop::move(RewriterBase &rewriter, const Placement &placement,
                       Value outer) {
  Location loc = loop.getLoc();
  rewriter.startOpModification(loop);
  loop.getInitsMutable().front().set(outer);
  loop.getRegionIterArgs().front().setType(outer.getType());
  loop->getResult(0).setType(outer.getType());
  Type type = outer.getType();
  if (take) {
    rewriter.setInsertionPoint(take);
    Numbers offsets =
        placement.movePoint(rewriter, loc, take.getMixedOffsets());
    Numbers sizes = placement.moveSizes(rewriter, take.getMixedSizes());
    Numbers steps = placement.moveSteps(rewriter, loc, take.getMixedStrides());
    states.front() = rewriter.replaceOpWithNewOp<tensor::ExtractSliceOp>(
        take, take.getSource(), offsets, sizes, steps);
    type = states.front().getType();
    for (Value state : states)
      state.setType(type);
    rewriter.setInsertionPoint(give);
    rewriter.replaceOpWithNewOp<tensor::ParallelInsertSliceOp>(
        give, give.getSource(), give.getDest(), offsets, sizes, steps);
  } else {
    for (Value state : states)
      state.setType(type);
  }
  Placement inside = take ? Placement{placement.dims} : placement;
  for (Operation *access : accesses) {
    auto insert = dyn_cast<tensor::InsertOp>(access);
    MutableOperandRange indices =
        insert ? insert.getIndicesMutable()
               : cast<tensor::ExtractOp>(access).getIndicesMutable();
    rewriter.setInsertionPoint(access);
    indices.assign(getValueOrCreateConstantIndexOp(
        rewriter, loc,
        inside.movePoint(rewriter, loc,
                         getAsOpFoldResult(indices.getAsOperandRange()))));
  }
  rewriter.finalizeOpModification(loop);
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

/// The tensor that the op of `value` may change in part, or null.
static Value findTarget(Value value) {
  Operation *op = value.getDefiningOp();
  if (auto insert = dyn_cast_or_null<InsertSliceOp>(op))
    return insert.getDroppedDims().any() ? Value() : insert.getDest();
  if (isa_and_nonnull<scf::ForOp, scf::ForallOp>(op) &&
      op->getNumResults() == 1)
    return cast<LoopLikeOpInterface>(op).getInits().front();
  return {};
}

/// Whether `value` is only the outcome of writes into a view.
static bool isWrittenView(Value value) {
  for (unsigned count = 0; count < kMaxWrites && value.hasOneUse(); ++count) {
    value = findTarget(value);
    if (!value)
      return false;
    if (isa_and_nonnull<tensor::ExtractSliceOp, ExpandShapeOp, CollapseShapeOp,
                        linalg::TransposeOp>(value.getDefiningOp()))
      return true;
  }
  return false;
}

/// `op`, a transpose or a reshape, applied to `inner` instead of its operand.
static Value rearrange(OpBuilder &b, Operation *op, const Placement &placement,
                       Value inner) {
  Location loc = op->getLoc();
  if (auto collapse = dyn_cast<CollapseShapeOp>(op))
    return CollapseShapeOp::create(b, loc, inner,
                                   collapse.getReassociationIndices());
  Numbers sizes = placement.moveSizes(b, tensor::getMixedSizes(b, loc, inner));
  auto type = getType(inner).clone(
      llvm::map_to_vector(placement.dims, [&](auto dim) -> int64_t {
        return dim ? getType(inner).getDimSize(*dim) : 1;
      }));
  if (auto expand = dyn_cast<ExpandShapeOp>(op))
    return ExpandShapeOp::create(b, loc, type, inner,
                                 expand.getReassociationIndices(), sizes);
  Value empty = tensor::EmptyOp::create(b, loc, sizes, type.getElementType());
  if (empty.getType() != type)
    empty = tensor::CastOp::create(b, loc, type, empty);
  return linalg::TransposeOp::create(
             b, loc, inner, empty,
             cast<linalg::TransposeOp>(op).getPermutation())
      ->getResult(0);
}

/// Swaps `op` with the write that gives its first operand.
static LogicalResult compose(Operation *op, const Placement &placement,
                             PatternRewriter &rewriter) {
  Value written = op->getOperand(0);
  if (!isWrittenView(written))
    return failure();
  auto insert = written.getDefiningOp<InsertSliceOp>();
  std::optional<ElementLoop> loop = ElementLoop::match(written.getDefiningOp());
  if (insert ? !placement.canMove(insert)
             : !loop || (loop->take && !placement.canMove(loop->take)))
    return failure();

  Value target = findTarget(written), outer = target;
  Type type = op->getResult(0).getType();
  // Upstream cancels only reshapes that group their dims alike.
  if (isa<ExpandShapeOp, CollapseShapeOp>(op))
    while (outer.getType() != type && matchUnitReshape(outer.getDefiningOp()))
      outer = outer.getDefiningOp()->getOperand(0);
  if (outer == target || outer.getType() != type) {
    Operation *first = rewriter.clone(*op);
    first->setOperand(0, target);
    outer = first->getResult(0);
  }
  if (loop) {
    rewriter.moveOpBefore(loop->loop, op);
    loop->move(rewriter, placement, outer);
    rewriter.replaceOp(op, written);
    return success();
  }
  Location loc = insert.getLoc();
  Value source = insert.getSource();
  if (!isa<InsertSliceOp>(op))
    source = rearrange(rewriter, op, placement, source);
  Numbers sizes = placement.moveSizes(rewriter, insert.getMixedSizes());
  for (auto [size, known] : llvm::zip_equal(sizes, getType(source).getShape()))
    if (ShapedType::isStatic(known))
      size = rewriter.getIndexAttr(known);
  rewriter.replaceOp(
      op,
      InsertSliceOp::create(
          rewriter, loc, source, outer,
          placement.movePoint(rewriter, loc, insert.getMixedOffsets()), sizes,
          placement.moveSteps(rewriter, loc, insert.getMixedStrides())));
  rewriter.eraseOp(insert);
  return success();
}

static LogicalResult composeSlice(InsertSliceOp op, PatternRewriter &rewriter) {
  if (op.getDroppedDims().any())
    return failure();
  Placement placement{{}, op.getMixedOffsets(), op.getMixedStrides()};
  llvm::append_range(placement.dims,
                     llvm::seq<unsigned>(op.getType().getRank()));
  return compose(op, placement, rewriter);
}

static LogicalResult composeTranspose(linalg::TransposeOp op,
                                      PatternRewriter &rewriter) {
  if (!op.hasPureTensorSemantics())
    return failure();
  Placement placement;
  llvm::append_range(placement.dims, op.getPermutation());
  return compose(op, placement, rewriter);
}

template <typename Op>
static LogicalResult composeReshape(Op op, PatternRewriter &rewriter) {
  std::optional<Placement> placement = matchUnitReshape(op);
  return placement ? compose(op, *placement, rewriter) : failure();
}

void named::addWriteComposition(RewritePatternSet &patterns) {
  constexpr unsigned kBeforeUpstream = 5;
  patterns.add(composeSlice, kBeforeUpstream);
  patterns.add(composeTranspose, kBeforeUpstream);
  patterns.add(composeReshape<CollapseShapeOp>, kBeforeUpstream);
  patterns.add(composeReshape<ExpandShapeOp>, kBeforeUpstream);
}
