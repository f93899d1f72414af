// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/ActivationOps.h"

#include "CustomDirectives.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/ActivationOps.cpp.inc"

void NamedDialect::registerActivationOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/ActivationOps.cpp.inc"
      >();
}
