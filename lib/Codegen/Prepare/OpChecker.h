// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds the bounds checks of one op of a user's program.

#ifndef NAMED_LIB_CODEGEN_PREPARE_OPCHECKER_H
#define NAMED_LIB_CODEGEN_PREPARE_OPCHECKER_H

#include "Checks.h"

namespace mlir::named {

/// Builds the checks of one op. Unsigned comparisons also refuse negatives.
class OpChecker {
public:
  using Predicate = arith::CmpIPredicate;
  /// The stack bytes that the buffers of each function take.
  using StackBytes = DenseMap<Operation *, int64_t>;

  /// Messages call the op `name`.
  OpChecker(Operation *op, StringRef name, StackBytes &stackBytes);

  std::string describe(const Twine &text) const {
    return ("'" + name + "' op " + text).str();
  }
  /// Whether the op comes from one of another name.
  bool isLowered() const { return name != op->getName().getStringRef(); }

  void require(Predicate predicate, Value lhs, Value rhs, const Twine &text,
               Value unless = nullptr) {
    b.place({predicate, lhs, rhs, describe(text), unless});
  }
  /// Reports that the op cannot be compiled. `reason` follows its name.
  void refuse(const Twine &reason);

  void checkIndex(Value index, Value size, unsigned dim,
                  Value unless = nullptr);
  /// Checks `count` consecutive indices.
  void checkRange(Value first, int64_t count, Value size, unsigned dim);
  /// Checks a block of the sizes `lanes` in the last dimensions.
  void checkIndices(Value shaped, ValueRange indices,
                    ArrayRef<int64_t> lanes = {});
  void checkDim(Value shaped, Value dim);
  /// Checks an `OffsetSizeAndStrideOpInterface`.
  void checkSlice(Value whole);
  void checkSameSizes(Value first, Value second);
  void checkResultSize(unsigned dim, Value size);
  /// Checks that the result's type fits the sizes of `shaped`.
  void checkResultSizes(Value shaped);
  /// Returns the product of `sizes`, which are checked not to overflow it.
  Value multiply(ArrayRef<Value> sizes);
  /// Checks that the result's dimensions from `firstDim`, of `sizes`, hold as
  /// many elements as `oldSizes`.
  void checkReshape(ArrayRef<Value> oldSizes, ArrayRef<Value> sizes,
                    unsigned firstDim = 0);

  template <typename ExpandShapeOp>
  void checkExpand(ExpandShapeOp expand) {
    SmallVector<OpFoldResult> shape = expand.getMixedOutputShape();
    for (auto [dim, group] : llvm::enumerate(expand.getReassociationIndices()))
      checkReshape(b.getSize(expand.getSrc(), dim),
                   llvm::map_to_vector(
                       group, [&](int64_t part) { return b.get(shape[part]); }),
                   group.front());
  }

  /// Checks a reshape whose sizes `ReadOp` reads from its second operand.
  template <typename ReadOp>
  void checkDynamicReshape() {
    SmallVector<Value> sizes;
    for (int64_t dim :
         llvm::seq(cast<ShapedType>(op->getResultTypes()[0]).getRank())) {
      Value index = b.constant(dim);
      Value size = b.make<ReadOp>(op->getOperand(1), ValueRange(index));
      sizes.push_back(size.getType().isIndex()
                          ? size
                          : b.make<arith::IndexCastOp>(b.getIndexType(), size));
    }
    checkReshape(b.getSizes(op->getOperand(0)), sizes);
  }

  Operation *op;
  CheckBuilder b;
  StackBytes &stackBytes;
  bool isRefused = false;

private:
  StringRef name;
};

/// Checks the rules that hold for any op with buffers.
void checkBufferUses(OpChecker &c);
/// Each returns whether it knows the op, which it may then have erased.
bool checkTensorOp(OpChecker &c);
bool checkBufferOp(OpChecker &c);
bool checkVectorOp(OpChecker &c);

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_PREPARE_OPCHECKER_H
