// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Writes inferred names into types, and casts where a type must stay.

#include "Transforms.h"
#include "named/Dialect/Named/IR/NamedDialect.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::named;

/// `type` with the names of `dims`, if it has room for them.
static Type addNames(Type type, const Dims &dims) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!dims.hasNames() || (tensor.getEncoding() && !getDimsEncoding(type)))
    return type;
  return withNames(tensor, dims);
}

/// Whether `op` takes operands of any naming.
static bool isFlexible(Operation *op) {
  return isa_and_present<NamedDialect>(op->getDialect()) ||
         isa<tensor::CastOp>(op);
}

namespace {
/// Rewrites one body that has one naming. The types of functions are final.
class BodyWriter {
public:
  BodyWriter(const NameAnalysis &analysis, BodyNames names)
      : analysis(analysis), names(names) {}

  void run();

private:
  void retype(Value value, Type type) {
    if (type == value.getType())
      return;
    oldTypes.try_emplace(value, value.getType());
    value.setType(type);
  }
  void retype(Value value) {
    retype(value, addNames(value.getType(), names.getDims(value)));
  }

  void demand(MutableArrayRef<OpOperand> operands, TypeRange types) {
    for (auto [operand, type] : llvm::zip(operands, types))
      demanded[&operand] = type;
  }

  void retypeBoundary(FunctionOpInterface function);
  void retypeCast(tensor::CastOp cast);

  const NameAnalysis &analysis;
  BodyNames names;
  llvm::MapVector<Value, Type> oldTypes;
  /// The type that each operand must have, where that is known.
  llvm::MapVector<OpOperand *, Type> demanded;
};
} // namespace

void BodyWriter::retypeBoundary(FunctionOpInterface function) {
  for (auto [argument, type] :
       llvm::zip(function.getArguments(), function.getArgumentTypes()))
    retype(argument, type);
  for (Operation &op : function.getFunctionBody().getOps())
    if (op.hasTrait<OpTrait::ReturnLike>())
      demand(op.getOpOperands(), function.getResultTypes());
}

/// A cast whose users need the type that it gives stays, so that running the
/// pass again adds nothing.
void BodyWriter::retypeCast(tensor::CastOp cast) {
  Type type = addNames(cast.getType(), names.getDims(cast));
  if (llvm::all_of(cast->getUses(), [&](OpOperand &use) {
        return isFlexible(use.getOwner()) || demanded.lookup(&use) == type;
      }))
    retype(cast, type);
}

void BodyWriter::run() {
  Operation *body = names.getBody();
  SmallVector<std::pair<OpOperand *, Value>> edges;
  analysis.forEachEdge(body, [&](OpOperand &source, Value target) {
    if (source.get().getType() == target.getType())
      edges.emplace_back(&source, target);
  });
  for (auto [source, target] : edges) {
    retype(target);
    demanded[source] = target.getType();
  }
  if (auto function = dyn_cast<FunctionOpInterface>(body))
    retypeBoundary(function);

  SmallVector<tensor::CastOp> casts;
  for (Operation *op : analysis.getOps(body)) {
    if (std::optional<BodyNames> callee = names.getCallee(op)) {
      auto function = cast<FunctionOpInterface>(callee->getBody());
      demand(cast<CallOpInterface>(op).getArgOperandsMutable(),
             function.getArgumentTypes());
      for (auto [result, type] :
           llvm::zip_equal(op->getResults(), function.getResultTypes()))
        retype(result, type);
    } else if (auto cast = dyn_cast<tensor::CastOp>(op)) {
      casts.push_back(cast);
    } else if (isFlexible(op)) {
      for (Value result : op->getResults())
        retype(result);
    }
  }
  for (tensor::CastOp cast : casts)
    retypeCast(cast);

  // Any other op may rely on the type that its operand had.
  for (auto [value, type] : oldTypes)
    for (OpOperand &use : value.getUses())
      if (!isFlexible(use.getOwner()))
        demanded.try_emplace(&use, type);
  // A cast goes at the definition, since not every region may hold one.
  DenseMap<std::pair<Value, Type>, Value> converted;
  OpBuilder builder(body->getContext());
  for (auto [use, type] : demanded) {
    Value value = use->get();
    if (value.getType() == type)
      continue;
    Value &cast = converted[{value, type}];
    builder.setInsertionPointAfterValue(value);
    if (!cast)
      cast = tensor::CastOp::create(builder, value.getLoc(), type, value);
    use->set(cast);
  }
}

static void writeFunctionType(FunctionOpInterface function, BodyNames names) {
  StringRef attr = NamedDialect::kDimsAttrName;
  SmallVector<Type> arguments(function.getArgumentTypes());
  SmallVector<Type> results(function.getResultTypes());
  for (auto [index, type] : llvm::enumerate(arguments))
    if (!function.getArgAttr(index, attr))
      type = addNames(type, names.getDims(function.getArgument(index)));
  for (auto [index, type] : llvm::enumerate(results))
    if (!function.getResultAttr(index, attr))
      type = addNames(type, names.getResultDims(index));
  if (arguments != function.getArgumentTypes() ||
      results != function.getResultTypes())
    function.setType(function.cloneTypeWith(arguments, results));
}

void named::writeNames(const NameAnalysis &analysis) {
  // A body with several namings stays as it is, and so must its calls.
  SmallVector<BodyNames> writable;
  DenseSet<Operation *> keepsType;
  for (Operation *body : analysis.getBodies()) {
    SmallVector<BodyNames, 1> all = analysis.getNames(body);
    if (all.size() == 1) {
      writable.push_back(all.front());
      continue;
    }
    for (Operation *op : analysis.getOps(body))
      if (std::optional<BodyNames> callee = all.front().getCallee(op))
        keepsType.insert(callee->getBody());
  }
  llvm::erase_if(writable, [](BodyNames names) {
    return names.getBody()->getRegion(0).empty();
  });

  for (BodyNames names : writable) {
    auto function = dyn_cast<FunctionOpInterface>(names.getBody());
    if (function && !keepsType.contains(function) &&
        !analysis.isAddressTaken(function))
      writeFunctionType(function, names);
  }
  for (BodyNames names : writable)
    BodyWriter(analysis, names).run();
}
