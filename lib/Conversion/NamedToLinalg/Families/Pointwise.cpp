// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The scalar body of each pointwise op.

#include "named/Dialect/Named/IR/PointwiseOps.h"

#include "ElementChecks.h"
#include "OpLowering.h"
#include "Scalar/Division.h"
#include "Scalar/SpecialFunctions.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;
using real::Real;

template <Value (*divide)(Scalars &, Value, Value)>
static Value lowerDivision(OpLowering &l, Operation *) {
  SmallVector<View, 3> operands = l.operands();
  if (!l.scalars.isFloat())
    requireOfAll(l, operands[1], "divides an integer by 0",
                 [](Scalars &s, ValueRange x) { return s.isTrue(x[0]); });
  return l.toResult(l.mapToResult(operands, [](Scalars &s, ValueRange x) {
    return divide(s, x[0], x[1]);
  }));
}

static Value lowerIsClose(OpLowering &l, IsCloseOp op) {
  SmallVector<View, 3> operands = l.operands();
  requireOfAll(l, ArrayRef(operands).take_back(2),
               "needs 'rtol' and 'atol' to be 0 or more",
               [](Scalars &s, ValueRange x) {
                 return s.compare(Relation::Ge, s.min(x[0], x[1]), 0.0);
               });
  return l.toResult(l.mapToResult(operands, [&](Scalars &wide, ValueRange x) {
    Scalars data(wide.builder, l.loc, op.getLhs().getType().getElementType());
    Scalars &s = data.isFloat() ? data : wide;
    Value a = data.convert(x[0], s.type), b = data.convert(x[1], s.type);
    Value rtol = wide.convert(x[2], s.type), atol = wide.convert(x[3], s.type);
    Value gap = s.abs(s.sub(a, b)), room = s.add(atol, s.abs(s.mul(rtol, b)));
    // Different integers may round to one float, so no room must mean equal.
    Value isNear = s.both(s.compare(Relation::Le, gap, room), s.isTrue(room));
    isNear = s.both(isNear, s.compare(Relation::Lt, gap, HUGE_VAL));
    if (op.getEqualNan())
      isNear = s.either(isNear, s.both(s.isNan(a), s.isNan(b)));
    return s.either(isNear, data.compare(Relation::Eq, x[0], x[1]));
  }));
}

/// Starts from the nearer end, so that both ends are exact.
static Value lerp(Scalars &s, ValueRange x) {
  Value isNearStart = s.compare(Relation::Lt, s.abs(x[2]), 0.5);
  Value weight = s.select(isNearStart, x[2], s.sub(x[2], s.constant(1.0)));
  Value offset = s.mul(weight, s.sub(x[1], x[0]));
  return s.add(s.select(isNearStart, x[0], x[1]), offset);
}

static Value power(Scalars &s, ValueRange x) {
  if (s.isFloat())
    return s.make<math::PowFOp>(x[0], x[1]);

  // Squares and multiplies for each bit. With a negative exponent that is right
  // for the bases 1 and -1, and all others truncate to 0.
  Value one = s.constant(1.0);
  auto index = [&](int64_t value) {
    return s.make<arith::ConstantIndexOp>(value);
  };
  auto loop = scf::ForOp::create(
      s.builder, s.loc, index(0), index(s.type.getIntOrFloatBitWidth()),
      index(1), ValueRange{one, x[0], x[1]},
      [&](OpBuilder &builder, Location loc, Value, ValueRange state) {
        Scalars t(builder, loc, s.element);
        Value product = state[0], base = state[1], bits = state[2];
        scf::YieldOp::create(builder, loc,
                             ValueRange{t.select(t.isTrue(t.both(bits, one)),
                                                 t.mul(product, base), product),
                                        t.mul(base, base),
                                        t.make<arith::ShRUIOp>(bits, one)});
      });
  Value vanishes = s.both(s.compare(Relation::Lt, x[1], 0.0),
                          s.compare(Relation::Ne, s.abs(x[0]), one));
  return s.select(vanishes, s.constant(0.0), loop.getResult(0));
}

static Value sign(Scalars &s, Value x) {
  Value negative = s.select(s.compare(Relation::Lt, x, 0.0), s.constant(-1.0),
                            s.constant(0.0));
  return s.select(s.compare(Relation::Gt, x, 0.0), s.constant(1.0), negative);
}

