// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Recognises the reductions that may be reordered, and reorders them.

#include "Fold.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

/// The most results, which bounds the shared memory that states pass through.
constexpr size_t kMaxResults = 3;

/// The positions in an extremum's state: none, the initial value, the first
/// point.
constexpr int64_t kNoPosition = 0;
constexpr int64_t kInit = 1;
constexpr int64_t kFirstPoint = 2;

static Operation *getFusedProduct(Operation *combiner) {
  return isa<Float32Type, Float64Type>(combiner->getResult(0).getType())
             ? getSummedProduct(combiner)
             : nullptr;
}

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

void nvptx::restoreCombiners(linalg::LinalgOp op) {
  Operation *yield = op.getBlock()->getTerminator();
  if (op.getNumReductionLoops() == 0)
    return;
  for (auto [total, result] :
       llvm::zip_equal(op.getRegionOutputArgs(), yield->getOpOperands())) {
    auto difference = result.get().getDefiningOp<arith::SubIOp>();
    if (!total.getType().isInteger() ||
        total != (difference ? difference.getLhs() : result.get()))
      continue;
    ImplicitLocOpBuilder b(op.getLoc(), yield);
    Value term = arith::ConstantOp::create(b, b.getZeroAttr(total.getType()));
    if (difference)
      term = arith::SubIOp::create(b, term, difference.getRhs());
    result.set(arith::AddIOp::create(b, total, term));
    if (difference && difference.use_empty())
      difference.erase();
  }
}

std::optional<Fold> Fold::match(linalg::LinalgOp op) {
  Fold fold;
  fold.op = op;
  llvm::append_range(fold.totals, op.getRegionOutputArgs());
  fold.results = op.getBlock()->getTerminator()->getOperands();
  if (fold.results.size() > kMaxResults ||
      !llvm::all_of(fold.results,
                    [](Value result) { return result.hasOneUse(); }))
    return std::nullopt;
  if (Fold copy = fold; copy.matchCombiners())
    return copy;
  if (fold.matchExtremum())
    return fold;
  return std::nullopt;
}

bool Fold::matchCombiners() {
  for (Value total : totals) {
    Operation *combiner = matchCombiner(cast<BlockArgument>(total));
    if (!combiner)
      return false;
    if (Operation *product = getFusedProduct(combiner))
      llvm::append_range(terms, product->getOperands());
    else
      terms.push_back(combiner->getOperand(combiner->getOperand(0) == total));
  }
  return true;
}

/// What `ops` give for `result` when `known` holds constants, or null.
static Attribute foldOps(ArrayRef<Operation *> ops, Value result,
                         DenseMap<Value, Attribute> known) {
  for (Operation *op : ops) {
    SmallVector<OpFoldResult> folded;
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value value) { return known.lookup(value); });
    if (failed(op->fold(operands, folded)) || folded.size() != 1)
      return {};
    auto value = dyn_cast<Value>(folded.front());
    Attribute constant =
        value ? known.lookup(value) : cast<Attribute>(folded.front());
    known[op->getResult(0)] = constant;
  }
  return known.lookup(result);
}

bool Fold::matchExtremum() {
  Value condition;
  for (auto [total, result] : llvm::zip_equal(totals, results)) {
    auto select = result.getDefiningOp<arith::SelectOp>();
    if (!select || select.getFalseValue() != total ||
        (condition && condition != select.getCondition()))
      return false;
    condition = select.getCondition();
    terms.push_back(select.getTrueValue());
  }
  auto isCompared = [](Value total) { return !total.hasOneUse(); };
  if (llvm::count_if(totals, isCompared) != 1)
    return false;
  key = llvm::find_if(totals, isCompared) - totals.begin();
  Value candidate = terms[key], best = totals[key];

  // The condition must be logic on comparisons of the two, so that it depends
  // only on their order, and nothing else may see the best so far.
  llvm::SmallPtrSet<Value, 8> seesBest = {best}, needed = {condition};
  for (Operation &scalarOp : op.getBlock()->without_terminator())
    scalarOp.walk([&](Operation *nested) {
      if (llvm::any_of(nested->getOperands(),
                       [&](Value value) { return seesBest.contains(value); }))
        seesBest.insert_range(scalarOp.getResults());
    });
  if (llvm::any_of(terms, [&](Value term) { return seesBest.contains(term); }))
    return false;
  for (SmallVector<Value> open = {condition}; !open.empty();) {
    Operation *step = open.pop_back_val().getDefiningOp();
    if (isa_and_nonnull<arith::CmpFOp, arith::CmpIOp, math::IsNaNOp>(step)) {
      if (!llvm::all_of(step->getOperands(), [&](Value value) {
            return value == candidate || value == best;
          }))
        return false;
    } else if (isa_and_nonnull<arith::AndIOp, arith::OrIOp, arith::XOrIOp,
                               arith::ConstantOp>(step)) {
      for (Value operand : step->getOperands())
        if (needed.insert(operand).second)
          open.push_back(operand);
    } else {
      return false;
    }
    if (step->getBlock() != op.getBlock())
      comparison.push_back(step);
  }
  if (!llvm::all_of(comparison, llvm::IsaPred<arith::ConstantOp>))
    return false;
  for (Operation &scalarOp : op.getBlock()->without_terminator())
    if (scalarOp.getNumResults() == 1 && needed.contains(scalarOp.getResult(0)))
      comparison.push_back(&scalarOp);
  // Signed and unsigned comparisons would be two orders.
  if (llvm::count_if(comparison, llvm::IsaPred<arith::CmpIOp>) > 1)
    return false;

  Type type = best.getType();
  auto constant = [&](double number) -> Attribute {
    if (isa<FloatType>(type))
      return FloatAttr::get(type, number);
    return IntegerAttr::get(type, static_cast<int64_t>(number));
  };
  auto decide = [&](double lhs, double rhs) {
    return foldOps(comparison, condition,
                   {{candidate, constant(lhs)}, {best, constant(rhs)}});
  };
  auto areOrdered = [&](double lhs, double rhs) {
    Attribute forward = decide(lhs, rhs), backward = decide(rhs, lhs);
    return forward && backward && forward != backward;
  };
  if (isa<FloatType>(type) && !areOrdered(NAN, 0)) {
    Attribute no = BoolAttr::get(type.getContext(), false);
    if (decide(NAN, 0) != no || decide(0, NAN) != no || decide(NAN, NAN) != no)
      return false;
    skipsNaN = true;
  }
  wins = condition;
  return areOrdered(0, 1);
}

