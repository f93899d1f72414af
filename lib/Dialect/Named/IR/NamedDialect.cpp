// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/NamedDialect.h"

#include "Version.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/Hints.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace mlir::named;

#include "named/Dialect/Named/IR/NamedDialect.cpp.inc"

namespace {
struct NamedInliner final : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }

  /// Inlining would lose the names in a function's `named.dims` attributes.
  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    auto function = op->getParentOfType<FunctionOpInterface>();
    auto hasNames = [](ArrayAttr all) {
      return all &&
             llvm::any_of(all.getAsRange<DictionaryAttr>(),
                          [](DictionaryAttr attrs) {
                            return attrs.contains(NamedDialect::kDimsAttrName);
                          });
    };
    return !function || !(hasNames(function.getAllArgAttrs()) ||
                          hasNames(function.getAllResultAttrs()));
  }
};

struct StoredVersion final : DialectVersion {
  explicit StoredVersion(Version number) : number(number) {}
  Version number;
};

struct NamedBytecode final : BytecodeDialectInterface {
  explicit NamedBytecode(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  static constexpr uint64_t kVersion = llvm::to_underlying(Version::Current);

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version <= kVersion)
      return std::make_unique<StoredVersion>(static_cast<Version>(version));
    reader.emitError("the bytecode has version ")
        << version << " of the 'named' dialect, but this build reads up to "
        << kVersion;
    return nullptr;
  }
};
} // namespace

Version named::getVersion(DialectBytecodeReader &reader) {
  const DialectVersion *stored =
      reader.getDialectVersion<NamedDialect>().value_or(nullptr);
  // MLIR is built without RTTI, and `readVersion` makes no other kind.
  return stored ? static_cast<const StoredVersion *>(stored)->number
                : Version::First;
}

void NamedDialect::initialize() {
  registerAttributes();
  addInterfaces<NamedInliner, NamedBytecode>();
  registerCollectiveOps();
  registerContractionOps();
  registerControlOps();
  registerCreationOps();
  registerIndexingOps();
  registerLayerOps();
  registerNamingOps();
  registerOrderOps();
  registerPointwiseOps();
  registerRandomOps();
  registerReductionOps();
  registerShapeOps();
  registerWindowOps();
}

Operation *NamedDialect::materializeConstant(OpBuilder &builder,
                                             Attribute value, Type type,
                                             Location loc) {
  auto elements = dyn_cast<ElementsAttr>(value);
  if (elements && elements.getType() == type)
    return ConstantOp::create(builder, loc, type, elements);
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

DimsAttr named::getDimsAttribute(OpResult result) {
  Attribute attr =
      result.getOwner()->getDiscardableAttr(NamedDialect::kDimsAttrName);
  auto list = dyn_cast_if_present<ArrayAttr>(attr);
  if (list && result.getResultNumber() < list.size())
    attr = list[result.getResultNumber()];
  return dyn_cast_if_present<DimsAttr>(attr);
}

LogicalResult
named::verifyDimsAttribute(Attribute attr, Type type,
                           function_ref<InFlightDiagnostic()> emitError) {
  auto names = dyn_cast<DimsAttr>(attr);
  if (!names)
    return emitError() << "expected #named.dims<...>, but got " << attr;
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor) {
    InFlightDiagnostic diag = emitError();
    diag << "only a ranked tensor has names, not " << type;
    diag.attachNote() << "nothing would read these names; put them on the "
                         "program once it uses builtin tensors of known rank, "
                         "as in linalg, TOSA or StableHLO";
    return diag;
  }
  if (failed(names.verifyEncoding(tensor.getShape(), tensor.getElementType(),
                                  emitError)))
    return failure();

  Dims merged = getWrittenDims(type, names);
  for (auto [position, name] : llvm::enumerate(names.getNames()))
    if (name && (merged[position].name != name ||
                 llvm::count_if(merged, [name = name](const Dim &dim) {
                   return dim.name == name;
                 }) != 1))
      return emitError() << names << " contradicts the names in " << type;
  return success();
}

/// The type of the value that `op` holds, if it is a global; otherwise null.
static Type getGlobalType(Operation *op) {
  if (!op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName()))
    return nullptr;
  auto type = op->getAttrOfType<TypeAttr>("type");
  if (!type)
    return nullptr;
  // TOSA's variables have their shape apart from their element type.
  auto shape = op->getAttrOfType<DenseIntElementsAttr>("var_shape");
  if (!shape || !type.getValue().isIntOrIndexOrFloat())
    return type.getValue();
  auto sizes = llvm::map_to_vector(shape, [](const APInt &size) {
    return size.isNegative() ? ShapedType::kDynamic
                             : int64_t(size.getLimitedValue(INT64_MAX));
  });
  return RankedTensorType::get(sizes, type.getValue());
}

