// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Turns the inline PTX of libdevice into LLVM IR.

#ifndef NAMED_LIB_EMULATOR_INLINEPTX_H
#define NAMED_LIB_EMULATOR_INLINEPTX_H

namespace llvm {
class CallInst;
} // namespace llvm

namespace mlir::named::emulator {

/// Replaces a call of inline PTX by generic instructions and NVVM intrinsics.
/// Returns false, leaving the call, if it holds anything unknown.
bool expandInlinePTX(llvm::CallInst &call);

} // namespace mlir::named::emulator

#endif // NAMED_LIB_EMULATOR_INLINEPTX_H
