// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Collectives arrive as calls of private declarations, with any SUFFIX:
//   @named_rt_join.SUFFIX(index...) {program, ranks}
//   @named_rt_compare.SUFFIX(tensor) {title}
//   @named_rt_part.SUFFIX(index) -> (index, index)
//   @named_rt_all_reduce.SUFFIX(tensor) -> tensor {element, by}
//   @named_rt_all_gather.SUFFIX(tensor, index) -> tensor {element, dim}

#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::named {
#define GEN_PASS_DEF_MARKCOLLECTIVESPASS
#define GEN_PASS_DEF_ALLOCATECOLLECTIVESPASS
#define GEN_PASS_DEF_LOWERCOLLECTIVESPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

namespace {
/// What a collective takes and returns, as each pass here finds it.
enum class Form { Tensors, Buffers, Destinations };
} // namespace

/// The runtime's function that `function` stands for, or nothing.
static StringRef getKind(func::FuncOp function) {
  return function.isExternal() ? getCollective(function.getName()) : "";
}

static std::optional<StringRef> getText(Operation *op, StringRef name) {
  auto attr = op->getAttrOfType<StringAttr>(name);
  return attr ? std::optional(attr.getValue()) : std::nullopt;
}

static std::optional<int64_t> getNumber(Operation *op, StringRef name) {
  auto attr = op->getAttrOfType<IntegerAttr>(name);
  if (!attr || !attr.getType().isSignlessInteger(64))
    return std::nullopt;
  return attr.getInt();
}

/// Whether `name` spells `element`, whose sign may have been dropped.
static bool spells(StringRef name, Type element) {
  std::string text;
  llvm::raw_string_ostream(text) << element;
  return (name == text || name == "u" + text) &&
         llvm::is_contained({"f16", "bf16", "f32", "f64", "i1", "ui8", "i8",
                             "i16", "i32", "i64"},
                            name);
}

static bool hasForm(func::FuncOp function, Form form) {
  StringRef kind = getKind(function);
  if (form == Form::Tensors &&
      (function.getArgAttrs() || function.getResAttrs()))
    return false;
  ArrayRef<Type> inputs = function.getArgumentTypes();
  ArrayRef<Type> results = function.getResultTypes();
  auto getShaped = [&](Type type) -> ShapedType {
    auto buffer = dyn_cast<MemRefType>(type);
    bool fits = form == Form::Tensors
                    ? isa<RankedTensorType>(type)
                    : buffer && buffer.getLayout().isIdentity();
    return fits ? cast<ShapedType>(type) : ShapedType();
  };
  auto areIndices = [](ArrayRef<Type> types, size_t count) {
    return types.size() == count &&
           llvm::all_of(types, llvm::IsaPred<IndexType>);
  };
  if (kind == kJoin)
    return areIndices(inputs, inputs.size()) && results.empty() &&
           getText(function, "program") && getNumber(function, "ranks");
  if (kind == kCompare) {
    ShapedType from = inputs.size() == 1 ? getShaped(inputs.front()) : nullptr;
    return from && from.getElementType().isIntOrIndexOrFloat() &&
           results.empty() && getText(function, "title");
  }
  if (kind == kPart)
    return areIndices(inputs, 1) && areIndices(results, 2);

  bool hasDestination = form == Form::Destinations;
  if (hasDestination) {
    if (inputs.size() != 2 || !results.empty())
      return false;
    results = inputs.take_back();
    inputs = inputs.drop_back();
  }
  if (inputs.empty() || results.size() != 1)
    return false;
  ShapedType from = getShaped(inputs.front()), to = getShaped(results.front());
  if (!from || !to || from.getRank() != to.getRank() ||
      !spells(getText(function, "element").value_or(""), from.getElementType()))
    return false;
  if (kind == kAllReduce)
    return inputs.size() == 1 && from == to && getText(function, "by");
  int64_t dim = getNumber(function, "dim").value_or(-1);
  if (!areIndices(inputs.drop_front(), hasDestination ? 0 : 1) || dim < 0 ||
      dim >= from.getRank())
    return false;
  SmallVector<int64_t> shape(from.getShape());
  shape[dim] = to.getDimSize(dim);
  return to == from.clone(shape);
}