static LogicalResult reportMisspelt(InFlightDiagnostic diag, StringAttr name) {
  return diag << "unknown attribute " << name << "; did you mean '"
              << NamedDialect::kDimsAttrName << "'?";
}

LogicalResult NamedDialect::verifyOperationAttribute(Operation *op,
                                                     NamedAttribute attr) {
  if (hint::isHint(attr.getName()))
    return hint::verify(op, attr);
  if (attr.getName() != kDimsAttrName) {
    // Other libraries have attributes with our prefix too, such as schemas.
    if (attr.getName().strref().edit_distance(kDimsAttrName) > 2)
      return success();
    return reportMisspelt(op->emitOpError("has the "), attr.getName());
  }
  if (op->getNumResults() == 0) {
    if (Type type = getGlobalType(op))
      return verifyDimsAttribute(attr.getValue(), type, [&] {
        return op->emitOpError("as a global: ");
      });
    return op->emitOpError("has the attribute '")
           << kDimsAttrName
           << "', which is for the arguments and results of functions, the "
              "results of ops, and globals with a 'sym_name' and a 'type'";
  }

  Attribute only = attr.getValue();
  auto list = dyn_cast<ArrayAttr>(only);
  ArrayRef<Attribute> entries = list ? list.getValue() : ArrayRef(only);
  if (entries.size() != op->getNumResults())
    return op->emitOpError("needs one entry in '")
           << kDimsAttrName << "' for each result, so " << op->getNumResults()
           << ", but has " << entries.size()
           << "; write an array, with 'unit' for a result without names";
  for (OpResult result : op->getResults()) {
    Attribute entry = entries[result.getResultNumber()];
    if (!(list && isa<UnitAttr>(entry)) &&
        failed(verifyDimsAttribute(entry, result.getType(), [&] {
          return op->emitOpError("result #")
                 << result.getResultNumber() << ": ";
        })))
      return failure();
  }
  return success();
}

/// Verifies `attr` on the argument or result `what` #`index`, of type `type`.
static LogicalResult verifyBoundaryAttribute(Operation *op, NamedAttribute attr,
                                             Type type, StringRef what,
                                             unsigned index) {
  auto emitError = [&] {
    return op->emitOpError() << what << " #" << index << ": ";
  };
  if (hint::isHint(attr.getName()))
    return hint::verify(type, what == "argument", attr, emitError);
  if (attr.getName() != NamedDialect::kDimsAttrName)
    return reportMisspelt(emitError(), attr.getName());
  return verifyDimsAttribute(attr.getValue(), type, emitError);
}

LogicalResult NamedDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                     unsigned index,
                                                     NamedAttribute attr) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function)
    return verifyOperationAttribute(op, attr);
  return verifyBoundaryAttribute(op, attr, function.getArgumentTypes()[index],
                                 "argument", index);
}

static LogicalResult verifyWrite(FunctionOpInterface function, unsigned result,
                                 Attribute attr) {
  StringRef name = NamedDialect::kWritesAttrName;
  auto emitError = [&] {
    return function.emitOpError() << "result #" << result << ": ";
  };
  auto position = dyn_cast<IntegerAttr>(attr);
  if (!position || position.getValue().uge(function.getNumArguments()))
    return emitError() << "'" << name
                       << "' must be the position of an argument, not " << attr;
  uint64_t index = position.getValue().getZExtValue();
  Type type = function.getResultTypes()[result];
  Type target = function.getArgumentTypes()[index];
  // The attribute outlasts bufferization.
  if (!isa<RankedTensorType, MemRefType>(type) ||
      type.getTypeID() != target.getTypeID() ||
      getElementTypeOrSelf(type) != getElementTypeOrSelf(target) ||
      failed(verifyCompatibleShape(type, target)))
    return emitError() << "cannot write " << type << " into argument #" << index
                       << " of type " << target;
  for (unsigned other : llvm::seq(result))
    if (auto earlier = function.getResultAttrOfType<IntegerAttr>(other, name);
        earlier && earlier.getValue() == index)
      return emitError() << "result #" << other << " writes argument #" << index
                         << " too";
  return success();
}

LogicalResult NamedDialect::verifyRegionResultAttribute(Operation *op, unsigned,
                                                        unsigned index,
                                                        NamedAttribute attr) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function)
    return verifyOperationAttribute(op, attr);
  if (attr.getName() == kWritesAttrName)
    return verifyWrite(function, index, attr.getValue());
  return verifyBoundaryAttribute(op, attr, function.getResultTypes()[index],
                                 "result", index);
}
