// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles a function of a program and runs it on .npy files.

#include "Elements.h"
#include "Npy.h"
#include "named/Execution/Executable.h"
#include "named/Runtime/CUDA/Device.h"
#include "named/Support/Notice.h"
#include "named/Support/OutputFile.h"
#include "named/Support/ReadFile.h"
#include "named/Support/Version.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

#include <chrono>

using namespace mlir;
using namespace mlir::named;
namespace cl = llvm::cl;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;

namespace {

struct Flags {
  cl::OptionCategory category{"named-run options"};
  cl::opt<std::string> program{cl::Positional, cl::Required,
                               cl::desc("<program.mlir>"), cl::cat(category)};
  cl::opt<std::string> entry{
      "entry", cl::init("main"), cl::value_desc("function"),
      cl::desc("The function to run (default: main)"), cl::cat(category)};
  cl::list<std::string> inputs{
      "input", cl::value_desc("x.npy"),
      cl::desc("Once for each argument, in order (default: random values)"),
      cl::cat(category)};
  cl::list<std::string> outputs{
      "output", cl::value_desc("y.npy"),
      cl::desc("Once for each result, in order (default: print them)"),
      cl::cat(category)};
  cl::list<std::string> sizes{
      "size", cl::value_desc("NAME=N"),
      cl::desc("The size of a dynamic dimension of random inputs; '*=N' sizes "
               "the unnamed ones"),
      cl::cat(category)};
  cl::opt<std::string> target{
      "target", cl::value_desc("cpu|cuda|cuda-emulated"),
      cl::desc("Where to run (default: NAMED_TARGET, or cpu)"),
      cl::cat(category)};
  cl::opt<std::string> chip{"chip", cl::value_desc("sm_90"),
                            cl::desc("The GPU to compile for (default: the "
                                     "device's; sm_90 when emulated)"),
                            cl::cat(category)};
  cl::opt<bool> tf32{
      "tf32", cl::desc("Let f32 products on the GPU round their factors"),
      cl::cat(category)};
  cl::opt<unsigned> threads{
      "threads", cl::value_desc("N"),
      cl::desc("The number of threads (default: NAMED_NUM_THREADS, "
               "OMP_NUM_THREADS, or one for each processor that is ours)"),
      cl::cat(category)};
  cl::opt<bool> benchmark{"benchmark",
                          cl::desc("Call repeatedly and report the time"),
                          cl::cat(category)};
  cl::opt<bool> plainLoops{
      "plain-loops",
      cl::desc("Do not fuse, vectorise, thread or approximate: the reference"),
      cl::cat(category)};
  cl::opt<bool> strict{"strict", cl::desc("Check names in strict mode"),
                       cl::cat(category)};
};

using OutputFiles = std::vector<std::unique_ptr<OutputFile>>;

} // namespace

static Error makeError(const Twine &where, const Twine &message) {
  return llvm::createStringError(where + ": error: " + message);
}

static Error usageError(const Twine &message) {
  return makeError("named-run", message);
}

static Expected<Target> chooseTarget(const Flags &flags) {
  Expected<Target::Kind> kind = Target::parseKind(flags.target);
  if (!kind)
    return usageError(toString(kind.takeError()));
  if (*kind != Target::Kind::CPU && flags.threads.getNumOccurrences())
    return usageError("--threads needs --target cpu");
  if (*kind == Target::Kind::CPU &&
      (flags.tf32 || flags.chip.getNumOccurrences()))
    return usageError(Twine(flags.tf32 ? "--tf32" : "--chip") +
                      " needs --target cuda or cuda-emulated");
  Expected<Target> target = Target::open(*kind, flags.chip);
  if (!target)
    return usageError(toString(target.takeError()));
  return target;
}

static Expected<unsigned> chooseThreads(const Flags &flags) {
  if (!flags.threads.getNumOccurrences()) {
    Expected<unsigned> threads = getDefaultThreadCount();
    if (!threads)
      return usageError(toString(threads.takeError()));
    return threads;
  }
  if (flags.threads == 0 || flags.threads > runtime::kMaxThreads)
    return usageError("--threads must be from 1 to " +
                      Twine(runtime::kMaxThreads));
  return flags.threads.getValue();
}

static Error checkCount(const FunctionInfo &info,
                        const cl::list<std::string> &flag, StringRef role,
                        size_t needed) {
  if (flag.empty() || flag.size() == needed)
    return Error::success();
  return makeError(info.location,
                   formatv("'{0}' has {1} {2}(s), but got {3} --{4}", info.name,
                           needed, role, flag.size(), flag.ArgStr));
}

