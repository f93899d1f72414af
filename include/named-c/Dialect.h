// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dialect, its attribute, and building its ops, from C.

#ifndef NAMED_C_DIALECT_H
#define NAMED_C_DIALECT_H

// NOLINTBEGIN
#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Inserting the handle into a registry also adds what the passes need.
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Named, named);

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

/// Whether `text` is an ASCII identifier.
MLIR_CAPI_EXPORTED bool namedIsValidName(MlirStringRef text);

MLIR_CAPI_EXPORTED bool namedAttributeIsADims(MlirAttribute attribute);

/// The encoding `#named.dims`, where an empty name stands for none. Gives null,
/// and a diagnostic at `location`, for an invalid or repeated name.
MLIR_CAPI_EXPORTED MlirAttribute namedDimsAttrGetChecked(
    MlirLocation location, intptr_t rank, const MlirStringRef *names);

MLIR_CAPI_EXPORTED intptr_t namedDimsAttrGetRank(MlirAttribute dims);

/// Empty for an unnamed dimension.
MLIR_CAPI_EXPORTED MlirStringRef namedDimsAttrGetName(MlirAttribute dims,
                                                      intptr_t position);

/// A dimension of one of an op's operands.
typedef struct NamedOperandDim {
  intptr_t operand;
  intptr_t dim;
} NamedOperandDim;

//===----------------------------------------------------------------------===//
// Problems
//===----------------------------------------------------------------------===//

/// Why an op cannot be built, or a warning. Valid during the callback only.
typedef struct NamedProblem {
  const void *ptr;
} NamedProblem;

typedef void (*NamedProblemCallback)(NamedProblem problem, void *userData);

MLIR_CAPI_EXPORTED MlirStringRef namedProblemGetMessage(NamedProblem problem);

MLIR_CAPI_EXPORTED bool namedProblemIsWarning(NamedProblem problem);

/// Whether a position or an index lies outside of a tensor.
MLIR_CAPI_EXPORTED bool namedProblemIsOutOfRange(NamedProblem problem);

/// The named dimensions whose origins are worth showing.
MLIR_CAPI_EXPORTED intptr_t namedProblemGetNumCulprits(NamedProblem problem);
MLIR_CAPI_EXPORTED NamedOperandDim namedProblemGetCulprit(NamedProblem problem,
                                                          intptr_t position);

/// The operand whose names are worth showing, or -1.
MLIR_CAPI_EXPORTED intptr_t namedProblemGetOperand(NamedProblem problem);

/// What to do about it.
MLIR_CAPI_EXPORTED intptr_t namedProblemGetNumHints(NamedProblem problem);
MLIR_CAPI_EXPORTED MlirStringRef namedProblemGetHint(NamedProblem problem,
                                                     intptr_t position);

//===----------------------------------------------------------------------===//
// Building ops
//===----------------------------------------------------------------------===//

/// Start from all zeros. Later releases may add fields at the end.
typedef struct NamedOpRequest {
  /// sizeof(NamedOpRequest)
  size_t size;
  /// As in "named.add".
  MlirStringRef name;
  MlirLocation location;
  /// Tensors whose types write all their names, or numbers: values of a scalar
  /// type or `index`, which promote as Python's numbers do in PyTorch.
  intptr_t numOperands;
  const MlirValue *operands;
  /// The `index` operands, one for each `?`.
  intptr_t numExtents;
  const MlirValue *extents;
  intptr_t numAttributes;
  const MlirNamedAttribute *attributes;
  /// The type of a new tensor, or the element type of a cast; otherwise null.
  MlirType resultType;
  /// Whether to have the optional result, such as the indices of `max`.
  bool withOptionalResult;
  bool strict;
  /// Without it, problems are diagnostics.
  NamedProblemCallback report;
  void *userData;
} NamedOpRequest;

/// Appends an op to `block`, with the casts that type promotion calls for and
/// with the result types that its rule gives. Returns null, and appends
/// nothing, if the request breaks a rule.
///
/// `results` gets the value of each of the op's results, after any cast. It
/// needs room for one, or with the optional result for two.
MLIR_CAPI_EXPORTED MlirOperation namedBlockAppendOp(
    MlirBlock block, const NamedOpRequest *request, MlirValue *results);

/// `causes` has, for each culprit of `problem`, the op that last changed that
/// dimension.
typedef void (*NamedHistoryCallback)(MlirOperation op, NamedProblem problem,
                                     const MlirOperation *causes,
                                     void *userData);

/// Reports the warnings that building one op at a time cannot find, since they
/// depend on earlier ops; `named-verify` finds them too. Fails, with a
/// diagnostic, if the names of `module` cannot be followed.
MLIR_CAPI_EXPORTED MlirLogicalResult namedModuleCheckHistory(
    MlirModule module, NamedHistoryCallback report, void *userData);

/// The element type that the tensors and numbers `values` promote to, or null.
MLIR_CAPI_EXPORTED MlirType namedGetCommonType(intptr_t numValues,
                                               const MlirValue *values);

/// The type of a tensor that is either `first` or `second`, as where a loop or
/// a branch ends, with the names of both. Null if they do not fit; `report`
/// then gets the problem, as one of the op `name`.
MLIR_CAPI_EXPORTED MlirType namedMergeTypes(MlirLocation location,
                                            MlirStringRef name, MlirValue first,
                                            MlirValue second, bool strict,
                                            NamedProblemCallback report,
                                            void *userData);

/// What the op `name` computes, in one line; empty if there is no such op.
MLIR_CAPI_EXPORTED MlirStringRef namedGetOpSummary(MlirContext context,
                                                   MlirStringRef name);

/// Finds the operand dimension whose name a result dimension has. Returns false
/// if that is unnamed, or if the op itself gives the name.
MLIR_CAPI_EXPORTED bool namedOperationGetNameSource(MlirOperation op,
                                                    intptr_t result,
                                                    intptr_t dim,
                                                    NamedOperandDim *source);

/// For an op that only selects and moves elements of its first operand, which
/// has `operandStrides`: finds the strides and the offset at which its result
/// lies in the same memory, all in elements. Returns false for any other op,
/// for dynamic sizes, and where the result needs a copy.
MLIR_CAPI_EXPORTED bool
namedOperationGetViewLayout(MlirOperation op, const int64_t *operandStrides,
                            int64_t *resultStrides, int64_t *offset);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_C_DIALECT_H