/// Without `math.copysign`, in which LLVM 22 for x86 may lose a bf16's sign.
static Value signBit(Scalars &s, Value x) {
  if (!s.isFloat())
    return s.compare(Relation::Lt, x, 0.0);
  Scalars bits(s.builder, s.loc,
               s.builder.getIntegerType(s.type.getIntOrFloatBitWidth()));
  return bits.compare(Relation::Lt, s.make<arith::BitcastOp>(bits.type, x),
                      0.0);
}

static Value copySign(Scalars &s, Value magnitude, Value sign) {
  Value size = s.abs(magnitude);
  return s.select(signBit(s, sign), s.neg(size), size);
}

static Value hypotenuse(Scalars &s, Value a, Value b) {
  // Scaling by a power of 2 is exact, and keeps the larger square in range.
  int range = APFloat::semanticsMaxExponent(
                  cast<FloatType>(s.type).getFloatSemantics()) *
              2 / 5;
  Value size = s.add(s.abs(a), s.abs(b));
  Value scale = s.select(s.compare(Relation::Lt, size, std::ldexp(1, -range)),
                         s.constant(std::ldexp(1, 2 * range)), s.constant(1.0));
  scale = s.select(s.compare(Relation::Gt, size, std::ldexp(1, range)),
                   s.constant(std::ldexp(1, -2 * range)), scale);
  Value x = s.mul(a, scale), y = s.mul(b, scale);
  Value length = s.make<math::SqrtOp>(s.add(s.mul(x, x), s.mul(y, y)));
  return s.select(s.either(s.isInfinite(a), s.isInfinite(b)),
                  s.extreme(/*greatest=*/true), s.div(length, scale));
}

/// `PowerOp` raises the base to a power, and `logOfE` is log(e) to that base.
template <typename PowerOp>
static Value logAddExp(Scalars &s, Value a, Value b, double logOfE) {
  // Equal infinities have no difference.
  Value gap = s.select(s.compare(Relation::Eq, a, b), s.constant(0.0),
                       s.abs(s.sub(a, b)));
  Value rest = s.make<math::Log1pOp>(s.make<PowerOp>(s.neg(gap)));
  return s.add(s.max(a, b), s.mul(rest, s.constant(logOfE)));
}

static Value gelu(Scalars &s, Value x, bool useTanh) {
  using namespace llvm::numbers;
  Value step;
  if (useTanh) {
    constexpr double kSlope = sqrt2 * inv_sqrtpi;
    Value bend = s.mul(s.constant(0.044715 * kSlope), s.mul(x, x));
    step = s.make<math::TanhOp>(s.mul(x, s.add(s.constant(kSlope), bend)));
  } else {
    step = s.make<math::ErfOp>(s.mul(x, s.constant(inv_sqrt2)));
  }
  return s.mul(s.mul(s.constant(0.5), x), s.add(s.constant(1.0), step));
}

namespace {
/// Adds the ops that are one kernel with a given body.
class Bodies {
public:
  explicit Bodies(LoweringTable &table) : table(table) {}

  template <typename Op, typename Fn>
  void add(Fn body) {
    table.add<Op>([body](OpLowering &l, Op) {
      return l.toResult(l.mapToResult(l.operands(), body));
    });
  }

  template <typename Op, typename Fn>
  void unary(Fn body) {
    add<Op>([body](Scalars &s, ValueRange x) {
      return std::invoke(body, s, x[0]);
    });
  }

  template <typename Op, typename Fn>
  void binary(Fn body) {
    add<Op>([body](Scalars &s, ValueRange x) {
      return std::invoke(body, s, x[0], x[1]);
    });
  }

  /// `Op` is the upstream `ScalarOp`.
  template <typename Op, typename ScalarOp>
  void same() {
    add<Op>(
        [](Scalars &s, ValueRange x) { return s.make<ScalarOp>(s.type, x); });
  }

  /// As `same`, but integers are whole already.
  template <typename Op, typename ScalarOp>
  void rounding() {
    unary<Op>([](Scalars &s, Value x) {
      return s.isFloat() ? s.make<ScalarOp>(x) : x;
    });
  }

  /// `function` is computed in f64.
  template <typename Op>
  void special(Real (*function)(Real)) {
    unary<Op>(
        [function](Scalars &s, Value x) { return function({s, x}).in(s); });
  }

  template <typename Op>
  void incompleteGamma(bool upper) {
    binary<Op>([upper](Scalars &s, Value a, Value x) {
      return real::incompleteGamma({s, a}, {s, x}, upper).in(s);
    });
  }

