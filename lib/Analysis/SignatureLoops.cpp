// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Restates a signature as loops, so that axis inference has one kind of rule.
//
// Operand dimensions are on one loop if the op ties their names. Sharing an
// axis is not enough: `contract over [E = I]` sums two dimensions that differ.

#include "RuleBook.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

namespace {
class Restater {
public:
  Restater(Operation *op, const Signature &signature, ArrayRef<Dims> operands);

  LoopSignature run();

private:
  void findLoops();
  void putOperand(OperandDim dim);
  void putResult(unsigned result, unsigned position);

  unsigned getNode(OperandDim dim) const {
    return firstNode[dim.operand] + dim.dim;
  }
  unsigned getLoop(OperandDim dim) const { return loopOf[ties[getNode(dim)]]; }
  const Index &getIndex(OperandDim dim) const {
    return signature.operands[dim.operand][dim.dim];
  }
  /// Other ops use a product for what stays one dimension, as for groups.
  bool isReshaped(const Index &index) const {
    return index.kind == Index::Product &&
           loops.computation == Computation::Move;
  }

  /// Whether an index gives the points of `dim`, and so also their axis. That
  /// yields to a name which the result has from `dim`.
  bool isLookedUp(OperandDim dim) const {
    return llvm::any_of(signature.lookups,
                        [&](IndexedDim own) { return own.dim == dim; }) &&
           llvm::none_of(signature.results.front(), [&](const ResultDim &own) {
             return own.name && own.source == dim;
           });
  }

  Operation *op;
  const Signature &signature;
  ArrayRef<Dims> operands;
  LoopSignature loops;
  SmallVector<OperandDim> dims;
  SmallVector<unsigned> firstNode;
  llvm::IntEqClasses ties;
  /// The first class of tied dimensions on an axis has the axis's number.
  SmallVector<unsigned> loopOf;
  /// By axis: the operand dimensions that are just that axis.
  SmallVector<SmallVector<OperandDim, 2>> onAxis;
};
} // namespace

Restater::Restater(Operation *op, const Signature &signature,
                   ArrayRef<Dims> operands)
    : op(op), signature(signature), operands(operands),
      loops(op->getOperandTypes(), op->getResultTypes()),
      onAxis(signature.axes.size()) {
  if (auto described = dyn_cast<SignatureOpInterface>(op))
    loops.computation = described.getComputation();
  for (auto [operand, indices] : llvm::enumerate(signature.operands)) {
    firstNode.push_back(dims.size());
    for (auto [position, index] : llvm::enumerate(indices)) {
      dims.push_back({unsigned(operand), unsigned(position)});
      if (index.kind == Index::Plain)
        onAxis[index.axis].push_back(dims.back());
    }
  }
}

void Restater::findLoops() {
  ties.grow(dims.size());
  for (const Tie &tie : signature.ties)
    ties.join(getNode(tie.first), getNode(tie.second));
  for (ArrayRef<OperandDim> column : onAxis)
    for (OperandDim dim : column)
      if (StringAttr name = dim.in(operands).name;
          name && name == column.front().in(operands).name)
        ties.join(getNode(column.front()), getNode(dim));
  ties.compress();

  unsigned numAxes = signature.axes.size();
  llvm::append_range(loopOf,
                     llvm::seq(numAxes, numAxes + ties.getNumClasses()));
  for (auto [axis, column] : llvm::enumerate(onAxis))
    if (!column.empty() && getLoop(column.front()) >= numAxes)
      loopOf[ties[getNode(column.front())]] = axis;
}

void Restater::putOperand(OperandDim dim) {
  const Index &index = getIndex(dim);
  if (isReshaped(index))
    return;
  LoopSignature::Use use = LoopSignature::Exact;
  if (index.kind == Index::Windowed || index.kind == Index::Point)
    use = LoopSignature::Part;
  else if (index.kind == Index::Sliding)
    use = LoopSignature::Sliding;
  if (signature.update && signature.update->second == dim)
    return loops.put(dim.operand, dim.dim, getLoop(signature.update->first),
                     LoopSignature::Update);
  loops.put(dim.operand, dim.dim, getLoop(dim), use);
  if (index.kind == Index::Plain || index.kind == Index::Product)
    loops.setKind(getLoop(dim), signature.axes[index.axis].kind);
}

void Restater::putResult(unsigned result, unsigned position) {
  const ResultDim &dim = signature.results[result][position];
  const Index &index = dim.index;
  unsigned tensor = loops.result(result);
  if (isReshaped(index))
    return loops.putProduct({tensor, position, index.axis, index.count});
  if (index.kind == Index::Unit)
    return;

  if (dim.source && !isLookedUp(*dim.source)) {
    const Index &from = getIndex(*dim.source);
    bool isSame = from.kind == Index::Unit ||
                  (from.kind == index.kind && from.axis == index.axis);
    unsigned loop = getLoop(*dim.source);
    loops.put(tensor, position, loop,
              isSame ? LoopSignature::Exact : LoopSignature::Part);
    if (index.kind == Index::Concat)
      for (OperandDim piece : dims)
        if (getLoop(piece) == loop && getIndex(piece).kind == Index::Plain &&
            !(piece == *dim.source)) {
          loops.put(piece.operand, piece.dim, loop, LoopSignature::Piece);
          loops.put(dim.source->operand, dim.source->dim, loop,
                    LoopSignature::Piece);
        }
  } else if (index.kind == Index::Plain && !onAxis[index.axis].empty()) {
    loops.put(tensor, position, getLoop(onAxis[index.axis].front()));
  } else if (index.kind == Index::Plain &&
             signature.axes[index.axis].kind == AxisKind::Parallel &&
             (loops.computation == Computation::Move ||
              op->hasTrait<HasUniformResult>())) {
    loops.put(tensor, position, index.axis);
  }
}

LoopSignature Restater::run() {
  if (loops.computation == Computation::Size ||
      loops.computation == Computation::Reshape)
    return std::move(loops);
  findLoops();
  for (OperandDim dim : dims)
    putOperand(dim);
  for (unsigned result : llvm::seq(op->getNumResults()))
    for (unsigned position :
         llvm::seq<unsigned>(signature.results[result].size()))
      putResult(result, position);
  for (OperandDim dim : dims)
    if (const Index &index = getIndex(dim); isReshaped(index))
      loops.putProduct({dim.operand, dim.dim, index.axis, index.count});
  for (auto [dim, index] : signature.lookups)
    if (isLookedUp(dim))
      loops.addLookup({dim.operand, dim.dim, {index}});
  if (op->hasTrait<IsRandom>())
    for (unsigned loop : llvm::seq(loops.getNumLoops()))
      loops.setKind(loop, AxisKind::Whole);
  return std::move(loops);
}

LoopSignature named::detail::toLoops(Operation *op, const Signature &signature,
                                     ArrayRef<Dims> operands) {
  return Restater(op, signature, operands).run();
}
