// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SizeTracker.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;

void SizeTracker::enterBlock(Block *block) {
  getSlots(block);
  scopes.push_back({block, linkLog.size()});
}

void SizeTracker::leaveBlock() {
  for (size_t keep = scopes.pop_back_val().numLinks; linkLog.size() > keep;) {
    auto [size, link] = linkLog.pop_back_val();
    links[size] = link;
  }
}

SizeTracker::Slots &SizeTracker::getSlots(Block *block) {
  Slots &found = slots[block];
  if (found.tails.empty()) {
    found.tails.push_back(nullptr);
    for (Operation &op : *block) {
      slotOf[&op] = found.tails.size();
      found.tails.push_back(&op);
    }
  }
  return found;
}

Value SizeTracker::buildAfter(Block *block, ValueRange operands,
                              function_ref<Value(OpBuilder &)> build) {
  Slots &found = getSlots(block);
  unsigned slot = 0;
  for (Value operand : operands) {
    // What lowering has built, such as an extracted element, lies before the
    // op that it replaces.
    Operation *op = operand.getDefiningOp();
    while (op && op->getBlock() == block && !slotOf.contains(op))
      op = op->getNextNode();
    if (op && op->getBlock() == block)
      slot = std::max(slot, slotOf.lookup(op));
  }

  Operation *&tail = found.tails[slot];
  Block::iterator first = tail ? tail->getIterator() : block->end();
  OpBuilder builder(block, tail ? std::next(first) : block->begin());
  Value result = build(builder);
  for (auto op = tail ? std::next(first) : block->begin();
       op != builder.getInsertionPoint(); ++op) {
    slotOf[&*op] = slot;
    tail = &*op;
  }
  return result;
}

Value SizeTracker::constantIn(Block *block, int64_t value) {
  Value &known = getSlots(block).constants[value];
  if (!known)
    known = buildAfter(block, {}, [&](OpBuilder &builder) {
      return arith::ConstantIndexOp::create(builder, *loc, value);
    });
  return known;
}

Value SizeTracker::constant(int64_t value) {
  return constantIn(scopes.back().block, value);
}

Value SizeTracker::toValue(OpFoldResult size) {
  if (auto value = dyn_cast<Value>(size))
    return value;
  return constant(cast<IntegerAttr>(cast<Attribute>(size)).getInt());
}

OpFoldResult SizeTracker::getSize(Value tensor, unsigned dim) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (!type.isDynamicDim(dim))
    return Builder(tensor.getContext()).getIndexAttr(type.getDimSize(dim));
  OpFoldResult &size = sizes[{tensor, dim}];
  if (!size) {
    Block *block = tensor.getParentBlock();
    Value index = constantIn(block, dim);
    size = buildAfter(block, tensor, [&](OpBuilder &builder) {
      return tensor::DimOp::create(builder, tensor.getLoc(), tensor, index);
    });
  }
  return size;
}

void SizeTracker::setSizes(Value tensor, ArrayRef<OpFoldResult> known) {
  auto type = cast<RankedTensorType>(tensor.getType());
  for (auto [dim, size] : llvm::enumerate(known))
    if (type.isDynamicDim(dim))
      setSize(tensor, dim, size);
}

Value SizeTracker::choose(arith::CmpIPredicate predicate, OpFoldResult lhs,
                          OpFoldResult rhs, OpFoldResult ifTrue,
                          OpFoldResult ifFalse) {
  Value values[] = {toValue(lhs), toValue(rhs), toValue(ifTrue),
                    toValue(ifFalse)};
  return buildAfter(scopes.back().block, values, [&](OpBuilder &builder) {
    Value holds = builder.createOrFold<arith::CmpIOp>(*loc, predicate,
                                                      values[0], values[1]);
    return builder.createOrFold<arith::SelectOp>(*loc, holds, values[2],
                                                 values[3]);
  });
}

void SizeTracker::require(arith::CmpIPredicate predicate, OpFoldResult lhs,
                          OpFoldResult rhs, const Twine &message) {
  std::optional<int64_t> left = getConstantIntValue(lhs);
  std::optional<int64_t> right = getConstantIntValue(rhs);
  if (left && right &&
      arith::applyCmpPredicate(predicate, APInt(64, *left, /*isSigned=*/true),
                               APInt(64, *right, /*isSigned=*/true)))
    return;
  Value a = toValue(lhs), b = toValue(rhs);
  if (!getSlots(scopes.back().block).checks.insert({predicate, a, b}).second)
    return;
  buildAfter(scopes.back().block, {a, b}, [&](OpBuilder &builder) {
    Value holds = arith::CmpIOp::create(builder, *loc, predicate, a, b);
    cf::AssertOp::create(builder, *loc, holds, message.str());
    return Value();
  });
}

OpFoldResult SizeTracker::findLeader(OpFoldResult size) const {
  while (OpFoldResult parent = links.lookup(size.getOpaqueValue()).parent)
    size = parent;
  return size;
}

void SizeTracker::setLink(OpFoldResult size, Link link) {
  void *key = size.getOpaqueValue();
  linkLog.emplace_back(key, std::exchange(links[key], link));
}

void SizeTracker::requireEqual(OpFoldResult lhs, OpFoldResult rhs,
                               function_ref<std::string()> getMessage) {
  OpFoldResult low = findLeader(lhs), high = findLeader(rhs);
  if (low == high)
    return;
  require(arith::CmpIPredicate::eq, lhs, rhs, getMessage());

  unsigned lowRank = links.lookup(low.getOpaqueValue()).rank;
  unsigned highRank = links.lookup(high.getOpaqueValue()).rank;
  if (lowRank > highRank)
    std::swap(low, high);
  setLink(low, {high});
  if (lowRank == highRank)
    setLink(high, {nullptr, highRank + 1});
}
