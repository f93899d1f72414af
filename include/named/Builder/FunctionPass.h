// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The base of the passes that derive a new function from another.

#ifndef NAMED_BUILDER_FUNCTIONPASS_H
#define NAMED_BUILDER_FUNCTIONPASS_H

#include "named/Builder/FunctionCopy.h"
#include "named/Dialect/Named/Transforms/Passes.h"
#include "named/Dialect/Named/Transforms/Transforms.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::named {

template <typename Base>
class FunctionPass : public CheckingPass<Base> {
public:
  using CheckingPass<Base>::CheckingPass;

  void getDependentDialects(DialectRegistry &registry) const override {
    CheckingPass<Base>::getDependentDialects(registry);
    registry.insert<scf::SCFDialect>();
  }

private:
  virtual LogicalResult transform(FunctionCopy &copy) = 0;

  void runWith(const NameAnalysis &analysis) final {
    if (failed(transformCopy(
            this->getOperation(), analysis, this->function, this->newName,
            [&](FunctionCopy &copy) { return transform(copy); })))
      this->signalPassFailure();
  }
};

/// The option `dim` of a pass; null, with an error, if it is no valid name.
inline StringAttr readName(Operation *function, StringRef text) {
  if (isValidName(text))
    return StringAttr::get(function->getContext(), text);
  emitError(function->getLoc())
      << "the option 'dim' must be the name of a dimension, not '" << text
      << "'";
  return nullptr;
}

} // namespace mlir::named

#endif // NAMED_BUILDER_FUNCTIONPASS_H
