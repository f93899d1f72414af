// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rule of elementwise ops, and the registration of all models.

#include "named/Analysis/ExternalModels.h"
#include "named/Analysis/NameAnalysis.h"
#include "named/Models/Linalg/LinalgModels.h"
#include "named/Models/StableHLO/StableHLOModels.h"
#include "named/Models/Tensor/TensorModels.h"
#include "named/Models/Tosa/TosaModels.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

namespace {
/// Applies to each dialect that is loaded.
struct ElementwiseExtension final : DialectExtensionBase {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ElementwiseExtension)

  ElementwiseExtension() : DialectExtensionBase({}) {}

  void apply(MLIRContext *, MutableArrayRef<Dialect *> dialects) const final {
    for (Dialect *dialect : dialects)
      for (RegisteredOperationName name : getUndescribedOps(dialect))
        if (name.hasTrait<OpTrait::Elementwise>())
          attach<describeElementwise>(name);
  }

  std::unique_ptr<DialectExtensionBase> clone() const final {
    return std::make_unique<ElementwiseExtension>();
  }
};
} // namespace

void named::registerSignatureModels(DialectRegistry &registry) {
  registry.addExtensions<ElementwiseExtension>();
  registerLinalgModels(registry);
  registerTensorModels(registry);
  registerTosaModels(registry);
  registerStableHLOModels(registry);
}
