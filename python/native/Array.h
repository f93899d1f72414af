// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The class `Array`: strided memory, and what keeps it alive.

#ifndef NAMED_PYTHON_NATIVE_ARRAY_H
#define NAMED_PYTHON_NATIVE_ARRAY_H

#include "Calls.h"
#include "named-c/Tensor.h"

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

namespace mlir::named::python {

constexpr NamedDevice kHost = {NAMED_DEVICE_CPU, 0};

/// Holds a DLPack tensor. It needs no GIL, so any thread may drop it.
class Memory {
public:
  /// Calls a deleter.
  struct Release {
    void (*function)(void *tensor);
    void *tensor;
  };

  Memory(Release release, NamedDevice device, uintptr_t begin, uintptr_t end)
      : device(device), begin(begin), end(end), release(release) {}
  ~Memory();

  const NamedDevice device;
  /// Of the bytes that views may reach.
  const uintptr_t begin, end;
  /// Whether another library may write or free it with no regard for the work
  /// that we have queued on its device. Each use then ends with a wait.
  std::atomic<bool> isShared = false;
  /// Whether work on another stream may still use it when it is dropped.
  std::atomic<bool> isOnOtherStream = false;
  /// Whether another library has it, and may write it without our counting.
  std::atomic<bool> isExposed = false;
  std::atomic<uint64_t> writes = 0;

private:
  const Release release;
};

class Array {
public:
  /// Takes over a tensor that the C API has made.
  explicit Array(NamedManagedTensor *managed);

  /// Takes over a tensor of another library, unless it throws.
  Array(const NamedTensor &tensor, Memory::Release release, bool isWritable);

  /// Valid as long as this.
  NamedTensor getTensor() const;
  NamedDevice getDevice() const { return memory->device; }
  Memory &getMemory() const { return *memory; }
  bool isWritable() const { return writable; }

  Array view(std::vector<int64_t> shape, const std::vector<int64_t> &strides,
             int64_t offset) const;
  Array copy(NamedDevice device) const;
  void assign(const Array &source) const;

  /// A hash of the sizes and values. Unless `isExact`, it may be the number
  /// that `setDigest` has given.
  int64_t getDigest(bool isExact);
  void setDigest(int64_t value) { digest = {value, memory->writes, false}; }

  /// To be called after queuing work that uses it.
  void finishUse() const {
    if (memory->isShared)
      checkWithoutGIL(namedDeviceWait, getDevice(), /*everyStream=*/false);
  }

private:
  struct Digest {
    int64_t value;
    /// Those of the memory at the time.
    uint64_t writes;
    bool isExact;
  };

  std::optional<Digest> digest;
  std::shared_ptr<Memory> memory;
  /// The first element; null if there is none.
  char *data;
  NamedDataType dtype;
  /// The sizes, then the strides.
  std::vector<int64_t> dims;
  bool writable;
};

template <typename Managed>
Memory::Release releaseByDeleter(Managed *managed) {
  auto release = [](void *pointer) {
    auto *tensor = static_cast<Managed *>(pointer);
    if (tensor->deleter)
      tensor->deleter(tensor);
  };
  return {release, managed};
}

/// As MLIR writes it, for a type that the C API takes.
nanobind::handle getName(NamedDataType dtype);

/// The inverse of `parseDevice`.
std::string getName(NamedDevice device);
NamedDevice parseDevice(std::string_view name);

void bindArray(nanobind::module_ &module);
void bindDigest(nanobind::class_<Array> &array);
void bindDLPack(nanobind::module_ &module, nanobind::class_<Array> &array);

} // namespace mlir::named::python

#endif // NAMED_PYTHON_NATIVE_ARRAY_H
