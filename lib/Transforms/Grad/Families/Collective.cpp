// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Collectives have no derivatives.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/CollectiveOps.h"

using namespace mlir;
using namespace mlir::named;

void named::addCollectiveDerivatives(Derivatives &table) {
  table.constant<JoinOp, PartOp>();
  table.refused<AllGatherOp, AllReduceOp>(
      "differentiate first, and then shard");
}
