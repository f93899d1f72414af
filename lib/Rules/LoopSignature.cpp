// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/LoopSignature.h"

#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::named;

LoopSignature::LoopSignature(TypeRange operands, TypeRange results)
    : numOperands(operands.size()), numResults(results.size()) {
  for (TypeRange types : {operands, results})
    for (Type type : types)
      addTensor(type);
}

void LoopSignature::addTensor(Type type) {
  Tensor &added = tensors.emplace_back();
  added.type = dyn_cast<RankedTensorType>(type);
  added.places.resize(added.type ? added.type.getRank() : 0);
}

unsigned LoopSignature::capture(Value value) {
  size_t index = llvm::find(captured, value) - captured.begin();
  if (index == captured.size()) {
    captured.push_back(value);
    addTensor(value.getType());
  }
  return getNumTensors() + index;
}

ArrayRef<int64_t> LoopSignature::getShape(unsigned tensor) const {
  if (tensor >= tensors.size() || !tensors[tensor].type)
    return {};
  return tensors[tensor].type.getShape();
}

void LoopSignature::put(unsigned tensor, int64_t dim, unsigned loop, Use use) {
  if (tensor < tensors.size() && !tensors[tensor].type)
    return;
  if (dim < 0 || dim >= getRank(tensor)) {
    valid = false;
    return;
  }
  tensors[tensor].places[dim] = {use, loop};
  if (loop >= kinds.size())
    kinds.resize(loop + 1, AxisKind::Parallel);
}

void LoopSignature::putAll(unsigned tensor, Use use) {
  for (unsigned dim : llvm::seq(getRank(tensor)))
    put(tensor, dim, dim, use);
}

void LoopSignature::putProduct(const Product &product) {
  if (product.dim >= getRank(product.tensor)) {
    valid = false;
    return;
  }
  auto loops = llvm::to_vector(
      llvm::seq(product.firstLoop, product.firstLoop + product.count));
  if (product.count > 1) {
    products.push_back(product);
    kinds.resize(std::max<size_t>(kinds.size(), loops.back() + 1));
    for (unsigned tensor : llvm::seq(getNumTensors()))
      for (auto [place, size] :
           llvm::zip_equal(tensors[tensor].places, getShape(tensor)))
        if (place.use == Exact && size == 1)
          llvm::erase(loops, place.loop);
  }
  if (loops.size() == 1)
    return put(product.tensor, product.dim, loops.front());
  // A part that typing cannot follow is no broadcast.
  for (unsigned loop : loops)
    setKind(loop, AxisKind::Whole);
}

void LoopSignature::addLookup(Lookup lookup) {
  if (lookup.dim < getRank(lookup.table) &&
      llvm::all_of(
          lookup.indices,
          [&](unsigned index) { return index < tensors.size(); }))
    lookups.push_back(std::move(lookup));
}

void LoopSignature::setKind(unsigned loop, AxisKind kind) {
  if (loop < kinds.size())
    kinds[loop] = kind;
}

void LoopSignature::putLetters(StringRef letters) {
  auto [inputs, outputs] = letters.split("->");
  for (auto [first, words] :
       {std::pair(0U, inputs), std::pair(result(), outputs)}) {
    unsigned tensor = first;
    for (StringRef word : llvm::split(words, ',')) {
      for (auto [dim, letter] : llvm::enumerate(word)) {
        if (letter == '_')
          continue;
        char lower = llvm::toLower(letter);
        put(tensor, int64_t(dim), lower - 'a',
            letter == lower ? Exact : Sliding);
        if (!outputs.contains(lower))
          setKind(lower - 'a', AxisKind::Reduced);
      }
      ++tensor;
    }
  }
}

void LoopSignature::concatenate(int64_t dim) {
  for (unsigned tensor : llvm::seq(getNumTensors())) {
    putAll(tensor);
    if (getRank(tensor))
      put(tensor, dim, dim, tensor < numOperands ? Piece : Part);
  }
}

void LoopSignature::permute(ArrayRef<int64_t> order) {
  computation = Computation::Move;
  putAll(result());
  for (auto [position, dim] : llvm::enumerate(order))
    put(0, dim, position);
}

