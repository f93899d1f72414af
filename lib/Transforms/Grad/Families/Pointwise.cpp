// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of pointwise ops, activations, and random and new tensors.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/RandomOps.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::named;
using namespace llvm::numbers;

/// Where an operand was stretched, its gradient is summed.
static Terms unstretch(const VJPContext &s, Terms parts) {
  for (auto [index, part] : llvm::enumerate(parts))
    if (part.value)
      part = s.move(part, s.out(), s.in(index));
  return parts;
}

namespace {
/// Adds formulas in the gradient `g`, the operands `x` and the result `y`. Each
/// gives a tensor with the sizes of `g`.
class Formulas {
public:
  explicit Formulas(Derivatives &table) : table(table) {}

  template <typename... Ops>
  void withStep(Terms (*formula)(VJPContext &s, ArrayRef<TensorExpr> x)) {
    table.add<Ops...>([formula](VJPContext &s) {
      return unstretch(
          s, formula(s, llvm::map_to_vector(
                            llvm::seq(s.getNumTensors()),
                            [&](unsigned index) { return s.operand(index); })));
    });
  }

  template <typename... Ops>
  void unary(TensorExpr (*formula)(TensorExpr g, TensorExpr x, TensorExpr y)) {
    table.add<Ops...>([formula](VJPContext &s) {
      return Terms{formula(s.g, s.operand(), s.result())};
    });
  }

  template <typename... Ops>
  void binary(Terms (*formula)(TensorExpr g, TensorExpr a, TensorExpr b,
                               TensorExpr y)) {
    table.add<Ops...>([formula](VJPContext &s) {
      return unstretch(s, formula(s.g, s.operand(0), s.operand(1), s.result()));
    });
  }

private:
  Derivatives &table;
};
} // namespace

static TensorExpr exp(TensorExpr x) { return apply<ExpOp>(x); }
static TensorExpr rsqrt(TensorExpr x) { return apply<RsqrtOp>(x); }
static TensorExpr sigmoid(TensorExpr x) { return apply<SigmoidOp>(x); }

static TensorExpr polygamma(TensorExpr x, uint64_t order) {
  return applyWith<PolygammaOp>(x.emitter->clauses().size("n", int64_t(order)),
                                x);
}

/// The value of a float scalar that `named.full` gives.
static std::optional<double> findConstant(TensorExpr x) {
  auto full = x.value.getDefiningOp<FullOp>();
  if (!full || x.getRank() != 0)
    return std::nullopt;
  if (auto real = dyn_cast<FloatAttr>(full.getValue()))
    return real.getValueAsDouble();
  return double(cast<IntegerAttr>(full.getValue()).getInt());
}

static Terms power(TensorExpr g, TensorExpr a, TensorExpr b, TensorExpr y) {
  if (std::optional<double> n = findConstant(b))
    return {*n == 0   ? 0.0
            : *n == 1 ? g
                      : g * (*n * (*n == 2 ? a : apply<PowOp>(a, *n - 1)))};
  TensorExpr isFlat = (a == 0.0) & (b >= 0.0);
  return {where(b == 0.0, 0.0, g * (b * apply<PowOp>(a, b - 1.0))),
          g * where(isFlat, 0.0, y * apply<LogOp>(where(isFlat, 1.0, a)))};
}

/// A tie is shared evenly, and NaN passes the gradient to both.
static Terms pickOne(TensorExpr g, TensorExpr isTie, TensorExpr firstLoses,
                     TensorExpr secondLoses) {
  TensorExpr share = where(isTie, g * 0.5, g);
  return {where(firstLoses, 0.0, share), where(secondLoses, 0.0, share)};
}

