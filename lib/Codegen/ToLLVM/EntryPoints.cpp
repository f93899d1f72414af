// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The entry ABI, `runtime::EntryPoint`:
//   int32_t f_named_entry(const Buffer *arguments, Buffer *results);

#include "named/Codegen/ToLLVM/EntryPoints.h"
#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::named {
#define GEN_PASS_DEF_EMITENTRYPOINTSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// The suffix of internal functions. Without it, one called `exp` would capture
/// LLVM's calls of libm.
constexpr StringLiteral kBodySuffix = "_named_body";

std::string named::getEntryPointName(StringRef function) {
  return (function + "_named_entry").str();
}

static bool fitsEntryABI(Type type) {
  if (auto buffer = dyn_cast<MemRefType>(type))
    return buffer.getLayout().isIdentity() && !buffer.getMemorySpace() &&
           buffer.getElementType().isIntOrIndexOrFloat();
  return type.isIntOrIndexOrFloat();
}

namespace {

/// Builds one entry point. Casts join its LLVM values to the types of the
/// function, and cancel when that is lowered too.
class EntryPointBuilder {
public:
  EntryPointBuilder(func::FuncOp function, RuntimeCalls &runtime)
      : function(function), runtime(runtime), converter(function.getContext()),
        builder(function.getLoc(), function), i64(builder.getI64Type()),
        pointer(builder.getType<LLVM::LLVMPointerType>()) {}

  /// With `inlines`, the function's ops move into the entry point.
  void build(StringRef name, bool inlines) {
    Type i32 = builder.getI32Type();
    auto entry = LLVM::LLVMFuncOp::create(
        builder, name, LLVM::LLVMFunctionType::get(i32, {pointer, pointer}));
    builder.setInsertionPointToStart(entry.addEntryBlock(builder));
    Value arguments = entry.getArgument(0);
    SmallVector<Value> results =
        inlines ? inlineBody(arguments) : call(arguments);
    for (auto [index, result] : llvm::enumerate(results))
      storeResult(getBuffer(entry.getArgument(1), index), result);
    LLVM::ReturnOp::create(builder,
                           Value(LLVM::ConstantOp::create(builder, i32, 0)));
  }

private:
  /// The addresses of the fields of a `runtime::Buffer`.
  struct Buffer {
    Value data, sizes;
  };

  Value getArgument(Value arguments, BlockArgument own) {
    Type type = own.getType();
    return convert(loadArgument(getBuffer(arguments, own.getArgNumber()), type),
                   type);
  }

  SmallVector<Value> call(Value arguments) {
    auto operands =
        llvm::map_to_vector(function.getArguments(), [&](BlockArgument own) {
          return getArgument(arguments, own);
        });
    return func::CallOp::create(builder, function, operands).getResults();
  }

  /// Inlines the function. Otherwise each early return after a failure would
  /// return all results' descriptors, which takes LLVM a time that grows with
  /// the product of their numbers.
  SmallVector<Value> inlineBody(Value arguments) {
    Block &body = function.front(), *into = builder.getInsertionBlock();
    // An argument is read just before its first use, to keep its life short.
    for (Operation &op : body) {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPoint(&op);
      op.walk([&](Operation *user) {
        for (Value operand : user->getOperands())
          if (auto own = dyn_cast<BlockArgument>(operand);
              own && own.getOwner() == &body)
            own.replaceAllUsesWith(getArgument(arguments, own));
      });
    }
    SmallVector<Value> results(body.getTerminator()->getOperands());
    into->getOperations().splice(into->end(), body.getOperations(),
                                 body.begin(), std::prev(body.end()));
    function.erase();
    return results;
  }

  Buffer getBuffer(Value array, size_t index) {
    return {advance(array, pointer, 2 * index),
            advance(array, pointer, 2 * index + 1)};
  }

  Value constant(int64_t value) {
    return LLVM::ConstantOp::create(builder, i64, value);
  }

  Value advance(Value address, Type element, size_t count) {
    return LLVM::GEPOp::create(
        builder, pointer, element, address,
        ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(count)});
  }

  Value load(Type type, Value address) {
    return LLVM::LoadOp::create(builder, type, address);
  }

  Value convert(Value value, Type type) {
    if (value.getType() == type)
      return value;
    return UnrealizedConversionCastOp::create(builder, type, value)
        .getResult(0);
  }