//===----------------------------------------------------------------------===//
// States
//===----------------------------------------------------------------------===//

Value nvptx::applyCombiner(LoopBuilder &b, Operation *combiner, Value lhs,
                           Value rhs) {
  return b
      .OpBuilder::create(combiner->getLoc(),
                         combiner->getName().getIdentifier(), {lhs, rhs},
                         lhs.getType())
      ->getResult(0);
}

static Values choose(LoopBuilder &b, Value condition, ValueRange ifTrue,
                     ValueRange ifFalse) {
  Values chosen;
  for (auto [first, second] : llvm::zip_equal(ifTrue, ifFalse))
    chosen.push_back(b.createOrFold<arith::SelectOp>(condition, first, second));
  return chosen;
}

Values Fold::getIdentity(LoopBuilder &b) const {
  Values state = llvm::map_to_vector(results, [&](Value result) -> Value {
    return arith::ConstantOp::create(
        b, isExtremum() ? b.getZeroAttr(result.getType())
                        : getNeutral(result.getDefiningOp()));
  });
  if (isExtremum())
    state.push_back(b.index(kNoPosition));
  return state;
}

Value Fold::compare(LoopBuilder &b, Value candidate, Value best) const {
  IRMapping mapping;
  mapping.map(terms[key], candidate);
  mapping.map(totals[key], best);
  for (Operation *step : comparison)
    b.clone(*step, mapping);
  return mapping.lookup(wins);
}

Values Fold::accumulate(LoopBuilder &b, ValueRange state, ValueRange values,
                        Value position, Value isValid) const {
  Values next;
  if (isExtremum()) {
    if (skipsNaN)
      isValid =
          b.both(isValid, arith::CmpFOp::create(b, arith::CmpFPredicate::ORD,
                                                values[key], values[key]));
    next = values;
    next.push_back(b.select(isValid, b.index(position) + b.index(kFirstPoint),
                            b.index(kNoPosition)));
    return combine(b, state, next);
  }
  for (auto [total, result] : llvm::zip_equal(state, results)) {
    Operation *combiner = result.getDefiningOp();
    bool isFused = getFusedProduct(combiner);
    next.push_back(isFused ? math::FmaOp::create(b, values[0], values[1], total)
                           : applyCombiner(b, combiner, total, values[0]));
    values = values.drop_front(isFused ? 2 : 1);
  }
  return choose(b, isValid, next, state);
}

Values Fold::combine(LoopBuilder &b, ValueRange lhs, ValueRange rhs) const {
  if (!isExtremum()) {
    Values state;
    for (auto [result, left, right] : llvm::zip_equal(results, lhs, rhs))
      state.push_back(applyCombiner(b, result.getDefiningOp(), left, right));
    return state;
  }
  // The later state is the candidate, so that ties break as in the loops.
  Index left = b.index(lhs.back()), right = b.index(rhs.back());
  Value isRightLater = left.isBelow(right);
  Values keys = choose(b, isRightLater, ValueRange{rhs[key], lhs[key]},
                       ValueRange{lhs[key], rhs[key]});
  Value isAlone = left.min(right).equals(b.index(kNoPosition));
  Value laterWins = b.either(isAlone, compare(b, keys[0], keys[1]));
  return choose(b, arith::XOrIOp::create(b, laterWins, isRightLater), lhs, rhs);
}

Values Fold::finish(LoopBuilder &b, ValueRange inits, ValueRange state) const {
  Values first = inits;
  if (isExtremum())
    first.push_back(b.index(kInit));
  Values last = combine(b, first, state);
  last.truncate(results.size());
  return last;
}
