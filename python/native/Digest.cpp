// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Numbers by which ranks compare arrays. One is kept for as long as nothing can
// have written the array's memory.

#include "Array.h"

namespace nb = nanobind;
using namespace nb::literals;
using namespace mlir::named::python;

int64_t Array::getDigest(bool isExact) {
  if (digest && digest->writes == memory->writes && !memory->isExposed &&
      (digest->isExact || !isExact))
    return digest->value;
  NamedTensor tensor = getTensor();
  Digest found{0, memory->writes, /*isExact=*/true};
  checkWithoutGIL(namedTensorHash, &tensor, &found.value);
  digest = found;
  return found.value;
}

void mlir::named::python::bindDigest(nb::class_<Array> &array) {
  array.def("get_digest", &Array::getDigest, "is_exact"_a)
      .def("set_digest", &Array::setDigest, "value"_a)
      .def("adopt",
           [](const Array &self) { self.getMemory().isExposed = false; });
}
