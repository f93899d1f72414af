// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Views and copies of arrays.

#include "Array.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace nb = nanobind;
using namespace mlir::named;
using namespace mlir::named::python;
using namespace nb::literals;

namespace {

struct KnownType {
  const char *name;
  NamedDataType dtype;
  /// The name in Python, which is never freed.
  nb::handle text = {};
};

KnownType knownTypes[] = {
    {"f32", {NAMED_FLOAT, 32, 1}}, {"f64", {NAMED_FLOAT, 64, 1}},
    {"f16", {NAMED_FLOAT, 16, 1}}, {"bf16", {NAMED_BFLOAT, 16, 1}},
    {"i1", {NAMED_BOOL, 8, 1}},    {"i64", {NAMED_INT, 64, 1}},
    {"i32", {NAMED_INT, 32, 1}},   {"i16", {NAMED_INT, 16, 1}},
    {"i8", {NAMED_INT, 8, 1}},     {"ui8", {NAMED_UINT, 8, 1}},
    {"ui16", {NAMED_UINT, 16, 1}}, {"ui32", {NAMED_UINT, 32, 1}},
    {"ui64", {NAMED_UINT, 64, 1}}};

} // namespace

nb::handle python::getName(NamedDataType dtype) {
  for (const KnownType &known : knownTypes)
    if (known.dtype.code == dtype.code && known.dtype.bits == dtype.bits)
      return known.text;
  throw Error("the dtype is unknown to this release");
}

static NamedDataType parseType(std::string_view name) {
  for (const KnownType &known : knownTypes)
    if (known.name == name)
      return known.dtype;
  throw Error("unknown dtype '" + std::string(name) + "'");
}

std::string python::getName(NamedDevice device) {
  if (device.device_type == NAMED_DEVICE_CUDA)
    return "cuda:" + std::to_string(device.device_id);
  return device.device_type == NAMED_DEVICE_CPU ? "cpu" : "cuda-emulated";
}

NamedDevice python::parseDevice(std::string_view name) {
  NamedDevice device;
  check(namedDeviceParse, toRef(name), &device);
  return device;
}

Memory::~Memory() {
  // A failure means that the context is broken, which the next call says.
  if (isOnOtherStream)
    namedDeviceWait(device, /*everyStream=*/true, nullptr, nullptr);
  // Arrays that went to another library and back form a chain. Dropping that by
  // recursion could overflow the stack.
  thread_local std::vector<Release> *pending = nullptr;
  if (pending) {
    pending->push_back(release);
    return;
  }
  std::vector<Release> rest;
  pending = &rest;
  for (Release next = release;; next = rest.back(), rest.pop_back()) {
    hangIfEnded([&] { next.function(next.tensor); });
    if (rest.empty())
      break;
  }
  pending = nullptr;
}

Array::Array(const NamedTensor &tensor, Memory::Release release,
             bool isWritable)
    : dtype(tensor.dtype), writable(isWritable) {
  uintptr_t begin = 0;
  uintptr_t end = 0;
  check(namedTensorGetExtent, &tensor, &begin, &end);
  data = end ? static_cast<char *>(tensor.data) + tensor.byte_offset : nullptr;
  size_t rank = tensor.ndim;
  dims.resize(2 * rank);
  int64_t dense = 1;
  for (size_t dim = rank; dim-- > 0;) {
    dims[dim] = tensor.shape[dim];
    dims[rank + dim] = tensor.strides ? tensor.strides[dim] : dense;
    dense *= std::max<int64_t>(dims[dim], 1);
  }
  memory = std::make_shared<Memory>(release, tensor.device, begin, end);
}

Array::Array(NamedManagedTensor *managed)
    : Array(managed->dl_tensor, releaseByDeleter(managed),
            /*isWritable=*/true) {}

NamedTensor Array::getTensor() const {
  auto rank = static_cast<int32_t>(dims.size() / 2);
  auto *shape = const_cast<int64_t *>(dims.data());
  return {data, getDevice(), rank, dtype, shape, shape + rank, 0};
}

