// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Decides which ops share a kernel.

#include "Group.h"

#include "Fold.h"
#include "named/Codegen/Loops/ReorderableRuns.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;
using linalg::LinalgOp;

/// Bounds on a group, which keep its code, registers and shared memory small.
constexpr size_t kMaxMembers = 16;
constexpr size_t kMaxReductions = 6;
constexpr size_t kMaxScalarOps = 512;
/// How far from its anchor a member may be, in linalg ops.
constexpr size_t kReach = 24;
/// The most ops in a contraction's body, which is emitted once for each
/// accumulator.
constexpr size_t kMaxContractionOps = 12;

static bool hasDynamicTripCount(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  return isa<LoopLikeOpInterface>(op) && !(loop && loop.getStaticTripCount());
}

/// The buffers from which the body of `op` gathers.
static SmallVector<Value> getGathered(LinalgOp op) {
  return llvm::map_to_vector(
      op.getBlock()->getOps<memref::LoadOp>(),
      [](memref::LoadOp load) -> Value { return load.getMemRef(); });
}

static bool overwrites(LinalgOp op, Value buffer) {
  return llvm::any_of(op.getDpsInits(), [&](Value init) {
    return !areDisjoint(init, buffer, op->getBlock());
  });
}

std::optional<StringRef> nvptx::findObstacle(LinalgOp op) {
  if (std::optional<StringRef> obstacle = findAccessObstacle(op))
    return obstacle;
  // Lanes past the end of a row compute on values that the program never had.
  WalkResult search = op.getBlock()->walk([&](Operation *scalarOp) {
    if (auto load = dyn_cast<memref::LoadOp>(scalarOp))
      return load->getBlock() == op.getBlock() && isLaneType(load.getType()) &&
                     load.getMemRef().getParentBlock() != op.getBlock() &&
                     !overwrites(op, load.getMemRef())
                 ? WalkResult::advance()
                 : WalkResult::interrupt();
    return isMemoryEffectFree(scalarOp) && !hasDynamicTripCount(scalarOp)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  if (search.wasInterrupted())
    return "its body calls, checks, loops or branches around a load";
  if (op.getNumReductionLoops() != 0 && !Fold::match(op))
    return "its reduction must keep its order";
  return std::nullopt;
}

static size_t countScalarOps(LinalgOp op) {
  return op.getBlock()->getOperations().size();
}

std::optional<ContractionLoops> nvptx::matchContraction(LinalgOp op) {
  if (op.getNumReductionLoops() == 0 || op.getNumDpsInputs() != 2 ||
      !matchCombiner(op) || op.hasIndexSemantics() ||
      !getGathered(op).empty() || countScalarOps(op) > kMaxContractionOps ||
      llvm::any_of(op.getRegionInputArgs(),
                   [](Value operand) { return operand.use_empty(); }))
    return std::nullopt;
  return findContractionLoops(op);
}

//===----------------------------------------------------------------------===//
// Joining a group
//===----------------------------------------------------------------------===//

/// Whether one op may write what the other touches, leaving aside the pairs of
/// operands that `isLocal` accepts.
static bool conflict(LinalgOp first, LinalgOp second,
                     function_ref<bool(OpOperand &, OpOperand &)> isLocal) {
  for (auto [reader, writer] :
       {std::pair(first, second), std::pair(second, first)})
    for (Value buffer : getGathered(reader))
      if (overwrites(writer, buffer))
        return true;
  for (OpOperand &ours : first->getOpOperands())
    for (OpOperand &theirs : second->getOpOperands())
      if ((first.isDpsInit(&ours) || second.isDpsInit(&theirs)) &&
          !isLocal(ours, theirs) &&
          !areDisjoint(ours.get(), theirs.get(), first->getBlock()))
        return true;
  return false;
}

/// Ties each loop of `op` to one of the group's through a buffer that they
/// share, which makes their sizes equal.
static std::optional<Member> matchLoops(const Group &group, LinalgOp op) {
  SmallVector<AffineExpr> loops(op.getNumLoops());
  bool sharesBuffer = false;
  for (const Member &member : group.members)
    for (OpOperand &theirs : member.op->getOpOperands())
      for (OpOperand &ours : op->getOpOperands()) {
        if (ours.get() != theirs.get() ||
            !isa<MemRefType>(ours.get().getType()))
          continue;
        sharesBuffer = true;
        for (auto [own, shared] :
             llvm::zip_equal(Access(ours).map.getResults(),
                             member.getAccess(theirs).map.getResults()))
          if (auto loop = dyn_cast<AffineDimExpr>(own);
              loop && isa<AffineDimExpr>(shared) && !loops[loop.getPosition()])
            loops[loop.getPosition()] = shared;
      }
  if (!sharesBuffer || llvm::is_contained(loops, AffineExpr()))
    return std::nullopt;

  LinalgOp anchor = group.anchor;
  Member member{
      op, AffineMap::get(anchor.getNumLoops(), 0, loops, op.getContext())};
  if (!member.loops.isProjectedPermutation())
    return std::nullopt;
  bool hasAll = loops.size() == anchor.getNumLoops();
  bool reduces = op.getNumReductionLoops() != 0;
  if (!hasAll && (reduces || loops.size() != anchor.getNumParallelLoops()))
    return std::nullopt;
  if (reduces || !hasAll)
    for (unsigned loop : llvm::seq(op.getNumLoops()))
      if (isReduction(op, loop) !=
          isReduction(anchor, member.loops.getDimPosition(loop)))
        return std::nullopt;
  return member;
}

namespace {

/// Grows one group from its anchor.
class GroupBuilder {
public:
  /// `nearby` are the ops around `anchor`, in program order.
  GroupBuilder(LinalgOp anchor, ArrayRef<LinalgOp> nearby)
      : nearby(nearby), isContraction(matchContraction(anchor)) {
    group = {anchor,
             {{anchor, AffineMap::getMultiDimIdentityMap(
                           anchor.getNumLoops(), anchor.getContext())}}};
    LoopOrder order = isContraction
                          ? getOrderOf(anchor, *anchor.getDpsInitOperand(0))
                          : getMemoryOrder(anchor);
    if (!order.empty())
      innermost = order.back();
  }

  /// Adds `op` if that is both legal and profitable.
  bool add(LinalgOp op) {
    std::optional<Member> member = matchLoops(group, op);
    if (!member || !isProfitable(*member) || hasHazard(*member))
      return false;
    SmallVector<Member> &members = group.members;
    auto *place = llvm::find_if(members, [&](const Member &other) {
      return getPosition(other.op) > getPosition(op);
    });
    place = members.insert(place, *member);
    if (canMakeAdjacent())
      return true;
    members.erase(place);
    return false;
  }

  Group group;

private:
  size_t getPosition(LinalgOp op) const {
    return llvm::find(nearby, op) - nearby.begin();
  }

  bool isProfitable(const Member &member) const {
    LinalgOp op = member.op, anchor = group.anchor;
    size_t scalarOps = countScalarOps(op);
    size_t reductions = op.getNumReductionLoops() != 0;
    for (const Member &other : group.members) {
      scalarOps += countScalarOps(other.op);
      reductions += LinalgOp(other.op).getNumReductionLoops() != 0;
    }
    if (group.members.size() == kMaxMembers || scalarOps > kMaxScalarOps ||
        reductions > kMaxReductions ||
        (isContraction && op.getNumLoops() == anchor.getNumLoops()))
      return false;
    // On its own, the op would go through shared memory to be coalesced.
    return !innermost ||
           llvm::none_of(op->getOpOperands(), [&](OpOperand &operand) {
             Access access = member.getAccess(operand);
             return access.isStridedAlong(*innermost) &&
                    llvm::none_of(anchor->getOpOperands(), [&](OpOperand &own) {
                      return Access(own) == access;
                    });
           });
  }

  bool hasHazard(const Member &member) const {
    return llvm::any_of(group.members, [&](const Member &other) {
      return conflict(
          member.op, other.op, [&](OpOperand &ours, OpOperand &theirs) {
            return member.getAccess(ours) == other.getAccess(theirs);
          });
    });
  }

  /// Whether each member can move down past the other ops before the last.
  bool canMakeAdjacent() const {
    size_t passed = 0;
    for (LinalgOp op : nearby) {
      if (passed == group.members.size())
        break;
      if (op == group.members[passed].op) {
        ++passed;
        continue;
      }
      for (const Member &member : ArrayRef(group.members).take_front(passed))
        if (conflict(member.op, op,
                     [](OpOperand &, OpOperand &) { return false; }))
          return false;
    }
    return true;
  }

  ArrayRef<LinalgOp> nearby;
  bool isContraction;
  /// The loop along which neighbouring threads access memory.
  std::optional<unsigned> innermost;
};

} // namespace

SmallVector<Group, 0> nvptx::formGroups(ArrayRef<LinalgOp> candidates) {
  SmallVector<Group, 0> groups;
  SmallVector<LinalgOp> ops(candidates);
  DenseSet<Operation *> taken;

  auto formAround = [&](size_t position) {
    size_t first = position - std::min(position, kReach);
    MutableArrayRef<LinalgOp> nearby =
        MutableArrayRef(ops).drop_front(first).take_front(position - first +
                                                          kReach + 1);
    GroupBuilder builder(ops[position], nearby);
    taken.insert(ops[position]);
    for (bool hasGrown = true; std::exchange(hasGrown, false);)
      for (LinalgOp op : nearby)
        if (!taken.contains(op) && builder.add(op))
          hasGrown = taken.insert(op).second;

    auto members = llvm::map_to_vector(
        builder.group.members, [](const Member &member) { return member.op; });
    gather(members);
    moveToFront(
        nearby.take_front(llvm::find(nearby, members.back()) - nearby.begin()),
        [&](LinalgOp op) { return !llvm::is_contained(members, op); });
    groups.push_back(std::move(builder.group));
  };

  // The ops that gain most from fusion choose first. Gathering moves other ops
  // up past the anchor, so each round looks back.
  auto formAll = [&](function_ref<bool(LinalgOp)> isAnchor) {
    for (size_t position = 0; position < ops.size();) {
      if (taken.contains(ops[position]) || !isAnchor(ops[position])) {
        ++position;
        continue;
      }
      formAround(position);
      position -= std::min(position, kMaxMembers);
    }
  };
  formAll([](LinalgOp op) { return matchContraction(op).has_value(); });
  formAll([](LinalgOp op) { return op.getNumReductionLoops() != 0; });
  formAll([](LinalgOp) { return true; });
  return groups;
}
