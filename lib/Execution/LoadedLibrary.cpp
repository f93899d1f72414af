// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loads the shared libraries that named-compile writes.

#include "named/Execution/Callable.h"
#include "named/Execution/ForkGuard.h"
#include "named/Support/Stack.h"

#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <dlfcn.h>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;
using mlir::named::Callable;

constexpr StringLiteral kSymbol = "named_function_v1";
/// For the dynamic linker.
constexpr size_t kStackBytes = size_t{256} << 10;

namespace {

class LoadedLibrary final : public Callable {
public:
  LoadedLibrary(const NamedFunction &function, bool isSharded) {
    description.signature = &function;
    followsArguments = StringRef(function.target) == "cuda";
    sharded = isSharded;
    if (followsArguments)
      device = {NAMED_DEVICE_CUDA, 0};
  }

  Error invoke(mlir::named::runtime::LibraryCall &call,
               const mlir::named::CallOptions &options) const override {
    NamedOptions given = {sizeof(given), static_cast<int32_t>(options.threads),
                          /*device_id=*/0, options.stream};
    char message[4096];
    if (getSignature().call(call.arguments, call.numArguments, call.results,
                            call.numResults, &given, message,
                            sizeof(message)) == NAMED_OK)
      return Error::success();
    return createStringError(Twine(message));
  }
};

} // namespace

/// `dlopen` would crash on a file that is cut short, and run the constructors
/// of any other library.
static Error checkLibrary(MemoryBufferRef contents) {
  if (identify_magic(contents.getBuffer()) != file_magic::elf_shared_object)
    return createStringError("it is not a shared library; make one with "
                             "named-compile --emit shared");
  // This reads the table of sections, which ends the file.
  auto file = object::ObjectFile::createELFObjectFile(contents);
  if (!file)
    return createStringError("it is truncated or damaged: " +
                             toString(file.takeError()));
  for (const object::ELFSymbolRef &symbol :
       cast<object::ELFObjectFileBase>(**file).getDynamicSymbolIterators())
    if (expectedToOptional(symbol.getName()) == kSymbol)
      return Error::success();
  return createStringError("it has no symbol '" + kSymbol +
                           "', so named-compile did not write it");
}

/// Loads a copy, which no later change to the file can reach.
static Expected<std::shared_ptr<const Callable>> openCopy(StringRef contents) {
  int file = memfd_create("named-library", MFD_CLOEXEC);
  if (file < 0)
    return errorCodeToError(errnoAsErrorCode());
  raw_fd_ostream stream(file, /*shouldClose=*/false, /*unbuffered=*/true);
  stream << contents;
  std::error_code code = stream.error();
  stream.clear_error();
  // `dlopen` knows a library by its path, so the descriptor stays open.
  std::string path = "/proc/self/fd/" + std::to_string(file);
  void *handle = code ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    close(file);
    return code ? errorCodeToError(code) : createStringError(Twine(dlerror()));
  }
  void *symbol = dlsym(handle, kSymbol.str().c_str());
  if (!symbol)
    return createStringError(Twine(dlerror()));
  return std::make_shared<LoadedLibrary>(
      *reinterpret_cast<decltype(&named_function_v1)>(symbol)(),
      dlsym(handle, "named_sharded_v1") != nullptr);
}

static Expected<std::shared_ptr<const Callable>> loadOnce(StringRef path) {
  sys::fs::file_status status;
  if (std::error_code code = sys::fs::status(path, status))
    return errorCodeToError(code);
  if (!sys::fs::is_regular_file(status) || path.contains('\0'))
    return createStringError("it is not a file");
  auto contents = MemoryBuffer::getFile(path, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/true,
                                        /*IsVolatile=*/true);
  if (!contents)
    return errorCodeToError(contents.getError());
  StringRef bytes = (*contents)->getBuffer();

  static std::mutex mutex;
  static auto &loaded =
      *new std::map<BLAKE3Result<>, std::shared_ptr<const Callable>>;
  std::scoped_lock<std::mutex> lock(mutex);
  BLAKE3Result<> digest = BLAKE3::hash(arrayRefFromStringRef(bytes));
  if (auto found = loaded.find(digest); found != loaded.end())
    return found->second;
  if (Error error = checkLibrary(**contents))
    return error;
  Expected<std::shared_ptr<const Callable>> function = openCopy(bytes);
  if (!function)
    return function.takeError();
  return loaded[digest] = *function;
}

Expected<std::shared_ptr<const Callable>> Callable::load(StringRef path) {
  std::shared_ptr<const Callable> function;
  if (Error error = withStack(kStackBytes, [&] {
        ForkGuard guard;
        return loadOnce(path).moveInto(function);
      }))
    return createStringError("cannot load '" + path +
                             "': " + toString(std::move(error)));
  return function;
}
