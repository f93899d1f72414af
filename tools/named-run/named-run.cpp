// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles a function of a program and runs it on .npy files.

#include "Elements.h"
#include "Npy.h"
#include "named/Execution/Executable.h"
#include "named/Runtime/Arguments.h"
#include "named/Runtime/CUDA/Device.h"
#include "named/Runtime/Environment.h"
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
      cl::desc("Once for each result, and then for each argument that is "
               "written (default: print them)"),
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
      "tf32",
      cl::desc("Let f32 matmuls on the GPU round their operands to TF32"),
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

using Tensors = std::vector<OwnedTensor>;
using OutputFiles = std::vector<std::unique_ptr<OutputFile>>;

} // namespace

static Error makeError(const Twine &where, const Twine &message) {
  return llvm::createStringError(where + ": error: " + message);
}

static Error usageError(const Twine &message) {
  return makeError("named-run", message);
}

/// An error at the function's location.
static Error makeError(const Executable &function, const Twine &message) {
  return llvm::createStringError(function.getInfo().location +
                                 "error: " + message);
}

static Expected<Target> chooseTarget(const Flags &flags) {
  Expected<NamedDevice> device = parseDevice(flags.target);
  if (!device)
    return usageError(toString(device.takeError()));
  if (!isHost(*device) && flags.threads.getNumOccurrences())
    return usageError("--threads needs --target cpu");
  if (isHost(*device) && (flags.tf32 || flags.chip.getNumOccurrences()))
    return usageError(Twine(flags.tf32 ? "--tf32" : "--chip") +
                      " needs --target cuda or cuda-emulated");
  Expected<Target> target = Target::open(*device, flags.chip);
  if (!target)
    return usageError(toString(target.takeError()));
  return target;
}

static Expected<unsigned> chooseThreads(const Flags &flags) {
  if (!flags.threads.getNumOccurrences()) {
    unsigned threads = 0;
    if (runtime::Failure failure = runtime::readDefaultThreadCount(threads))
      return usageError(*failure);
    return threads;
  }
  if (flags.threads == 0 || flags.threads > runtime::kMaxThreads)
    return usageError("--threads must be from 1 to " +
                      Twine(runtime::kMaxThreads));
  return flags.threads.getValue();
}

static Error checkCount(const Executable &function,
                        const cl::list<std::string> &flag, StringRef role,
                        size_t needed) {
  if (flag.empty() || flag.size() == needed)
    return Error::success();
  return makeError(function, formatv("'{0}' has {1} {2}(s), but got {3} --{4}",
                                     function.getInfo().name, needed, role,
                                     flag.size(), flag.ArgStr));
}

static Expected<Tensors> readInputs(const Executable &function,
                                    ArrayRef<std::string> paths) {
  Tensors tensors;
  for (auto [index, path] : llvm::enumerate(paths)) {
    std::string role = "argument #" + std::to_string(index);
    Expected<FileContents> file = readFile(path);
    Expected<OwnedTensor> tensor =
        file ? parseNpy((*file)->getBuffer()) : file.takeError();
    if (!tensor)
      return makeError(path, "cannot read " + role + ": " +
                                 toString(tensor.takeError()));
    // The call checks this too, but could not name the file.
    if (runtime::Failure mismatch = runtime::findMismatch(
            function.getSignature().arguments[index], (*tensor)->dl_tensor))
      return makeError(path, role + " " + *mismatch);
    tensors.push_back(std::move(*tensor));
  }
  return tensors;
}

/// Maps a name to its size, and the empty name to that of unnamed dims.
static Expected<llvm::StringMap<int64_t>>
parseSizes(const Executable &function, ArrayRef<std::string> flags) {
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
    for (const ValueInfo &argument : function.getInfo().arguments)
      for (auto [dimName, dimSize] : llvm::zip(argument.names, argument.sizes))
        if (dimName == key)
          declared.push_back(dimSize);
    if (declared.empty())
      return makeError(function, formatv("--size {0}: no argument of "
                                         "'{1}' has a dimension '{2}'",
                                         flag, function.getInfo().name, name));
    if (!llvm::is_contained(declared, -1) &&
        !llvm::is_contained(declared, size))
      return makeError(function,
                       formatv("--size {0}: dimension '{1}' has the static "
                               "size {2}",
                               flag, name, declared.front()));
  }
  return sizes;
}

