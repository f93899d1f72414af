// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Exchanges arrays with other libraries, as the array API standard says.

#include "Array.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <algorithm>

namespace nb = nanobind;
using namespace mlir::named;
using namespace mlir::named::python;
using namespace nb::literals;
using Pair = std::pair<int32_t, int32_t>;

constexpr uint64_t kReadOnly = 1;
constexpr uint64_t kIsCopied = 2;
/// How the standard names the stream that our work is on.
constexpr int64_t kLegacyStream = 1;
constexpr int64_t kNoStream = -1;

namespace {

/// DLManagedTensor, from before DLPack 1.
// NOLINTBEGIN(readability-identifier-naming)
struct UnversionedTensor {
  NamedTensor dl_tensor;
  void *manager_ctx;
  void (*deleter)(UnversionedTensor *self);
};
// NOLINTEND(readability-identifier-naming)

template <typename Managed>
constexpr bool kIsVersioned = std::is_same_v<Managed, NamedManagedTensor>;

template <typename Managed>
constexpr const char *kCapsuleName =
    kIsVersioned<Managed> ? "dltensor_versioned" : "dltensor";

/// An `Error`, and also the `BufferError` that the standard asks for.
nb::handle exportError;

} // namespace

static NamedDevice normalize(NamedDevice device) {
  if (device.device_type == NAMED_DEVICE_CUDA_MANAGED)
    device.device_type = NAMED_DEVICE_CUDA;
  bool isHost = device.device_type == NAMED_DEVICE_CPU ||
                device.device_type == NAMED_DEVICE_CUDA_HOST;
  return isHost ? kHost : device;
}

//===----------------------------------------------------------------------===//
// Import
//===----------------------------------------------------------------------===//

/// Refuses what the dialect has no type for, and leaves the rest to the C API.
static void checkType(NamedDataType dtype) {
  constexpr uint8_t kComplex = 5;
  bool isFloat8 = dtype.code > NAMED_BOOL && dtype.bits == 8;
  const char *family = dtype.code == kComplex                       ? "complex"
                       : dtype.code == NAMED_UINT && dtype.bits > 8 ? "uint"
                       : isFloat8                                   ? "float"
                                                                    : nullptr;
  if (family)
    throw Error("the dtype " + (family + std::to_string(dtype.bits)) +
                " is not supported; convert the array to bool, uint8, int8 to "
                "int64, bfloat16, or float16 to float64");
}

template <typename Managed>
static Array consume(nb::handle capsule) {
  auto *managed = static_cast<Managed *>(
      PyCapsule_GetPointer(capsule.ptr(), kCapsuleName<Managed>));
  // Without a version it cannot say, and JAX's arrays must not change.
  bool isWritable = false;
  if constexpr (kIsVersioned<Managed>) {
    if (managed->version.major != 1)
      throw Error("the capsule is of DLPack " +
                  std::to_string(managed->version.major) + ", not 1");
    isWritable = !(managed->flags & kReadOnly);
  }
  NamedTensor tensor = managed->dl_tensor;
  tensor.device = normalize(tensor.device);
  if (tensor.device.device_type == NAMED_DEVICE_CUDA_EMULATED)
    throw Error("the array is on an extension device, not the CPU or CUDA");
  checkType(tensor.dtype);
  Array array(tensor, releaseByDeleter(managed), isWritable);
  PyCapsule_SetName(capsule.ptr(), kIsVersioned<Managed>
                                       ? "used_dltensor_versioned"
                                       : "used_dltensor");
  array.getMemory().isExposed = true;
  array.getMemory().isShared = tensor.device.device_type == NAMED_DEVICE_CUDA;
  return array;
}

static nb::object callMethod(nb::handle object, const char *name,
                             nb::handle keywords = {}) {
  nb::object method = object.attr(name);
  PyObject *result = hangIfEnded([&] {
    return PyObject_VectorcallDict(method.ptr(), nullptr, 0, keywords.ptr());
  });
  if (!result)
    throw nb::python_error();
  return nb::steal(result);
}

static nb::object requestCapsule(nb::handle source) {
  nb::dict keywords;
  Pair device;
  if (nb::hasattr(source, "__dlpack_device__") &&
      nb::try_cast(callMethod(source, "__dlpack_device__"), device) &&
      normalize({device.first, 0}).device_type == NAMED_DEVICE_CUDA)
    keywords["stream"] = kLegacyStream;
  keywords["max_version"] = nb::make_tuple(1, 0);
  try {
    return callMethod(source, "__dlpack__", keywords);
  } catch (nb::python_error &error) {
    if (!error.matches(PyExc_TypeError))
      throw;
  }
  nb::del(keywords["max_version"]);
  return callMethod(source, "__dlpack__", keywords);
}

static Array fromDLPack(nb::handle source) {
  if (nb::isinstance<Array>(source))
    return nb::cast<const Array &>(source);
  nb::object capsule = nb::borrow(source);
  if (nb::hasattr(source, "__dlpack__")) {
    try {
      capsule = requestCapsule(source);
    } catch (nb::python_error &error) {
      if (!error.matches(PyExc_Exception))
        throw;
      throw Error(std::string("cannot share the memory of a ") +
                  nb::inst_name(source).c_str() + ": " +
                  nb::repr(error.value()).c_str());
    }
  }
  if (PyCapsule_IsValid(capsule.ptr(), kCapsuleName<NamedManagedTensor>))
    return consume<NamedManagedTensor>(capsule);
  if (PyCapsule_IsValid(capsule.ptr(), kCapsuleName<UnversionedTensor>))
    return consume<UnversionedTensor>(capsule);
  if (PyCapsule_CheckExact(capsule.ptr()))
    throw Error("the capsule has been consumed already, or is not DLPack's");
  throw Error(std::string("expected an object with __dlpack__ or a DLPack "
                          "capsule, but got a ") +
              nb::inst_name(capsule).c_str());
}

