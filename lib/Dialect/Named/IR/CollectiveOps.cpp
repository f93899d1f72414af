// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/CollectiveOps.h"

#include "CustomDirectives.h"
#include "PositionalForms.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

static ParseResult
parseIndexOrTypes(OpAsmParser &parser,
                  ArrayRef<OpAsmParser::UnresolvedOperand> values,
                  SmallVectorImpl<Type> &types) {
  if (failed(parser.parseOptionalColonTypeList(types)))
    return failure();
  if (types.empty())
    types.assign(values.size(), parser.getBuilder().getIndexType());
  return success();
}

static void printIndexOrTypes(OpAsmPrinter &printer, Operation *, OperandRange,
                              TypeRange types) {
  if (!llvm::all_of(types, llvm::IsaPred<IndexType>))
    printer << " : " << types;
}

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/CollectiveOps.cpp.inc"

void NamedDialect::registerCollectiveOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/CollectiveOps.cpp.inc"
      >();
}
