// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The keys, the format and the size of the cache on disk.

#include "DiskCache.h"

#include "named/Codegen/CPU/Host.h"
#include "named/Codegen/NVPTX/Toolkit.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// After LLVM's headers, which its macros would break.
#include <link.h>

using namespace mlir;
using namespace mlir::named;
namespace fs = llvm::sys::fs;

/// What a small file takes on a disk.
constexpr uint64_t kBlockBytes = 4096;

namespace {

/// Serialises fields, so that no two sequences give the same bytes.
struct Writer {
  void add(uint64_t number) { llvm::encodeULEB128(number, stream); }
  void add(StringRef text) {
    add(text.size());
    stream << text;
  }
  template <typename... Fields>
  void addAll(const Fields &...fields) {
    (add(fields), ...);
  }

  std::string bytes;
  llvm::raw_string_ostream stream{bytes};
};

/// Reads what a `Writer` of the same build wrote.
struct Reader {
  uint64_t takeNumber() { return data.getULEB128(&offset); }
  std::string takeText() { return data.getBytes(&offset, takeNumber()).str(); }

  llvm::DataExtractor data;
  uint64_t offset = 0;
};

} // namespace

static Digest hash(StringRef first, StringRef second) {
  llvm::BLAKE3 hasher;
  hasher.update(first);
  hasher.update(second);
  return hasher.final();
}

Digest named::hashRequest(StringRef program, StringRef entry,
                          const Configuration &configuration) {
  Writer fields;
  fields.addAll(entry, configuration.target.isEmulated,
                configuration.target.capability,
                static_cast<uint64_t>(configuration.effort),
                configuration.strict, configuration.optionText);
  return hash(fields.bytes, program);
}

//===----------------------------------------------------------------------===//
// Keys
//===----------------------------------------------------------------------===//

static StringRef findBuildID(const dl_phdr_info &file) {
  for (const auto &segment : ArrayRef(file.dlpi_phdr, file.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE)
      continue;
    uint64_t alignment = std::max<uint64_t>(segment.p_align, 4);
    const auto *notes =
        llvm::bit_cast<const char *>(file.dlpi_addr + segment.p_vaddr);
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) < segment.p_memsz;) {
      const auto &note = *reinterpret_cast<const ElfW(Nhdr) *>(notes + at);
      StringRef name(notes + at + sizeof(note), note.n_namesz);
      at = llvm::alignTo(at + sizeof(note) + note.n_namesz, alignment);
      if (note.n_type == NT_GNU_BUILD_ID && name.starts_with("GNU"))
        return {notes + at, note.n_descsz};
      at = llvm::alignTo(at + note.n_descsz, alignment);
    }
  }
  return {};
}

/// The linker's hash of the loaded file that holds `function`, if it has one.
/// The file at its path may be of another build by now.
template <typename Function>
static StringRef findBuildIDOf(Function *function) {
  std::pair<uintptr_t, StringRef> query(reinterpret_cast<uintptr_t>(function),
                                        {});
  auto visit = [](dl_phdr_info *file, size_t, void *data) {
    auto &[address, id] = *static_cast<decltype(query) *>(data);
    for (const auto &segment : ArrayRef(file->dlpi_phdr, file->dlpi_phnum))
      if (address - (file->dlpi_addr + segment.p_vaddr) < segment.p_memsz)
        id = findBuildID(*file);
    return id.empty() ? 0 : 1;
  };
  dl_iterate_phdr(visit, &query);
  return query.second;
}

/// The build and the processor. Empty if the build cannot be told from others.
static std::string describeCompiler() {
  StringRef ours = findBuildIDOf(describeCompiler);
  if (ours.empty())
    return {};
  Writer fields;
  fields.addAll(ours, findBuildIDOf(registerMLIRContextCLOptions),
                findBuildIDOf(llvm::sys::getHostCPUName),
                llvm::sys::getHostCPUName());
  llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  SmallVector<StringRef> names(features.keys());
  llvm::sort(names);
  for (StringRef name : names)
    fields.addAll(name, features.lookup(name));
  CPUTarget host = cpu::getHostTarget();
  fields.addAll(host.l1Bytes, host.l2Bytes);
  return fields.bytes;
}

static void describeLibdevice(Writer &fields, const std::string &chosen) {
  // Without one, only a program with no kernel compiles.
  std::string toolkit =
      llvm::expectedToOptional(nvptx::findToolkit(chosen)).value_or("");
  fs::file_status status;
  if (!fs::status(toolkit + "/" + nvptx::kLibdevicePath, status))
    fields.addAll(toolkit, status.getSize(),
                  status.getLastModificationTime().time_since_epoch().count());
}

