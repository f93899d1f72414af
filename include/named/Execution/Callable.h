// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A compiled function that takes tensors of any layout, on any device.

#ifndef NAMED_EXECUTION_CALLABLE_H
#define NAMED_EXECUTION_CALLABLE_H

#include "named/Runtime/LibraryCall.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace mlir::named {

struct CallOptions {
  /// On the CPU: from 1 to `runtime::kMaxThreads`.
  unsigned threads = 1;
  /// Whether tensor results stay on the function's device, if it has one.
  bool resultsOnDevice = false;
  /// The CUDA stream of the call. Copies between devices use the default one.
  void *stream = nullptr;
};

/// May be called from several threads at once, whatever their stack sizes.
class Callable {
public:
  /// Loads a copy of one of named-compile's shared libraries. It is never
  /// unloaded.
  static llvm::Expected<std::shared_ptr<const Callable>>
  load(llvm::StringRef path);

  Callable() = default;
  Callable(const Callable &) = delete;
  Callable &operator=(const Callable &) = delete;
  virtual ~Callable() = default;

  const runtime::FunctionDescription &getDescription() const {
    return description;
  }
  const NamedFunction &getSignature() const { return *description.signature; }
  const std::string &getWarnings() const { return warnings; }
  bool isSharded() const { return sharded; }

  /// Checks the arguments, copies those that the code cannot use in place, and
  /// runs. On success the caller owns the results; on failure they are null.
  llvm::Error call(llvm::ArrayRef<NamedTensor> arguments,
                   llvm::MutableArrayRef<NamedManagedTensor *> results,
                   const CallOptions &options) const;

  /// The last step of `call`. Each argument has been checked, and is on the
  /// host or else is a contiguous tensor on the device that the call runs on.
  virtual llvm::Error invoke(runtime::LibraryCall &call,
                             const CallOptions &options) const = 0;

protected:
  runtime::FunctionDescription description = {nullptr, nullptr, ""};
  std::string warnings;
  NamedDevice device = runtime::kHost;
  /// Whether it runs on the CUDA device of its arguments, if they have one, and
  /// leaves its results where they are.
  bool followsArguments = false;
  /// If so, `invoke` must tell the other ranks of its own failures.
  bool sharded = false;

private:
  /// Tells the other ranks of a failure before `invoke`.
  llvm::Error refuse(const std::string &message) const;
  llvm::Error run(runtime::LibraryCall &call, const CallOptions &options) const;
};

} // namespace mlir::named

#endif // NAMED_EXECUTION_CALLABLE_H
