// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream's translation and optimisation, with our own threads.

#include "named/Execution/Translation.h"

#include "SmallKernels.h"
#include "named/Codegen/ToLLVM/Outline.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar.h"

using namespace mlir;

llvm::Error named::initializeNativeTarget() {
  static const bool hasNoTarget = llvm::InitializeNativeTarget() ||
                                  llvm::InitializeNativeTargetAsmPrinter() ||
                                  llvm::InitializeNativeTargetAsmParser();
  if (hasNoTarget)
    return llvm::createStringError("LLVM has no back end for this processor");
  return llvm::Error::success();
}

/// All that a scheduled function needs: its descriptors and repeated index
/// arithmetic removed, invariants hoisted, and the unrolling that it asks for.
constexpr StringLiteral kScheduledPasses =
    "instsimplify,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm),loop-unroll<no-partial;no-peeling;no-runtime;"
    "no-upperbound>,early-cse,instcombine<no-verify-fixpoint>,simplifycfg";

static llvm::Error optimizeFully(llvm::Module &code,
                                 llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skipper(/*DebugLogging=*/false);
  skipper.registerCallbacks(callbacks);
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  llvm::FunctionPassManager few;
  if (llvm::Error error = builder.parsePassPipeline(few, kScheduledPasses))
    return error;
  for (llvm::Function &function : code) {
    if (!function.hasFnAttribute(named::codegen::kScheduledAttr))
      continue;
    few.run(function, functions);
    function.addFnAttr(llvm::Attribute::OptimizeNone);
  }
  named::inlineSmallKernels(code);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3)
      .run(code, modules);
  for (llvm::Function &function : code)
    if (function.hasFnAttribute(named::codegen::kScheduledAttr))
      function.removeFnAttr(llvm::Attribute::OptimizeNone);
  return llvm::Error::success();
}

static llvm::Error optimize(llvm::Module &code, llvm::TargetMachine &machine) {
  if (machine.getOptLevel() != llvm::CodeGenOptLevel::None)
    return optimizeFully(code, machine);
  // These save more time than they take: they remove the buffers' descriptors,
  // which the quick instruction selector cannot handle.
  llvm::legacy::PassManager passes;
  passes.add(llvm::createInstSimplifyLegacyPass());
  passes.add(llvm::createCFGSimplificationPass());
  passes.run(code);
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<llvm::Module>>
named::translateToLLVM(ModuleOp module, llvm::TargetMachine &machine,
                       llvm::LLVMContext &context, StringRef tuneFor) {
  module->setAttr(
      "llvm.target_triple",
      StringAttr::get(module.getContext(), machine.getTargetTriple().str()));
  module->setAttr(
      "llvm.data_layout",
      StringAttr::get(module.getContext(),
                      machine.createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(module, context);
  if (!code)
    return llvm::createStringError("translation to LLVM IR failed");
  for (llvm::Function &function : *code) {
    if (tuneFor.empty() || function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", machine.getTargetCPU());
    function.addFnAttr("target-features", machine.getTargetFeatureString());
    function.addFnAttr("tune-cpu", tuneFor);
  }
  if (llvm::Error error = optimize(*code, machine))
    return error;
  // See Runtime/Threads.h.
  for (llvm::Function &function : *code)
    if (function.isDeclaration() && function.getName().starts_with("__kmpc_"))
      function.setName("named_rt" + function.getName().drop_front().str());
  return code;
}

namespace {
/// Keeps the machine scheduler out of the functions that ask for it. No other
/// switch is less than global.
struct OrderKeeper : llvm::OptPassGate {
  explicit OrderKeeper(const llvm::Module &code) {
    for (const llvm::Function &function : code)
      if (function.hasFnAttribute(named::codegen::kOrderedAttr))
        kept.insert(("function (" + function.getName() + ")").str());
  }

  bool isEnabled() const override { return !kept.empty(); }
  bool shouldRunPass(StringRef pass, StringRef unit) const override {
    return pass != "machine-scheduler" || !kept.contains(unit);
  }

  llvm::StringSet<> kept;
};
} // namespace

llvm::Expected<std::string> named::emitObject(llvm::Module &code,
                                              llvm::TargetMachine &machine) {
  SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr,
                                  llvm::CodeGenFileType::ObjectFile))
    return llvm::createStringError("LLVM cannot write an object file here");
  llvm::LLVMContext &context = code.getContext();
  llvm::OptPassGate &usual = context.getOptPassGate();
  OrderKeeper keeper(code);
  context.setOptPassGate(keeper);
  passes.run(code);
  context.setOptPassGate(usual);
  return std::string(bytes);
}
