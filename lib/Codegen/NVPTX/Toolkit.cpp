// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The search for a CUDA toolkit.

#include "named/Codegen/NVPTX/Toolkit.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cstdlib>
#include <dlfcn.h>

using namespace mlir::named;
using llvm::StringRef;

static bool hasLibdevice(StringRef folder) {
  return llvm::sys::fs::is_regular_file(folder + "/" + nvptx::kLibdevicePath);
}

/// Where pip puts NVIDIA's packages, if this code is in the package beside
/// them.
static std::string findInstalledToolkit() {
  Dl_info self;
  if (!dladdr(reinterpret_cast<void *>(findInstalledToolkit), &self))
    return {};
  StringRef package = llvm::sys::path::parent_path(self.dli_fname);
  if (llvm::sys::path::filename(package) != "named_mlir")
    return {};
  return (llvm::sys::path::parent_path(package) + "/nvidia/cu13").str();
}

static llvm::SmallVector<StringRef> listCandidates() {
  static const std::string installed = findInstalledToolkit();
  llvm::SmallVector<StringRef> folders;
  for (StringRef folder : std::initializer_list<const char *>{
           std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
           std::getenv("CUDA_ROOT"), installed.c_str(), NAMED_CUDA_TOOLKIT,
           "/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"})
    if (!folder.empty() && !llvm::is_contained(folders, folder))
      folders.push_back(folder);
  return folders;
}

llvm::Expected<std::string> nvptx::findToolkit(StringRef requested) {
  llvm::SmallVector<StringRef> folders =
      requested.empty() ? listCandidates()
                        : llvm::SmallVector<StringRef>{requested};
  for (StringRef folder : folders)
    if (hasLibdevice(folder))
      return folder.str();
  return llvm::createStringError(
      "cannot find libdevice: there is no " + kLibdevicePath + " in '" +
      llvm::join(folders, "', '") + "'; " +
      (requested.empty() ? "set CUDA_HOME to a CUDA toolkit, or run "
                           "utils/setup, which installs what is needed of one, "
                           "as pip does for 'named-mlir[cuda]'"
                         : "name the top folder of a CUDA toolkit, or none to "
                           "have one searched for"));
}
