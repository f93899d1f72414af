// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The signatures of tensor ops.

#include "named/Analysis/ExternalModels.h"

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/Rules.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

namespace {
struct CastModel
    : SignatureOpInterface::ExternalModel<CastModel, tensor::CastOp> {
  RuleOr<Signature> getSignature(Operation *op, ArrayRef<Dims> operands) const {
    return retypeRule(operands, getWrittenDims(op->getResult(0).getType()));
  }
};
} // namespace

/// Puts the dimensions of `slice` on the loops of those that it is cut from. A
/// slice may leave out sizes of 1; one that it keeps is on no loop if another
/// might as well be meant.
static void putSlice(Indexing &indexing, unsigned slice,
                     ArrayRef<int64_t> sizes) {
  ArrayRef<int64_t> shape = indexing.getShape(slice);
  auto isUnit = [](int64_t size) { return size == 1; };
  for (size_t dim = 0, from = 0; dim < shape.size() && from < sizes.size();) {
    size_t kept = shape.drop_front(dim).take_while(isUnit).size();
    size_t all = sizes.drop_front(from).take_while(isUnit).size();
    size_t count = std::max<size_t>(kept, all == 0);
    if (kept == all)
      for (size_t offset : llvm::seq(count))
        indexing.put(slice, int64_t(dim + offset), from + offset,
                     Indexing::Part);
    dim += count;
    from += std::max(all, count);
  }
}

static void describeExtractSlice(tensor::ExtractSliceOp op,
                                 Indexing &indexing) {
  indexing.putAll(0, Indexing::Part);
  putSlice(indexing, indexing.result(), op.getStaticSizes());
}

static void describeInsert(Operation *op, Indexing &indexing) {
  indexing.putAll(1);
  if (op->getNumResults())
    indexing.putAll(indexing.result());
}

static void describeInsertSlice(OffsetSizeAndStrideOpInterface op,
                                Indexing &indexing) {
  describeInsert(op, indexing);
  putSlice(indexing, 0, op.getStaticSizes());
}

static void describeConcat(tensor::ConcatOp op, Indexing &indexing) {
  indexing.concatenate(int64_t(op.getDim()));
}

/// A group keeps a name if just one of its dimensions has points.
template <typename Op>
static void describeGroups(Op op, Indexing &indexing) {
  unsigned merged = indexing.result(), split = 0;
  if (std::is_same_v<Op, tensor::ExpandShapeOp>)
    std::swap(merged, split);
  for (auto [dim, group] : llvm::enumerate(op.getReassociationIndices())) {
    ReassociationIndices kept = group;
    if (kept.size() > 1)
      llvm::erase_if(kept, [&](int64_t member) {
        return indexing.getShape(split)[member] == 1;
      });
    if (kept.size() != 1)
      continue;
    indexing.put(split, kept.front(), dim);
    indexing.put(merged, int64_t(dim), dim);
  }
}

/// Puts the dimensions of `points`, which are those of the `indices` less the
/// last, then those of `whole` less, or with a size 1 for, the `indexed` ones.
static void putPoints(Indexing &indexing, unsigned points, unsigned whole,
                      unsigned indices, ArrayRef<int64_t> indexed) {
  unsigned rank = indexing.getRank(whole), next = 0;
  indexing.putAll(whole, Indexing::Part);
  for (; next + 1 < indexing.getRank(indices); ++next)
    for (unsigned tensor : {indices, points})
      indexing.put(tensor, next, rank + next, Indexing::Part);
  bool keepsAll = indexing.getRank(points) == next + rank;
  for (unsigned dim : llvm::seq(rank))
    if (keepsAll || !llvm::is_contained(indexed, dim))
      indexing.put(points, next++, dim, Indexing::Part);
}

static void describeGather(tensor::GatherOp op, Indexing &indexing) {
  putPoints(indexing, indexing.result(), 0, 1, op.getGatherDims());
}

static void describeScatter(tensor::ScatterOp op, Indexing &indexing) {
  putPoints(indexing, 0, 1, 2, op.getScatterDims());
  describeInsert(op, indexing);
}

void named::detail::registerTensorModels(DialectRegistry &registry) {
  using namespace tensor;
  registry.addExtension(+[](MLIRContext *context, TensorDialect *) {
    CastOp::attachInterface<CastModel>(*context);
    attach<describeElementwise, BitcastOp>(context);
    attach<describeQuery, DimOp, ExtractOp, RankOp>(context);
    attach<describeInsert, InsertOp>(context);
    attach<describeInsertSlice, InsertSliceOp, ParallelInsertSliceOp>(context);
    attach<describeResizing, PadOp>(context);
    attach<describeReshape, ReshapeOp>(context);
    attachEach<describeExtractSlice, describeConcat, describeGather,
               describeScatter, describeGroups<CollapseShapeOp>,
               describeGroups<ExpandShapeOp>>(context);
  });
}