/// A tie gives the input all of the gradient, and NaN gives none to any
/// operand.
static Terms clamp(VJPContext &s, ArrayRef<TensorExpr> x) {
  auto op = cast<ClampOp>(s.op);
  auto pass = [&](TensorExpr condition) { return where(condition, s.g, 0.0); };
  if (op.getMin())
    return {pass(x[0] >= x[1]), pass(x[0] < x[1])};
  if (op.getMax())
    return {pass(x[0] <= x[1]), pass(x[0] > x[1])};
  return {pass((x[0] >= x[1]) & (x[0] <= x[2])),
          pass((x[0] < x[1]) & (x[1] < x[2])),
          pass((x[0] > x[2]) | (x[2] < x[1]))};
}

/// The density of the gamma distribution of shape `a`.
static TensorExpr gammaDensity(TensorExpr a, TensorExpr x) {
  return exp((a - 1.0) * apply<LogOp>(x) - x - apply<LgammaOp>(a));
}

static Terms gelu(VJPContext &s, ArrayRef<TensorExpr> operands) {
  TensorExpr x = operands[0];
  if (!cast<GeluOp>(s.op).getTanh())
    return {s.g * (0.5 + 0.5 * apply<ErfOp>(x * inv_sqrt2) +
                   x * exp(x * x * -0.5) * (inv_sqrt2 * inv_sqrtpi))};
  constexpr double kSlope = sqrt2 * inv_sqrtpi, kBend = 0.044715 * kSlope;
  TensorExpr square = x * x,
             step = apply<TanhOp>(x * (kSlope + kBend * square));
  return {
      s.g * 0.5 *
      (1.0 + step + x * (1.0 - step * step) * (kSlope + 3 * kBend * square))};
}

static Terms logit(VJPContext &s, ArrayRef<TensorExpr> x) {
  TensorExpr clamps = x[1] >= 0.0, low = where(clamps, x[1], 0.0);
  TensorExpr isBelow = x[0] < low, isAbove = x[0] > 1.0 - low;
  TensorExpr outside =
      where(clamps, fullLike(low, 0), std::numeric_limits<double>::quiet_NaN());
  TensorExpr edge = divideOrZero(s.g, low * (1.0 - low));
  return {where(isBelow | isAbove, outside, s.g / (x[0] * (1.0 - x[0]))),
          where(isBelow, edge, where(isAbove, -edge, 0.0))};
}

static void addArithmetic(Formulas &ops) {
  ops.binary<AddOp>([](TensorExpr g, TensorExpr, TensorExpr, TensorExpr) {
    return Terms{g, g};
  });
  ops.binary<SubOp>([](TensorExpr g, TensorExpr, TensorExpr, TensorExpr) {
    return Terms{g, -g};
  });
  ops.binary<MulOp>([](TensorExpr g, TensorExpr a, TensorExpr b, TensorExpr) {
    return Terms{g * b, g * a};
  });
  ops.binary<DivOp>([](TensorExpr g, TensorExpr, TensorExpr b, TensorExpr y) {
    return Terms{g / b, -g * (y / b)};
  });
  ops.binary<RemainderOp>(
      [](TensorExpr g, TensorExpr a, TensorExpr b, TensorExpr) {
        return Terms{g, -g * apply<FloorDivideOp>(a, b)};
      });
  ops.binary<FmodOp>([](TensorExpr g, TensorExpr a, TensorExpr b, TensorExpr) {
    return Terms{g, -g * apply<TruncDivideOp>(a, b)};
  });
  ops.binary<CopySignOp>(
      [](TensorExpr g, TensorExpr a, TensorExpr, TensorExpr y) {
        return Terms{g * apply<SignOp>(a) * apply<SignOp>(y), 0.0};
      });
  ops.binary<PowOp>(power);
  ops.binary<Atan2Op>([](TensorExpr g, TensorExpr a, TensorExpr b, TensorExpr) {
    TensorExpr scale = divideOrZero(g, a * a + b * b);
    return Terms{scale * b, -scale * a};
  });
  ops.binary<HypotOp>(
      [](TensorExpr g, TensorExpr a, TensorExpr b, TensorExpr y) {
        return Terms{g * (a / y), g * (b / y)};
      });
  ops.binary<LogAddExpOp>(
      [](TensorExpr g, TensorExpr a, TensorExpr b, TensorExpr) {
        return Terms{g * sigmoid(a - b), g * sigmoid(b - a)};
      });
  ops.binary<LogAddExp2Op>(
      [](TensorExpr g, TensorExpr a, TensorExpr b, TensorExpr) {
        return Terms{g * sigmoid((a - b) * ln2), g * sigmoid((b - a) * ln2)};
      });
  ops.binary<IgammaOp>(
      [](TensorExpr g, TensorExpr a, TensorExpr x, TensorExpr) {
        return Terms{TensorExpr(), g * gammaDensity(a, x)};
      });
  ops.binary<IgammacOp>(
      [](TensorExpr g, TensorExpr a, TensorExpr x, TensorExpr) {
        return Terms{TensorExpr(), -g * gammaDensity(a, x)};
      });
  ops.withStep<AddcmulOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    return Terms{s.g, s.g * (x[2] * x[3]), s.g * (x[1] * x[3]),
                 s.g * (x[1] * x[2])};
  });
  ops.withStep<AddcdivOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    TensorExpr scaled = s.g * (x[3] / x[2]), ratio = x[1] / x[2];
    return Terms{s.g, scaled, -scaled * ratio, s.g * ratio};
  });
  ops.withStep<LerpOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    return Terms{s.g * (1.0 - x[2]), s.g * x[2], s.g * (x[1] - x[0])};
  });
}

