// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PositionalForms.h"

#include "named/Dialect/Named/IR/ContractionOps.h"
#include "named/Dialect/Named/IR/NamingOps.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::named;

PositionalForm named::withPositions(BuildableOpInterface op,
                                    ArrayRef<Dims> operands) {
  Builder builder(op->getContext());
  auto resolve = [&](Attribute entry) -> Attribute {
    DimRef ref = DimRef::from(entry);
    int64_t rank = std::max<int64_t>(int64_t(operands.front().size()), 1);
    if (!ref.name)
      return builder.getI64IntegerAttr((ref.position + rank) % rank);
    for (const Dims &dims : operands)
      if (std::optional<unsigned> dim = dims.find(ref.name))
        return builder.getI64IntegerAttr(*dim);
    return entry; // A wildcard or an ellipsis.
  };

  NamedAttrList attributes(
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute()));
  for (StringRef name : op.getTransformRule().dimAttrs) {
    Attribute dims = attributes.get(name);
    if (auto list = dyn_cast_if_present<ArrayAttr>(dims))
      attributes.set(name,
                     builder.getArrayAttr(llvm::map_to_vector(list, resolve)));
    else if (dims)
      attributes.set(name, resolve(dims));
  }
  return {op->getName(), attributes.getDictionary(op->getContext()),
          op->getNumOperands()};
}

/// The dimension that `axis` indexes plainly in `operand`, if there is one.
static std::optional<unsigned> findAxis(ArrayRef<Index> operand,
                                        unsigned axis) {
  for (auto [dim, index] : llvm::enumerate(operand))
    if (index.kind == Index::Plain && index.axis == axis)
      return dim;
  return std::nullopt;
}

template <typename Op>
static PositionalForm emptyForm(MLIRContext *context, unsigned numOperands) {
  return {OperationName(Op::getOperationName(), context),
          DictionaryAttr::get(context), numOperands};
}

PositionalForm named::asPermute(MLIRContext *context,
                                const Signature &signature) {
  Builder builder(context);
  SmallVector<Attribute> order;
  for (const ResultDim &dim : signature.results.front()) {
    std::optional<unsigned> from;
    if (dim.index.kind == Index::Plain)
      from = findAxis(signature.operands.front(), dim.index.axis);
    order.push_back(from ? Attribute(builder.getI64IntegerAttr(*from))
                         : builder.getStringAttr(kWildcard));
  }
  return emptyForm<PermuteOp>(context, 1)
      .with(builder.getStringAttr("dims"), builder.getArrayAttr(order));
}

PositionalForm named::asTensordot(MLIRContext *context,
                                  const Signature &signature) {
  Builder builder(context);
  SmallVector<Attribute> over, batch;
  for (auto [lhs, index] : llvm::enumerate(signature.operands[0]))
    if (auto rhs = findAxis(signature.operands[1], index.axis))
      (signature.axes[index.axis].kind == AxisKind::Reduced ? over : batch)
          .push_back(builder.getI64ArrayAttr({int64_t(lhs), *rhs}));
  return emptyForm<TensordotOp>(context, 2)
      .with(builder.getStringAttr("over"), builder.getArrayAttr(over))
      .with(builder.getStringAttr("batch"),
            batch.empty() ? nullptr : builder.getArrayAttr(batch));
}

ArrayAttr named::getWildcards(MLIRContext *context, size_t count) {
  Attribute wildcard = StringAttr::get(context, kWildcard);
  return ArrayAttr::get(context, SmallVector<Attribute>(count, wildcard));
}
