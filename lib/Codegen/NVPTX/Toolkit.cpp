// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The search for a CUDA toolkit.

#include "Codegen/NVPTX/Toolkit.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <cstdlib>

using namespace mlir::named;
using llvm::StringRef;

static bool hasLibdevice(StringRef folder) {
  return llvm::sys::fs::is_regular_file(folder + "/" + nvptx::kLibdevicePath);
}

static llvm::SmallVector<StringRef> listCandidates() {
  llvm::SmallVector<StringRef> folders;
  for (StringRef folder : std::initializer_list<const char *>{
           std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
           std::getenv("CUDA_ROOT"), NAMED_CUDA_TOOLKIT, "/usr/local/cuda",
           "/opt/cuda", "/usr/lib/cuda"})
    if (!folder.empty() && !llvm::is_contained(folders, folder))
      folders.push_back(folder);
  return folders;
}

llvm::Expected<std::string> nvptx::findToolkit(StringRef requested) {
  llvm::SmallVector<StringRef> folders =
      requested.empty() ? listCandidates() : llvm::SmallVector{requested};
  for (StringRef folder : folders)
    if (hasLibdevice(folder))
      return folder.str();
  return llvm::createStringError(
      "cannot find libdevice: there is no " + kLibdevicePath + " in '" +
      llvm::join(folders, "', '") + "'; " +
      (requested.empty() ? "set CUDA_HOME to a CUDA toolkit, or run "
                           "utils/setup, which installs what is needed of one"
                         : "name the top folder of a CUDA toolkit, or none to "
                           "have one searched for"));
}
