// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/Regrouping.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

constexpr int64_t kDynamic = ShapedType::kDynamic;

static void restoreWholes(const AxisGraph &graph, FactorList &factors) {
  for (size_t first = 0; first + 1 < factors.size();) {
    AxisId whole = graph.findWhole(getAxes(factors), first);
    Factors run =
        ArrayRef(factors).slice(first, whole ? graph[whole].parts.size() : 0);
    if (!whole || llvm::any_of(run, [&](const Factor &factor) {
          return factor.flags != run.front().flags ||
                 factor.softmax != run.front().softmax;
        })) {
      ++first;
      continue;
    }
    factors[first].axis = whole;
    factors.erase(run.begin() + 1, run.end());
    first = 0;
  }
}

Factors named::detail::mergeDims(AxisInference &inference,
                                 ArrayRef<Factors> dims) {
  FactorList merged;
  for (Factors dim : dims)
    llvm::append_range(merged, dim);
  if (const Factors *only = llvm::find_if(
          dims, [&](Factors dim) { return dim.size() == merged.size(); });
      only != dims.end())
    return *only;
  restoreWholes(inference.graph, merged);
  if (merged.size() > kMaxFactors)
    return inference.makeDim(inference.graph.getSize(getAxes(merged)));
  return inference.addEvent(Event::Merged, merged);
}

namespace {
class Regrouper {
public:
  Regrouper(AxisInference &inference, const Operand &operand)
      : inference(inference), graph(inference.graph), operand(operand) {}

  SmallVector<Factors, 4> run(ArrayRef<Factors> source,
                              ArrayRef<TargetSize> targets);

private:
  /// A factor, with the one of the operand that it is, or was split from.
  struct Piece {
    Factor factor;
    const Factor *origin;
    unsigned dim;
  };
  using Pieces = SmallVector<Piece, 8>;

  int64_t getSize(const Piece &piece) const {
    return graph[piece.factor.axis].size;
  }
  int64_t getSize(ArrayRef<Piece> pieces) const;
  bool divides(ArrayRef<AxisId> parts, int64_t size) const;
  Pieces makeParts(const Piece &piece, ArrayRef<AxisId> parts);
  Pieces split(const Piece &piece, ArrayRef<int64_t> sizes);
  Pieces splitOff(const Piece &piece, int64_t high);
  void cut(Pieces &queue, int64_t size);
  void reportCut(ArrayRef<Piece> pieces, ArrayRef<AxisId> made = {});

  bool solveSizes(ArrayRef<Piece> pieces, MutableArrayRef<TargetSize> targets);
  bool deal(ArrayRef<Piece> pieces, ArrayRef<TargetSize> targets,
            MutableArrayRef<Pieces> dealt);
  void dealByShape(ArrayRef<Piece> pieces, ArrayRef<TargetSize> targets,
                   MutableArrayRef<Pieces> dealt);
  Factors finish(ArrayRef<Piece> pieces, ArrayRef<Factors> source);
  void findSizeCollisions(ArrayRef<Pieces> dealt, ArrayRef<Factors> dims);

  AxisInference &inference;
  AxisGraph &graph;
  const Operand &operand;
  /// Whether the op itself gave all sizes, so that a misfit is a mistake.
  bool isExplicit = true;
  bool hasSplit = false;
};
} // namespace

static int64_t getStaticSize(const TargetSize &target) {
  return target && target->symbols.empty() ? target->coefficient : kDynamic;
}

int64_t Regrouper::getSize(ArrayRef<Piece> pieces) const {
  int64_t size = 1;
  for (const Piece &piece : pieces)
    size = multiplyOrDynamic(size, getSize(piece));
  return size;
}

Regrouper::Pieces Regrouper::makeParts(const Piece &piece,
                                       ArrayRef<AxisId> parts) {
  hasSplit = true;
  inference.collisions.addSplit(operand.dims, piece.origin, parts);
  Pieces pieces(parts.size(), piece);
  for (auto [part, axis] : llvm::zip_equal(pieces, parts))
    part.factor.axis = axis;
  return pieces;
}