static void addFunctions(Formulas &ops) {
  ops.unary<CastOp, FracOp>(
      [](TensorExpr g, TensorExpr, TensorExpr) { return g; });
  ops.unary<NegOp>([](TensorExpr g, TensorExpr, TensorExpr) { return -g; });
  ops.unary<AbsOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * apply<SignOp>(x);
  });
  ops.unary<SquareOp>(
      [](TensorExpr g, TensorExpr x, TensorExpr) { return g * (2.0 * x); });
  ops.unary<ReciprocalOp>(
      [](TensorExpr g, TensorExpr, TensorExpr y) { return -g * (y * y); });
  ops.unary<SqrtOp>(
      [](TensorExpr g, TensorExpr, TensorExpr y) { return g / (2.0 * y); });
  ops.unary<RsqrtOp>([](TensorExpr g, TensorExpr, TensorExpr y) {
    return -0.5 * g * y * y * y;
  });
  ops.unary<ExpOp>(
      [](TensorExpr g, TensorExpr, TensorExpr y) { return g * y; });
  ops.unary<Exp2Op>(
      [](TensorExpr g, TensorExpr, TensorExpr y) { return g * y * ln2; });
  ops.unary<Expm1Op>(
      [](TensorExpr g, TensorExpr, TensorExpr y) { return g * (y + 1.0); });
  ops.unary<LogOp>(
      [](TensorExpr g, TensorExpr x, TensorExpr) { return g / x; });
  ops.unary<Log2Op>(
      [](TensorExpr g, TensorExpr x, TensorExpr) { return g / (x * ln2); });
  ops.unary<Log10Op>(
      [](TensorExpr g, TensorExpr x, TensorExpr) { return g / (x * ln10); });
  ops.unary<Log1pOp>(
      [](TensorExpr g, TensorExpr x, TensorExpr) { return g / (x + 1.0); });
  ops.unary<SinOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * apply<CosOp>(x);
  });
  ops.unary<CosOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return -g * apply<SinOp>(x);
  });
  ops.unary<TanOp>(
      [](TensorExpr g, TensorExpr, TensorExpr y) { return g * (1.0 + y * y); });
  ops.unary<AsinOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * rsqrt(1.0 - x * x);
  });
  ops.unary<AcosOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return -g * rsqrt(1.0 - x * x);
  });
  ops.unary<AtanOp>(
      [](TensorExpr g, TensorExpr x, TensorExpr) { return g / (1.0 + x * x); });
  ops.unary<SinhOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * apply<CoshOp>(x);
  });
  ops.unary<CoshOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * apply<SinhOp>(x);
  });
  ops.unary<TanhOp>(
      [](TensorExpr g, TensorExpr, TensorExpr y) { return g * (1.0 - y * y); });
  ops.unary<AsinhOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * rsqrt(x * x + 1.0);
  });
  ops.unary<AcoshOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * rsqrt(x * x - 1.0);
  });
  ops.unary<AtanhOp>(
      [](TensorExpr g, TensorExpr x, TensorExpr) { return g / (1.0 - x * x); });
  ops.unary<ErfOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * exp(-x * x) * (2 * inv_sqrtpi);
  });
  ops.unary<ErfcOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * exp(-x * x) * (-2 * inv_sqrtpi);
  });
  ops.unary<ErfinvOp>([](TensorExpr g, TensorExpr, TensorExpr y) {
    return g * exp(y * y) * (sqrtpi / 2);
  });
  ops.unary<Deg2RadOp>(
      [](TensorExpr g, TensorExpr, TensorExpr) { return g * (pi / 180); });
  ops.unary<Rad2DegOp>(
      [](TensorExpr g, TensorExpr, TensorExpr) { return g * (180 / pi); });
  ops.unary<I0Op>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * apply<I1Op>(x);
  });
  ops.unary<I1Op>([](TensorExpr g, TensorExpr x, TensorExpr y) {
    return g * where(x == 0.0, 0.5, apply<I0Op>(x) - divideOrZero(y, x));
  });
  ops.unary<LgammaOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * apply<DigammaOp>(x);
  });
  ops.unary<DigammaOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * polygamma(x, 1);
  });
  ops.withStep<PolygammaOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    return Terms{s.g * polygamma(x[0], cast<PolygammaOp>(s.op).getN() + 1)};
  });
}

