// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The checks that tensors, buffers and vectors share. Upstream's
// RuntimeVerifiableOpInterface cannot serve for them: it lets a slice's last
// index overflow, refuses empty slices, and shows no values.

#include "OpChecker.h"

#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "mlir/Interfaces/ParallelCombiningOpInterface.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::named;

OpChecker::OpChecker(Operation *op, StringRef name, StackBytes &stackBytes)
    : op(op), b(op->getLoc(), op), stackBytes(stackBytes), name(name) {
  // These hold no other ops.
  if (isa<InParallelOpInterface, vector::MaskingOpInterface>(op->getParentOp()))
    b.setInsertionPoint(op->getParentOp());
}

void OpChecker::refuse(const Twine &reason) {
  emitError(op->getLoc()) << "cannot compile '" << name << "'" << reason;
  isRefused = true;
}

void OpChecker::checkIndex(Value index, Value size, unsigned dim,
                           Value unless) {
  require(Predicate::ult, index, size,
          "has an index out of range for dimension " + Twine(dim), unless);
}

void OpChecker::checkRange(Value first, int64_t count, Value size,
                           unsigned dim) {
  checkIndex(first, size, dim);
  if (count > 1)
    checkIndex(b.make<arith::AddIOp>(first, b.constant(count - 1)), size, dim);
}

void OpChecker::checkIndices(Value shaped, ValueRange indices,
                             ArrayRef<int64_t> lanes) {
  while (lanes.size() > indices.size() && lanes.front() == 1)
    lanes = lanes.drop_front();
  if (lanes.size() > indices.size())
    return refuse(" with more dimensions than its buffer");
  size_t first = indices.size() - lanes.size();
  for (auto [dim, index] : llvm::enumerate(indices))
    checkRange(index, dim < first ? 1 : lanes[dim - first],
               b.getSize(shaped, dim), dim);
}

void OpChecker::checkDim(Value shaped, Value dim) {
  require(Predicate::ult, dim,
          b.constant(cast<ShapedType>(shaped.getType()).getRank()),
          "needs a dimension below the rank");
}

void OpChecker::checkSlice(Value whole) {
  auto slice = cast<OffsetSizeAndStrideOpInterface>(op);
  for (auto [dim, offset, count, stride] :
       llvm::enumerate(slice.getMixedOffsets(), slice.getMixedSizes(),
                       slice.getMixedStrides())) {
    Value size = b.get(count), limit = b.getSize(whole, dim);
    require(Predicate::sge, size, b.constant(0), "needs sizes of 0 or more");
    require(Predicate::ult,
            b.findExcess(b.get(offset), Span{size, b.get(stride)}, limit),
            limit, "has a range that leaves dimension " + Twine(dim),
            b.isZero(size));
  }
}

void OpChecker::checkSameSizes(Value first, Value second) {
  for (auto [a, other] : llvm::zip(b.getSizes(first), b.getSizes(second)))
    require(Predicate::eq, a, other, "has operands whose sizes differ");
}

void OpChecker::checkResultSize(unsigned dim, Value size) {
  auto type = cast<ShapedType>(op->getResult(0).getType());
  if (!type.isDynamicDim(dim))
    require(Predicate::eq, size, b.constant(type.getDimSize(dim)),
            "needs dimension " + Twine(dim) +
                " to have the size that the result type gives");
}

void OpChecker::checkResultSizes(Value shaped) {
  for (auto [dim, size] : llvm::enumerate(b.getSizes(shaped)))
    checkResultSize(dim, size);
}

Value OpChecker::multiply(ArrayRef<Value> sizes) {
  Value product = b.constant(1), withoutZeros = product;
  Value largest = b.constant(std::numeric_limits<int64_t>::max());
  for (Value size : sizes) {
    require(Predicate::sge, size, b.constant(0), "needs sizes of 0 or more");
    require(Predicate::ule, size,
            b.make<arith::DivUIOp>(largest, b.oneIfZero(withoutZeros)),
            "has sizes whose product overflows");
    product = b.make<arith::MulIOp>(product, size);
    withoutZeros = b.make<arith::MulIOp>(withoutZeros, b.oneIfZero(size));
  }
  return product;
}

void OpChecker::checkReshape(ArrayRef<Value> oldSizes, ArrayRef<Value> sizes,
                             unsigned firstDim) {
  Value total = b.constant(1);
  for (Value size : oldSizes)
    total = b.make<arith::MulIOp>(total, size);
  for (auto [dim, size] : llvm::enumerate(sizes))
    checkResultSize(firstDim + dim, size);
  require(Predicate::eq, total, multiply(sizes),
          "needs the new sizes to hold as many elements as the old");
}