//===----------------------------------------------------------------------===//
// Export
//===----------------------------------------------------------------------===//

[[noreturn]] static void refuseExport(const std::string &message) {
  PyErr_SetString(exportError.ptr(), message.c_str());
  throw nb::python_error();
}

template <typename Managed>
static nb::object makeCapsule(Array array, bool isCopied) {
  struct Export {
    Managed managed;
    Array array;
  };
  auto *held = new Export{{}, std::move(array)};
  Managed &managed = held->managed;
  managed.dl_tensor = held->array.getTensor();
  managed.manager_ctx = held;
  managed.deleter = [](Managed *self) {
    delete static_cast<Export *>(self->manager_ctx);
  };
  if constexpr (kIsVersioned<Managed>) {
    managed.version = {1, 0};
    managed.flags =
        (held->array.isWritable() ? 0 : kReadOnly) | (isCopied ? kIsCopied : 0);
  }
  auto destroy = [](PyObject *capsule) {
    // A consumer renames it.
    if (!PyCapsule_IsValid(capsule, kCapsuleName<Managed>))
      return;
    auto *unused = static_cast<Managed *>(
        PyCapsule_GetPointer(capsule, kCapsuleName<Managed>));
    unused->deleter(unused);
  };
  if (PyObject *capsule =
          PyCapsule_New(&managed, kCapsuleName<Managed>, destroy))
    return nb::steal(capsule);
  delete held;
  throw nb::python_error();
}

/// Makes the array ready for work on the consumer's stream.
static void handOver(const Array &array, std::optional<int64_t> given) {
  int64_t stream = given.value_or(kLegacyStream);
  if (array.getDevice().device_type == NAMED_DEVICE_CPU) {
    if (given && stream != kNoStream)
      refuseExport("an array in host memory takes no stream");
    return;
  }
  if (stream < kNoStream)
    refuseExport(std::to_string(stream) + " is not a CUDA stream");
  if (stream == 0 || stream == kLegacyStream)
    return;
  array.getMemory().isShared = array.getMemory().isOnOtherStream = true;
  if (stream != kNoStream)
    array.finishUse();
}

/// PyTorch ends the process if it is given a negative stride, and the protocol
/// does not say who is asking.
static bool wouldAbortConsumer(const Array &array) {
  NamedTensor tensor = array.getTensor();
  if (std::none_of(tensor.strides, tensor.strides + tensor.ndim,
                   [](int64_t stride) { return stride < 0; }))
    return false;
  for (nb::object frame = nb::borrow(
           nb::handle(reinterpret_cast<PyObject *>(PyEval_GetFrame())));
       frame.is_valid() && !frame.is_none(); frame = frame.attr("f_back"))
    if (frame.attr("f_globals")
            .attr("get")("__name__")
            .equal(nb::str("torch.utils.dlpack")))
      return true;
  return false;
}

static nb::object toDLPack(const Array &self, std::optional<int64_t> stream,
                           std::optional<Pair> maxVersion,
                           std::optional<Pair> wanted,
                           std::optional<bool> copy) {
  NamedDevice own = self.getDevice();
  NamedDevice device =
      wanted ? NamedDevice{wanted->first, wanted->second} : own;
  if (device.device_type == NAMED_DEVICE_CUDA_EMULATED)
    refuseExport(
        "the emulator's memory cannot be shared; ask for a copy on the "
        "CPU, as in numpy.from_dlpack(x, device='cpu')");
  if (device.device_type != NAMED_DEVICE_CPU &&
      device.device_type != NAMED_DEVICE_CUDA)
    refuseExport("cannot export to the DLPack device type " +
                 std::to_string(device.device_type));
  bool isVersioned = maxVersion && maxVersion->first >= 1;
  std::string obstacle;
  if (getName(device) != getName(own))
    obstacle = "to reach " + getName(device) + ", an array on " + getName(own);
  else if (!isVersioned && !self.isWritable())
    obstacle = "before DLPack 1, a read-only array";
  else if (wouldAbortConsumer(self))
    obstacle = "for PyTorch, an array with a negative stride";
  if (!obstacle.empty() && copy == false)
    refuseExport(obstacle + " needs a copy");
  bool copies = !obstacle.empty() || copy == true;
  Array array = copies ? self.copy(device) : self;
  handOver(array, stream);
  array.getMemory().isExposed = true;
  return isVersioned ? makeCapsule<NamedManagedTensor>(std::move(array), copies)
                     : makeCapsule<UnversionedTensor>(std::move(array), copies);
}

void python::bindDLPack(nb::module_ &module, nb::class_<Array> &array) {
  nb::tuple bases =
      nb::make_tuple(module.attr("Error"), nb::handle(PyExc_BufferError));
  exportError = PyErr_NewException("named_mlir._native.ExportError",
                                   bases.ptr(), nullptr);
  module.attr("ExportError") = exportError;
  array.def_static("from_dlpack", fromDLPack, "source"_a.none())
      .def("__dlpack__", toDLPack, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(),
           "copy"_a = nb::none())
      .def("__dlpack_device__", [](const Array &self) {
        return Pair(self.getDevice().device_type, self.getDevice().device_id);
      });
}
