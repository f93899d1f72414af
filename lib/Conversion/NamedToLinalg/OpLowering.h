// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds linalg and tensor ops over the axes of a signature.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_OPLOWERING_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_OPLOWERING_H

#include "AxisSizes.h"
#include "Scalar/Scalars.h"
#include "named/Builder/OpView.h"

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

/// The body that gives its first argument.
inline Value identity(Scalars &, ValueRange x) { return x[0]; }
/// The body that multiplies its first two arguments.
inline Value multiply(Scalars &s, ValueRange x) { return s.mul(x[0], x[1]); }

/// The element type of the last tensor operand, or else of the result.
Type getMainElementType(Operation *op);

/// For a tensor that lowering made by only inserting dimensions of size 1: the
/// tensor without them, and which they are.
using UnitInsertions = DenseMap<Value, std::pair<Value, SmallVector<bool>>>;

/// Builds the lowering of one op. Parallel axes of static size 1 take no part
/// in loops or views.
class OpLowering {
public:
  OpLowering(Operation *op, const Signature &signature, const AxisSizes &sizes,
             UnitInsertions &unitInsertions, Type element);

  /// The same op, with arithmetic on the elements of its result.
  OpLowering withResultElement() const;

  /// The operand, sliced and split as its signature says.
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
  /// Combines `term` over those `loops` that are not `kept`, from `init`.
  View fold(ArrayRef<View> inputs, const Axes &kept, const Axes &loops,
            Value init, Combine combine, Body term = identity);
  /// The sum of `term` in the compute type; by default along the inner axes.
  View sum(ArrayRef<View> inputs, const Axes &kept, const Axes &loops,
           Body term = identity);
  View sum(ArrayRef<View> inputs, Body term = identity) {
    return sum(inputs, outerAxes(), allAxes(), term);
  }

  /// Fails the call unless `holds` gives true for the elements of `views` at
  /// all their points. `complaint` follows the op's name in the message.
  void requireOfAll(ArrayRef<View> views, StringRef complaint, Body holds);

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
  /// Arithmetic outside of kernels. Their bodies have the same element type.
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

/// The values of an op's results, whose types may still differ from the op's in
/// static sizes. A null value means failure.
using Results = SmallVector<Value, 2>;

/// A function that lowers an op. It takes the `OpLowering` and optionally the
/// op, and gives one value or `Results`.
class LoweringFn : public std::function<Results(OpLowering &)> {
public:
  template <typename Fn>
  LoweringFn(Fn lower)
      : function([lower](OpLowering &l) -> Results {
          using Traits = llvm::function_traits<Fn>;
          if constexpr (Traits::num_args == 1)
            return {lower(l)};
          else
            return {lower(l, cast<typename Traits::template arg_t<1>>(l.op))};
        }) {}
};
using Lowerings = OpTable<LoweringFn>;

void addContractionLowerings(Lowerings &table);
void addCreationLowerings(Lowerings &table);
void addIndexingLowerings(Lowerings &table);
void addLayerLowerings(Lowerings &table);
void addOrderLowerings(Lowerings &table);
void addPointwiseLowerings(Lowerings &table);
void addRandomLowerings(Lowerings &table);
void addReductionLowerings(Lowerings &table);
void addShapeLowerings(Lowerings &table);
void addWindowLowerings(Lowerings &table);

/// Computes one element of a pointwise op from those of its operands.
using ScalarBody = std::function<Value(Scalars &, Operation *, ValueRange)>;

/// Null unless the op is pointwise, core and without checks of its elements.
const ScalarBody *findScalarBody(OperationName name);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_OPLOWERING_H
