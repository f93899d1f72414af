// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which rank this process is, and what it exchanges with the others.

#include "named-c/Job.h"

#include "Calls.h"
#include "Interrupts.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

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

static std::vector<int64_t> compareRanks(int64_t number) {
  std::vector<int64_t> numbers(nb::cast<size_t>(joinJob()[1]));
  python::InterruptibleCall interruptible;
  python::checkWithoutGIL(namedJobExchange, number, numbers.data());
  return numbers;
}

void python::refuseCall(const nb::str &reason) {
  auto text = nb::cast<nb::bytes>(reason.attr("encode")("utf-8", "replace"));
  python::InterruptibleCall interruptible;
  python::withoutGIL([&] {
    namedJobRefuseCall({text.c_str(), text.size()});
    return true;
  });
}

static std::optional<uint64_t> getJobSeed() {
  uint64_t seed = 0;
  return namedJobGetSeed(&seed) ? std::optional(seed) : std::nullopt;
}

void python::bindJob(nb::module_ &module) {
  module.def("join_job", joinJob)
      .def("find_part", findPart, "size"_a)
      .def("compare_ranks", compareRanks, "number"_a)
      .def("refuse_call", refuseCall, "reason"_a)
      .def("get_job_seed", getJobSeed);
}
