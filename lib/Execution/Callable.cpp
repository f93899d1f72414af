// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Moves arguments and results between devices around a call.

#include "named/Execution/Callable.h"

#include "named/Execution/ForkGuard.h"
#include "named/Execution/Tensors.h"
#include "named/Runtime/Arguments.h"
#include "named/Runtime/MPI/Job.h"
#include "named/Support/Stack.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir::named;
using llvm::ArrayRef;
using llvm::Error;
using llvm::MutableArrayRef;

/// What compiled code needs, and enough more that no copy asks for a new stack.
constexpr size_t kStackBytes = size_t{3} << 19;

Error Callable::refuse(const std::string &message) const {
  if (sharded)
    runtime::Job::refuseCall(message);
  return toError(message);
}

Error Callable::run(runtime::LibraryCall &call,
                    const CallOptions &options) const {
  ArrayRef<NamedTensor> given(call.arguments, call.numArguments);
  NamedDevice home = device;
  if (followsArguments)
    for (const NamedTensor &tensor : llvm::reverse(given))
      if (normalize(tensor.device).device_type == NAMED_DEVICE_CUDA)
        home = normalize(tensor.device);
  // A library's own handler of a fork may hold a lock that its call needs.
  std::optional<ForkGuard> guard;
  if (!isHost(home) && !followsArguments)
    guard.emplace();

  bool mustBeHome = followsArguments && options.resultsOnDevice;
  std::vector<NamedTensor> moved;
  std::vector<OwnedTensor> copies;
  std::vector<size_t> written;
  for (auto [index, tensor] : llvm::enumerate(given)) {
    bool forHost = getSignature().arguments[index].is_scalar ||
                   (isHost(tensor.device) && !mustBeHome);
    if (forHost
            ? isHost(tensor.device)
            : normalize(tensor.device) == home && runtime::isContiguous(tensor))
      continue;
    if (Error error = clone(tensor, forHost ? kHost : home)
                          .moveInto(copies.emplace_back()))
      return refuse(call.describeArgument(index) + ": " +
                    toString(std::move(error)));
    if (moved.empty())
      moved = given;
    moved[index] = copies.back()->dl_tensor;
    call.arguments = moved.data();
    if (runtime::isWritten(getSignature(), index))
      written.push_back(index);
  }
  if (Error error = invoke(call, options))
    return error;
  for (size_t index : written)
    if (Error error = assign(given[index], moved[index])) {
      call.discardResults();
      return error;
    }
  if (!followsArguments)
    return Error::success();

  for (size_t index = 0; index < call.numResults; ++index) {
    NamedManagedTensor *&result = call.results[index];
    NamedDevice place =
        mustBeHome && !getSignature().results[index].is_scalar ? home : kHost;
    if (result->dl_tensor.device == place)
      continue;
    llvm::Expected<OwnedTensor> copy = clone(result->dl_tensor, place);
    if (!copy) {
      call.discardResults();
      return copy.takeError();
    }
    OwnedTensor old(std::exchange(result, copy->release()));
  }
  return Error::success();
}

Error Callable::call(ArrayRef<NamedTensor> arguments,
                     MutableArrayRef<NamedManagedTensor *> results,
                     const CallOptions &options) const {
  runtime::LibraryCall call(description, arguments.data(), arguments.size(),
                            results.data(), results.size());
  if (runtime::Failure failure = call.check())
    return refuse(*failure);
  return withStack(kStackBytes, [&] { return run(call, options); });
}