static Expected<std::vector<Array>> readInputs(const FunctionInfo &info,
                                               ArrayRef<std::string> paths) {
  std::vector<Array> arrays;
  for (auto [index, path, argument] : llvm::enumerate(paths, info.arguments)) {
    std::string role = "argument #" + std::to_string(index);
    Expected<FileContents> file = readFile(path);
    Expected<Array> array =
        file ? parseNpy((*file)->getBuffer()) : file.takeError();
    if (!array)
      return makeError(path, "cannot read " + role + ": " +
                                 toString(array.takeError()));
    if (auto mismatch = argument.findMismatch(array->getView()))
      return makeError(path, role + " " + *mismatch);
    arrays.push_back(std::move(*array));
  }
  return arrays;
}

/// Maps a name to its size, and the empty name to that of unnamed dims.
static Expected<llvm::StringMap<int64_t>>
parseSizes(const FunctionInfo &info, ArrayRef<std::string> flags) {
  llvm::StringMap<int64_t> sizes;
  for (StringRef flag : flags) {
    auto [name, number] = flag.split('=');
    int64_t size = 0;
    if (name.empty() || number.getAsInteger(10, size) || size < 0)
      return usageError("--size expects NAME=N with N from 0 to 2^63 - 1, "
                        "not '" +
                        flag + "'");
    StringRef key = name == "*" ? "" : name;
    if (sizes.try_emplace(key, size).first->second != size)
      return usageError("--size gives '" + name + "' two sizes");
    SmallVector<int64_t> declared;
    for (const ValueInfo &argument : info.arguments)
      for (auto [dimName, dimSize] : llvm::zip(argument.names, argument.sizes))
        if (dimName == key)
          declared.push_back(dimSize);
    if (declared.empty())
      return makeError(info.location, formatv("--size {0}: no argument of "
                                              "'{1}' has a dimension '{2}'",
                                              flag, info.name, name));
    if (!llvm::is_contained(declared, ShapedType::kDynamic) &&
        !llvm::is_contained(declared, size))
      return makeError(info.location,
                       formatv("--size {0}: dimension '{1}' has the static "
                               "size {2}",
                               flag, name, declared.front()));
  }
  return sizes;
}

static Expected<std::vector<Array>>
makeRandomInputs(const FunctionInfo &info, ArrayRef<std::string> sizeFlags) {
  Expected<llvm::StringMap<int64_t>> given = parseSizes(info, sizeFlags);
  if (!given)
    return given.takeError();
  std::vector<Array> arrays;
  for (auto [index, argument] : llvm::enumerate(info.arguments)) {
    SmallVector<int64_t> sizes = argument.sizes;
    for (auto [dim, size, name] : llvm::enumerate(sizes, argument.names)) {
      if (ShapedType::isStatic(size))
        continue;
      if (!given->contains(name))
        return makeError(info.location,
                         formatv("{0} of argument #{1} is dynamic; pass "
                                 "--input for each argument, or --size {2}",
                                 argument.describeDim(dim), index,
                                 name.empty() ? "'*=SIZE'" : name + "=SIZE"));
      size = given->lookup(name);
    }
    Expected<Array> array = Array::allocate(argument.dtype, sizes);
    if (!array)
      return makeError(info.location, formatv("argument #{0}: {1}", index,
                                              toString(array.takeError())));
    fillRandomly(*array, index);
    arrays.push_back(std::move(*array));
  }
  return arrays;
}

static Expected<OutputFiles> openOutputs(ArrayRef<std::string> paths) {
  OutputFiles files;
  llvm::StringSet<> targets;
  for (const std::string &path : paths) {
    Expected<std::unique_ptr<OutputFile>> file = OutputFile::open(path);
    if (!file)
      return file.takeError();
    StringRef target = (*file)->getTarget();
    if (!target.empty() && !targets.insert(target).second)
      return makeError(path, "the file is given to --output twice");
    files.push_back(std::move(*file));
  }
  return files;
}

static Error writeOutputs(const OutputFiles &files, ArrayRef<Array> results) {
  for (auto [file, result] : llvm::zip_equal(files, results)) {
    writeNpy(file->getStream(), result);
    if (Error error = file->flush())
      return error;
  }
  for (const std::unique_ptr<OutputFile> &file : files)
    if (Error error = file->commit())
      return error;
  return Error::success();
}

static Error printResults(const FunctionInfo &info, ArrayRef<Array> results) {
  Expected<std::unique_ptr<OutputFile>> output = OutputFile::open("-");
  if (!output)
    return output.takeError();
  raw_ostream &stream = (*output)->getStream();
  for (auto [index, result, value] : llvm::enumerate(results, info.results)) {
    stream << "result #" << index << ": " << value.formatType(result.getSizes())
           << '\n';
    printElements(stream, result);
  }
  return (*output)->commit();
}

