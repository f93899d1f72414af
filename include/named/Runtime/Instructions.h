// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The extensions of x86-64 that a library may use, since it can test for them.

#ifndef NAMED_RUNTIME_INSTRUCTIONS_H
#define NAMED_RUNTIME_INSTRUCTIONS_H

#include <string>
#include <string_view>

// ENTRY(LLVM's name, glibc's name). Each implies only others of the list, and
// features that no generated code uses.
#define NAMED_X86_FEATURES(ENTRY)                                              \
  ENTRY("sse3", SSE3)                                                          \
  ENTRY("ssse3", SSSE3)                                                        \
  ENTRY("sse4.1", SSE4_1)                                                      \
  ENTRY("sse4.2", SSE4_2)                                                      \
  ENTRY("popcnt", POPCNT)                                                      \
  ENTRY("lzcnt", LZCNT)                                                        \
  ENTRY("bmi", BMI1)                                                           \
  ENTRY("bmi2", BMI2)                                                          \
  ENTRY("avx", AVX)                                                            \
  ENTRY("f16c", F16C)                                                          \
  ENTRY("fma", FMA)                                                            \
  ENTRY("avx2", AVX2)                                                          \
  ENTRY("avxvnni", AVX_VNNI)                                                   \
  ENTRY("avx512f", AVX512F)                                                    \
  ENTRY("avx512bw", AVX512BW)                                                  \
  ENTRY("avx512cd", AVX512CD)                                                  \
  ENTRY("avx512dq", AVX512DQ)                                                  \
  ENTRY("avx512vl", AVX512VL)                                                  \
  ENTRY("avx512vbmi", AVX512_VBMI)                                             \
  ENTRY("avx512vnni", AVX512_VNNI)                                             \
  ENTRY("avx512bf16", AVX512_BF16)                                             \
  ENTRY("avx512fp16", AVX512_FP16)

namespace mlir::named::runtime {

/// Those of `features`, as in "+avx,+fma", that this processor and its system
/// do not offer, joined by commas.
std::string findMissingFeatures(std::string_view features);

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_INSTRUCTIONS_H
