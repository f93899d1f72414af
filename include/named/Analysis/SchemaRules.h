// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules that operator schemas give to ops and external functions.

#ifndef NAMED_ANALYSIS_SCHEMARULES_H
#define NAMED_ANALYSIS_SCHEMARULES_H

#include "named/Rules/Errors.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::named {
class SchemaRule;
} // namespace mlir::named

namespace mlir::named::detail {

/// On a module: an array of schemas. On a function declaration: its own.
constexpr llvm::StringLiteral kSchemasAttrName = "named.schemas";
constexpr llvm::StringLiteral kSchemaAttrName = "named.schema";

/// The rule of one op. A result may get a name twice. The axis of a result
/// dimension that is neither an operand's nor a broadcast is not `Parallel`.
using BoundRule = std::function<RuleOr<Signature>(ArrayRef<Dims>)>;

/// It outlives the rules that it gives.
class SchemaRules {
public:
  /// Reads the schemas of `module` and `files`, or reports why it cannot.
  static FailureOr<SchemaRules> load(ModuleOp module,
                                     ArrayRef<std::string> files);

  /// The rule of `op`, which is empty if it has no schema. `callee` is the
  /// external function that it calls, or null.
  BoundRule find(Operation *op, FunctionOpInterface callee);

private:
  class Loader;

  const SchemaRule *lookUp(Operation *op, FunctionOpInterface callee) const;

  /// By the module that declares it and the name of its op, or by its function
  /// and no name.
  DenseMap<std::pair<Operation *, StringAttr>, std::shared_ptr<SchemaRule>>
      rules;
};

} // namespace mlir::named::detail

#endif // NAMED_ANALYSIS_SCHEMARULES_H
