// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Vector loops, and vector access to flat buffers.

#ifndef NAMED_LIB_CODEGEN_CPU_KERNELS_KERNELBUILDER_H
#define NAMED_LIB_CODEGEN_CPU_KERNELS_KERNELBUILDER_H

#include "named/Codegen/CPU/Host.h"
#include "named/Codegen/Loops/LoopBuilder.h"

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::named::cpu {

using namespace codegen;

/// The lanes of one vector step. Without a mask, all are active.
struct Lanes {
  int64_t count;
  Value mask = {};
};

inline int64_t getNumLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

/// Elements of a flat buffer, `stride` apart from `offset` on. An i1 is stored
/// as a byte, so `type` may differ from the buffer's element type.
struct Strip {
  Value buffer;
  Type type;
  Index offset;
  Index stride;
};

class KernelBuilder : public LoopBuilder {
public:
  using LoopBuilder::LoopBuilder;

  /// Splits `span` into as many whole steps of `width` as fit, and the rest.
  std::pair<Span, Span> peel(Span span, int64_t width);
  /// Covers `span`, which is short, in steps of `lanes`, masked if need be.
  Values foldMasked(Span span, int64_t lanes, ValueRange inits,
                    function_ref<Values(Index, Lanes, ValueRange)> body);
  /// Covers `span` in whole steps of `lanes * unroll`, then in masked ones.
  void forEachVector(Span span, int64_t lanes, int64_t unroll,
                     function_ref<void(Index, Lanes)> body);

  /// Tasks are numbered group by group, and groups by the points of `counts`.
  /// Calls `body` on each group that has some of `tasks`, with those.
  void forEachGroup(Span tasks, ArrayRef<Index> counts, Index tasksPerGroup,
                    function_ref<void(SmallVector<Index>, Span)> body);
  /// A `branch` without results.
  void choose(Value condition, function_ref<void()> ifTrue,
              function_ref<void()> ifFalse);
  /// Cuts `size` indices into steps of `width`, and searches back for one in
  /// which `test` gives a true lane. Returns where that step ends, or 0.
  Index findEnd(Index size, int64_t width,
                function_ref<Value(Index, Lanes)> test);

  /// The first `active` of `count` lanes.
  Lanes getLanes(int64_t count, Index active);
  Value getMask(Lanes lanes);
  Value splat(Value scalar, int64_t lanes);
  Value splat(TypedAttr scalar, int64_t lanes);

  /// Inactive lanes touch no memory, and load as zero.
  Value load(const Strip &strip, Lanes lanes);
  /// Where `bypass` holds, whole cache lines are stored non-temporally. A fence
  /// must follow before another thread reads them.
  void store(Value vector, const Strip &strip, Lanes lanes, Value bypass = {});

  /// The elements of a contiguous `strip` before a cache line starts.
  Index countToLine(const Strip &strip);

  /// Prefetches the cache lines of the first `count` elements, if they are
  /// contiguous. They may lie outside the buffer.
  void prefetch(const Strip &strip, int64_t count);

  /// A flat buffer on the stack. The lowering hoists it out of loops.
  Value allocateOnStack(Type type, int64_t count);

private:
  Index getAddress(const Strip &strip);
  void storeLines(Value vector, const Strip &strip, Value bypass);
  Value loadAlternate(const Strip &strip, Lanes lanes);
  Value getLaneOffsets(Index stride, int64_t lanes);
};

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_KERNELS_KERNELBUILDER_H
