// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Dims.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::named;

bool named::isValidName(StringRef text) {
  return !text.empty() && !llvm::isDigit(text.front()) &&
         llvm::all_of(text,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

static std::optional<unsigned> positionOf(const Dims &dims, StringAttr name) {
  for (auto [position, dim] : llvm::enumerate(dims))
    if (dim.name == name)
      return position;
  return std::nullopt;
}

std::optional<unsigned> Dims::find(StringAttr name) const {
  return name ? positionOf(*this, name) : std::nullopt;
}

std::optional<unsigned> Dims::resolve(DimRef ref) const {
  if (ref.name)
    return find(ref.name);
  auto rank = int64_t(size());
  if (ref.position < -rank || ref.position >= rank)
    return std::nullopt;
  return ref.position < 0 ? ref.position + rank : ref.position;
}

std::optional<unsigned> Dims::firstUnnamed() const {
  return positionOf(*this, StringAttr());
}

bool Dims::hasNames() const {
  return llvm::any_of(*this, [](const Dim &dim) { return dim.name; });
}

std::string Dims::str() const {
  auto names = llvm::map_range(*this, [](const Dim &dim) -> StringRef {
    return dim.name ? dim.name.getValue() : StringRef(kWildcard);
  });
  return "[" + llvm::join(names, ", ") + "]";
}

DimRef DimRef::from(Attribute attr) {
  if (auto name = dyn_cast<StringAttr>(attr))
    return {name};
  return {StringAttr(), cast<IntegerAttr>(attr).getInt()};
}

std::optional<int64_t> named::multiplySizes(ArrayRef<int64_t> sizes) {
  // Strides leave the zeros out, so a zero does not excuse an overflow.
  int64_t product = 1;
  for (int64_t size : sizes)
    if (size > 0 && llvm::MulOverflow(product, size, product))
      return std::nullopt;
  if (llvm::is_contained(sizes, ShapedType::kDynamic))
    return ShapedType::kDynamic;
  return llvm::is_contained(sizes, 0) ? 0 : product;
}
