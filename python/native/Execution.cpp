// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiling and calling functions from Python.

#include "named-c/Execution.h"
#include "Array.h"
#include "Interrupts.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <cstring>

namespace nb = nanobind;
using namespace mlir::named;
using namespace mlir::named::python;
using namespace nb::literals;

namespace {

class Executable {
public:
  explicit Executable(NamedExecutable handle) : handle(handle) {}
  Executable(Executable &&other) noexcept
      : handle(std::exchange(other.handle, {})) {}
  ~Executable() {
    if (!namedExecutableIsNull(handle))
      namedExecutableDestroy(handle);
  }

  nb::tuple call(nb::handle arguments, bool onDevice) const;
  nb::tuple callOnThreads(nb::handle arguments, bool onDevice,
                          int32_t threads) const;

  NamedExecutable handle;
};

/// Room for `size` values, on the stack if they are few.
template <typename T>
class Scratch {
public:
  explicit Scratch(size_t size) : heap(size > kFew ? size : 0) {}
  T *data() { return heap.empty() ? local : heap.data(); }
  T &operator[](size_t index) { return data()[index]; }

private:
  static constexpr size_t kFew = 8;
  T local[kFew];
  std::vector<T> heap;
};

/// 0 until it is set or first needed.
std::atomic<int32_t> numThreads = 0;

} // namespace

static int32_t getNumThreads() {
  if (numThreads == 0)
    numThreads = check(namedGetDefaultThreadCount);
  return numThreads;
}

static void setNumThreads(const nb::int_ &given) {
  int32_t threads = 0;
  if (!nb::try_cast(given, threads) || threads < 1 ||
      threads > NAMED_MAX_THREADS)
    throw Error("the number of threads must be from 1 to " +
                std::to_string(NAMED_MAX_THREADS) + ", not " +
                nb::repr(given).c_str());
  numThreads = threads;
}

/// Returns false if it is out of the range of `dtype`.
static bool storeInteger(PyObject *number, NamedDataType dtype,
                         uint64_t &element) {
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  bool isSigned = dtype.code == NAMED_INT;
  element =
      isSigned ? PyLong_AsLongLong(number) : PyLong_AsUnsignedLongLong(number);
  unsigned bits = dtype.code == NAMED_BOOL ? 1 : dtype.bits;
  uint64_t lowest = isSigned ? uint64_t{1} << (bits - 1) : 0;
  return bits == 64 || (element + lowest) >> bits == 0;
}

/// Describes `number` as a tensor at `element`.
static NamedTensor convertNumber(nb::handle number, size_t index,
                                 const NamedValue &expected,
                                 uint64_t &element) {
  auto refuse = [&](const std::string &reason) {
    return Error("argument #" + std::to_string(index) + " " + reason);
  };
  NamedDataType dtype = expected.dtype;
  bool takesFloats = dtype.code == NAMED_FLOAT || dtype.code == NAMED_BFLOAT;
  bool isNumber = PyLong_Check(number.ptr()) ||
                  (takesFloats && PyFloat_Check(number.ptr()));
  if (expected.ndim > 0 || !isNumber)
    throw refuse(std::string("must be ") +
                 (expected.ndim > 0 ? "an array"
                  : takesFloats     ? "a number"
                                    : "an integer") +
                 " of type " + expected.element_type + ", not a " +
                 nb::inst_name(number).c_str());
  bool fits = takesFloats ? namedStoreFloat(PyFloat_AsDouble(number.ptr()),
                                            dtype, &element)
                          : storeInteger(number.ptr(), dtype, element);
  if (!fits || PyErr_Occurred()) {
    PyErr_Clear();
    throw refuse(std::string("is out of the range of ") +
                 expected.element_type);
  }
  return {&element, kHost, 0, dtype, nullptr, nullptr, 0};
}

/// Counts a write to `array`, which is null for a number, or refuses it.
static void beginWrite(const Array *array, size_t index) {
  if (!array || !array->isWritable())
    throw Error("argument #" + std::to_string(index) + " is written, but is " +
                (array ? "read-only memory; copy it first" : "not an array"));
  ++array->getMemory().writes;
}

