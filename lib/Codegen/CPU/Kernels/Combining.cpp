// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Combines the partial results of a reduction.

#include "Combining.h"

#include "Nest.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

Value cpu::narrow(KernelBuilder &b, Operation *combiner, Value vector,
                  int64_t lanes) {
  for (int64_t half = getNumLanes(vector) / 2; half >= lanes; half /= 2) {
    auto from = [&](int64_t first) -> Value {
      return vector::ShuffleOp::create(
          b, vector, vector, llvm::to_vector(llvm::seq(first, first + half)));
    };
    vector = applyToVectors(b, combiner, Values{from(0), from(half)});
  }
  return vector;
}

Values Accumulator::start(Value total) const {
  if (isa<arith::AddFOp>(combiner))
    return {total, b.splat(getNeutral(combiner), getNumLanes(total))};
  return {total};
}

Values Accumulator::add(ValueRange state, Value part) const {
  if (state.size() == 2)
    return addCompensated(b, state[0], state[1], part);
  return {applyToVectors(b, combiner, Values{state[0], part})};
}