Regrouper::Pieces Regrouper::split(const Piece &piece,
                                   ArrayRef<int64_t> sizes) {
  AxisId whole = piece.factor.axis;
  // Another way to split it is one of a twin.
  if (!graph[whole].parts.empty()) {
    AxisId twin = graph.copy(whole);
    graph[twin].parts = {};
    graph[twin].name = graph[whole].name;
    graph[twin].naming = graph[whole].naming;
    whole = twin;
  }
  AxisList parts = llvm::map_to_vector<4>(
      sizes, [&](int64_t size) { return graph.add(size); });
  graph.link(whole, parts);
  graph[whole].flags |= AxisInfo::Reshaped;
  return makeParts(piece, parts);
}

/// Whether leading factors of `parts` multiply to `size`.
bool Regrouper::divides(ArrayRef<AxisId> parts, int64_t size) const {
  for (AxisId part : parts) {
    if (graph[part].isDynamic())
      return false;
    if (graph[part].size % size == 0)
      return true;
    if (size % graph[part].size != 0)
      return false;
    size /= graph[part].size;
  }
  return false;
}

Regrouper::Pieces Regrouper::splitOff(const Piece &piece, int64_t high) {
  AxisId axis = piece.factor.axis;
  if (!divides(graph[axis].parts, high))
    return split(piece, {high, getSize(piece) / high});
  return makeParts(piece, graph.open(axis));
}

/// `made` are the axes that take their place.
void Regrouper::reportCut(ArrayRef<Piece> pieces, ArrayRef<AxisId> made) {
  FactorList factors;
  for (const Piece &piece : pieces)
    factors.push_back(piece.factor);
  inference.deferred.emplace_back(
      [&inference = inference, dims = inference.keep(operand.dims),
       cut = Factors(inference.keep(factors)), site = inference.site,
       made = inference.keep(made)] {
        // The parts of one axis may be cut anew. A relative shift cuts on
        // purpose, and pads before or drops a few points after.
        if (llvm::any_of(made, [&](AxisId axis) {
              return inference.shortened.contains(axis);
            }))
          return;
        SmallVector<StringAttr, 4> names = inference.getNames(cut);
        llvm::SmallSetVector<StringAttr, 4> wholes;
        for (const Factor &factor : cut)
          if (StringAttr whole = inference.graph.getWholeLabel(factor.axis))
            wholes.insert(whole);
        if (wholes.size() > 1)
          llvm::append_range(names, wholes);
        if (names.empty() || llvm::any_of(cut, [&](const Factor &factor) {
              return inference.graph[factor.axis].has(AxisInfo::Padded);
            }))
          return;
        inference.warn(
            Warning::Cut, site, names, [&inference, dims, cut](Report &report) {
              report.explanation.message = formatv(
                  "cuts across {0} of {1}: the new sizes do not divide them",
                  inference.display.describe(cut),
                  inference.display.describe(dims));
              report.addOrigin(inference.graph, cut);
              report.addTrail({}, cut, "the operand");
              report.explanation.hints.push_back(kReshapeHint.str());
            });
      });
}

/// Replaces the next factors of `queue`, which `size` does not divide, by new
/// ones that it does.
void Regrouper::cut(Pieces &queue, int64_t size) {
  Pieces taken;
  while (!queue.empty() && getSize(queue.back()) != kDynamic &&
         (taken.empty() || getSize(taken) % size != 0))
    taken.push_back(queue.pop_back_val());
  int64_t total = getSize(taken);
  if (taken.empty() || total == kDynamic || total % size != 0)
    return queue.clear();
  AxisList made;
  for (int64_t part : {total / size, size})
    if (part > 1)
      queue.push_back({{made.emplace_back(graph.add(part)), Factor::Loose},
                       taken.front().origin,
                       taken.front().dim});
  if (taken.front().origin != taken.back().origin)
    reportCut(taken, made);
}

