// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A group as a graph of scalars: what it reads, computes and writes at one
// point. Buffers that only pass values between its members drop out.

#ifndef NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_DATAFLOW_H
#define NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_DATAFLOW_H

#include "Fold.h"
#include "Group.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::named::nvptx {

/// A scalar of a member's body, and the element of a buffer that it is.
struct Transfer {
  Access access;
  Value value;
  /// Whether there is an element for each point of the reduced loops.
  bool varies;
};

class Dataflow {
public:
  struct Node {
    /// The index of the member that computes the scalar.
    unsigned member;
    /// Whether it changes along the reduced loops.
    bool varies;
    /// How many passes over the reduced loops must come before it is known.
    unsigned level;
  };

  explicit Dataflow(const Group &group);

  /// The node or outside value that a scalar of a body stands for. The
  /// accumulators of a reduction stand for its initial values.
  Value resolve(Value scalar) const {
    return aliases.lookup_or(scalar, scalar);
  }

  const Member &getMember(linalg::LinalgOp op) const;

  /// Whether the two loops can be walked as one.
  bool canCollapse(unsigned outer, unsigned inner) const;

  /// Roughly the instructions that one point takes.
  int64_t getCost() const;

  auto getTransfers() const {
    return llvm::concat<const Transfer>(reads, writes);
  }

  Values getWrittenValues() const {
    return llvm::map_to_vector(writes, std::mem_fn(&Transfer::value));
  }

  const Group &group;
  /// Each after those that it depends on.
  llvm::MapVector<Value, Node> nodes;
  SmallVector<Transfer> reads, writes;
  /// The reductions that each pass computes.
  SmallVector<SmallVector<Fold, 1>, 2> passes;

private:
  void addMember(unsigned index);
  void addArgument(unsigned index, OpOperand &operand);
  bool variesAlongReduction(AffineMap map) const;
  bool isUsedLater(Value buffer) const;

  DenseMap<Value, Value> aliases;
};

/// The operands of `op`, and the values from outside that its regions use.
Values getInputs(Operation *op);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_DATAFLOW_H
