// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SpecialFunctions.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::real;
using namespace llvm::numbers;

using Coefficients = SmallVector<double>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// The Bernoulli numbers B(2), B(4), ...
constexpr double kBernoulli[] = {1. / 6,   -1. / 30,     1. / 42,
                                 -1. / 30, 5. / 66,      -691. / 2730,
                                 7. / 6,   -3617. / 510, 43867. / 798};

/// From here on, the asymptotic series in `kBernoulli` are exact in f64.
constexpr int kAsymptotic = 8;

/// B(2k) times `factor(2k)`, for k from 1.
static Coefficients scaleBernoulli(function_ref<double(double)> factor) {
  Coefficients scaled;
  for (auto [index, number] : llvm::enumerate(kBernoulli))
    scaled.push_back(number * factor(2 * double(index + 1)));
  return scaled;
}

/// A series from 1 on, in which `ratio(k)` leads to the coefficient k.
static Coefficients fromRatios(int count, function_ref<double(double)> ratio) {
  Coefficients series = {1};
  for (int k : llvm::seq(1, count))
    series.push_back(series.back() * ratio(k));
  return series;
}

//===----------------------------------------------------------------------===//
// The derivatives of log Gamma
//===----------------------------------------------------------------------===//

/// The sum of (x / (x + k))^s over all k from 0, by the formula of Euler and
/// Maclaurin. `T` is double or Real; `power` raises to s, and `evaluate` is
/// `polynomial`.
template <typename T, typename Power, typename Evaluate>
static T scaledZeta(double s, T x, Power power, Evaluate evaluate) {
  // The cap keeps the coefficients finite. Beyond it, rounding the base of a
  // power already leaves no digit right.
  double capped = std::min(s, 1e16), rising = 1 / (capped - 1);
  Coefficients tail = scaleBernoulli([&](double n) {
    return rising *= (capped + n - 3) / (n - 1) * (capped + n - 2) / n;
  });
  T y = x + kAsymptotic, u = 1 / y;
  T sum = power(x / y) * (y / (s - 1) + 0.5 + u * evaluate(u * u, tail));
  for (int k = kAsymptotic - 1; k > 0; --k)
    sum = sum + power(x / (x + k));
  return sum + 1;
}

static double evaluate(double x, ArrayRef<double> coefficients) {
  double sum = 0;
  for (double coefficient : llvm::reverse(coefficients))
    sum = sum * x + coefficient;
  return sum;
}

/// The nth root of n!. std::lgamma would write to a global.
static double factorialRoot(uint64_t n) {
  constexpr uint64_t kLargestFactorial = 170;
  auto x = static_cast<long double>(n);
  if (n <= kLargestFactorial)
    return double(std::pow(std::tgamma(x + 1), 1 / x));
  long double rest = (1 - 1 / (30 * x * x)) / (12 * x);
  return double(x * std::exp((std::log(2 * pi * x) / 2 + rest) / x - 1));
}

/// The magnitude of polygamma at x >= 0, which is n! zeta(n + 1, x).
static Real polygammaMagnitude(uint64_t n, Real x) {
  // n! / x^n is one power, since either alone may overflow.
  double root = factorialRoot(n);
  auto power = [&](Real base) { return pow(base, n + 1); };
  return pow(root / x, n) *
         (scaledZeta(double(n) + 1, x, power, polynomial) / x);
}

Real real::polygamma(uint64_t order, Real x) {
  if (order == 0)
    return digamma(x);
  Condition isNegative = x < 0;
  Real direct = polygammaMagnitude(order, select(isNegative, 1 - x, abs(x)));

  // Below 0, the sum over x + k for k from 0 is that for all integers k, less
  // that for the negative ones. The former has a half on each side of 0.
  Real offset = x - round(x);
  Real near = polygammaMagnitude(order, abs(offset));
  Real far = polygammaMagnitude(order, 1 - abs(offset));
  if (order % 2) {
    Real whole = near + far;
    return select(isNegative, select(whole == kInfinity, whole, whole - direct),
                  select(x == kInfinity, 0, direct));
  }
  Real whole = select(abs(offset) == 0.5, 0,
                      select(near == kInfinity, near, near - far));
  Real rest = select(whole == kInfinity, 0, direct);
  return -select(isNegative, copysign(whole, offset) + rest,
                 select(x == kInfinity, 0, direct));
}

/// For x >= 0. Each term is taken less its value at the function's one root
/// there, which leaves a common factor and so no cancellation.
static Real positiveDigamma(Real x) {
  constexpr double kRoot = 1.4616321449683622,
                   kRootRest = 9.549995429965697e-17;
  constexpr double kShiftedRoot = kRoot + kAsymptotic;

  // DLMF 5.11.2 gives log(y) - digamma(y) as a polynomial in 1 / y. Horner's
  // steps at the root leave the divided difference.
  Coefficients slope;
  for (double coefficient : scaleBernoulli([](double n) { return 1 / n; }))
    slope.append({slope.empty() ? 0.5 : 0, coefficient});
  for (size_t k = slope.size() - 1; k > 0; --k)
    slope[k - 1] += slope[k] / kShiftedRoot;

  Real distance = x - kRoot - kRootRest, u = 1 / (x + kAsymptotic);
  Real sum = polynomial(u, slope) * u / kShiftedRoot;
  for (int k = kAsymptotic - 1; k > 0; --k)
    sum = sum + (1 / (kRoot + k)) / (x + k);
  return log1p(distance / kShiftedRoot) + distance * sum + distance / kRoot / x;
}