static void addChoices(Formulas &ops) {
  ops.binary<MaximumOp>(
      [](TensorExpr g, TensorExpr a, TensorExpr b, TensorExpr) {
        return pickOne(g, a == b, a<b, a> b);
      });
  ops.binary<MinimumOp>(
      [](TensorExpr g, TensorExpr a, TensorExpr b, TensorExpr) {
        return pickOne(g, a == b, a > b, a < b);
      });
  ops.withStep<ClampOp>(clamp);
  ops.withStep<HardtanhOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    TensorExpr isLow = x[0] <= x[1], isHigh = (x[0] >= x[2]) | (x[2] < x[1]);
    return Terms{where(isLow | isHigh, 0.0, s.g),
                 where(isHigh, 0.0, where(isLow, s.g, 0.0)),
                 where(isHigh, s.g, 0.0)};
  });
  ops.withStep<ThresholdOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    TensorExpr isLow = x[0] <= x[1];
    return Terms{where(isLow, 0.0, s.g), 0.0, where(isLow, s.g, 0.0)};
  });
  ops.withStep<WhereOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    return Terms{0.0, where(x[0], s.g, 0.0), where(x[0], 0.0, s.g)};
  });
  ops.withStep<MaskedFillOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    return Terms{where(x[1], 0.0, s.g), 0.0, where(x[1], s.g, 0.0)};
  });
  ops.withStep<NanToNumOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    return Terms{where(apply<IsFiniteOp>(x[0]), s.g, 0.0),
                 where(apply<IsNanOp>(x[0]), s.g, 0.0),
                 where(x[0] == kInfinity, s.g, 0.0),
                 where(x[0] == -kInfinity, s.g, 0.0)};
  });
  ops.withStep<AssignOp>(
      [](VJPContext &s, ArrayRef<TensorExpr>) { return Terms{0.0, s.g}; });
}

