// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The warnings of the analysis, each of which can be turned off by its name.

#ifndef NAMED_ANALYSIS_WARNINGS_H
#define NAMED_ANALYSIS_WARNINGS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace mlir::named {

/// docs/checker/inference.md says what each one reports.
enum class Warning : uint8_t {
  Clash,
  Order,
  Cut,
  InsertedDim,
  Collision,
  Softmax,
  Mask,
  Independent,
  OneSidedSum,
};

/// By `Warning`.
constexpr StringLiteral kWarningNames[] = {
    "clash",   "order", "cut",         "inserted-dim", "collision",
    "softmax", "mask",  "independent", "one-sided-sum"};

inline StringRef getName(Warning warning) {
  return kWarningNames[unsigned(warning)];
}

inline std::optional<Warning> parseWarning(StringRef name) {
  for (unsigned index = 0; index < std::size(kWarningNames); ++index)
    if (kWarningNames[index] == name)
      return Warning(index);
  return std::nullopt;
}

} // namespace mlir::named

#endif // NAMED_ANALYSIS_WARNINGS_H
