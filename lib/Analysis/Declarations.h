// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The `named.dims` attributes that no verifier reads: those of globals, and of
// functions whose dialect is not loaded.

#ifndef NAMED_LIB_ANALYSIS_DECLARATIONS_H
#define NAMED_LIB_ANALYSIS_DECLARATIONS_H

#include "named/Dialect/Named/IR/NamedDialect.h"

#include "mlir/IR/SymbolTable.h"

namespace mlir::named::detail {

/// An op with the attributes and the one region of a function, as IREE's
/// `util.func` has in generic form. Any registered function is one too.
struct GenericFunction {
  static std::optional<GenericFunction> get(Operation *op);

  /// Null where there is no `named.dims`.
  DimsAttr getArgumentNames(unsigned index) const;
  DimsAttr getResultNames(unsigned index) const;

  Operation *op;
  FunctionType type;
};

/// Whether the regions of `op` use no value from outside.
bool isIsolated(Operation *op);

/// Checks the names in the `arg_attrs` and `res_attrs` of `op`, if it is not
/// registered. Names that nothing would read are an error.
LogicalResult verifyGenericNames(Operation *op);

/// What `name` refers to at `user`, which may lie in an unregistered op.
Operation *findSymbol(SymbolTableCollection &symbols, Operation *user,
                      SymbolRefAttr name);

class GlobalNames {
public:
  explicit GlobalNames(SymbolTableCollection &symbols) : symbols(symbols) {}

  /// The names of the global that `user` loads or stores as a `type`, or null.
  /// Fails, with an error, if they do not fit that.
  FailureOr<DimsAttr> find(Operation *user, Type type);

  /// The names that an attribute gives `value`, or null: that of its op, of its
  /// generic function, or of the global that it is loaded from.
  FailureOr<DimsAttr> getAttributeNames(Value value);

private:
  SymbolTableCollection &symbols;
};

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_DECLARATIONS_H
