// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checking a whole module from C, with findings as data.

#ifndef NAMED_C_ANALYSIS_H
#define NAMED_C_ANALYSIS_H

// NOLINTBEGIN
#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum NamedNoteKind {
  /// A line of the framework, below the user's.
  NAMED_NOTE_FRAMEWORK,
  NAMED_NOTE_CALLER,
  /// Where a name came from, or what happened to a dimension.
  NAMED_NOTE_CAUSE,
  NAMED_NOTE_REPAIR,
} NamedNoteKind;

typedef struct NamedNote {
  NamedNoteKind kind;
  /// May be unknown.
  MlirLocation location;
  MlirStringRef text;
} NamedNote;

/// Valid during the callback only. Later releases may add fields at the end.
typedef struct NamedFinding {
  bool isError;
  /// As in "softmax".
  MlirStringRef rule;
  MlirStringRef message;
  /// The line that the user wrote.
  MlirLocation location;
  /// The path of modules that the locations name, as in "encoder/attention".
  MlirStringRef scope;
  intptr_t numNotes;
  const NamedNote *notes;
} NamedFinding;

/// Start from all zeros. Later releases may add fields at the end.
typedef struct NamedAnalysisOptions {
  /// sizeof(NamedAnalysisOptions)
  size_t size;
  /// As the options `independent` and `disable` of `named-verify`.
  intptr_t numIndependent;
  const MlirStringRef *independent;
  intptr_t numDisabled;
  const MlirStringRef *disabled;
  /// Gets what axis inference finds. Without it, and for typing, findings are
  /// diagnostics.
  void (*report)(const NamedFinding *finding, void *userData);
  void *userData;
} NamedAnalysisOptions;

/// It is valid until the module changes.
typedef struct NamedAnalysis {
  void *ptr;
} NamedAnalysis;

static inline bool namedAnalysisIsNull(NamedAnalysis analysis) {
  return !analysis.ptr;
}

/// Runs the analysis of `named-verify` on a module that verifies. Gives null,
/// and a diagnostic, for wrong options or a module that cannot be followed.
MLIR_CAPI_EXPORTED NamedAnalysis
namedAnalysisCreate(MlirModule module, const NamedAnalysisOptions *options);

/// Ignores null.
MLIR_CAPI_EXPORTED void namedAnalysisDestroy(NamedAnalysis analysis);

/// Calls `visit` once for each dimension of `value`, with "seq", "(batch seq)"
/// or an empty text. Returns whether the value depends on data with names.
MLIR_CAPI_EXPORTED bool namedAnalysisDescribe(NamedAnalysis analysis,
                                              MlirValue value,
                                              MlirStringCallback visit,
                                              void *userData);

/// `location` is the line that the user wrote.
typedef void (*NamedLossCallback)(MlirOperation op, MlirLocation location,
                                  void *userData);

/// The share of dimensions that names reach in the public functions, from 0 to
/// 1. `visit`, which may be null, gets the ops that lose names.
MLIR_CAPI_EXPORTED double namedAnalysisGetCoverage(NamedAnalysis analysis,
                                                   NamedLossCallback visit,
                                                   void *userData);

/// The name of the warning `position`, or an empty text past the last.
MLIR_CAPI_EXPORTED MlirStringRef namedGetWarningName(intptr_t position);

/// Each member may be null.
typedef struct NamedSpecCallbacks {
  /// The size of a name that another tensor has, or -1.
  int64_t (*findSize)(MlirStringRef name, void *userData);
  /// Gets each name of the spec.
  void (*onName)(MlirStringRef name, int64_t size, void *userData);
  /// Gets the spec with all sizes and without `...`, or else what is wrong.
  MlirStringCallback onText;
  void *userData;
} NamedSpecCallbacks;

/// Checks a spec such as "batch (group=2 copy) ..." against a tensor's sizes.
MLIR_CAPI_EXPORTED MlirLogicalResult
namedSpecResolve(MlirStringRef text, intptr_t rank, const int64_t *shape,
                 NamedSpecCallbacks callbacks);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_C_ANALYSIS_H
