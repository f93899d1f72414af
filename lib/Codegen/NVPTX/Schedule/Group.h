// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The linalg ops on buffers that run as one kernel.

#ifndef NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_GROUP_H
#define NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_GROUP_H

#include "named/Codegen/Loops/Loops.h"

namespace mlir::named::nvptx {

using namespace codegen;

/// Moves the items that are `first` before the others, keeping the order of
/// each kind, and counts them. libstdc++'s `stable_partition` draws a warning.
template <typename T, typename Predicate>
size_t moveToFront(MutableArrayRef<T> items, Predicate first) {
  size_t count = 0;
  for (T &item : items)
    if (first(item))
      std::rotate(&items[count++], &item, &item + 1);
  return count;
}

struct Member {
  linalg::LinalgOp op;
  /// From the loops of the group to those of `op`.
  AffineMap loops;

  Access getAccess(OpOperand &operand) const {
    return {operand.get(), Access(operand).map.compose(loops)};
  }
};

/// A fusion group, whose loops are those of its anchor. Each member has them
/// all, or just the parallel ones, and touches what another writes only at the
/// same point of them.
struct Group {
  linalg::LinalgOp anchor;
  /// In program order, and adjacent.
  SmallVector<Member> members;
};

/// Says why `op` can be in no group, or nothing if it can.
std::optional<StringRef> findObstacle(linalg::LinalgOp op);

/// The loops of a reduction that can be tiled as a matmul is, whatever it does
/// to each pair of elements.
std::optional<ContractionLoops> matchContraction(linalg::LinalgOp op);

/// Puts each of `ops`, which may be reordered, into a group, and moves the
/// members of a group together.
SmallVector<Group, 0> formGroups(ArrayRef<linalg::LinalgOp> ops);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_GROUP_H
