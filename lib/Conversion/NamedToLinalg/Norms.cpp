// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Norms.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

Value named::lowerNorm(OpLowering &l, ArrayRef<View> inputs, double p,
                       Body term) {
  auto step = [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    Value value = term(s, x.drop_back()), total = x.back();
    if (p == 2)
      return {s.add(total, s.mul(value, value))};
    value = s.abs(value);
    if (std::isinf(p))
      return {p > 0 ? s.max(total, value) : s.min(total, value)};
    if (p != 1)
      value = s.make<math::PowFOp>(value, s.constant(p));
    return {s.add(total, value)};
  };
  Value init = l.scalars.constant(p == -HUGE_VAL ? HUGE_VAL : 0.0);
  View total = l.reduce(inputs, init, step).front();
  if (p == 1 || std::isinf(p))
    return l.toResult(total);
  return l.toResult(l.mapToResult(total, [&](Scalars &s, ValueRange x) {
    return p == 2 ? s.make<math::SqrtOp>(x[0])
                  : s.make<math::PowFOp>(x[0], s.constant(1 / p));
  }));
}
