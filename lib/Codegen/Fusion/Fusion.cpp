// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pointwise fusion. Upstream fuses one pair of ops at a time, which is
// quadratic on a chain and has to duplicate a producer to get past a diamond.
// Here whole groups are chosen in one sweep, and each is then built once.

#include "Contractions.h"

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

#include <deque>

namespace mlir::named {
#define GEN_PASS_DEF_FUSEPOINTWISEPASS
#define GEN_PASS_DEF_FOLDWINDOWSPASS
#define GEN_PASS_DEF_FUSECONTRACTIONINPUTSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using linalg::GenericOp;
using linalg::LinalgOp;

/// Scalar ops and operands in one fused op. LLVM's time on a loop body grows
/// faster than its size.
constexpr size_t kMaxGroupSize = 512;
constexpr size_t kMaxMaskSize = 12;

static bool isSimple(AffineMap map) {
  return llvm::all_of(map.getResults(),
                      llvm::IsaPred<AffineDimExpr, AffineConstantExpr>);
}

static bool canRewrite(LinalgOp op) {
  return isa<GenericOp, linalg::FillOp>(op.getOperation()) &&
         op.hasPureTensorSemantics() && isMemoryEffectFree(op) &&
         llvm::all_of(op.getIndexingMapsArray(), isSimple);
}

/// Whether `op` computes each element of its one result from its inputs alone.
static bool isPointwise(LinalgOp op) {
  return canRewrite(op) && op->getNumResults() == 1 &&
         op.getNumReductionLoops() == 0 &&
         op.getIndexingMapsArray().back().isPermutation() &&
         op.getRegionOutputArgs().front().use_empty();
}

/// Maps the loops that read `producer`'s result through `access` to its own.
static AffineMap getProducerLoops(LinalgOp producer, AffineMap access) {
  return inversePermutation(producer.getIndexingMapsArray().back())
      .compose(access);
}

namespace {
/// The static sizes that operands give to the loops of one op.
class LoopSizes {
public:
  explicit LoopSizes(LinalgOp op)
      : sizes(op.getNumLoops(), ShapedType::kDynamic),
        isInResult(op.getNumLoops(), false) {
    for (OpOperand &operand : op->getOpOperands())
      add(operand.get(), op.getMatchingIndexingMap(&operand));
    for (OpOperand &init : op.getDpsInitsMutable())
      for (auto [loop, covered] : llvm::enumerate(isInResult))
        covered |= op.getMatchingIndexingMap(&init).isFunctionOfDim(loop);
  }

  /// Takes the inputs of `producer`, whose loops are `loops` of ours, in place
  /// of its result. Refuses if a loop would be left with no size, or with two:
  /// a program may be valid only for a run-time check that will stop it.
  bool absorb(LinalgOp producer, AffineMap loops) {
    LoopSizes next = *this;
    SmallVector<bool> hasSize = isInResult;
    for (OpOperand *input : producer.getDpsInputOperands()) {
      AffineMap map = producer.getMatchingIndexingMap(input).compose(loops);
      if (!next.add(input->get(), map))
        return false;
      for (auto [loop, covered] : llvm::enumerate(hasSize))
        covered |= map.isFunctionOfDim(loop);
    }
    for (auto [loop, covered] : llvm::enumerate(hasSize))
      if (!covered && loops.isFunctionOfDim(loop))
        return false;
    *this = std::move(next);
    return true;
  }

private:
  bool add(Value operand, AffineMap map) {
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(expr);
      int64_t size = cast<ShapedType>(operand.getType()).getDimSize(dim);
      if (!loop || ShapedType::isDynamic(size))
        continue;
      int64_t known = std::exchange(sizes[loop.getPosition()], size);
      if (ShapedType::isStatic(known) && known != size)
        return false;
    }
    return true;
  }

  SmallVector<int64_t> sizes;
  SmallVector<bool> isInResult;
};

struct Group;

struct Member {
  Group *group;
  /// From the loops of the group's root to those of this op.
  AffineMap loops;
};

/// A root, and the producers that are computed in its loops, last first.
struct Group {
  SmallVector<GenericOp> ops;
  LoopSizes sizes;
  size_t size;
};
} // namespace

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

/// The input whose elements `op` only rearranges or repeats.
static OpOperand *getCopiedInput(LinalgOp op) {
  if (!isPointwise(op) || op.getNumDpsInputs() != 1 ||
      op.getBlock()->getTerminator()->getOperand(0) !=
          op.getBlock()->getArgument(0))
    return nullptr;
  return op.getDpsInputOperand(0);
}

