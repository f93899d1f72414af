// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Attributes.h"

#include "named/Rules/Dims.h"

#include "mlir/IR/Dialect.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::hlo;

std::optional<Integers> hlo::getIntegers(Operation *op, StringRef name) {
  Attribute attr = op->getAttr(name);
  if (auto array = dyn_cast_if_present<DenseI64ArrayAttr>(attr))
    return Integers(array.asArrayRef());
  // A splat can be of any length. Padding has two numbers for a dimension.
  if (auto dense = dyn_cast_if_present<DenseIntElementsAttr>(attr);
      dense && dense.getElementType().isSignlessInteger(64) &&
      uint64_t(dense.getNumElements()) <= 2 * kMaxRank)
    return llvm::to_vector<4>(dense.getValues<int64_t>());
  return std::nullopt;
}

std::optional<Integers> hlo::getIntegers(Operation *op, StringRef name,
                                         unsigned count, int64_t fallback) {
  if (!op->getAttr(name))
    return Integers(count, fallback);
  std::optional<Integers> list = getIntegers(op, name);
  return list && list->size() == count ? list : std::nullopt;
}

std::optional<int64_t> hlo::getInteger(Attribute attr) {
  auto integer = dyn_cast_if_present<IntegerAttr>(attr);
  if (!integer || !integer.getType().isSignlessInteger(64))
    return std::nullopt;
  return integer.getInt();
}

std::optional<unsigned> hlo::getDim(Attribute attr, unsigned rank) {
  std::optional<int64_t> dim = getInteger(attr);
  if (!dim || *dim < 0 || *dim >= rank)
    return std::nullopt;
  return *dim;
}

bool hlo::areDims(ArrayRef<int64_t> dims, unsigned rank) {
  llvm::SmallBitVector seen(rank);
  for (int64_t dim : dims) {
    if (dim < 0 || dim >= rank || seen[dim])
      return false;
    seen.set(dim);
  }
  return true;
}

Integers hlo::getOtherDims(unsigned rank, ArrayRef<int64_t> first,
                           ArrayRef<int64_t> second) {
  Integers others;
  for (int64_t dim : llvm::seq<int64_t>(rank))
    if (!llvm::is_contained(first, dim) && !llvm::is_contained(second, dim))
      others.push_back(dim);
  return others;
}

AttributeScanner::AttributeScanner(Attribute attr) {
  if (auto opaque = dyn_cast_if_present<OpaqueAttr>(attr)) {
    rest = opaque.getAttrData();
  } else if (attr && attr.getDialect().getNamespace() != "builtin") {
    // It prints as `#dialect.data` or `#dialect<data>`.
    llvm::raw_string_ostream(printed) << attr;
    rest =
        StringRef(printed).substr(attr.getDialect().getNamespace().size() + 2);
  }
}

bool AttributeScanner::take(StringRef token) {
  rest = rest.ltrim();
  return rest.consume_front(token);
}

StringRef AttributeScanner::takeWord() {
  rest = rest.ltrim();
  StringRef word =
      rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  rest = rest.drop_front(word.size());
  return word;
}

bool AttributeScanner::takeList(function_ref<bool(StringRef)> takeEntry) {
  if (!take("["))
    return false;
  for (; !take("]"); take(","))
    if (StringRef word = takeWord(); word.empty() || !takeEntry(word))
      return false;
  return true;
}

bool hlo::readFields(Attribute attr, StringRef kind,
                     ArrayRef<std::pair<StringRef, Integers *>> fields) {
  AttributeScanner scanner(attr);
  if (scanner.takeWord() != kind || !scanner.take("<"))
    return false;
  for (; !scanner.take(">"); scanner.take(",")) {
    StringRef key = scanner.takeWord();
    const auto *field = llvm::find_if(
        fields, [&](const auto &field) { return field.first == key; });
    if (field == fields.end() || !scanner.take("="))
      return false;
    auto append = [&](StringRef word) {
      return field->second->size() < kMaxRank &&
             llvm::to_integer(word, field->second->emplace_back(), 10);
    };
    StringRef scalar = scanner.takeWord();
    if (scalar.empty() ? !scanner.takeList(append) : !append(scalar))
      return false;
  }
  return true;
}
