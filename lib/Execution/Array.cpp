// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Element types and owned arrays.

#include "named/Execution/Array.h"

#include "named/Runtime/Arguments.h"
#include "named/Runtime/CUDA/Device.h"
#include "named/Runtime/Memory.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir::named;

NamedDataType mlir::named::toDLPack(DType dtype) {
  // In the order of `DType::Kind`.
  constexpr uint8_t kCodes[] = {NAMED_BOOL, NAMED_INT, NAMED_UINT, NAMED_FLOAT,
                                NAMED_BFLOAT};
  return {kCodes[static_cast<size_t>(dtype.kind)],
          static_cast<uint8_t>(8 * dtype.bytes), 1};
}

std::string DType::getName() const { return runtime::getName(toDLPack(*this)); }

std::optional<DType> DType::fromName(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<DType>>(name)
      .Case("i1", DType{Kind::Bool, 1})
      .Cases({"i8", "si8"}, DType{Kind::Signed, 1})
      .Cases({"i16", "si16"}, DType{Kind::Signed, 2})
      .Cases({"i32", "si32"}, DType{Kind::Signed, 4})
      .Cases({"i64", "si64", "index"}, DType{Kind::Signed, 8})
      .Case("ui8", DType{Kind::Unsigned, 1})
      .Case("ui16", DType{Kind::Unsigned, 2})
      .Case("ui32", DType{Kind::Unsigned, 4})
      .Case("ui64", DType{Kind::Unsigned, 8})
      .Case("f16", DType{Kind::Float, 2})
      .Case("f32", DType{Kind::Float, 4})
      .Case("f64", DType{Kind::Float, 8})
      .Case("bf16", DType{Kind::BFloat, 2})
      .Default(std::nullopt);
}

std::optional<int64_t> mlir::named::countBytes(DType dtype,
                                               llvm::ArrayRef<int64_t> sizes) {
  return runtime::countBytes(dtype.bytes, sizes.data(), sizes.size());
}

llvm::Expected<Array> Array::allocate(DType dtype,
                                      llvm::ArrayRef<int64_t> sizes) {
  std::optional<int64_t> bytes = countBytes(dtype, sizes);
  if (!bytes)
    return llvm::createStringError(
        "failed allocation: the product of the sizes overflows");
  void *data = runtime::allocateArgument(*bytes);
  if (!data)
    return llvm::createStringError("failed allocation of " +
                                   llvm::Twine(*bytes) +
                                   " bytes: out of memory");
  return Array(dtype, sizes, data);
}

llvm::Expected<Array> Array::transfer(const ArrayView &from,
                                      runtime::Device *device, void *stream) {
  assert(!from.device != !device && "exactly one side is the host");
  llvm::Expected<Array> to =
      device ? Array(from.dtype, from.sizes, nullptr, device)
             : allocate(from.dtype, from.sizes);
  if (!to)
    return to;
  size_t bytes = to->getNumBytes();
  auto copy = [&](runtime::DeviceStream &on) {
    if (!device)
      return on.read(to->getData(), from.data, bytes);
    void *data = nullptr;
    if (runtime::Failure failure = on.allocate(bytes, data))
      return failure;
    to->data.reset(static_cast<char *>(data));
    return on.write(data, from.data, bytes);
  };
  if (runtime::Failure failure = runtime::DeviceStream::with(
          device ? *device : *from.device, stream, copy))
    return llvm::createStringError(llvm::Twine(*failure));
  return to;
}

void Array::Release::operator()(char *data) const {
  // A release fails only on a broken context, which the next call reports.
  if (device)
    device->release(data);
  else
    runtime::release(data);
}