/// Reports the first declaration of a collective that lacks `form`.
static LogicalResult checkDeclarations(ModuleOp module, Form form) {
  for (auto function : module.getOps<func::FuncOp>())
    if (!getKind(function).empty() && !hasForm(function, form))
      return emitError(function.getLoc())
             << "the symbol name " << function.getSymNameAttr()
             << " is reserved for a collective of another form";
  return success();
}

/// Calls `visit` with each call of a collective and its declaration. Returns
/// the declarations.
static SmallVector<func::FuncOp>
forEachCall(ModuleOp module,
            function_ref<void(func::CallOp, func::FuncOp)> visit) {
  SmallVector<func::FuncOp> functions;
  llvm::StringMap<func::FuncOp> byName;
  for (auto function : module.getOps<func::FuncOp>())
    if (!getKind(function).empty())
      byName[function.getName()] = functions.emplace_back(function);
  if (!functions.empty())
    module.walk([&](func::CallOp call) {
      if (func::FuncOp function = byName.lookup(call.getCallee());
          function && call->getParentOfType<ModuleOp>() == module)
        visit(call, function);
    });
  return functions;
}

static bool returnsBuffer(func::FuncOp function) {
  return llvm::any_of(function.getResultTypes(), llvm::IsaPred<MemRefType>);
}

static void allocateResult(func::CallOp call, func::FuncOp function) {
  if (!returnsBuffer(function))
    return;
  ImplicitLocOpBuilder b(call.getLoc(), call);
  auto type = cast<MemRefType>(call.getType(0));
  bool gathers = getKind(function) == kAllGather;
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(gathers && dim == getNumber(function, "dim")
                          ? call.getOperand(1)
                          : memref::DimOp::create(b, call.getOperand(0), dim));
  Value result = memref::AllocOp::create(b, type, sizes);
  func::CallOp::create(b, call.getCallee(), TypeRange(),
                       ValueRange{call.getOperand(0), result});
  call.getResult(0).replaceAllUsesWith(result);
  call.erase();
}

namespace {

/// Builds the arguments of one call of the runtime.
struct CallBuilder : ImplicitLocOpBuilder {
  CallBuilder(Operation *op, RuntimeCalls &runtime)
      : ImplicitLocOpBuilder(op->getLoc(), op), runtime(runtime) {}

  Value index(int64_t value) {
    return arith::ConstantIndexOp::create(*this, value);
  }
  Value toI64(Value index) {
    return createOrFold<arith::IndexCastOp>(getI64Type(), index);
  }
  Value number(int64_t value) { return toI64(index(value)); }
  Value text(StringRef value) {
    return runtime.message(*this, getUnknownLoc(), value);
  }
  Value address(Value buffer) {
    return LLVM::IntToPtrOp::create(
        *this, getType<LLVM::LLVMPointerType>(),
        toI64(memref::ExtractAlignedPointerAsIndexOp::create(*this, buffer)));
  }
  /// Room on the stack for `count` indices.
  Value reserve(int64_t count) {
    return memref::AllocaOp::create(*this,
                                    MemRefType::get({count}, getIndexType()));
  }
  Value array(ValueRange indices) {
    Value buffer = reserve(std::max<size_t>(indices.size(), 1));
    for (auto [position, value] : llvm::enumerate(indices))
      memref::StoreOp::create(*this, value, buffer, index(position));
    return address(buffer);
  }
  SmallVector<Value> getSizes(Value buffer) {
    int64_t rank = cast<MemRefType>(buffer.getType()).getRank();
    return llvm::map_to_vector(llvm::seq(rank), [&](int64_t dim) {
      return createOrFold<memref::DimOp>(buffer, dim);
    });
  }
  Value getElementBytes(Value buffer) {
    Type element = cast<MemRefType>(buffer.getType()).getElementType();
    return number(llvm::PowerOf2Ceil(DataLayout().getTypeSize(element)));
  }
  void call(StringRef function, SmallVector<Value> operands) {
    operands.push_back(runtime.message(*this, getLoc()));
    runtime.call(*this, getLoc(), function, operands);
  }

