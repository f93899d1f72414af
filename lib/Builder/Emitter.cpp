// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Builder/Emitter.h"

#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Dialect/Named/Transforms/Builder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::named;

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

Size::Size(Emitter &emitter, Value value) : emitter(&emitter) {
  APInt constant;
  if (matchPattern(value, m_ConstantInt(&constant)) &&
      !constant.isMinSignedValue())
    known = constant.getSExtValue();
  else
    this->value = value;
}

template <typename Op, typename Fold>
static Size compute(Size a, Size b, Fold fold) {
  if (a.isStatic() && b.isStatic())
    return fold(APInt(64, a.known, true), APInt(64, b.known, true))
        .getSExtValue();
  Emitter &e = *(a.isStatic() ? b : a).emitter;
  Value lhs = e.toValue(a), rhs = e.toValue(b);
  return {e, e.builder.createOrFold<Op>(e.loc, lhs, rhs)};
}

Size named::operator+(Size a, Size b) {
  return compute<arith::AddIOp>(a, b, std::plus<>());
}
Size named::operator-(Size a, Size b) {
  return compute<arith::SubIOp>(a, b, std::minus<>());
}
Size named::operator*(Size a, Size b) {
  return compute<arith::MulIOp>(a, b, std::multiplies<>());
}
Size named::operator/(Size a, Size b) {
  return compute<arith::DivUIOp>(
      a, b, std::mem_fn<APInt(const APInt &) const>(&APInt::udiv));
}
Size named::least(Size a, Size b) {
  return compute<arith::MinSIOp>(
      a, b, [](const APInt &x, const APInt &y) { return x.slt(y) ? x : y; });
}
Size named::greatest(Size a, Size b) {
  return compute<arith::MaxSIOp>(
      a, b, [](const APInt &x, const APInt &y) { return x.slt(y) ? y : x; });
}

Size named::fromEnd(Size position, Size size) {
  return position - size * greatest(least(position, 0), -1);
}

Size named::product(ArrayRef<Size> sizes) {
  Size total = 1;
  for (Size size : sizes)
    total = total * size;
  return total;
}

Size TensorExpr::getSize(int64_t dim) const {
  return emitter->getSize(value, dim);
}

Sizes TensorExpr::getSizes() const {
  return llvm::map_to_vector<4>(llvm::seq(getRank()),
                                [&](int64_t dim) { return getSize(dim); });
}

//===----------------------------------------------------------------------===//
// OpAttrs
//===----------------------------------------------------------------------===//

OpAttrs &OpAttrs::set(StringRef name, Attribute value) {
  if (value)
    attributes.set(name, value);
  else
    attributes.erase(name);
  return *this;
}

OpAttrs &OpAttrs::flag(StringRef name, bool isSet) {
  return set(name, isSet ? builder.getUnitAttr() : nullptr);
}

OpAttrs &OpAttrs::text(StringRef name, StringRef value) {
  return set(name, builder.getStringAttr(value));
}

OpAttrs &OpAttrs::dims(ArrayRef<int64_t> positions, StringRef name) {
  return set(name, builder.getI64ArrayAttr(positions));
}

OpAttrs &OpAttrs::integers(StringRef name, ArrayRef<int64_t> values) {
  return set(name, builder.getDenseI64ArrayAttr(values));
}

OpAttrs &OpAttrs::size(StringRef name, Size size) {
  if (size.value)
    extents.push_back(size.value);
  return set(name, builder.getI64IntegerAttr(size.known));
}

static Positions takeSizes(ArrayRef<Size> sizes,
                           SmallVectorImpl<Value> &extents) {
  Positions known;
  for (Size size : sizes) {
    known.push_back(size.known);
    if (size.value)
      extents.push_back(size.value);
  }
  return known;
}

OpAttrs &OpAttrs::sizes(StringRef name, ArrayRef<Size> sizes) {
  return integers(name, takeSizes(sizes, extents));
}

OpAttrs &OpAttrs::withResultType(Type type) {
  resultType = type;
  return *this;
}

//===----------------------------------------------------------------------===//
// Emitter
//===----------------------------------------------------------------------===//

