// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The JIT that programs and emulated kernels are linked in.

#ifndef NAMED_LIB_COMPILER_HOSTJIT_H
#define NAMED_LIB_COMPILER_HOSTJIT_H

#include "llvm/ExecutionEngine/Orc/LLJIT.h"

namespace mlir::named {

/// This processor, with its back end ready for use.
llvm::Expected<llvm::orc::JITTargetMachineBuilder> describeHost();

/// Offers its code the runtime, the math library and the compiler's built-ins.
llvm::Expected<std::unique_ptr<llvm::orc::LLJIT>>
createJIT(const llvm::orc::JITTargetMachineBuilder &host);

} // namespace mlir::named

#endif // NAMED_LIB_COMPILER_HOSTJIT_H