/// Times at least 3 calls, and as many more as fit in a second, up to 10,000.
/// On a device the tensors stay there, and a call lasts until its work is done.
static Error benchmark(const Executable &executable, runtime::Device *device,
                       SmallVector<ArrayView> arguments, CallOptions options,
                       raw_ostream &stream) {
  std::vector<Array> copies;
  copies.reserve(arguments.size());
  for (auto [view, value] :
       llvm::zip_equal(arguments, executable.getInfo().arguments)) {
    if (!device || value.isScalar)
      continue;
    Expected<Array> copy = Array::transfer(view, device);
    if (!copy)
      return usageError(toString(copy.takeError()));
    view = copies.emplace_back(std::move(*copy)).getView();
  }
  options.resultsOnDevice = true;
  auto wait = [](runtime::DeviceStream &on) { return on.wait(); };

  using Clock = std::chrono::steady_clock;
  Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  std::vector<double> times;
  while (times.size() < 3 ||
         (times.size() < 10000 && Clock::now() < deadline)) {
    Clock::time_point start = Clock::now();
    if (Error error = executable.call(arguments, options).takeError())
      return usageError(toString(std::move(error)));
    if (device)
      if (auto failure = runtime::DeviceStream::with(*device, nullptr, wait))
        return usageError(*failure);
    times.push_back(
        std::chrono::duration<double, std::milli>(Clock::now() - start)
            .count());
  }
  llvm::sort(times);
  stream << formatv(
      "median {0:f4} ms, minimum {1:f4} ms over {2} calls on {3}\n",
      times[times.size() / 2], times.front(), times.size(),
      device ? device->getName()
             : std::to_string(options.threads) + " thread(s)");
  return Error::success();
}

static Error run(const Flags &flags, const Executable &executable,
                 const Target &target, const CallOptions &options) {
  const FunctionInfo &info = executable.getInfo();
  if (Error error = llvm::joinErrors(
          checkCount(info, flags.inputs, "argument", info.arguments.size()),
          checkCount(info, flags.outputs, "result", info.results.size())))
    return error;
  Expected<std::vector<Array>> inputs =
      flags.inputs.empty() ? makeRandomInputs(info, flags.sizes)
                           : readInputs(info, flags.inputs);
  if (!inputs)
    return inputs.takeError();
  Expected<OutputFiles> outputs = openOutputs(flags.outputs);
  if (!outputs)
    return outputs.takeError();

  SmallVector<ArrayView> arguments;
  for (const Array &input : *inputs)
    arguments.push_back(input.getView());
  Expected<std::vector<Array>> results = executable.call(arguments, options);
  if (!results)
    return usageError(toString(results.takeError()));
  if (flags.benchmark) {
    bool stdoutIsTaken = llvm::is_contained(flags.outputs, "-");
    if (Error error = benchmark(executable, target.device, arguments, options,
                                stdoutIsTaken ? llvm::errs() : llvm::outs()))
      return error;
    llvm::outs().flush();
  }
  if (!outputs->empty())
    return writeOutputs(*outputs, *results);
  return printResults(info, *results);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // libLLVM registers a `--threads` of its own.
  if (cl::Option *option = cl::getRegisteredOptions().lookup("threads"))
    option->removeArgument();
  setVersionPrinter("named-run");
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(
      argc, argv, "Compiles a function and runs it on .npy files\n");

  llvm::ExitOnError orExit;
  Target target = orExit(chooseTarget(flags));
  if (!flags.inputs.empty() && !flags.sizes.empty())
    orExit(usageError("--size is for random inputs, and --input is given"));
  for (const std::string &path : flags.outputs)
    orExit(OutputFile::spareProgram(path, flags.program));
  CallOptions call;
  if (!target.device)
    call.threads = orExit(chooseThreads(flags));
  CompileOptions options;
  options.optimize = !flags.plainLoops;
  options.strict = flags.strict;
  options.gpu.tf32 = flags.tf32;
  Source source = orExit(readSource(flags.program, getCompilerRegistry()));
  std::optional<SlowCompilationNotice> notice("named-run");
  FailureOr<Executable> executable = Executable::compile(
      std::move(source), flags.entry, target, options, llvm::errs());
  notice.reset();
  if (failed(executable))
    return EXIT_FAILURE;
  orExit(run(flags, *executable, target, call));
  return EXIT_SUCCESS;
}
