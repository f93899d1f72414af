// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of pointwise ops.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::named;
using namespace llvm::numbers;

/// Adds a formula in the gradient `g`, the operand `x` and the result `y`.
template <typename... Ops>
static void unary(Derivatives &table,
                  TensorExpr (*formula)(TensorExpr g, TensorExpr x,
                                        TensorExpr y)) {
  table.add<Ops...>([formula](VJPContext &s) {
    return TensorExprs{formula(s.g, s.operand(), s.result())};
  });
}

/// As `unary`, for the operands `a` and `b`.
template <typename... Ops>
static void binary(Derivatives &table,
                   TensorExprs (*formula)(TensorExpr g, TensorExpr a,
                                          TensorExpr b, TensorExpr y)) {
  table.add<Ops...>([formula](VJPContext &s) {
    return s.unbroadcast(formula(s.g, s.operand(0), s.operand(1), s.result()));
  });
}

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

static TensorExprs power(TensorExpr g, TensorExpr a, TensorExpr b,
                         TensorExpr y) {
  if (std::optional<double> n = findConstant(b))
    return {*n == 0   ? 0.0
            : *n == 1 ? g
                      : g * (*n * (*n == 2 ? a : apply<PowOp>(a, *n - 1)))};
  TensorExpr isFlat = (a == 0.0) & (b >= 0.0);
  return {where(b == 0.0, 0.0, g * (b * apply<PowOp>(a, b - 1.0))),
          g * where(isFlat, 0.0, y * apply<LogOp>(where(isFlat, 1.0, a)))};
}

/// A tie is shared evenly, and NaN passes the gradient to both.
static TensorExprs pickOne(TensorExpr g, TensorExpr isTie,
                           TensorExpr firstLoses, TensorExpr secondLoses) {
  TensorExpr share = where(isTie, g * 0.5, g);
  return {where(firstLoses, 0.0, share), where(secondLoses, 0.0, share)};
}

