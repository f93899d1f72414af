// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Brings arguments to where a function can use them, and results back.

#include "named/Execution/Callable.h"

#include "named/Execution/ForkGuard.h"
#include "named/Execution/Tensors.h"
#include "named/Runtime/Arguments.h"
#include "named/Runtime/DLPack.h"
#include "named/Runtime/MPI/Job.h"
#include "named/Support/Stack.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir::named;
using llvm::ArrayRef;
using llvm::Error;
using llvm::MutableArrayRef;
using llvm::Twine;

/// What compiled code needs, and enough more that no copy asks for a new stack.
constexpr size_t kStackBytes = size_t{3} << 19;

Error Callable::tellRanks(Error error) const {
  if (!sharded)
    return error;
  std::string message = toString(std::move(error));
  runtime::Job::refuseCall(message);
  return llvm::createStringError(Twine(message));
}

Error Callable::check(ArrayRef<NamedTensor> tensors, size_t numOutputs) const {
  auto refuse = [&](const Twine &message) {
    return llvm::createStringError(location + message);
  };
  if (runtime::Failure failure = runtime::checkArgumentCount(
          name.c_str(), arguments.size(), tensors.size()))
    return refuse(*failure);
  if (numOutputs != results.size())
    return refuse("'" + name + "' has " + Twine(results.size()) +
                  " result(s), but got room for " + Twine(numOutputs));
  for (auto [index, tensor, value] : llvm::enumerate(tensors, arguments)) {
    if (runtime::Failure failure = runtime::findMismatch(
            value, tensor.dtype, tensor.ndim, tensor.shape))
      return refuse("argument #" + Twine(index) + " " + *failure);
    if (Error error = measure(tensor).takeError())
      return refuse("argument #" + Twine(index) + ": " +
                    toString(std::move(error)));
  }
  return Error::success();
}

Error Callable::run(ArrayRef<NamedTensor> tensors,
                    MutableArrayRef<NamedManagedTensor *> outputs,
                    const Options &options) const {
  llvm::SmallVector<NamedTensor, 8> usable(tensors);
  NamedDevice home = device;
  for (NamedTensor &tensor : llvm::reverse(usable)) {
    tensor.device = normalize(tensor.device);
    if (followsArguments && tensor.device.device_type == NAMED_DEVICE_CUDA)
      home = tensor.device;
  }
  // A library's own handler of a fork may hold a lock that its call needs.
  std::optional<ForkGuard> busy;
  if (!isHost(home) && !followsArguments)
    busy.emplace();

  bool mustBeHome = followsArguments && options.resultsOnDevice;
  llvm::SmallVector<OwnedTensor> copies;
  for (auto [index, tensor, value] : llvm::enumerate(usable, arguments)) {
    bool forHost = value.is_scalar || (isHost(tensor.device) && !mustBeHome);
    NamedDevice place = forHost ? kHost : home;
    if (tensor.device == place && runtime::isContiguous(tensor) &&
        runtime::isAligned(tensor))
      continue;
    if (Error error = clone(tensor, place).moveInto(copies.emplace_back()))
      return tellRanks(llvm::createStringError(location + "argument #" +
                                               Twine(index) + ": " +
                                               toString(std::move(error))));
    tensor = copies.back()->dl_tensor;
  }
  if (Error error = invoke(usable, outputs, options))
    return error;

  for (auto [output, value] : llvm::zip_equal(outputs, results)) {
    NamedDevice place =
        options.resultsOnDevice && !value.is_scalar ? home : kHost;
    if (output->dl_tensor.device == place)
      continue;
    llvm::Expected<OwnedTensor> moved = clone(output->dl_tensor, place);
    if (!moved)
      return moved.takeError();
    OwnedTensor old(std::exchange(output, moved->release()));
  }
  return Error::success();
}

Error Callable::call(ArrayRef<NamedTensor> tensors,
                     MutableArrayRef<NamedManagedTensor *> outputs,
                     const Options &options) const {
  llvm::fill(outputs, nullptr);
  if (Error error = check(tensors, outputs.size()))
    return tellRanks(std::move(error));
  Error error =
      withStack(kStackBytes, [&] { return run(tensors, outputs, options); });
  if (error)
    for (NamedManagedTensor *&output : outputs)
      OwnedTensor old(std::exchange(output, nullptr));
  return error;
}
