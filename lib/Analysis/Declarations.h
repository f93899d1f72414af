// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The `named.dims` attributes that no verifier reads: those of globals, and of
// functions whose dialect is not loaded.

#ifndef NAMED_LIB_ANALYSIS_DECLARATIONS_H
#define NAMED_LIB_ANALYSIS_DECLARATIONS_H

#include "named/Analysis/Symbols.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/Spec.h"

namespace mlir::named::detail {

/// An op with the attributes and the one region of a function, as IREE's
/// `util.func` has in generic form. Any registered function is one too.
struct GenericFunction {
  static std::optional<GenericFunction> get(Operation *op);

  /// Null where there is no `named.dims`.
  DimsAttr getArgumentNames(unsigned index) const;
  DimsAttr getResultNames(unsigned index) const;
  /// Every name in its type and attributes.
  SmallVector<StringAttr> getAllNames() const;

  Operation *op;
  FunctionType type;
};

/// Whether the regions of `op` use no value from outside.
bool isIsolated(Operation *op);

/// Checks the names on `op` that its verifier does not see. Names that nothing
/// would read are an error. `isBody` says whether the analysis takes `op` for a
/// function.
LogicalResult verifyDeclaredNames(Operation *op, bool isBody);

class GlobalNames {
public:
  explicit GlobalNames(SymbolTableCollection &symbols) : symbols(symbols) {}

  /// The names of the global that `user` loads or stores as a `type`, or null.
  /// Fails, with an error, if they do not fit that.
  FailureOr<DimsAttr> find(Operation *user, Type type);

  /// The names that an attribute gives `value`, or null: those of its op and
  /// of the global that it is loaded from, or those of its function.
  FailureOr<DimsAttr> getAttributeNames(Value value);

  /// Takes note of `op`, if it is a global with names.
  void declare(Operation *op);

  /// Fails, with an error, if `module` uses a declared global only in ways that
  /// never read its names.
  LogicalResult verifyAllRead(Operation *module);

private:
  SymbolTableCollection &symbols;
  DenseSet<Operation *> declared, read;
};

/// The spec `kind` among `attrs`, for a value of `type`. It is empty if there
/// is none; the verifier has refused a wrong one.
Spec readSpec(DictionaryAttr attrs, StringRef kind, Type type);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_DECLARATIONS_H
