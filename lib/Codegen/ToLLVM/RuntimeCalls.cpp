// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Declares the runtime's functions on demand, and finds their callers.

#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::named;

Value RuntimeCalls::call(OpBuilder &builder, Location loc, StringRef function,
                         ValueRange operands, Type resultType) {
  OpBuilder detached(builder.getContext());
  auto type = LLVM::LLVMFunctionType::get(
      resultType ? resultType : detached.getType<LLVM::LLVMVoidType>(),
      llvm::to_vector(operands.getTypes()));
  // The verifier reports a symbol of this name that has another type.
  if (!symbols.lookup(function)) {
    auto callee = LLVM::LLVMFuncOp::create(detached, detached.getUnknownLoc(),
                                           function, type);
    callee.setNoUnwind(true);
    if (function == kAllocate)
      callee.setResultAttr(0, LLVM::LLVMDialect::getNoAliasAttrName(),
                           detached.getUnitAttr());
    symbols.insert(callee);
  }
  auto call = LLVM::CallOp::create(builder, loc, type, function, operands);
  return resultType ? call.getResult() : Value();
}

Value RuntimeCalls::message(OpBuilder &builder, Location loc, StringRef text) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  if (auto file = loc->findInstanceOf<FileLineColLoc>())
    stream << file.getFilename().getValue() << ':' << file.getLine() << ':'
           << file.getColumn() << ": ";
  for (char c : text)
    stream << (c ? StringRef(&c, 1) : "\\00");
  stream << '\0';

  StringAttr &name = messages[bytes];
  if (!name) {
    OpBuilder detached(builder.getContext());
    auto type = LLVM::LLVMArrayType::get(detached.getI8Type(), bytes.size());
    std::string hint =
        (kRuntimePrefix + "message" + Twine(messages.size())).str();
    name = symbols.insert(LLVM::GlobalOp::create(
        detached, loc, type, /*isConstant=*/true, LLVM::Linkage::Private, hint,
        detached.getStringAttr(bytes)));
  }
  return LLVM::AddressOfOp::create(
      builder, loc, builder.getType<LLVM::LLVMPointerType>(), name.getValue());
}

/// Null unless `op` is a direct call.
static StringAttr getCalleeName(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return {};
  auto symbol = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  return symbol ? symbol.getLeafReference() : StringAttr();
}

bool CallStateAnalysis::usesHeap(Operation *op) const {
  StringRef name = op->getName().getStringRef();
  return uses == Uses::All &&
         (name == "memref.alloc" || name == "memref.dealloc");
}

CallStateAnalysis::CallStateAnalysis(ModuleOp module, Uses uses) : uses(uses) {
  // A function is stateless once all its callees are known to be. That never
  // happens on a cycle, which is right: recursion can exhaust the stack.
  DenseMap<StringAttr, unsigned> numOpen;
  DenseMap<StringAttr, SmallVector<StringAttr>> callers;
  SmallVector<StringAttr> worklist;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    StringAttr name = SymbolTable::getSymbolName(function);
    bool isCheck = reportsFailure(name.getValue());
    unsigned open = name.getValue().starts_with(kRuntimePrefix) &&
                    name != kNumThreads && (uses == Uses::All || !isCheck);
    function->walk([&](Operation *op) {
      open += isa<CallOpInterface>(op) || usesHeap(op);
      if (StringAttr callee = getCalleeName(op))
        callers[callee].push_back(name);
    });
    numOpen[name] = open;
    if (open == 0)
      worklist.push_back(name);
  }
  while (!worklist.empty()) {
    StringAttr name = worklist.pop_back_val();
    statelessFunctions.insert(name);
    for (StringAttr caller : callers[name])
      if (--numOpen[caller] == 0)
        worklist.push_back(caller);
  }
}

bool CallStateAnalysis::usesCallState(Operation *op) const {
  if (isa<CallOpInterface>(op))
    return !statelessFunctions.contains(getCalleeName(op));
  return usesHeap(op);
}