/// A tie gives the input all of the gradient, and NaN gives none to any
/// operand.
static TensorExprs clamp(VJPContext &s, const TensorExprs &x) {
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

static TensorExprs gelu(VJPContext &s, const TensorExprs &operands) {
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

static TensorExprs logit(VJPContext &s, const TensorExprs &x) {
  TensorExpr clamps = x[1] >= 0.0, low = where(clamps, x[1], 0.0);
  TensorExpr isBelow = x[0] < low, isAbove = x[0] > 1.0 - low;
  TensorExpr outside =
      where(clamps, fullLike(low, 0), std::numeric_limits<double>::quiet_NaN());
  TensorExpr edge = divideOrZero(s.g, low * (1.0 - low));
  return {where(isBelow | isAbove, outside, s.g / (x[0] * (1.0 - x[0]))),
          where(isBelow, edge, where(isAbove, -edge, 0.0))};
}

static void addArithmetic(Derivatives &table) {
  // Composite, but its decomposition's derivative takes 1.2 times as long.
  table.addPointwise<AddcdivOp>([](VJPContext &s, const TensorExprs &x) {
    TensorExpr scaled = s.g * (x[3] / x[2]), ratio = x[1] / x[2];
    return TensorExprs{s.g, scaled, -scaled * ratio, s.g * ratio};
  });
  binary<AddOp>(table,
                [](auto g, auto, auto, auto) { return TensorExprs{g, g}; });
  binary<SubOp>(table,
                [](auto g, auto, auto, auto) { return TensorExprs{g, -g}; });
  binary<MulOp>(table, [](auto g, auto a, auto b, auto) {
    return TensorExprs{g * b, g * a};
  });
  binary<DivOp>(table, [](auto g, auto, auto b, auto y) {
    return TensorExprs{g / b, -g * (y / b)};
  });
  binary<RemainderOp>(table, [](auto g, auto a, auto b, auto) {
    return TensorExprs{g, -g * apply<FloorDivideOp>(a, b)};
  });
  binary<FmodOp>(table, [](auto g, auto a, auto b, auto) {
    return TensorExprs{g, -g * apply<TruncDivideOp>(a, b)};
  });
  binary<CopySignOp>(table, [](auto g, auto a, auto, auto y) {
    return TensorExprs{g * apply<SignOp>(a) * apply<SignOp>(y), 0.0};
  });
  binary<PowOp>(table, power);
  binary<Atan2Op>(table, [](auto g, auto a, auto b, auto) {
    TensorExpr scale = divideOrZero(g, a * a + b * b);
    return TensorExprs{scale * b, -scale * a};
  });
  binary<HypotOp>(table, [](auto g, auto a, auto b, auto y) {
    return TensorExprs{g * (a / y), g * (b / y)};
  });
  binary<LogAddExpOp>(table, [](auto g, auto a, auto b, auto) {
    return TensorExprs{g * sigmoid(a - b), g * sigmoid(b - a)};
  });
  binary<LogAddExp2Op>(table, [](auto g, auto a, auto b, auto) {
    return TensorExprs{g * sigmoid((a - b) * ln2), g * sigmoid((b - a) * ln2)};
  });
  binary<IgammaOp>(table, [](auto g, auto a, auto x, auto) {
    return TensorExprs{TensorExpr(), g * gammaDensity(a, x)};
  });
  binary<IgammacOp>(table, [](auto g, auto a, auto x, auto) {
    return TensorExprs{TensorExpr(), -g * gammaDensity(a, x)};
  });
  table.addPointwise<LerpOp>([](VJPContext &s, const TensorExprs &x) {
    return TensorExprs{s.g * (1.0 - x[2]), s.g * x[2], s.g * (x[1] - x[0])};
  });
}

static void addFunctions(Derivatives &table) {
  unary<CastOp>(table, [](auto g, auto, auto) { return g; });
  unary<NegOp>(table, [](auto g, auto, auto) { return -g; });
  unary<AbsOp>(table,
               [](auto g, auto x, auto) { return g * apply<SignOp>(x); });
  // Composite, but its decomposition's derivative takes 1.2 times as long.
  unary<ReciprocalOp>(table, [](auto g, auto, auto y) { return -g * (y * y); });
  unary<SqrtOp>(table, [](auto g, auto, auto y) { return g / (2.0 * y); });
  unary<RsqrtOp>(table,
                 [](auto g, auto, auto y) { return -0.5 * g * y * y * y; });
  unary<ExpOp>(table, [](auto g, auto, auto y) { return g * y; });
  unary<Exp2Op>(table, [](auto g, auto, auto y) { return g * y * ln2; });
  unary<Expm1Op>(table, [](auto g, auto, auto y) { return g * (y + 1.0); });
  unary<LogOp>(table, [](auto g, auto x, auto) { return g / x; });
  unary<Log2Op>(table, [](auto g, auto x, auto) { return g / (x * ln2); });
  unary<Log10Op>(table, [](auto g, auto x, auto) { return g / (x * ln10); });
  unary<Log1pOp>(table, [](auto g, auto x, auto) { return g / (x + 1.0); });
  unary<SinOp>(table, [](auto g, auto x, auto) { return g * apply<CosOp>(x); });
  unary<CosOp>(table,
               [](auto g, auto x, auto) { return -g * apply<SinOp>(x); });
  unary<TanOp>(table, [](auto g, auto, auto y) { return g * (1.0 + y * y); });
  unary<AsinOp>(table,
                [](auto g, auto x, auto) { return g * rsqrt(1.0 - x * x); });
  unary<AcosOp>(table,
                [](auto g, auto x, auto) { return -g * rsqrt(1.0 - x * x); });
  unary<AtanOp>(table, [](auto g, auto x, auto) { return g / (1.0 + x * x); });
  unary<SinhOp>(table,
                [](auto g, auto x, auto) { return g * apply<CoshOp>(x); });
  unary<CoshOp>(table,
                [](auto g, auto x, auto) { return g * apply<SinhOp>(x); });
  unary<TanhOp>(table, [](auto g, auto, auto y) { return g * (1.0 - y * y); });
  unary<AsinhOp>(table,
                 [](auto g, auto x, auto) { return g * rsqrt(x * x + 1.0); });
  unary<AcoshOp>(table,
                 [](auto g, auto x, auto) { return g * rsqrt(x * x - 1.0); });
  unary<AtanhOp>(table, [](auto g, auto x, auto) { return g / (1.0 - x * x); });
  unary<ErfOp>(table, [](auto g, auto x, auto) {
    return g * exp(-x * x) * (2 * inv_sqrtpi);
  });
  unary<ErfcOp>(table, [](auto g, auto x, auto) {
    return g * exp(-x * x) * (-2 * inv_sqrtpi);
  });
  unary<ErfinvOp>(table, [](auto g, auto, auto y) {
    return g * exp(y * y) * (sqrtpi / 2);
  });
  unary<I0Op>(table, [](auto g, auto x, auto) { return g * apply<I1Op>(x); });
  unary<I1Op>(table, [](auto g, auto x, auto y) {
    return g * where(x == 0.0, 0.5, apply<I0Op>(x) - divideOrZero(y, x));
  });
  unary<LgammaOp>(table,
                  [](auto g, auto x, auto) { return g * apply<DigammaOp>(x); });
  unary<DigammaOp>(table,
                   [](auto g, auto x, auto) { return g * polygamma(x, 1); });
  table.addPointwise<PolygammaOp>([](VJPContext &s, const TensorExprs &x) {
    return TensorExprs{s.g *
                       polygamma(x[0], cast<PolygammaOp>(s.op).getN() + 1)};
  });
}

static void addSelections(Derivatives &table) {
  binary<MaximumOp>(table, [](auto g, auto a, auto b, auto) {
    return pickOne(g, a == b, a < b, b < a);
  });
  binary<MinimumOp>(table, [](auto g, auto a, auto b, auto) {
    return pickOne(g, a == b, a > b, a < b);
  });
  table.addPointwise<ClampOp>(clamp);
  table.addPointwise<HardtanhOp>([](VJPContext &s, const TensorExprs &x) {
    TensorExpr isLow = x[0] <= x[1], isHigh = (x[0] >= x[2]) | (x[2] < x[1]);
    return TensorExprs{where(isLow | isHigh, 0.0, s.g),
                       where(isHigh, 0.0, where(isLow, s.g, 0.0)),
                       where(isHigh, s.g, 0.0)};
  });
  table.addPointwise<WhereOp>([](VJPContext &s, const TensorExprs &x) {
    return TensorExprs{0.0, where(x[0], s.g, 0.0), where(x[0], 0.0, s.g)};
  });
  table.addPointwise<RequireOp>(
      [](VJPContext &s, const TensorExprs &) { return TensorExprs{s.g, 0.0}; });
  table.addPointwise<AssignOp>(
      [](VJPContext &s, const TensorExprs &) { return TensorExprs{0.0, s.g}; });
}

static void addActivations(Derivatives &table) {
  unary<ReluOp>(table,
                [](auto g, auto, auto y) { return where(y <= 0.0, 0.0, g); });
  unary<SigmoidOp>(table,
                   [](auto g, auto, auto y) { return g * (1.0 - y) * y; });
  // Composite, but its decomposition's derivative takes 1.15 times as long.
  unary<TanhshrinkOp>(table, [](auto g, auto x, auto) {
    return g * apply<SquareOp>(apply<TanhOp>(x));
  });
  unary<SoftsignOp>(table, [](auto g, auto x, auto) {
    return g / apply<SquareOp>(1.0 + apply<AbsOp>(x));
  });
  unary<SiluOp>(table, [](auto g, auto x, auto) {
    TensorExpr gate = sigmoid(x);
    return g * gate * (1.0 + x * (1.0 - gate));
  });
  table.addPointwise<GeluOp>(gelu);
  binary<EluOp>(table, [](auto g, auto x, auto alpha, auto) {
    TensorExpr isAbove = x > 0.0, below = where(isAbove, 0.0, x);
    return TensorExprs{where(isAbove, g, g * alpha * exp(below)),
                       g * apply<Expm1Op>(below)};
  });
  table.addPointwise<SoftplusOp>([](VJPContext &s, const TensorExprs &x) {
    TensorExpr scaled = x[0] * x[1], isLinear = scaled > x[2],
               gate = sigmoid(scaled);
    return TensorExprs{
        where(isLinear, s.g, s.g * gate),
        where(isLinear, 0.0, s.g * (x[0] * gate - s.result()) / x[1]), 0.0};
  });
  table.addPointwise<LogitOp>(logit);
}

void named::addPointwiseDerivatives(Derivatives &table) {
  addArithmetic(table);
  addFunctions(table);
  addSelections(table);
  addActivations(table);

  table.constant<CeilOp, DetachOp, FloorDivideOp, FloorOp, RoundOp, SignOp,
                 TruncDivideOp, TruncOp>();
  table.constant<BitwiseAndOp, BitwiseNotOp, BitwiseOrOp, BitwiseXorOp, EqOp,
                 GeOp, GtOp, IsCloseOp, IsFiniteOp, IsInfOp, IsNanOp, LeOp,
                 LogicalAndOp, LogicalNotOp, LogicalOrOp, LogicalXorOp, LtOp,
                 NeOp, SignBitOp>();
}
