// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// PyTorch's base types, element types, devices and keywords.

#include "Vocabulary.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::schema;
using llvm::StringLiteral;

constexpr bool kKey = true;
constexpr BaseType kBaseTypes[] = {
    {"int", DefaultKind::Int, kKey},
    {"SymInt", DefaultKind::Int, kKey},
    {"float", DefaultKind::Float, kKey},
    {"complex", DefaultKind::Complex, kKey},
    {"bool", DefaultKind::Bool, kKey},
    {"SymBool"},
    {"Scalar", DefaultKind::Constant},
    {"str", DefaultKind::Constant, kKey},
    {"Dimname", DefaultKind::Constant, kKey},
    {"ScalarType", DefaultKind::Int, kKey},
    {"Layout", DefaultKind::Int, kKey},
    {"MemoryFormat", DefaultKind::Int, kKey},
    {"Device", DefaultKind::Device, kKey},
    {"DeviceIndex", DefaultKind::Int, kKey},
    {"Generator", DefaultKind::OnlyNone},
    {"Quantizer", DefaultKind::OnlyNone},
    {"ConstQuantizerPtr", DefaultKind::Int, kKey},
    {"QScheme"},
    {"Storage"},
    {"Stream"},
    {"Capsule"},
    {"None"},
    {"NoneType"},
    {"Any", DefaultKind::Forbidden, kKey},
    {"AnyClassType"},
    {"AnyEnumType"},
};

namespace {

struct ElementType {
  /// In a refined tensor.
  StringLiteral name;
  /// As a default, if that is not the name in lower case.
  StringLiteral word = "";
  StringLiteral otherWord = "";
};

} // namespace

/// A position is the type's number in `c10::ScalarType`.
constexpr ElementType kElementTypes[] = {
    {"Byte", "uint8"},
    {"Char", "int8"},
    {"Short", "int16", "short"},
    {"Int", "int32", "int"},
    {"Long", "int64", "long"},
    {"Half", "float16", "half"},
    {"Float", "float32", "float"},
    {"Double", "float64", "double"},
    {"ComplexHalf", "complex32", "chalf"},
    {"ComplexFloat", "complex64", "cfloat"},
    {"ComplexDouble", "complex128", "cdouble"},
    {"Bool"},
    {"QInt8"},
    {"QUInt8"},
    {"QInt32"},
    {"BFloat16"},
    {"QUInt4x2"},
    {"QUInt2x4"},
    {"Bits1x8"},
    {"Bits2x4"},
    {"Bits4x2"},
    {"Bits8"},
    {"Bits16"},
    {"Float8_e5m2"},
    {"Float8_e4m3fn"},
    {"Float8_e5m2fnuz"},
    {"Float8_e4m3fnuz"},
    {"UInt16"},
    {"UInt32"},
    {"UInt64"},
    {"UInt1", "uint1", "bit"},
    {"UInt2"},
    {"UInt3"},
    {"UInt4"},
    {"UInt5"},
    {"UInt6"},
    {"UInt7"},
    {"Int1"},
    {"Int2"},
    {"Int3"},
    {"Int4"},
    {"Int5"},
    {"Int6"},
    {"Int7"},
    {"Float8_e8m0fnu"},
    {"Float4_e2m1fn_x2"},
};

const BaseType *schema::findBaseType(StringRef name) {
  const BaseType *found = llvm::find_if(
      kBaseTypes, [&](const BaseType &type) { return type.name == name; });
  return found == std::end(kBaseTypes) ? nullptr : found;
}

bool schema::isElementType(StringRef name) {
  return llvm::any_of(kElementTypes, [&](const ElementType &type) {
    return type.name == name;
  });
}

std::optional<int64_t> schema::findConstant(StringRef word, bool isScalarType) {
  if (word == "strided" || word == "contiguous_format")
    return 0;
  if (word == "Mean")
    return 1;
  if (word == "complex")
    word = "cfloat";
  else if (!isScalarType && word != "float" && word != "long")
    return std::nullopt;
  for (auto [number, type] : llvm::enumerate(kElementTypes))
    if (type.word.empty() ? word == type.name.lower()
                          : word == type.word || word == type.otherWord)
      return number;
  return std::nullopt;
}

bool schema::isDeviceType(StringRef name) {
  static constexpr StringLiteral kNames[] = {
      "cpu",    "cuda",          "fpga", "hip",    "hpu", "ideep", "ipu",
      "lazy",   "maia",          "meta", "mkldnn", "mps", "mtia",  "opencl",
      "opengl", "privateuseone", "ve",   "vulkan", "xla", "xpu"};
  return llvm::is_contained(kNames, name);
}

bool schema::isReserved(StringRef word) {
  static constexpr StringLiteral kWords[] = {
      "Ellipsis", "False", "None",   "NoneType", "True",   "and",   "as",
      "assert",   "break", "class",  "continue", "def",    "del",   "elif",
      "else",     "for",   "global", "if",       "import", "in",    "is",
      "not",      "or",    "pass",   "raise",    "return", "while", "with"};
  return llvm::is_contained(kWords, word);
}

std::string schema::suggestType(StringRef name) {
  // As C++ and Python's annotations spell them.
  StringRef known = llvm::StringSwitch<StringRef>(name)
                        .Case("double", "'float', which has 64 bits")
                        .Case("Double", "'float', which has 64 bits")
                        .Case("SymFloat", "'float', which has 64 bits")
                        .Case("int64_t", "'SymInt' or 'int'")
                        .Case("Long", "'SymInt' or 'int'")
                        .Case("Integer", "'SymInt' or 'int'")
                        .Case("String", "'str'")
                        .Case("Number", "'Scalar'")
                        .Case("Optional", "'T?' for an optional T")
                        .Case("List", "'T[]' for a list of T")
                        .Case("Sequence", "'T[]' for a list of T")
                        .Case("ArrayRef", "'T[]' for a list of T")
                        .Case("Tuple", "'(A, B)' for a tuple")
                        .Case("TensorList", "'Tensor[]'")
                        .Case("IntArrayRef", "'int[]'")
                        .Case("SymIntArrayRef", "'SymInt[]'")
                        .Case("DimnameList", "'Dimname[]'")
                        .Default("");
  if (!known.empty())
    return ("write " + known).str();

  StringRef nearest;
  unsigned least = name.size() > 4 ? 3 : 2;
  auto consider = [&](StringRef other) {
    unsigned distance = name.edit_distance_insensitive(other, true, least);
    if (distance < least)
      std::tie(nearest, least) = std::pair(other, distance);
  };
  for (StringRef other : {"Tensor", "Dict", "Union", "Future", "Await", "RRef"})
    consider(other);
  for (const BaseType &type : kBaseTypes)
    consider(type.name);
  if (!nearest.empty())
    return ("write '" + nearest + "'").str();
  return "write 'Tensor', 'int', 'SymInt', 'float', 'bool', 'Scalar', 'str' or "
         "another of PyTorch's types";
}
