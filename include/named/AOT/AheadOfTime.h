// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles one function of a program into a file.

#ifndef NAMED_AOT_AHEADOFTIME_H
#define NAMED_AOT_AHEADOFTIME_H

#include "named/AOT/Processor.h"
#include "named/Pipelines/Pipelines.h"
#include "named/Support/Source.h"

namespace mlir::named {

struct OutputOptions {
  enum class Format : uint8_t { Shared, Object, LLVM, PTX };

  /// PTX needs `forCUDA`.
  Format format = Format::Shared;
  bool forCUDA = false;
  /// What runs the function, or for CUDA its host code.
  Processor processor;
  /// The prefix of the symbols. It must have passed `checkPrefix`.
  std::string prefix;
};

struct CompiledOutput {
  std::string contents;
  /// For C and C++. Empty with PTX.
  std::string header;
};

/// Compiles what the function `entry` reaches, in a source that has passed
/// `checkSource`. The processor's target replaces that of `options`.
FailureOr<CompiledOutput> compileAheadOfTime(Source source, StringRef entry,
                                             CompileOptions options,
                                             const OutputOptions &output,
                                             raw_ostream &diagnostics);

} // namespace mlir::named

#endif // NAMED_AOT_AHEADOFTIME_H
