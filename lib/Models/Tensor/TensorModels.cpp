// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The signatures of tensor ops.

#include "named/Models/Tensor/TensorModels.h"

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
  Computation getComputation(Operation *) const { return Computation::Move; }
};
} // namespace

/// Puts the dimensions of `slice` on the loops of those that it is cut from. A
/// slice may leave out sizes of 1; one that it keeps is on no loop if another
/// might as well be meant.
static void putSlice(LoopSignature &loops, unsigned slice,
                     ArrayRef<int64_t> sizes, LoopSignature::Use use) {
  ArrayRef<int64_t> shape = loops.getShape(slice);
  auto isUnit = [](int64_t size) { return size == 1; };
  for (size_t dim = 0, from = 0; dim < shape.size() && from < sizes.size();) {
    size_t kept = shape.drop_front(dim).take_while(isUnit).size();
    size_t all = sizes.drop_front(from).take_while(isUnit).size();
    size_t count = std::max<size_t>(kept, all == 0);
    if (kept == all)
      for (size_t offset : llvm::seq(count))
        loops.put(slice, int64_t(dim + offset), from + offset, use);
    dim += count;
    from += std::max(all, count);
  }
}

static void describeExtractSlice(tensor::ExtractSliceOp op,
                                 LoopSignature &loops) {
  loops.putAll(0, LoopSignature::Part);
  putSlice(loops, loops.result(), op.getStaticSizes(), LoopSignature::Part);
  loops.computation = Computation::Move;
}

static void describeInsert(Operation *op, LoopSignature &loops) {
  loops.putAll(1);
  if (op->getNumResults())
    loops.putAll(loops.result());
  for (unsigned dim : llvm::seq(loops.getRank(1)))
    loops.setKind(dim, AxisKind::Whole);
}

static void describeDim(tensor::DimOp op, LoopSignature &loops) {
  loops.computation = Computation::Size;
  if (std::optional<int64_t> dim = op.getConstantIndex())
    loops.sizeSource = *dim;
}

static void describeInsertSlice(OffsetSizeAndStrideOpInterface op,
                                LoopSignature &loops) {
  describeInsert(op, loops);
  putSlice(loops, 0, op.getStaticSizes(), LoopSignature::Update);
}

static void describeConcat(tensor::ConcatOp op, LoopSignature &loops) {
  loops.concatenate(int64_t(op.getDim()));
}

template <typename Op>
static void describeGroups(Op op, LoopSignature &loops) {
  unsigned merged = loops.result(), split = 0;
  if (std::is_same_v<Op, tensor::ExpandShapeOp>) {
    std::swap(merged, split);
    loops.sizeSource = 1;
  }
  loops.computation = Computation::Move;
  loops.putAll(split);
  for (auto [dim, group] : llvm::enumerate(op.getReassociationIndices()))
    loops.putProduct({merged, unsigned(dim), unsigned(group.front()),
                      unsigned(group.size())});
}

/// Puts the dimensions of `points`, which are those of the `indices` less the
/// last, then those of `whole` less, or with a size 1 for, the `indexed` ones.
static void putPoints(LoopSignature &loops, unsigned points, unsigned whole,
                      unsigned indices, ArrayRef<int64_t> indexed) {
  unsigned rank = loops.getRank(whole), next = 0;
  loops.putAll(whole, LoopSignature::Part);
  for (; next + 1 < loops.getRank(indices); ++next)
    for (unsigned tensor : {indices, points})
      loops.put(tensor, next, rank + next, LoopSignature::Part);
  bool keepsAll = loops.getRank(points) == next + rank;
  for (unsigned dim : llvm::seq(rank))
    if (keepsAll || !llvm::is_contained(indexed, dim))
      loops.put(points, next++, dim, LoopSignature::Part);
}

static void describeGather(tensor::GatherOp op, LoopSignature &loops) {
  putPoints(loops, loops.result(), 0, 1, op.getGatherDims());
}

static void describeScatter(tensor::ScatterOp op, LoopSignature &loops) {
  putPoints(loops, 0, 1, 2, op.getScatterDims());
  describeInsert(op, loops);
}

void named::registerTensorModels(DialectRegistry &registry) {
  using namespace tensor;
  registry.addExtension(+[](MLIRContext *context, TensorDialect *) {
    CastOp::attachInterface<CastModel>(*context);
    attach<describeElementwise, BitcastOp>(context);
    attach<describeQuery, ExtractOp, RankOp>(context);
    attach<describeInsert, InsertOp>(context);
    attach<describeInsertSlice, InsertSliceOp, ParallelInsertSliceOp>(context);
    attach<describeResizing, PadOp>(context);
    attach<describeReshape, ReshapeOp>(context);
    attachEach<describeDim, describeExtractSlice, describeConcat,
               describeGather, describeScatter, describeGroups<CollapseShapeOp>,
               describeGroups<ExpandShapeOp>>(context);
  });
}