Emitter::Emitter(MLIRContext *context)
    : builder(context, this), loc(builder.getUnknownLoc()) {
  context->loadDialect<NamedDialect, tensor::TensorDialect>();
}

void Emitter::notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) {
  if (op->getBlock() == builder.getInsertionBlock())
    ops.push_back(op);
}

/// The `attributes` of the op `name`, with names in its lists of dims wherever
/// `input` has them. That makes the IR easier to read.
static NamedAttrList spellNames(StringRef name, NamedAttrList attributes,
                                Value input) {
  MLIRContext *context = input.getContext();
  Dims dims = getWrittenDims(input.getType());
  auto spell = [&](Attribute entry) {
    auto position = dyn_cast<IntegerAttr>(entry);
    std::optional<unsigned> dim =
        position ? dims.resolve(DimRef::from(position)) : std::nullopt;
    return dim && dims[*dim].name ? dims[*dim].name : entry;
  };
  auto *model =
      OperationName(name, context).getInterface<BuildableOpInterface>();
  for (StringRef attr : model->getTransformRule().dimAttrs)
    if (auto listed = dyn_cast_if_present<ArrayAttr>(attributes.get(attr)))
      attributes.set(
          attr, ArrayAttr::get(context, llvm::map_to_vector(listed, spell)));
  return attributes;
}

TensorExprs Emitter::build(StringRef name, ArrayRef<TensorExpr> operands,
                           const OpAttrs &clauses) {
  Type element = builder.getI1Type();
  for (const TensorExpr &operand : operands)
    if (auto type = dyn_cast_if_present<RankedTensorType>(
            operand.value ? operand.value.getType() : nullptr);
        type && element.isInteger(1))
      element = type.getElementType();
  auto values = llvm::map_to_vector(operands, [&](const TensorExpr &operand) {
    return operand.constant ? full(*operand.constant, {}, element).value
                            : operand.value;
  });

  auto attempt = [&](const NamedAttrList &attributes,
                     function_ref<void(const Problem &)> report) {
    return std::optional<BuiltOp>(
        buildOp(builder, loc,
                {name, values, clauses.extents, attributes.getAttrs(),
                 clauses.resultType, clauses.withIndices, /*strict=*/true},
                report));
  };
  auto ignore = [](const Problem &) {};
  std::optional<BuiltOp> built;
  if (!values.empty())
    built =
        attempt(spellNames(name, clauses.attributes, values.front()), ignore);
  if (!built && !isBroken) {
    for (Value &value : values)
      if (name != "named.rename" && isa<RankedTensorType>(value.getType()))
        value = rename(expr(value)).value;
    built = attempt(clauses.attributes, {});
  }
  if (built)
    return llvm::map_to_vector<4>(built->results,
                                  [&](Value value) { return expr(value); });

  isBroken = true;
  Type type = values.empty() ? clauses.resultType : values.front().getType();
  return TensorExprs(2, expr(UnrealizedConversionCastOp::create(
                                 builder, loc, type, ValueRange())
                                 .getResult(0)));
}

Value Emitter::toValue(Size size) {
  return size.value ? size.value
                    : arith::ConstantIndexOp::create(builder, loc, size.known);
}

Size Emitter::getSize(Value tensor, int64_t dim) {
  ArrayRef<int64_t> shape = cast<RankedTensorType>(tensor.getType()).getShape();
  // A placeholder may have any rank.
  if (isBroken)
    return 1;
  if (ShapedType::isStatic(shape[dim]))
    return shape[dim];
  if (std::optional<Size> size = measure ? measure(tensor, dim) : std::nullopt)
    return *size;
  if (!sizes.contains({tensor, dim})) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(tensor);
    TensorExpr size =
        build("named.size", expr(tensor), clauses().size("dim", dim))[0];
    sizes[{tensor, dim}] = {*this, size.value};
  }
  return sizes[{tensor, dim}];
}

TensorExpr Emitter::create(StringRef name, ArrayRef<Size> sizes, Type element,
                           OpAttrs clauses, const Dims &names) {
  SmallVector<Value, 2> extents;
  auto type = RankedTensorType::get(takeSizes(sizes, extents), element);
  clauses.extents.insert(clauses.extents.begin(), extents.begin(),
                         extents.end());
  return build(
      name, {},
      clauses.withResultType(names.empty() ? type : withNames(type, names)))[0];
}

