// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lays out the structs of Runtime/Library.h and Runtime/Embedded as
// constants. The user's names reach the symbols only through the prefix.

#include "named/AOT/CHeader.h"

#include "Embedded.h"
#include "named/Codegen/ToLLVM/EntryPoints.h"
#include "named/Runtime/Arguments.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir::named;
using llvm::ArrayRef;
using llvm::Constant;
using llvm::GlobalValue;
using llvm::SmallVector;
using llvm::StringRef;

constexpr llvm::StringLiteral kFixedSymbol = "named_function_v1";
constexpr llvm::StringLiteral kShardedSymbol = "named_sharded_v1";
constexpr llvm::StringLiteral kRuntimePrefix = "named_rt";

namespace {

class InterfaceBuilder {
public:
  explicit InterfaceBuilder(llvm::Module &code)
      : code(code), b(code.getContext()), pointer(b.getPtrTy()),
        size(b.getIntPtrTy(code.getDataLayout())) {}

  void build(const LibraryInterface &interface);

private:
  llvm::GlobalVariable *store(Constant *value) {
    return new llvm::GlobalVariable(code, value->getType(), /*isConstant=*/true,
                                    GlobalValue::PrivateLinkage, value);
  }
  Constant *storeText(StringRef text) {
    return store(llvm::ConstantDataArray::getString(code.getContext(), text));
  }
  Constant *storeArray(ArrayRef<Constant *> elements) {
    if (elements.empty())
      return llvm::ConstantPointerNull::get(pointer);
    return store(llvm::ConstantArray::get(
        llvm::ArrayType::get(elements[0]->getType(), elements.size()),
        elements));
  }
  Constant *getSize(size_t value) {
    return llvm::ConstantInt::get(size, value);
  }

  /// An array of `NamedValue`.
  Constant *storeValues(ArrayRef<ValueInfo> values);
  llvm::Function *declare(StringRef name, llvm::Type *result,
                          ArrayRef<llvm::Type *> parameters = {});
  /// Leaves the builder in its body.
  llvm::Function *define(StringRef name, llvm::Type *result,
                         ArrayRef<llvm::Type *> parameters = {});

  llvm::Module &code;
  llvm::IRBuilder<> b;
  llvm::PointerType *pointer;
  llvm::IntegerType *size;
};

} // namespace

Constant *InterfaceBuilder::storeValues(ArrayRef<ValueInfo> values) {
  SmallVector<Constant *> structs;
  for (const ValueInfo &value : values) {
    SmallVector<Constant *> sizes, names;
    for (auto [dimSize, name] : llvm::zip_equal(value.sizes, value.names)) {
      sizes.push_back(b.getInt64(dimSize));
      names.push_back(storeText(name));
    }
    NamedDataType dtype = value.dtype;
    structs.push_back(llvm::ConstantStruct::getAnon(
        {storeArray(sizes), storeArray(names), storeText(value.elementType),
         b.getInt8(dtype.code), b.getInt8(dtype.bits), b.getInt16(dtype.lanes),
         b.getInt32(sizes.size()), b.getInt32(value.isScalar)}));
  }
  return storeArray(structs);
}

