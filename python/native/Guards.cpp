// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks the guards of a trace, which `_guards.py` describes.

#include "Bindings.h"

#include <cstring>

namespace nb = nanobind;
using namespace mlir::named;

/// The result of a read that raises. It is never freed.
static nb::handle missing;
static nb::handle numpyScalar;

static nb::object evaluate(nb::handle function, const nb::tuple &arguments) {
  PyObject *result =
      PyObject_Vectorcall(function.ptr(), &PyTuple_GET_ITEM(arguments.ptr(), 0),
                          arguments.size(), nullptr);
  if (result)
    return nb::steal(result);
  if (!PyErr_ExceptionMatches(PyExc_Exception))
    throw nb::python_error();
  PyErr_Clear();
  return nb::borrow(missing);
}

/// Identity, but equality for values of which Python makes copies at will.
/// Floats go by their bits, which tells 0 from -0 and lets a NaN match.
static bool isSame(nb::handle first, nb::handle second) {
  PyObject *a = first.ptr(), *b = second.ptr();
  if (a == b || Py_TYPE(a) != Py_TYPE(b))
    return a == b;
  if (PyFloat_CheckExact(a)) {
    double values[] = {PyFloat_AS_DOUBLE(a), PyFloat_AS_DOUBLE(b)};
    uint64_t bits[2];
    std::memcpy(bits, values, sizeof(bits));
    return bits[0] == bits[1];
  }
  if (PyTuple_Check(a)) {
    Py_ssize_t size = PyTuple_GET_SIZE(a);
    if (size != PyTuple_GET_SIZE(b))
      return false;
    if (Py_EnterRecursiveCall(" in a guard"))
      throw nb::python_error();
    Py_ssize_t index = 0;
    while (index < size &&
           isSame(PyTuple_GET_ITEM(a, index), PyTuple_GET_ITEM(b, index)))
      ++index;
    Py_LeaveRecursiveCall();
    return index == size;
  }
  if (PyLong_CheckExact(a) || PyUnicode_CheckExact(a) ||
      PyBytes_CheckExact(a) || PyMethod_Check(a) || PyCFunction_Check(a))
    return first.equal(second);
  return nb::isinstance(first, numpyScalar) &&
         first.attr("tobytes")().equal(second.attr("tobytes")());
}

nb::object python::findFailedGuard(const nb::tuple &guards) {
  static const nb::handle function = PyUnicode_InternFromString("function");
  static const nb::handle arguments = PyUnicode_InternFromString("arguments");
  static const nb::handle expected = PyUnicode_InternFromString("expected");
  for (nb::handle guard : guards) {
    nb::object found =
        evaluate(nb::getattr(guard, function),
                 nb::cast<nb::tuple>(nb::getattr(guard, arguments)));
    if (!isSame(found, nb::getattr(guard, expected)))
      return nb::borrow(guard);
  }
  return nb::none();
}

void python::bindGuards(nb::module_ &module) {
  missing = nb::handle(&PyBaseObject_Type)().release();
  numpyScalar = nb::getattr(nb::module_::import_("numpy"), "generic").release();
  module.attr("MISSING") = missing;
  module.def("evaluate", evaluate, nb::arg().none(), nb::arg())
      .def("is_same", isSame, nb::arg().none(), nb::arg().none())
      .def("find_failed_guard", findFailedGuard);
}