/// Finds the one size that may be unknown. Returns whether all sizes are then
/// known to be products of the source's.
bool Regrouper::solveSizes(ArrayRef<Piece> pieces,
                           MutableArrayRef<TargetSize> targets) {
  SymbolicSize rest;
  for (const Piece &piece : pieces) {
    if (getSize(piece) == kDynamic)
      rest.symbols.push_back(piece.factor.axis);
    else
      rest.coefficient = multiplyOrDynamic(rest.coefficient, getSize(piece));
  }
  TargetSize *unknown = nullptr;
  for (TargetSize &target : targets) {
    AxisList left = rest.symbols;
    auto take = [&](AxisId symbol) {
      AxisId *found = llvm::find_if(
          left, [&](AxisId own) { return graph.haveSameSize(own, symbol); });
      return found != left.end() && (left.erase(found), true);
    };
    if (!target || !llvm::all_of(target->symbols, take)) {
      if (std::exchange(unknown, &target))
        return false;
    } else if (rest.coefficient == kDynamic ||
               rest.coefficient % target->coefficient != 0) {
      return false;
    } else {
      rest = {rest.coefficient / target->coefficient, left};
    }
  }
  if (!unknown)
    return rest.coefficient == 1 && rest.symbols.empty();
  isExplicit = false;
  *unknown = rest;
  return rest.coefficient != kDynamic;
}

/// Gives each target the next factors. Returns whether they fit.
bool Regrouper::deal(ArrayRef<Piece> pieces, ArrayRef<TargetSize> targets,
                     MutableArrayRef<Pieces> dealt) {
  Pieces queue(llvm::reverse(pieces));
  for (auto [target, own] : llvm::zip_equal(targets, dealt)) {
    own.clear();
    SymbolicSize need = *target;
    while (need.coefficient > 1 || !need.symbols.empty()) {
      if (queue.empty())
        return false;
      int64_t size = getSize(queue.back());
      AxisId *symbol = llvm::find_if(need.symbols, [&](AxisId axis) {
        return graph.haveSameSize(queue.back().factor.axis, axis);
      });
      if (size == kDynamic && symbol != need.symbols.end()) {
        need.symbols.erase(symbol);
        own.push_back(queue.pop_back_val());
      } else if (size != kDynamic && need.coefficient % size == 0) {
        need.coefficient /= size;
        own.push_back(queue.pop_back_val());
      } else if (size == kDynamic || !need.symbols.empty()) {
        Pieces crossed;
        while (!queue.empty() &&
               (crossed.size() < 2 || getSize(crossed) != kDynamic))
          crossed.push_back(queue.pop_back_val());
        if (isExplicit && crossed.size() > 1)
          reportCut(crossed);
        return false;
      } else if (size % need.coefficient == 0) {
        llvm::append_range(queue, llvm::reverse(splitOff(queue.pop_back_val(),
                                                         need.coefficient)));
      } else {
        cut(queue, need.coefficient);
      }
    }
  }
  return queue.empty();
}