namespace {
/// Where a dimension lies among the elements of a tensor.
struct Span {
  /// The products of the sizes before it, of itself, and of those after it.
  std::array<std::optional<int64_t>, 3> factors;
  /// For a size 1, how many more there are directly before and after it.
  std::pair<size_t, size_t> units = {};

  Span(ArrayRef<int64_t> shape, size_t dim) {
    ArrayRef<int64_t> before = shape.take_front(dim);
    ArrayRef<int64_t> after = shape.drop_front(dim + 1);
    factors = {multiplySizes(before), shape[dim], multiplySizes(after)};
    auto isOther = [](int64_t size) { return size != 1; };
    if (shape[dim] == 1)
      units = {llvm::find_if(llvm::reverse(before), isOther) - before.rbegin(),
               llvm::find_if(after, isOther) - after.begin()};
  }

  /// Both tensors have as many elements, so two factors decide the third.
  bool matches(const Span &other) const {
    unsigned equal = 0;
    for (auto [own, theirs] : llvm::zip_equal(factors, other.factors))
      equal += own > 0 && own == theirs;
    return equal >= 2 && units == other.units;
  }
};
} // namespace

void LoopSignature::reshape() {
  computation = Computation::Reshape;
  ArrayRef<int64_t> from = getShape(0), to = getShape(result());
  if (from.size() > kMaxRank || to.size() > kMaxRank)
    return;
  SmallVector<Span> spans;
  for (size_t dim : llvm::seq(to.size()))
    spans.emplace_back(to, dim);
  for (unsigned dim : llvm::seq<unsigned>(from.size())) {
    Span own(from, dim);
    const Span *found =
        llvm::find_if(spans, [&](const Span &s) { return own.matches(s); });
    if (found == spans.end())
      continue;
    put(0, dim, dim);
    put(result(), found - spans.begin(), dim);
  }
}

void LoopSignature::allowBroadcasting() {
  llvm::SmallBitVector isWide(kinds.size());
  if (numResults)
    for (auto [place, size] :
         llvm::zip_equal(tensors[result()].places, getShape(result())))
      if (place.use != Apart && size != 1)
        isWide.set(place.loop);
  for (unsigned tensor : llvm::seq(numOperands))
    for (auto [place, size] :
         llvm::zip_equal(tensors[tensor].places, getShape(tensor)))
      if (place.use == Exact && (size == 1 || ShapedType::isDynamic(size)))
        place.use = size == 1 && isWide[place.loop] ? Apart : Broadcast;
}

void LoopSignature::profile(SmallVectorImpl<uintptr_t> &key) const {
  auto add = [&](auto... words) { (key.push_back(uintptr_t(words)), ...); };
  add(numOperands, numResults, tensors.size(), kinds.size(), products.size(),
      computation, constant.getAsOpaquePointer(), sizeSource.value_or(~0U),
      isTyped);
  for (const Tensor &tensor : tensors) {
    add(tensor.type.getAsOpaquePointer(), tensor.isIgnored);
    for (Place place : tensor.places)
      add(uintptr_t(place.loop) << 8 | place.use);
  }
  for (AxisKind kind : kinds)
    add(kind);
  for (const Product &product : products)
    add(product.tensor, product.dim, product.firstLoop, product.count);
  for (const Lookup &lookup : lookups) {
    add(lookup.table, lookup.dim, lookup.coordinate.value_or(~0U),
        lookup.indices.size(), lookup.counters.size());
    llvm::append_range(key, lookup.indices);
    llvm::append_range(key, lookup.counters);
  }
}

struct LoopSignature::Loop {
  std::optional<unsigned> axis;
  SmallVector<OperandDim, 4> tied;
  SmallVector<OperandDim, 1> sliding;
  std::optional<OperandDim> source;

  /// Ties the dimensions, and finds the `source` of the name. Where names clash
  /// there is none, and axis inference decides whether that is a mistake.
  void match(ArrayRef<Dims> operands, bool loose, SmallVectorImpl<Tie> &ties);
};

/// An operand that has several dimensions on one loop, as for a diagonal,
/// cannot give them one name.
static void dropRepeats(SmallVectorImpl<OperandDim> &column) {
  SmallVector<OperandDim, 4> kept;
  for (auto [index, dim] : llvm::enumerate(column))
    if ((index == 0 || column[index - 1].operand != dim.operand) &&
        (index + 1 == column.size() ||
         column[index + 1].operand != dim.operand))
      kept.push_back(dim);
  column.assign(kept);
}

