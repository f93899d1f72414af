// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The names and sizes of a tensor's dimensions, independent of any IR.

#ifndef NAMED_RULES_DIMS_H
#define NAMED_RULES_DIMS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypeInterfaces.h"

#include <optional>
#include <string>

namespace mlir::named {

/// The most dimensions that a named tensor, or a tensor that a `named` op
/// touches, may have.
constexpr unsigned kMaxRank = 64;

/// How lists of names spell an unnamed dimension and "all the others".
constexpr llvm::StringLiteral kWildcard = "*";
constexpr llvm::StringLiteral kEllipsis = "...";

/// Whether `text` is an ASCII identifier.
bool isValidName(StringRef text);

/// One dimension. The name is null if it is unnamed.
struct Dim {
  StringAttr name;
  int64_t size = ShapedType::kDynamic;

  bool isDynamic() const { return ShapedType::isDynamic(size); }
};

/// A dimension as an op refers to it: by name or, if that is null, by position.
/// Negative positions count from the end.
struct DimRef {
  StringAttr name;
  int64_t position = 0;

  /// Reads a `StringAttr` or an `IntegerAttr`.
  static DimRef from(Attribute attr);
};

/// The dimensions of one tensor. A value that is not a ranked tensor has none.
class Dims : public SmallVector<Dim, 4> {
public:
  Dims() = default;
  explicit Dims(ArrayRef<Dim> dims) : SmallVector(dims) {}

  /// The position of the dimension called `name`; never an unnamed one.
  std::optional<unsigned> find(StringAttr name) const;
  std::optional<unsigned> resolve(DimRef ref) const;
  std::optional<unsigned> firstUnnamed() const;
  bool isFullyNamed() const { return !firstUnnamed(); }
  bool hasNames() const;

  /// The names, as in `[N, *]`.
  std::string str() const;
};

/// A dimension of one of an op's operands.
struct OperandDim {
  unsigned operand = 0;
  unsigned dim = 0;

  const Dim &in(ArrayRef<Dims> operands) const {
    return operands[operand][dim];
  }
  bool operator==(const OperandDim &other) const {
    return operand == other.operand && dim == other.dim;
  }
};

/// The product of `sizes`, which is dynamic if one of them is, or nothing if
/// the static ones other than 0 overflow.
std::optional<int64_t> multiplySizes(ArrayRef<int64_t> sizes);

} // namespace mlir::named

#endif // NAMED_RULES_DIMS_H
