// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/AxisGraph.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

constexpr int64_t kDynamic = ShapedType::kDynamic;
/// A longer chain of derivations skips its unnamed links.
constexpr uint8_t kMaxDerivations = 8;

int64_t named::detail::multiplyOrDynamic(int64_t a, int64_t b) {
  int64_t product = 0;
  return a == kDynamic || b == kDynamic || llvm::MulOverflow(a, b, product)
             ? kDynamic
             : product;
}

AxisId AxisGraph::add(int64_t size, uint8_t flags) {
  links.push_back(links.size());
  ranks.push_back(0);
  AxisInfo &info = *infos.emplace_back(new (allocator) AxisInfo);
  info.size = size;
  info.flags = flags;
  return links.back();
}

AxisId AxisGraph::derive(ArrayRef<AxisId> parents, int64_t size) {
  AxisId axis = add(size);
  AxisInfo &info = *infos[axis];
  for (AxisId parent : parents) {
    info.flags |=
        (*this)[parent].flags & (AxisInfo::Feature | AxisInfo::Padded);
    if (!(*this)[parent].name)
      info.depth = std::max(info.depth, (*this)[parent].depth);
  }
  if (parents.size() == 1)
    info.split = (*this)[parents[0]].split;
  if (info.depth >= kMaxDerivations && parents.size() == 1 &&
      !(*this)[parents[0]].parents.empty()) {
    info.parents = (*this)[parents[0]].parents;
    return axis;
  }
  info.depth = std::min<uint8_t>(info.depth + 1, kMaxDerivations);
  info.parents = keep(parents);
  return axis;
}

AxisId AxisGraph::copy(AxisId axis) {
  AxisId made = add(0);
  AxisInfo &info = *infos[made] = (*this)[axis];
  info.name = nullptr;
  info.naming = nullptr;
  if (!info.original)
    info.original = axis;
  if (!info.parts.empty())
    info.flags |= AxisInfo::Sealed;
  return made;
}

AxisId AxisGraph::wrap(ArrayRef<AxisId> parts) {
  AxisId whole = add(getSize(parts), AxisInfo::Sealed);
  infos[whole]->parts = keep(parts);
  return whole;
}

AxisId AxisGraph::find(AxisId axis) const {
  while (links[axis] != axis)
    axis = links[axis] = links[links[axis]];
  return axis;
}

int64_t AxisGraph::getSize(ArrayRef<AxisId> axes) const {
  int64_t size = 1;
  for (AxisId axis : axes)
    size = multiplyOrDynamic(size, (*this)[axis].size);
  return size;
}

bool AxisGraph::haveSameSize(AxisId a, AxisId b) const {
  auto getOrigins = [&](AxisId axis) {
    AxisList origins;
    for (; axis && origins.size() < kMaxDerivations;
         axis = (*this)[axis].original)
      origins.push_back(find(axis));
    return origins;
  };
  for (AxisId x : getOrigins(a))
    for (AxisId y : getOrigins(b))
      if (x == y || (infos[x]->name && infos[x]->name == infos[y]->name))
        return true;
  return false;
}

bool AxisGraph::areRelated(AxisId a, AxisId b) const {
  auto getAncestor = [&](AxisId axis) {
    for (unsigned visits = 0;
         visits < 2 * kMaxDerivations && (*this)[axis].parents.size() == 1;
         ++visits)
      axis = (*this)[axis].parents.front();
    return axis;
  };
  return (*this)[a].size == (*this)[b].size &&
         (haveSameSize(getAncestor(a), getAncestor(b)) ||
          (getLabel(a) && getLabel(a) == getLabel(b)));
}

StringAttr AxisGraph::getLabel(AxisId axis) const {
  for (unsigned visits = 0; visits < 2 * kMaxDerivations; ++visits) {
    const AxisInfo &info = (*this)[axis];
    if (info.name || info.parents.size() != 1)
      return info.name;
    axis = info.parents.front();
  }
  return nullptr;
}

StringAttr AxisGraph::getWholeLabel(AxisId axis) const {
  for (unsigned visits = 0; axis && visits < kMaxFactors; ++visits) {
    if (StringAttr label = getLabel(axis))
      return label;
    axis = (*this)[axis].whole;
  }
  return nullptr;
}

