// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Asks the C library, which also knows whether the system saves the registers.

#include "named/Runtime/Instructions.h"

#ifdef __x86_64__
// The header is written for C.
#define _Bool bool // NOLINT(bugprone-reserved-identifier)
#include <sys/platform/x86.h>
#undef _Bool
#endif

std::string
mlir::named::runtime::findMissingFeatures(std::string_view features) {
  std::string missing;
#ifdef __x86_64__
  std::string list = std::string(features) + ",";
  auto check = [&](const std::string &name, bool isActive) {
    if (!isActive && list.find("+" + name + ",") != std::string::npos)
      missing += (missing.empty() ? "" : ", ") + name;
  };
#define NAMED_CHECK(name, id) check(name, CPU_FEATURE_ACTIVE(id));
  NAMED_X86_FEATURES(NAMED_CHECK)
#undef NAMED_CHECK
#endif
  return missing;
}