llvm::Function *InterfaceBuilder::declare(StringRef name, llvm::Type *result,
                                          ArrayRef<llvm::Type *> parameters) {
  return llvm::Function::Create(
      llvm::FunctionType::get(result, parameters, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, name, code);
}

llvm::Function *InterfaceBuilder::define(StringRef name, llvm::Type *result,
                                         ArrayRef<llvm::Type *> parameters) {
  if (GlobalValue *existing = code.getNamedValue(name))
    existing->setName("");
  llvm::Function *function = declare(name, result, parameters);
  // It runs before the processor has been checked.
  function->addFnAttr("target-features", "");
  b.SetInsertPoint(llvm::BasicBlock::Create(code.getContext(), "", function));
  return function;
}

void InterfaceBuilder::build(const LibraryInterface &interface) {
  const FunctionInfo &info = interface.function;
  Constant *entry = code.getFunction(getEntryPointName(info.name));
  // The assembler gives a meaning to some names, such as those of sections.
  for (GlobalValue &value : code.global_values()) {
    if (value.isDeclaration() || value.hasPrivateLinkage())
      continue;
    value.setLinkage(GlobalValue::InternalLinkage);
    value.setName("named." + value.getName().str());
  }

  llvm::Type *status = b.getInt32Ty();
  SmallVector<llvm::Type *> parameters = {pointer, size,    pointer, size,
                                          pointer, pointer, size};
  llvm::Function *call = declare("named_rt_library_call", status, parameters);
  SmallVector<Constant *> writes;
  for (int32_t result : info.writes)
    writes.push_back(llvm::ConstantInt::getSigned(status, result));
  Constant *function = store(llvm::ConstantStruct::getAnon(
      {getSize(sizeof(NamedFunction)), storeText(info.name),
       storeText(interface.kernels ? "cuda" : "cpu"),
       storeText(interface.processor), storeValues(info.arguments),
       getSize(info.arguments.size()), storeValues(info.results),
       getSize(info.results.size()), call,
       declare("named_rt_library_trim", status), storeArray(writes)}));

  StringRef digits = StringRef(interface.processor).drop_until(llvm::isDigit);
  unsigned capability = 0;
  if (interface.kernels)
    digits.consumeInteger(10, capability);
  Constant *endShardedCall = llvm::ConstantPointerNull::get(pointer);
  if (info.isSharded)
    endShardedCall =
        declare("named_rt_end_sharded_call", b.getVoidTy(), pointer);
  llvm::GlobalVariable *library = store(llvm::ConstantStruct::getAnon(
      {function, entry, storeText(info.location), storeText(interface.features),
       interface.kernels ? storeText(*interface.kernels)
                         : llvm::ConstantPointerNull::get(pointer),
       endShardedCall, b.getInt32(capability)}));
  library->setName("named_rt_library");
  library->setLinkage(GlobalValue::ExternalLinkage);

  SmallVector<std::string> symbols = interface.getSymbols();
  SmallVector<llvm::Value *> arguments(
      llvm::make_pointer_range(define(symbols[0], status, parameters)->args()));
  b.CreateRet(b.CreateCall(call, arguments));
  define(symbols[1], pointer);
  b.CreateRet(function);
  // Weak, so that several objects can go into one executable.
  define(kFixedSymbol, pointer)->setLinkage(GlobalValue::WeakAnyLinkage);
  b.CreateRet(function);
  if (info.isSharded) {
    define(kShardedSymbol, b.getVoidTy())
        ->setLinkage(GlobalValue::WeakAnyLinkage);
    b.CreateRetVoid();
  }
}

SmallVector<std::string> LibraryInterface::getSymbols() const {
  SmallVector<std::string> symbols = {prefix + "_call", prefix + "_function",
                                      kFixedSymbol.str()};
  if (function.isSharded)
    symbols.push_back(kShardedSymbol.str());
  return symbols;
}

void LibraryInterface::define(llvm::Module &code) const {
  InterfaceBuilder(code).build(*this);
}

std::string LibraryInterface::writeHeader() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  // No line may end in a user's text, whose last character could join it to the
  // next. A function's name may hold anything, so it is escaped too.
  os << kHeaderBanner << " from the function \"";
  llvm::printEscapedString(function.name, os);
  os << "\", for " << processor << ".\n//\n";
  auto list = [&](StringRef role, ArrayRef<ValueInfo> values,
                  ArrayRef<int32_t> writes) {
    for (auto [index, value] : llvm::enumerate(values)) {
      SmallVector<const char *> names;
      bool isWritten = !writes.empty() && writes[index] >= 0;
      os << "// " << role << " #" << index << (isWritten ? ", written: " : ": ")
         << runtime::formatType(value.describe(names), value.sizes.data())
         << '\n';
    }
  };
  list("argument", function.arguments, function.writes);
  list("result", function.results, {});
  os << '\n' << getLibraryHeader();
  os << llvm::formatv(R"(
#ifndef NAMED_GENERATED_{0}_H
#define NAMED_GENERATED_{0}_H

#ifdef __cplusplus
extern "C" {{
#endif

/// A NamedCall, with {1} argument(s) and {2} result(s).
int32_t {0}_call(
    const NamedTensor *arguments, size_t num_arguments,
    NamedManagedTensor **results, size_t num_results,
    const NamedOptions *options, char *message, size_t message_size);

/// Describes the arguments and results.
const NamedFunction *{0}_function(void);

#ifdef __cplusplus
}
#endif

#endif
)",
                      prefix, function.arguments.size(),
                      function.results.size());
  return text;
}

static bool isIdentifierCharacter(char c) {
  return llvm::isAlnum(c) || c == '_';
}

static bool hasValidStart(StringRef prefix) {
  return !prefix.empty() && llvm::isAlpha(prefix[0]) &&
         !prefix.starts_with(kRuntimePrefix);
}

llvm::Error mlir::named::checkPrefix(StringRef prefix) {
  if (hasValidStart(prefix) && llvm::all_of(prefix, isIdentifierCharacter))
    return llvm::Error::success();
  return llvm::createStringError(
      "the prefix '" + prefix +
      "' must be a C identifier that starts with a letter, and not with '" +
      kRuntimePrefix + "'");
}

std::string mlir::named::derivePrefix(StringRef path) {
  StringRef name = llvm::sys::path::filename(path);
  if (name.ends_with(".so") || name.contains(".so."))
    name.consume_front("lib");
  std::string prefix = name.split('.').first.str();
  std::replace_if(prefix.begin(), prefix.end(),
                  std::not_fn(isIdentifierCharacter), '_');
  return hasValidStart(prefix) ? prefix : "program_" + prefix;
}
