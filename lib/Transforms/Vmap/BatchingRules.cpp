// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "BatchingRules.h"

#include "named/Dialect/Named/IR/ContractionOps.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/NamingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

using namespace mlir;
using namespace mlir::named;

using Result = FailureOr<Terms>;

TensorExpr BatchedOp::getBatch(unsigned operand) const {
  return batches[operand] ? batches[operand]
                          : expand(unsqueeze(raw(operand), 0), 0, count);
}

static Result decomposeFirst(BatchedOp &) { return Terms(); }

/// For an op that lines its operands up from the right. With `leads`, operand 0
/// alone gives the result's sizes.
static Result stretch(BatchedOp &l, bool leads) {
  int64_t rank = 0;
  for (unsigned index : llvm::seq(l.getNumTensors()))
    rank = std::max(rank, l.raw(index).getRank());
  Terms operands;
  for (unsigned index : llvm::seq(l.getNumTensors())) {
    TensorExpr own = l.raw(index);
    operands.push_back(
        l.batches[index] || (leads && index == 0)
            ? unsqueeze(l.getBatch(index), 1, rank - own.getRank())
            : own);
  }
  return l.again(operands, l.getClauses());
}

/// Moves on by one each position in operand 0, which is the first of a pair.
static Attribute shiftEntry(Attribute entry) {
  if (auto position = dyn_cast<IntegerAttr>(entry))
    return IntegerAttr::get(position.getType(), position.getInt() + 1);
  auto pair = cast<ArrayAttr>(entry);
  return ArrayAttr::get(entry.getContext(), {shiftEntry(pair[0]), pair[1]});
}

/// Lists of positions are the only arrays of attributes in a positional form.
static OpAttrs shiftClauses(const BatchedOp &l) {
  OpAttrs own = l.getClauses(), shifted = own;
  for (NamedAttribute clause : own.attributes) {
    if (auto list = dyn_cast<ArrayAttr>(clause.getValue()))
      shifted.set(clause.getName(), own.builder.getArrayAttr(
                                        llvm::map_to_vector(list, shiftEntry)));
    else if (clause.getName() == "dim")
      shifted.set("dim", shiftEntry(clause.getValue()));
  }
  if (!own.attributes.get("dims") &&
      llvm::is_contained(l.op->getName().getAttributeNames(), "dims"))
    shifted.dims(listPositions(l.raw(0).getRank(), 1));
  return shifted;
}

/// For an op whose clauses hold positions. The operands for which `joins` holds
/// get the batch; the others are parameters, and must be shared.
static Result shift(BatchedOp &l, const OpAttrs &clauses,
                    function_ref<bool(unsigned)> joins) {
  for (unsigned index : llvm::seq(l.getNumTensors()))
    if (l.batches[index] && !joins(index))
      return Terms();
  Terms operands;
  for (unsigned index : llvm::seq(l.getNumTensors()))
    operands.push_back(joins(index) ? l.getBatch(index) : l.raw(index));
  // Position 0 of a scalar has become position 1 of a vector.
  auto dims = dyn_cast_if_present<ArrayAttr>(clauses.attributes.get("dims"));
  if (l.raw(0).getRank() != 0 || !dims || dims.empty())
    return l.again(operands, clauses);
  operands[0] = unsqueeze(operands[0], 1);
  return llvm::map_to_vector<4>(l.again(operands, clauses), [](TensorExpr x) {
    return x.getRank() > 1 ? select(x, 1, 0) : x;
  });
}

static Result shiftFirst(BatchedOp &l) {
  return shift(l, shiftClauses(l), [](unsigned index) { return index == 0; });
}

static Result shiftAll(BatchedOp &l) {
  return shift(l, shiftClauses(l), [](unsigned) { return true; });
}

static Result multiply(BatchedOp &l) {
  Index outer = Index::plain(l.addAxis(l.count));
  auto extend = [&](Layout layout) {
    layout.insert(layout.begin(), outer);
    return layout;
  };
  SmallVector<Factor> factors;
  for (auto [index, batch] : llvm::enumerate(l.batches))
    factors.push_back(batch ? Factor{batch, extend(l.in(index))}
                            : Factor{l.raw(index), l.in(index)});
  return Terms{l.multiply(factors, extend(l.out()))};
}

static Result draw(BatchedOp &l) {
  Sizes sizes{l.count};
  for (const Index &index : l.out())
    sizes.push_back(l.getSize(index.axis));
  return Terms{l.createAgain(sizes)};
}

