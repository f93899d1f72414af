// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds a `named.scan` whose operands become known as its body is built.

#ifndef NAMED_BUILDER_SCANBUILDER_H
#define NAMED_BUILDER_SCANBUILDER_H

#include "named/Builder/Emitter.h"
#include "named/Dialect/Named/IR/ControlOps.h"

namespace mlir::named {

/// Until `finish`, the emitter builds in the body.
class ScanBuilder {
public:
  /// `name` may be null.
  ScanBuilder(Emitter &e, StringAttr name, Size length, bool reverse);

  Block *getBody() const { return body; }
  Value getPosition() const { return body->getArgument(0); }

  /// Whether `value` is defined around the loop.
  bool isOutside(Value value) const;

  /// Calls `emit` with the emitter just ahead of the loop.
  template <typename Emit>
  auto ahead(Emit emit) {
    OpBuilder::InsertionGuard guard(e.builder);
    e.builder.setInsertionPoint(holder);
    return emit();
  }

  /// These two return the body's argument, which has the sizes of the operand.
  Value addCarry(Value init);
  TensorExpr addInput(TensorExpr input, int64_t dim);

  /// Returns the position among the outputs. Each value is stacked once.
  unsigned addOutput(Value value);

  /// Takes the next value of each carry. Leaves the emitter after the loop.
  ScanOp finish(ValueRange next);

private:
  Emitter &e;
  Location loc;
  StringAttr name;
  Size length;
  bool reverse;

  /// Keeps the body in the IR, where its calls resolve.
  Operation *holder;
  Block *body;
  SmallVector<Value> inits, inputs;
  SmallVector<int64_t> positions;
  llvm::MapVector<Value, unsigned> outputs;
};

/// The number of steps of `scan`.
Size getLength(Emitter &e, ScanOp scan);

/// Emits a scan that does what `op` does, if that is an `scf.for` whose values
/// a scan can carry; otherwise gives null.
ScanOp convertToScan(Emitter &e, Operation *op);

} // namespace mlir::named

#endif // NAMED_BUILDER_SCANBUILDER_H