  Value loadArgument(Buffer buffer, Type type) {
    Value data = load(pointer, buffer.data);
    auto memref = dyn_cast<MemRefType>(type);
    if (!memref)
      return load(converter.convertType(type), data);
    Location loc = builder.getLoc();
    auto descriptor =
        MemRefDescriptor::poison(builder, loc, converter.convertType(type));
    descriptor.setAllocatedPtr(builder, loc, data);
    descriptor.setAlignedPtr(builder, loc, data);
    descriptor.setConstantOffset(builder, loc, 0);
    Value sizes = load(pointer, buffer.sizes);
    Value stride = constant(1);
    for (int64_t dim : llvm::reverse(llvm::seq(memref.getRank()))) {
      Value size = memref.isDynamicDim(dim)
                       ? load(i64, advance(sizes, i64, dim))
                       : constant(memref.getDimSize(dim));
      descriptor.setSize(builder, loc, dim, size);
      descriptor.setStride(builder, loc, dim, stride);
      stride = LLVM::MulOp::create(builder, stride, size);
    }
    return descriptor;
  }

  void storeResult(Buffer buffer, Value result) {
    Location loc = builder.getLoc();
    auto memref = dyn_cast<MemRefType>(result.getType());
    Value value = convert(result, converter.convertType(result.getType()));
    Type element = memref ? converter.convertType(memref.getElementType())
                          : value.getType();
    Value bytes = constant(static_cast<int64_t>(
        DataLayout().getTypeSize(element).getFixedValue()));
    Value data;
    if (memref) {
      MemRefDescriptor descriptor(value);
      data = descriptor.alignedPtr(builder, loc);
      Value sizes = load(pointer, buffer.sizes);
      for (int64_t dim : llvm::seq(memref.getRank())) {
        Value size = descriptor.size(builder, loc, dim);
        LLVM::StoreOp::create(builder, size, advance(sizes, i64, dim));
        bytes = LLVM::MulOp::create(builder, bytes, size);
      }
    } else {
      data = LLVM::AllocaOp::create(builder, pointer, element, constant(1));
      LLVM::StoreOp::create(builder, value, data);
    }
    // A scalar stays in host memory also where buffers do not.
    Value exported =
        runtime.call(builder, loc, memref ? kExport : kExportScalar,
                     {data, bytes, runtime.message(builder, loc)}, pointer);
    LLVM::StoreOp::create(builder, exported, buffer.data);
  }

  func::FuncOp function;
  RuntimeCalls &runtime;
  LLVMTypeConverter converter;
  ImplicitLocOpBuilder builder;
  Type i64, pointer;
};

struct EmitEntryPointsPass
    : named::impl::EmitEntryPointsPassBase<EmitEntryPointsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    MLIRContext *context = &getContext();
    SmallVector<std::pair<func::FuncOp, std::string>> entries;
    DenseMap<Attribute, Attribute> renamed;
    for (auto function : module.getOps<func::FuncOp>()) {
      if (function.isExternal())
        continue;
      if (function.isPublic())
        entries.emplace_back(function, getEntryPointName(function.getName()));
      auto name = StringAttr::get(context, function.getName() + kBodySuffix);
      renamed[FlatSymbolRefAttr::get(function)] = FlatSymbolRefAttr::get(name);
      function.setSymNameAttr(name);
      function.setPrivate();
      // `convert-func-to-llvm` drops `no_inline`.
      if (function.getNoInline() && !function->hasAttr("passthrough"))
        function->setAttr("passthrough",
                          Builder(context).getStrArrayAttr({"noinline"}));
      function->removeAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
      function->setAttr("llvm.linkage", LLVM::LinkageAttr::get(
                                            context, LLVM::Linkage::Internal));
    }
    AttrTypeReplacer replacer;
    replacer.addReplacement([&](FlatSymbolRefAttr symbol) {
      return std::make_pair(renamed.lookup_or(symbol, symbol),
                            WalkResult::skip());
    });
    replacer.recursivelyReplaceElementsIn(module);

    SymbolTableCollection tables;
    SymbolUserMap users(tables, module);
    RuntimeCalls runtime(module);
    for (auto &[function, name] : entries) {
      for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                                function.getResultTypes())) {
        if (fitsEntryABI(type))
          continue;
        emitError(function.getLoc())
            << "a public function cannot take or return " << type;
        return signalPassFailure();
      }
      bool inlines = users.useEmpty(function) &&
                     function.getBody().hasOneBlock() &&
                     isa<func::ReturnOp>(function.front().back()) &&
                     !function->hasAttr("passthrough");
      EntryPointBuilder(function, runtime).build(name, inlines);
    }
  }
};

} // namespace
