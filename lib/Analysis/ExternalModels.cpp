// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Analysis/ExternalModels.h"

#include "named/Dialect/Named/IR/NamedInterfaces.h"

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

void named::detail::describeElementwise(Operation *, LoopSignature &loops) {
  for (unsigned tensor : llvm::seq(loops.getNumTensors()))
    loops.putAll(tensor);
}

void named::detail::describeResizing(Operation *, LoopSignature &loops) {
  loops.putAll(0, LoopSignature::Part);
  loops.putAll(loops.result(), LoopSignature::Part);
}

void named::detail::describeReshape(Operation *, LoopSignature &loops) {
  loops.reshape();
}

void named::detail::describeQuery(Operation *, LoopSignature &) {}

bool named::detail::isUniform(Value value) {
  // In a graph region, casts may form a cycle.
  SmallPtrSet<Operation *, 2> seen;
  Operation *op = value.getDefiningOp();
  while (isa_and_present<tensor::CastOp>(op) && seen.insert(op).second)
    op = op->getOperand(0).getDefiningOp();
  if (!op)
    return false;
  SplatElementsAttr splat;
  return op->hasTrait<HasUniformResult>() ||
         isa<tensor::EmptyOp, tensor::SplatOp>(op) ||
         matchPattern(op, m_Constant(&splat));
}
