// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The scalar body of each pointwise op.

#include "OpLowering.h"
#include "Scalar/Division.h"
#include "Scalar/SpecialFunctions.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;
using real::Real;

template <Value (*divide)(Scalars &, Value, Value)>
static Value lowerDivision(OpLowering &l) {
  SmallVector<View, 3> operands = l.operands();
  if (!l.scalars.isFloat())
    l.requireOfAll(operands[1], "divides an integer by 0",
                   [](Scalars &s, ValueRange x) { return s.isTrue(x[0]); });
  return l.toResult(l.mapToResult(operands, [](Scalars &s, ValueRange x) {
    return divide(s, x[0], x[1]);
  }));
}

static Value lowerIsClose(OpLowering &l, IsCloseOp op) {
  SmallVector<View, 3> operands = l.operands();
  l.requireOfAll(ArrayRef(operands).take_back(2),
                 "needs 'rtol' and 'atol' to be 0 or more",
                 [](Scalars &s, ValueRange x) {
                   return s.compare(Relation::Ge, s.min(x[0], x[1]), 0.0);
                 });
  return l.toResult(l.mapToResult(operands, [&](Scalars &wide, ValueRange x) {
    Scalars data(wide.builder, l.loc, op.getLhs().getType().getElementType());
    Scalars &s = data.isFloat() ? data : wide;
    Value a = data.convert(x[0], s.type), b = data.convert(x[1], s.type);
    Value rtol = wide.convert(x[2], s.type), atol = wide.convert(x[3], s.type);
    Value gap = s.abs(s.sub(a, b)),
          tolerance = s.add(atol, s.abs(s.mul(rtol, b)));
    // Different integers may round to one float, so a tolerance of 0 needs
    // equality.
    Value isNear =
        s.both(s.compare(Relation::Le, gap, tolerance), s.isTrue(tolerance));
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

static Value silu(Scalars &s, ValueRange x) {
  Value decay = s.make<math::ExpOp>(s.neg(x[0]));
  return s.div(x[0], s.add(s.constant(1.0), decay));
}

static Value elu(Scalars &s, ValueRange x) {
  Value below = s.mul(x[1], s.make<math::ExpM1Op>(x[0]));
  return s.select(s.compare(Relation::Lt, x[0], 0.0), below, x[0]);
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

namespace {
/// The table of scalar bodies.
class Bodies : public OpTable<ScalarBody> {
public:
  Bodies();

private:
  template <typename Op, typename Fn>
  void nary(Fn body) {
    add<Op>(
        [body](Scalars &s, Operation *, ValueRange x) { return body(s, x); });
  }

  template <typename Op, typename Fn>
  void unary(Fn body) {
    nary<Op>([body](Scalars &s, ValueRange x) {
      return std::invoke(body, s, x[0]);
    });
  }

  template <typename Op, typename Fn>
  void binary(Fn body) {
    nary<Op>([body](Scalars &s, ValueRange x) {
      return std::invoke(body, s, x[0], x[1]);
    });
  }

  /// `Op` is the upstream `ScalarOp`.
  template <typename Op, typename ScalarOp>
  void same() {
    nary<Op>(
        [](Scalars &s, ValueRange x) { return s.make<ScalarOp>(s.type, x); });
  }

  /// As `same`, but integers stay as they are.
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
};
} // namespace

Bodies::Bodies() {
  binary<AddOp>(&Scalars::add);
  binary<SubOp>(&Scalars::sub);
  binary<MulOp>(&Scalars::mul);
  binary<DivOp>(&Scalars::div);
  binary<MaximumOp>(&Scalars::max);
  binary<MinimumOp>(&Scalars::min);
  nary<PowOp>(power);
  same<Atan2Op, math::Atan2Op>();
  binary<CopySignOp>(copySign);
  binary<HypotOp>(hypotenuse);
  binary<LogAddExpOp>([](Scalars &s, Value a, Value b) {
    return logAddExp<math::ExpOp>(s, a, b, 1);
  });
  binary<LogAddExp2Op>([](Scalars &s, Value a, Value b) {
    return logAddExp<math::Exp2Op>(s, a, b, llvm::numbers::log2e);
  });
  same<BitwiseAndOp, arith::AndIOp>();
  same<BitwiseOrOp, arith::OrIOp>();
  same<BitwiseXorOp, arith::XOrIOp>();

  relation<EqOp>(Relation::Eq);
  relation<NeOp>(Relation::Ne);
  relation<LtOp>(Relation::Lt);
  relation<LeOp>(Relation::Le);
  relation<GtOp>(Relation::Gt);
  relation<GeOp>(Relation::Ge);
  logical<LogicalAndOp, arith::AndIOp>();
  logical<LogicalOrOp, arith::OrIOp>();
  logical<LogicalXorOp, arith::XOrIOp>();
  unary<LogicalNotOp>(
      [](Scalars &s, Value x) { return s.compare(Relation::Eq, x, 0.0); });
  unary<SignBitOp>(signBit);
  unary<IsNanOp>(&Scalars::isNan);
  unary<IsInfOp>(&Scalars::isInfinite);
  unary<IsFiniteOp>([](Scalars &s, Value x) {
    return s.negate(s.either(s.isNan(x), s.isInfinite(x)));
  });

  unary<BitwiseNotOp>([](Scalars &s, Value x) {
    return s.make<arith::XOrIOp>(x, s.constant(-1.0));
  });
  unary<AbsOp>(&Scalars::abs);
  unary<NegOp>(&Scalars::neg);
  unary<SignOp>(sign);
  unary<ReluOp>([](Scalars &s, Value x) {
    return s.select(s.compare(Relation::Lt, x, 0.0), s.constant(0.0), x);
  });
  unary<SigmoidOp>([](Scalars &s, Value x) {
    Value one = s.constant(1.0);
    return s.div(one, s.add(one, s.make<math::ExpOp>(s.neg(x))));
  });
  unary<SoftsignOp>([](Scalars &s, Value x) {
    return s.div(x, s.add(s.constant(1.0), s.abs(x)));
  });
  same<SqrtOp, math::SqrtOp>();
  same<RsqrtOp, math::RsqrtOp>();
  same<ExpOp, math::ExpOp>();
  same<Exp2Op, math::Exp2Op>();
  same<Expm1Op, math::ExpM1Op>();
  same<LogOp, math::LogOp>();
  same<Log2Op, math::Log2Op>();
  same<Log10Op, math::Log10Op>();
  same<Log1pOp, math::Log1pOp>();
  same<SinOp, math::SinOp>();
  same<CosOp, math::CosOp>();
  same<TanOp, math::TanOp>();
  same<AsinOp, math::AsinOp>();
  same<AcosOp, math::AcosOp>();
  same<AtanOp, math::AtanOp>();
  same<SinhOp, math::SinhOp>();
  same<CoshOp, math::CoshOp>();
  same<TanhOp, math::TanhOp>();
  same<AsinhOp, math::AsinhOp>();
  same<AcoshOp, math::AcoshOp>();
  same<AtanhOp, math::AtanhOp>();
  same<ErfOp, math::ErfOp>();
  same<ErfcOp, math::ErfcOp>();
  rounding<CeilOp, math::CeilOp>();
  rounding<FloorOp, math::FloorOp>();
  rounding<RoundOp, math::RoundEvenOp>();
  rounding<TruncOp, math::TruncOp>();

  special<LgammaOp>(real::lgamma);
  special<DigammaOp>(real::digamma);
  special<ErfinvOp>(real::erfinv);
  special<I0Op>(real::besselI0);
  special<I1Op>(real::besselI1);
  incompleteGamma<IgammaOp>(/*upper=*/false);
  incompleteGamma<IgammacOp>(/*upper=*/true);

  nary<SiluOp>(silu);
  nary<EluOp>(elu);
  nary<SoftplusOp>(softplus);
  nary<LogitOp>(logit);
  nary<HardtanhOp>(
      [](Scalars &s, ValueRange x) { return s.min(s.max(x[0], x[1]), x[2]); });
  nary<LerpOp>(lerp);
  nary<WhereOp>(
      [](Scalars &s, ValueRange x) { return s.select(x[0], x[1], x[2]); });

  add<ClampOp>([](Scalars &s, Operation *op, ValueRange x) {
    Value raised = cast<ClampOp>(op).getMax() ? x[0] : s.max(x[0], x[1]);
    return cast<ClampOp>(op).getMin() ? raised : s.min(raised, x.back());
  });
  add<GeluOp>([](Scalars &s, Operation *op, ValueRange x) {
    return gelu(s, x[0], cast<GeluOp>(op).getTanh());
  });
  add<PolygammaOp>([](Scalars &s, Operation *op, ValueRange x) {
    return real::polygamma(cast<PolygammaOp>(op).getN(), {s, x[0]}).in(s);
  });
  add<CastOp>([](Scalars &s, Operation *op, ValueRange x) {
    return s.convert(x[0], cast<CastOp>(op).getType().getElementType());
  });
}

const ScalarBody *named::findScalarBody(OperationName name) {
  static const Bodies bodies;
  return bodies.find(name);
}

void named::addPointwiseLowerings(Lowerings &table) {
  table.add<FloorDivideOp>(lowerDivision<flooredQuotient>);
  table.add<RemainderOp>(lowerDivision<flooredRemainder>);
  table.add<TruncDivideOp>(lowerDivision<truncatedQuotient>);
  table.add<FmodOp>(lowerDivision<truncatedRemainder>);
  table.add<IsCloseOp>(lowerIsClose);
  table.add<RequireOp>([](OpLowering &l, RequireOp op) {
    l.requireOfAll(l.operand(1), op.getMessage(), identity);
    return l.toResult(l.operand(0));
  });
  table.add<AssignOp>([](OpLowering &l) { return l.refinedOperand(1); });
}
