// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A file is a magic string, a version, a Python dict literal and the elements.

#include "Npy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace llvm;
using namespace mlir::named;

constexpr StringLiteral kMagic = "\x93NUMPY";
constexpr char kNativeOrder = endianness::native == endianness::big ? '>' : '<';
/// NumPy's letter for each DLPack type code, and a space where it has none.
constexpr StringLiteral kKindLetters = "iuf V b";
constexpr size_t kMaxRank = 64;

namespace {

struct Header {
  std::optional<StringRef> descr;
  std::optional<bool> fortranOrder;
  std::optional<SmallVector<int64_t>> shape;
};

} // namespace

static bool consume(StringRef &text, StringRef token) {
  text = text.ltrim();
  return text.consume_front(token);
}

static std::optional<StringRef> parseString(StringRef &text) {
  for (StringRef quote : {"'", "\""}) {
    if (!consume(text, quote))
      continue;
    auto [value, rest] = text.split(quote);
    text = rest;
    return value;
  }
  return std::nullopt;
}

static Error malformedHeader() {
  return createStringError("the .npy header is malformed");
}

static Error shapeOverflows() {
  return createStringError("the shape in the .npy header overflows");
}

static Error parseShape(StringRef &text, SmallVectorImpl<int64_t> &shape) {
  if (!consume(text, "("))
    return malformedHeader();
  while (!consume(text, ")")) {
    if (text.empty() || !isDigit(text.front()))
      return malformedHeader();
    if (text.consumeInteger(10, shape.emplace_back()))
      return shapeOverflows();
    if (shape.size() > kMaxRank)
      return createStringError("the rank is over the limit of " +
                               Twine(kMaxRank));
    text.consume_front("L"); // Written under Python 2.
    if (!consume(text, ",") && !text.starts_with(")"))
      return malformedHeader();
  }
  return Error::success();
}

static Expected<Header> parseHeader(StringRef text) {
  Header header;
  if (!consume(text, "{"))
    return malformedHeader();
  while (!consume(text, "}")) {
    std::optional<StringRef> key = parseString(text);
    if (!consume(text, ":"))
      return malformedHeader();
    if (key == "descr") {
      if (consume(text, "["))
        return createStringError(
            "the array is structured; save one of its fields");
      header.descr = parseString(text);
    } else if (key == "fortran_order") {
      header.fortranOrder = consume(text, "True");
      if (!*header.fortranOrder && !consume(text, "False"))
        return malformedHeader();
    } else if (key == "shape") {
      if (Error error = parseShape(text, header.shape.emplace()))
        return error;
    } else {
      return malformedHeader();
    }
    if (!consume(text, ",") && !text.starts_with("}"))
      return malformedHeader();
  }
  if (!header.descr || !header.fortranOrder || !header.shape)
    return malformedHeader();
  return header;
}

static Expected<NamedDataType> parseDType(StringRef descr) {
  StringRef code = descr.drop_front(descr.find_first_of("<>|=") == 0);
  if (code.starts_with("O"))
    return createStringError("the array holds pickled Python objects, which "
                             "are never loaded; save it with a numeric dtype");
  size_t kind = code.empty() ? StringRef::npos : kKindLetters.find(code[0]);
  uint8_t bytes = 0;
  if (kind != StringRef::npos && to_integer(code.substr(1), bytes, 10) &&
      bytes <= 8) {
    NamedDataType dtype = {static_cast<uint8_t>(kind),
                           static_cast<uint8_t>(8 * bytes), 1};
    if (runtime::isSupported(dtype))
      return dtype;
  }
  std::string escaped;
  raw_string_ostream(escaped).write_escaped(descr.take_front(32));
  return createStringError("the dtype '" + escaped + "' is not supported");
}