Real real::digamma(Real x) {
  Condition isNegative = x < 0;
  Real direct = positiveDigamma(select(isNegative, 1 - x, x));
  // DLMF 5.5.4.
  Real offset = x - round(x);
  Real reflected = select(offset == 0, kNan, direct - pi / tan(pi * offset));
  return select(isNegative, reflected, select(x == kInfinity, x, direct));
}

//===----------------------------------------------------------------------===//
// log Gamma
//===----------------------------------------------------------------------===//

/// log Gamma(2 + t) for |t| <= 1/2 (DLMF 5.7.3).
static Real lgammaNearTwo(Real t) {
  Coefficients series = {1 - egamma};
  for (int k : llvm::seq(2, 28)) {
    auto power = [&](double base) { return std::pow(base, k); };
    series.push_back(power(-0.5) * scaledZeta(k, 2.0, power, evaluate) / k);
  }
  return t * polynomial(t, series);
}

/// Gamma(n + t) / Gamma(2 + t), for a whole n from 2 to `kAsymptotic` + 1.
static Real gammaRatio(Real n, Real t) {
  Real product = select(n > 2, t + 2, 1);
  for (int k : llvm::seq(3, kAsymptotic + 1))
    product = product * select(n > k, t + k, 1);
  return product;
}

/// What log Gamma(x) has beyond Stirling's formula (DLMF 5.11.1).
static Real stirlingRest(Real x) {
  Real u = 1 / x;
  return u * polynomial(u * u, scaleBernoulli(
                                   [](double n) { return 1 / (n * (n - 1)); }));
}

Real real::lgamma(Real x) {
  Condition reflects = x < -0.5;
  Real y = select(reflects, -x, x), n = round(y), t = y - n;

  // Both branches take one logarithm, so they share it.
  Condition isLarge = y >= kAsymptotic;
  Real ratio =
      select(n == 0, abs(y * (1 + y)), select(n == 1, y, gammaRatio(n, t)));
  Real logarithm = log(select(isLarge, y, ratio));
  Real large = (y - 0.5) * (logarithm - 1) +
               (stirlingRest(y) + (std::log(2 * pi) - 1) / 2);
  Real small = lgammaNearTwo(t) + select(n < 2, -logarithm, logarithm);
  Real direct = select(isLarge, large, small);

  // DLMF 5.5.3.
  Real reflected = log(pi / (y * sin(pi * abs(t)))) - direct;
  return select(y == kInfinity || (reflects && t == 0), kInfinity,
                select(reflects, reflected, direct));
}

//===----------------------------------------------------------------------===//
// The incomplete gamma functions
//===----------------------------------------------------------------------===//

/// log Gamma(1 + a), for a from 0 to `kAsymptotic`.
static Real logFactorial(Real a) {
  Real n = round(a), t = a - n;
  return lgammaNearTwo(t) +
         select(n == 0, -log1p(t), log(gammaRatio(n + 1, t)));
}

/// mu - log(1 + mu), where 1 + mu is x / a.
static Real logDeficit(Real a, Real x, Real mu) {
  // log(1 + mu) is 2 atanh(z).
  Real z = mu / (2 + mu);
  Coefficients series;
  for (int k : llvm::seq(17))
    series.push_back(2.0 / (2 * k + 3));
  return select(abs(mu) < 0.5, z * (mu - z * z * polynomial(z * z, series)),
                mu - log(x / a));
}

/// The first `count` Taylor coefficients of eta / mu in eta, where eta^2 / 2 is
/// mu - log(1 + mu).
static Coefficients getTemmeSeries(int count) {
  // The coefficients of mu follow from mu mu' = eta (1 + mu).
  Coefficients mu = {0, 1}, quotient = {1};
  for (int n : llvm::seq(2, count + 1)) {
    double sum = mu[n - 1];
    for (int k : llvm::seq(2, n))
      sum -= k * mu[k] * mu[n + 1 - k];
    mu.push_back(sum / (n + 1));
  }
  for (int n : llvm::seq(1, count)) {
    double sum = 0;
    for (int k : llvm::seq(n))
      sum -= quotient[k] * mu[n + 1 - k];
    quotient.push_back(sum);
  }
  return quotient;
}

/// The B in Temme's uniform expansion Q = erfc(eta sqrt(a / 2)) / 2 + B x^a /
/// (e^x a!). Differentiating that gives eta B - B' / a = eta / mu + a constant,
/// and so a recurrence for B's Taylor coefficients.
static Real temmeFactor(Real a, Real eta) {
  Coefficients series = getTemmeSeries(24);
  Real u = 1 / a, sum = 0, next = 0, afterNext = 0;
  for (int m = int(series.size()) - 2; m >= 0; --m) {
    Real coefficient = series[m + 1] + (m + 2) * u * afterNext;
    sum = sum * eta + coefficient;
    afterNext = std::exchange(next, coefficient);
  }
  return sum;
}