/// Follows what the static sizes at both ends show, where the dynamic ones are
/// not understood.
void Regrouper::dealByShape(ArrayRef<Piece> pieces,
                            ArrayRef<TargetSize> targets,
                            MutableArrayRef<Pieces> dealt) {
  for (Pieces &own : dealt)
    own.clear();
  auto isSame = [&](const Piece &piece, const TargetSize &target) {
    return target && target->coefficient == 1 && target->symbols.size() == 1 &&
           graph.haveSameSize(piece.factor.axis, target->symbols.front());
  };
  auto peel = [&](bool atFront) {
    auto take = [&](auto range, size_t count) {
      return atFront ? range.take_front(count) : range.take_back(count);
    };
    auto drop = [&](auto &range, size_t count) {
      range = atFront ? range.drop_front(count) : range.drop_back(count);
    };
    // The shortest static runs of one size, or a dynamic size that is known.
    size_t numPieces = 0, numTargets = 0;
    int64_t have = 1, want = 1;
    do {
      if (numTargets == 0 || want < have) {
        if (numTargets == targets.size())
          return false;
        ArrayRef<TargetSize> run = take(targets, ++numTargets);
        want = multiplyOrDynamic(
            want, getStaticSize(atFront ? run.back() : run.front()));
      } else if (numPieces == pieces.size()) {
        return false;
      } else {
        have = getSize(take(pieces, ++numPieces));
      }
    } while (have != want && have != kDynamic && want != kDynamic);
    if (want == kDynamic && numTargets == 1 && !pieces.empty() &&
        isSame(take(pieces, 1).front(), take(targets, 1).front()))
      numPieces = 1;
    else if (have != want)
      return false;
    deal(take(pieces, numPieces), take(targets, numTargets),
         take(dealt, numTargets));
    drop(pieces, numPieces), drop(targets, numTargets), drop(dealt, numTargets);
    return true;
  };
  while (peel(/*atFront=*/true) || peel(/*atFront=*/false))
    continue;

  SmallVector<Pieces *> wide;
  SmallVector<int64_t> sizes;
  for (auto [target, own] : llvm::zip_equal(targets, dealt)) {
    if (getStaticSize(target) == 1)
      continue;
    wide.push_back(&own);
    sizes.push_back(getStaticSize(target));
  }
  auto hasSize = [&](const Piece &piece, int64_t size) {
    return getSize(piece) == size;
  };
  if (wide.size() == 1) {
    llvm::append_range(*wide.front(), pieces);
  } else if (pieces.size() == 1 && wide.size() <= kMaxFactors) {
    for (auto [own, part] : llvm::zip(wide, split(pieces.front(), sizes)))
      own->push_back(part);
  } else if (llvm::equal(pieces, sizes, hasSize)) {
    // The sizes are probably the old ones, so the names are weak.
    for (auto [own, piece] : llvm::zip_equal(wide, pieces)) {
      own->push_back(piece);
      own->back().factor = inference.derive(piece.factor, getSize(piece))[0];
    }
  } else if (!pieces.empty()) {
    inference.losses.push_back(
        {inference.site, 0, operand.state, /*lacksRule=*/false});
  }
}

Factors Regrouper::finish(ArrayRef<Piece> pieces, ArrayRef<Factors> source) {
  FactorList factors;
  for (const Piece &piece : pieces)
    factors.push_back(piece.factor);
  Factors first = source[pieces.front().dim];
  bool isMerged = pieces.front().dim != pieces.back().dim;
  if (!isMerged && llvm::equal(factors, first, [](Factor a, Factor b) {
        return a.axis == b.axis;
      }))
    return first;
  restoreWholes(graph, factors);
  if (factors.size() > kMaxFactors)
    return inference.makeDim(getSize(pieces));
  // Exporters merge and split again around each matmul, which is no news.
  if (!isMerged && !hasSplit && llvm::all_of(pieces, [](const Piece &piece) {
        const Event *last = piece.factor.trail;
        return last && last->kind == Event::Merged;
      })) {
    for (Factor &factor : factors)
      factor.trail = factor.trail->previous;
    return inference.keep(factors);
  }
  return inference.addEvent(isMerged ? Event::Merged : Event::Split, factors);
}

