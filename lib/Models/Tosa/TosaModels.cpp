// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The signatures of TOSA ops.

#include "named/Models/Tosa/TosaModels.h"

#include "named/Analysis/ExternalModels.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

/// Operands from `Count` on are shifts, zero points or tables.
template <unsigned Count>
static void describePointwise(Operation *op, LoopSignature &loops) {
  for (unsigned operand : llvm::seq(std::min(Count, op->getNumOperands())))
    loops.putAll(operand);
  loops.putAll(loops.result());
  loops.computation = getElementwiseComputation(op);
  if (Count > 1)
    loops.allowBroadcasting();
}

/// The dimension stays, at size 1.
template <typename Op>
static void describeReduction(Op op, LoopSignature &loops) {
  describeElementwise(op, loops);
  if (std::is_same_v<Op, tosa::ReduceSumOp>)
    loops.computation = Computation::Sum;
  loops.put(loops.result(), op.getAxis(), op.getAxis(), LoopSignature::Part);
  loops.setKind(op.getAxis(), AxisKind::Reduced);
}

static void describeArgMax(tosa::ArgMaxOp op, LoopSignature &loops) {
  loops.putAll(0);
  for (unsigned dim : llvm::seq(loops.getRank(loops.result())))
    loops.put(loops.result(), dim, dim + (dim >= op.getAxis()));
  loops.setKind(op.getAxis(), AxisKind::Reduced);
}

static void describeConcat(tosa::ConcatOp op, LoopSignature &loops) {
  loops.concatenate(op.getAxis());
}

static void describeTranspose(tosa::TransposeOp op, LoopSignature &loops) {
  loops.permute(llvm::to_vector_of<int64_t>(op.getPerms()));
}

static void describeReverse(tosa::ReverseOp op, LoopSignature &loops) {
  describeResizing(op, loops);
  loops.computation = Computation::Mix;
  loops.setKind(op.getAxis(), AxisKind::Whole);
}

/// Repeating a size of 1 is a broadcast.
static void describeTile(tosa::TileOp op, LoopSignature &loops) {
  describeSlice(op, loops);
  for (auto [dim, size] : llvm::enumerate(loops.getShape(0)))
    if (size == 1 && dim < loops.getRank(loops.result()))
      loops.put(loops.result(), int64_t(dim), dim);
}

template <const StringLiteral &Letters, Computation What = Computation::Other>
static void describeLayout(Operation *, LoopSignature &loops) {
  loops.computation = What;
  loops.putLetters(Letters);
  loops.allowBroadcasting();
}

constexpr StringLiteral kMatmul = "nhc,ncw->nhw";
constexpr StringLiteral kConv2D = "nHWc,f__c,f->nhwf";
constexpr StringLiteral kConv3D = "nDHWc,f___c,f->ndhwf";
constexpr StringLiteral kPool = "nHWc->nhwc";
constexpr StringLiteral kGather = "n_c,nw->nwc";
constexpr StringLiteral kScatter = "nkc,nw,nwc->nkc";

static void describeGather(tosa::GatherOp op, LoopSignature &loops) {
  describeLayout<kGather>(op, loops);
  loops.addLookup({/*table=*/0, /*dim=*/1, /*indices=*/{1}});
}

/// The result has a channel for each channel and multiplier.
static void describeDepthwise(tosa::DepthwiseConv2DOp op,
                              LoopSignature &loops) {
  ArrayRef<int64_t> weight = loops.getShape(1);
  loops.putLetters(!weight.empty() && weight.back() == 1 ? "nHWc,__c_,c->nhwc"
                                                         : "nHWc,__c_,f->nhwf");
  loops.setKind('c' - 'a', AxisKind::Parallel);
  loops.allowBroadcasting();
}

namespace {
struct TosaRules final : DialectRules {
  using DialectRules::DialectRules;

  bool describe(Operation *op, LoopSignature &loops) const final {
    if (!isa<tosa::FFT2dOp, tosa::RFFT2dOp>(op))
      return false;
    for (unsigned tensor : llvm::seq(loops.getNumTensors()))
      loops.putAll(tensor, tensor < loops.result() ? LoopSignature::Exact
                                                   : LoopSignature::Part);
    for (unsigned loop : {1, 2})
      loops.setKind(loop, AxisKind::Whole);
    loops.computation = Computation::Mix;
    loops.isTyped = false;
    return true;
  }

  void forEachEdge(Operation *op,
                   function_ref<void(OpOperand &, Value)> visit) const final {
    if (isa<tosa::WhileOp>(op))
      forEachLoopEdge(op, visit);
    else if (isa<tosa::IfOp>(op))
      forEachBranchEdge(op, visit);
  }
};
} // namespace

void named::registerTosaModels(DialectRegistry &registry) {
  using namespace tosa;
  registry.addExtension(+[](MLIRContext *context, TosaDialect *dialect) {
    attach<describePointwise<1>, tosa::CastOp, IdentityOp, NegateOp, RescaleOp,
           TableOp>(context);
    attach<describePointwise<2>, MulOp>(context);
    for (RegisteredOperationName name : getUndescribedOps(dialect))
      if (name.hasTrait<OpTrait::tosa::TosaElementwiseOperator>())
        attach<describePointwise<3>>(name);

    dialect->addInterfaces<TosaRules>();
    attach<describeResizing, PadOp, ResizeOp>(context);
    attach<describeSlice, SliceOp>(context);
    attach<describeReshape, ReshapeOp>(context);
    attach<describeLayout<kMatmul, Computation::Contract>, MatMulOp>(context);
    attach<describeLayout<kConv2D, Computation::Contract>, Conv2DOp,
           TransposeConv2DOp>(context);
    attach<describeLayout<kConv3D, Computation::Contract>, Conv3DOp>(context);
    attach<describeLayout<kPool>, AvgPool2dOp, MaxPool2dOp>(context);
    attach<describeLayout<kScatter>, ScatterOp>(context);
    attachEach<describeReduction<ReduceAllOp>, describeReduction<ReduceAnyOp>,
               describeReduction<ReduceMaxOp>, describeReduction<ReduceMinOp>,
               describeReduction<ReduceProductOp>,
               describeReduction<ReduceSumOp>, describeArgMax, describeConcat,
               describeDepthwise, describeGather, describeReverse, describeTile,
               describeTranspose>(context);
  });
}
