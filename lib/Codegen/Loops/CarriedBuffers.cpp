// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Keeps what a loop carries in buffers from outside of it. No trip then owns a
// buffer that outlives it, and deallocation needs no checks at run time.

#include "Allocations.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace mlir::named {
#define GEN_PASS_DEF_PINCARRIEDBUFFERSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::codegen;

/// The values that `value` is one of, if a branch or a `select` gives it.
static SmallVector<Value, 2> getChoices(Value value) {
  if (auto select = value.getDefiningOp<arith::SelectOp>())
    return {select.getTrueValue(), select.getFalseValue()};
  auto branch = value.getDefiningOp<scf::IfOp>();
  if (!branch)
    return {};
  unsigned index = cast<OpResult>(value).getResultNumber();
  return {branch.thenYield().getOperand(index),
          branch.elseYield().getOperand(index)};
}

/// Adds the buffers that `value` may be a view of, as far as `op` shows.
static void findRoots(Operation *op, Value value, SetVector<Value> &roots) {
  SmallVector<Value, 2> sources = getChoices(value);
  if (auto view = value.getDefiningOp<ViewLikeOpInterface>())
    sources = {view.getViewSource()};
  if (sources.empty() || !isInside(op, value)) {
    roots.insert(value);
    return;
  }
  for (Value source : sources)
    findRoots(op, source, roots);
}

/// Whether `root` is known not to be another name for a buffer of `loop`'s own.
static bool isPlain(Operation *loop, Value root) {
  return !isInside(loop, root) || isa<BlockArgument>(root) ||
         root.getDefiningOp<memref::AllocOp>();
}

static Value skipCasts(Value value) {
  while (auto cast = value.getDefiningOp<memref::CastOp>())
    value = cast.getSource();
  return value;
}

namespace {
/// A buffer that a terminator of a loop passes on.
struct Carried {
  OpOperand *source;
  BlockArgument target;
  /// Null unless the target is in the loop's first region.
  Value init;
  /// Null unless the terminator may leave the loop.
  Value result;
};

/// The way of one buffer round a loop, through each region at most once.
using Lane = SmallVector<Carried, 2>;

class Pinning {
public:
  explicit Pinning(Operation *loop) : loop(loop) {}

  /// Returns whether the loop has changed.
  bool run();

private:
  SmallVector<Lane> findLanes() const;
  OpFoldResult findSize(const Lane &lane, Value buffer, int64_t dim) const;
  bool keepSize(const Lane &lane, int64_t dim) const;
  Value copyIntoOwn(const Lane &lane, OpOperand &source) const;
  Value getIsFirst();
  void bypass(const Carried &carried, bool isOwn);
  bool pin(const Lane &lane);

  Operation *loop;
  Value isFirst;
};
} // namespace

static SmallVector<Carried> findCarried(Operation *loop) {
  SmallVector<Carried> all;
  auto whileOp = dyn_cast<scf::WhileOp>(loop);
  if (whileOp)
    for (auto [source, target, result] :
         llvm::zip_equal(whileOp.getConditionOp().getArgsMutable(),
                         whileOp.getAfterArguments(), loop->getResults()))
      all.push_back({&source, target, nullptr, result});
  auto like = cast<LoopLikeOpInterface>(loop);
  for (auto [index, source, target, init] :
       llvm::enumerate(loop->getRegions().back().front().back().getOpOperands(),
                       like.getRegionIterArgs(), like.getInits()))
    all.push_back(
        {&source, target, init, whileOp ? Value() : loop->getResult(index)});
  llvm::erase_if(all, [](const Carried &carried) {
    return !isa<MemRefType>(carried.target.getType());
  });
  return all;
}

/// None if two carried values may share a buffer of the loop's own, since a
/// copy could then change what the program means.
SmallVector<Lane> Pinning::findLanes() const {
  SmallVector<Carried> all = findCarried(loop);
  llvm::EquivalenceClasses<Value> sets;
  for (const Carried &carried : all) {
    SetVector<Value> roots;
    findRoots(loop, carried.source->get(), roots);
    sets.insert(carried.target);
    for (Value root : roots) {
      if (!isPlain(loop, root))
        return {};
      if (isInside(loop, root))
        sets.unionSets(carried.target, root);
    }
  }
  // The two regions of a `while` may each pass on a new buffer, whose sizes
  // come from the other's.
  auto isAlone = [&](const Carried &carried) {
    return llvm::count_if(all, [&](const Carried &other) {
             return sets.isEquivalent(carried.target, other.target);
           }) == 1;
  };
  for (const Carried &first : all)
    for (const Carried &second : all)
      if (!first.init && second.init &&
          first.target.getArgNumber() == second.target.getArgNumber() &&
          first.target.getType() == second.target.getType() &&
          !cast<MemRefType>(first.target.getType()).hasStaticShape() &&
          isAlone(first) && isAlone(second))
        sets.unionSets(first.target, second.target);
  llvm::MapVector<Value, Lane> lanes;
  for (const Carried &carried : all) {
    Lane &lane = lanes[sets.getLeaderValue(carried.target)];
    if (llvm::any_of(lane, [&](const Carried &other) {
          return other.target.getOwner() == carried.target.getOwner() ||
                 other.target.getType() != carried.target.getType();
        }))
      return {};
    lane.push_back(carried);
  }
  return llvm::to_vector(lanes.values());
}

