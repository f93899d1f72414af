// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// Loops that do nothing but FMAs, or nothing but move memory.

#include <stddef.h>

#if defined(__AVX512F__)
enum { kVectorBytes = 64, kChains = 24 };
#elif defined(__AVX__)
enum { kVectorBytes = 32, kChains = 12 };
#elif defined(__aarch64__)
enum { kVectorBytes = 16, kChains = 24 };
#else
enum { kVectorBytes = 16, kChains = 12 };
#endif

typedef float Vector __attribute__((vector_size(kVectorBytes)));

// Keeps the compiler from knowing an input or dropping a result.
static volatile Vector unknown;

/// Returns the number of f32 multiply-adds that it has done.
size_t multiplyAdd(size_t steps) {
  Vector factor = unknown, term = unknown, chains[kChains];
#pragma unroll
  for (int i = 0; i < kChains; ++i)
    chains[i] = unknown;
  for (size_t step = 0; step < steps; ++step)
#pragma unroll
    for (int i = 0; i < kChains; ++i)
      chains[i] = chains[i] * factor + term;
#pragma unroll
  for (int i = 0; i < kChains; ++i)
    unknown = chains[i];
  return steps * kChains * (kVectorBytes / sizeof(float));
}

static inline void store(Vector value, Vector *to, int bypassCache) {
  // Unless it is volatile, clang merges the two stores into an ordinary one.
  if (bypassCache)
    __builtin_nontemporal_store(value, to);
  else
    *(volatile Vector *)to = value;
}

/// Reads all of `from` and writes all of `to`, which are aligned to 64 bytes.
/// What is only read is read in four streams, which the prefetchers like.
void move(const Vector *from, size_t fromBytes, Vector *to, size_t toBytes,
          int bypassCache, size_t repeats) {
  size_t reads = fromBytes / kVectorBytes, writes = toBytes / kVectorBytes;
  size_t copies = reads < writes ? reads : writes;
  size_t quarter = (reads - copies) / 4;
  for (size_t repeat = 0; repeat < repeats; ++repeat) {
    Vector value = unknown, sums[4] = {0};
    for (size_t i = 0; i < copies; ++i)
      store(from[i] + value, to + i, bypassCache);
    for (size_t i = copies; i < writes; ++i)
      store(value, to + i, bypassCache);
    for (size_t i = copies; i < copies + quarter; ++i)
#pragma unroll
      for (size_t stream = 0; stream < 4; ++stream)
        sums[stream] += from[i + stream * quarter];
    unknown = sums[0] + sums[1] + sums[2] + sums[3];
    __asm__ volatile("" ::: "memory");
  }
}