nb::tuple Executable::call(nb::handle arguments, bool onDevice) const {
  return callOnThreads(arguments, onDevice, getNumThreads());
}

nb::tuple Executable::callOnThreads(nb::handle given, bool onDevice,
                                    int32_t threads) const {
  // Another thread may change a list while the function runs.
  auto arguments = nb::steal<nb::tuple>(PySequence_Tuple(given.ptr()));
  if (!arguments.is_valid())
    throw nb::python_error();
  size_t count = arguments.size();
  size_t numParameters = 0;
  size_t numResults = 0;
  const NamedValue *parameters =
      namedExecutableGetArguments(handle, &numParameters);
  namedExecutableGetResults(handle, &numResults);
  const int32_t *writes = namedExecutableGetWrites(handle);

  Scratch<NamedTensor> tensors(count);
  Scratch<uint64_t> numbers(count);
  std::vector<const Array *> shared;
  // The C API reports a wrong count before it reads a tensor.
  for (size_t index = 0; index < count && count == numParameters; ++index) {
    nb::handle argument = PyTuple_GET_ITEM(arguments.ptr(), index);
    const Array *array = nullptr;
    if (!nb::try_cast(argument, array, /*convert=*/false))
      array = nullptr;
    try {
      if (writes && writes[index] >= 0)
        beginWrite(array, index);
      if (!array) {
        tensors[index] =
            convertNumber(argument, index, parameters[index], numbers[index]);
        continue;
      }
    } catch (const Error &error) {
      if (namedExecutableIsSharded(handle))
        refuseCall(toPython(error.what()));
      throw;
    }
    tensors[index] = array->getTensor();
    if (array->getMemory().isShared)
      shared.push_back(array);
  }

  Scratch<NamedManagedTensor *> outputs(numResults);
  try {
    InterruptibleCall interruptible;
    checkWithoutGIL(namedExecutableCall, handle, count, tensors.data(),
                    numResults, outputs.data(),
                    std::min<int32_t>(threads, NAMED_MAX_THREADS),
                    onDevice ? NAMED_CALL_RESULTS_ON_DEVICE : 0);
  } catch (const Error &) {
    if (PyErr_CheckSignals() != 0)
      throw nb::python_error();
    throw;
  }
  nb::tuple results = makeTuple(
      numResults, [&](size_t index) { return Array(outputs[index]); });
  for (const Array *array : shared)
    array->finishUse();
  return results;
}

/// The commonest call under `jit`, whose few Python steps would cost more than
/// a small kernel. `known` maps `(mode, *types)` to `(executable, on_device,
/// wrap, guards)`. Gives None if that has no entry, a guard fails, or an
/// argument is no `tensorClass`.
static nb::object callKnown(const nb::dict &known, nb::handle mode,
                            const nb::tuple &tensors, nb::handle tensorClass) {
  static const nb::handle typeSlot = PyUnicode_InternFromString("_type");
  static const nb::handle dataSlot = PyUnicode_InternFromString("_data");
  for (nb::handle tensor : tensors)
    if (!tensor.type().is(tensorClass))
      return nb::none();
  nb::tuple key = makeTuple(tensors.size() + 1, [&](size_t index) {
    return index ? nb::getattr(tensors[index - 1], typeSlot) : nb::borrow(mode);
  });
  nb::object entry = nb::borrow(PyDict_GetItem(known.ptr(), key.ptr()));
  if (!entry.is_valid())
    return nb::none();
  nb::tuple arrays = makeTuple(tensors.size(), [&](size_t index) {
    return nb::getattr(tensors[index], dataSlot);
  });
  auto parts = nb::cast<nb::tuple>(entry);
  if (!findFailedGuard(nb::cast<nb::tuple>(parts[3])).is_none())
    return nb::none();
  nb::tuple results = nb::cast<const Executable &>(parts[0]).call(
      arrays, nb::cast<bool>(parts[1]));
  return parts[2](results.empty() ? nb::none() : nb::handle(results[0]),
                  tensors);
}

