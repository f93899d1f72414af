// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The properties of a CPU that schedules are derived from.

#ifndef NAMED_CODEGEN_CPU_TARGET_H
#define NAMED_CODEGEN_CPU_TARGET_H

#include <cstdint>
#include <optional>

namespace mlir::named {

/// A field left at 0 takes the host's value. The fields shape the generated
/// loops but select no instructions, so any values run correctly on any host.
struct CPUTarget {
  /// The width of one vector register: a power of two from 64 to 2048.
  int64_t vectorBits = 0;
  /// How many vector registers there are: from 8 to 64.
  int64_t vectorRegisters = 0;
  /// The data caches of one core, from 4 KiB to 1 GiB.
  int64_t l1Bytes = 0;
  int64_t l2Bytes = 0;
  /// Whether a fused multiply-add is an instruction; if unset, as on the host.
  /// Math functions are computed inline only where it is.
  std::optional<bool> hasFMA = std::nullopt;
  /// Whether matmuls of bf16 may use AVX-512's dot instruction. This does
  /// select an instruction, so the code must then be compiled with
  /// `+avx512bf16`.
  bool hasBF16Dot = false;
};

} // namespace mlir::named

#endif // NAMED_CODEGEN_CPU_TARGET_H
