// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A scheduled op as a loop nest over flat buffers, and its body on vectors.

#include "Nest.h"

#include "Schedule/OpAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

/// The lines at the ragged ends of a row cannot bypass the caches.
constexpr int64_t kMinRaggedLines = 32;

//===----------------------------------------------------------------------===//
// Sizes and views
//===----------------------------------------------------------------------===//

Strip View::at(ArrayRef<Index> point, unsigned loop) const {
  Index position = offset;
  for (auto [each, index] : llvm::enumerate(point))
    position = position + getDistance(each, index);
  return {buffer, type, position, strides[loop]};
}

Index View::getDistance(unsigned loop, Index index) const {
  if (const Gaps *found = findGaps(loop))
    return found->parts.getOffset(
        found->builder->delinearize(index, found->sizes));
  return index * strides[loop];
}

const Gaps *View::findGaps(unsigned loop) const {
  const Gaps *found =
      llvm::find_if(gaps, [&](const Gaps &each) { return each.loop == loop; });
  return found == gaps.end() ? nullptr : found;
}

static Layout getLayout(KernelBuilder &b, Value buffer) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type)
    return {{b.index(0), {}}, buffer, buffer.getType()};

  auto metadata = memref::ExtractStridedMetadataOp::create(b, buffer);
  Layout layout{b.getStrides(buffer), {}, type.getElementType()};
  Index extent = layout.offset;
  for (auto [dim, stride] : llvm::enumerate(layout.strides))
    extent = extent + (b.getSize(buffer, dim) - b.index(1)) * stride;
  auto flatType = MemRefType::get(ShapedType::kDynamic, layout.type);
  OpFoldResult size = Value(extent + b.index(1));
  layout.buffer = memref::ReinterpretCastOp::create(
      b, flatType, metadata.getBaseBuffer(), b.getIndexAttr(0), size,
      OpFoldResult(b.getIndexAttr(1)));
  // No memref op views i1 as bytes. Both types lower to the same descriptor,
  // so the cast then disappears.
  Type storage = b.getStorageType(layout.type);
  if (storage != layout.type)
    layout.buffer = UnrealizedConversionCastOp::create(
                        b, Type(flatType.clone(storage)), layout.buffer)
                        .getResult(0);
  return layout;
}

Nest::Nest(KernelBuilder &b, const ScheduledOp &scheduled)
    : ScheduledOp(scheduled), sizes(getSizes(b, op, schedule.loops)) {
  if (sizes.empty())
    sizes.push_back(b.index(1));
  for (OpOperand &operand : op->getOpOperands())
    views.push_back(getView(b, operand, getLayout(b, operand.get())));
  if (schedule.bypass == 0)
    return;
  Index line = b.index(kCacheLineBytes / getElementBytes(views.back().type));
  Value hasWholeLines = (sizes.back() % line).equals(b.index(0));
  if (schedule.staged.empty())
    hasWholeLines = b.either(
        hasWholeLines, (line * b.index(kMinRaggedLines)).isBelow(sizes.back()));
  Value pays = b.both(hasWholeLines,
                      b.index(schedule.bypass - 1).isBelow(b.product(sizes)));
  if (!isZeroInteger(pays))
    bypasses = pays;
}

SmallVector<Nest, 0> cpu::buildNests(KernelBuilder &b,
                                     ArrayRef<ScheduledOp> ops) {
  return llvm::map_to_vector<0>(
      ops, [&](const ScheduledOp &op) { return Nest(b, op); });
}

View Nest::getView(KernelBuilder &b, OpOperand &operand,
                   const Layout &layout) const {
  View view{Access(operand).project(b, layout, schedule.loops), layout.buffer,
            layout.type};
  view.strides.resize(getDepth(), b.index(0));
  for (auto [loop, run] : llvm::enumerate(schedule.loops)) {
    SmallVector<LoopRun> parts = splitAtGaps(operand, run);
    if (parts.size() > 1)
      view.gaps.push_back(
          {&b,
           static_cast<unsigned>(loop),
           getSizes(b, op, parts),
           {b.index(0), Access(operand).project(b, layout, parts).strides}});
  }
  return view;
}

void Nest::relocate(KernelBuilder &b, Value buffer, const Layout &layout) {
  for (OpOperand &operand : op->getOpOperands())
    if (operand.get() == buffer)
      views[operand.getOperandNumber()] = getView(b, operand, layout);
}

bool Nest::reduces(unsigned loop) const {
  return !schedule.loops.empty() &&
         isReduction(op, schedule.loops[loop].front());
}

int64_t Nest::getTile(unsigned loop) const {
  return schedule.tiles.empty() ? 1 : schedule.tiles[loop];
}

Box Nest::getWholeBox(KernelBuilder &b) const {
  return llvm::map_to_vector(sizes, [&](Index size) { return b.span(size); });
}

ArrayRef<View> Nest::getResults() const {
  linalg::LinalgOp linalgOp = op;
  return ArrayRef(views).take_back(linalgOp.getNumDpsInits());
}

