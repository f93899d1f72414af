// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks tensors, and copies them between layouts and devices.

#include "named/Execution/Tensors.h"

#include "CopyKernel.h"
#include "named/Execution/ForkGuard.h"
#include "named/Rules/Dims.h"
#include "named/Runtime/Arguments.h"
#include "named/Runtime/CUDA/Device.h"
#include "named/Support/Stack.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using runtime::CopyPlan;
using runtime::DeviceStream;

/// For compiling a kernel that copies.
constexpr size_t kStackBytes = size_t{1} << 20;

/// Calls `body` with the default stream of a device that is not the host.
static Error withStream(NamedDevice device,
                        function_ref<runtime::Failure(DeviceStream &)> body) {
  ForkGuard guard;
  Expected<Target> target = Target::open(device);
  if (!target)
    return target.takeError();
  return toError(DeviceStream::with(*target->device, nullptr, body));
}

Error named::waitFor(NamedDevice device, bool everyStream) {
  if (isHost(device))
    return Error::success();
  return withStream(device, [&](DeviceStream &stream) {
    return everyStream ? stream.waitForDevice() : stream.wait();
  });
}

const llvm::fltSemantics *named::findSemantics(NamedDataType dtype) {
  using llvm::APFloat;
  if (dtype.code == NAMED_BFLOAT && dtype.bits == 16)
    return &APFloat::BFloat();
  if (dtype.code != NAMED_FLOAT)
    return nullptr;
  return dtype.bits == 16   ? &APFloat::IEEEhalf()
         : dtype.bits == 32 ? &APFloat::IEEEsingle()
         : dtype.bits == 64 ? &APFloat::IEEEdouble()
                            : nullptr;
}

Expected<Extent> named::measure(const NamedTensor &tensor) {
  if (Error error = checkDevice(tensor.device))
    return error;
  if (!runtime::isSupported(tensor.dtype))
    return createStringError("the dtype " + runtime::getName(tensor.dtype) +
                             " is not supported");
  if (tensor.ndim < 0 || static_cast<size_t>(tensor.ndim) > kMaxRank)
    return createStringError("the rank must be from 0 to " + Twine(kMaxRank) +
                             ", not " + Twine(tensor.ndim));
  if (tensor.ndim > 0 && !tensor.shape)
    return createStringError("the shape is null");
  std::optional<int64_t> bytes = runtime::countBytes(tensor);
  if (!bytes)
    return createStringError("a size is negative, or their product overflows");
  if (*bytes > 0 && !tensor.data)
    return createStringError("the tensor has elements, but its data is null");
  if (std::optional<Extent> extent = runtime::findExtent(tensor))
    return *extent;
  return createStringError("the strides reach beyond any address");
}

//===----------------------------------------------------------------------===//
// Copies. The static functions take valid tensors on normalised devices.
//===----------------------------------------------------------------------===//

static Expected<OwnedTensor> allocateLike(const NamedTensor &model,
                                          NamedDevice device) {
  OwnedTensor tensor;
  auto allocate = [&](DeviceStream &stream) {
    void *data = nullptr;
    runtime::Failure failure =
        stream.allocate(*runtime::countBytes(model), data);
    if (!failure) {
      tensor = runtime::createTensor(model.dtype, model.ndim, model.shape);
      runtime::attach(*tensor, data, &stream.getDevice());
    }
    return failure;
  };
  if (Error error = isHost(device)
                        ? toError(runtime::allocateLike(model, tensor))
                        : withStream(device, allocate))
    return error;
  return tensor;
}

static Error copy(const NamedTensor &to, const NamedTensor &from);

static Error copyThrough(NamedDevice device, const NamedTensor &to,
                         const NamedTensor &from) {
  Expected<OwnedTensor> between = allocateLike(from, device);
  if (!between)
    return between.takeError();
  if (Error error = copy((*between)->dl_tensor, from))
    return error;
  return copy(to, (*between)->dl_tensor);
}

/// The tensors are not empty, and do not overlap.
static Error copy(const NamedTensor &to, const NamedTensor &from) {
  CopyPlan plan(to, from);
  bool toHost = isHost(to.device);
  bool fromHost = isHost(from.device);
  if (toHost && fromHost) {
    plan.runOnHost();
    return Error::success();
  }
  bool isLocal = to.device == from.device;
  if (!isLocal && !toHost && !fromHost)
    return copyThrough(kHost, to, from);
  if (plan.isOneRun()) {
    size_t bytes = plan.loops[0].size * plan.elementBytes;
    return withStream(toHost ? from.device : to.device, [&](DeviceStream &on) {
      return toHost     ? on.read(plan.to, plan.from, bytes)
             : fromHost ? on.write(plan.to, plan.from, bytes)
                        : on.copy(plan.to, plan.from, bytes);
    });
  }
  if (isLocal)
    return copyOnDevice(to.device, plan);
  return copyThrough(runtime::isContiguous(from) ? to.device : from.device, to,
                     from);
}

/// Runs the copy `body`, with a `ForkGuard` and enough stack if it uses a
/// device.
static Error runCopy(NamedDevice to, NamedDevice from,
                     function_ref<Error()> body) {
  if (isHost(to) && isHost(from))
    return body();
  return withStack(kStackBytes, [&] {
    ForkGuard guard;
    return body();
  });
}

static NamedTensor normalize(NamedTensor tensor) {
  tensor.device = normalize(tensor.device);
  return tensor;
}

Expected<OwnedTensor> named::clone(const NamedTensor &from,
                                   NamedDevice device) {
  Expected<Extent> extent = measure(from);
  if (!extent)
    return extent.takeError();
  Expected<OwnedTensor> to = allocateLike(from, normalize(device));
  if (!to || extent->isEmpty())
    return to;
  if (Error error = runCopy(normalize(device), normalize(from.device), [&] {
        return copy((*to)->dl_tensor, ::normalize(from));
      }))
    return error;
  return to;
}

static std::string describe(const NamedTensor &tensor) {
  return llvm::formatv("{0} of shape [{1}]", runtime::getName(tensor.dtype),
                       llvm::iterator_range(getSizes(tensor)));
}

Error named::assign(const NamedTensor &target, const NamedTensor &source) {
  NamedTensor to = ::normalize(target);
  NamedTensor from = ::normalize(source);
  Extent written, read;
  if (Error error = llvm::joinErrors(measure(to).moveInto(written),
                                     measure(from).moveInto(read)))
    return error;
  if (to.dtype.code != from.dtype.code || to.dtype.bits != from.dtype.bits ||
      getSizes(to) != getSizes(from))
    return createStringError("cannot write " + describe(from) + " into " +
                             describe(to));
  if (written.isEmpty())
    return Error::success();
  if (runtime::overlapsItself(to))
    return createStringError(runtime::kOverlapsItself);
  bool overlap = to.device == from.device && written.begin < read.end &&
                 read.begin < written.end;
  return runCopy(to.device, from.device, [&] {
    return overlap ? copyThrough(to.device, to, from) : copy(to, from);
  });
}
