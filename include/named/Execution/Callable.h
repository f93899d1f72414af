// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A function that takes tensors of any layout, on any device.

#ifndef NAMED_EXECUTION_CALLABLE_H
#define NAMED_EXECUTION_CALLABLE_H

#include "named/Runtime/Library.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace mlir::named {

/// May be called from several threads at once, whatever their stacks.
class Callable {
public:
  struct Options {
    unsigned threads = 1;
    /// Whether tensor results stay on the function's device, if it has one.
    bool resultsOnDevice = false;
  };

  /// Loads a copy of one of named-compile's shared libraries, for good.
  static llvm::Expected<std::shared_ptr<const Callable>>
  load(llvm::StringRef path);

  virtual ~Callable() = default;

  const std::string &getName() const { return name; }
  const std::string &getWarnings() const { return warnings; }
  llvm::ArrayRef<NamedValue> getArguments() const { return arguments; }
  llvm::ArrayRef<NamedValue> getResults() const { return results; }

  bool isSharded() const { return sharded; }

  /// Copies each tensor that the code cannot use as it is. On success the
  /// caller owns the outputs; on failure they are null.
  llvm::Error call(llvm::ArrayRef<NamedTensor> tensors,
                   llvm::MutableArrayRef<NamedManagedTensor *> outputs,
                   const Options &options) const;

protected:
  std::string name;
  /// Starts a message: `FILE:LINE:COL: `, or nothing.
  std::string location;
  std::string warnings;
  std::vector<NamedValue> arguments;
  std::vector<NamedValue> results;
  NamedDevice device = {NAMED_DEVICE_CPU, 0};
  /// Whether it runs on the CUDA device of its arguments, if they have one, and
  /// leaves its results where they are.
  bool followsArguments = false;
  /// If so, `invoke` must tell the other ranks of its own failures.
  bool sharded = false;

private:
  /// The tensors fit, and are contiguous and aligned. Each is on the host, or
  /// unless it is a scalar, on the device that the call runs on.
  virtual llvm::Error
  invoke(llvm::ArrayRef<NamedTensor> tensors,
         llvm::MutableArrayRef<NamedManagedTensor *> outputs,
         const Options &options) const = 0;

  /// Of a failure before `invoke`.
  llvm::Error tellRanks(llvm::Error error) const;
  llvm::Error check(llvm::ArrayRef<NamedTensor> tensors,
                    size_t numOutputs) const;
  llvm::Error run(llvm::ArrayRef<NamedTensor> tensors,
                  llvm::MutableArrayRef<NamedManagedTensor *> outputs,
                  const Options &options) const;
};

} // namespace mlir::named

#endif // NAMED_EXECUTION_CALLABLE_H