/// Q for a and x below 1, where P may be too near 1 to give it (DLMF 8.7.3).
/// `exponent` is the logarithm of x^a / a!.
static Real upperGammaNearZero(Real a, Real x, Real exponent) {
  Real sum = countDown(19, a * 0, [&](Real k, Real rest) {
    return -x / k * (a / (a + k) + rest);
  });
  return -expm1(exponent) - exp(exponent) * sum;
}

/// For finite a and x over 0. Each method gives the lesser of P and Q, or near
/// enough that the other is its complement.
static Real finiteIncompleteGamma(Real a, Real x, bool upper) {
  auto fromLower = [&](Real p) { return upper ? 1 - p : p; };
  auto fromUpper = [&](Real q) { return upper ? q : 1 - q; };

  // `weight` is x^a / (e^x a!), in a form whose terms do not cancel.
  Real mu = (x - a) / a, deficit = logDeficit(a, x, mu);
  Real exponent = a * log(x) - logFactorial(a);
  Condition isLarge = a >= kAsymptotic;
  Real weight =
      exp(select(isLarge, -a * deficit - stirlingRest(a), exponent - x)) /
      select(isLarge, std::sqrt(2 * pi) * sqrt(a), 1);

  auto uniform = [&] {
    Real eta = copysign(sqrt(2 * deficit), mu);
    Real correction = weight * temmeFactor(a, eta);
    Real z = copysign(sqrt(a * deficit), mu);
    return upper ? erfc(z) / 2 + correction : erfc(-z) / 2 - correction;
  };
  // DLMF 8.7.1.
  auto series = [&] {
    return fromLower(weight * countDown(56, a * 0, [&](Real k, Real rest) {
                       return 1 + x / (a + k) * rest;
                     }));
  };
  // Legendre's continued fraction, the even part of DLMF 8.9.2.
  auto fraction = [&] {
    Real denominator =
        countDown(22 + 100 / x, kInfinity, [&](Real k, Real rest) {
          return x - a + (2 * k - 1) + k * ((a - k) / rest);
        });
    return fromUpper(weight * (a / denominator));
  };
  auto below = [&] {
    if (!upper)
      return series();
    return branch(
        a < 1, [&] { return upperGammaNearZero(a, x, exponent); }, series);
  };
  return branch(a >= 20 && abs(mu) < 0.5, uniform,
                [&] { return branch(x < a || x < 1, below, fraction); });
}

Real real::incompleteGamma(Real a, Real x, bool upper) {
  return branch(
      a > 0 && x > 0 && a < kInfinity && x < kInfinity,
      [&] { return finiteIncompleteGamma(a, x, upper); },
      [&] {
        Real limit = select(x > a, !upper, select(x < a, upper, kNan));
        return select(a < 0 || x < 0, kNan, limit);
      });
}

//===----------------------------------------------------------------------===//
// erfinv, I0 and I1
//===----------------------------------------------------------------------===//

/// Moves `y` to where erf is greater by `shortfall`, by the inverse's Taylor
/// series to third order.
static Real refineErfinv(Real y, Real shortfall) {
  Real u = shortfall * (0.5 / inv_sqrtpi) * exp(y * y);
  return y + u * (1 + u * (y + u * (1 + 4 * y * y) * (1. / 3)));
}

Real real::erfinv(Real x) {
  // Winitzki's approximation has between two and three digits.
  constexpr double kShape = 0.147;
  Real p = abs(x), q = 1 - p, logarithm = log(q * (1 + p));
  Real middle = 2 / (pi * kShape) + logarithm * 0.5;
  Real y = sqrt(abs(sqrt(middle * middle - logarithm * (1 / kShape)) - middle));

  y = refineErfinv(y, erfc(y) - q);
  y = refineErfinv(y, select(p < 0.5, p - erf(y), erfc(y) - q));
  return copysign(select(p == 1, kInfinity, y), x);
}

/// For `order` 0 or 1, and `y` of 0 or more.
static Real besselI(double order, Real y) {
  // DLMF 10.25.2 and 10.40.1. Each has the terms that it needs at 20.
  Real small = polynomial(y * y * 0.25, fromRatios(36, [&](double k) {
                            return 1 / (k * (k + order));
                          }));
  Real series = polynomial(1 / y, fromRatios(24, [&](double k) {
                             double odd = 2 * k - 1;
                             return (odd * odd - 4 * order * order) / (8 * k);
                           }));
  // e^y overflows before the result does.
  Real root = exp(y * 0.5);
  Real large = root * (series / sqrt(2 * pi * y)) * root;
  return select(y < 20, order == 0 ? small : small * y * 0.5,
                select(y > 1000, kInfinity, large));
}

Real real::besselI0(Real x) { return besselI(0, abs(x)); }
Real real::besselI1(Real x) { return copysign(besselI(1, abs(x)), x); }
