// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Convolution as a matrix product. The product kernels tile one contiguous run
// each of rows, columns and terms, and the taps and rows of an image are short
// runs. So the windows are first copied out, into a tensor where they join.

#include "Windows.h"

using namespace mlir;
using namespace mlir::named;

/// The axes of the copy: those of the input's dimensions, with all `terms` in
/// the place of the channel, so that rows stay contiguous in both.
static Axes layOutCopy(OpLowering &l, const Index &channel, Axes terms,
                       std::optional<unsigned> group) {
  ArrayRef<Index> input = l.signature.operands.front();
  if (&channel == &input.back()) {
    unsigned within = channel.axis + channel.count - 1;
    llvm::erase(terms, within);
    terms.push_back(within);
  }
  Axes axes, kept = l.resultAxes();
  for (const Index &index : input) {
    if (&index != &channel) {
      if (llvm::is_contained(kept, index.axis))
        axes.push_back(index.axis);
      continue;
    }
    if (group)
      axes.push_back(*group);
    axes.append(terms);
  }
  return axes;
}

Value named::lowerConvolution(OpLowering &l) {
  auto isSummed = [&](unsigned axis) {
    return l.signature.axes[axis].kind == AxisKind::Reduced;
  };
  ArrayRef<Index> indices = l.signature.operands.front();
  const Index *channel = llvm::find_if(indices, [&](const Index &index) {
    return index.kind == Index::Product || isSummed(index.axis);
  });
  View input = slideOver(l, l.scalars.constant(0.0)), weight = l.operand(1);
  Axes terms = llvm::filter_to_vector<4>(getLoops(weight), isSummed);

  // Each group of the result reads the same group of the input.
  std::optional<unsigned> group;
  if (channel->kind == Index::Product) {
    group = l.signature.results.front()[channel - indices.begin()].index.axis;
    llvm::replace(input.positions, l.builder.getAffineDimExpr(channel->axis),
                  l.builder.getAffineDimExpr(*group));
  }
  // A depthwise convolution has too few sums to share the cost of a copy.
  if (!group || l.signature.axes[channel->axis + 1].size.value != 1)
    input =
        l.map(input, layOutCopy(l, *channel, terms, group), l.scalars.element,
              [](Scalars &, ValueRange x) { return x[0]; });

  Axes loops = l.resultAxes();
  View total = l.fill(loops, l.scalars.constant(0.0));
  loops.append(terms);
  auto step = [](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    return {s.add(x[2], s.mul(x[0], x[1]))};
  };
  total = l.generic({input, weight}, total, loops, step).front();
  if (l.op->getNumOperands() == 2)
    return l.toResult(total);
  return l.toResult(
      l.mapToResult({total, l.operand(2)}, [](Scalars &s, ValueRange x) {
        return s.add(x[0], x[1]);
      }));
}
