// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The order is greedy: of the pairs that share an axis, the one whose product
// frees the most memory goes first.

#include "Contraction.h"

using namespace mlir;
using namespace mlir::named;

/// What a dynamic size counts as when pairs are compared.
constexpr double kUnknownSize = 256;

/// The distinct axes of `views`, in order.
static Axes collectAxes(ArrayRef<View> views) {
  Axes axes;
  for (const View &view : views)
    for (unsigned axis : getLoops(view))
      if (!llvm::is_contained(axes, axis))
        axes.push_back(axis);
  return axes;
}

namespace {
class Contraction {
public:
  Contraction(OpLowering &l, SmallVector<View, 3> factors)
      : l(l), factors(std::move(factors)), uses(l.signature.axes.size()) {
    for (const View &factor : this->factors)
      count(factor, 1);
    count(l.resultLayout(), 1);
  }

  View run();

private:
  void count(const View &view, int change) {
    for (unsigned axis : collectAxes(view))
      uses[axis] += change;
  }
  double estimate(const Axes &axes) const;
  /// The axes of `group` that another factor, or the result, has too.
  Axes findKept(ArrayRef<View> group);
  std::pair<size_t, size_t> choosePair();
  /// The product of `group`, one or two factors, with only the axes `kept`.
  View combine(ArrayRef<View> group, const Axes &kept);

  OpLowering &l;
  SmallVector<View, 3> factors;
  /// For each axis, how many of the factors and the result have it.
  SmallVector<int> uses;
};
} // namespace

double Contraction::estimate(const Axes &axes) const {
  double points = 1;
  for (unsigned axis : axes) {
    int64_t size = l.signature.axes[axis].size.value;
    points *= ShapedType::isDynamic(size) ? kUnknownSize : double(size);
  }
  return points;
}

Axes Contraction::findKept(ArrayRef<View> group) {
  return llvm::filter_to_vector<4>(collectAxes(group), [&](unsigned axis) {
    return uses[axis] > llvm::count_if(group, [&](const View &view) {
             return llvm::is_contained(view.axes, axis);
           });
  });
}

std::pair<size_t, size_t> Contraction::choosePair() {
  std::pair<size_t, size_t> best;
  std::optional<std::pair<bool, double>> lowest;
  for (size_t second : llvm::seq(factors.size())) {
    for (size_t first : llvm::seq(second)) {
      View pair[] = {factors[first], factors[second]};
      Axes lhs = collectAxes(pair[0]), rhs = collectAxes(pair[1]);
      bool isOuter = collectAxes(pair).size() == lhs.size() + rhs.size();
      std::pair cost(isOuter,
                     estimate(findKept(pair)) - estimate(lhs) - estimate(rhs));
      if (!lowest || cost < *lowest) {
        lowest = cost;
        best = {first, second};
      }
    }
  }
  return best;
}

View Contraction::combine(ArrayRef<View> group, const Axes &kept) {
  Axes loops = kept;
  for (unsigned axis : collectAxes(group))
    if (!llvm::is_contained(kept, axis))
      loops.push_back(axis);
  auto term = [&](Scalars &s, ValueRange x) {
    return group.size() == 1 ? x[0] : s.mul(x[0], x[1]);
  };
  auto step = [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    return {s.add(x.back(), term(s, x))};
  };
  View product = loops.size() == kept.size()
                     ? l.map(group, kept, l.scalars.type, term)
                     : l.generic(group, l.fill(kept, l.scalars.constant(0.0)),
                                 loops, step)[0];
  for (const View &factor : group)
    count(factor, -1);
  count(product, 1);
  return product;
}

View Contraction::run() {
  for (View &factor : factors)
    if (Axes kept = findKept(factor); kept != collectAxes(factor))
      factor = combine(factor, kept);
  while (factors.size() > 1) {
    auto [first, second] = choosePair();
    View pair[] = {factors[first], factors[second]};
    factors[first] =
        combine(pair, factors.size() == 2 ? l.resultAxes() : findKept(pair));
    factors.erase(factors.begin() + second);
  }
  return factors.front();
}

View named::contract(OpLowering &l, SmallVector<View, 3> factors) {
  return Contraction(l, std::move(factors)).run();
}