/// A size of `buffer`, or null. The lane's first value stands for the size that
/// it, or one of the lane's arguments, has there.
OpFoldResult Pinning::findSize(const Lane &lane, Value buffer,
                               int64_t dim) const {
  Value init = lane.back().init;
  auto isOfLane = [&](Value value) {
    value = skipCasts(value);
    return (init && value == skipCasts(init)) ||
           llvm::any_of(
               lane, [&](const Carried &each) { return each.target == value; });
  };
  auto getGivenSize = [&](Value value) -> OpFoldResult {
    value = skipCasts(value);
    auto type = cast<MemRefType>(value.getType());
    if (!type.isDynamicDim(dim))
      return Builder(loop).getIndexAttr(type.getDimSize(dim));
    if (auto alloc = value.getDefiningOp<memref::AllocOp>())
      return alloc.getDynamicSizes()[type.getDynamicDimIndex(dim)];
    if (auto split = value.getDefiningOp<memref::ExpandShapeOp>())
      return split.getMixedOutputShape()[dim];
    return nullptr;
  };
  if (isOfLane(buffer))
    return init;
  if (SmallVector<Value, 2> choices = getChoices(skipCasts(buffer));
      !choices.empty() && isInside(loop, buffer)) {
    OpFoldResult size = findSize(lane, choices[0], dim);
    return size == findSize(lane, choices[1], dim) ? size : OpFoldResult();
  }
  OpFoldResult size = getGivenSize(buffer);
  auto value = dyn_cast_if_present<Value>(size);
  auto query = value ? value.getDefiningOp<memref::DimOp>() : nullptr;
  if (query && query.getConstantIndex() == dim) {
    if (isOfLane(query.getSource()))
      return init;
    if (OpFoldResult given = getGivenSize(query.getSource()))
      size = given;
  }
  return size && init && size == getGivenSize(init) ? init : size;
}

/// Whether no trip changes the size. The loop then reads it from the first
/// value.
bool Pinning::keepSize(const Lane &lane, int64_t dim) const {
  Value init = lane.back().init;
  if (!init || !llvm::all_of(lane, [&](const Carried &carried) {
        return findSize(lane, carried.source->get(), dim) == OpFoldResult(init);
      }))
    return false;
  for (const Carried &carried : lane)
    for (Operation *user :
         llvm::make_early_inc_range(carried.target.getUsers()))
      if (auto query = dyn_cast<memref::DimOp>(user);
          query && query.getConstantIndex() == dim)
        query.getSourceMutable().set(init);
  return true;
}

/// If `source` may be a new buffer, always of the same sizes: has the
/// terminator pass on a copy in a buffer from outside, and returns that.
Value Pinning::copyIntoOwn(const Lane &lane, OpOperand &source) const {
  Value buffer = source.get();
  auto type = cast<MemRefType>(buffer.getType());
  MemRefType dense = MemRefType::Builder(type).setLayout({});
  SetVector<Value> roots;
  findRoots(loop, buffer, roots);
  auto isNew = [&](Value root) {
    return isInside(loop, root) && isa<OpResult>(root);
  };
  if (llvm::none_of(roots, isNew) ||
      !memref::CastOp::areCastCompatible(Type(dense), Type(type)))
    return nullptr;

  ImplicitLocOpBuilder b(buffer.getLoc(), loop);
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank())) {
    if (!type.isDynamicDim(dim))
      continue;
    Value init = lane.back().init;
    OpFoldResult size = findSize(lane, buffer, dim);
    if (keepSize(lane, dim))
      sizes.push_back(b.createOrFold<memref::DimOp>(init, dim));
    else if (size && size != OpFoldResult(init))
      sizes.push_back(getValueOrCreateConstantIndexOp(b, b.getLoc(), size));
    else
      return nullptr;
  }
  if (!areKnownAhead(loop, sizes))
    return nullptr;
  Value own = allocateAhead(loop, dense, sizes, b.getLoc());
  source.set(b.createOrFold<memref::CastOp>(type, own));

  b.setInsertionPoint(source.getOwner());
  if (!llvm::all_of(roots, isNew)) {
    Value differs = arith::CmpIOp::create(
        b, arith::CmpIPredicate::ne,
        memref::ExtractAlignedPointerAsIndexOp::create(b, buffer),
        memref::ExtractAlignedPointerAsIndexOp::create(b, own));
    b.setInsertionPointToStart(scf::IfOp::create(b, differs).thenBlock());
  }
  memref::CopyOp::create(b, buffer, own);
  return source.get();
}

