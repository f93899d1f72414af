// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The type names and keywords of PyTorch's schemas.

#ifndef NAMED_LIB_SCHEMA_VOCABULARY_H
#define NAMED_LIB_SCHEMA_VOCABULARY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace mlir::named::schema {

/// How PyTorch reads the default of a type.
enum class DefaultKind : uint8_t {
  Forbidden,
  OnlyNone,
  Device,
  // These take any constant. They differ in how they read a number, and the
  // last four can be the elements of a list.
  Constant,
  Bool,
  Int,
  Float,
  Complex,
};

struct BaseType {
  llvm::StringLiteral name;
  DefaultKind defaultKind = DefaultKind::Forbidden;
  bool isDictKey = false;
};

const BaseType *findBaseType(StringRef name);

/// Whether `name` starts a refined tensor, as `Float` does.
bool isElementType(StringRef name);

/// The number behind a default such as `Mean` or `long`. Most names of element
/// types count only as the default of a `ScalarType`.
std::optional<int64_t> findConstant(StringRef word, bool isScalarType);

/// Whether `name` is a kind of device, such as `cuda`.
bool isDeviceType(StringRef name);
constexpr int64_t kMaxDeviceIndex = 127;

/// Whether TorchScript reads `word` as a keyword.
bool isReserved(StringRef word);

/// What to write in place of `name`, which is no type.
std::string suggestType(StringRef name);

} // namespace mlir::named::schema

#endif // NAMED_LIB_SCHEMA_VOCABULARY_H
