// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SchemaRules.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

FailureOr<SchemaRules> SchemaRules::load(ModuleOp module,
                                         ArrayRef<std::string> files) {
  return SchemaRules();
}

FailureOr<BoundRule> SchemaRules::find(Operation *op,
                                       FunctionOpInterface callee) {
  return BoundRule();
}
