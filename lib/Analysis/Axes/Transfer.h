// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Applies the loops of one op to the states of its operands.

#ifndef NAMED_LIB_ANALYSIS_AXES_TRANSFER_H
#define NAMED_LIB_ANALYSIS_AXES_TRANSFER_H

#include "Axes/Regrouping.h"

namespace mlir::named::detail {

class Transfer {
public:
  /// `applied` is null for an op that typing does not see.
  Transfer(AxisInference &inference, const Step &step,
           const AppliedRule *applied);

  void run();

private:
  using Use = LoopSignature::Use;

  struct Loop {
    /// The size that its derived operands take.
    int64_t size = 1;
    bool hasExactOperand = false;
    bool isInResult = false;
    /// Whether the op combines its points into one.
    bool isReduced = false;
  };

  // The axes (Transfer.cpp).
  void readOperands();
  void measureLoops();
  bool isOnlyPlaced(const Operand &operand) const;
  void adaptDim(unsigned index, unsigned position, Use use);
  void adaptUpdate(Operand &update);
  void joinPieces(unsigned loop);
  void addLookup(const LoopSignature::Lookup &lookup);
  void dropDiagonals(Operand &operand);
  void splitProducts();
  TargetSize getTargetSize(unsigned position) const;
  void addCopies(const LoopSignature::Product &product);
  Factors getResultDim(unsigned tensor, unsigned position);
  void recordMoves(MutableArrayRef<Factors> dims);
  Factors findReduced(ArrayRef<Factors> dims) const;

  // The values, and the warnings about them (ValueFacts.cpp).
  void markOperands();
  void markSpatialAxes();
  void keepTrueFacts(MutableArrayRef<Factors> dims, unsigned tensor);
  void addFacts(TensorState &result, MutableArrayRef<Factors> dims);
  void addProductFacts(TensorState &result);
  void normalize(MutableArrayRef<Factors> dims, uint64_t over,
                 const Event *exp);
  void checkReduction(TensorState &result);
  void checkContraction();
  void checkMask(const Operand &scores, uint64_t over);
  void checkAttentionMask();
  void checkOneSidedSum(const Operand &product, uint64_t over);
  uint64_t getDimsOn(const Operand &operand, AxisKind kind) const;

  // Where the points of a dimension meet (Mixing.cpp).
  void recordSlice(unsigned position, int64_t size);
  void recordRoll(unsigned loop);
  void recordLookup(Factors dim, const TensorState &index);
  Factors findStackedDim(int64_t size);
  void followPicks();
  void recordMixing();

  // What only a signature says (SignatureNames.cpp).
  void meetExpectations();
  void replaceNames(MutableArrayRef<Factors> dims, unsigned index);
  void checkSplitNames(ArrayRef<Factors> dims, ArrayRef<Label> labels);
  void followInsertions(TensorState &result, unsigned index);
  void checkInsertions();

  /// Operands come first in `operands`, and then captured values.
  unsigned getTensor(unsigned index) const {
    return index < op->getNumOperands() ? index : index + op->getNumResults();
  }
  Slot getResult(unsigned index) const { return slots[loops.result(index)]; }
  bool isMove() const {
    return llvm::is_contained(
        {Computation::Move, Computation::Reshape, Computation::Rename},
        computation);
  }

  AxisInference &inference;
  AxisGraph &graph;
  Operation *op;
  /// What typing found, and the same if the op's rule is not its loops.
  const Signature *typed, *signature;
  const LoopSignature &loops;
  Computation computation;
  ArrayRef<Slot> slots;
  /// The axes from this one on are the op's own.
  AxisId firstAxis;

  SmallVector<Operand, 4> operands;
  /// The first that the op reads; null if there is none.
  Operand *input = nullptr;
  SmallVector<Loop, 8> infos;
  SmallVector<Factors, 8> onLoop;
  /// What all results share.
  TensorState common;
  /// Whether a result is constant along a loop if all operands are.
  bool keepsUniform = true;
};

/// Checks the probabilities that an entry function returns (ValueFacts.cpp).
void checkOutput(AxisInference &inference, const TensorState &state);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_TRANSFER_H