/// In the first region: whether this is the first trip.
Value Pinning::getIsFirst() {
  if (isFirst)
    return isFirst;
  ImplicitLocOpBuilder b(loop->getLoc(), loop);
  if (auto forOp = dyn_cast<scf::ForOp>(loop)) {
    b.setInsertionPointToStart(forOp.getBody());
    return isFirst = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                           forOp.getInductionVar(),
                                           forOp.getLowerBound());
  }
  auto whileOp = cast<scf::WhileOp>(loop);
  whileOp.getInitsMutable().append(
      arith::ConstantIntOp::create(b, 1, 1).getResult());
  whileOp.getYieldOp().getResultsMutable().append(
      arith::ConstantIntOp::create(b, 0, 1).getResult());
  return isFirst = whileOp.getBefore().addArgument(b.getI1Type(), b.getLoc());
}

/// Takes the buffer from outside that the terminator passes on straight to its
/// users. The loop is left to carry a constant.
void Pinning::bypass(const Carried &carried, bool isOwn) {
  auto [source, target, init, result] = carried;
  Value buffer = source->get(), inside = buffer, after = buffer;
  ImplicitLocOpBuilder b(buffer.getLoc(), loop);
  if (init && isOwn && cast<MemRefType>(buffer.getType()).hasStaticShape()) {
    memref::CopyOp::create(b, init, skipCasts(buffer));
  } else if (init) {
    if (auto forOp = dyn_cast<scf::ForOp>(loop)) {
      Value runs = arith::CmpIOp::create(
          b,
          forOp.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                 : arith::CmpIPredicate::slt,
          forOp.getLowerBound(), forOp.getUpperBound());
      after = arith::SelectOp::create(b, runs, buffer, init);
    }
    b.setInsertionPointAfterValue(getIsFirst());
    inside = arith::SelectOp::create(b, isFirst, init, buffer);
  }
  target.replaceAllUsesWith(inside);
  if (result)
    result.replaceAllUsesWith(after);
  if (init)
    source->set(init);
}

/// Returns whether the lane has got a buffer of its own.
bool Pinning::pin(const Lane &lane) {
  bool isOwn = false;
  for (const Carried &carried : lane) {
    isOwn |= bool(copyIntoOwn(lane, *carried.source));
    if (isOwn && !isInside(loop, carried.source->get()))
      bypass(carried, isOwn);
  }
  if (lane.size() > 1 && !isInside(loop, lane.front().source->get()))
    bypass(lane.front(), isOwn);
  return isOwn;
}

bool Pinning::run() {
  bool changed = false;
  // Adding to a terminator would move its operands.
  if (isa<scf::WhileOp>(loop) && !findLanes().empty()) {
    getIsFirst();
    changed = true;
  }
  // One lane may take its sizes from another, once that is pinned.
  SmallVector<Lane> lanes = findLanes();
  for (size_t before = 0; before != lanes.size();) {
    before = lanes.size();
    llvm::erase_if(lanes, [&](const Lane &lane) { return pin(lane); });
    changed |= before != lanes.size();
  }
  return changed;
}

/// Allocates ahead of `loop` the buffers that its branches choose between,
/// unless it may pass them on.
static void unnestBranchResults(Operation *loop) {
  SetVector<Value> passed, yielded;
  for (const Carried &carried : findCarried(loop))
    findRoots(loop, carried.source->get(), passed);
  if (!llvm::all_of(passed, [&](Value root) { return isPlain(loop, root); }))
    return;
  auto isOwnOp = [&](Operation *op) {
    while (isa<scf::IfOp>(op->getParentOp()))
      op = op->getParentOp();
    return op->getParentOp() == loop;
  };
  loop->walk([&](Operation *op) {
    if (isa<scf::IfOp, arith::SelectOp>(op) && isOwnOp(op))
      for (Value result : op->getResults())
        if (isa<MemRefType>(result.getType()))
          findRoots(loop, result, yielded);
  });
  for (Value root : yielded) {
    auto alloc = root.getDefiningOp<memref::AllocOp>();
    if (!alloc || !isInside(loop, root) || passed.contains(root) ||
        !alloc.getSymbolOperands().empty() ||
        !areKnownAhead(loop, alloc.getDynamicSizes()))
      continue;
    alloc->replaceAllUsesWith(allocateAhead(
        loop, alloc.getType(), alloc.getDynamicSizes(), alloc.getLoc()));
    alloc.erase();
  }
}

namespace {
struct PinCarriedBuffersPass
    : named::impl::PinCarriedBuffersPassBase<PinCarriedBuffersPass> {
  void runOnOperation() override {
    SmallVector<Operation *> loops, changed;
    // Inner loops come first.
    getOperation().walk([&](Operation *op) {
      if (isSequentialLoop(op))
        loops.push_back(op);
    });
    for (Operation *loop : loops)
      if (Pinning(loop).run())
        changed.push_back(loop);
    for (Operation *loop : loops)
      unnestBranchResults(loop);
    if (changed.empty())
      return;
    RewritePatternSet patterns(&getContext());
    scf::ForOp::getCanonicalizationPatterns(patterns, &getContext());
    scf::WhileOp::getCanonicalizationPatterns(patterns, &getContext());
    (void)applyOpPatternsGreedily(changed, std::move(patterns));
  }
};
} // namespace