/// Folds the copies that `op` reads into its indexing maps, which costs
/// nothing.
static void foldCopies(GenericOp op) {
  if (!canRewrite(op))
    return;
  LoopSizes sizes(op);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (OpOperand *input : op.getDpsInputOperands()) {
    auto copy = input->get().getDefiningOp<LinalgOp>();
    OpOperand *source = copy ? getCopiedInput(copy) : nullptr;
    if (!source)
      continue;
    AffineMap &map = maps[input->getOperandNumber()];
    AffineMap loops = getProducerLoops(copy, map);
    if (!sizes.absorb(copy, loops))
      continue;
    map = copy.getMatchingIndexingMap(source).compose(loops);
    input->set(source->get());
    if (copy->use_empty())
      copy->erase();
  }
  op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
}

/// Lets a contraction read sliding windows itself, in place of an im2col copy.
static void foldWindows(GenericOp op) {
  if (!canRewrite(op) || !isContraction(op))
    return;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (OpOperand *input : op.getDpsInputOperands()) {
    auto copy = input->get().getDefiningOp<GenericOp>();
    if (!copy || !copy.hasPureTensorSemantics() ||
        !copy.isSingleInputOutput() || !copy.isAllParallelLoops() ||
        copy.getBody()->getOperations().size() != 1 ||
        copy.getBody()->back().getOperand(0) != copy.getBody()->getArgument(0))
      continue;
    AffineMap window = copy.getIndexingMapsArray().front();
    if (isSimple(window) || !copy.getIndexingMapsArray().back().isPermutation())
      continue;
    SmallVector<AffineMap> next = maps;
    AffineMap &map = next[input->getOperandNumber()];
    map = window.compose(getProducerLoops(copy, map));
    // Each loop must still get its size from some operand.
    if (!inversePermutation(concatAffineMaps(next, op.getContext())))
      continue;
    input->set(copy.getInputs().front());
    op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(next));
    return;
  }
}

/// Whether `op` computes a mask, such as a causal one, from indices and smaller
/// tensors, so cheaply that recomputing it beats storing it.
static bool isCheapMask(GenericOp op) {
  auto isSmaller = [&](OpOperand *input) {
    return op.getRank(input) < op.getNumLoops();
  };
  auto isCheap = [](Operation &scalarOp) {
    return isa<linalg::IndexOp, linalg::YieldOp, arith::ConstantOp,
               arith::AddIOp, arith::SubIOp, arith::CmpIOp, arith::SelectOp,
               arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::IndexCastOp>(
        scalarOp);
  };
  return isPointwise(op) && op.getNumLoops() >= 2 &&
         op.getBody()->getOperations().size() <= kMaxMaskSize &&
         llvm::all_of(op.getDpsInputOperands(), isSmaller) &&
         llvm::all_of(*op.getBody(), isCheap);
}

/// Gives each pointwise consumer of a cheap mask its own copy to fuse with.
static void unshareMasks(GenericOp op) {
  if (!isPointwise(op))
    return;
  for (OpOperand *input : op.getDpsInputOperands()) {
    auto mask = input->get().getDefiningOp<GenericOp>();
    if (mask && !mask->hasOneUse() && isCheapMask(mask))
      input->set(OpBuilder(op).clone(*mask)->getResult(0));
  }
}

//===----------------------------------------------------------------------===//
// Groups
//===----------------------------------------------------------------------===//

using Members = DenseMap<Operation *, Member>;

static size_t getSize(GenericOp op) {
  return op.getBody()->getOperations().size() + op.getNumDpsInputs() - 1;
}

/// The group that alone reads `producer`, at one place, and each element once
/// unless it is cheap. With `intoContractions`, only a contraction's.
static std::optional<Member> findSoleReader(GenericOp producer,
                                            const Members &members,
                                            bool intoContractions) {
  if (!isPointwise(producer))
    return std::nullopt;
  Group *group = nullptr;
  AffineMap access;
  for (OpOperand &use : producer->getUses()) {
    auto found = members.find(use.getOwner());
    if (found == members.end())
      return std::nullopt;
    auto user = cast<GenericOp>(use.getOwner());
    AffineMap map =
        user.getMatchingIndexingMap(&use).compose(found->second.loops);
    if (!user.isDpsInput(&use) ||
        (group && (group != found->second.group || access != map)))
      return std::nullopt;
    group = found->second.group;
    access = map;
  }
  if (!group)
    return std::nullopt;
  auto isRead = [&](unsigned loop) { return access.isFunctionOfDim(loop); };
  if (intoContractions
          ? !producer->hasOneUse() ||
                !isWorthFusingIntoContraction(*producer->use_begin())
          : !llvm::all_of(llvm::seq(access.getNumDims()), isRead) &&
                !(isPointwise(group->ops.front()) && isCheapMask(producer)))
    return std::nullopt;
  return Member{group, getProducerLoops(producer, access)};
}

