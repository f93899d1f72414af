// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From the LLVM dialect to LLVM IR, for the JIT and ahead of time alike.

#ifndef NAMED_EXECUTION_TRANSLATION_H
#define NAMED_EXECUTION_TRANSLATION_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::named {

/// Registers LLVM's back end for this processor, once.
llvm::Error initializeNativeTarget();

/// Translates a module of the LLVM and OpenMP dialects, and optimises it at the
/// machine's level. The result calls only the runtime, the C library and the
/// compiler's built-ins.
/// `tuneFor` names a processor to tune for in place of the machine's.
llvm::Expected<std::unique_ptr<llvm::Module>>
translateToLLVM(ModuleOp module, llvm::TargetMachine &machine,
                llvm::LLVMContext &context, StringRef tuneFor = {});

llvm::Expected<std::string> emitObject(llvm::Module &code,
                                       llvm::TargetMachine &machine);

} // namespace mlir::named

#endif // NAMED_EXECUTION_TRANSLATION_H
