// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/PointwiseOps.h"

#include "Clauses.h"
#include "Folding.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

OpFoldResult CastOp::fold(FoldAdaptor) { return foldIdentity(*this); }

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/PointwiseOps.cpp.inc"

void NamedDialect::registerPointwiseOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/PointwiseOps.cpp.inc"
      >();
}