static void addActivations(Formulas &ops) {
  ops.unary<ReluOp>([](TensorExpr g, TensorExpr, TensorExpr y) {
    return where(y <= 0.0, 0.0, g);
  });
  ops.unary<SigmoidOp>(
      [](TensorExpr g, TensorExpr, TensorExpr y) { return g * (1.0 - y) * y; });
  ops.unary<SoftsignOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g / apply<SquareOp>(1.0 + apply<AbsOp>(x));
  });
  ops.unary<TanhshrinkOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    return g * apply<SquareOp>(apply<TanhOp>(x));
  });
  ops.unary<SiluOp>([](TensorExpr g, TensorExpr x, TensorExpr) {
    TensorExpr gate = sigmoid(x);
    return g * gate * (1.0 + x * (1.0 - gate));
  });
  ops.withStep<GeluOp>(gelu);
  ops.binary<EluOp>(
      [](TensorExpr g, TensorExpr x, TensorExpr alpha, TensorExpr) {
        TensorExpr isAbove = x > 0.0, below = where(isAbove, 0.0, x);
        return Terms{where(isAbove, g, g * alpha * exp(below)),
                     g * apply<Expm1Op>(below)};
      });
  ops.binary<LeakyReluOp>(
      [](TensorExpr g, TensorExpr x, TensorExpr slope, TensorExpr) {
        return Terms{where(x > 0.0, g, g * slope), where(x > 0.0, 0.0, g * x)};
      });
  ops.withStep<SoftplusOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    TensorExpr scaled = x[0] * x[1], isLinear = scaled > x[2],
               gate = sigmoid(scaled);
    return Terms{where(isLinear, s.g, s.g * gate),
                 where(isLinear, 0.0, s.g * (x[0] * gate - s.result()) / x[1]),
                 0.0};
  });
  ops.withStep<LogitOp>(logit);
}

/// What the op draws for the parameters 0 and 1.
static TensorExpr drawStandard(const VJPContext &s) {
  return s.again({s.operand(), 0.0, 1.0});
}

/// The random bits are held fixed.
static void addDraws(Formulas &ops) {
  ops.withStep<UniformOp>([](VJPContext &s, ArrayRef<TensorExpr>) {
    TensorExpr share = drawStandard(s);
    return Terms{0.0, s.g * (1.0 - share), s.g * share};
  });
  ops.withStep<NormalOp, CauchyOp>([](VJPContext &s, ArrayRef<TensorExpr>) {
    return Terms{0.0, s.g, s.g * drawStandard(s)};
  });
  ops.withStep<LogNormalOp>([](VJPContext &s, ArrayRef<TensorExpr>) {
    TensorExpr scaled = s.g * s.result();
    return Terms{0.0, scaled, scaled * apply<LogOp>(drawStandard(s))};
  });
  ops.withStep<ExponentialOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    return Terms{0.0, -s.g * s.result() / x[1]};
  });
  ops.withStep<DropoutOp>([](VJPContext &s, ArrayRef<TensorExpr> x) {
    return Terms{s.again({s.g, x[1]}),
                 divideOrZero(s.g * s.result(), 1.0 - x[1])};
  });
}

void named::addPointwiseDerivatives(Derivatives &table) {
  Formulas ops(table);
  addArithmetic(ops);
  addFunctions(ops);
  addChoices(ops);
  addActivations(ops);
  addDraws(ops);
  table.decomposed<LinspaceOp>();

  table.constant<CeilOp, DetachOp, FloorDivideOp, FloorOp, RoundOp, SignOp,
                 TruncDivideOp, TruncOp>();
  table.constant<BitwiseAndOp, BitwiseNotOp, BitwiseOrOp, BitwiseXorOp, EqOp,
                 GeOp, GtOp, IsCloseOp, IsFiniteOp, IsInfOp, IsNanOp, LeOp,
                 LogicalAndOp, LogicalNotOp, LogicalOrOp, LogicalXorOp, LtOp,
                 NeOp, SignBitOp>();
  table.constant<ArangeOp, BernoulliOp, ConstantOp, EmptyOp, EyeOp, FullOp,
                 GeometricOp, OnesOp, RandOp, RandintOp, RandnOp, ZerosOp>();
}
