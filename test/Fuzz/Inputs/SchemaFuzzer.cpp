// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Any text gives a located error, or schemas that printing does not change.

#include "Fuzzer.h"
#include "named/Schema/Schema.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include <tuple>

// These compare all but the offsets, without the printer.
namespace mlir::named {

static bool operator==(const SchemaAlias &a, const SchemaAlias &b) {
  return std::tie(a.before, a.after, a.isWrite) ==
         std::tie(b.before, b.after, b.isWrite);
}

static bool operator==(const PatternDim &a, const PatternDim &b) {
  return a.kind == b.kind && a.name == b.name;
}

static bool operator==(const RefinedSize &a, const RefinedSize &b) {
  return a.kind == b.kind && a.value == b.value;
}

static bool operator==(const TensorRefinement &a, const TensorRefinement &b) {
  return std::tie(a.dtype, a.sizes, a.strides, a.requiresGrad, a.device) ==
         std::tie(b.dtype, b.sizes, b.strides, b.requiresGrad, b.device);
}

static bool operator==(const SchemaType &a, const SchemaType &b) {
  return a.kind == b.kind && a.name == b.name && a.elements == b.elements &&
         a.size == b.size && a.alias == b.alias && a.pattern == b.pattern &&
         a.refinement == b.refinement;
}

static bool operator==(const SchemaValue &a, const SchemaValue &b) {
  return a.kind == b.kind && a.integer == b.integer &&
         llvm::bit_cast<uint64_t>(a.real) == llvm::bit_cast<uint64_t>(b.real) &&
         a.text == b.text && a.elements == b.elements;
}

static bool operator==(const SchemaArgument &a, const SchemaArgument &b) {
  return a.type == b.type && a.name == b.name &&
         a.defaultValue == b.defaultValue && a.isKeywordOnly == b.isKeywordOnly;
}

static bool operator==(const Schema &a, const Schema &b) {
  return a.name == b.name && a.overload == b.overload &&
         a.arguments == b.arguments && a.returns == b.returns &&
         a.isVararg == b.isVararg && a.isVarret == b.isVarret;
}

} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

static void checkError(llvm::Error error, StringRef text) {
  checkMessage(llvm::handleErrors(
      std::move(error), [&](std::unique_ptr<SchemaError> mistake) {
        require(mistake->offset <= text.size(), "a mistake lies in the text");
        return llvm::Error(std::move(mistake));
      }));
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  StringRef text(data, size);
  llvm::Expected<Schema> one = parseSchema(text);
  llvm::Expected<std::vector<Schema>> all = parseSchemas(text);
  require(bool(one) == (all && all->size() == 1),
          "a schema is a file of one schema");
  if (!one)
    checkError(one.takeError(), text);
  if (!all) {
    checkError(all.takeError(), text);
    return 0;
  }

  std::string file = "\xEF\xBB\xBF# As Windows saves it.\r\n";
  for (const Schema &schema : *all) {
    std::string printed = schema.str();
    require(llvm::expectedToOptional(parseSchema(printed)) == schema,
            "a printed schema parses to the same");
    require(printed.find_first_of("\r\n") == std::string::npos,
            "a schema prints on one line");
    file += printed + "\r\n";
  }
  require(llvm::expectedToOptional(parseSchemas(file)) == *all,
          "a printed file parses to the same");
  return 0;
}
