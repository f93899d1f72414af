// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the lowering of `named.cdist` and its derivative must agree on.

#ifndef NAMED_RULES_DISTANCES_H
#define NAMED_RULES_DISTANCES_H

#include <cstdint>

namespace mlir::named {

/// With more rows in either operand, Euclidean distances are by default
/// computed from a matrix product, as in PyTorch.
constexpr int64_t kMaxRowsByDifferences = 25;

} // namespace mlir::named

#endif // NAMED_RULES_DISTANCES_H
