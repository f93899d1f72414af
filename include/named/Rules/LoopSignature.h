// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rule of ops that are described by their loops, as other dialects' are.

#ifndef NAMED_RULES_LOOPSIGNATURE_H
#define NAMED_RULES_LOOPSIGNATURE_H

#include "named/Rules/Computation.h"
#include "named/Rules/Errors.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeRange.h"
#include "mlir/IR/Value.h"

namespace mlir::named {

/// Puts the dimensions of an op's tensors on loops. Tensors are numbered: the
/// operands, the results, then the values that a region captures. Loops are any
/// small numbers.
///
/// Axis inference reads all of this. Typing reads what `apply` makes of it,
/// where each loop has one name. Sizes are left to the op's own verifier, so
/// `apply` never fails, and a result may get a name twice.
class LoopSignature {
public:
  enum Use : uint8_t {
    /// On no loop. In a result, it is a new dimension.
    Apart,
    /// The loop runs over exactly this dimension.
    Exact,
    /// As `Exact`, unless it has size 1 when the op runs.
    Broadcast,
    /// The loop's dimension, perhaps at another size: sliced or padded. An
    /// operand's that no result continues, or only at size 1, has one point
    /// picked.
    Part,
    /// The loop runs over windows of this operand dimension.
    Sliding,
    /// One of the operand dimensions that the result lays end to end.
    Piece,
    /// An operand dimension that is written into a range of the loop.
    Update,
  };

  struct Place {
    Use use = Apart;
    unsigned loop = 0;
  };

  /// A dimension that is the row-major product of `count` loops.
  struct Product {
    unsigned tensor, dim, firstLoop, count;
  };

  /// A dimension of a table that is read at computed positions.
  struct Lookup {
    unsigned table, dim;
    /// The tensors that the position is computed from.
    SmallVector<unsigned, 1> indices;
    /// The loops whose counters it is computed from.
    SmallVector<unsigned, 1> counters = {};
    /// Its place in the last dimension of the one index tensor, if that holds
    /// several coordinates.
    std::optional<unsigned> coordinate = std::nullopt;
  };

  LoopSignature(TypeRange operands, TypeRange results);

  unsigned result(unsigned index = 0) const { return numOperands + index; }
  /// Operands and results.
  unsigned getNumTensors() const { return numOperands + numResults; }
  /// Empty for a value that is not a ranked tensor.
  ArrayRef<int64_t> getShape(unsigned tensor) const;
  unsigned getRank(unsigned tensor) const { return getShape(tensor).size(); }

  /// Numbers a value that a region of the op reads from outside.
  unsigned capture(Value value);

  /// Does nothing for a value that is not a ranked tensor.
  void put(unsigned tensor, int64_t dim, unsigned loop, Use use = Exact);
  /// Puts each dimension on the loop of its position.
  void putAll(unsigned tensor, Use use = Exact);
  /// Comes after the dimensions on its loops. Typing sees a product only if all
  /// of those but one have size 1.
  void putProduct(const Product &product);
  void addLookup(Lookup lookup);
  /// Comes after the dimensions on `loop`. A `Whole` loop is one whose points
  /// differ even where the operands' are all equal.
  void setKind(unsigned loop, AxisKind kind);
  /// Says that the op reads no element of `operand`, as of a mere buffer.
  void ignore(unsigned operand) { tensors[operand].isIgnored = true; }

  /// A loop for each letter of a text like "mk,kn->mn". A capital slides, `_`
  /// is apart, and a letter that no result has is reduced. Further operands
  /// are apart.
  void putLetters(StringRef letters);
  /// Joins all operands along `dim`.
  void concatenate(int64_t dim);
  /// Dimension `i` of the result is `order[i]` of operand 0.
  void permute(ArrayRef<int64_t> order);
  /// The result has the elements of operand 0 in their order. Typing keeps the
  /// dimensions that, by the static sizes, are neither split nor merged.
  void reshape();
  /// Lets operand dimensions broadcast from a size of 1, static or not. A
  /// static one that does gives up its name, since nobody could rename it.
  void allowBroadcasting();

  /// Whether every dimension that was put on a loop exists.
  bool isValid() const { return valid; }

  Signature apply(ArrayRef<Dims> operands) const;

  /// Of all tensors, the captured ones too.
  unsigned getNumPlaced() const { return tensors.size(); }
  unsigned getNumLoops() const { return kinds.size(); }
  AxisKind getKind(unsigned loop) const { return kinds[loop]; }
  ArrayRef<Place> getPlaces(unsigned tensor) const {
    return tensors[tensor].places;
  }
  bool isIgnored(unsigned tensor) const { return tensors[tensor].isIgnored; }
  ArrayRef<Product> getProducts() const { return products; }
  ArrayRef<Lookup> getLookups() const { return lookups; }
  /// Hands over the captured values, which differ between ops that are alike.
  SmallVector<Value, 0> takeCaptured() { return std::move(captured); }

  /// Appends words that are equal exactly for equal descriptions.
  void profile(SmallVectorImpl<uintptr_t> &key) const;

  Computation computation = Computation::Other;
  /// The elements of a constant that MLIR's matchers cannot see.
  Attribute constant;
  /// Where the op takes sizes as values: for a `Reshape`, the operand with the
  /// result's shape; for a `Size`, the dimension; for a product, the first of
  /// the operands that give the result's dynamic sizes.
  std::optional<unsigned> sizeSource;
  /// Whether names pass the op in typing too. A name that typing knows can make
  /// a later `named` op invalid, so a new rule of an existing op clears this.
  bool isTyped = true;

private:
  struct Tensor {
    RankedTensorType type;
    SmallVector<Place, 4> places;
    bool isIgnored = false;
  };
  struct Loop;

  void addTensor(Type type);
  void addAxes(Signature &signature, MutableArrayRef<Loop> loops) const;

  SmallVector<Tensor, 4> tensors;
  SmallVector<AxisKind, 8> kinds;
  SmallVector<Product, 0> products;
  SmallVector<Lookup, 0> lookups;
  SmallVector<Value, 0> captured;
  unsigned numOperands, numResults;
  bool valid = true;
};

} // namespace mlir::named

#endif // NAMED_RULES_LOOPSIGNATURE_H
