// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads the entry function's types and names before lowering erases them.

#include "named/Execution/FunctionInfo.h"

#include "named/Analysis/NameAnalysis.h"
#include "named/Dialect/Named/IR/CollectiveOps.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Runtime/DLPack.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;

NamedValue
ValueInfo::describe(SmallVectorImpl<const char *> &nameStorage) const {
  for (const std::string &name : names)
    nameStorage.push_back(name.c_str());
  return {sizes.data(),
          nameStorage.data(),
          elementType.c_str(),
          dtype,
          static_cast<int32_t>(names.size()),
          isScalar};
}

std::optional<NamedDataType> named::parseDataType(StringRef type) {
  if (type == "i1")
    return NamedDataType{NAMED_BOOL, 8, 1};
  if (type == "index")
    return NamedDataType{NAMED_INT, 64, 1};
  constexpr std::pair<StringLiteral, uint8_t> kPrefixes[] = {
      {"i", NAMED_INT},
      {"si", NAMED_INT},
      {"ui", NAMED_UINT},
      {"f", NAMED_FLOAT},
      {"bf", NAMED_BFLOAT}};
  for (auto [prefix, code] : kPrefixes) {
    NamedDataType dtype = {code, 0, 1};
    if (type.starts_with(prefix) &&
        llvm::to_integer(type.substr(prefix.size()), dtype.bits, 10) &&
        runtime::isSupported(dtype))
      return dtype;
  }
  return std::nullopt;
}

static LogicalResult describeValues(func::FuncOp function, StringRef role,
                                    TypeRange types,
                                    SmallVectorImpl<ValueInfo> &values) {
  for (auto [index, type] : llvm::enumerate(types)) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    ValueInfo &value = values.emplace_back();
    llvm::raw_string_ostream(value.elementType)
        << (tensor ? tensor.getElementType() : type);
    std::optional<NamedDataType> dtype = parseDataType(value.elementType);
    if (!dtype)
      return emitError(function.getLoc())
             << role << " #" << index << " of the entry function has type "
             << type << "; it must be a ranked tensor or a scalar of i1, "
             << "i8 to i64, ui8 to ui64, index, f16, bf16, f32 or f64";
    value.dtype = *dtype;
    value.isScalar = !tensor;
    if (tensor)
      for (int64_t size : tensor.getShape())
        value.sizes.push_back(std::max<int64_t>(size, -1));
    value.names.resize(value.sizes.size());
  }
  return success();
}

/// Fills in the `names` of the arguments and results, which start out unnamed.
static LogicalResult readDimNames(func::FuncOp function, FunctionInfo &info) {
  // The pipeline checks names too, and gives the warnings.
  ScopedDiagnosticHandler quiet(function.getContext(), [](Diagnostic &diag) {
    return success(diag.getSeverity() == DiagnosticSeverity::Warning);
  });
  std::optional<NameAnalysis> analysis =
      NameAnalysis::run(function->getParentOfType<ModuleOp>());
  if (!analysis)
    return failure();
  auto copy = [](const Dims &dims, ValueInfo &value) {
    for (auto [dim, name] : llvm::zip_equal(dims, value.names))
      if (dim.name)
        name = dim.name.str();
  };
  BodyNames names = analysis->getNames(function).front();
  for (auto [index, argument] : llvm::enumerate(info.arguments))
    copy(names.getDims(function.getArgument(index)), argument);
  for (auto [index, result] : llvm::enumerate(info.results))
    copy(names.getResultDims(index), result);
  return success();
}

/// Moves the results that are stored in arguments from `results` to `writes`.
static void readWrites(func::FuncOp function, FunctionInfo &info) {
  SmallVector<ValueInfo, 0> all = std::exchange(info.results, {});
  for (auto [index, result] : llvm::enumerate(all)) {
    auto argument = function.getResultAttrOfType<IntegerAttr>(
        index, NamedDialect::kWritesAttrName);
    if (!argument) {
      info.results.push_back(std::move(result));
      continue;
    }
    info.writes.resize(info.arguments.size(), -1);
    info.writes[argument.getValue().getZExtValue()] =
        static_cast<int32_t>(index);
  }
}

static void reportMissingEntry(ModuleOp module, StringRef entry) {
  constexpr size_t kMaxListed = 10;
  SmallVector<std::string> names;
  for (auto function : module.getOps<func::FuncOp>())
    names.push_back(("'" + function.getName() + "'").str());
  if (names.size() > kMaxListed) {
    names.resize(kMaxListed);
    names.emplace_back("...");
  }
  emitError(module.getLoc())
      << "there is no entry function '" << entry << "'; the module has "
      << (names.empty() ? "no functions" : llvm::join(names, ", "));
}

FailureOr<FunctionInfo> named::isolateEntry(ModuleOp module, StringRef entry) {
  auto function = module.lookupSymbol<func::FuncOp>(entry);
  if (!function) {
    reportMissingEntry(module, entry);
    return failure();
  }
  if (function.isExternal())
    return emitError(function.getLoc())
           << "the entry function '" << entry << "' has no body";
  for (auto symbol : module.getOps<SymbolOpInterface>())
    symbol.setPrivate();
  function.setPublic();
  PassManager pm(module->getName());
  pm.addPass(createSymbolDCEPass());
  if (failed(pm.run(module)))
    return failure();

  FunctionInfo info;
  info.name = entry;
  module.walk([&](JoinOp) { info.isSharded = true; });
  if (auto file = function.getLoc()->findInstanceOf<FileLineColLoc>())
    info.location =
        llvm::formatv("{0}:{1}:{2}: ", file.getFilename().getValue(),
                      file.getLine(), file.getColumn());
  if (failed(describeValues(function, "argument", function.getArgumentTypes(),
                            info.arguments)) ||
      failed(describeValues(function, "result", function.getResultTypes(),
                            info.results)) ||
      failed(readDimNames(function, info)))
    return failure();
  readWrites(function, info);
  return info;
}
