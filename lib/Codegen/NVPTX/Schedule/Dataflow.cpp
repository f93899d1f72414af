// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Follows the scalars of a group through the buffers between its members.

#include "Dataflow.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;
using linalg::LinalgOp;

/// The cost of a function from libdevice, in instructions.
constexpr int64_t kFunctionCost = 20;

Values nvptx::getInputs(Operation *op) {
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return Values(inputs.getArrayRef());
}

Dataflow::Dataflow(const Group &group) : group(group) {
  for (unsigned index : llvm::seq(group.members.size()))
    addMember(index);
  llvm::erase_if(writes, [&](const Transfer &write) {
    return !isUsedLater(write.access.buffer);
  });
}

bool Dataflow::variesAlongReduction(AffineMap map) const {
  return llvm::any_of(llvm::seq(map.getNumDims()), [&](unsigned loop) {
    return map.isFunctionOfDim(loop) && isReduction(group.anchor, loop);
  });
}

void Dataflow::addArgument(unsigned index, OpOperand &operand) {
  const Member &member = group.members[index];
  Value argument = LinalgOp(member.op).getMatchingBlockArgument(&operand);
  if (argument.use_empty())
    return;
  if (!isa<MemRefType>(operand.get().getType())) {
    aliases[argument] = operand.get();
    return;
  }
  Access access = member.getAccess(operand);
  for (const Transfer &known : llvm::concat<Transfer>(writes, reads))
    if (known.access == access) {
      aliases[argument] = known.value;
      return;
    }
  bool varies = variesAlongReduction(access.map);
  reads.push_back({access, argument, varies});
  nodes[argument] = {index, varies, 0};
}

void Dataflow::addMember(unsigned index) {
  const Member &member = group.members[index];
  LinalgOp op = member.op;
  for (OpOperand &operand : op->getOpOperands())
    addArgument(index, operand);

  auto dependOn = [&](ValueRange inputs) {
    Node node{index, false, 0};
    for (Value input : inputs)
      if (auto *found = nodes.find(resolve(input)); found != nodes.end()) {
        node.varies |= found->second.varies;
        node.level = std::max(node.level, found->second.level);
      }
    return node;
  };

  std::optional<Fold> fold;
  DenseSet<Value> carried;
  if (op.getNumReductionLoops() != 0)
    fold = Fold::match(op);
  if (fold)
    carried.insert_range(fold->totals);
  for (Operation &scalarOp : op.getBlock()->without_terminator()) {
    Values inputs = getInputs(&scalarOp);
    if (llvm::any_of(inputs,
                     [&](Value input) { return carried.contains(input); })) {
      carried.insert_range(scalarOp.getResults());
      continue;
    }
    Node node = dependOn(inputs);
    if (auto loop = dyn_cast<linalg::IndexOp>(scalarOp))
      node.varies =
          isReduction(group.anchor, member.loops.getDimPosition(loop.getDim()));
    // A gather must not run for a row that has no points.
    if (isa<memref::LoadOp>(scalarOp))
      node.varies = variesAlongReduction(member.loops);
    for (Value result : scalarOp.getResults())
      nodes[result] = node;
  }

  if (fold) {
    unsigned pass =
        std::max(dependOn(fold->terms).level, dependOn(fold->totals).level);
    passes.resize(std::max<size_t>(passes.size(), pass + 1));
    passes[pass].push_back(*fold);
    for (Value result : fold->results)
      nodes[result] = {index, false, pass + 1};
  }

  for (OpOperand &init : op.getDpsInitsMutable()) {
    Access access = member.getAccess(init);
    llvm::erase_if(writes,
                   [&](const Transfer &old) { return old.access == access; });
    writes.push_back({access, resolve(op.getMatchingYieldValue(&init)->get()),
                      variesAlongReduction(access.map)});
  }
}

bool Dataflow::isUsedLater(Value buffer) const {
  Operation *last = group.members.back().op;
  auto alloc = buffer.getDefiningOp<memref::AllocOp>();
  if (!alloc || alloc->getBlock() != last->getBlock())
    return true;
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    if (isa<memref::DeallocOp, memref::DimOp>(user))
      return false;
    return !isa<LinalgOp>(user) || user->getBlock() != last->getBlock() ||
           last->isBeforeInBlock(user);
  });
}

const Member &Dataflow::getMember(LinalgOp op) const {
  return *llvm::find_if(group.members,
                        [&](const Member &member) { return member.op == op; });
}

bool Dataflow::canCollapse(unsigned outer, unsigned inner) const {
  if (isReduction(group.anchor, outer) != isReduction(group.anchor, inner))
    return false;
  for (const Member &member : group.members)
    for (auto index : LinalgOp(member.op).getBlock()->getOps<linalg::IndexOp>())
      if (llvm::is_contained({outer, inner},
                             member.loops.getDimPosition(index.getDim())))
        return false;
  // An extremum numbers its points in the order of its own loops.
  if (isReduction(group.anchor, inner))
    for (ArrayRef<Fold> pass : passes)
      if (llvm::any_of(pass, std::mem_fn(&Fold::isExtremum)))
        return false;
  return llvm::all_of(getTransfers(), [&](const Transfer &transfer) {
    return transfer.access.canCollapse(outer, inner);
  });
}

int64_t Dataflow::getCost() const {
  int64_t cost = 0;
  for (const Member &member : group.members)
    member.op->walk([&](Operation *op) {
      cost += isa<math::MathDialect>(op->getDialect()) ? kFunctionCost : 1;
    });
  return cost;
}
