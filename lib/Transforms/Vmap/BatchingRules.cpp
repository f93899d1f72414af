// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "BatchingRules.h"

#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/NamingOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

using namespace mlir;
using namespace mlir::named;

using Result = FailureOr<TensorExprs>;

TensorExpr BatchedOp::getBatch(unsigned operand) const {
  return batches[operand] ? batches[operand]
                          : expand(unsqueeze(raw(operand), 0), 0, count);
}

TransformRule BatchedOp::getRule() const {
  return cast<BuildableOpInterface>(op).getTransformRule();
}

bool BatchedOp::needsBatch(unsigned operand) const {
  // Only the last of the tensor operands can be variadic.
  unsigned numGroups =
      cast<BuildableOpInterface>(op).getElementRule().operands.size();
  return llvm::is_contained(getRule().batchedOperands,
                            std::min(operand, numGroups - 1));
}

//===----------------------------------------------------------------------===//
// The rules that ops choose in ODS
//===----------------------------------------------------------------------===//

static Result broadcast(BatchedOp &b) {
  int64_t rank = 0;
  for (unsigned index : llvm::seq(b.getNumTensors()))
    rank = std::max(rank, b.raw(index).getRank());
  TensorExprs operands;
  for (unsigned index : llvm::seq(b.getNumTensors())) {
    TensorExpr own = b.raw(index);
    operands.push_back(
        b.batches[index] || b.needsBatch(index)
            ? unsqueeze(b.getBatch(index), 1, rank - own.getRank())
            : own);
  }
  return b.rebuild(operands, b.getClauses());
}

static Attribute shiftPosition(Attribute entry) {
  auto position = cast<IntegerAttr>(entry);
  return IntegerAttr::get(position.getType(), position.getInt() + 1);
}

static Attribute shiftPair(Attribute entry) {
  auto pair = cast<ArrayAttr>(entry);
  return ArrayAttr::get(entry.getContext(), {shiftPosition(pair[0]), pair[1]});
}

/// The op's attributes, with 1 added to each position in operand 0.
static OpAttrs shiftAttrs(const BatchedOp &b) {
  OpAttrs attrs = b.getClauses();
  auto shiftAll = [&](StringRef name, Attribute (*shiftOne)(Attribute)) {
    Attribute value = attrs.attributes.get(name);
    if (auto list = dyn_cast_if_present<ArrayAttr>(value))
      attrs.set(name, attrs.builder.getArrayAttr(
                          llvm::map_to_vector(list, shiftOne)));
    else if (value)
      attrs.set(name, shiftOne(value));
  };
  TransformRule rule = b.getRule();
  for (StringRef name : rule.dimAttrs)
    shiftAll(name, shiftPosition);
  for (StringRef name : rule.pairAttrs)
    shiftAll(name, shiftPair);
  if (!rule.dimAttrs.empty() && !attrs.attributes.get(rule.dimAttrs.front()))
    attrs.dims(listPositions(b.raw(0).getRank(), 1), rule.dimAttrs.front());
  return attrs;
}

static Result shift(BatchedOp &b, const OpAttrs &attrs) {
  for (unsigned index : llvm::seq(b.getNumTensors()))
    if (b.batches[index] && !b.needsBatch(index))
      return TensorExprs();
  TensorExprs operands;
  for (unsigned index : llvm::seq(b.getNumTensors()))
    operands.push_back(b.needsBatch(index) ? b.getBatch(index) : b.raw(index));
  auto listsDims = [&](StringRef name) {
    auto list = dyn_cast_if_present<ArrayAttr>(attrs.attributes.get(name));
    return list && !list.empty();
  };
  if (b.raw(0).getRank() != 0 || llvm::none_of(b.getRule().dimAttrs, listsDims))
    return b.rebuild(operands, attrs);
  // Position 0 of a scalar has become position 1 of a vector.
  operands[0] = unsqueeze(operands[0], 1);
  return llvm::map_to_vector<4>(b.rebuild(operands, attrs), [](TensorExpr x) {
    return x.getRank() > 1 ? select(x, 1, 0) : x;
  });
}

static Result shift(BatchedOp &b) { return shift(b, shiftAttrs(b)); }

static Result contract(BatchedOp &b) {
  Index outer = Index::plain(b.addAxis(b.count));
  auto extend = [&](Layout layout) {
    layout.insert(layout.begin(), outer);
    return layout;
  };
  SmallVector<Factor> factors;
  for (auto [index, batch] : llvm::enumerate(b.batches))
    factors.push_back(batch ? Factor{batch, extend(b.in(index))}
                            : Factor{b.raw(index), b.in(index)});
  return TensorExprs{b.multiply(factors, extend(b.out()))};
}

