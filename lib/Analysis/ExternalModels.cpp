// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The models that several dialects share.

#include "named/Analysis/ExternalModels.h"

#include "named/Analysis/NameAnalysis.h"
#include "named/Dialect/Named/IR/CreationOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

SmallVector<RegisteredOperationName>
named::detail::getUndescribedOps(Dialect *dialect) {
  return llvm::filter_to_vector(
      dialect->getContext()->getRegisteredOperations(),
      [&](RegisteredOperationName name) {
        return &name.getDialect() == dialect &&
               !name.hasInterface<SignatureOpInterface>();
      });
}

void named::detail::describeElementwise(Operation *, Indexing &indexing) {
  for (unsigned tensor : llvm::seq(indexing.getNumTensors()))
    indexing.putAll(tensor);
}

void named::detail::describeResizing(Operation *, Indexing &indexing) {
  indexing.putAll(0, Indexing::Part);
  indexing.putAll(indexing.result(), Indexing::Part);
}

void named::detail::describeReshape(Operation *, Indexing &indexing) {
  indexing.reshape();
}

void named::detail::describeQuery(Operation *, Indexing &) {}

namespace {
/// Applies to each dialect that is loaded.
struct ElementwiseExtension final : DialectExtensionBase {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ElementwiseExtension)

  ElementwiseExtension() : DialectExtensionBase({}) {}

  void apply(MLIRContext *, MutableArrayRef<Dialect *> dialects) const final {
    for (Dialect *dialect : dialects)
      for (RegisteredOperationName name : getUndescribedOps(dialect))
        if (name.hasTrait<OpTrait::Elementwise>())
          attach<describeElementwise>(name);
  }

  std::unique_ptr<DialectExtensionBase> clone() const final {
    return std::make_unique<ElementwiseExtension>();
  }
};
} // namespace

void named::registerSignatureModels(DialectRegistry &registry) {
  registry.addExtensions<ElementwiseExtension>();
  registerLinalgModels(registry);
  registerTensorModels(registry);
  registerTosaModels(registry);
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
