// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Writes inferred names into types, and casts where a type must stay.

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/Transforms/Transforms.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace mlir::named;

/// Whether `type`, a ranked tensor's, has no other encoding.
static bool hasRoom(Type type) {
  return !cast<RankedTensorType>(type).getEncoding() || getDimsEncoding(type);
}

/// `type` with the names of `dims`, if it has room for them.
static Type addNames(Type type, const Dims &dims) {
  if (!dims.hasNames() || !hasRoom(type))
    return type;
  return withNames(cast<RankedTensorType>(type), dims);
}

/// A function's result need not have the type that it returns: async wraps it.
static bool differOnlyInEncoding(Type first, Type second) {
  auto a = dyn_cast<RankedTensorType>(first);
  auto b = dyn_cast<RankedTensorType>(second);
  return a && b && a.getShape() == b.getShape() &&
         a.getElementType() == b.getElementType();
}

/// Whether `op` takes operands of any naming.
static bool isFlexible(Operation *op) {
  return isa_and_present<NamedDialect>(op->getDialect()) ||
         isa<tensor::CastOp>(op);
}

/// Whether `op` would verify with these types. It is left as it was.
static bool accepts(Operation *op, TypeRange operands, TypeRange results) {
  // Other threads may be reporting on other modules.
  ScopedDiagnosticHandler quiet(
      op->getContext(), [thread = llvm::get_threadid()](Diagnostic &) {
        return success(llvm::get_threadid() == thread);
      });
  OpBuilder builder(op);
  SmallVector<std::pair<OpOperand *, tensor::CastOp>> casts;
  for (auto [operand, type] : llvm::zip_equal(op->getOpOperands(), operands)) {
    if (operand.get().getType() == type)
      continue;
    casts.emplace_back(&operand, tensor::CastOp::create(builder, op->getLoc(),
                                                        type, operand.get()));
    operand.set(casts.back().second);
  }
  SmallVector<Type> oldResults(op->getResultTypes());
  auto setResults = [&](TypeRange types) {
    for (auto [result, type] : llvm::zip_equal(op->getResults(), types))
      result.setType(type);
  };
  setResults(results);

  bool isValid = succeeded(op->getName().verifyInvariants(op)) &&
                 succeeded(op->getName().verifyRegionInvariants(op));

  setResults(oldResults);
  for (auto [operand, cast] : casts) {
    operand->set(cast.getSource());
    cast.erase();
  }
  return isValid;
}

/// The result whose type `operand` may have to share: the one that it is the
/// destination of, or else the first with the same dimensions in the same
/// order.
static Value findTwin(OpOperand &operand, const Signature &signature) {
  Operation *op = operand.getOwner();
  if (auto destination = dyn_cast<DestinationStyleOpInterface>(op))
    return op->getNumResults() && destination.isDpsInit(&operand)
               ? destination.getTiedOpResult(&operand)
               : Value();
  auto isSame = [](const Index &index, const ResultDim &dim) {
    return index.kind == Index::Plain && dim.index.kind == Index::Plain &&
           index.axis == dim.index.axis;
  };
  for (auto [result, dims] : llvm::zip(op->getResults(), signature.results))
    if (llvm::equal(signature.operands[operand.getOperandNumber()], dims,
                    isSame))
      return result;
  return nullptr;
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
      if (differOnlyInEncoding(operand.get().getType(), type))
        demanded[&operand] = type;
  }

  void retypeBoundary(FunctionOpInterface function);
  void retypeForeign(Operation *op);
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

/// Only its verifier knows which types an op of another dialect demands to be
/// equal. If it takes none of those tried, it keeps the ones that it had.
void BodyWriter::retypeForeign(Operation *op) {
  auto getNamedType = [&](Value value) {
    return addNames(value.getType(), names.getDims(value));
  };
  auto results = llvm::map_to_vector(op->getResults(), getNamedType);
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value value) {
    return value.getDefiningOp<tensor::CastOp>() ? getNamedType(value)
                                                 : value.getType();
  });
  if (llvm::none_of(llvm::concat<Type>(operands, results), getDimsEncoding))
    return;

  if (!accepts(op, operands, results)) {
    Signature signature = std::move(*names.getSignature(op));
    for (auto [operand, type] :
         llvm::zip_equal(op->getOpOperands(), operands)) {
      auto tensor = dyn_cast<RankedTensorType>(type);
      if (!tensor || !hasRoom(tensor))
        continue;
      if (Value twin = findTwin(operand, signature))
        type = withNames(tensor, names.getDims(twin));
    }
    if (!accepts(op, operands, results))
      return;
  }
  demand(op->getOpOperands(), operands);
  for (auto [result, type] : llvm::zip_equal(op->getResults(), results))
    retype(result, type);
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
    } else {
      retypeForeign(op);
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
