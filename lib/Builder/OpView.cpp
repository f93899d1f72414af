// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Builder/OpView.h"

#include "named/Dialect/Named/IR/ContractionOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Rules/Rules.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::named;

std::optional<int64_t> named::findAxis(ArrayRef<Index> layout, unsigned axis) {
  for (auto [dim, index] : llvm::enumerate(layout))
    if (index.kind != Index::Unit && index.kind != Index::Point &&
        index.axis <= axis && axis < index.axis + index.count)
      return dim;
  return std::nullopt;
}

/// Each axis of `to` must be in a factor.
static TensorExpr contract(ArrayRef<Factor> factors, ArrayRef<Index> to) {
  SmallVector<unsigned> axes;
  auto spell = [&](ArrayRef<Index> layout) {
    std::string word;
    for (const Index &index : layout) {
      if (index.kind == Index::Unit)
        continue;
      if (!llvm::is_contained(axes, index.axis))
        axes.push_back(index.axis);
      ptrdiff_t place = llvm::find(axes, index.axis) - axes.begin();
      word += char(place < 26 ? 'a' + place : 'A' + place - 26);
    }
    return word;
  };
  TensorExprs tensors;
  SmallVector<std::string> words;
  for (const auto &[tensor, layout] : factors) {
    Positions units;
    for (auto [dim, index] : llvm::enumerate(layout))
      if (index.kind == Index::Unit)
        units.push_back(int64_t(dim));
    tensors.push_back(squeeze(tensor, units));
    words.push_back(spell(layout));
  }
  OpAttrs clauses = tensors.front().emitter->clauses();
  std::string equation = llvm::join(words, ",") + "->" + spell(to);
  return applyWith<EinsumOp>(
      clauses.set("equation", clauses.builder.getStringAttr(equation)),
      tensors);
}

//===----------------------------------------------------------------------===//
// The op
//===----------------------------------------------------------------------===//

static bool isTensor(Type type) { return isa<RankedTensorType>(type); }

bool OpView::describes(Operation *op) {
  if (isa<tensor::CastOp>(op))
    return isTensor(op->getOperand(0).getType()) &&
           isTensor(op->getResult(0).getType());
  return isa<BuildableOpInterface>(op);
}

OpView::OpView(Emitter &emitter, Operation *op, Signature signature)
    : e(emitter), op(op), signature(std::move(signature)),
      numTensors(llvm::count_if(op->getOperandTypes(), isTensor)) {}

std::optional<OpView> OpView::get(Emitter &emitter, Operation *op) {
  emitter.loc = op->getLoc();
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes())) {
    if (isTensor(type) &&
        cast<RankedTensorType>(type).getRank() > kMaxTransformedRank) {
      emitAt(op) << "has a tensor of rank "
                 << cast<RankedTensorType>(type).getRank()
                 << "; gradients, batching and sharding take at most "
                 << kMaxTransformedRank;
      return std::nullopt;
    }
  }
  SmallVector<Dims, 2> operands = getWrittenOperands(op);
  if (isa<tensor::CastOp>(op)) {
    OpView view(emitter, op, std::move(*pointwiseRule(operands)));
    for (auto [axis, size] :
         llvm::zip_equal(view.signature.axes,
                         cast<ShapedType>(op->getResultTypes()[0]).getShape()))
      axis.size.value = std::max(axis.size.value, size);
    return view;
  }
  RuleOr<Signature> signature =
      cast<SignatureOpInterface>(op).getSignature(operands);
  if (signature)
    return OpView(emitter, op, std::move(*signature));
  emitAt(op) << "needs names that the types of its operands do not write";
  return std::nullopt;
}

TensorExpr OpView::refine(TensorExpr x) const {
  Positions shape(x.getType().getShape());
  for (auto [size, index] : llvm::zip(shape, out()))
    size = std::max(size, signature.getSize(index));
  return conform(x, RankedTensorType::get(shape, x.getElement(),
                                          x.getType().getEncoding()));
}

Layout OpView::out() const {
  return llvm::map_to_vector<4>(signature.results.front(),
                                std::mem_fn(&ResultDim::index));
}

Positions OpView::getInnerDims() const {
  Positions dims;
  for (auto [dim, index] : llvm::enumerate(signature.operands.front()))
    if (index.kind == Index::Plain &&
        signature.axes[index.axis].kind != AxisKind::Parallel)
      dims.push_back(int64_t(dim));
  return dims;
}