void AxisGraph::addNames(AxisId axis,
                         SmallVectorImpl<StringAttr> &names) const {
  SmallVector<AxisId, 16> pending{axis};
  for (size_t next = 0; next < std::min<size_t>(pending.size(), kMaxVisits);
       ++next) {
    const AxisInfo &info = (*this)[pending[next]];
    if (info.name && !llvm::is_contained(names, info.name))
      names.push_back(info.name);
    if (!info.name)
      llvm::append_range(pending,
                         info.parents.empty() ? info.parts : info.parents);
  }
}

void AxisGraph::forEachPart(AxisId axis,
                            function_ref<bool(AxisId)> visit) const {
  SmallVector<AxisId, 16> pending{axis};
  for (unsigned visits = 0; !pending.empty() && visits < kMaxVisits; ++visits)
    if (AxisId next = pending.pop_back_val(); visit(next))
      llvm::append_range(pending, llvm::reverse((*this)[next].parts));
}

void AxisGraph::link(AxisId whole, ArrayRef<AxisId> parts) {
  if ((*this)[whole].parts.empty())
    (*this)[whole].parts = keep(parts);
  int64_t stride = 1;
  for (size_t place = parts.size(); place--;) {
    AxisInfo &part = (*this)[parts[place]];
    part.whole = whole;
    part.stride = stride;
    part.place = place;
    if (!part.split)
      part.split = (*this)[whole].split;
    part.flags |= (*this)[whole].flags & (AxisInfo::Feature | AxisInfo::Padded);
    stride = multiplyOrDynamic(stride, part.size);
  }
}

ArrayRef<AxisId> AxisGraph::open(AxisId axis) {
  const AxisInfo &info = (*this)[axis];
  if (info.parts.empty() || (!info.name && !info.has(AxisInfo::Sealed)))
    return info.parts;

  AxisList parts;
  for (AxisId part : info.parts) {
    parts.push_back(copy(part));
    if ((*this)[part].name)
      infos[parts.back()]->parents = keep(part);
  }
  AxisId twin = copy(axis);
  infos[twin]->name = info.name;
  infos[twin]->naming = info.naming;
  infos[twin]->parts = {};
  infos[twin]->flags |= AxisInfo::Reshaped;
  link(twin, parts);
  return infos[twin]->parts;
}

AxisId AxisGraph::findWhole(ArrayRef<AxisId> axes, size_t first) const {
  axes = axes.drop_front(first);
  for (auto [place, axis] : llvm::enumerate(axes)) {
    const AxisInfo &part = (*this)[axis];
    if (!part.whole || part.place != place || part.has(AxisInfo::SharedPart))
      continue;
    const AxisInfo &whole = (*this)[part.whole];
    if (whole.has(AxisInfo::Reshaped) && whole.parts.size() > 1 &&
        llvm::equal(whole.parts, axes.take_front(whole.parts.size()),
                    [&](AxisId a, AxisId b) { return find(a) == find(b); }))
      return part.whole;
  }
  return 0;
}

std::optional<Mismatch> AxisGraph::join(AxisId a, AxisId b, unsigned depth) {
  a = find(a), b = find(b);
  if (a == b)
    return std::nullopt;
  if (infos[a]->name && infos[b]->name && infos[a]->name != infos[b]->name)
    return Mismatch{a, b, /*isReordering=*/false, /*isCertain=*/true};

  AxisInfo merged = *infos[a], other = *infos[b];
  if (!merged.name) {
    merged.name = other.name;
    merged.naming = other.naming;
  }
  if (merged.isDynamic())
    merged.size = other.size;
  if (!merged.split)
    merged.split = other.split;
  if (!merged.original)
    merged.original = other.original;
  if (!other.parents.empty() && (merged.parents.empty() || !getLabel(a))) {
    merged.parents = other.parents;
    merged.depth = other.depth;
  }
  merged.flags |= other.flags;
  // Padding has been cut off again if the axis meets a name that had none.
  if ((infos[a]->name && !infos[a]->has(AxisInfo::Padded)) ||
      (other.name && !other.has(AxisInfo::Padded)))
    merged.flags &= ~AxisInfo::Padded;
  if (other.whole) {
    StringAttr own = getWholeLabel(merged.whole);
    StringAttr theirs = getWholeLabel(other.whole);
    if (own && theirs && own != theirs)
      merged.flags |= AxisInfo::SharedPart;
    if (!merged.whole || (!own && theirs))
      std::tie(merged.whole, merged.stride, merged.place) =
          std::tie(other.whole, other.stride, other.place);
  }
  ArrayRef<AxisId> ownParts = merged.parts;
  if (ownParts.empty())
    merged.parts = other.parts;

  if (ranks[a] < ranks[b])
    std::swap(a, b);
  ranks[a] += ranks[a] == ranks[b];
  links[b] = a;
  *infos[a] = merged;
  if (ownParts.empty() || other.parts.empty() || merged.name ||
      merged.has(AxisInfo::Sealed) || depth >= kMaxFactors)
    return std::nullopt;
  return walk(ownParts, other.parts, depth + 1);
}

