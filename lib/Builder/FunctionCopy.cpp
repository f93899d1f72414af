// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Builder/FunctionCopy.h"

#include "named/Analysis/SchemaRules.h"
#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::named;

StringRef named::findDefaultEntry(ModuleOp module) {
  SmallVector<StringRef> names;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic() || function.getName() == "main")
      names.push_back(function.getName());
  return names.size() == 1 ? names.front() : "main";
}

FailureOr<SmallVector<Value>> FunctionCopy::copyOriginal(ValueRange arguments) {
  Emitter emitter(function.getContext());
  emitter.builder.setInsertionPointToEnd(&function.front());
  emitter.loc = function.getLoc();
  FailureOr<SmallVector<Value>> results = copyBody(emitter, names, arguments);
  if (failed(results))
    return failure();
  SmallVector<Value> values = *results;
  for (auto [index, value] : llvm::enumerate(values))
    if (isNameable(value.getType()))
      value = rename(emitter.expr(value), names.getResultDims(index)).value;
  if (emitter.hasFailed())
    return failure();
  return values;
}

void FunctionCopy::finish(ValueRange results) {
  auto builder = OpBuilder::atBlockEnd(&function.front());
  func::ReturnOp::create(builder, function.getLoc(), results);
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           results.getTypes()));
}

FailureOr<SmallVector<BlockArgument>>
FunctionCopy::select(ArrayRef<unsigned> argnums,
                     function_ref<bool(Type)> suitable, StringRef need) {
  SmallVector<BlockArgument> arguments;
  for (unsigned index : argnums) {
    if (index >= function.front().getNumArguments())
      return emitAt(function) << "has no argument #" << index;
    BlockArgument argument = function.getArgument(index);
    if (llvm::is_contained(arguments, argument))
      return emitAt(function) << "has argument #" << index << " listed twice";
    if (!suitable(argument.getType()))
      return emitError(argument.getLoc())
             << "argument #" << index << " must be " << need << ", not "
             << argument.getType();
    arguments.push_back(argument);
  }
  return arguments;
}

/// `attributes` less the names, which are now in `type` if it can hold them.
static DictionaryAttr dropNames(DictionaryAttr attributes, Type type) {
  NamedAttrList list(attributes);
  if (isNameable(type))
    list.erase(NamedDialect::kDimsAttrName);
  return list.getDictionary(type.getContext());
}

/// Erases those of `callees` that inlining has left unused. They may have taken
/// their names from their callers, and would be wrong without.
static void eraseUnused(ModuleOp module, ArrayRef<Operation *> callees) {
  DenseSet<Operation *> unused(callees.begin(), callees.end());
  SymbolTableCollection tables;
  SmallVector<Operation *> live;
  for (Operation &op : module)
    if (!unused.contains(&op))
      live.push_back(&op);
  while (!live.empty())
    for (const SymbolTable::SymbolUse &use :
         SymbolTable::getSymbolUses(live.pop_back_val())
             .value_or(SymbolTable::UseRange({})))
      if (Operation *used = tables.lookupSymbolIn(module, use.getSymbolRef());
          used && unused.erase(used))
        live.push_back(used);
  for (Operation *op : unused)
    op->erase();
}

static void takePlace(func::FuncOp function, func::FuncOp original,
                      bool keepsResults) {
  for (unsigned index : llvm::seq(original.getNumArguments()))
    function.setArgAttrs(index, dropNames(original.getArgAttrDict(index),
                                          function.getArgumentTypes()[index]));
  for (unsigned index : llvm::seq(keepsResults ? original.getNumResults() : 0))
    function.setResultAttrs(index, dropNames(original.getResultAttrDict(index),
                                             function.getResultTypes()[index]));
  function->setDiscardableAttrs(
      llvm::to_vector(original->getDiscardableAttrs()));
  // A schema describes the old type.
  function->removeDiscardableAttr(named::detail::kSchemaAttrName);
  function.setVisibility(original.getVisibility());

  SmallVector<Operation *> callees;
  reaches(original, [&](Operation *op) {
    auto callee = dyn_cast<func::FuncOp>(op);
    if (callee && callee != original && callee.isPrivate())
      callees.push_back(op);
    return false;
  });
  original.erase();
  eraseUnused(function->getParentOfType<ModuleOp>(), callees);
}

/// Has the copy write the arguments that `original` does. Fails if a write
/// would be lost, or its value no longer has the dimensions of its argument.
static LogicalResult keepWrites(const FunctionCopy &copy,
                                func::FuncOp original) {
  func::FuncOp function = copy.function;
  StringRef name = NamedDialect::kWritesAttrName;
  for (unsigned result : llvm::seq(original.getNumResults())) {
    auto attr = original.getResultAttrOfType<IntegerAttr>(result, name);
    if (!attr)
      continue;
    uint64_t index = attr.getValue().getZExtValue();
    if (!copy.keepsResults)
      return emitAt(original) << "writes argument #" << index
                              << ", so its results must stay; use 'value'";
    Type type = function.getResultTypes()[result];
    Type target = function.getArgumentTypes()[index];
    if (type != target && (type != original.getResultTypes()[result] ||
                           target != original.getArgumentTypes()[index]))
      return emitAt(original) << "would write " << type << " into argument #"
                              << index << " of type " << target;
    function.setResultAttr(result, name, attr);
  }
  return success();
}

LogicalResult
named::transformCopy(ModuleOp module, const NameAnalysis &analysis,
                     StringRef name, StringRef newName,
                     function_ref<LogicalResult(FunctionCopy &)> transform) {
  if (name.empty())
    name = findDefaultEntry(module);
  auto original = module.lookupSymbol<func::FuncOp>(name);
  if (!original || original.isExternal())
    return emitError(module.getLoc()) << "there is no function '" << name
                                      << "' with a body; 'func=' chooses one";
  SmallVector<BodyNames, 1> namings = analysis.getNames(original);
  if (module.lookupSymbol(newName))
    return emitAt(original)
           << "cannot take the name '" << newName << "', which is in use";
  if (namings.size() != 1)
    return emitAt(original) << "is called with different names";

  OpBuilder builder(original->getBlock(), std::next(original->getIterator()));
  auto types = llvm::map_to_vector(original.getArguments(), [&](Value value) {
    return getNamedType(namings[0], value);
  });
  auto function =
      func::FuncOp::create(builder, original.getLoc(),
                           newName.empty() ? original.getName() : newName,
                           builder.getFunctionType(types, {}));
  builder.createBlock(&function.getBody(), {}, types,
                      llvm::map_to_vector(original.getArguments(),
                                          std::mem_fn(&BlockArgument::getLoc)));
  FunctionCopy copy{function, namings[0]};
  LogicalResult result = transform(copy);
  if (succeeded(result))
    result = keepWrites(copy, original);
  if (succeeded(result) && newName.empty() &&
      function.getFunctionType() != original.getFunctionType() &&
      !SymbolTable::symbolKnownUseEmpty(original, module))
    result = emitAt(original) << "has callers, so its type must stay; 'as=' "
                                 "names a new function instead";
  if (failed(result)) {
    function.erase();
  } else if (newName.empty()) {
    takePlace(function, original, copy.keepsResults);
  }
  return result;
}
