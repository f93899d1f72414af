// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rule of ops that are described by their loops, as other dialects' are.

#ifndef NAMED_RULES_LOOPSIGNATURE_H
#define NAMED_RULES_LOOPSIGNATURE_H

#include "named/Rules/Errors.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeRange.h"

namespace mlir::named {

/// Puts the dimensions of an op's tensors on loops, each of which has one name.
/// Tensors are numbered: the operands, then the results. Loops are any small
/// numbers.
///
/// Sizes are left to the op's own verifier, so the rule never fails on operands
/// without names. A result may get a name twice.
class LoopSignature {
public:
  enum Use : uint8_t {
    /// On no loop.
    Apart,
    /// The loop runs over exactly this dimension.
    Exact,
    /// The loop's dimension at another size: sliced, padded or broadcast.
    Part,
    /// The loop runs over windows of it, and takes its name if it has no other.
    Sliding,
  };

  LoopSignature(TypeRange operands, TypeRange results);

  unsigned result(unsigned index = 0) const { return numOperands + index; }
  unsigned getNumTensors() const { return tensors.size(); }
  /// Empty for a value that is not a ranked tensor.
  ArrayRef<int64_t> getShape(unsigned tensor) const;
  unsigned getRank(unsigned tensor) const { return getShape(tensor).size(); }

  /// Does nothing for a value that is not a ranked tensor.
  void put(unsigned tensor, int64_t dim, unsigned loop, Use use = Exact);
  /// Puts each dimension on the loop of its position.
  void putAll(unsigned tensor, Use use = Exact);
  /// Different names on a reduced loop are only a warning.
  void setKind(unsigned loop, AxisKind kind);

  /// A loop for each letter of a text like "mk,kn->mn". A capital slides, `_`
  /// is apart, and a letter that no result has is reduced. Further operands
  /// are apart.
  void putLetters(StringRef letters);
  /// Joins all operands along `dim`.
  void concatenate(int64_t dim);
  /// Dimension `i` of the result is `order[i]` of operand 0.
  void permute(ArrayRef<int64_t> order);
  /// Keeps those dimensions of operand 0 that, by the static sizes, are neither
  /// split nor merged in the result.
  void reshape();
  /// Lets operand dimensions broadcast from a size of 1, static or not. A
  /// static one that does gives up its name, since nobody could rename it.
  void allowBroadcasting();

  /// Whether every dimension that was put on a loop exists.
  bool isValid() const { return valid; }

  RuleOr<Signature> apply(ArrayRef<Dims> operands) const;

private:
  struct Place {
    Use use = Apart;
    unsigned loop = 0;
  };
  struct Tensor {
    RankedTensorType type;
    SmallVector<Place, 4> places;
  };
  struct Loop;

  void addAxes(Signature &signature, MutableArrayRef<Loop> loops) const;

  SmallVector<Tensor, 4> tensors;
  SmallVector<AxisKind, 8> kinds;
  unsigned numOperands;
  bool valid = true;
};

} // namespace mlir::named

#endif // NAMED_RULES_LOOPSIGNATURE_H
