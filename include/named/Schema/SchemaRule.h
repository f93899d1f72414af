// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rule that an operator schema gives; see docs/checker/schemas.md.

#ifndef NAMED_SCHEMA_SCHEMARULE_H
#define NAMED_SCHEMA_SCHEMARULE_H

#include "named/Rules/Errors.h"
#include "named/Schema/Schema.h"

#include "llvm/ADT/StringMap.h"

#include <functional>

namespace mlir::named {

/// A tensor type in a schema, at the top of an argument or result or inside its
/// lists, optionals and tuples. A call has any number of tensors for each.
struct Slot {
  /// A written argument and the result that returns it have the same pattern
  /// and refinement, even if only one of them spells it out.
  SchemaType type;
  /// As in "argument 'x'".
  std::string title;
  /// What is declared, for a message that mentions the tensor.
  std::string note = {};
  /// The index of its argument or result.
  unsigned owner = 0;
  bool isOptional = false, isInList = false;
  /// The 2 of `Tensor[2]`.
  std::optional<int32_t> listSize = std::nullopt;
  bool isWritten = false;
  /// Whether it is written and not read, as `out` is.
  bool isOutput = false;
  /// Of a result: the slot of the written argument that it returns.
  std::optional<unsigned> target = std::nullopt;
};

/// One use of a schema.
struct SchemaCall {
  struct Value {
    /// Nothing for a value that the schema says nothing about.
    std::optional<unsigned> slot;
    /// Only a ranked tensor has names. `none` keeps the place of a tensor.
    Type type;
  };

  /// A result may have the slot of a written argument, and is then the value
  /// written.
  SmallVector<Value> operands, results;
  /// Finds the value of a `Dimname` argument, or null: a string, where "*"
  /// stands for None, or for a list an array of them.
  function_ref<Attribute(StringRef argument)> getAttribute;
  /// For messages: what declares the results' names and sizes.
  StringRef resultTitle = "its type";
};

class SchemaRule {
public:
  /// Checks that `schema`, which was parsed from `text`, makes sense. The error
  /// is a `SchemaError`.
  static llvm::Expected<SchemaRule> create(Schema schema, StringRef text);

  /// As in `my::add.out`.
  std::string getName() const;
  const Schema &getSchema() const { return schema; }

  /// In the order of the text: those of the arguments, then of the results.
  ArrayRef<Slot> getSlots() const { return slots; }
  ArrayRef<Slot> getArgumentSlots() const {
    return getSlots().take_front(numArgumentSlots);
  }
  ArrayRef<Slot> getResultSlots() const {
    return getSlots().drop_front(numArgumentSlots);
  }

  /// The `Dimname` argument, or list of them, that `$name` refers to, or null.
  const SchemaArgument *findDimname(StringRef name) const;

  /// The rule of `call`, which refers to this object. It lets a result have a
  /// name twice.
  std::function<RuleOr<Signature>(ArrayRef<Dims>)>
  bind(MLIRContext *context, const SchemaCall &call) const;

private:
  class Checker;

  Schema schema;
  std::vector<Slot> slots;
  unsigned numArgumentSlots = 0;
  llvm::StringMap<unsigned> argumentByName;
};

} // namespace mlir::named

#endif // NAMED_SCHEMA_SCHEMARULE_H
