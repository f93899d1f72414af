// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Fills a table of functions from a library that is opened at run time.

#ifndef NAMED_RUNTIME_SYMBOLBINDER_H
#define NAMED_RUNTIME_SYMBOLBINDER_H

#include <dlfcn.h>

namespace mlir::named::runtime {

class SymbolBinder {
public:
  explicit SymbolBinder(void *handle) : handle(handle) {}

  /// Sets `member` to null if the library lacks `symbol`.
  template <typename Function>
  void bind(Function *&member, const char *symbol) {
    member = reinterpret_cast<Function *>(dlsym(handle, symbol));
    if (!member && !missing)
      missing = symbol;
  }

  /// The first symbol that was not found, or null.
  const char *getMissing() const { return missing; }

private:
  void *handle;
  const char *missing = nullptr;
};

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_SYMBOLBINDER_H
