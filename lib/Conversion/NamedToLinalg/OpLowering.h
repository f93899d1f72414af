// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds linalg and tensor ops over the axes of a signature.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_OPLOWERING_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_OPLOWERING_H

#include "AxisSizes.h"
#include "Scalar/Scalars.h"

#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"

namespace mlir::named {

using Axes = SmallVector<unsigned, 4>;

/// A tensor, and the axis that indexes each of its dimensions. One without an
/// axis has size 1.
struct View {
  Value tensor;
  SmallVector<std::optional<unsigned>, 4> axes;
  /// For an input of a kernel, these may stand in for `axes`: the index into
  /// each dimension, in which `dN` is axis N.
  SmallVector<AffineExpr, 0> positions = {};
};

/// The axes of `view`, in its order.
Axes getLoops(const View &view);

/// In a kernel's body whose loops are `loops`: the `index` along `axis`.
Value getIndex(Scalars &inner, const Axes &loops, unsigned axis);

/// Builds a check that fails the call with `message` and the two integers.
void require(Scalars &s, arith::CmpIPredicate predicate, Value lhs, Value rhs,
             StringRef message);

/// The scalar body of a kernel. Its arguments and results are of compute types.
using Body = function_ref<Value(Scalars &, ValueRange)>;
using MultiBody = function_ref<SmallVector<Value, 2>(Scalars &, ValueRange)>;

/// For a tensor that lowering made by only inserting dimensions of size 1: the
/// tensor without them, and which they are.
using UnitInsertions = DenseMap<Value, std::pair<Value, SmallVector<bool>>>;

/// The tools to lower one op. Parallel axes of static size 1 take no part in
/// loops or views.
class OpLowering {
public:
  OpLowering(Operation *op, const Signature &signature, const AxisSizes &sizes,
             UnitInsertions &unitInsertions);

  /// The operand, cut and split as its signature says.
  View operand(unsigned index);
  /// All tensor operands, which come first.
  SmallVector<View, 3> operands();

  Axes allAxes() const;
  /// The axes of the result, in its order.
  Axes resultAxes() const;
  /// The parallel axes, and the others.
  Axes outerAxes() const;
  Axes innerAxes() const;

  /// Adds an axis for temporaries, which the lists above leave out.
  unsigned addAxis(Value size);
  unsigned addProductAxis(const Axes &axes) {
    return addAxis(countPoints(axes));
  }
  /// Gives a counted axis its size, and checks that against the result type.
  void supplySize(unsigned axis, Value size);
  OpFoldResult getSize(unsigned axis) const { return axisSizes[axis]; }
  Value getSizeValue(unsigned axis) const {
    return sizes.toValue(axisSizes[axis]);
  }

  /// An `index` constant that all code for the op can use.
  Value index(int64_t value) const;
  /// An i64 constant, at the builder's place.
  Value integer(int64_t value);

  /// `view`, with a dimension for each of `kept`, and then one for `into`,
  /// which is the row-major product of `merged`.
  View merge(const View &view, const Axes &kept, const Axes &merged,
             unsigned into);

  /// The tensor over `axes` whose elements, of `type`, `body` computes.
  View map(ArrayRef<View> inputs, const Axes &axes, Type type, Body body);
  /// `map` to the axes and element type of the result.
  View mapToResult(ArrayRef<View> inputs, Body body);

  /// Combines along the inner axes, starting from the scalars `inits`. `body`
  /// takes the inputs' elements, then the accumulators.
  SmallVector<View, 2> reduce(ArrayRef<View> inputs, ValueRange inits,
                              MultiBody body);
  /// The sum of `term` along the inner axes, in the compute type.
  View sum(ArrayRef<View> inputs, Body term);

  /// A kernel with `loops`, of which those that `outputs` lack are reductions.
  SmallVector<View, 2> generic(ArrayRef<View> inputs, ArrayRef<View> outputs,
                               const Axes &loops, MultiBody body);

  View empty(const Axes &axes, Type type);
  View fill(const Axes &axes, Value scalar);

  /// The number of points of `axes`, as an index.
  Value countPoints(const Axes &axes);
  /// In a body whose loops are `loops`: the row-major position along `axes`, as
  /// an i64.
  Value getPosition(Scalars &inner, const Axes &loops, const Axes &axes);

  /// A view without a tensor, with the dimensions of the result.
  View resultLayout() const { return spread(resultIndices()); }
  /// `view` in the element type, order and shape of the op's result `index`.
  /// All results of an op have the same dimensions.
  Value toResult(const View &view, unsigned index = 0);
  /// `tensor` as `type`, which differs at most in static sizes and encoding.
  Value castTo(Value tensor, Type type);
  /// The operand, with the static sizes that the signature knows.
  Value refinedOperand(unsigned index);

  Operation *const op;
  const Signature &signature;
  const AxisSizes &sizes;
  OpBuilder builder;
  const Location loc;
  /// Arithmetic outside of kernels, on the elements of the last tensor operand
  /// or else of the result.
  Scalars scalars;

private:
  std::optional<unsigned> asLoop(unsigned axis) const;
  SmallVector<Index> resultIndices() const;
  /// A view, still without a tensor, with a dimension for each axis or unit.
  View spread(ArrayRef<Index> indices) const;
  Value expand(Value tensor, const View &target,
               ArrayRef<ReassociationIndices> groups);
  Value slice(Value tensor, ArrayRef<Index> indices);
  Value reorder(const View &view, const Axes &order, Type element);

  UnitInsertions &unitInsertions;
  SmallVector<OpFoldResult> axisSizes;
};

/// How each op is lowered: to the values of its results, whose types may still
/// differ from the op's in static sizes. Nothing means failure.
class LoweringTable {
public:
  using Results = SmallVector<Value, 2>;
  using Lowering = std::function<Results(OpLowering &)>;

  /// Adds `lower`, which takes the `OpLowering` and the op, for each of `Ops`.
  template <typename... Ops, typename Fn>
  void add(Fn lower) {
    (table.try_emplace(TypeID::get<Ops>(),
                       [lower](OpLowering &lowering) -> Results {
                         return {lower(lowering, cast<Ops>(lowering.op))};
                       }),
     ...);
  }

  const Lowering *find(Operation *op) const {
    auto found = table.find(op->getName().getTypeID());
    return found == table.end() ? nullptr : &found->second;
  }

private:
  DenseMap<TypeID, Lowering> table;
};

void addActivationLowerings(LoweringTable &table);
void addCreationLowerings(LoweringTable &table);
void addLayerLowerings(LoweringTable &table);
void addLookupLowerings(LoweringTable &table);
void addMaskLowerings(LoweringTable &table);
void addMoveLowerings(LoweringTable &table);
void addOrderLowerings(LoweringTable &table);
void addPointwiseLowerings(LoweringTable &table);
void addProductLowerings(LoweringTable &table);
void addRandomLowerings(LoweringTable &table);
void addReductionLowerings(LoweringTable &table);
void addScanLowerings(LoweringTable &table);
void addShapeLowerings(LoweringTable &table);
void addWindowLowerings(LoweringTable &table);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_OPLOWERING_H
