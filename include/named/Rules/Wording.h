// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How messages spell ops, operands, types and names: as in MLIR or in Python.

#ifndef NAMED_RULES_WORDING_H
#define NAMED_RULES_WORDING_H

#include "named/Rules/Errors.h"

#include "mlir/IR/Location.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::named {

/// On a module: what it was exported from, "pytorch" or "jax".
constexpr StringLiteral kFrameworkAttrName = "named.framework";

/// The terms for messages about one op, in the language that it was written in.
///
/// That is MLIR, unless the op's location is fused with a dictionary that has
/// the key `python`. The dictionary may also say what the user calls the op:
///
///   {python, op = "named.conv", title = "conv2d()", operands = ["the input"]}
///
/// Since the location carries this, it holds in every pass and at run time.
class Wording {
public:
  /// MLIR's terms, for no particular op.
  Wording() = default;
  Wording(Location loc, StringRef opName);
  /// The same, or the terms of the framework that the op's module names.
  explicit Wording(Operation *op);

  enum class Framework : uint8_t { None, PyTorch, JAX };
  Framework getFramework() const { return framework; }
  /// The one of these texts that is for the framework.
  std::string choose(const Twine &none, const Twine &pytorch,
                     const Twine &jax) const;
  /// The op as a noun: "'named.sum'" or "sum()".
  std::string noun() const;

  /// What a message starts with: "'named.sum' op" or "sum()".
  std::string subject() const;
  /// What must come between the subject and a whole clause.
  StringRef beforeClause() const { return isPython ? "finds that " : ""; }
  /// "operand #1" or "the right operand", unless `roles` has a title for it.
  std::string operand(unsigned index, const Roles *roles = nullptr) const;
  /// Another op: "'named.rename'" or "rename()".
  std::string op(StringRef mnemonic) const;
  /// Another op with its names: "'named.rename [N, *]'" or ".rename('N',
  /// None)".
  std::string call(StringRef mnemonic, const Dims &names) const;
  /// "[N, *]" or "('N', None)".
  std::string names(const Dims &dims) const;
  /// "[N = 2, * = ?]" or "(N=2, ?)".
  std::string shape(const Dims &dims) const;
  /// An element type: "f32" or "float32".
  std::string type(Type element) const;
  /// "'C' at position 1 of operand #0 [N, C]".
  std::string dim(OperandDim dim, ArrayRef<Dims> operands,
                  const Roles *roles) const;

  /// `text`, with each placeholder of `term` spelled out.
  std::string expand(StringRef text) const;

  /// `named::explain`, in these terms.
  Explanation explain(const RuleError &error, ArrayRef<Dims> operands,
                      Rule rule) const;

  static Wording python() { return Wording(true); }

private:
  explicit Wording(bool isPython) : isPython(isPython) {}

  bool isPython = false;
  Framework framework = Framework::None;
  std::string opName;
  StringAttr title;
  ArrayAttr operandTitles;
};

/// Placeholders for the free text of a rule's error, since a rule does not know
/// who reads it. They expand as the methods of `Wording` with their names.
namespace term {
std::string operand(unsigned index);
std::string op(StringRef mnemonic);
std::string names(const Dims &dims);
std::string type(Type element);
/// One text for each language.
std::string either(StringRef mlir, StringRef python);
} // namespace term

} // namespace mlir::named

#endif // NAMED_RULES_WORDING_H