Array Array::view(std::vector<int64_t> shape,
                  const std::vector<int64_t> &strides, int64_t offset) const {
  if (shape.size() != strides.size())
    throw Error("a view needs one stride for each size");
  const char *outside = "the view reaches outside the array's memory";
  Array result = *this;
  result.digest.reset();
  bool isEmpty = std::count(shape.begin(), shape.end(), 0);
  int64_t bytes = 0;
  if (isEmpty)
    result.data = nullptr;
  else if (!data || __builtin_mul_overflow(offset, dtype.bits / 8, &bytes))
    throw Error(outside);
  else
    result.data += bytes;
  shape.insert(shape.end(), strides.begin(), strides.end());
  result.dims = std::move(shape);

  NamedTensor tensor = result.getTensor();
  uintptr_t begin = 0;
  uintptr_t end = 0;
  check(namedTensorGetExtent, &tensor, &begin, &end);
  if (!isEmpty && (begin < memory->begin || end > memory->end))
    throw Error(outside);
  return result;
}

Array Array::copy(NamedDevice device) const {
  NamedTensor tensor = getTensor();
  Array result(checkWithoutGIL(namedTensorClone, &tensor, device));
  finishUse();
  return result;
}

void Array::assign(const Array &source) const {
  if (!writable)
    throw Error("cannot write into read-only memory; copy it first");
  NamedTensor to = getTensor();
  NamedTensor from = source.getTensor();
  ++memory->writes;
  checkWithoutGIL(namedTensorAssign, &to, &from);
  finishUse();
  source.finishUse();
}

/// Of a contiguous host tensor with the shape and dtype of `tensor`, which this
/// turns into one, at no address yet.
static size_t makeDense(NamedTensor &tensor) {
  // Any address will do for measuring.
  tensor = {&tensor, kHost, tensor.ndim, tensor.dtype, tensor.shape,
            nullptr, 0};
  uintptr_t begin = 0;
  uintptr_t end = 0;
  check(namedTensorGetExtent, &tensor, &begin, &end);
  return end - begin;
}

static Array fromBytes(const nb::bytes &data, std::string_view dtype,
                       std::vector<int64_t> shape) {
  NamedTensor tensor = {};
  tensor.dtype = parseType(dtype);
  tensor.ndim = shape.size();
  tensor.shape = shape.data();
  if (size_t bytes = makeDense(tensor); bytes != data.size())
    throw Error("the shape and dtype need " + std::to_string(bytes) +
                " byte(s), but there are " + std::to_string(data.size()));
  tensor.data = const_cast<char *>(data.c_str());
  return Array(checkWithoutGIL(namedTensorClone, &tensor, kHost));
}

static nb::bytes toBytes(const Array &array) {
  NamedTensor from = array.getTensor();
  NamedTensor to = from;
  auto data =
      nb::steal<nb::bytes>(PyBytes_FromStringAndSize(nullptr, makeDense(to)));
  if (!data.is_valid())
    throw nb::python_error();
  to.data = PyBytes_AS_STRING(data.ptr());
  checkWithoutGIL(namedTensorAssign, &to, &from);
  return data;
}

template <int64_t *NamedTensor::*Member>
static nb::tuple getDims(const Array &array) {
  NamedTensor tensor = array.getTensor();
  return makeTuple(tensor.ndim,
                   [&](size_t dim) { return (tensor.*Member)[dim]; });
}

void python::bindArray(nb::module_ &module) {
  for (KnownType &known : knownTypes)
    known.text = PyUnicode_InternFromString(known.name);
  nb::class_<Array> type(module, "Array", nb::is_final(), nb::pooled());
  type.def_prop_ro(
          "dtype",
          [](const Array &self) { return getName(self.getTensor().dtype); })
      .def_prop_ro("shape", getDims<&NamedTensor::shape>)
      .def_prop_ro("strides", getDims<&NamedTensor::strides>)
      .def_prop_ro("device",
                   [](const Array &self) { return getName(self.getDevice()); })
      .def_prop_ro("writable", &Array::isWritable)
      .def_prop_ro("is_contiguous",
                   [](const Array &self) {
                     NamedTensor tensor = self.getTensor();
                     return namedTensorIsContiguous(&tensor);
                   })
      .def_prop_ro("address",
                   [](const Array &self) {
                     return reinterpret_cast<uintptr_t>(self.getTensor().data);
                   })
      .def("view", &Array::view, "shape"_a, "strides"_a, "offset"_a)
      .def(
          "copy",
          [](const Array &self, std::string_view device) {
            return self.copy(parseDevice(device));
          },
          "device"_a)
      .def("assign", &Array::assign, "source"_a)
      .def_static("from_bytes", fromBytes, "data"_a, "dtype"_a, "shape"_a)
      .def("to_bytes", toBytes);
  bindDigest(type);
  bindDLPack(module, type);
}
