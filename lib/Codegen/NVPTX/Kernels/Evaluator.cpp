// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Emits the scalars of a group at one point, once for each lane that differs.

#include "Nest.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

/// The nodes that `scalars` need and that are not yet known, in their order.
Values Evaluator::findMissing(ValueRange scalars) {
  const Dataflow &flow = nest.flow;
  SetVector<Value> missing;
  for (Values open = scalars; !open.empty();) {
    Value scalar = flow.resolve(open.pop_back_val());
    const auto *node = flow.nodes.find(scalar);
    if (node == flow.nodes.end() || known.contains(scalar) ||
        (outer && !node->second.varies) || !missing.insert(scalar))
      continue;
    if (Operation *op = scalar.getDefiningOp())
      open.append(getInputs(op));
  }
  Values ordered(missing.getArrayRef());
  llvm::sort(ordered, [&](Value lhs, Value rhs) {
    return flow.nodes.find(lhs) < flow.nodes.find(rhs);
  });
  return ordered;
}

void Evaluator::prefetch(ValueRange scalars) {
  Values missing = findMissing(scalars);
  for (const Transfer &read : nest.flow.reads)
    if (llvm::is_contained(missing, read.value) && !packed.contains(read.value))
      packed[read.value] = nest.load(b, read, point);
}

void Evaluator::compute(Value scalar) {
  Operation *op = scalar.getDefiningOp();
  if (!op)
    return set(scalar, b.unpack(packed.at(scalar), scalar.getType()));

  if (auto index = dyn_cast<linalg::IndexOp>(op)) {
    const Dataflow &flow = nest.flow;
    AffineMap loops =
        flow.group.members[flow.nodes.lookup(scalar).member].loops;
    unsigned run = nest.findRun(loops.getDimPosition(index.getDim()));
    for (int64_t lane : llvm::seq(run == point.run ? point.lanes : 1))
      known[scalar].push_back(point.getIndex(b, run, lane));
    return;
  }

  Values inputs = getInputs(op);
  size_t lanes = 1;
  for (Value input : inputs)
    lanes = std::max(lanes, get(input).size());
  for (size_t lane : llvm::seq(lanes)) {
    IRMapping mapping;
    mapping.map(inputs, getLane(inputs, static_cast<int64_t>(lane)));
    auto clone = [&] { return Values(b.clone(*op, mapping)->getResults()); };
    // Idle lanes have no valid index to gather from.
    Value mayRun = isMemoryEffectFree(op)
                       ? b.boolean(true)
                       : point.hasLane(b, static_cast<int64_t>(lane));
    Values copies = b.branch(mayRun, clone,
                             [&] { return Values{b.zero(scalar.getType())}; });
    for (auto [result, copy] : llvm::zip_equal(op->getResults(), copies))
      known[result].push_back(copy);
  }
}

Values Evaluator::get(Value scalar) {
  scalar = nest.flow.resolve(scalar);
  const auto *node = nest.flow.nodes.find(scalar);
  if (node == nest.flow.nodes.end())
    return {scalar};
  if (outer && !node->second.varies)
    return outer->get(scalar);
  if (!known.contains(scalar)) {
    prefetch(scalar);
    for (Value missing : findMissing(scalar))
      if (!known.contains(missing))
        compute(missing);
  }
  return known.at(scalar);
}

Values Evaluator::getLane(ValueRange scalars, int64_t lane) {
  return llvm::map_to_vector(scalars, [&](Value scalar) {
    Values lanes = get(scalar);
    return lanes[lanes.size() == 1 ? 0 : lane];
  });
}

void Evaluator::set(Value scalar, ValueRange lanes) {
  known[nest.flow.resolve(scalar)] = lanes;
}

void Evaluator::finish(const Fold &fold, ArrayRef<Values> states) {
  for (auto [lane, state] : llvm::enumerate(states)) {
    Values inits = getLane(fold.totals, static_cast<int64_t>(lane));
    for (auto [result, value] :
         llvm::zip_equal(fold.results, fold.finish(b, inits, state)))
      known[result].push_back(value);
  }
}

void Evaluator::store(const Transfer &write) {
  nest.store(b, get(write.value), write, point);
}

void Evaluator::storeAll() {
  prefetch(nest.flow.getWrittenValues());
  for (const Transfer &write : nest.flow.writes)
    store(write);
}
