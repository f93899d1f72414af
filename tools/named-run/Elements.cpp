// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Conversions between elements and numbers, and NumPy's layout of text.

#include "Elements.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <charconv>
#include <random>

using namespace llvm;
using namespace mlir::named;

/// NumPy's defaults.
constexpr int64_t kElisionThreshold = 1000;
constexpr int64_t kEdgeItems = 3;
constexpr size_t kLineWidth = 75;
/// Many short dims defeat elision by edges.
constexpr size_t kMaxPrinted = 2000;

static int64_t countElements(const NamedTensor &tensor) {
  return *runtime::countBytes(tensor) / (tensor.dtype.bits / 8);
}

static APInt roundToBits(double value, NamedDataType dtype) {
  if (dtype.bits == 32)
    return APInt::floatToBits(static_cast<float>(value));
  APFloat rounded(value);
  bool inexact = false;
  rounded.convert(*findSemantics(dtype), APFloat::rmNearestTiesToEven,
                  &inexact);
  return rounded.bitcastToAPInt();
}

void mlir::named::fillRandomly(const NamedTensor &tensor, uint64_t seed) {
  std::mt19937_64 generator(seed);
  NamedDataType dtype = tensor.dtype;
  auto *data = static_cast<uint8_t *>(tensor.data);
  for (int64_t i = 0, count = countElements(tensor); i < count; ++i) {
    uint64_t random = generator() >> 11;
    APInt bits =
        findSemantics(dtype)
            ? roundToBits(static_cast<double>(random) * 0x1p-52 - 1, dtype)
            : APInt(dtype.bits,
                    dtype.code == NAMED_BOOL ? random % 2 : 1 + random % 9);
    StoreIntToMemory(bits, data + i * (dtype.bits / 8), dtype.bits / 8);
  }
}

static std::string formatFloat(const APInt &bits, NamedDataType dtype) {
  double value = APFloat(*findSemantics(dtype), bits).convertToDouble();
  if (std::isnan(value))
    return "nan";
  std::array<char, 32> buffer{};
  char *begin = buffer.data();
  char *end = begin + buffer.size();
  // The shortest decimal that rounds to `bits`.
  double shortest = value;
  for (int digits = 1; digits <= 17; ++digits) {
    auto written =
        std::to_chars(begin, end, value, std::chars_format::general, digits);
    std::from_chars(begin, written.ptr, shortest);
    if (roundToBits(shortest, dtype) == bits)
      break;
  }
  double magnitude = std::fabs(shortest);
  bool fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
  std::string text(begin, std::to_chars(begin, end, shortest,
                                        fixed ? std::chars_format::fixed
                                              : std::chars_format::scientific)
                              .ptr);
  return fixed && text.find('.') == std::string::npos ? text + ".0" : text;
}

static std::string formatElement(const NamedTensor &tensor, int64_t index) {
  NamedDataType dtype = tensor.dtype;
  APInt bits(dtype.bits, 0);
  LoadIntFromMemory(bits,
                    static_cast<const uint8_t *>(tensor.data) +
                        index * (dtype.bits / 8),
                    dtype.bits / 8);
  if (dtype.code == NAMED_BOOL)
    return bits.isZero() ? "False" : "True";
  if (findSemantics(dtype))
    return formatFloat(bits, dtype);
  return toString(bits, 10, dtype.code == NAMED_INT);
}

namespace {

class Printer {
public:
  /// Pads elements to `width`.
  Printer(raw_ostream &stream, const NamedTensor &tensor, size_t width)
      : stream(stream), tensor(tensor), sizes(getSizes(tensor)), width(width) {}

  /// Returns the width of the widest element.
  size_t print() {
    printFrom(0, 0);
    return width;
  }

private:
  void printFrom(size_t dim, int64_t offset) {
    if (dim == sizes.size()) {
      std::string text = formatElement(tensor, offset);
      width = std::max(width, text.size());
      stream.indent(width - text.size()) << text;
      ++printed;
      return;
    }
    int64_t size = sizes[dim];
    bool elide =
        countElements(tensor) > kElisionThreshold && size > 2 * kEdgeItems;
    stream << '[';
    for (int64_t i = 0; i < size; ++i) {
      if (i > 0)
        separate(dim, !elide && i % countPerLine() == 0);
      if (printed >= kMaxPrinted) {
        stream << "...";
        break;
      }
      if (elide && i == kEdgeItems) {
        stream << "...";
        i = size - kEdgeItems - 1;
        continue;
      }
      printFrom(dim + 1, offset * size + i);
    }
    stream << ']';
  }

  int64_t countPerLine() const {
    size_t room = kLineWidth - std::min(kLineWidth, 2 * sizes.size());
    return std::max<int64_t>(1, static_cast<int64_t>((room + 1) / (width + 1)));
  }

  void separate(size_t dim, bool isLineFull) {
    size_t newlines = std::max<size_t>(sizes.size() - 1 - dim, isLineFull);
    stream << std::string(newlines, '\n');
    stream.indent(newlines ? dim + 1 : 1);
  }

  raw_ostream &stream;
  const NamedTensor &tensor;
  ArrayRef<int64_t> sizes;
  size_t width;
  size_t printed = 0;
};

} // namespace

void mlir::named::printElements(raw_ostream &stream,
                                const NamedTensor &tensor) {
  if (countElements(tensor) == 0)
    stream << "[]";
  else
    Printer(stream, tensor, Printer(nulls(), tensor, 0).print()).print();
  stream << '\n';
}
