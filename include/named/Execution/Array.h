// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The values that a host passes to compiled code and gets back.

#ifndef NAMED_EXECUTION_ARRAY_H
#define NAMED_EXECUTION_ARRAY_H

#include "named/Runtime/Library.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::named {
namespace runtime {
class Device;
} // namespace runtime

/// An element type, as NumPy and DLPack describe one. `index` is a signed
/// integer of 8 bytes, and a bool is a byte that holds 0 or 1.
struct DType {
  enum class Kind : uint8_t { Bool, Signed, Unsigned, Float, BFloat };
  Kind kind = Kind::Float;
  unsigned bytes = 4;

  bool operator==(DType other) const {
    return kind == other.kind && bytes == other.bytes;
  }
  bool operator!=(DType other) const { return !(*this == other); }

  /// As MLIR writes it: `i1`, `i32`, `ui8`, `f16`, `bf16`.
  std::string getName() const;
  /// The inverse of `getName`, for the types that compiled code can exchange.
  static std::optional<DType> fromName(llvm::StringRef name);
};

NamedDataType toDLPack(DType dtype);

/// Contiguous row-major elements that someone else owns, aligned as one is.
struct ArrayView {
  DType dtype;
  llvm::ArrayRef<int64_t> sizes;
  const void *data = nullptr;
  /// Whose memory holds the data; null for the host's.
  runtime::Device *device = nullptr;
};

/// Returns nothing if a size is negative or the product overflows.
std::optional<int64_t> countBytes(DType dtype, llvm::ArrayRef<int64_t> sizes);

/// Contiguous row-major elements in a buffer of the runtime.
class Array {
public:
  /// Takes ownership of `data`, which is on the host if `device` is null.
  Array(DType dtype, llvm::ArrayRef<int64_t> sizes, void *data,
        runtime::Device *device = nullptr)
      : dtype(dtype), sizes(sizes), data(static_cast<char *>(data), {device}) {}

  /// Leaves the elements uninitialised.
  static llvm::Expected<Array> allocate(DType dtype,
                                        llvm::ArrayRef<int64_t> sizes);

  /// Copies from the host to `device`, or if that is null, from a device to the
  /// host, in the order of the CUDA stream `stream`.
  static llvm::Expected<Array> transfer(const ArrayView &from,
                                        runtime::Device *device,
                                        void *stream = nullptr);

  DType getDType() const { return dtype; }
  llvm::ArrayRef<int64_t> getSizes() const { return sizes; }
  char *getData() const { return data.get(); }
  int64_t getNumBytes() const { return countBytes(dtype, sizes).value_or(0); }
  int64_t getNumElements() const { return getNumBytes() / dtype.bytes; }
  ArrayView getView() const {
    return {dtype, sizes, data.get(), data.get_deleter().device};
  }

  /// Leaves the data for the caller to release.
  char *takeData() { return data.release(); }

private:
  struct Release {
    void operator()(char *data) const;
    runtime::Device *device;
  };

  DType dtype;
  llvm::SmallVector<int64_t> sizes;
  std::unique_ptr<char, Release> data;
};

} // namespace mlir::named

#endif // NAMED_EXECUTION_ARRAY_H
