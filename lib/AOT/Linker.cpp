// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A shared library is made from the very object that a user could link.

#include "Linker.h"

#include "Embedded.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace {

/// A temporary folder, and commands on its files.
class Workspace {
public:
  ~Workspace() {
    if (!folder.empty())
      consumeError(errorCodeToError(sys::fs::remove_directories(folder)));
  }

  Error create() {
    SmallString<128> parent;
    sys::path::system_temp_directory(/*ErasedOnReboot=*/true, parent);
    // Absolute, so that no path can be taken for a flag.
    std::error_code code = sys::fs::make_absolute(parent);
    std::string name = (parent + "/named-XXXXXX").str();
    if (!code && !mkdtemp(name.data()))
      code = errnoAsErrorCode();
    if (code)
      return createStringError("cannot make a temporary folder in '" + parent +
                               "': " + code.message() +
                               "; set TMPDIR to another");
    folder = name;
    return Error::success();
  }

  std::string getPath(StringRef name) const {
    return folder + "/" + name.str();
  }

  Error write(StringRef name, StringRef contents) const {
    std::error_code code;
    raw_fd_ostream file(getPath(name), code);
    if (!code) {
      file << contents;
      file.close();
      code = file.error();
      file.clear_error();
    }
    return code ? createFileError(getPath(name), code) : Error::success();
  }

  Expected<std::string> read(StringRef name) const {
    auto file = MemoryBuffer::getFile(getPath(name));
    if (!file)
      return createFileError(getPath(name), file.getError());
    return (*file)->getBuffer().str();
  }

  /// Returns the file that the C compiler makes of `arguments`.
  Expected<std::string> link(ArrayRef<StringRef> arguments) const;

private:
  std::string folder;
};

} // namespace

static Expected<std::string> findCompiler() {
  if (ErrorOr<std::string> path = sys::findProgramByName("cc"))
    return *path;
  if (sys::fs::can_execute(NAMED_C_COMPILER))
    return NAMED_C_COMPILER;
  return createStringError(
      "cannot link: there is no 'cc' on PATH; install gcc or clang");
}

Expected<std::string> Workspace::link(ArrayRef<StringRef> arguments) const {
  Expected<std::string> compiler = findCompiler();
  if (!compiler)
    return compiler;
  std::string output = getPath("output"), log = getPath("log"), reason;
  SmallVector<StringRef> command = {*compiler, "-o", output};
  append_range(command, arguments);
  if (sys::ExecuteAndWait(*compiler, command, std::nullopt,
                          {StringRef(), StringRef(log), StringRef(log)}, 0, 0,
                          &reason) == 0)
    return read("output");
  return createStringError(
      "cannot link: '" + *compiler + "' failed: " + reason + "\n" +
      StringRef(expectedToOptional(read("log")).value_or("")).rtrim());
}

static void add(objcopy::NameMatcher &names, StringRef name) {
  cantFail(names.addMatcher(objcopy::NameOrPattern::create(
      name, objcopy::MatchStyle::Literal, [](Error error) { return error; })));
}

/// Makes local every symbol that `contents` defines, but for `exported`.
static Expected<std::string> localize(StringRef contents,
                                      ArrayRef<std::string> exported) {
  auto binary = object::ObjectFile::createObjectFile({contents, "the object"});
  if (!binary)
    return binary.takeError();
  objcopy::ConfigManager config;
  for (StringRef symbol : exported)
    add(config.Common.SymbolsToKeepGlobal, symbol);
  // The linker keeps the needs of the sections that it has dropped.
  for (const object::SymbolRef &symbol : (*binary)->symbols())
    if (cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined)
      add(config.Common.UnneededSymbolsToRemove, cantFail(symbol.getName()));
  std::string result;
  raw_string_ostream stream(result);
  if (Error error = objcopy::executeObjcopyOnBinary(config, **binary, stream))
    return error;
  return result;
}

Expected<std::string>
mlir::named::linkWithRuntime(StringRef code, ArrayRef<std::string> exported,
                             bool shared) {
  Workspace files;
  if (Error error = files.create())
    return error;
  if (Error error = joinErrors(files.write("code.o", code),
                               files.write("runtime.o", getRuntimeObject())))
    return error;
  std::string keep = "-Wl,--gc-sections,-u," + join(exported, ",-u,");
  Expected<std::string> joined =
      files.link({"-r", "-nostdlib", keep, files.getPath("code.o"),
                  files.getPath("runtime.o"), "-lgcc"});
  if (!joined)
    return joined;
  Expected<std::string> object = localize(*joined, exported);
  if (!object || !shared)
    return object;
  if (Error error = files.write("library.o", *object))
    return error;
  return files.link({"-shared", "-Wl,--as-needed,-z,defs",
                     files.getPath("library.o"), "-lm"});
}
