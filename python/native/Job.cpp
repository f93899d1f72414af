// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which rank this process is, and which part of a dimension it holds.

#include "named-c/Job.h"

#include "Calls.h"

namespace nb = nanobind;
using namespace nb::literals;
using namespace mlir::named;

static nb::tuple joinJob() {
  int32_t rank = 0, ranks = 0;
  python::checkWithoutGIL(namedJobJoin, &rank, &ranks);
  return nb::make_tuple(rank, ranks);
}

static nb::tuple findPart(int64_t size) {
  int64_t start = 0, length = 0;
  python::checkWithoutGIL(namedJobFindPart, size, &start, &length);
  return nb::make_tuple(start, length);
}

void python::bindJob(nb::module_ &module) {
  module.def("join_job", joinJob).def("find_part", findPart, "size"_a);
}
