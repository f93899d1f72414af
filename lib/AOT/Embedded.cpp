// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The assembler reads the files, from paths that the build gives.

#include "Embedded.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NAMED_EMBED(name, path)                                                \
  asm(".pushsection .rodata\n" #name "Begin: .incbin \"" path "\"\n" #name     \
      "End:\n.popsection");                                                    \
  extern "C" [[gnu::visibility("hidden")]] const char name##Begin[];           \
  extern "C" [[gnu::visibility("hidden")]] const char name##End[]
// NOLINTEND(bugprone-macro-parentheses)

NAMED_EMBED(namedHeader, NAMED_LIBRARY_HEADER);
NAMED_EMBED(namedRuntime, NAMED_RUNTIME_OBJECT);

llvm::StringRef mlir::named::getLibraryHeader() {
  return {namedHeaderBegin,
          static_cast<size_t>(namedHeaderEnd - namedHeaderBegin)};
}

llvm::StringRef mlir::named::getRuntimeObject() {
  return {namedRuntimeBegin,
          static_cast<size_t>(namedRuntimeEnd - namedRuntimeBegin)};
}