static Expected<Tensors> makeRandomInputs(const Executable &function,
                                          ArrayRef<std::string> sizeFlags) {
  Expected<llvm::StringMap<int64_t>> given = parseSizes(function, sizeFlags);
  if (!given)
    return given.takeError();
  Tensors tensors;
  for (auto [index, argument] : llvm::enumerate(function.getInfo().arguments)) {
    SmallVector<int64_t> sizes = argument.sizes;
    for (auto [dim, size, name] : llvm::enumerate(sizes, argument.names)) {
      if (size >= 0)
        continue;
      if (!given->contains(name))
        return makeError(
            function,
            formatv("{0} of argument #{1} is dynamic; pass "
                    "--input for each argument, or --size {2}",
                    runtime::describeDim(
                        function.getSignature().arguments[index], dim),
                    index, name.empty() ? "'*=SIZE'" : name + "=SIZE"));
      size = given->lookup(name);
    }
    NamedTensor model = {nullptr,
                         kHost,
                         static_cast<int32_t>(sizes.size()),
                         argument.dtype,
                         sizes.data(),
                         nullptr,
                         0};
    if (runtime::Failure failure =
            runtime::allocateLike(model, tensors.emplace_back()))
      return makeError(function,
                       formatv("argument #{0}: {1}", index, *failure));
    fillRandomly(tensors.back()->dl_tensor, index);
  }
  return tensors;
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

static Error writeOutputs(const OutputFiles &files, const Tensors &results) {
  for (auto [file, result] : llvm::zip_equal(files, results)) {
    writeNpy(file->getStream(), result->dl_tensor);
    if (Error error = file->flush())
      return error;
  }
  for (const std::unique_ptr<OutputFile> &file : files)
    if (Error error = file->commit())
      return error;
  return Error::success();
}

/// The positions of the arguments that a call writes.
static SmallVector<size_t> listWritten(const Executable &function) {
  return llvm::filter_to_vector(
      llvm::seq(function.getInfo().arguments.size()), [&](size_t index) {
        return runtime::isWritten(function.getSignature(), index);
      });
}

/// `results` end with the written arguments.
static Error printResults(const Executable &function, const Tensors &results) {
  Expected<std::unique_ptr<OutputFile>> output = OutputFile::open("-");
  if (!output)
    return output.takeError();
  raw_ostream &stream = (*output)->getStream();
  const NamedFunction &signature = function.getSignature();
  SmallVector<size_t> written = listWritten(function);
  for (auto [index, result] : llvm::enumerate(results)) {
    bool isResult = index < signature.num_results;
    size_t own = isResult ? index : written[index - signature.num_results];
    stream << (isResult ? "result #" : "argument #") << own << ": "
           << runtime::formatType(
                  (isResult ? signature.results : signature.arguments)[own],
                  result->dl_tensor.shape)
           << '\n';
    printElements(stream, result->dl_tensor);
  }
  return (*output)->commit();
}

static Expected<Tensors> call(const Executable &function, const Tensors &inputs,
                              const CallOptions &options) {
  SmallVector<NamedTensor, 8> arguments;
  for (const OwnedTensor &input : inputs)
    arguments.push_back(input->dl_tensor);
  SmallVector<NamedManagedTensor *> results(function.getInfo().results.size());
  if (Error error = function.call(arguments, results, options))
    return usageError(toString(std::move(error)));
  return Tensors(results.begin(), results.end());
}

/// Times at least 3 calls, and as many more as fit in a second, up to 10,000.
/// On a device the tensors stay there, and a call lasts until its work is done.
static Error benchmark(const Executable &function, runtime::Device *device,
                       Tensors &inputs, CallOptions options,
                       raw_ostream &stream) {
  for (auto [input, value] :
       llvm::zip_equal(inputs, function.getInfo().arguments))
    if (device && !value.isScalar)
      if (Error error =
              clone(input->dl_tensor, device->location).moveInto(input))
        return usageError(toString(std::move(error)));
  options.resultsOnDevice = true;
  auto wait = [](runtime::DeviceStream &on) { return on.wait(); };

  using Clock = std::chrono::steady_clock;
  Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  std::vector<double> times;
  while (times.size() < 3 ||
         (times.size() < 10000 && Clock::now() < deadline)) {
    Clock::time_point start = Clock::now();
    if (Error error = call(function, inputs, options).takeError())
      return error;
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

static Error run(const Flags &flags, const Executable &function,
                 const Target &target, const CallOptions &options) {
  const FunctionInfo &info = function.getInfo();
  SmallVector<size_t> written = listWritten(function);
  if (Error error = llvm::joinErrors(
          checkCount(function, flags.inputs, "argument", info.arguments.size()),
          checkCount(function, flags.outputs,
                     written.empty() ? "result" : "output",
                     info.results.size() + written.size())))
    return error;
  Expected<Tensors> inputs = flags.inputs.empty()
                                 ? makeRandomInputs(function, flags.sizes)
                                 : readInputs(function, flags.inputs);
  if (!inputs)
    return inputs.takeError();
  Expected<OutputFiles> outputs = openOutputs(flags.outputs);
  if (!outputs)
    return outputs.takeError();

  Expected<Tensors> results = call(function, *inputs, options);
  if (!results)
    return results.takeError();
  // The benchmark's calls would write them again.
  for (size_t index : written)
    if (Error error = clone((*inputs)[index]->dl_tensor, kHost)
                          .moveInto(results->emplace_back()))
      return usageError(toString(std::move(error)));
  if (flags.benchmark) {
    bool stdoutIsTaken = llvm::is_contained(flags.outputs, "-");
    if (Error error = benchmark(function, target.device, *inputs, options,
                                stdoutIsTaken ? llvm::errs() : llvm::outs()))
      return error;
    llvm::outs().flush();
  }
  if (!outputs->empty())
    return writeOutputs(*outputs, *results);
  return printResults(function, *results);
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
  CallOptions callOptions;
  if (!target.device)
    callOptions.threads = orExit(chooseThreads(flags));
  CompileOptions options;
  options.optimize = !flags.plainLoops;
  options.strict = flags.strict;
  options.gpu.tf32 = flags.tf32;
  Source source = orExit(readSource(flags.program, getCompilerRegistry()));
  std::optional<SlowCompilationNotice> notice("named-run");
  std::unique_ptr<Executable> executable = Executable::compile(
      std::move(source), flags.entry, target, options, llvm::errs());
  notice.reset();
  if (!executable)
    return EXIT_FAILURE;
  orExit(run(flags, *executable, target, callOptions));
  return EXIT_SUCCESS;
}
