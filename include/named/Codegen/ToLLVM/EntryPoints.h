// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The stages from linalg on tensors to the LLVM dialect that all targets share.
// Each runs on a module; a target puts its own passes between them.

#ifndef NAMED_CODEGEN_TOLLVM_ENTRYPOINTS_H
#define NAMED_CODEGEN_TOLLVM_ENTRYPOINTS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace mlir::named {

/// Rejects what cannot be compiled, makes integers signless, inlines and
/// canonicalises. Each `cf.assert` becomes an `scf.if` around a call that
/// reports the failure, so no later pass can lose its text or operands.
void buildPreparation(OpPassManager &pm);

/// Turns tensors into buffers, with identity layouts at function boundaries,
/// and frees each after its last use. Arguments of public functions are never
/// written.
void buildBufferization(OpPassManager &pm);

struct LoweringOptions {
  /// Runs outermost `scf.parallel` and `scf.forall` loops on OpenMP threads,
  /// except those that reduce, allocate on the heap or can otherwise fail.
  bool threads = false;
};

/// Lowers what remains to the LLVM and OpenMP dialects: linalg to plain loops,
/// math to libm, and allocations and failures to the runtime. Each public
/// function `@f` gets an entry point `@f_named_entry` that returns a status.
void buildLoweringToLLVM(OpPassManager &pm, const LoweringOptions &options);

/// The symbol of the entry point of the public function named `function`.
std::string getEntryPointName(llvm::StringRef function);

} // namespace mlir::named

#endif // NAMED_CODEGEN_TOLLVM_ENTRYPOINTS_H