/// The position of each written argument, by that of its result in the program.
static nb::dict describeWrites(const Executable &self) {
  size_t count = 0;
  namedExecutableGetArguments(self.handle, &count);
  const int32_t *writes = namedExecutableGetWrites(self.handle);
  nb::dict arguments;
  for (size_t index = 0; writes && index < count; ++index)
    if (writes[index] >= 0)
      arguments[nb::int_(writes[index])] = index;
  return arguments;
}

template <auto GetValues>
static nb::list describeValues(const Executable &self) {
  size_t count = 0;
  const NamedValue *values = GetValues(self.handle, &count);
  nb::list list;
  for (const NamedValue *value = values; value != values + count; ++value) {
    auto getSize = [&](size_t dim) -> nb::object {
      return value->shape[dim] < 0 ? nb::none() : nb::cast(value->shape[dim]);
    };
    auto getDimName = [&](size_t dim) -> nb::object {
      return *value->names[dim] ? nb::cast(value->names[dim]) : nb::none();
    };
    list.append(nb::make_tuple(
        getName(value->dtype), makeTuple(value->ndim, getSize),
        makeTuple(value->ndim, getDimName), value->is_scalar != 0));
  }
  return list;
}

template <auto GetText>
static nb::str getText(const Executable &self) {
  return toPython(GetText(self.handle));
}

static Executable compile(const nb::bytes &program, std::string_view entry,
                          std::string_view target, bool optimize, bool strict,
                          bool trusted) {
  uint32_t flags = (optimize ? 0 : NAMED_COMPILE_PLAIN_LOOPS) |
                   (strict ? NAMED_COMPILE_STRICT : 0) |
                   (trusted ? NAMED_COMPILE_TRUSTED : 0);
  return Executable(compileInterruptibly({program.c_str(), program.size()},
                                         entry, parseDevice(target), flags));
}

static Executable load(nb::handle path) {
  PyObject *encoded = nullptr;
  if (!PyUnicode_FSConverter(path.ptr(), static_cast<void *>(&encoded)))
    throw nb::python_error();
  auto bytes = nb::steal<nb::bytes>(encoded);
  return Executable(checkWithoutGIL(
      namedExecutableLoad, MlirStringRef{bytes.c_str(), bytes.size()}));
}

static std::string getDefaultTarget() {
  NamedDevice device = parseDevice("");
  return device.device_type == NAMED_DEVICE_CUDA ? "cuda" : getName(device);
}

static nb::dict getCacheInfo() {
  nb::dict info;
  info["compiled"] = namedCacheGetCount(NAMED_CACHE_COMPILED);
  info["memory_hits"] = namedCacheGetCount(NAMED_CACHE_MEMORY_HITS);
  info["disk_hits"] = namedCacheGetCount(NAMED_CACHE_DISK_HITS);
  info["entries"] = namedCacheGetCount(NAMED_CACHE_ENTRIES);
  return info;
}

void python::bindExecution(nb::module_ &module) {
  setUpCompilation();
  setUpInterrupts();
  bindArray(module);
  nb::class_<Executable>(module, "Executable", nb::is_final())
      .def_prop_ro("name", getText<namedExecutableGetName>)
      .def_prop_ro("warnings", getText<namedExecutableGetWarnings>)
      .def_prop_ro("arguments", describeValues<namedExecutableGetArguments>)
      .def_prop_ro("results", describeValues<namedExecutableGetResults>)
      .def_prop_ro("writes", describeWrites)
      .def_prop_ro("is_sharded",
                   [](const Executable &self) {
                     return namedExecutableIsSharded(self.handle);
                   })
      .def("__call__", &Executable::call)
      .def("call_on_threads", &Executable::callOnThreads);
  module
      .def("compile", compile, "program"_a, nb::kw_only(), "entry"_a,
           "target"_a, "optimize"_a, "strict"_a, "trusted"_a = true)
      .def("call_known", callKnown)
      .def("load", load, "path"_a)
      .def("default_target", getDefaultTarget)
      .def("cache_info", getCacheInfo)
      .def("get_num_threads", getNumThreads)
      .def("set_num_threads", setNumThreads, "n"_a);
}
