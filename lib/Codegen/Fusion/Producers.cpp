// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Decides which pointwise ops a contraction should compute while it packs its
// inputs, so that their results are never materialized.

#include "Contractions.h"
#include "named/Codegen/Loops/Loops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::named;
using linalg::GenericOp;

/// A factor may be computed once for each thread, and the left one once for
/// each block of some hundred columns.
constexpr size_t kMaxScalarOps = 12;
constexpr int64_t kMaxColumns = 1024;
constexpr int kMaxStepsBack = 2;

static bool isCheap(GenericOp op) {
  return op.getBody()->getOperations().size() <= kMaxScalarOps &&
         llvm::all_of(op.getBody()->without_terminator(),
                      [](Operation &each) {
                        return isa<linalg::IndexOp, math::AbsFOp, math::AbsIOp>(
                                   each) ||
                               (isa<arith::ArithDialect>(each.getDialect()) &&
                                !isa<arith::RemFOp>(each) && isPure(&each) &&
                                llvm::all_of(each.getResultTypes(),
                                             codegen::isLaneType));
                      }) &&
         llvm::all_of(op.getBody()->getArgumentTypes(), codegen::isLaneType);
}

/// Whether `op` closely follows a reduction, in whose kernel it would run free.
static bool followsReduction(GenericOp op, int steps = kMaxStepsBack) {
  return steps > 0 && llvm::any_of(op.getInputs(), [&](Value input) {
           auto source = input.getDefiningOp<GenericOp>();
           return source && (source.getNumReductionLoops() != 0 ||
                             followsReduction(source, steps - 1));
         });
}

/// Whether some input lies in memory as the result does, and the others only
/// lack dims of it.
static bool keepsLayout(GenericOp op) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  AffineMap result = maps.pop_back_val();
  return llvm::is_contained(maps, result) &&
         llvm::all_of(maps, [&](AffineMap map) {
           return llvm::equal(map.getResults(),
                              llvm::make_filter_range(
                                  result.getResults(), [&](AffineExpr dim) {
                                    return llvm::is_contained(map.getResults(),
                                                              dim);
                                  }));
         });
}

/// Whether neighboring dims of `factor` that have one role in the contraction
/// can still be collapsed.
static bool keepsDimsCollapsible(GenericOp contraction, OpOperand &factor,
                                 GenericOp producer) {
  auto getRole = [&](AffineExpr loop) {
    return llvm::map_to_vector(
        contraction.getIndexingMapsArray(), [&](AffineMap map) {
          return llvm::is_contained(map.getResults(), loop);
        });
  };
  ArrayRef<AffineExpr> loops =
      contraction.getMatchingIndexingMap(&factor).getResults();
  SmallVector<AffineMap> maps = producer.getIndexingMapsArray();
  for (unsigned dim = 1; dim < loops.size(); ++dim) {
    auto separates = [&](AffineMap map) {
      return map.isFunctionOfDim(maps.back().getDimPosition(dim - 1)) !=
             map.isFunctionOfDim(maps.back().getDimPosition(dim));
    };
    if (getRole(loops[dim - 1]) == getRole(loops[dim]) &&
        (producer.hasIndexSemantics() || llvm::any_of(maps, separates)))
      return false;
  }
  return true;
}

/// Whether `factor` is known to be reused for many columns: the loops that it
/// lacks, if the result ends in one of them.
static bool isReusedForManyColumns(GenericOp contraction, OpOperand &factor) {
  AffineMap map = contraction.getMatchingIndexingMap(&factor);
  ArrayRef<AffineExpr> result =
      contraction.getIndexingMapsArray().back().getResults();
  if (result.empty() || llvm::is_contained(map.getResults(), result.back()))
    return false;
  int64_t columns = 1;
  for (auto [loop, size] : llvm::enumerate(contraction.getStaticLoopRanges()))
    if (!map.isFunctionOfDim(loop) && ShapedType::isStatic(size))
      columns *= std::clamp<int64_t>(size, 1, 2 * kMaxColumns / columns);
  return columns > kMaxColumns;
}

bool named::isWorthFusingIntoContraction(OpOperand &factor) {
  auto contraction = cast<GenericOp>(factor.getOwner());
  auto producer = factor.get().getDefiningOp<GenericOp>();
  return isContraction(contraction) && codegen::isMultiplyAdd(contraction) &&
         isCheap(producer) && !followsReduction(producer) &&
         keepsLayout(producer) &&
         keepsDimsCollapsible(contraction, factor, producer) &&
         !isReusedForManyColumns(contraction, factor);
}
