// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles a function of a program into a library, an object, LLVM IR or PTX.

#include "named/AOT/AheadOfTime.h"
#include "named/AOT/CHeader.h"
#include "named/Execution/Executable.h"
#include "named/Support/Notice.h"
#include "named/Support/OutputFile.h"
#include "named/Support/Version.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::named;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;
using llvm::Error;
using llvm::Expected;
using Format = OutputOptions::Format;

namespace {

struct Flags {
  cl::OptionCategory category{"named-compile options"};
  cl::opt<std::string> program{cl::Positional, cl::Required,
                               cl::desc("<program.mlir>"), cl::cat(category)};
  cl::opt<std::string> output{"o", cl::Required, cl::value_desc("file"),
                              cl::desc("Where to write, or -"),
                              cl::cat(category)};
  cl::opt<std::string> entry{
      "entry", cl::init("main"), cl::value_desc("function"),
      cl::desc("The function to compile (default: main)"), cl::cat(category)};
  cl::opt<std::string> emit{
      "emit", cl::init("shared"), cl::value_desc("shared|object|llvm|ptx"),
      cl::desc("What to write (default: shared)"), cl::cat(category)};
  cl::opt<std::string> target{
      "target", cl::value_desc("cpu|cuda"),
      cl::desc("Where it will run (default: cpu, or cuda for PTX)"),
      cl::cat(category)};
  cl::opt<std::string> cpu{
      "cpu", cl::value_desc("name"),
      cl::desc("The processor, such as x86-64-v3 or znver4 (default: native, "
               "or generic for cuda)"),
      cl::cat(category)};
  cl::opt<std::string> chip{
      "chip", cl::init(NVPTXPipelineOptions().chip), cl::value_desc("sm_90"),
      cl::desc("The oldest GPU that it will run on (default: sm_80)"),
      cl::cat(category)};
  cl::opt<bool> tf32{
      "tf32",
      cl::desc("Let f32 matmuls on the GPU round their operands to TF32"),
      cl::cat(category)};
  cl::opt<bool> strict{"strict", cl::desc("Check names in strict mode"),
                       cl::cat(category)};
  cl::opt<std::string> prefix{
      "prefix", cl::value_desc("name"),
      cl::desc("Starts the C symbols (default: from the output's name)"),
      cl::cat(category)};
  cl::opt<std::string> header{
      "header", cl::value_desc("file.h"),
      cl::desc("Where to write the C header (default: beside the output)"),
      cl::cat(category)};
};

} // namespace

static Error makeError(const Twine &where, const Twine &message) {
  return llvm::createStringError(where + ": error: " + message);
}

static Error usageError(const Twine &message) {
  return makeError("named-compile", message);
}

static Expected<OutputOptions> readOutputOptions(const Flags &flags) {
  auto format = llvm::StringSwitch<std::optional<Format>>(flags.emit)
                    .Case("shared", Format::Shared)
                    .Case("object", Format::Object)
                    .Case("llvm", Format::LLVM)
                    .Case("ptx", Format::PTX)
                    .Default(std::nullopt);
  if (!format)
    return usageError("--emit must be shared, object, llvm or ptx, not '" +
                      flags.emit + "'");
  bool isPTX = format == Format::PTX;
  bool forCUDA = isPTX;
  if (flags.target.getNumOccurrences()) {
    forCUDA = flags.target == "cuda";
    if (!forCUDA && flags.target != "cpu")
      return usageError("--target must be cpu or cuda, not '" + flags.target +
                        "'");
  }
  if (!forCUDA && (isPTX || flags.tf32 || flags.chip.getNumOccurrences()))
    return usageError(Twine(isPTX        ? "--emit ptx"
                            : flags.tf32 ? "--tf32"
                                         : "--chip") +
                      " needs --target cuda");
  if (isPTX && flags.header.getNumOccurrences())
    return usageError("--header is given, but PTX has no C interface");

  Expected<Processor> processor =
      Processor::find(flags.cpu.getNumOccurrences() ? StringRef(flags.cpu)
                      : forCUDA                     ? "generic"
                                                    : "native");
  if (!processor)
    return usageError(toString(processor.takeError()));
  std::string prefix = flags.prefix;
  if (!flags.prefix.getNumOccurrences())
    prefix = flags.output == "-" ? "program" : derivePrefix(flags.output);
  if (Error error = checkPrefix(prefix))
    return usageError(toString(std::move(error)));
  return OutputOptions{*format, forCUDA, *processor, prefix};
}

/// Empty if there is to be none. A file that the user has not named is replaced
/// only if this tool wrote it.
static Expected<std::string> chooseHeader(const Flags &flags, Format format,
                                          const OutputFile &output) {
  if (flags.header.getNumOccurrences())
    return flags.header.getValue();
  if (format == Format::LLVM || format == Format::PTX ||
      output.getTarget().empty())
    return "";
  SmallString<128> path(flags.output);
  StringRef name = llvm::sys::path::filename(flags.output);
  if (size_t version = name.rfind(".so."); version != StringRef::npos)
    path.pop_back_n(name.size() - version - strlen(".so"));
  llvm::sys::path::replace_extension(path, "h");
  if (fs::is_regular_file(path)) {
    auto old = llvm::MemoryBuffer::getFile(path);
    if (!old || !(*old)->getBuffer().starts_with(kHeaderBanner))
      return makeError(path, "the header would replace a file that "
                             "named-compile did not write; remove that, or "
                             "choose a path with --header");
  }
  return std::string(path);
}

static Expected<std::unique_ptr<OutputFile>> openOutput(const Flags &flags,
                                                        StringRef path) {
  if (Error error = OutputFile::spareProgram(path, flags.program))
    return error;
  return OutputFile::open(path);
}

static Error write(OutputFile &output, OutputFile *header,
                   const CompiledOutput &compiled) {
  output.getStream() << compiled.contents;
  if (Error error = output.flush())
    return error;
  if (header) {
    header->getStream() << compiled.header;
    if (Error error = header->commit())
      return error;
  }
  return output.commit();
}

/// An empty error stands for diagnostics that have been printed.
static Error run(const Flags &flags) {
  Expected<OutputOptions> options = readOutputOptions(flags);
  if (!options)
    return options.takeError();
  Expected<Source> source = readSource(flags.program, getCompilerRegistry());
  if (!source)
    return source.takeError();

  std::unique_ptr<OutputFile> output, header;
  if (Error error = openOutput(flags, flags.output).moveInto(output))
    return error;
  Expected<std::string> path = chooseHeader(flags, options->format, *output);
  if (!path)
    return path.takeError();
  if (!path->empty()) {
    if (Error error = openOutput(flags, *path).moveInto(header))
      return error;
    if (output->getTarget().empty()
            ? *path == "-" && flags.output == "-"
            : header->getTarget() == output->getTarget())
      return makeError(*path, "the header and the output are the same file");
  }

  CompileOptions compile;
  compile.strict = flags.strict;
  compile.gpu.chip = flags.chip;
  compile.gpu.tf32 = flags.tf32;
  SlowCompilationNotice notice("named-compile");
  FailureOr<CompiledOutput> compiled = compileAheadOfTime(
      std::move(*source), flags.entry, compile, *options, llvm::errs());
  if (failed(compiled))
    return llvm::createStringError("");
  return write(*output, header.get(), *compiled);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  setVersionPrinter("named-compile");
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Compiles a function ahead of time\n");

  Error error = run(flags);
  if (!error)
    return EXIT_SUCCESS;
  if (std::string message = toString(std::move(error)); !message.empty())
    llvm::errs() << message << '\n';
  return EXIT_FAILURE;
}
