// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Declarations.h"

#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/Hints.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SetOperations.h"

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

SmallVector<StringAttr> GenericFunction::getAllNames() const {
  SmallVector<StringAttr> names;
  for (NamedAttribute attr : getAllAttributes(op))
    attr.getValue().walk(
        [&](DimsAttr dims) { llvm::append_range(names, dims.getNames()); });
  llvm::erase(names, StringAttr());
  return names;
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

/// Whether a block of `function` ends in an op that can be its return.
static bool hasReturn(GenericFunction function) {
  return llvm::any_of(function.op->getRegion(0), [&](Block &block) {
    return !block.empty() && !block.back().getNumSuccessors() &&
           !block.back().getNumResults() &&
           block.back().getOperandTypes() == function.type.getResults();
  });
}

/// Why nothing would read the names in `list` of `op`; empty if something does.
static StringRef explainUnread(Operation *op, StringRef list, bool isBody) {
  std::optional<GenericFunction> function = GenericFunction::get(op);
  if (!function && !isa<FunctionOpInterface>(op))
    return op->getNumRegions()
               ? "a function needs one region, and a 'function_type' with the "
                 "types of that region's arguments"
               : "put them on the function that is called, or in a "
                 "'named.dims' on the op that defines the value";
  bool isEmpty = op->getRegion(0).empty();
  if (!isBody && (list == kResults || isEmpty))
    return "the function must not lie in another, nor use values from outside";
  if (list == kResults && !isEmpty && !op->isRegistered() &&
      !hasReturn(*function))
    return "the function must end in an op whose operands are its results";
  return {};
}

/// Refuses names under any key but `named.dims`.
static LogicalResult verifyKeys(ArrayRef<NamedAttribute> attrs,
                                function_ref<InFlightDiagnostic()> emitError) {
  for (NamedAttribute attr : attrs)
    if (isa<DimsAttr>(attr.getValue()) &&
        attr.getName() != NamedDialect::kDimsAttrName)
      return emitError() << "has names in '" << attr.getName().strref()
                         << "', where nothing would read them; did you mean '"
                         << NamedDialect::kDimsAttrName << "'?";
  return success();
}

/// Checks `list`, the attributes of the arguments or of the results of `op`.
static LogicalResult verifyBoundary(Operation *op, StringRef list,
                                    bool isBody) {
  auto all = op->getAttrOfType<ArrayAttr>(list);
  if (!all)
    return success();
  StringRef reason = explainUnread(op, list, isBody);
  std::optional<GenericFunction> function = GenericFunction::get(op);
  for (unsigned index : llvm::seq<unsigned>(all.size())) {
    auto emitError = [&] {
      return emitAt(op) << (list == kArguments ? "argument #" : "result #")
                        << index << ": ";
    };
    auto own = dyn_cast<DictionaryAttr>(all[index]);
    if (own && failed(verifyKeys(own.getValue(), emitError)))
      return failure();
    for (StringRef name : hint::kAll)
      if (own && own.contains(name) &&
          (!isBody || !isa<FunctionOpInterface>(op) ||
           op->getRegion(0).empty()))
        return emitError() << "nothing would read '" << name
                           << "'; it is for a registered function with a body";
    Attribute names = getEntry(op, list, index);
    if (!names)
      continue;
    if (!reason.empty())
      return emitError() << "nothing would read these names; " << reason;
    if (isa<FunctionOpInterface>(op))
      continue;
    ArrayRef<Type> types = list == kArguments ? function->type.getInputs()
                                              : function->type.getResults();
    if (index >= types.size())
      return emitError() << "has names, but no entry in " << function->type;
    if (failed(verifyDimsAttribute(names, types[index], emitError)))
      return failure();
  }
  return success();
}

/// A memref takes what looks like a tensor's encoding for its memory space.
static LogicalResult verifyMemorySpaces(Operation *op, TypeRange types) {
  for (Type type : types)
    if (auto buffer = dyn_cast<BaseMemRefType>(type))
      if (auto names = dyn_cast_if_present<DimsAttr>(buffer.getMemorySpace()))
        return verifyDimsAttribute(
            names, type, [&] { return emitAt(op) << "has names in a type: "; });
  return success();
}

LogicalResult named::detail::verifyDeclaredNames(Operation *op, bool isBody) {
  if (failed(verifyKeys(op->getRawDictionaryAttrs().getValue(),
                        [&] { return emitAt(op); })) ||
      failed(verifyMemorySpaces(op, op->getResultTypes())))
    return failure();
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    if (failed(verifyMemorySpaces(op, function.getArgumentTypes())) ||
        failed(verifyMemorySpaces(op, function.getResultTypes())))
      return failure();
  } else if (op->isRegistered()) {
    if (!isa<CallOpInterface>(op))
      return success();
  } else if (op->getInherentAttr(NamedDialect::kDimsAttrName)
                 .value_or(nullptr)) {
    return emitAt(op) << "has '" << NamedDialect::kDimsAttrName
                      << "' among its properties, where nothing would read it; "
                         "move it from '<{...}>' to '{...}'";
  }
  return success(succeeded(verifyBoundary(op, kArguments, isBody)) &&
                 succeeded(verifyBoundary(op, kResults, isBody)));
}

