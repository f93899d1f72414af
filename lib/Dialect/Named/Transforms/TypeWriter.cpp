// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "TypeWriter.h"

#include "QuietDiagnostics.h"
#include "named/Dialect/Named/IR/NamedDialect.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"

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
  QuietDiagnostics quiet(op->getContext());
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
  BodyWriter(const NameAnalysis &analysis, BodyNames names,
             const ChosenNames &chosen)
      : analysis(analysis), names(names), chosen(chosen) {}

  void run();

private:
  void retype(Value value, Type type) {
    if (type == value.getType())
      return;
    oldTypes.try_emplace(value, value.getType());
    value.setType(type);
  }
  void retype(Value value) {
    retype(value, addNames(value.getType(), chosen.lookup(value)));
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
  const ChosenNames &chosen;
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
    return addNames(value.getType(), chosen.lookup(value));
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
        type = withNames(tensor, chosen.lookup(twin));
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
  Type type = addNames(cast.getType(), chosen.lookup(cast));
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
    } else if (isFlexible(op) && !op->hasTrait<OpTrait::ConstantLike>()) {
      for (Value result : op->getResults())
        retype(result);
      for (Region &region : op->getRegions())
        for (Value argument : region.getArguments())
          retype(argument);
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

/// Gives `target` the names of `source` for which it has room.
static void addMissing(Dims &target, const Dims &source) {
  for (auto [have, offer] : llvm::zip(target, source))
    if (!have.name && offer.name && !target.find(offer.name))
      have.name = offer.name;
}

/// The values that one operand is forwarded to may have to share its type.
static void alignTargets(const NameAnalysis &analysis, Operation *body,
                         ChosenNames &chosen) {
  DenseMap<OpOperand *, Dims> shared;
  analysis.forEachEdge(body, [&](OpOperand &source, Value target) {
    Dims dims = chosen.lookup(target);
    addMissing(shared.try_emplace(&source, dims).first->second, dims);
  });
  analysis.forEachEdge(body, [&](OpOperand &source, Value target) {
    addMissing(chosen[target], shared[&source]);
  });
}

/// A result has the names of what is returned, unless there are several
/// returns.
static Dims getResultDims(FunctionOpInterface function, unsigned index,
                          BodyNames names, const ChosenNames &chosen) {
  Type type = function.getResultTypes()[index];
  Region &body = function.getFunctionBody();
  Operation *last = body.hasOneBlock() ? &body.front().back() : nullptr;
  if (!last || index >= last->getNumOperands() ||
      !differOnlyInEncoding(type, last->getOperand(index).getType()))
    return names.getResultDims(index);
  Dims dims = getWrittenDims(type);
  addMissing(dims, chosen.lookup(last->getOperand(index)));
  return dims;
}

static void writeFunctionType(FunctionOpInterface function, BodyNames names,
                              const ChosenNames &chosen) {
  StringRef attr = NamedDialect::kDimsAttrName;
  SmallVector<Type> arguments(function.getArgumentTypes());
  SmallVector<Type> results(function.getResultTypes());
  for (auto [index, type] : llvm::enumerate(arguments))
    if (!function.getArgAttr(index, attr))
      type = addNames(type, chosen.lookup(function.getArgument(index)));
  for (auto [index, type] : llvm::enumerate(results))
    if (!function.getResultAttr(index, attr))
      type = addNames(type, getResultDims(function, index, names, chosen));
  if (arguments != function.getArgumentTypes() ||
      results != function.getResultTypes())
    function.setType(function.cloneTypeWith(arguments, results));
}

void named::writeTypes(const NameAnalysis &analysis, ChosenNames chosen) {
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
    alignTargets(analysis, names.getBody(), chosen);
    auto function = dyn_cast<FunctionOpInterface>(names.getBody());
    if (function && !keepsType.contains(function) &&
        !analysis.isAddressTaken(function))
      writeFunctionType(function, names, chosen);
  }
  for (BodyNames names : writable)
    BodyWriter(analysis, names, chosen).run();
}
