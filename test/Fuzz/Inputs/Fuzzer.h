// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the fuzzers share.

#ifndef NAMED_TEST_FUZZ_INPUTS_FUZZER_H
#define NAMED_TEST_FUZZ_INPUTS_FUZZER_H

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

namespace mlir::named {

inline void require(bool holds, llvm::StringRef property) {
  if (holds)
    return;
  llvm::errs() << "this does not hold: " << property << '\n';
  std::abort();
}

inline void checkMessage(llvm::Error error) {
  std::string text = toString(std::move(error));
  require(!text.empty() && text.size() < 2000, "a message is short");
  const llvm::UTF8 *begin = llvm::StringRef(text).bytes_begin();
  require(
      llvm::isLegalUTF8String(&begin, begin + text.size()) &&
          llvm::all_of(text, [](uint8_t c) { return c >= ' ' || c == '\n'; }),
      "a message is UTF-8 without control characters");
}

} // namespace mlir::named

#endif // NAMED_TEST_FUZZ_INPUTS_FUZZER_H
