// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds ops as a front end needs them: checked, promoted and fully typed.

#ifndef NAMED_DIALECT_NAMED_TRANSFORMS_BUILDER_H
#define NAMED_DIALECT_NAMED_TRANSFORMS_BUILDER_H

#include "named/Rules/Promotion.h"

#include "mlir/IR/Builders.h"

namespace mlir::named {

/// An op to build. Its operands' types must write all the names that they have.
struct OpRequest {
  /// As in "named.add".
  StringRef name;
  /// Tensors, or numbers: values of a scalar type or `index`, which enter as
  /// tensors of rank 0 and promote as Python's numbers do in PyTorch.
  ValueRange operands = {};
  /// The `index` operands.
  ValueRange extents = {};
  ArrayRef<NamedAttribute> attributes = {};
  /// The type of a new tensor, or the element type of a cast; otherwise null.
  Type resultType = {};
  /// Whether to have the optional result, such as the indices of `max`.
  bool withOptionalResult = false;
  bool strict = false;
};

struct BuiltOp {
  Operation *op;
  /// What stands for the op's results, after any cast.
  SmallVector<Value, 2> results;
};

/// Inserts the op, with the casts that promotion calls for and with result
/// types that write every name and size that its rule gives. On failure nothing
/// is inserted. Problems go to `report`, or without it become diagnostics.
FailureOr<BuiltOp> buildOp(OpBuilder &builder, Location loc,
                           const OpRequest &request,
                           function_ref<void(const Problem &)> report = {});

/// How `value`, a ranked tensor or a number, takes part in promotion.
std::optional<Promotable> asPromotable(Value value);

} // namespace mlir::named

#endif // NAMED_DIALECT_NAMED_TRANSFORMS_BUILDER_H
