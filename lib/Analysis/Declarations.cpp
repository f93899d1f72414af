// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Declarations.h"

#include "named/Dialect/Named/IR/Diagnostics.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

constexpr StringLiteral kArguments = "arg_attrs", kResults = "res_attrs";

std::optional<GenericFunction> GenericFunction::get(Operation *op) {
  if (op->getNumRegions() != 1 || op->getNumOperands())
    return std::nullopt;
  auto attr = op->getAttrOfType<TypeAttr>("function_type");
  auto type = attr ? dyn_cast<FunctionType>(attr.getValue()) : nullptr;
  Region &body = op->getRegion(0);
  if (!type || (!body.empty() &&
                !llvm::equal(body.getArgumentTypes(), type.getInputs())))
    return std::nullopt;
  return GenericFunction{op, type};
}

static Attribute getEntry(Operation *op, StringRef list, unsigned index) {
  auto all = op->getAttrOfType<ArrayAttr>(list);
  auto own = all && index < all.size() ? dyn_cast<DictionaryAttr>(all[index])
                                       : nullptr;
  return own ? own.get(NamedDialect::kDimsAttrName) : nullptr;
}

DimsAttr GenericFunction::getArgumentNames(unsigned index) const {
  return dyn_cast_if_present<DimsAttr>(getEntry(op, kArguments, index));
}

DimsAttr GenericFunction::getResultNames(unsigned index) const {
  return dyn_cast_if_present<DimsAttr>(getEntry(op, kResults, index));
}

bool named::detail::isIsolated(Operation *op) {
  // A value from outside is one that no block in `op` defines.
  DenseSet<Block *> blocks;
  op->walk([&](Block *block) { blocks.insert(block); });
  WalkResult walk = op->walk([&](Operation *inner) {
    return WalkResult(
        success(llvm::all_of(inner->getOperands(), [&](Value operand) {
          return blocks.contains(operand.getParentBlock());
        })));
  });
  return !walk.wasInterrupted();
}

LogicalResult named::detail::verifyGenericNames(Operation *op) {
  if (op->isRegistered())
    return success();
  std::optional<GenericFunction> function = GenericFunction::get(op);
  for (StringRef list : {kArguments, kResults}) {
    auto all = op->getAttrOfType<ArrayAttr>(list);
    for (unsigned index : llvm::seq<unsigned>(all ? all.size() : 0)) {
      Attribute names = getEntry(op, list, index);
      if (!names)
        continue;
      auto emitError = [&] {
        return emitAt(op) << (list == kArguments ? "argument #" : "result #")
                          << index << ": ";
      };
      ArrayRef<Type> types;
      if (function)
        types = list == kArguments ? function->type.getInputs()
                                   : function->type.getResults();
      if (index >= types.size())
        return emitError()
               << "nothing would read these names; they need an op with one "
                  "region and a 'function_type' that has this entry";
      if (failed(verifyDimsAttribute(names, types[index], emitError)))
        return failure();
    }
  }
  return success();
}

Operation *named::detail::findSymbol(SymbolTableCollection &symbols,
                                     Operation *user, SymbolRefAttr name) {
  Operation *table = user->getParentWithTrait<OpTrait::SymbolTable>();
  Operation *found =
      table ? symbols.lookupSymbolIn(table, name.getRootReference()) : nullptr;
  for (FlatSymbolRefAttr nested : name.getNestedReferences())
    found = found && found->hasTrait<OpTrait::SymbolTable>()
                ? symbols.lookupSymbolIn(found, nested.getAttr())
                : nullptr;
  return found;
}

FailureOr<DimsAttr> GlobalNames::find(Operation *user, Type type) {
  if (user->hasTrait<OpTrait::ConstantLike>() || isa<CallOpInterface>(user) ||
      !isa<TensorType>(type))
    return DimsAttr();
  NamedAttrList attrs(user->getRawDictionaryAttrs());
  if (user->isRegistered())
    user->getName().populateInherentAttrs(user, attrs);
  else if (auto properties = dyn_cast_if_present<DictionaryAttr>(
               user->getPropertiesAsAttribute()))
    attrs.append(properties.getValue());

  for (NamedAttribute attr : attrs) {
    auto name = dyn_cast<SymbolRefAttr>(attr.getValue());
    // TOSA refers to a variable by a string.
    if (auto text = dyn_cast<StringAttr>(attr.getValue());
        text && attr.getName() == "name")
      name = SymbolRefAttr::get(text);
    Operation *global = name ? findSymbol(symbols, user, name) : nullptr;
    auto names =
        global ? global->getAttrOfType<DimsAttr>(NamedDialect::kDimsAttrName)
               : nullptr;
    if (!names)
      continue;
    if (failed(verifyDimsAttribute(names, type, [&] {
          return emitAt(user) << "uses the global " << name << ": ";
        })))
      return failure();
    return names;
  }
  return DimsAttr();
}

FailureOr<DimsAttr> GlobalNames::getAttributeNames(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    Block *block = argument.getOwner();
    Operation *owner = block->getParentOp();
    return block->isEntryBlock() && !owner->isRegistered()
               ? dyn_cast_if_present<DimsAttr>(
                     getEntry(owner, kArguments, argument.getArgNumber()))
               : DimsAttr();
  }
  auto result = cast<OpResult>(value);
  Operation *op = result.getOwner();
  if (DimsAttr own = getDimsAttribute(result))
    return own;
  if (op->getNumOperands() || result.getResultNumber() != 0)
    return DimsAttr();
  return find(op, value.getType());
}
