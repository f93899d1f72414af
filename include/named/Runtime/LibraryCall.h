// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One call of compiled code on DLPack tensors, for libraries and the JIT alike.

#ifndef NAMED_RUNTIME_LIBRARYCALL_H
#define NAMED_RUNTIME_LIBRARYCALL_H

#include "named/Runtime/DLPack.h"

#include <vector>

namespace mlir::named::runtime {

struct FunctionDescription {
  /// A call reads only its size, name, arguments, results and writes.
  const NamedFunction *signature;
  EntryPoint entry;
  /// Starts a message: `FILE:LINE:COL: `, or nothing.
  const char *location;
};

/// A caller runs `check`, deals with any argument that is on the wrong device,
/// and then runs `runOnHost` or `callOnDevice`. On success it owns the results;
/// on failure they are null. Calls may run concurrently.
class LibraryCall {
public:
  LibraryCall(const FunctionDescription &function, const NamedTensor *arguments,
              size_t numArguments, NamedManagedTensor **results,
              size_t numResults)
      : function(function), arguments(arguments),
        numArguments(arguments ? numArguments : 0), results(results),
        numResults(results ? numResults : 0) {
    std::fill_n(results, this->numResults, nullptr);
  }
  LibraryCall(const LibraryCall &) = delete;
  LibraryCall &operator=(const LibraryCall &) = delete;

  /// Checks the counts, all of each argument but its device, and that nothing
  /// overlaps what is written.
  Failure check() const;

  /// The subject of a message: `FILE:LINE:COL: argument #N`.
  std::string describeArgument(size_t index) const;

  /// Runs on from 1 to `kMaxThreads` threads. All arguments are on the host.
  Failure runOnHost(unsigned threads);

  /// Fills `buffers`, and creates the results without data. Copies each host
  /// argument that is not contiguous and aligned.
  Failure prepare();

  /// After a call has succeeded: stores the copies of written arguments.
  void writeBack() const;

  /// Deletes the results, and leaves them null.
  void discardResults();

  const FunctionDescription &function;
  const NamedTensor *arguments;
  const size_t numArguments;
  NamedManagedTensor **const results;
  const size_t numResults;
  /// What the entry point takes: the arguments, then the results.
  Buffer *buffers = fewBuffers;

private:
  Failure checkWrites() const;

  Buffer fewBuffers[12];
  std::vector<Buffer> manyBuffers;
  /// Each with the position of its argument.
  std::vector<std::pair<size_t, OwnedTensor>> copies;
};

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_LIBRARYCALL_H