TensorExpr Emitter::full(double value, ArrayRef<Size> sizes, Type element,
                         const Dims &names) {
  Attribute number = isa<FloatType>(element)
                         ? Attribute(builder.getF64FloatAttr(value))
                         : builder.getI64IntegerAttr(int64_t(value));
  return create("named.full", sizes, element, clauses().set("value", number),
                names);
}

TensorExpr Emitter::number(Size size, Type element) {
  return build("named.cast", expr(toValue(size)),
               clauses().withResultType(element))[0];
}

TensorExpr Emitter::iota(Size size) {
  return create("named.arange", size, builder.getI64Type(), clauses());
}

SmallVector<Operation *> Emitter::getOpsFrom(size_t first) const {
  return llvm::filter_to_vector(getOps().drop_front(first), [&](Operation *op) {
    return op->getBlock() == builder.getInsertionBlock();
  });
}

/// Erases `op`, and adds it and the ops in its regions to `erased`.
static void erase(Operation *op, DenseSet<Operation *> &erased) {
  op->walk([&](Operation *inner) { erased.insert(inner); });
  op->erase();
}

void Emitter::sweep(ArrayRef<Value> kept, ArrayRef<Operation *> replaced) {
  DenseSet<Operation *> spared(replaced.begin(), replaced.end()), erased;
  for (Value value : kept)
    spared.insert(value.getDefiningOp());
  for (Operation *op : replaced)
    op->dropAllReferences();
  // An op may have taken over the users of an earlier one.
  for (size_t before = -1; before != erased.size();) {
    before = erased.size();
    for (Operation *op : llvm::reverse(ops))
      if (!spared.contains(op) && !erased.contains(op) && isOpTriviallyDead(op))
        erase(op, erased);
  }
  for (Operation *op : replaced) {
    if (erased.contains(op))
      continue;
    assert(op->use_empty() && "a replaced op is still in use");
    erase(op, erased);
  }
}

void Emitter::discard() {
  for (Operation *op : ops)
    op->dropAllReferences();
  DenseSet<Operation *> erased;
  for (Operation *op : llvm::reverse(ops))
    if (!erased.contains(op))
      erase(op, erased);
}

//===----------------------------------------------------------------------===//
// Changes of type
//===----------------------------------------------------------------------===//

RankedTensorType named::getTensorType(const Dims &dims, Type element) {
  auto sizes = llvm::map_to_vector(dims, std::mem_fn(&Dim::size));
  return withNames(RankedTensorType::get(sizes, element), dims);
}

TensorExpr named::rename(TensorExpr x, const Dims &names) {
  Emitter &e = *x.emitter;
  Dims have = getWrittenDims(x.getType());
  if (e.hasFailed())
    return x;
  SmallVector<Attribute> entries;
  bool isSame = true;
  for (auto [position, dim] : llvm::enumerate(have)) {
    StringAttr name = names.empty() ? nullptr : names[position].name;
    isSame &= name == dim.name;
    entries.push_back(name ? name : e.builder.getStringAttr(kWildcard));
  }
  return isSame ? x
                : e.build("named.rename", x,
                          e.clauses().set("names",
                                          e.builder.getArrayAttr(entries)))[0];
}

TensorExpr named::convert(TensorExpr x, Type element) {
  if (x.getElement() == element)
    return x;
  return x.emitter->build("named.cast", x,
                          x.emitter->clauses().withResultType(element))[0];
}

TensorExpr named::conform(TensorExpr x, Type type) {
  Emitter &e = *x.emitter;
  x = rename(convert(x, cast<ShapedType>(type).getElementType()),
             getWrittenDims(type));
  if (x.getType() == type)
    return x;
  return e.expr(tensor::CastOp::create(e.builder, e.loc, type, x.value));
}

Value named::adapt(Emitter &e, Value value, Type type) {
  return value.getType() == type ? value : conform(e.expr(value), type).value;
}
