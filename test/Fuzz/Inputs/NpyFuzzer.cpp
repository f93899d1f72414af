// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Any file gives an error, or an array that writing and reading do not change.

#include "Fuzzer.h"
#include "named-run/Npy.h"
#include "named/Runtime/Arguments.h"

using namespace mlir::named;
using llvm::StringRef;

static StringRef getBytes(const OwnedTensor &array) {
  return {runtime::getData(array->dl_tensor),
          static_cast<size_t>(*runtime::countBytes(array->dl_tensor))};
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int *, char ***) {
  // The runtime rounds buffers up, which would hide an overflow from ASan.
  return setenv("NAMED_GUARD_PAGES", "1", /*overwrite=*/1);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  llvm::Expected<OwnedTensor> array = parseNpy({data, size});
  if (!array) {
    checkMessage(array.takeError());
    return 0;
  }
  require(getBytes(*array).size() < size, "an array is smaller than its file");
  std::string file;
  llvm::raw_string_ostream stream(file);
  writeNpy(stream, (*array)->dl_tensor);
  std::optional<OwnedTensor> again = llvm::expectedToOptional(parseNpy(file));
  require(again &&
              runtime::getName((*again)->dl_tensor.dtype) ==
                  runtime::getName((*array)->dl_tensor.dtype) &&
              getSizes((*again)->dl_tensor) == getSizes((*array)->dl_tensor) &&
              getBytes(*again) == getBytes(*array),
          "a written array reads as the same");
  return 0;
}
