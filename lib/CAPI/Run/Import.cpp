// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C API for calling a function of one program from another.

#include "Errors.h"
#include "named-c/Operators.h"
#include "named/Builder/FunctionCopy.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/Transforms/Builder.h"
#include "named/Execution/Cache.h"
#include "named/Execution/Executable.h"
#include "named/Execution/ForkGuard.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/CAPI/IR.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;

/// Moves the symbols of `from` into `into`, under names that start with `name`.
/// Returns `entry`, which is one of them, or null if a use cannot be renamed.
static Operation *moveSymbols(ModuleOp from, Operation *entry, ModuleOp into,
                              StringRef name) {
  SymbolTable own(from), theirs(into);
  auto symbols = llvm::to_vector(from.getOps<SymbolOpInterface>());
  for (SymbolOpInterface symbol : symbols) {
    std::string stem =
        symbol == entry ? name.str() : (name + "_" + symbol.getName()).str();
    std::string free = stem;
    for (unsigned n = 1; own.lookup(free) || theirs.lookup(free); ++n)
      free = stem + "_" + std::to_string(n);
    if (failed(own.rename(symbol, free)))
      return nullptr;
  }
  for (SymbolOpInterface symbol : symbols) {
    symbol.setPrivate();
    symbol->moveBefore(into.getBody(), into.getBody()->end());
  }
  return entry;
}

static llvm::Expected<Operation *>
importFunction(ModuleOp into, StringRef program, StringRef name) {
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(program, kProgramName);
  if (isBytecode(*buffer))
    return llvm::createStringError("only MLIR text can be imported");
  if (llvm::Error error = tryReading(*buffer, getCompilerRegistry()))
    return error;
  ForkGuard guard;
  MLIRContext &context = *into.getContext();
  context.appendDialectRegistry(getCompilerRegistry());
  llvm::Expected<Source> source = checkSource(std::move(buffer), context);
  if (!source)
    return source.takeError();

  std::string diagnostics;
  llvm::raw_string_ostream stream(diagnostics);
  Operation *imported = nullptr;
  withParsedSource(std::move(*source), context, stream, [&](ModuleOp module) {
    std::optional<FunctionInfo> info =
        isolateEntry(module, findDefaultEntry(module));
    if (info)
      imported =
          moveSymbols(module, module.lookupSymbol(info->name), into, name);
  });
  if (imported)
    return imported;
  return llvm::createStringError(diagnostics.empty()
                                     ? "the program's symbols cannot be renamed"
                                     : StringRef(diagnostics).rtrim());
}

MlirOperation namedModuleImportFunction(MlirModule module,
                                        MlirStringRef program,
                                        MlirStringRef name,
                                        MlirStringCallback onError,
                                        void *userData) {
  Operation *function = nullptr;
  report(importFunction(unwrap(module), unwrap(program), unwrap(name))
             .moveInto(function),
         onError, userData);
  return wrap(function);
}

static bool isConvertible(Type from, Type to) {
  auto source = dyn_cast<RankedTensorType>(from);
  auto target = dyn_cast<RankedTensorType>(to);
  if (source && target)
    return source.getElementType() == target.getElementType() &&
           succeeded(verifyCompatibleShape(from, to));
  if (isa<FloatType>(to))
    return from.isSignlessIntOrIndexOrFloat();
  return from.isSignlessIntOrIndex() && to.isSignlessIntOrIndex();
}

static Value convertScalar(OpBuilder &builder, Location loc, Value value,
                           Type type) {
  bool isBool = value.getType().isInteger(1);
  if (value.getType().isIndex() != type.isIndex())
    value = convertScalarToDtype(builder, loc, value, builder.getI64Type(),
                                 /*isUnsignedCast=*/isBool);
  if (type.isIndex())
    return arith::IndexCastOp::create(builder, loc, type, value);
  return convertScalarToDtype(builder, loc, value, type,
                              /*isUnsignedCast=*/isBool);
}

static Value convert(OpBuilder &builder, Location loc, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (!isa<RankedTensorType>(type))
    return convertScalar(builder, loc, value, type);
  // A cast would carry the names through.
  if (Dims dims = getWrittenDims(value.getType()); dims.hasNames()) {
    NamedAttribute names = builder.getNamedAttr(
        "names", builder.getStrArrayAttr(
                     SmallVector<StringRef>(dims.size(), kWildcard)));
    if (std::optional<BuiltOp> renamed =
            buildOp(builder, loc, {"named.rename", value, {}, names}))
      value = renamed->results.front();
  }
  return value.getType() == type
             ? value
             : tensor::CastOp::create(builder, loc, type, value);
}

static llvm::Error checkCall(func::FuncOp function, ValueRange operands) {
  auto fail = [](const auto &message) {
    return llvm::createStringError(message.str());
  };
  if (operands.size() != function.getNumArguments())
    return fail(llvm::formatv("@{0} takes {1} argument(s), not {2}",
                              function.getName(), function.getNumArguments(),
                              operands.size()));
  for (auto [index, from, to] :
       llvm::enumerate(operands.getTypes(), function.getArgumentTypes()))
    if (!isConvertible(from, to))
      return fail(llvm::formatv("argument #{0} of @{1} must be {2}, not {3}",
                                index, function.getName(), to, from));
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (!isa<RankedTensorType>(type) && !type.isSignlessIntOrIndexOrFloat())
      return fail(llvm::formatv("result #{0} of @{1} cannot have the type {2}",
                                index, function.getName(), type));
  return llvm::Error::success();
}

MlirLogicalResult
namedBlockAppendCall(MlirBlock block, MlirLocation location,
                     MlirOperation function, intptr_t numOperands,
                     const MlirValue *operands, MlirValue *results,
                     MlirStringCallback onError, void *userData) {
  auto callee = cast<func::FuncOp>(unwrap(function));
  SmallVector<Value> arguments;
  (void)unwrapList(numOperands, operands, arguments);
  if (llvm::Error error = checkCall(callee, arguments))
    return report(std::move(error), onError, userData);

  Location loc = unwrap(location);
  loc.getContext()->loadDialect<tensor::TensorDialect>();
  OpBuilder builder = OpBuilder::atBlockEnd(unwrap(block));
  for (auto [value, type] :
       llvm::zip_equal(arguments, callee.getArgumentTypes()))
    value = convert(builder, loc, value, type);
  auto call = func::CallOp::create(builder, loc, callee, arguments);
  for (auto [index, result] : llvm::enumerate(call.getResults())) {
    Type type = result.getType();
    if (!isa<RankedTensorType>(type))
      type = isa<FloatType>(type) ? Type(builder.getF64Type())
                                  : builder.getIndexType();
    results[index] = wrap(convert(builder, loc, result, type));
  }
  return mlirLogicalResultSuccess();
}