TensorExpr OpView::countInner() const {
  Size count = 1;
  for (int64_t dim : getInnerDims())
    count = count * raw(0).getSize(dim);
  return e.number(count, operand().getElement());
}

static PositionalForm getForm(Operation *op, const Signature &signature) {
  if (auto byName = dyn_cast<ByNameOpInterface>(op))
    return byName.getPositionalForm(getWrittenOperands(op), signature);
  return {op->getName(),
          dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute()),
          op->getNumOperands()};
}

OpAttrs OpView::getClauses() const {
  OpAttrs clauses = e.clauses();
  if (DictionaryAttr attributes = getForm(op, signature).attributes)
    clauses.attributes = attributes;
  clauses.extents = op->getOperands().drop_front(numTensors);
  clauses.withIndices = op->getNumResults() > 1;
  if (cast<BuildableOpInterface>(op).getElementRule().promotion ==
      Promotion::Given)
    clauses.withResultType(getElementTypeOrSelf(op->getResult(0)));
  return clauses;
}

TensorExpr OpView::recreate(ArrayRef<Size> sizes) const {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  OpAttrs clauses = getClauses();
  clauses.extents = op->getOperands().drop_front(type.getNumDynamicDims());
  Dims names = getWrittenDims(type);
  names.insert(names.begin(), sizes.size() - names.size(), Dim());
  return e.create(op->getName().getStringRef(), sizes, type.getElementType(),
                  clauses, names);
}

TensorExprs OpView::rebuild(ArrayRef<TensorExpr> tensors,
                            const OpAttrs &clauses) const {
  std::optional<OperationName> name = getForm(op, signature).name;
  return name ? e.build(name->getStringRef(), tensors, clauses)
              : TensorExprs{tensors.front()};
}

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

Size OpView::get(const Extent &extent) const {
  return extent.operand ? Size(e, op->getOperand(*extent.operand))
                        : Size(extent.value);
}

std::optional<Size> OpView::findSize(unsigned axis) const {
  if (auto found = sizes.find(axis); found != sizes.end())
    return found->second;
  const Extent &extent = signature.axes[axis].size;
  if (extent.operand || ShapedType::isStatic(extent.value))
    return get(extent);
  // From the last, since a view checks its first operand against the others.
  for (unsigned index : llvm::reverse(llvm::seq(numTensors)))
    if (std::optional<int64_t> dim = findAxis(in(index), axis);
        dim && in(index)[*dim].kind == Index::Plain)
      return raw(index).getSize(*dim);
  return std::nullopt;
}

Size OpView::getSize(unsigned axis) const {
  if (std::optional<Size> size = findSize(axis))
    return *size;
  int64_t dim = findAxis(out(), axis).value_or(0);
  Size size = e.getSize(op->getResult(0), dim);
  if (Index index = out()[dim]; index.kind == Index::Concat)
    for (unsigned other : llvm::seq(index.axis, index.axis + index.count))
      size = size - (other == axis ? 0 : getSize(other));
  return size;
}

unsigned OpView::addAxis(Size size) {
  signature.axes.push_back({AxisKind::Parallel, {size.known}});
  setSize(signature.axes.size() - 1, size);
  return signature.axes.size() - 1;
}

constexpr int64_t kNoAxis = -1;

/// The axis of each dimension, once products are split.
static Positions listAxes(ArrayRef<Index> layout) {
  Positions axes;
  for (const Index &index : layout) {
    if (index.kind == Index::Unit)
      axes.push_back(kNoAxis);
    else
      llvm::append_range(
          axes, llvm::seq<int64_t>(index.axis, index.axis + index.count));
  }
  return axes;
}

/// The name of `axis` in the result. A split has to spell it, or else its order
/// is not checked against that of the merge.
static StringRef getGivenName(const Signature &signature, unsigned axis) {
  for (const ResultDim &dim : signature.results.front())
    if (dim.index.kind == Index::Plain && dim.index.axis == axis && dim.name)
      return dim.name.strref();
  return kWildcard;
}

