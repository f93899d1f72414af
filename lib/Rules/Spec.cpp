// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Spec.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using llvm::Error;
using llvm::formatv;

constexpr int64_t kDynamic = ShapedType::kDynamic;
constexpr StringLiteral kSpaces = " \t\r\n,", kAny = "_";

template <typename... Values>
static Error fail(const char *format, Values... values) {
  return llvm::createStringError(formatv(format, values...).str());
}

/// Reads `name`, `*`, `name=2`, `*=2` or `2` from the front of `text`.
static llvm::Expected<SpecFactor> takeFactor(StringRef &text) {
  StringRef word = text.take_front(text.find_first_of(" \t\r\n,()", 1));
  text = text.drop_front(word.size()).ltrim(kSpaces);
  auto [name, size] = word.split('=');
  if (!word.contains('=') && llvm::isDigit(word.front()))
    size = std::exchange(name, kWildcard);
  SpecFactor factor{name == kWildcard || name == kAny ? "" : name};
  if ((name != kWildcard && !isValidName(name)) ||
      (name != word &&
       (!llvm::to_integer(size, factor.size, 10) || factor.size < 0)))
    return fail("has '{0}', where a name (an ASCII identifier), 'name=size' or "
                "'*' should be",
                word);
  return factor;
}

static llvm::Expected<SpecDim> takeDim(StringRef &text) {
  bool isGroup = text.consume_front("(");
  StringRef start = text = text.ltrim(kSpaces);
  SpecDim dim;
  while (isGroup ? !text.consume_front(")") : dim.empty()) {
    if (text.empty())
      return fail("has a '(' that is not closed");
    llvm::Expected<SpecFactor> factor = takeFactor(text);
    if (!factor)
      return factor.takeError();
    dim.push_back(*factor);
  }
  if (dim.empty())
    dim.push_back({"", 1});
  else if (!isGroup && start.drop_back(text.size()).rtrim(kSpaces) == kAny)
    dim.clear();
  return dim;
}

static std::string print(const SpecDim &dim, bool withSizes) {
  auto words = llvm::map_range(dim, [&](const SpecFactor &factor) {
    std::string word(factor.name.empty() ? kWildcard : factor.name);
    if (withSizes && factor.size != kDynamic)
      word += "=" + std::to_string(factor.size);
    return word;
  });
  std::string text = llvm::join(words, " ");
  return dim.empty() ? kAny.str() : dim.size() > 1 ? "(" + text + ")" : text;
}

static Error fit(SpecDim &dim, size_t position, int64_t size,
                 function_ref<std::optional<int64_t>(StringRef)> findSize) {
  auto isOpen = [](const SpecFactor &factor) {
    return factor.size == kDynamic;
  };
  for (SpecFactor &factor : dim)
    if (findSize && isOpen(factor) && llvm::count_if(dim, isOpen) > 1)
      factor.size = findSize(factor.name).value_or(kDynamic);
  if (dim.empty() || size == kDynamic)
    return Error::success();
  if (llvm::count_if(dim, isOpen) > 1)
    return fail("leaves several sizes of {0} open; write them as in "
                "'(group=2 copy)'",
                print(dim, true));
  SmallVector<int64_t> given;
  for (const SpecFactor &factor : dim)
    given.push_back(isOpen(factor) ? 1 : factor.size);
  int64_t known = multiplySizes(given).value_or(0);
  SpecFactor *open = llvm::find_if(dim, isOpen);
  if (open == dim.end() ? known != size : known == 0 || size % known != 0)
    return fail("has {0}, which does not {1} the size {2} of dimension {3}",
                print(dim, true), open == dim.end() ? "make" : "divide", size,
                position);
  if (open != dim.end())
    open->size = size / known;
  return Error::success();
}

llvm::Expected<Spec>
named::parseSpec(StringRef text, ArrayRef<int64_t> shape,
                 function_ref<std::optional<int64_t>(StringRef)> findSize) {
  Spec spec;
  std::optional<size_t> rest;
  for (text = text.ltrim(kSpaces); !text.empty(); text = text.ltrim(kSpaces)) {
    if (text.consume_front(kEllipsis)) {
      if (std::exchange(rest, spec.size()))
        return fail("has '...' twice");
      continue;
    }
    llvm::Expected<SpecDim> dim = takeDim(text);
    if (!dim)
      return dim.takeError();
    if (dim->size() > kMaxSpecFactors)
      return fail("has a group of over {0} factors", kMaxSpecFactors);
    spec.push_back(*dim);
  }
  if (rest ? spec.size() > shape.size() : spec.size() != shape.size())
    return fail("has {0}{1} dimension{2}, but the tensor has rank {3}",
                rest ? "at least " : "", spec.size(),
                spec.size() == 1 ? "" : "s", shape.size());
  spec.insert(spec.begin() + rest.value_or(0), shape.size() - spec.size(),
              SpecDim());
  for (auto [position, dim] : llvm::enumerate(spec))
    if (Error error = fit(dim, position, shape[position], findSize))
      return std::move(error);
  return spec;
}

std::string named::printSpec(const Spec &spec) {
  return llvm::join(
      llvm::map_range(
          spec, [](const SpecDim &dim) { return print(dim, dim.size() > 1); }),
      " ");
}