/// Splits the header's text off the front of `bytes`.
static Expected<StringRef> takeHeader(StringRef &bytes) {
  if (bytes.starts_with("PK"))
    return createStringError("this is a zip archive such as .npz; save one "
                             "array with numpy.save");
  if (bytes.starts_with("\x80"))
    return createStringError(
        "this is a pickle, which is never loaded; save with numpy.save");
  if (!kMagic.starts_with(bytes.take_front(kMagic.size())))
    return createStringError("this is not a .npy file; save with numpy.save");
  constexpr size_t kLengthOffset = kMagic.size() + 2;
  if (bytes.size() >= kLengthOffset + sizeof(uint32_t)) {
    unsigned major = bytes.bytes_begin()[kMagic.size()];
    if (major < 1 || major > 3)
      return createStringError("version " + Twine(major) +
                               " of the .npy format is not supported");
    const char *field = bytes.data() + kLengthOffset;
    size_t length = major == 1 ? support::endian::read16le(field)
                               : support::endian::read32le(field);
    bytes = bytes.substr(kLengthOffset + (major == 1 ? 2 : 4));
    if (length <= bytes.size()) {
      StringRef header = bytes.take_front(length);
      bytes = bytes.substr(length);
      return header;
    }
  }
  return createStringError("the file is truncated in its header");
}

Expected<OwnedTensor> mlir::named::parseNpy(StringRef bytes) {
  Expected<StringRef> text = takeHeader(bytes);
  if (!text)
    return text.takeError();
  Expected<Header> header = parseHeader(*text);
  if (!header)
    return header.takeError();
  StringRef descr = *header->descr;
  Expected<NamedDataType> dtype = parseDType(descr);
  if (!dtype)
    return dtype.takeError();
  SmallVector<int64_t> &shape = *header->shape;
  NamedTensor stored = {const_cast<char *>(bytes.data()),
                        kHost,
                        static_cast<int32_t>(shape.size()),
                        *dtype,
                        shape.data(),
                        nullptr,
                        0};
  std::optional<int64_t> needed = runtime::countBytes(stored);
  if (!needed)
    return shapeOverflows();
  auto found = static_cast<int64_t>(bytes.size());
  if (found != *needed)
    return createStringError(formatv(
        "the file {0}: its shape needs {1} bytes of data, but it has {2}",
        found < *needed ? "is truncated" : "holds more than one array", *needed,
        found));

  OwnedTensor tensor;
  if (Error error = toError(runtime::allocateLike(stored, tensor)))
    return error;
  if (found == 0)
    return tensor;
  SmallVector<int64_t> strides(shape.size());
  if (*header->fortranOrder) {
    std::exclusive_scan(shape.begin(), shape.end(), strides.begin(), int64_t{1},
                        std::multiplies<>());
    stored.strides = strides.data();
  }
  char *begin = runtime::getData(tensor->dl_tensor);
  char *end = begin + found;
  runtime::gather(stored, begin);
  if (descr.starts_with(kNativeOrder == '<' ? '>' : '<'))
    for (char *element = begin; element != end; element += dtype->bits / 8)
      std::reverse(element, element + dtype->bits / 8);
  if (dtype->code == NAMED_BOOL)
    std::replace_if(begin, end, [](char byte) { return byte != 0; }, 1);
  return tensor;
}

void mlir::named::writeNpy(raw_ostream &stream, const NamedTensor &tensor) {
  std::string header;
  raw_string_ostream text(header);
  text << "{'descr': '" << (tensor.dtype.bits == 8 ? '|' : kNativeOrder)
       << kKindLetters[tensor.dtype.code] << tensor.dtype.bits / 8
       << "', 'fortran_order': False, 'shape': (";
  interleaveComma(getSizes(tensor), text);
  text << (tensor.ndim == 1 ? "," : "") << "), }";
  // The data starts at a multiple of 64 bytes.
  constexpr size_t kPrefixBytes = kMagic.size() + 4;
  header.resize(alignTo(kPrefixBytes + header.size() + 1, 64) - kPrefixBytes,
                ' ');
  header.back() = '\n';
  stream << kMagic << '\1' << '\0';
  support::endian::write<uint16_t>(stream, header.size(), endianness::little);
  stream << header;
  stream.write(runtime::getData(tensor), *runtime::countBytes(tensor));
}