std::optional<Mismatch>
AxisGraph::walkStatic(ArrayRef<AxisId> x, ArrayRef<AxisId> y, unsigned depth) {
  std::array<AxisList, 2> stacks{AxisList(llvm::reverse(x)),
                                 AxisList(llvm::reverse(y))};
  for (unsigned visits = 0;
       !stacks[0].empty() && !stacks[1].empty() && visits < 2 * kMaxVisits;
       ++visits) {
    int64_t a = (*this)[stacks[0].back()].size;
    int64_t b = (*this)[stacks[1].back()].size;
    if (a == kDynamic || b == kDynamic)
      break;
    if (a == b) {
      if (auto clash =
              join(stacks[0].pop_back_val(), stacks[1].pop_back_val(), depth))
        return clash;
      continue;
    }
    AxisList &larger = stacks[a < b];
    AxisId axis = larger.pop_back_val();
    int64_t high = std::min(a, b), size = std::max(a, b);
    ArrayRef<AxisId> parts = open(axis);
    if (parts.empty()) {
      // Factors with no common divisor, as 2 x 3 and 3 x 2, teach nothing.
      if (size % high != 0)
        break;
      link(axis, {add(high), add(size / high)});
      parts = (*this)[axis].parts;
    }
    llvm::append_range(larger, llvm::reverse(parts));
  }
  return std::nullopt;
}

std::optional<Mismatch> AxisGraph::walk(ArrayRef<AxisId> x, ArrayRef<AxisId> y,
                                        unsigned depth) {
  if (x.size() == 1 && y.size() == 1) {
    int64_t a = (*this)[x[0]].size, b = (*this)[y[0]].size;
    return a == b || a == kDynamic || b == kDynamic ? join(x[0], y[0], depth)
                                                    : std::nullopt;
  }
  int64_t sizeX = getSize(x), sizeY = getSize(y);
  if (sizeX != kDynamic && sizeY != kDynamic)
    return sizeX == sizeY ? walkStatic(x, y, depth) : std::nullopt;

  if (x.size() == 1 || y.size() == 1) {
    AxisId whole = x.size() == 1 ? x[0] : y[0];
    ArrayRef<AxisId> parts = x.size() == 1 ? y : x;
    if ((*this)[whole].parts.empty() &&
        llvm::none_of(parts, [&](AxisId a) { return find(a) == find(whole); }))
      (*this)[whole].parts = keep(parts);
    return std::nullopt;
  }
  // Dynamic factors correspond only if both sides have the same pattern.
  if (!llvm::equal(x, y, [&](AxisId a, AxisId b) {
        return (*this)[a].size == (*this)[b].size;
      }))
    return std::nullopt;
  for (auto [a, b] : llvm::zip_equal(x, y))
    if (std::optional<Mismatch> clash = join(a, b, depth))
      return clash;
  return std::nullopt;
}

std::optional<Mismatch> AxisGraph::unify(ArrayRef<AxisId> x,
                                         ArrayRef<AxisId> y) {
  if (llvm::equal(x, y, [&](AxisId a, AxisId b) { return find(a) == find(b); }))
    return std::nullopt;
  if (std::optional<Mismatch> reordering = findReordering(x, y))
    return reordering;
  return walk(x, y, 0);
}