static Result create(BatchedOp &b) {
  Sizes sizes{b.count};
  for (const Index &index : b.out())
    sizes.push_back(b.getSize(index.axis));
  return TensorExprs{b.recreate(sizes)};
}

/// A view that inserts placeholders stays an `align_to`, since only that marks
/// them for later checks.
static Result view(BatchedOp &b) {
  ArrayRef<ResultDim> dims = b.signature.results.front();
  TensorExpr batch = b.getBatch(0);
  StringAttr own = getWrittenDims(batch.getType()).front().name;
  if (llvm::none_of(dims, std::mem_fn(&ResultDim::isPlaceholder)) ||
      llvm::any_of(dims, [&](const ResultDim &dim) {
        return !dim.name || dim.name == own;
      }))
    return TensorExprs{b.replayView(batch, Index::plain(b.addAxis(b.count)))};
  OpAttrs attrs = b.e.clauses();
  SmallVector<Attribute> names{attrs.builder.getStringAttr(kEllipsis)};
  for (const ResultDim &dim : dims)
    names.push_back(dim.name);
  return TensorExprs{applyWith<AlignToOp>(
      attrs.set("names", attrs.builder.getArrayAttr(names)), batch)};
}

//===----------------------------------------------------------------------===//
// Ops with a rule of their own
//===----------------------------------------------------------------------===//

static Result reshapeEach(BatchedOp &b) {
  Sizes sizes{b.count};
  for (const Index &index : b.out())
    sizes.push_back(b.findSize(index.axis).value_or(-1));
  // An empty batch leaves nothing to infer a size from, but an example does.
  TensorExpr x = b.getBatch(0);
  x = flatten(x, 1, x.getRank() - 1);
  return TensorExprs{unflatten(sizes.size() > 1 ? x : expand(x, 1, 1), 1,
                               ArrayRef(sizes).drop_front())};
}

static Result lookup(BatchedOp &b) {
  if (b.batches[0])
    return shift(b);
  // Each example counts the uses in its own index.
  if (cast<LookupOp>(b.op).getScaleGradByFreq())
    return TensorExprs();
  return TensorExprs{
      moveDim(b.rebuild({b.raw(0), b.batches[1]}), b.getInnerDims()[0], 0)};
}

static Result gather(BatchedOp &b) {
  OpAttrs attrs = shiftAttrs(b);
  if (auto listed =
          dyn_cast_if_present<ArrayAttr>(attrs.attributes.get("batch"))) {
    SmallVector<Attribute> entries{attrs.builder.getI64IntegerAttr(0)};
    llvm::append_range(entries, listed);
    attrs.set("batch", attrs.builder.getArrayAttr(entries));
  }
  return shift(b, attrs);
}

/// Without dims, the op flattens each example first.
static Result roll(BatchedOp &b) {
  return cast<RollOp>(b.op).getDims() ? shift(b) : TensorExprs();
}

static Result crossEntropy(BatchedOp &b) {
  auto op = cast<CrossEntropyOp>(b.op);
  return op.getMean() || op.getSum() ? TensorExprs() : shift(b);
}

/// For an op whose last tensor gives the size of its result.
static Result counted(BatchedOp &b) {
  if (!b.batches.back())
    return TensorExprs();
  return emitAt(b.op)
         << "cannot be batched over its "
         << (b.batches.size() > 1 ? "mask" : "input")
         << ", since each example's result would have another size";
}

FailureOr<TensorExprs> named::batchOp(BatchedOp &b) {
  static const auto ownRules = [] {
    OpTable<Result (*)(BatchedOp &)> table;
    table.add<CrossEntropyOp>(crossEntropy);
    table.add<GatherOp>(gather);
    table.add<LookupOp>(lookup);
    table.add<MaskedSelectOp, NonzeroOp>(counted);
    table.add<ReshapeOp>(reshapeEach);
    table.add<RollOp>(roll);
    return table;
  }();
  if (const auto *rule = ownRules.find(b.op->getName()))
    return (*rule)(b);
  if (b.isPlainView())
    return view(b);
  switch (b.getRule().batching) {
  case Batching::Decompose:
    return TensorExprs();
  case Batching::Broadcast:
    return broadcast(b);
  case Batching::Shift:
    return shift(b);
  case Batching::Contraction:
    return contract(b);
  case Batching::Creation:
    return create(b);
  }
  llvm_unreachable("unknown kind of batching");
}