TensorExpr OpView::rearrange(TensorExpr x, ArrayRef<Index> from,
                             ArrayRef<Index> to, bool broadcasts) const {
  for (int64_t dim : llvm::reverse(llvm::seq<int64_t>(from.size()))) {
    const Index &index = from[dim];
    if (index.kind != Index::Product)
      continue;
    Sizes parts;
    SmallVector<StringRef> names;
    for (unsigned axis : llvm::seq(index.axis, index.axis + index.count)) {
      parts.push_back(findSize(axis).value_or(-1));
      names.push_back(getGivenName(signature, axis));
    }
    x = parts.size() == 1 ? expand(x, dim, parts[0])
                          : unflatten(x, dim, parts, names);
  }

  Positions have = listAxes(from), want = listAxes(to);
  auto drop = [&](auto isDropped) {
    Positions dims;
    for (auto [dim, axis] : llvm::enumerate(have))
      if (isDropped(axis))
        dims.push_back(int64_t(dim));
    llvm::erase_if(have, isDropped);
    return dims;
  };
  auto isLost = [&](int64_t axis) {
    return axis != kNoAxis && !llvm::is_contained(want, axis);
  };
  auto isInPlace = [&](int64_t own, int64_t wanted) {
    return own == wanted ||
           (own == kNoAxis && !llvm::is_contained(have, wanted));
  };
  if (!llvm::equal(have, want, isInPlace)) {
    x = squeeze(x, drop([&](int64_t axis) {
                  return axis == kNoAxis ||
                         (isLost(axis) && signature.axes[axis].size.value == 1);
                }));
    x = sum(x, drop(isLost));
    x = permute(x, llvm::map_to_vector(want, [&](int64_t axis) -> int64_t {
                  const int64_t *found = llvm::find(have, axis);
                  return found == have.end() ? -1 : found - have.begin();
                }));
  }
  if (broadcasts)
    x = expand(x, llvm::map_to_vector(want, [&](int64_t axis) {
                 return axis == kNoAxis || llvm::is_contained(have, axis)
                            ? Size(-1)
                            : getSize(axis);
               }));

  for (auto [dim, index] : llvm::enumerate(to))
    if (index.kind == Index::Product)
      x = flatten(x, int64_t(dim), index.count);
  return x;
}

TensorExpr OpView::align(TensorExpr x, ArrayRef<Index> from,
                         ArrayRef<Index> to) const {
  return rearrange(x, from, to, /*broadcasts=*/false);
}

TensorExpr OpView::move(TensorExpr x, ArrayRef<Index> from,
                        ArrayRef<Index> to) const {
  return rearrange(x, from, to, /*broadcasts=*/true);
}

TensorExpr OpView::multiply(ArrayRef<Factor> factors,
                            ArrayRef<Index> to) const {
  Layout kept;
  for (int64_t axis : listAxes(to))
    if (axis != kNoAxis && llvm::any_of(factors, [&](const Factor &factor) {
          return findAxis(factor.layout, axis);
        }))
      kept.push_back(Index::plain(axis));
  return move(contract(factors, kept), kept, to);
}

bool OpView::isPlainView() const {
  auto isPlain = [&](const Index &index) {
    return index.kind == Index::Unit ||
           ((index.kind == Index::Plain || index.kind == Index::Product) &&
            signature.axes[index.axis].kind == AxisKind::Parallel);
  };
  if (op->hasTrait<StopsGradient>())
    return false;
  // A reshape to or from rank 0 has its other axes on one side only.
  return (op->hasTrait<IsView>() || isa<tensor::CastOp>(op)) &&
         llvm::all_of(in(), isPlain) && llvm::all_of(out(), isPlain);
}

TensorExpr OpView::replayView(TensorExpr x, ArrayRef<Index> outer) const {
  Layout from(outer), to(outer);
  Sizes checked(outer.size(), -1);
  for (const Index &index : in()) {
    auto isThere = [&](ArrayRef<Index> other) {
      return findAxis(other, index.axis);
    };
    bool isGiven =
        index.kind == Index::Plain &&
        (signature.axes[index.axis].size.operand ||
         ShapedType::isStatic(signature.axes[index.axis].size.value) ||
         llvm::any_of(llvm::drop_begin(signature.operands), isThere));
    checked.push_back(isGiven ? getSize(index.axis) : -1);
  }
  from.append(in());
  to.append(out());
  return move(expand(x, checked), from, to);
}