NamedAttrList named::detail::getAllAttributes(Operation *op) {
  NamedAttrList attrs(op->getRawDictionaryAttrs());
  if (!op->getPropertiesStorageSize())
    return attrs;
  if (op->isRegistered())
    op->getName().populateInherentAttrs(op, attrs);
  else if (auto properties = dyn_cast_if_present<DictionaryAttr>(
               op->getPropertiesAsAttribute()))
    attrs.append(properties.getValue());
  return attrs;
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

SmallVector<Operation *, 1>
named::detail::findUsedSymbols(SymbolTableCollection &symbols,
                               Operation *user) {
  SmallVector<Operation *, 1> used;
  for (NamedAttribute attr : getAllAttributes(user)) {
    auto name = dyn_cast<SymbolRefAttr>(attr.getValue());
    // TOSA refers to a variable by a string.
    if (auto text = dyn_cast<StringAttr>(attr.getValue());
        text && attr.getName() == "name" &&
        user->getName().getDialectNamespace() == "tosa")
      name = SymbolRefAttr::get(text);
    if (Operation *symbol = name ? findSymbol(symbols, user, name) : nullptr)
      used.push_back(symbol);
  }
  return used;
}

static DimsAttr getGlobalNames(Operation *op) {
  Attribute names = op->getDiscardableAttr(NamedDialect::kDimsAttrName);
  return op->getNumResults() ? nullptr : dyn_cast_if_present<DimsAttr>(names);
}

void GlobalNames::declare(Operation *op) {
  if (getGlobalNames(op))
    declared.insert(op);
}

LogicalResult GlobalNames::verifyAllRead(Operation *module) {
  if (llvm::set_is_subset(declared, read))
    return success();
  WalkResult walk = module->walk([&](Operation *user) -> WalkResult {
    for (Operation *global : findUsedSymbols(symbols, user)) {
      if (!declared.contains(global) || read.contains(global))
        continue;
      InFlightDiagnostic diag = emitAt(global);
      diag << "has names that nothing would read, since no op loads or stores "
              "it directly; put them on the op that gives its tensor";
      diag.attachNote(user->getLoc()) << "used here";
      return diag;
    }
    return success();
  });
  return failure(walk.wasInterrupted());
}

FailureOr<DimsAttr> GlobalNames::find(Operation *user, Type type) {
  if (user->hasTrait<OpTrait::ConstantLike>() || isa<CallOpInterface>(user) ||
      !isa<TensorType>(type))
    return DimsAttr();
  for (Operation *global : findUsedSymbols(symbols, user)) {
    DimsAttr names = getGlobalNames(global);
    if (!names)
      continue;
    read.insert(global);
    if (failed(verifyDimsAttribute(names, type, [&] {
          return emitAt(user)
                 << "uses the global @"
                 << SymbolTable::getSymbolName(global).strref() << ": ";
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
    return block->isEntryBlock() &&
                   (!owner->isRegistered() || isa<FunctionOpInterface>(owner))
               ? dyn_cast_if_present<DimsAttr>(
                     getEntry(owner, kArguments, argument.getArgNumber()))
               : DimsAttr();
  }
  auto result = cast<OpResult>(value);
  Operation *op = result.getOwner();
  DimsAttr own = getDimsAttribute(result);
  if (result.getResultNumber() != 0 ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
    return own;
  std::optional<DimsAttr> loaded = find(op, value.getType());
  if (!loaded)
    return failure();
  if (!own || !*loaded)
    return own ? own : *loaded;

  // The load may add names to those of the global, but change none.
  SmallVector<StringAttr> merged(own.getNames());
  for (auto [name, given] : llvm::zip(merged, loaded->getNames())) {
    if (!given || given == name)
      continue;
    if (name || llvm::is_contained(own.getNames(), given))
      return emitAt(op) << "has " << own << ", but its global has " << *loaded;
    name = given;
  }
  return DimsAttr::get(op->getContext(), merged);
}

Spec named::detail::readSpec(DictionaryAttr attrs, StringRef kind, Type type) {
  auto text = attrs ? attrs.getAs<StringAttr>(kind) : nullptr;
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!text || !tensor)
    return {};
  return llvm::expectedToStdOptional(parseSpec(text, tensor.getShape()))
      .value_or(Spec());
}
