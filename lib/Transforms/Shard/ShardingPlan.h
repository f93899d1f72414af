// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Chooses the axis along which each op of a function is split among ranks.

#ifndef NAMED_LIB_TRANSFORMS_SHARD_SHARDINGPLAN_H
#define NAMED_LIB_TRANSFORMS_SHARD_SHARDINGPLAN_H

#include "named/Builder/OpView.h"

namespace mlir::named {

/// A dimension of a tensor, or an axis of an op, that is cut between blocks of
/// `unit` points. The unit is over 1 where the name was flattened with others.
struct Split {
  unsigned along;
  int64_t unit = 1;

  bool operator==(const Split &other) const {
    return along == other.along && unit == other.unit;
  }
};

/// How a tensor with `layout` is split when its op's `axis` is.
std::optional<Split> project(const Signature &signature, ArrayRef<Index> layout,
                             Split axis);

/// The dimension `name` of `type`, unless it lacks one that is worth splitting.
std::optional<Split> findNamedSplit(Type type, StringAttr name);

struct ShardingPlan {
  /// The split axis of each op that has one.
  DenseMap<Operation *, Split> axes;
  /// The ends of the edges of loops and branches that pass on a part.
  DenseMap<OpOperand *, Split> sources;
  DenseMap<Value, Split> targets;
};

/// Ops that are easier to split once decomposed are replaced. With `parts`,
/// arguments and results that have `name` are split, and otherwise whole.
FailureOr<ShardingPlan> planSplits(Block &body, StringAttr name, bool parts);

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_SHARD_SHARDINGPLAN_H
