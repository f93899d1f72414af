// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/Hints.h"

#include "named/Rules/Spec.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

static bool isOneOf(Attribute attr, std::initializer_list<StringRef> words) {
  auto text = dyn_cast<StringAttr>(attr);
  return text && llvm::is_contained(words, text.getValue());
}

LogicalResult hint::verify(Type type, bool isArgument, NamedAttribute attr,
                           function_ref<InFlightDiagnostic()> emitError) {
  StringRef name = attr.getName();
  auto fail = [&] { return emitError() << "'" << name << "' "; };
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return fail() << "is for a ranked tensor, not " << type;
  if (name == kScope) {
    if (!isa<IntegerAttr>(attr.getValue()))
      return fail() << "must be an integer";
    return success();
  }
  if (name == kRole && isArgument) {
    if (!isOneOf(attr.getValue(), {"weight", "constant"}))
      return fail() << R"(must be "weight" or "constant")";
    return success();
  }
  if (!llvm::is_contained(kSpecs, name))
    return fail() << "is in a place where nothing would read it";
  auto text = dyn_cast<StringAttr>(attr.getValue());
  if (!text)
    return fail() << R"(must be a string such as "batch seq")";
  if (llvm::Error error = parseSpec(text, tensor.getShape()).takeError())
    return fail() << llvm::toString(std::move(error));
  return success();
}

static bool isRuleAtLine(Attribute entry) {
  auto rule = dyn_cast<NameLoc>(entry);
  return rule && isa<FileLineColRange>(rule.getChildLoc());
}

static bool broadcastsTo(Type from, Type to) {
  auto source = dyn_cast<RankedTensorType>(from);
  auto target = dyn_cast<RankedTensorType>(to);
  return !isa<TensorType>(from) ||
         (source && target && source.getRank() <= target.getRank() &&
          llvm::all_of(llvm::zip(llvm::reverse(source.getShape()),
                                 llvm::reverse(target.getShape())),
                       [](auto sizes) {
                         auto [have, want] = sizes;
                         return have == 1 ||
                                succeeded(verifyCompatibleDims({have, want}));
                       }));
}

LogicalResult hint::verify(Operation *op, NamedAttribute attr) {
  StringRef name = attr.getName();
  auto fail = [&] { return op->emitOpError() << "'" << name << "' "; };
  if (name == kFrameworkAttrName) {
    if (!isa<ModuleOp>(op) || !isOneOf(attr.getValue(), {"pytorch", "jax"}))
      return fail() << R"(must be "pytorch" or "jax", on a module)";
    return success();
  }
  if (name == kIgnore) {
    auto list = dyn_cast<ArrayAttr>(attr.getValue());
    if (!isa<ModuleOp>(op) || !list || !llvm::all_of(list, isRuleAtLine))
      return fail()
             << R"(must be a list of loc("RULE"("FILE":LINE:0)), on a module)";
    return success();
  }
  if (name == kPointwise) {
    for (Type result : op->getResultTypes())
      for (Type type :
           llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
        if (!broadcastsTo(type, result))
          return fail() << "needs " << type << " to broadcast to " << result;
    return success();
  }
  if (op->getNumResults() != 1)
    return fail() << "is for an op with one result";
  return verify(op->getResult(0).getType(), /*isArgument=*/false, attr,
                [&] { return op->emitOpError(); });
}
