// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/CreationOps.h"

#include "CustomDirectives.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

/// `RESULT` or `index, ... -> RESULT`
static ParseResult parseCreationTypes(OpAsmParser &parser,
                                      SmallVectorImpl<Type> &extents,
                                      Type &result) {
  if (parser.parseTypeList(extents))
    return failure();
  if (extents.size() == 1 && !extents.front().isIndex()) {
    result = extents.pop_back_val();
    return success();
  }
  return failure(parser.parseArrow() || parser.parseType(result));
}

static void printCreationTypes(OpAsmPrinter &printer, Operation *,
                               TypeRange extents, Type result) {
  if (!extents.empty())
    printer << extents << " -> ";
  printer << result;
}

LogicalResult FullOp::verify() {
  auto type = dyn_cast<IntegerType>(getType().getElementType());
  if (!type)
    return success();
  auto value = dyn_cast<IntegerAttr>(getValue());
  if (!value)
    return emitOpError("needs an integer value for the element type ") << type;
  bool isUnsigned = type.isUnsigned() || type.getWidth() == 1;
  if (isUnsigned ? !value.getValue().isIntN(type.getWidth())
                 : !value.getValue().isSignedIntN(type.getWidth()))
    return emitOpError("has the value ")
           << value.getInt() << ", which does not fit " << type;
  return success();
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/CreationOps.cpp.inc"

void NamedDialect::registerCreationOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/CreationOps.cpp.inc"
      >();
}
