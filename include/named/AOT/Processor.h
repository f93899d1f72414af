// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The processor that a library is compiled for.

#ifndef NAMED_AOT_PROCESSOR_H
#define NAMED_AOT_PROCESSOR_H

#include "named/Codegen/CPU/Target.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace mlir::named {

struct Processor {
  std::string name;
  /// All that code may use beyond the architecture's base: "+avx,+fma".
  std::string features;
  CPUTarget target;

  /// `name` is LLVM's, or `native` for this machine's, or `generic` for any of
  /// its architecture.
  static llvm::Expected<Processor> find(llvm::StringRef name);

  /// Makes position-independent code.
  llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createMachine() const;
};

} // namespace mlir::named

#endif // NAMED_AOT_PROCESSOR_H
