// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Attention as two matmuls and a softmax, for some of its queries.

#ifndef NAMED_TRANSFORMS_DECOMPOSE_ATTENTION_H
#define NAMED_TRANSFORMS_DECOMPOSE_ATTENTION_H

#include "named/Builder/OpView.h"

namespace mlir::named {

class AttentionRows {
public:
  /// All queries.
  explicit AttentionRows(const OpView &whole);
  /// A static range of the queries, with only the keys that they may see.
  AttentionRows(const OpView &whole, int64_t start, int64_t count);

  /// The part for these rows of a tensor with `layout`.
  Factor cut(TensorExpr x, const Layout &layout) const;
  Factor operand(unsigned index) const {
    return cut(view.operand(index), view.in(index));
  }

  /// The op, with the sizes of the part.
  OpView view;
  TensorExpr scale;
  /// Already scaled.
  Factor query;
  /// Over the result's axes, but with the keys in place of the last.
  Factor weights;

private:
  void findWeights();

  struct Cut {
    unsigned axis;
    int64_t start, count, size;
  };
  SmallVector<Cut, 2> cuts;
};

} // namespace mlir::named

#endif // NAMED_TRANSFORMS_DECOMPOSE_ATTENTION_H
