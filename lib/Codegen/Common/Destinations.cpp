// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Chooses the tensor that each linalg op writes into.

#include "Fusion.h"
#include "Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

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

static void overwriteDyingInput(GenericOp op) {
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
        maps[number] != maps.back() || !isLastUse(*input))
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

struct AssignDestinationsPass : CodegenPass<AssignDestinationsPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AssignDestinationsPass)
  static constexpr StringLiteral kName = "named-assign-destinations";

  void runOnOperation() override {
    getOperation().walk(overwriteDyingInput);
    getOperation().walk(unshareInits);
  }
};

} // namespace

std::unique_ptr<Pass> named::createAssignDestinationsPass() {
  return std::make_unique<AssignDestinationsPass>();
}
