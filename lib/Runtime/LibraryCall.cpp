// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks a call's arguments, and passes them to the entry point.

#include "named/Runtime/LibraryCall.h"

#include "named/Runtime/Arguments.h"
#include "named/Runtime/CallState.h"
#include "named/Runtime/Strides.h"

#include <utility>

using namespace mlir::named::runtime;
using std::to_string;

std::string LibraryCall::describeArgument(size_t index) const {
  return function.location + ("argument #" + to_string(index));
}

Failure LibraryCall::check() const {
  const NamedFunction &signature = *function.signature;
  auto describe = [&] {
    return function.location + ("'" + std::string(signature.name) + "' ");
  };
  if (numArguments != signature.num_arguments)
    return describe() + "takes " + to_string(signature.num_arguments) +
           " argument(s), but got " + to_string(numArguments);
  if (numResults != signature.num_results)
    return describe() + "has " + to_string(signature.num_results) +
           " result(s), but got room for " + to_string(numResults);
  for (size_t i = 0; i < numArguments; ++i)
    if (Failure failure = findMismatch(signature.arguments[i], arguments[i]))
      return describeArgument(i) + " " + *failure;
  return getWrites(signature) ? checkWrites() : std::nullopt;
}

Failure LibraryCall::checkWrites() const {
  const NamedFunction &signature = *function.signature;
  std::vector<std::pair<Extent, size_t>> extents;
  extents.reserve(numArguments);
  for (size_t i = 0; i < numArguments; ++i) {
    if (isEmpty(arguments[i]))
      continue;
    std::optional<Extent> extent = findExtent(arguments[i]);
    if (!extent)
      return describeArgument(i) + " reaches beyond any address";
    if (isWritten(signature, i) && overlapsItself(arguments[i]))
      return describeArgument(i) + ": " + kOverlapsItself;
    extents.emplace_back(*extent, i);
  }
  std::sort(extents.begin(), extents.end(), [](const auto &a, const auto &b) {
    return a.first.begin < b.first.begin;
  });
  // CUDA gives the host and all devices one address space.
  for (auto own = extents.begin(); own != extents.end(); ++own)
    for (auto next = own + 1;
         next != extents.end() && next->first.begin < own->first.end; ++next) {
      size_t written = std::min(own->second, next->second);
      size_t other = std::max(own->second, next->second);
      if (!isWritten(signature, written))
        std::swap(written, other);
      if (isWritten(signature, written) &&
          overlap(arguments[written], arguments[other]))
        return describeArgument(written) +
               " is written, so it cannot overlap argument #" +
               to_string(other) + "; pass a copy of one of them";
    }
  return std::nullopt;
}

/// Whether the address is a multiple of the size of an element.
static bool isAligned(const NamedTensor &tensor) {
  return (reinterpret_cast<uintptr_t>(getData(tensor)) &
          (tensor.dtype.bits / 8 - 1)) == 0;
}

Failure LibraryCall::prepare() {
  if (numArguments + numResults > std::size(fewBuffers)) {
    manyBuffers.resize(numArguments + numResults);
    buffers = manyBuffers.data();
  }
  for (size_t i = 0; i < numArguments; ++i) {
    const NamedTensor &tensor = arguments[i];
    buffers[i] = {isEmpty(tensor) ? nullptr : getData(tensor), tensor.shape};
    if (!buffers[i].data || !isHost(tensor.device) ||
        (isContiguous(tensor) && isAligned(tensor)))
      continue;
    OwnedTensor &copy = copies.emplace_back(i, nullptr).second;
    if (Failure failure = allocateLike(tensor, copy))
      return describeArgument(i) + ": " + *failure;
    buffers[i].data = copy->dl_tensor.data;
    gather(tensor, buffers[i].data);
  }
  for (size_t i = 0; i < numResults; ++i) {
    const NamedValue &result = function.signature->results[i];
    results[i] = createTensor(result.dtype, result.ndim).release();
    buffers[numArguments + i] = {nullptr, results[i]->dl_tensor.shape};
  }
  return std::nullopt;
}

void LibraryCall::writeBack() const {
  for (const auto &[index, copy] : copies)
    if (isWritten(*function.signature, index))
      CopyPlan(arguments[index], copy->dl_tensor).runOnHost();
}

void LibraryCall::discardResults() {
  for (size_t i = 0; i < numResults; ++i)
    OwnedTensor deleted(std::exchange(results[i], nullptr));
}

Failure LibraryCall::runOnHost(unsigned threads) {
  if (Failure failure = prepare())
    return failure;
  // Only on the host: the emulator's frames lie below its generated code.
  Interrupt interrupt;
  CallState state;
  state.interrupt = &interrupt;
  state.threads = threads;
  Buffer *outputs = buffers + numArguments;
  if (Failure failure = state.run(function.entry, buffers, outputs)) {
    discardResults();
    return failure;
  }
  for (size_t i = 0; i < numResults; ++i)
    attach(*results[i], outputs[i].data, nullptr);
  writeBack();
  return std::nullopt;
}