  RuntimeCalls &runtime;
};

} // namespace

static void lowerCall(func::CallOp call, func::FuncOp function,
                      RuntimeCalls &runtime) {
  CallBuilder b(call, runtime);
  StringRef kind = getKind(function);
  if (kind == kJoin) {
    b.call(kind,
           {b.text(*getText(function, "program")),
            b.number(*getNumber(function, "ranks")),
            b.array(call.getOperands()), b.number(call.getNumOperands())});
  } else if (kind == kCompare) {
    Value from = call.getOperand(0);
    SmallVector<Value> sizes = b.getSizes(from);
    b.call(kind,
           {b.address(from), b.array(sizes), b.number(sizes.size()),
            b.getElementBytes(from), b.text(*getText(function, "title"))});
  } else if (kind == kPart) {
    Value part = b.reserve(2);
    b.call(kind, {b.toI64(call.getOperand(0)), b.address(part)});
    for (OpResult result : call->getResults())
      result.replaceAllUsesWith(
          memref::LoadOp::create(b, part, b.index(result.getResultNumber())));
  } else {
    Value from = call.getOperand(0), to = call.getOperand(1);
    SmallVector<Value> sizes = b.getSizes(from);
    SmallVector<Value> operands = {b.address(to),
                                   b.address(from),
                                   b.array(sizes),
                                   b.number(sizes.size()),
                                   b.text(*getText(function, "element")),
                                   b.getElementBytes(from)};
    if (kind == kAllReduce) {
      operands.push_back(b.text(*getText(function, "by")));
    } else {
      int64_t dim = *getNumber(function, "dim");
      operands.append(
          {b.number(dim), b.toI64(b.createOrFold<memref::DimOp>(to, dim))});
    }
    b.call(kind, operands);
  }
  call.erase();
}

namespace {

struct MarkCollectivesPass
    : named::impl::MarkCollectivesPassBase<MarkCollectivesPass> {
  void runOnOperation() override {
    if (failed(checkDeclarations(getOperation(), Form::Tensors)))
      return signalPassFailure();
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (llvm::is_contained({kCompare, kAllReduce, kAllGather},
                             getKind(function)))
        function.setArgAttr(
            0, bufferization::BufferizationDialect::kBufferAccessAttrName,
            StringAttr::get(&getContext(), "read"));
  }
};

struct AllocateCollectivesPass
    : named::impl::AllocateCollectivesPassBase<AllocateCollectivesPass> {
  void runOnOperation() override {
    if (failed(checkDeclarations(getOperation(), Form::Buffers)))
      return signalPassFailure();
    for (func::FuncOp function : forEachCall(getOperation(), allocateResult)) {
      function.removeArgAttrsAttr();
      if (!returnsBuffer(function))
        continue;
      function.setFunctionType(FunctionType::get(
          &getContext(),
          {function.getArgumentTypes()[0], function.getResultTypes()[0]}, {}));
    }
  }
};

struct LowerCollectivesPass
    : named::impl::LowerCollectivesPassBase<LowerCollectivesPass> {
  void runOnOperation() override {
    if (failed(checkDeclarations(getOperation(), Form::Destinations)))
      return signalPassFailure();
    RuntimeCalls runtime(getOperation());
    auto lower = [&](func::CallOp call, func::FuncOp function) {
      lowerCall(call, function, runtime);
    };
    for (func::FuncOp function : forEachCall(getOperation(), lower))
      function.erase();
  }
};

} // namespace
