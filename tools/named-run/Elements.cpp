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
using Kind = DType::Kind;

/// NumPy's defaults.
constexpr int64_t kElisionThreshold = 1000;
constexpr int64_t kEdgeItems = 3;
constexpr size_t kLineWidth = 75;
/// Many short dims defeat elision by edges.
constexpr size_t kMaxPrinted = 2000;

static bool isFloat(DType dtype) {
  return dtype.kind == Kind::Float || dtype.kind == Kind::BFloat;
}

static const fltSemantics &getSemantics(DType dtype) {
  if (dtype.kind == Kind::BFloat)
    return APFloat::BFloat();
  if (dtype.bytes == 2)
    return APFloat::IEEEhalf();
  return dtype.bytes == 4 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

static APInt roundToBits(double value, DType dtype) {
  if (dtype.bytes == 4)
    return APInt::floatToBits(static_cast<float>(value));
  APFloat rounded(value);
  bool inexact = false;
  rounded.convert(getSemantics(dtype), APFloat::rmNearestTiesToEven, &inexact);
  return rounded.bitcastToAPInt();
}

void mlir::named::fillRandomly(const Array &array, uint64_t seed) {
  std::mt19937_64 generator(seed);
  DType dtype = array.getDType();
  auto *data = reinterpret_cast<uint8_t *>(array.getData());
  for (int64_t i = 0, count = array.getNumElements(); i < count; ++i) {
    uint64_t random = generator() >> 11;
    APInt bits =
        isFloat(dtype)
            ? roundToBits(static_cast<double>(random) * 0x1p-52 - 1, dtype)
            : APInt(8 * dtype.bytes,
                    dtype.kind == Kind::Bool ? random % 2 : 1 + random % 9);
    StoreIntToMemory(bits, data + i * dtype.bytes, dtype.bytes);
  }
}

static std::string formatFloat(const APInt &bits, DType dtype) {
  double value = APFloat(getSemantics(dtype), bits).convertToDouble();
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

static std::string formatElement(const Array &array, int64_t index) {
  DType dtype = array.getDType();
  APInt bits(8 * dtype.bytes, 0);
  LoadIntFromMemory(bits,
                    reinterpret_cast<const uint8_t *>(array.getData()) +
                        index * dtype.bytes,
                    dtype.bytes);
  if (dtype.kind == Kind::Bool)
    return bits.isZero() ? "False" : "True";
  if (isFloat(dtype))
    return formatFloat(bits, dtype);
  return toString(bits, 10, dtype.kind == Kind::Signed);
}

namespace {

class Printer {
public:
  /// Pads elements to `width`.
  Printer(raw_ostream &stream, const Array &array, size_t width)
      : stream(stream), array(array), sizes(array.getSizes()), width(width) {}

  /// Returns the width of the widest element.
  size_t print() {
    printFrom(0, 0);
    return width;
  }

private:
  void printFrom(size_t dim, int64_t offset) {
    if (dim == sizes.size()) {
      std::string text = formatElement(array, offset);
      width = std::max(width, text.size());
      stream.indent(width - text.size()) << text;
      ++printed;
      return;
    }
    int64_t size = sizes[dim];
    bool elide =
        array.getNumElements() > kElisionThreshold && size > 2 * kEdgeItems;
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
  const Array &array;
  ArrayRef<int64_t> sizes;
  size_t width;
  size_t printed = 0;
};

} // namespace

void mlir::named::printElements(raw_ostream &stream, const Array &array) {
  if (array.getNumElements() == 0)
    stream << "[]";
  else
    Printer(stream, array, Printer(nulls(), array, 0).print()).print();
  stream << '\n';
}
