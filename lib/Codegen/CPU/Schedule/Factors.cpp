// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The two values that the body of a matmul multiplies.

#include "Factors.h"

#include "OpAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;
using linalg::LinalgOp;

Value Factor::getStored() const {
  return cast<LinalgOp>(input->getOwner()).getMatchingBlockArgument(input);
}

bool Factors::areBF16() const {
  return llvm::all_of(std::array{left, right}, [](const Factor &factor) {
    return !factor.isComputed && factor.getStored().getType().isBF16() &&
           factor.element.getType().isF32();
  });
}

static std::optional<Factor> describe(LinalgOp op, Value element) {
  DenseSet<Value> sources = findSources(*op.getBlock(), element);
  SmallVector<OpOperand *> inputs =
      llvm::filter_to_vector(op.getDpsInputOperands(), [&](OpOperand *input) {
        return sources.contains(op.getMatchingBlockArgument(input));
      });
  auto dependsOn = [&](unsigned loop) {
    return llvm::any_of(inputs,
                        [&](OpOperand *input) {
                          return Access(*input).getStride(loop) != 0;
                        }) ||
           llvm::any_of(op.getBlock()->getOps<linalg::IndexOp>(),
                        [&](linalg::IndexOp index) {
                          return index.getDim() == loop &&
                                 sources.contains(index);
                        });
  };
  LoopOrder loops =
      llvm::filter_to_vector(llvm::seq(op.getNumLoops()), dependsOn);
  for (OpOperand *input : inputs) {
    if (!isa<MemRefType>(input->get().getType()) ||
        llvm::any_of(loops, [&](unsigned loop) {
          return Access(*input).getStride(loop) == 0;
        }))
      continue;
    Operation *last = element.getDefiningOp();
    Value extended =
        isa_and_nonnull<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(last)
            ? last->getOperand(0)
            : element;
    return Factor{element, input,
                  extended != op.getMatchingBlockArgument(input)};
  }
  return std::nullopt;
}

std::optional<Factors> cpu::findFactors(LinalgOp op) {
  Operation *mul = findMultiplication(op);
  if (!mul || mul->getBlock() != op.getBlock() ||
      (!isMultiplyAdd(op) && llvm::any_of(op->getOpOperands(), isWindowed)))
    return std::nullopt;
  std::optional<Factor> left = describe(op, mul->getOperand(0));
  std::optional<Factor> right = describe(op, mul->getOperand(1));
  if (!left || !right)
    return std::nullopt;
  return Factors{*left, *right};
}

Factors cpu::getFactors(LinalgOp matmul, unsigned n) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it is a matmul.
  Factors factors = *findFactors(matmul);
  if (Access(*factors.left.input).getStride(n) != 0)
    std::swap(factors.left, factors.right);
  return factors;
}
