// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SignatureModels.h"

#include "named/Analysis/NameAnalysis.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Rules/Rules.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::named;

namespace {
struct TensorCastModel
    : SignatureOpInterface::ExternalModel<TensorCastModel, tensor::CastOp> {
  RuleOr<Signature> getSignature(Operation *op, ArrayRef<Dims> operands) const {
    return retypeRule(operands, getWrittenDims(op->getResult(0).getType()));
  }
};
} // namespace

void named::registerSignatureModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, tensor::TensorDialect *) {
    tensor::CastOp::attachInterface<TensorCastModel>(*context);
  });
}

bool named::detail::isUniform(Value value) {
  // In a graph region, casts may form a cycle.
  SmallPtrSet<Operation *, 2> seen;
  Operation *op = value.getDefiningOp();
  while (isa_and_present<tensor::CastOp>(op) && seen.insert(op).second)
    op = op->getOperand(0).getDefiningOp();
  if (!op)
    return false;
  SplatElementsAttr splat;
  return isa<EmptyOp, ZerosOp, OnesOp, FullOp, tensor::EmptyOp,
             tensor::SplatOp>(op) ||
         matchPattern(op, m_Constant(&splat));
}