/// Finds a dimension with the size of an axis that the reshape has put
/// elsewhere: the sizes are those that a transpose would have led to.
void Regrouper::findSizeCollisions(ArrayRef<Pieces> dealt,
                                   ArrayRef<Factors> dims) {
  auto isPart = [&](const Piece &piece) {
    return getSize(piece) != graph[piece.origin->axis].size;
  };
  auto add = [&](const Piece &piece, size_t position, const Factor *heads,
                 Factors awaited) {
    inference.collisions.addSizeCollision(
        {inference.site, inference.keep(operand.dims), piece.origin, heads,
         unsigned(position)},
        awaited);
  };
  for (size_t position = 0; position + 1 < dealt.size(); ++position) {
    ArrayRef<Piece> own = dealt[position], next = dealt[position + 1];
    if (own.empty() || next.empty())
      continue;
    // [seq, embed] as [head, seq, depth], where it has parts of both.
    if (own.size() == 2 && own[0].origin != own[1].origin &&
        llvm::all_of(own, isPart) &&
        getSize(own) == graph[own[0].origin->axis].size)
      add(own[0], position, nullptr, {});

    // [head, seq, depth] as [seq, (head depth)].
    if (next.size() < 2 || isPart(next.back()))
      continue;
    const Piece &named = next.end()[-2];
    if (named.dim != own.front().dim + 1 || next.back().dim != named.dim + 1 ||
        operand.dims[named.dim].size() != 1 ||
        getSize(own) != graph[named.origin->axis].size)
      continue;
    // Unless it cuts between split-off heads, it may be meant. And a batch may
    // take in a part of the next dimension, as windows do.
    bool cuts = own.back().origin == next.front().origin;
    bool areHeads = graph[own.front().origin->axis].split &&
                    graph[next.back().factor.axis].split;
    if (areHeads || (isPart(named) && position > 0))
      add(named, position, own.front().origin,
          cuts && areHeads ? Factors() : dims[position + 1]);
  }
}

SmallVector<Factors, 4> Regrouper::run(ArrayRef<Factors> source,
                                       ArrayRef<TargetSize> targets) {
  bool isStatic = llvm::all_of(targets, [](const TargetSize &t) {
    return getStaticSize(t) != kDynamic;
  });
  Pieces pieces;
  for (auto [position, dim] : llvm::enumerate(source)) {
    for (const Factor &factor : dim) {
      // Sizes are compared by the finest dynamic axes.
      Pieces pending{{factor, &factor, unsigned(position)}};
      while (!pending.empty()) {
        Piece next = pending.pop_back_val();
        const AxisInfo &info = graph[next.factor.axis];
        if (!info.isDynamic() || info.parts.empty() ||
            pieces.size() + pending.size() >= kMaxVisits)
          pieces.push_back(next);
        else
          llvm::append_range(pending, llvm::reverse(makeParts(
                                          next, graph.open(next.factor.axis))));
      }
    }
  }

  SmallVector<Pieces, 4> dealt(targets.size());
  SmallVector<TargetSize, 4> solved(targets);
  if (!solveSizes(pieces, solved) || !deal(pieces, solved, dealt))
    if (!isStatic || getSize(pieces) == kDynamic)
      dealByShape(pieces, targets, dealt);

  SmallVector<Factors, 4> dims;
  for (auto [own, target] : llvm::zip_equal(dealt, solved)) {
    int64_t size = getStaticSize(target);
    bool fits = !own.empty() && (size == kDynamic || getSize(own) == size ||
                                 getSize(own) == kDynamic);
    dims.push_back(fits ? finish(own, source)
                        : inference.makeDim(size, Factor::Loose));
  }
  if (isStatic)
    findSizeCollisions(dealt, dims);
  return dims;
}

SmallVector<Factors, 4> named::detail::regroup(AxisInference &inference,
                                               const Operand &operand,
                                               ArrayRef<Factors> source,
                                               ArrayRef<TargetSize> targets) {
  // A tensor without elements has no order.
  if (llvm::any_of(targets, [](const TargetSize &target) {
        return target && target->coefficient == 0;
      }))
    return llvm::map_to_vector<4>(targets, [&](const TargetSize &target) {
      return inference.makeDim(getStaticSize(target), Factor::Loose);
    });
  return Regrouper(inference, operand).run(source, targets);
}
