// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops of CollectiveOps.td to calls of the runtime.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_COLLECTIVE_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_COLLECTIVE_H

#include "OpLowering.h"

#include "mlir/IR/SymbolTable.h"

namespace mlir::named {

/// The calls are on tensors, and Codegen/ToLLVM/Collectives.cpp lists their
/// forms. A call has effects, so later passes keep each one, in its order.
class CollectiveLowering {
public:
  /// Adds the ops that have a signature. This must outlive `table`'s use.
  void addLowerings(Lowerings &table);

  /// Whether the op is `join` or `part`.
  static bool lacksSignature(OperationName name);
  /// Lowers such an op, and replaces its uses.
  void lowerWithoutSignature(Operation *op);

  /// Moves the size checks that were hoisted above each `join` back behind it,
  /// where a failure reaches the other ranks.
  void sinkChecks();

private:
  /// The runtime's function is `kind`, or by default named after `op`.
  Operation *call(Operation *op, ValueRange operands, TypeRange results,
                  ArrayRef<NamedAttribute> attributes, StringRef kind = {});

  SymbolTableCollection symbols;
  /// By the op that holds them, and their name, type and attributes.
  DenseMap<std::tuple<Operation *, OperationName, Type, Attribute>, StringAttr>
      declarations;
  /// The call for each `join`, and the checks that belong ahead of one.
  SmallVector<Operation *> joins;
  DenseSet<Operation *> earlyChecks;
};

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_COLLECTIVE_H
