// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/RandomOps.h"

#include "CustomDirectives.h"
#include "PositionalForms.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/RandomOps.cpp.inc"

void NamedDialect::registerRandomOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/RandomOps.cpp.inc"
      >();
}