/// Only an alignment marks the dimensions that it inserts, for later checks.
static Result view(BatchedOp &l) {
  ArrayRef<ResultDim> dims = l.signature.results.front();
  TensorExpr batch = l.getBatch(0);
  StringAttr own = getWrittenDims(batch.getType()).front().name;
  if (llvm::none_of(dims, std::mem_fn(&ResultDim::isPlaceholder)) ||
      llvm::any_of(dims, [&](const ResultDim &dim) {
        return !dim.name || dim.name == own;
      }))
    return Terms{l.replayView(batch, Index::plain(l.addAxis(l.count)))};
  OpAttrs clauses = l.e.clauses();
  SmallVector<Attribute> names{clauses.builder.getStringAttr(kEllipsis)};
  for (const ResultDim &dim : dims)
    names.push_back(dim.name);
  return Terms{applyWith<AlignToOp>(
      clauses.set("names", clauses.builder.getArrayAttr(names)), batch)};
}

static Result reshapeEach(BatchedOp &l) {
  Sizes sizes{l.count};
  for (const Index &index : l.out())
    sizes.push_back(l.findSize(index.axis).value_or(-1));
  // An empty batch leaves nothing to infer a size from, but an example does.
  TensorExpr x = l.getBatch(0);
  x = flatten(x, 1, x.getRank() - 1);
  return Terms{unflatten(sizes.size() > 1 ? x : expand(x, 1, 1), 1,
                         ArrayRef(sizes).drop_front())};
}

static Result lookup(BatchedOp &l) {
  if (l.batches[0])
    return shiftFirst(l);
  // Each example counts the uses in its own index.
  if (cast<LookupOp>(l.op).getScaleGradByFreq())
    return Terms();
  return Terms{
      moveDim(l.again({l.raw(0), l.batches[1]}), l.getInnerDims()[0], 0)};
}

static Result gather(BatchedOp &l) {
  OpAttrs clauses = shiftClauses(l);
  if (auto listed =
          dyn_cast_if_present<ArrayAttr>(clauses.attributes.get("batch"))) {
    SmallVector<Attribute> entries{clauses.builder.getI64IntegerAttr(0)};
    llvm::append_range(entries, listed);
    clauses.set("batch", clauses.builder.getArrayAttr(entries));
  }
  return shift(l, clauses, [](unsigned) { return true; });
}

template <typename Op>
static bool combines(const BatchedOp &l) {
  auto op = cast<Op>(l.op);
  return op.getMean() || op.getSum();
}

namespace {
/// The ops for which neither `stretch` nor `shiftFirst` is right as it is.
struct Exceptions : OpTable<Result (*)(BatchedOp &)> {
  Exceptions();
};
} // namespace

Exceptions::Exceptions() {
  add<ContractOp, EinsumOp, MatmulOp, TensordotOp>(multiply);
  add<AddmmOp, LinspaceOp, MaskedFillOp>(decomposeFirst);
  add<AssignOp, CatOp, ScatterAddOp, StackOp>(shiftAll);
  add<RandOp, RandnOp>(draw);
  add<ReshapeOp>(reshapeEach);
  add<LookupOp>(lookup);
  add<GatherOp>(gather);
  add<AttentionOp>([](BatchedOp &l) { return stretch(l, /*leads=*/true); });
  add<IndexAddOp>([](BatchedOp &l) {
    return shift(l, shiftClauses(l), [](unsigned index) { return index != 1; });
  });
  add<RollOp>([](BatchedOp &l) {
    return cast<RollOp>(l.op).getDims() ? shiftFirst(l) : Terms();
  });
  add<MseLossOp>([](BatchedOp &l) {
    return combines<MseLossOp>(l) ? Terms() : stretch(l, /*leads=*/false);
  });
  add<CrossEntropyOp>([](BatchedOp &l) {
    return combines<CrossEntropyOp>(l)
               ? Terms()
               : shift(l, shiftClauses(l),
                       [](unsigned index) { return index < 2; });
  });
  add<MaskedSelectOp>([](BatchedOp &l) -> Result {
    if (!l.batches[1])
      return Terms();
    return emitAt(l.op) << "cannot be batched over its mask, since each "
                           "example's result would have another size";
  });
}

FailureOr<Terms> named::liftOp(BatchedOp &l) {
  static const Exceptions exceptions;
  if (const auto *rule = exceptions.find(l.op->getName()))
    return (*rule)(l);
  if (l.isPlainView())
    return view(l);
  if (isa<ByNameOpInterface>(l.op))
    return shiftFirst(l);
  return stretch(l, /*leads=*/l.op->hasTrait<IsRandom>());
}
