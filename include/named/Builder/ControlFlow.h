// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The loops and branches that the transformations enter: `named.scan`,
// `scf.for`, `scf.while` and `scf.if`.

#ifndef NAMED_BUILDER_CONTROLFLOW_H
#define NAMED_BUILDER_CONTROLFLOW_H

#include "named/Builder/Emitter.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::named {

/// Whether `op` is one of those four.
bool isControlFlow(Operation *op);

/// An operand of such an op or of one of its terminators, and a block argument
/// or a result that it may become.
struct Edge {
  enum Kind : uint8_t {
    /// The target is the source.
    Whole,
    /// It lacks the dimension of the source that a scan runs along.
    Point,
    /// It has that dimension first, and then those of the source.
    Stack,
  };

  OpOperand *source;
  Value target;
  Kind kind = Whole;
};

/// Of a source's edges, the one to a block argument comes first.
SmallVector<Edge> getEdges(Operation *op);

/// The values that decide which regions of `op` run, and how often.
SmallVector<Value> getControls(Operation *op);

/// The values that the regions of `op` use from outside, each once.
SetVector<Value> getCaptures(Operation *op);

/// Which values follow from which, in and around a loop or a branch. Its
/// results follow from its controls too.
class Dependences {
public:
  /// Whether `target` follows from `use`, which is one of `op` or its regions.
  using Follows =
      function_ref<bool(Operation *op, OpOperand &use, Value target)>;

  Dependences(Operation *root, Follows follows);

  /// Adds to `values` all that follow from them.
  void spreadForward(DenseSet<Value> &values) const { spread(users, values); }

  /// Adds to `values` all that they follow from.
  void spreadBackward(DenseSet<Value> &values) const {
    spread(sources, values);
  }

private:
  using Links = DenseMap<Value, SmallVector<Value, 2>>;

  void add(Operation *op, Follows follows);
  static void spread(const Links &links, DenseSet<Value> &values);

  Links users, sources;
};

/// Emits the ops of `block` but for its terminator, and returns the copies.
SmallVector<Operation *> copyOps(Emitter &e, Block &block, IRMapping &mapping);

/// A value of `type` that stands for one that does not exist yet.
Value createPlaceholder(Emitter &e, Type type);

/// A tensor as it is, and a number as a tensor of rank 0. An `index` is an i64.
TensorExpr toTensor(Emitter &e, Value value);

/// The inverse, where `type` is the value's.
Value fromTensor(TensorExpr x, Type type);

/// Emits an `scf.if`. `emitBranch` gives what each branch yields, or nothing
/// after a failure.
std::optional<SmallVector<Value>>
emitIf(Emitter &e, Value condition, TypeRange types,
       function_ref<std::optional<SmallVector<Value>>(bool isTrue)> emitBranch);

} // namespace mlir::named

#endif // NAMED_BUILDER_CONTROLFLOW_H
