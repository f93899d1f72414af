// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Combines the partial results of a reduction.

#include "Codegen/CPU/Combining.h"

#include "Codegen/CPU/Nest.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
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

Values cpu::addCompensated(KernelBuilder &b, Value total, Value error,
                           Value part) {
  part = arith::AddFOp::create(b, part, error);
  Value sum = arith::AddFOp::create(b, total, part);
  error = arith::SubFOp::create(b, part, arith::SubFOp::create(b, sum, total));
  // An infinite sum has no rounding error, and must not become NaN.
  auto type = cast<VectorType>(sum.getType());
  auto constant = [&](double value) {
    return b.splat(b.getFloatAttr(type.getElementType(), value),
                   type.getNumElements());
  };
  Value magnitude = math::AbsFOp::create(b, error);
  Value isFinite =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, magnitude,
                            constant(std::numeric_limits<double>::infinity()));
  return {sum, arith::SelectOp::create(b, isFinite, error, constant(0))};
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