llvm::Expected<CacheFile> CacheFile::find(const Digest &request,
                                          const Configuration &configuration) {
  CacheFile file;
  StringRef size = std::getenv("NAMED_CACHE_SIZE");
  if (!size.empty() && size.trim().getAsInteger(10, file.maxBytes))
    return llvm::createStringError(
        "NAMED_CACHE_SIZE must be a number of bytes, not '" + size + "'");
  static const std::string &compiler = *new std::string(describeCompiler());
  if (file.maxBytes == 0 || compiler.empty())
    return file;

  SmallString<128> folder(StringRef(std::getenv("NAMED_CACHE_DIR")));
  if (folder.empty() && llvm::sys::path::cache_directory(folder)) {
    // An empty XDG_CACHE_HOME or HOME must not mean the current folder.
    if (!llvm::sys::path::is_absolute(folder))
      return file;
    llvm::sys::path::append(folder, "named-mlir");
  }
  file.folder = folder.str();
  Writer fields;
  fields.add(compiler);
  if (configuration.target.device)
    describeLibdevice(fields, configuration.options.gpu.toolkit);
  file.key = hash(fields.bytes, llvm::toStringRef(request));
  return file;
}

/// `pruneCache` removes only files with this prefix.
std::string CacheFile::getPath() const {
  return folder + "/llvmcache-" + llvm::toHex(key, /*LowerCase=*/true);
}

//===----------------------------------------------------------------------===//
// Contents: a checksum, and then the fields
//===----------------------------------------------------------------------===//

/// Includes the key, so that a renamed file is rejected too.
Digest CacheFile::computeChecksum(StringRef contents) const {
  return hash(llvm::toStringRef(key), contents);
}

static void writeValues(Writer &fields, ArrayRef<ValueInfo> values) {
  fields.add(values.size());
  for (const ValueInfo &value : values) {
    fields.addAll(value.elementType, value.isScalar, value.sizes.size());
    for (auto [size, name] : llvm::zip_equal(value.sizes, value.names))
      fields.addAll(size, name);
  }
}

static void readValues(Reader &fields, SmallVectorImpl<ValueInfo> &values) {
  values.resize(fields.takeNumber());
  for (ValueInfo &value : values) {
    value.elementType = fields.takeText();
    value.dtype = *parseDataType(value.elementType);
    value.isScalar = fields.takeNumber();
    for (uint64_t rank = fields.takeNumber(); rank > 0; --rank) {
      value.sizes.push_back(fields.takeNumber());
      value.names.push_back(fields.takeText());
    }
  }
}

std::optional<CacheEntry> CacheFile::read() const {
  int file = folder.empty()
                 ? -1
                 : open(getPath().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return std::nullopt;
  llvm::scope_exit closer([&] { close(file); });
  // The entry will be run as code.
  struct stat status = {};
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_uid != geteuid() ||
      static_cast<uint64_t>(status.st_size) > maxBytes)
    return std::nullopt;
  // Not mapped, since it may be cut short meanwhile.
  auto buffer = llvm::MemoryBuffer::getOpenFileSlice(file, "", status.st_size,
                                                     0, /*IsVolatile=*/true);
  if (!buffer)
    return std::nullopt;
  StringRef checksum = (*buffer)->getBuffer().take_front(sizeof(Digest));
  StringRef contents = (*buffer)->getBuffer().substr(sizeof(Digest));
  if (checksum != llvm::toStringRef(computeChecksum(contents)))
    return std::nullopt;
  // Pruning goes by the time of access, which many mounts do not keep.
  futimens(file, nullptr);

  Reader fields{{contents, /*IsLittleEndian=*/true, /*AddressSize=*/8}};
  CacheEntry entry;
  auto &[info, object, kernels] = entry.code;
  for (std::string *text :
       {&entry.warnings, &object, &kernels, &info.name, &info.location})
    *text = fields.takeText();
  info.isSharded = fields.takeNumber();
  readValues(fields, info.arguments);
  readValues(fields, info.results);
  info.writes.resize(fields.takeNumber());
  for (int32_t &result : info.writes)
    result = static_cast<int32_t>(fields.takeNumber());
  return entry;
}

void CacheFile::write(const CacheEntry &entry) const {
  if (folder.empty())
    return;
  const auto &[info, object, kernels] = entry.code;
  Writer fields;
  fields.addAll(entry.warnings, object, kernels, info.name, info.location,
                info.isSharded);
  writeValues(fields, info.arguments);
  writeValues(fields, info.results);
  fields.add(info.writes.size());
  for (int32_t result : info.writes)
    fields.add(result);
  uint64_t bytes = sizeof(Digest) + fields.bytes.size();
  if (bytes > maxBytes ||
      fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all))
    return;

  // LLVM's temporary files would install signal handlers in the host.
  std::string temporary = getPath() + ".XXXXXX";
  int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0)
    return;
  llvm::raw_fd_ostream stream(file, /*shouldClose=*/true);
  stream << llvm::toStringRef(computeChecksum(fields.bytes)) << fields.bytes;
  stream.close();
  if (stream.has_error() || fs::rename(temporary, getPath()))
    unlink(temporary.c_str());
  stream.clear_error();

  // Prune after a random sample of writes, chosen by the key's hash: about once
  // for each sixteenth of the size limit that all processes together write.
  uint64_t sample = llvm::support::endian::read64le(key.data());
  if (sample % maxBytes >= 16 * std::max(bytes, kBlockBytes))
    return;
  llvm::CachePruningPolicy policy;
  policy.Interval = policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizePercentageOfAvailableSpace = 0;
  policy.MaxSizeBytes = maxBytes;
  policy.MaxSizeFiles = llvm::divideCeil(maxBytes, kBlockBytes);
  llvm::pruneCache(folder, policy);
}
