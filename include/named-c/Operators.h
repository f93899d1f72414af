// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that a front end defines: checking them by a schema, and calling the MLIR
// that implements them.

#ifndef NAMED_C_OPERATORS_H
#define NAMED_C_OPERATORS_H

#include "named-c/Dialect.h"
#include "named-c/Schema.h"

// NOLINTBEGIN
#ifdef __cplusplus
extern "C" {
#endif

//===----------------------------------------------------------------------===//
// The rule of a schema
//===----------------------------------------------------------------------===//

/// It needs no context, and any number of threads may use it concurrently.
typedef struct NamedSchemaRule {
  void *ptr;
} NamedSchemaRule;

static inline bool namedSchemaRuleIsNull(NamedSchemaRule rule) {
  return !rule.ptr;
}

/// Parses a schema and checks that it can be a rule. Null on failure.
MLIR_CAPI_EXPORTED NamedSchemaRule namedSchemaRuleCreate(
    MlirStringRef text, NamedSchemaErrorCallback onError, void *userData);

/// Ignores null.
MLIR_CAPI_EXPORTED void namedSchemaRuleDestroy(NamedSchemaRule rule);

/// A *slot* is a tensor type of the schema: that of an argument or a result, or
/// one in its lists, optionals and tuples. They count in the order of the text.
MLIR_CAPI_EXPORTED intptr_t namedSchemaRuleGetNumSlots(NamedSchemaRule rule);

/// The slot of the written argument whose value `slot` is: itself for such an
/// argument, that argument for the result that returns it, and otherwise -1.
MLIR_CAPI_EXPORTED intptr_t namedSchemaRuleGetTarget(NamedSchemaRule rule,
                                                     intptr_t slot);

/// Whether `slot` is written and not read, as `out` is.
MLIR_CAPI_EXPORTED bool namedSchemaRuleIsOutput(NamedSchemaRule rule,
                                                intptr_t slot);

typedef struct NamedSchemaTensor {
  intptr_t slot;
  /// A ranked tensor whose type writes all its names, or null to keep a place
  /// in a list.
  MlirValue value;
} NamedSchemaTensor;

/// Start from all zeros. Later releases may add fields at the end.
typedef struct NamedSchemaCall {
  /// sizeof(NamedSchemaCall)
  size_t size;
  MlirLocation location;
  intptr_t numOperands;
  const NamedSchemaTensor *operands;
  /// What the implementation gave; none to check the operands alone. With the
  /// slot of a written argument, the value to be written there.
  intptr_t numResults;
  const NamedSchemaTensor *results;
  /// The `Dimname` arguments: strings, with "*" for None, or arrays of them.
  intptr_t numAttributes;
  const MlirNamedAttribute *attributes;
  bool strict;
  /// If not null, this gets the run-time checks of the dynamic sizes: of the
  /// results if there are any, and otherwise of the operands.
  MlirBlock checks;
  /// Gets the mistake, if any. May be null.
  NamedProblemCallback report;
  void *userData;
} NamedSchemaCall;

/// Checks `call`. On success, `types` has the type of each operand and then of
/// each result, with the names that the schema adds; null for a null value.
MLIR_CAPI_EXPORTED MlirLogicalResult namedSchemaRuleCheck(
    NamedSchemaRule rule, const NamedSchemaCall *call, MlirType *types);

//===----------------------------------------------------------------------===//
// Implementations in MLIR
//===----------------------------------------------------------------------===//

/// Adds to `module`, as private symbols, the function of the MLIR text
/// `program` that `namedExecutableCompile` takes by default, and all that it
/// reaches. Returns that function, called `name` if that is free, or null. The
/// context gets the dialects of `namedRegisterAllDialects`.
MLIR_CAPI_EXPORTED MlirOperation namedModuleImportFunction(
    MlirModule module, MlirStringRef program, MlirStringRef name,
    MlirStringCallback onError, void *userData);

/// Appends a call of the `func.func` `function` to `block`. The function sees
/// only the names that it writes itself. Sizes that it has static are checked
/// when the call runs, and scalars are converted. `results` needs room for all
/// of them; integer scalars come back as `index`, and floats as f64.
MLIR_CAPI_EXPORTED MlirLogicalResult namedBlockAppendCall(
    MlirBlock block, MlirLocation location, MlirOperation function,
    intptr_t numOperands, const MlirValue *operands, MlirValue *results,
    MlirStringCallback onError, void *userData);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_C_OPERATORS_H
