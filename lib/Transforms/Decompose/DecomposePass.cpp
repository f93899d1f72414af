// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass `named-decompose`.

#include "named/Builder/Functions.h"
#include "named/Dialect/Named/Transforms/Passes.h"
#include "named/Dialect/Named/Transforms/Transforms.h"
#include "named/Transforms/Decompose/Decompositions.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::named {
#define GEN_PASS_DEF_NAMEDDECOMPOSEPASS
#include "named/Dialect/Named/Transforms/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

namespace {
/// A composite op, with the types that write all the names it has.
struct Composite {
  Operation *op;
  SmallVector<Type> operands;
  Type result;
};

struct NamedDecomposePass
    : CheckingPass<named::impl::NamedDecomposePassBase<NamedDecomposePass>> {
  using CheckingPass::CheckingPass;
  void runWith(const NameAnalysis &analysis) override;
};
} // namespace

static bool isCompositeOp(Operation *op) { return isComposite(op->getName()); }

/// Lists the composite ops. The new ops will write their names, so a function
/// that reaches one is first cloned for each further naming of its arguments.
static FailureOr<SmallVector<Composite>>
specialize(const NameAnalysis &analysis) {
  SmallVector<Composite> composites;
  SmallVector<std::pair<Operation *, BodyNames>> calls;
  DenseMap<std::pair<Operation *, unsigned>, StringAttr> clones;
  SymbolTableCollection symbols;
  for (Operation *body : analysis.getBodies()) {
    SmallVector<BodyNames, 1> namings = analysis.getNames(body);
    if (namings.size() > 1 && !reaches(body, isCompositeOp))
      continue;
    for (BodyNames names : namings) {
      IRMapping mapping;
      if (names.getIndex() > 0) {
        SymbolTable &table = symbols.getSymbolTable(body->getParentOp());
        Operation *clone = body->clone(mapping);
        SymbolTable::setSymbolVisibility(clone,
                                         SymbolTable::Visibility::Private);
        clones[{body, names.getIndex()}] =
            table.insert(clone, std::next(body->getIterator()));
      }
      auto getType = [&](Value value) { return getNamedType(names, value); };
      for (Operation *op : analysis.getOps(body)) {
        if (isCompositeOp(op)) {
          composites.push_back({mapping.lookupOrDefault(op),
                                llvm::map_to_vector(op->getOperands(), getType),
                                getType(op->getResult(0))});
        } else if (std::optional<BodyNames> callee = names.getCallee(op)) {
          calls.emplace_back(mapping.lookupOrDefault(op), *callee);
        }
      }
    }
  }
  for (auto [call, callee] : calls) {
    StringAttr clone = clones.lookup({callee.getBody(), callee.getIndex()});
    if (clone && failed(SymbolTable::replaceAllSymbolUses(callee.getBody(),
                                                          clone, call))) {
      return call->emitOpError("cannot call a clone of its callee");
    }
  }
  return composites;
}

/// Gives the op its named types, with casts from and to the written ones.
static void writeTypes(const Composite &composite) {
  Operation *op = composite.op;
  OpBuilder builder(op);
  for (auto [use, type] :
       llvm::zip_equal(op->getOpOperands(), composite.operands)) {
    if (use.get().getType() != type)
      use.set(tensor::CastOp::create(builder, op->getLoc(), type, use.get()));
  }
  Value result = op->getResult(0);
  if (result.getType() != composite.result) {
    builder.setInsertionPointAfter(op);
    auto cast =
        tensor::CastOp::create(builder, op->getLoc(), result.getType(), result);
    result.replaceAllUsesExcept(cast, cast);
    result.setType(composite.result);
  }
}

void NamedDecomposePass::runWith(const NameAnalysis &analysis) {
  std::optional<SmallVector<Composite>> composites = specialize(analysis);
  if (!composites)
    return signalPassFailure();
  for (const Composite &composite : *composites) {
    Operation *op = composite.op;
    op->setLoc(NameLoc::get(op->getName().getIdentifier(), op->getLoc()));
    writeTypes(composite);
    if (failed(replaceComposite(op)))
      return signalPassFailure();
    op->erase();
  }
}