void LoopSignature::Loop::match(ArrayRef<Dims> operands, bool loose,
                                SmallVectorImpl<Tie> &ties) {
  dropRepeats(tied);
  dropRepeats(sliding);
  // A window along the very dimension that it slides over gives offsets, as in
  // the gradient of a filter.
  bool isRenamed =
      llvm::any_of(tied, [&](OperandDim dim) { return dim.in(operands).name; });
  if (!isRenamed && sliding.size() == 1 &&
      llvm::count_if(operands, [&](const Dims &dims) {
        return dims.find(sliding.front().in(operands).name);
      }) > 1)
    sliding.clear();
  for (OperandDim dim : llvm::concat<OperandDim>(tied, sliding))
    if (!source || (!source->in(operands).name && dim.in(operands).name))
      source = dim;
  if (!source)
    return;

  StringAttr name = source->in(operands).name;
  auto differs = [&](OperandDim dim) {
    return dim.in(operands).name && dim.in(operands).name != name;
  };
  // Windows may get a new name, but not that of another dimension.
  auto isElsewhere = [&](OperandDim dim) {
    return operands[dim.operand].find(name).value_or(dim.dim) != dim.dim;
  };
  if (!loose &&
      (llvm::any_of(tied, differs) || llvm::any_of(sliding, isElsewhere)))
    return source.reset();
  for (OperandDim dim : tied)
    if (!(dim == *source))
      ties.push_back({*source, dim, loose});
}

void LoopSignature::addAxes(Signature &signature,
                            MutableArrayRef<Loop> loops) const {
  auto addAxis = [&](AxisKind kind) -> unsigned {
    signature.axes.push_back({kind, {}});
    return signature.axes.size() - 1;
  };
  auto getIndex = [&](Place place, int64_t size, bool isResult) {
    if (place.use != Exact && size == 1)
      return Index();
    std::optional<unsigned> axis;
    if (place.use == Exact) {
      std::optional<unsigned> &shared = loops[place.loop].axis;
      axis = shared = shared ? *shared : addAxis(kinds[place.loop]);
    }
    // A dimension with no simpler description is needed whole.
    if (!axis || (isResult && ShapedType::isStatic(size) &&
                  !llvm::is_contained({size, ShapedType::kDynamic},
                                      signature.axes[*axis].size.value)))
      axis = addAxis(AxisKind::Whole);
    if (int64_t &known = signature.axes[*axis].size.value;
        ShapedType::isDynamic(known))
      known = size;
    return Index::plain(*axis);
  };

  signature.operands.resize(numOperands);
  signature.results.resize(numResults);
  for (unsigned index : llvm::seq(getNumTensors()))
    for (auto [place, size] :
         llvm::zip_equal(tensors[index].places, getShape(index)))
      if (index < numOperands)
        signature.operands[index].push_back(getIndex(place, size, false));
      else
        signature.results[index - numOperands].push_back(
            {getIndex(place, size, true)});
}

Signature LoopSignature::apply(ArrayRef<Dims> operands) const {
  Signature signature;
  SmallVector<Loop, 8> loops(kinds.size());
  addAxes(signature, loops);

  for (unsigned operand : llvm::seq(numOperands))
    for (auto [dim, place] : llvm::enumerate(tensors[operand].places))
      if (place.use == Sliding)
        loops[place.loop].sliding.push_back({operand, unsigned(dim)});
      else if (place.use != Apart)
        loops[place.loop].tied.push_back({operand, unsigned(dim)});
  for (auto [loop, kind] : llvm::zip_equal(loops, kinds))
    loop.match(operands, kind == AxisKind::Reduced, signature.ties);

  for (auto [index, dims] : llvm::enumerate(signature.results)) {
    if (dims.size() > kMaxRank)
      continue;
    for (auto [dim, place] :
         llvm::zip_equal(dims, tensors[result(index)].places)) {
      if (place.use != Apart)
        dim.source = loops[place.loop].source;
      if (dim.source)
        dim.name = dim.source->in(operands).name;
    }
  }
  return signature;
}