void Nest::prefetchStreams(KernelBuilder &b, Point point, unsigned loop,
                           unsigned across, Lanes lanes) const {
  if (schedule.prefetch == 0 || lanes.mask)
    return;
  point[loop] = point[loop] + b.index(schedule.prefetch);
  for (const View &view : ArrayRef(views).drop_back(getResults().size()))
    if (!view.strides[across].is(0))
      b.prefetch(view.at(point, loop), lanes.count);
}

//===----------------------------------------------------------------------===//
// The body
//===----------------------------------------------------------------------===//

static Operation *cloneOnVectors(KernelBuilder &b, Operation *op,
                                 ValueRange operands) {
  auto shape = cast<VectorType>(operands.front().getType());
  Operation *clone = b.clone(*op);
  clone->setOperands(operands);
  for (Value result : clone->getResults())
    result.setType(shape.clone(result.getType()));
  return clone;
}

Value cpu::applyToVectors(KernelBuilder &b, Operation *op,
                          ValueRange operands) {
  return cloneOnVectors(b, op, operands)->getResult(0);
}

Value cpu::multiplyAdd(KernelBuilder &b, Value lhs, Value rhs, Value total) {
  if (isa<FloatType>(getElementTypeOrSelf(total)))
    return vector::FMAOp::create(b, lhs, rhs, total);
  return arith::AddIOp::create(b, total, arith::MulIOp::create(b, lhs, rhs));
}

Value Nest::emitIndex(KernelBuilder &b, unsigned opLoop, ArrayRef<Index> point,
                      unsigned along, int64_t lanes) const {
  unsigned loop =
      llvm::find(schedule.loops, LoopRun{opLoop}) - schedule.loops.begin();
  Value first = b.splat(Value(point[loop]), lanes);
  if (loop != along)
    return first;
  return arith::AddIOp::create(b, first,
                               vector::StepOp::create(b, first.getType()));
}

static bool dividesIntegers(Operation &op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
             arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op);
}

Values Nest::emitBody(KernelBuilder &b, ArrayRef<Index> point, Lanes lanes,
                      ValueRange totals) const {
  return emitValues(b, point, getDepth() - 1, lanes, totals,
                    op->getRegion(0).front().getTerminator()->getOperands());
}

Value Nest::emitValue(KernelBuilder &b, ArrayRef<Index> point, unsigned loop,
                      Lanes lanes, Value wanted) const {
  return emitValues(b, point, loop, lanes, {}, wanted).front();
}

Values Nest::emitValues(KernelBuilder &b, ArrayRef<Index> point, unsigned loop,
                        Lanes lanes, ValueRange totals,
                        ValueRange wanted) const {
  linalg::LinalgOp linalgOp = op;
  Block *body = linalgOp.getBlock();
  IRMapping vectors;
  for (auto [argument, total] :
       llvm::zip(linalgOp.getRegionOutputArgs(), totals))
    vectors.map(argument, total);

  // Inputs are loaded at their first use, which keeps few registers live.
  auto get = [&](Value scalar) {
    if (Value vector = vectors.lookupOrNull(scalar))
      return vector;
    Value vector;
    auto argument = dyn_cast<BlockArgument>(scalar);
    if (argument && argument.getOwner() == body) {
      const View &view = views[argument.getArgNumber()];
      vector = isa<MemRefType>(view.buffer.getType())
                   ? b.load(view.at(point, loop), lanes)
                   : b.splat(view.buffer, lanes.count);
    } else {
      vector = b.splat(scalar, lanes.count);
    }
    vectors.map(scalar, vector);
    return vector;
  };

  Operation *combiner = matchCombiner(linalgOp);
  Operation *mul = combiner && linalgOp.getNumReductionLoops() != 0
                       ? getSummedProduct(combiner)
                       : nullptr;
  DenseSet<Value> sources = findSources(*body, wanted);
  for (Operation &scalarOp : body->without_terminator()) {
    if (llvm::none_of(scalarOp.getResults(),
                      [&](Value result) { return sources.contains(result); }))
      continue;
    if (auto constant = dyn_cast<arith::ConstantOp>(scalarOp)) {
      vectors.map(constant.getResult(),
                  b.splat(constant.getValue(), lanes.count));
    } else if (auto index = dyn_cast<linalg::IndexOp>(scalarOp)) {
      vectors.map(index.getResult(),
                  emitIndex(b, index.getDim(), point, loop, lanes.count));
    } else if (mul && &scalarOp == combiner) {
      Value lhs = get(mul->getOperand(0));
      vectors.map(scalarOp.getResult(0),
                  multiplyAdd(b, lhs, get(mul->getOperand(1)), totals.front()));
    } else {
      Values operands = llvm::map_to_vector(scalarOp.getOperands(), get);
      // An inactive lane must not trap.
      if (lanes.mask && dividesIntegers(scalarOp))
        operands[1] = arith::SelectOp::create(
            b, lanes.mask, operands[1],
            b.splat(b.getOneAttr(scalarOp.getOperand(1).getType()),
                    lanes.count));
      vectors.map(scalarOp.getResults(),
                  cloneOnVectors(b, &scalarOp, operands)->getResults());
    }
  }
  return llvm::map_to_vector(wanted, get);
}
