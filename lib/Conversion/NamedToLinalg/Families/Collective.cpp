// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each op becomes a call of a declaration, which holds the op's attributes.

#include "Collective.h"

#include "named/Dialect/Named/IR/CollectiveOps.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;

Operation *CollectiveLowering::call(Operation *op, ValueRange operands,
                                    TypeRange results,
                                    ArrayRef<NamedAttribute> attributes,
                                    StringRef kind) {
  OpBuilder builder(op);
  Operation *scope = SymbolTable::getNearestSymbolTable(op);
  FunctionType type = builder.getFunctionType(operands.getTypes(), results);
  StringAttr &name = declarations[{scope, op->getName(), type,
                                   builder.getDictionaryAttr(attributes)}];
  if (!name) {
    auto function = func::FuncOp::create(
        op->getLoc(),
        ("named_rt_" + (kind.empty() ? op->getName().stripDialect() : kind) +
         "." + Twine(declarations.size() - 1))
            .str(),
        type, attributes);
    function.setPrivate();
    name = symbols.getSymbolTable(scope).insert(function);
  }
  return func::CallOp::create(builder, op->getLoc(), name, results, operands);
}

/// Code generation makes integers signless, so the element type is spelled out.
static NamedAttribute describeElement(Value tensor) {
  std::string text;
  llvm::raw_string_ostream(text)
      << cast<ShapedType>(tensor.getType()).getElementType();
  return {"element", StringAttr::get(tensor.getContext(), text)};
}

void CollectiveLowering::addLowerings(Lowerings &table) {
  table.add<AllReduceOp>([this](OpLowering &l, AllReduceOp op) -> Value {
    Value input = l.refinedOperand(0);
    return call(op, input, input.getType(),
                {describeElement(input), {"by", op.getByAttr()}})
        ->getResult(0);
  });
  table.add<AllGatherOp>([this](OpLowering &l, AllGatherOp op) -> Value {
    Value input = l.refinedOperand(0);
    auto type = cast<RankedTensorType>(input.getType());
    int64_t dim = llvm::find_if(l.signature.operands.front(),
                                [&](const Index &index) {
                                  return l.signature.axes[index.axis].kind ==
                                         AxisKind::Whole;
                                }) -
                  l.signature.operands.front().begin();
    Value size = l.sizes.toValue(l.sizes.getResultSizes(0)[dim]);
    SmallVector<int64_t> shape(type.getShape());
    shape[dim] = op.getSizeAttr().getInt();
    return call(op, {input, size}, type.clone(shape),
                {describeElement(input),
                 {"dim", l.builder.getI64IntegerAttr(dim)}})
        ->getResult(0);
  });
}

/// The checks that precede `op` in its block.
static SmallVector<Operation *> findChecksBefore(Operation *op) {
  SmallVector<Operation *> checks;
  for (Operation &other :
       llvm::make_range(op->getBlock()->begin(), op->getIterator()))
    if (isa<cf::AssertOp>(other))
      checks.push_back(&other);
  return checks;
}

bool CollectiveLowering::lacksSignature(OperationName name) {
  return name.getTypeID() == TypeID::get<JoinOp>() ||
         name.getTypeID() == TypeID::get<PartOp>();
}

void CollectiveLowering::lowerWithoutSignature(Operation *op) {
  auto join = dyn_cast<JoinOp>(op);
  if (!join)
    return op->replaceAllUsesWith(
        call(op, op->getOperands(), op->getResultTypes(), {}));
  OpBuilder builder(op);
  auto isSize = [](Value value) { return value.getType().isIndex(); };
  // A later `join` in the block has nothing to add.
  bool isFirst = llvm::none_of(joins, [&](Operation *other) {
    return other->getBlock() == op->getBlock();
  });
  Operation *lowered =
      call(op, llvm::filter_to_vector(join.getValues(), isSize), {},
           {{"program", join.getProgramAttr()},
            {"ranks", builder.getI64IntegerAttr(join.getRanks().value_or(0))}});
  for (auto [position, value] : llvm::enumerate(join.getValues())) {
    if (isSize(value))
      continue;
    Value tensor = value;
    if (!isa<TensorType>(value.getType()))
      tensor = tensor::FromElementsOp::create(
          builder, op->getLoc(), RankedTensorType::get({}, value.getType()),
          value);
    auto argument = dyn_cast<BlockArgument>(value);
    StringRef title = argument ? "argument #" : "operand #";
    size_t number = argument ? argument.getArgNumber() : position;
    call(op, tensor, {},
         {{"title", builder.getStringAttr(title + Twine(number))}}, "compare");
  }
  if (isFirst) {
    joins.push_back(lowered);
    earlyChecks.insert_range(findChecksBefore(op));
  }
}

void CollectiveLowering::sinkChecks() {
  for (Operation *join : joins) {
    SmallVector<Operation *> checks = findChecksBefore(join);
    for (Operation *check : llvm::reverse(checks))
      if (!earlyChecks.contains(check))
        check->moveAfter(join);
  }
}
