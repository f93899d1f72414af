// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Chooses the tensor that each linalg op writes into.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::named {
#define GEN_PASS_DEF_ASSIGNDESTINATIONSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using linalg::GenericOp;
using linalg::LinalgOp;

/// Keeps the search for a tensor's last reader from becoming quadratic.
constexpr unsigned kMaxReaders = 16;

/// Whether `input` is a temporary that only earlier linalg ops also read.
static bool isLastUse(OpOperand &input) {
  Operation *op = input.getOwner();
  auto producer = input.get().getDefiningOp<LinalgOp>();
  if (!producer || producer->getBlock() != op->getBlock() ||
      input.get().hasNUsesOrMore(kMaxReaders))
    return false;
  return llvm::all_of(input.get().getUses(), [&](OpOperand &use) {
    auto reader = dyn_cast<LinalgOp>(use.getOwner());
    return &use == &input || (reader && reader.isDpsInput(&use) &&
                              reader->getBlock() == op->getBlock() &&
                              reader->isBeforeInBlock(op));
  });
}

/// Whether a pointwise op makes `value` in new memory, and some op reduces its
/// last dim. A kernel that runs by rows then holds just one.
static bool isRowTemporary(Value value) {
  auto producer = value.getDefiningOp<GenericOp>();
  return producer && producer.getNumReductionLoops() == 0 &&
         producer.getDpsInits()[0].getDefiningOp<tensor::EmptyOp>() &&
         llvm::any_of(value.getUses(), [](OpOperand &use) {
           auto reader = cast<LinalgOp>(use.getOwner());
           AffineMap map = reader.getMatchingIndexingMap(&use);
           AffineMap result = reader.getIndexingMapsArray().back();
           auto isKept = [&](AffineExpr dim) {
             return llvm::is_contained(result.getResults(), dim);
           };
           return map.getNumResults() > 1 && isKept(map.getResults().front()) &&
                  !isKept(map.getResults().back());
         });
}

static void overwriteDyingInput(GenericOp op, bool keepRows) {
  if (!op.hasPureTensorSemantics() || op.getNumResults() != 1 ||
      op.getNumReductionLoops() != 0)
    return;
  OpOperand *init = op.getDpsInitOperand(0);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  BlockArgument current = op.getMatchingBlockArgument(init);
  if (!current.use_empty() || !maps.back().isPermutation() ||
      !init->get().getDefiningOp<tensor::EmptyOp>())
    return;
  for (OpOperand *input : op.getDpsInputOperands()) {
    unsigned number = input->getOperandNumber();
    if (input->get().getType() != init->get().getType() ||
        maps[number] != maps.back() || !isLastUse(*input) ||
        (keepRows && isRowTemporary(input->get())))
      continue;
    init->set(input->get());
    op.getMatchingBlockArgument(input).replaceAllUsesWith(current);
    op.getBody()->eraseArgument(number);
    op.getInputsMutable().erase(number);
    maps.erase(&maps[number]);
    op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
    return;
  }
}

static void unshareInits(LinalgOp op) {
  for (OpOperand &init : op.getDpsInitsMutable()) {
    Operation *source = init.get().getDefiningOp();
    if (!isa_and_nonnull<tensor::EmptyOp, linalg::FillOp>(source))
      continue;
    Operation *own = OpBuilder(op).clone(*source);
    init.set(own->getResult(0));
    if (source->use_empty())
      source->erase();
    if (auto fill = dyn_cast<LinalgOp>(own))
      unshareInits(fill);
  }
}

namespace {

struct AssignDestinationsPass
    : named::impl::AssignDestinationsPassBase<AssignDestinationsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk(
        [&](GenericOp op) { overwriteDyingInput(op, keepRows); });
    getOperation().walk(unshareInits);
  }
};

} // namespace
