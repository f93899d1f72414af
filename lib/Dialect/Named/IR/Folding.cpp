// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Folding.h"

#include "named/Dialect/Named/IR/NamingOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Rules/Rules.h"

using namespace mlir;
using namespace mlir::named;

/// The signature of the one-operand `op` for `input`, if no further name can
/// change it or make it an error, and the result adds no name or size.
static std::optional<Signature> getStableSignature(SignatureOpInterface op,
                                                   const Dims &input) {
  if (op->getNumOperands() != 1 || op->getNumResults() != 1 ||
      getDimsAttribute(op->getResult(0)))
    return std::nullopt;
  RuleOr<Signature> signature = op.getSignature(input);
  if (!signature || signature->provisional)
    return std::nullopt;
  Dims inferred = signature->getResultDims(0);
  RuleOr<Dims> resolved =
      resolveResult(*signature, 0, getWrittenDims(op->getResult(0).getType()));
  if (!resolved || !llvm::equal(*resolved, inferred, [](Dim a, Dim b) {
        return a.name == b.name && a.size == b.size;
      }))
    return std::nullopt;
  return std::move(*signature);
}

/// For each result dimension, the operand dimension that it is in index and in
/// name, if all have one and no operand dimension is left over.
static std::optional<SmallVector<unsigned>>
getPermutation(const Signature &signature, const Dims &input) {
  if (signature.results.front().size() != input.size())
    return std::nullopt;
  SmallVector<unsigned> permutation;
  for (const ResultDim &dim : signature.results.front()) {
    if (!dim.source || dim.index.kind != Index::Plain)
      return std::nullopt;
    const Index &from = signature.operands.front()[dim.source->dim];
    const Dim &old = input[dim.source->dim];
    // A window of the whole static size is the dimension itself. A dynamic size
    // that the op fixes is a check, which must stay.
    bool isWhole = from.kind == Index::Plain ||
                   (from.kind == Index::Windowed && !old.isDynamic());
    if (!isWhole || signature.getSize(dim.index) != old.size)
      return std::nullopt;
    permutation.push_back(dim.source->dim);
  }
  return permutation;
}

Value named::foldIdentity(SignatureOpInterface op) {
  Value input = op->getOperand(0);
  if (input.getType() != op->getResult(0).getType() ||
      input == op->getResult(0))
    return nullptr;
  Dims dims = getWrittenDims(input.getType());
  std::optional<Signature> signature = getStableSignature(op, dims);
  auto permutation =
      signature ? getPermutation(*signature, dims) : std::nullopt;
  return permutation && llvm::is_sorted(*permutation) ? input : nullptr;
}

/// Whether `outer` restores the operand of `inner`, which is fully named and
/// static. Neither op moves an element, so an equal type settles that.
static bool undoesReshape(Operation *outer, Operation *inner) {
  auto isReshape =
      llvm::IsaPred<FlattenOp, UnflattenOp, RenameOp, RefineNamesOp, SqueezeOp>;
  auto type = cast<RankedTensorType>(inner->getOperand(0).getType());
  return isReshape(outer) && isReshape(inner) &&
         type == outer->getResult(0).getType() && type.hasStaticShape() &&
         getWrittenDims(type).isFullyNamed();
}

LogicalResult named::composeViews(SignatureOpInterface op,
                                  PatternRewriter &rewriter) {
  auto inner = op->getOperand(0).getDefiningOp<SignatureOpInterface>();
  if (!inner || inner == op || inner->getNumOperands() != 1)
    return failure();
  Value source = inner->getOperand(0);
  Dims input = getWrittenDims(source.getType());
  std::optional<Signature> first = getStableSignature(inner, input);
  if (!first)
    return failure();
  Dims middle = first->getResultDims(0);
  std::optional<Signature> second = getStableSignature(op, middle);
  if (!second)
    return failure();

  if (undoesReshape(op, inner)) {
    rewriter.replaceOp(op, source);
    return success();
  }

  if (!isa<AlignToOp, PermuteOp, TransposeOp>(*inner))
    return failure();
  auto before = getPermutation(*first, input);
  auto after = getPermutation(*second, middle);
  if (!before || !after)
    return failure();
  auto order = llvm::map_to_vector(
      *after, [&](unsigned dim) -> int64_t { return (*before)[dim]; });
  rewriter.replaceOpWithNewOp<PermuteOp>(op, op->getResult(0).getType(), source,
                                         rewriter.getI64ArrayAttr(order));
  return success();
}
