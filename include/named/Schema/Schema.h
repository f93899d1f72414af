// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// PyTorch's operator schemas, with name patterns: parsing and printing.
//
// docs/checker/schemas.md has the grammar. Each `offset` counts bytes from the
// start of the text that was parsed.

#ifndef NAMED_SCHEMA_SCHEMA_H
#define NAMED_SCHEMA_SCHEMA_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::named {

/// The most types that may lie inside one another: `int[][]?` has four.
constexpr unsigned kMaxSchemaNesting = 100;
/// The longest list that one number may fill, as in `int[2] stride=1`.
constexpr unsigned kMaxSchemaRepeats = 1024;

/// An alias annotation: `(a)`, `(a! -> a|b)`, `(*)` or `!`.
struct SchemaAlias {
  /// Sorted, without repeats. `*` is the wildcard. A bare `!` is alone in a
  /// fresh set, `$0`, `$1`, ..., and in none afterwards.
  std::vector<std::string> before, after;
  bool isWrite = false;
  /// As it is printed, with the sets in the order that they were written in.
  std::string text = {};
};

/// One entry of a name pattern.
struct PatternDim {
  enum Kind : uint8_t {
    /// `N`
    Literal,
    /// `$t`: a variable, or a reference to the `Dimname` argument `t`.
    Variable,
    /// `*`: any one dimension.
    Any,
    /// `...`, which a pattern has at most once.
    Ellipsis,
  };

  Kind kind = Any;
  /// Without the `$`. No literal, and no variable, is in a pattern twice.
  std::string name = {};
  size_t offset = 0;

  void print(raw_ostream &os) const;
};

/// One size of a refined tensor.
struct RefinedSize {
  enum Kind : uint8_t {
    /// `10`
    Static,
    /// `*`
    Unknown,
    /// `SS(-2)`, whose value is -2. Equal symbols are equal sizes.
    Symbol,
  };

  Kind kind = Unknown;
  int64_t value = 0;
  size_t offset = 0;
};

/// What `Float(10, *, strides=[4, 1], requires_grad=0, device=cuda:1)` says.
struct TensorRefinement {
  /// PyTorch's name of the element type: `Float`, `Long`, `BFloat16`, ...
  std::string dtype;
  /// One for each dimension. A pattern on the same tensor fits this rank.
  std::vector<RefinedSize> sizes = {};
  /// One for each dimension.
  std::optional<std::vector<int64_t>> strides = std::nullopt;
  std::optional<bool> requiresGrad = std::nullopt;
  /// `cpu`, `cuda`, `cuda:1`, ...; empty if not given.
  std::string device = {};
};

struct SchemaType {
  enum Kind : uint8_t {
    /// `Tensor`, or a refined tensor.
    Tensor,
    /// `name` is `int`, `SymInt`, `Scalar`, `Dimname`, ..., as written.
    Base,
    /// `name` starts in lower case: `t`, `tVal`.
    Variable,
    /// `name` is `__torch__.torch.classes.NAMESPACE.CLASS`.
    Class,
    // These have one element.
    List,
    Optional,
    Future,
    Await,
    RRef,
    /// The elements are the key and the value.
    Dict,
    // These have any number, and a union at least two.
    Tuple,
    Union,
  };

  Kind kind = Tensor;
  std::string name = {};
  std::vector<SchemaType> elements = {};
  /// The 2 of the list `int[2]`. Only an argument's or result's own type, or
  /// the one right under its `?`, has a size.
  std::optional<int32_t> size = std::nullopt;
  /// As written on this very type: in `Tensor(a!)[]`, on the tensor.
  std::optional<SchemaAlias> alias = std::nullopt;
  /// A tensor's `<...>`. Empty for `Tensor<>`, which has rank 0.
  std::optional<std::vector<PatternDim>> pattern = std::nullopt;
  std::optional<TensorRefinement> refinement = std::nullopt;
  size_t offset = 0;

  bool isBase(StringRef base) const { return kind == Base && name == base; }
  /// The type under any `?`.
  const SchemaType &getRequired() const;

  void print(raw_ostream &os) const;
  std::string str() const;
};

/// A default, with the value that PyTorch gives it. As there, it need not be of
/// its argument's type: `float? p=1` is an `Int`.
struct SchemaValue {
  enum Kind : uint8_t {
    None,
    /// `integer` is 0 or 1.
    Bool,
    /// `integer`. If it was written as a word (`Mean`, `long`), `text` is that.
    Int,
    /// `real`
    Float,
    /// `real` times the imaginary unit.
    Imaginary,
    /// `text`, with its escapes resolved.
    String,
    /// `text`: `cpu`, `cuda:1`, ...
    Device,
    /// `elements`. `int[2] stride=1` has two.
    List,
  };

  Kind kind = None;
  int64_t integer = 0;
  double real = 0;
  std::string text = {};
  std::vector<SchemaValue> elements = {};
  size_t offset = 0;
  /// Whether a list was written as the one value that fills it.
  bool isRepeated = false;

  void print(raw_ostream &os) const;
};

/// An argument or a result.
struct SchemaArgument {
  SchemaType type;
  /// Empty for a result without one. Parsing lets names repeat.
  std::string name = {};
  std::optional<SchemaValue> defaultValue = std::nullopt;
  bool isKeywordOnly = false;
  /// Of the name or, without one, of the type.
  size_t offset = 0;

  /// The 2 of `int[2]` and of `int[2]?`.
  std::optional<int32_t> getListSize() const;
  /// The annotation that PyTorch gives the whole argument. A list without its
  /// own is in no set, and is written if its elements are.
  std::optional<SchemaAlias> getAlias() const;
  bool isWritten() const;
};

struct Schema {
  /// With its namespace, if it has one: `aten::add`.
  std::string name;
  std::string overload = {};
  std::vector<SchemaArgument> arguments = {}, returns = {};
  /// Whether the arguments, or the results, end in `...`.
  bool isVararg = false, isVarret = false;
  size_t offset = 0;

  /// Prints one line that parses to the same schema.
  void print(raw_ostream &os) const;
  std::string str() const;
};

/// A mistake at one place in a schema's text.
class SchemaError : public llvm::ErrorInfo<SchemaError> {
public:
  /// `text` is what `offset` counts in, and need not outlive the error.
  SchemaError(StringRef text, size_t offset, std::string problem,
              std::string suggestion = {});

  /// Prints the place, the problem and the suggestion, then the line with a
  /// caret.
  void log(raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override;

  static char ID; // NOLINT(readability-identifier-naming)

  size_t offset;
  /// From 1. Columns count characters.
  size_t line = 1, column = 1;
  std::string problem;
  /// What to do about it; may be empty.
  std::string suggestion;

private:
  bool hasManyLines = false;
  /// The text around the mistake, and a line with a caret.
  std::string excerpt;
};

/// Parses exactly one schema. The error is a `SchemaError`.
llvm::Expected<Schema> parseSchema(StringRef text);

/// Parses a file of schemas, up to its first mistake. Each starts on a new line
/// and may take several; `#` starts a comment. Takes a byte-order mark and
/// CRLF.
llvm::Expected<std::vector<Schema>> parseSchemas(StringRef text);

} // namespace mlir::named

#endif // NAMED_SCHEMA_SCHEMA_H
