// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Generates code for this processor, and links it into this process.

#ifndef NAMED_LIB_EXECUTION_HOSTJIT_H
#define NAMED_LIB_EXECUTION_HOSTJIT_H

#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"

namespace mlir::named {

/// This processor, with its back end ready for use, and set up for
/// `linkObject`.
llvm::Expected<llvm::orc::JITTargetMachineBuilder> describeHost();

/// Returns the address of `symbol`, which keeps the object mapped. The object
/// may use the runtime, the C and math libraries and the compiler's built-ins.
llvm::Expected<std::shared_ptr<void>> linkObject(llvm::StringRef object,
                                                 llvm::StringRef symbol);

} // namespace mlir::named

#endif // NAMED_LIB_EXECUTION_HOSTJIT_H