static Value emitLoopIndex(OpBuilder &builder, Location loc, AffineExpr expr) {
  if (auto loop = dyn_cast<AffineDimExpr>(expr))
    return linalg::IndexOp::create(builder, loc, loop.getPosition());
  return arith::ConstantIndexOp::create(
      builder, loc, cast<AffineConstantExpr>(expr).getValue());
}

static void buildFusedOp(const Group &group, const Members &members) {
  GenericOp root = group.ops.front();
  Region region;
  OpBuilder builder(root.getContext());
  Block *body = builder.createBlock(&region);
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  DenseMap<std::pair<Value, AffineMap>, Value> elements;
  IRMapping mapping;

  for (GenericOp op : llvm::reverse(group.ops)) {
    AffineMap loops = members.at(op).loops;
    for (OpOperand *input : op.getDpsInputOperands()) {
      AffineMap map = op.getMatchingIndexingMap(input).compose(loops);
      BlockArgument argument = op.getMatchingBlockArgument(input);
      Value &element = elements[{input->get(), map}];
      if (!element) {
        element = body->addArgument(argument.getType(), argument.getLoc());
        inputs.push_back(input->get());
        maps.push_back(map);
      }
      mapping.map(argument, element);
    }
    if (op == root)
      for (BlockArgument argument : op.getRegionOutputArgs())
        mapping.map(argument,
                    body->addArgument(argument.getType(), argument.getLoc()));

    for (Operation &scalarOp : *op.getBody()) {
      if (auto index = dyn_cast<linalg::IndexOp>(scalarOp))
        mapping.map(index.getResult(),
                    emitLoopIndex(builder, index.getLoc(),
                                  loops.getResult(index.getDim())));
      else if (op == root || !isa<linalg::YieldOp>(scalarOp))
        builder.clone(scalarOp, mapping);
      else
        elements[{op.getResult(0),
                  op.getIndexingMapsArray().back().compose(loops)}] =
            mapping.lookupOrDefault(scalarOp.getOperand(0));
    }
  }

  for (OpOperand &init : root.getDpsInitsMutable())
    maps.push_back(root.getMatchingIndexingMap(&init));
  root.getInputsMutable().assign(inputs);
  root.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  root.getRegion().takeBody(region);
}

/// Only the indices at the top of a body are rewritten when it is fused.
static bool hasNestedRegions(GenericOp op) {
  return llvm::any_of(*op.getBody(), [](Operation &scalarOp) {
    return scalarOp.getNumRegions() != 0;
  });
}

static void fuseBlock(Block &block, bool intoContractions) {
  std::deque<Group> groups;
  Members members;
  for (Operation &candidate : llvm::reverse(block)) {
    auto op = dyn_cast<GenericOp>(candidate);
    if (!op || !canRewrite(op) || hasNestedRegions(op))
      continue;
    std::optional<Member> member =
        findSoleReader(op, members, intoContractions);
    if (!member || member->group->size + getSize(op) > kMaxGroupSize ||
        !member->group->sizes.absorb(op, member->loops)) {
      groups.push_back({{}, LoopSizes(op), 0});
      member = {&groups.back(), AffineMap::getMultiDimIdentityMap(
                                    op.getNumLoops(), op.getContext())};
    }
    member->group->ops.push_back(op);
    member->group->size += getSize(op);
    members.try_emplace(op, *member);
  }
  for (const Group &group : groups) {
    if (group.ops.size() == 1)
      continue;
    buildFusedOp(group, members);
    for (GenericOp producer : llvm::drop_begin(group.ops))
      producer.erase();
  }
}

namespace {

struct FusePointwisePass
    : named::impl::FusePointwisePassBase<FusePointwisePass> {
  void runOnOperation() override {
    getOperation().walk(foldCopies);
    getOperation().walk(unshareMasks);
    getOperation().walk(
        [](Block *block) { fuseBlock(*block, /*intoContractions=*/false); });
  }
};

struct FoldWindowsPass : named::impl::FoldWindowsPassBase<FoldWindowsPass> {
  void runOnOperation() override { getOperation().walk(foldWindows); }
};

struct FuseContractionInputsPass
    : named::impl::FuseContractionInputsPassBase<FuseContractionInputsPass> {
  void runOnOperation() override {
    getOperation().walk(
        [](Block *block) { fuseBlock(*block, /*intoContractions=*/true); });
  }
};

} // namespace
