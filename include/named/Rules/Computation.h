// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What an op does with elements, as far as the warnings need to know.

#ifndef NAMED_RULES_COMPUTATION_H
#define NAMED_RULES_COMPUTATION_H

#include <cstdint>

namespace mlir::named {

/// A signature says which dimensions meet, and this what is computed there.
/// `Other` is always right, and only makes some warnings miss a mistake.
enum class Computation : uint8_t {
  Other,

  /// The elements of operand 0, perhaps converted. Any other operand gives only
  /// sizes.
  Move,
  /// A `Move` that keeps the row-major order, and has other sizes.
  Reshape,
  /// A `Move` whose new names replace any that the dimensions had.
  Rename,
  /// The size of one dimension of operand 0.
  Size,

  Exp,
  Reciprocal,
  /// Addition or subtraction.
  Add,
  Multiply,
  Divide,
  /// One of several operands, by a condition.
  Select,
  And,

  /// A sum of one operand along the reduced axes.
  Sum,
  /// A sum of products along the reduced axes.
  Contract,

  /// The points of each whole axis affect each other, as in a scan or a sort.
  Mix,
  /// A `Mix` that normalises to a sum of 1.
  Softmax,
  LogSoftmax,
  /// A `Mix` of a query, keys, values and perhaps a mask, in that order. Their
  /// last two dimensions are those of `named.attention`.
  Attention,
};

} // namespace mlir::named

#endif // NAMED_RULES_COMPUTATION_H
