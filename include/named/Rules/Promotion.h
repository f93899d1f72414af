// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The element types that ops take and give, and PyTorch's type promotion.

#ifndef NAMED_RULES_PROMOTION_H
#define NAMED_RULES_PROMOTION_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// What an op allows for the elements of an operand or result.
enum class ElementKind : uint8_t {
  // The *data* of an op share one element type, which is:
  /// any;
  Any,
  /// not i1;
  Number,
  /// a float;
  Float,
  /// not a float.
  Bits,

  /// i1.
  Bool,
  /// i64, to which other integers are cast.
  Indices,
  /// f64, to which anything is cast.
  F64,
  /// Any, since only the dimensions are used.
  ShapeOnly,
  /// No elements: the value is an `index`.
  Index,
};

/// How the element type of an op's data follows from its operands.
enum class Promotion : uint8_t {
  /// `getCommonType`; f32 in place of an integer if the op takes only floats.
  Common,
  /// As `Common`, but a number, or a tensor of rank 0 and another type, scales
  /// f16 and bf16 at the precision of f32.
  Scale,
  /// As `Common`, but integers and i1 become i64.
  Wide,
  /// That of the first operand.
  First,
  /// That of the first operand, which may not lose the kind of another: a float
  /// is not
  /// written into an integer, nor an integer into an i1.
  Into,
  /// They must agree already.
  Exact,
  /// The caller of the builder gives it.
  Given,
};

struct ElementRule {
  Promotion promotion;
  /// Of the tensor operands. With `isVariadic`, the last may repeat.
  ArrayRef<ElementKind> operands;
  bool isVariadic;
  /// With `hasOptionalResult`, the last may be left out.
  ArrayRef<ElementKind> results;
  bool hasOptionalResult;
};

/// The element type and the priority of an operand in promotion.
struct Promotable {
  /// An operand of lower weight promotes one of higher weight only across
  /// kinds, as from integer to float.
  enum Weight : uint8_t { Number, RankZero, Tensor };

  Type element;
  Weight weight = Tensor;
};

/// Whether `named` ops compute on `type`.
bool isElementType(Type type);

/// PyTorch's `result_type` of one or more operands. The default float is f32.
Type getCommonType(ArrayRef<Promotable> operands);

struct ElementTypes {
  /// What each tensor operand is cast to.
  SmallVector<Type, 4> operands;
  SmallVector<Type, 2> results;
  /// What the first result is then cast to, or null.
  Type narrowed;
};

/// `given` is the type of the data for `Promotion::Given`, and else null.
RuleOr<ElementTypes> applyElementRule(const ElementRule &rule,
                                      ArrayRef<Promotable> operands,
                                      Type given = nullptr);

} // namespace mlir::named

#endif // NAMED_RULES_PROMOTION_H
