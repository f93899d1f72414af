// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C API for building ops.

#include "named/Dialect/Named/Transforms/Builder.h"
#include "named-c/Dialect.h"
#include "named/Dialect/Named/IR/NamedDialect.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"

using namespace mlir;
using namespace mlir::named;

MlirOperation namedBlockAppendOp(MlirBlock block, const NamedOpRequest *request,
                                 MlirValue *results) {
  SmallVector<Value> operands, extents;
  SmallVector<NamedAttribute> attributes;
  for (auto [name, value] :
       ArrayRef(request->attributes, request->numAttributes))
    attributes.emplace_back(unwrap(name), unwrap(value));
  OpRequest unwrapped{
      unwrap(request->name),
      unwrapList(request->numOperands, request->operands, operands),
      unwrapList(request->numExtents, request->extents, extents),
      attributes,
      unwrap(request->resultType),
      request->withOptionalResult,
      request->strict};
  auto report = [&](const Problem &problem) {
    request->report({&problem}, request->userData);
  };

  Location loc = unwrap(request->location);
  OpBuilder builder(loc.getContext());
  builder.setInsertionPointToEnd(unwrap(block));
  FailureOr<BuiltOp> built = request->report
                                 ? buildOp(builder, loc, unwrapped, report)
                                 : buildOp(builder, loc, unwrapped);
  if (failed(built))
    return {nullptr};
  for (auto [index, value] : llvm::enumerate(built->results))
    results[index] = wrap(value);
  return wrap(built->op);
}

MlirType namedGetCommonType(intptr_t numValues, const MlirValue *values) {
  SmallVector<Promotable> operands;
  for (MlirValue value : ArrayRef(values, numValues)) {
    std::optional<Promotable> operand = asPromotable(unwrap(value));
    if (!operand || !isElementType(operand->element))
      return {nullptr};
    operands.push_back(*operand);
  }
  return wrap(getCommonType(operands));
}