  template <typename Op>
  void relation(Relation kind) {
    binary<Op>(
        [kind](Scalars &s, Value a, Value b) { return s.compare(kind, a, b); });
  }

  template <typename Op, typename ScalarOp>
  void logical() {
    binary<Op>([](Scalars &s, Value a, Value b) {
      return s.make<ScalarOp>(s.isTrue(a), s.isTrue(b));
    });
  }

private:
  LoweringTable &table;
};
} // namespace

void named::addPointwiseLowerings(LoweringTable &table) {
  Bodies ops(table);
  ops.binary<AddOp>(&Scalars::add);
  ops.binary<SubOp>(&Scalars::sub);
  ops.binary<MulOp>(&Scalars::mul);
  ops.binary<DivOp>(&Scalars::div);
  ops.binary<MaximumOp>(&Scalars::max);
  ops.binary<MinimumOp>(&Scalars::min);
  ops.add<PowOp>(power);
  ops.same<Atan2Op, math::Atan2Op>();
  ops.binary<CopySignOp>(copySign);
  ops.binary<HypotOp>(hypotenuse);
  ops.binary<LogAddExpOp>([](Scalars &s, Value a, Value b) {
    return logAddExp<math::ExpOp>(s, a, b, 1);
  });
  ops.binary<LogAddExp2Op>([](Scalars &s, Value a, Value b) {
    return logAddExp<math::Exp2Op>(s, a, b, llvm::numbers::log2e);
  });
  ops.same<BitwiseAndOp, arith::AndIOp>();
  ops.same<BitwiseOrOp, arith::OrIOp>();
  ops.same<BitwiseXorOp, arith::XOrIOp>();

  ops.relation<EqOp>(Relation::Eq);
  ops.relation<NeOp>(Relation::Ne);
  ops.relation<LtOp>(Relation::Lt);
  ops.relation<LeOp>(Relation::Le);
  ops.relation<GtOp>(Relation::Gt);
  ops.relation<GeOp>(Relation::Ge);
  ops.logical<LogicalAndOp, arith::AndIOp>();
  ops.logical<LogicalOrOp, arith::OrIOp>();
  ops.logical<LogicalXorOp, arith::XOrIOp>();
  ops.unary<LogicalNotOp>(
      [](Scalars &s, Value x) { return s.compare(Relation::Eq, x, 0.0); });
  ops.unary<SignBitOp>(signBit);
  ops.unary<IsNanOp>(&Scalars::isNan);
  ops.unary<IsInfOp>(&Scalars::isInfinite);
  ops.unary<IsFiniteOp>([](Scalars &s, Value x) {
    return s.negate(s.either(s.isNan(x), s.isInfinite(x)));
  });

  ops.unary<BitwiseNotOp>([](Scalars &s, Value x) {
    return s.make<arith::XOrIOp>(x, s.constant(-1.0));
  });
  ops.unary<AbsOp>(&Scalars::abs);
  ops.unary<NegOp>(&Scalars::neg);
  ops.unary<SignOp>(sign);
  ops.unary<SquareOp>([](Scalars &s, Value x) { return s.mul(x, x); });
  ops.unary<ReluOp>([](Scalars &s, Value x) {
    return s.select(s.compare(Relation::Lt, x, 0.0), s.constant(0.0), x);
  });
  ops.unary<ReciprocalOp>(
      [](Scalars &s, Value x) { return s.div(s.constant(1.0), x); });
  ops.unary<SigmoidOp>([](Scalars &s, Value x) {
    Value one = s.constant(1.0);
    return s.div(one, s.add(one, s.make<math::ExpOp>(s.neg(x))));
  });
  ops.unary<SoftsignOp>([](Scalars &s, Value x) {
    return s.div(x, s.add(s.constant(1.0), s.abs(x)));
  });
  ops.unary<TanhshrinkOp>(
      [](Scalars &s, Value x) { return s.sub(x, s.make<math::TanhOp>(x)); });
  ops.unary<FracOp>(
      [](Scalars &s, Value x) { return s.sub(x, s.make<math::TruncOp>(x)); });
  ops.unary<Deg2RadOp>([](Scalars &s, Value x) {
    return s.mul(x, s.constant(llvm::numbers::pi / 180));
  });
  ops.unary<Rad2DegOp>([](Scalars &s, Value x) {
    return s.mul(x, s.constant(180 / llvm::numbers::pi));
  });
  ops.same<SqrtOp, math::SqrtOp>();
  ops.same<RsqrtOp, math::RsqrtOp>();
  ops.same<ExpOp, math::ExpOp>();
  ops.same<Exp2Op, math::Exp2Op>();
  ops.same<Expm1Op, math::ExpM1Op>();
  ops.same<LogOp, math::LogOp>();
  ops.same<Log2Op, math::Log2Op>();
  ops.same<Log10Op, math::Log10Op>();
  ops.same<Log1pOp, math::Log1pOp>();
  ops.same<SinOp, math::SinOp>();
  ops.same<CosOp, math::CosOp>();
  ops.same<TanOp, math::TanOp>();
  ops.same<AsinOp, math::AsinOp>();
  ops.same<AcosOp, math::AcosOp>();
  ops.same<AtanOp, math::AtanOp>();
  ops.same<SinhOp, math::SinhOp>();
  ops.same<CoshOp, math::CoshOp>();
  ops.same<TanhOp, math::TanhOp>();
  ops.same<AsinhOp, math::AsinhOp>();
  ops.same<AcoshOp, math::AcoshOp>();
  ops.same<AtanhOp, math::AtanhOp>();
  ops.same<ErfOp, math::ErfOp>();
  ops.same<ErfcOp, math::ErfcOp>();
  ops.rounding<CeilOp, math::CeilOp>();
  ops.rounding<FloorOp, math::FloorOp>();
  ops.rounding<RoundOp, math::RoundEvenOp>();
  ops.rounding<TruncOp, math::TruncOp>();

  ops.special<LgammaOp>(real::lgamma);
  ops.special<DigammaOp>(real::digamma);
  ops.special<ErfinvOp>(real::erfinv);
  ops.special<I0Op>(real::besselI0);
  ops.special<I1Op>(real::besselI1);
  ops.incompleteGamma<IgammaOp>(/*upper=*/false);
  ops.incompleteGamma<IgammacOp>(/*upper=*/true);

  ops.add<ThresholdOp>([](Scalars &s, ValueRange x) {
    return s.select(s.compare(Relation::Le, x[0], x[1]), x[2], x[0]);
  });
  ops.add<AddcmulOp>([](Scalars &s, ValueRange x) {
    return s.add(x[0], s.mul(s.mul(x[3], x[1]), x[2]));
  });
  ops.add<AddcdivOp>([](Scalars &s, ValueRange x) {
    return s.add(x[0], s.div(s.mul(x[3], x[1]), x[2]));
  });
  ops.add<LerpOp>(lerp);
  ops.add<WhereOp>(
      [](Scalars &s, ValueRange x) { return s.select(x[0], x[1], x[2]); });

  table.add<FloorDivideOp>(lowerDivision<flooredQuotient>);
  table.add<RemainderOp>(lowerDivision<flooredRemainder>);
  table.add<TruncDivideOp>(lowerDivision<truncatedQuotient>);
  table.add<FmodOp>(lowerDivision<truncatedRemainder>);
  table.add<IsCloseOp>(lowerIsClose);
  table.add<ClampOp>([](OpLowering &l, ClampOp op) {
    return l.toResult(
        l.mapToResult(l.operands(), [&](Scalars &s, ValueRange x) {
          Value raised = op.getMax() ? x[0] : s.max(x[0], x[1]);
          return op.getMin() ? raised : s.min(raised, x.back());
        }));
  });
  table.add<GeluOp>([](OpLowering &l, GeluOp op) {
    return l.toResult(
        l.mapToResult(l.operands(), [&](Scalars &s, ValueRange x) {
          return gelu(s, x[0], op.getTanh());
        }));
  });
  table.add<PolygammaOp>([](OpLowering &l, PolygammaOp op) {
    return l.toResult(
        l.mapToResult(l.operands(), [&](Scalars &s, ValueRange x) {
          return real::polygamma(op.getN(), {s, x[0]}).in(s);
        }));
  });
  table.add<CastOp>([](OpLowering &l, CastOp op) {
    return l.toResult(
        l.mapToResult(l.operands(), [&](Scalars &s, ValueRange x) {
          return s.convert(x[0], op.getType().getElementType());
        }));
  });
  table.add<DetachOp>(
      [](OpLowering &l, DetachOp) { return l.refinedOperand(0); });
  table.add<AssignOp>(
      [](OpLowering &l, AssignOp) { return l.refinedOperand(1); });
}
