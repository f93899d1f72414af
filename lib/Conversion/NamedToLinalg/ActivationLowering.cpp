// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The scalar body of each activation.

#include "OpLowering.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::named;

static Value silu(Scalars &s, ValueRange x) {
  Value decay = s.make<math::ExpOp>(s.neg(x[0]));
  return s.div(x[0], s.add(s.constant(1.0), decay));
}

static Value elu(Scalars &s, ValueRange x) {
  Value below = s.mul(x[1], s.make<math::ExpM1Op>(x[0]));
  return s.select(s.compare(Relation::Lt, x[0], 0.0), below, x[0]);
}

static Value leakyRelu(Scalars &s, ValueRange x) {
  Value below = s.mul(x[0], x[1]);
  return s.select(s.compare(Relation::Gt, x[0], 0.0), x[0], below);
}

static Value softplus(Scalars &s, ValueRange x) {
  Value scaled = s.mul(x[0], x[1]);
  Value soft = s.div(s.make<math::Log1pOp>(s.make<math::ExpOp>(scaled)), x[1]);
  return s.select(s.compare(Relation::Gt, scaled, x[2]), x[0], soft);
}

static Value logit(Scalars &s, ValueRange x) {
  Value one = s.constant(1.0), low = x[1], high = s.sub(one, low);
  Value clamped = s.min(x[0], high);
  clamped = s.select(s.compare(Relation::Lt, x[0], low), low, clamped);
  Value p = s.select(s.compare(Relation::Lt, low, 0.0), x[0], clamped);
  return s.make<math::LogOp>(s.div(p, s.sub(one, p)));
}

static Value hardtanh(Scalars &s, ValueRange x) {
  return s.min(s.max(x[0], x[1]), x[2]);
}

static Value nanToNum(Scalars &s, ValueRange x) {
  Value bound = s.select(s.compare(Relation::Gt, x[0], 0.0), x[2], x[3]);
  Value bounded = s.select(s.isInfinite(x[0]), bound, x[0]);
  return s.select(s.isNan(x[0]), x[1], bounded);
}

template <Value (*body)(Scalars &, ValueRange)>
static Value lowerTo(OpLowering &l, Operation *) {
  return l.toResult(l.mapToResult(l.operands(), body));
}

void named::addActivationLowerings(LoweringTable &table) {
  table.add<SiluOp>(lowerTo<silu>);
  table.add<EluOp>(lowerTo<elu>);
  table.add<LeakyReluOp>(lowerTo<leakyRelu>);
  table.add<SoftplusOp>(lowerTo<softplus>);
  table.add<LogitOp>(lowerTo<logit>);
  table.add<HardtanhOp>(lowerTo<hardtanh>);
  table.add<NanToNumOp>(lowerTo<nanToNum>);
}
