// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Run-time sizes, and the checks on them.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_SIZETRACKER_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_SIZETRACKER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

#include <map>

namespace mlir::named {

/// Knows the size of each dimension as an attribute, where its type is static,
/// or else as one `index` value that all tensors of that size share.
///
/// Arithmetic and checks go as early in the current block as their operands
/// allow. That is at its entry for the sizes of arguments, and always ahead of
/// the ops that later passes may specialise to a checked size.
class SizeTracker {
public:
  /// Equalities that are checked in a block hold until it is left.
  void enterBlock(Block *block);
  void leaveBlock();

  /// The location of the ops that are built from now on.
  void setLoc(Location newLoc) { loc = newLoc; }

  OpFoldResult getSize(Value tensor, unsigned dim);
  void setSize(Value tensor, unsigned dim, OpFoldResult size) {
    sizes.try_emplace({tensor, dim}, toValue(size));
  }
  /// Sets those of the first dimensions.
  void setSizes(Value tensor, ArrayRef<OpFoldResult> sizes);

  Value toValue(OpFoldResult size);
  Value constant(int64_t value);

  template <typename Op>
  Value compute(OpFoldResult lhs, OpFoldResult rhs) {
    Value a = toValue(lhs), b = toValue(rhs);
    return buildAfter(scopes.back().block, {a, b}, [&](OpBuilder &builder) {
      return builder.createOrFold<Op>(*loc, a, b);
    });
  }

  /// `lhs predicate rhs ? ifTrue : ifFalse`
  Value choose(arith::CmpIPredicate predicate, OpFoldResult lhs,
               OpFoldResult rhs, OpFoldResult ifTrue, OpFoldResult ifFalse);

  /// Builds nothing if the block has that check already.
  void require(arith::CmpIPredicate predicate, OpFoldResult lhs,
               OpFoldResult rhs, const Twine &message);

  /// As `require`, unless the equality follows from those checked before.
  void requireEqual(OpFoldResult lhs, OpFoldResult rhs,
                    function_ref<std::string()> getMessage);

private:
  /// A block is divided into slots: its entry, and one after each of its ops.
  struct Slots {
    /// The op that each slot ends with; null for an empty entry.
    SmallVector<Operation *> tails;
    std::map<int64_t, Value> constants;
    DenseSet<std::tuple<arith::CmpIPredicate, Value, Value>> checks;
  };
  struct Scope {
    Block *block;
    size_t numLinks;
  };
  /// A node of the union-find forest of equal sizes.
  struct Link {
    OpFoldResult parent;
    unsigned rank = 0;
  };

  Slots &getSlots(Block *block);
  Value buildAfter(Block *block, ValueRange operands,
                   function_ref<Value(OpBuilder &)> build);
  Value constantIn(Block *block, int64_t value);
  OpFoldResult findLeader(OpFoldResult size) const;
  void setLink(OpFoldResult size, Link link);

  std::optional<Location> loc;
  SmallVector<Scope> scopes;
  DenseMap<Block *, Slots> slots;
  DenseMap<Operation *, unsigned> slotOf;
  DenseMap<std::pair<Value, unsigned>, OpFoldResult> sizes;
  DenseMap<void *, Link> links;
  /// Each change to `links`, with the value before it.
  SmallVector<std::pair<void *, Link>> linkLog;
};

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_SIZETRACKER_H
