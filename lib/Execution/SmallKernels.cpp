// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SmallKernels.h"

#include "named/Codegen/ToLLVM/Outline.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using mlir::named::codegen::kScheduledAttr;

/// In instructions. A longer kernel hides its call.
constexpr size_t kMaxKernelSize = 400;
/// Of all that is inlined, which bounds the time to compile it.
constexpr size_t kBudget = 2000;

/// With that of its callees; nothing unless all are small kernels.
static std::optional<size_t> getSize(const Function *function) {
  if (!function || !function->hasFnAttribute(kScheduledAttr) ||
      function->size() != 1)
    return std::nullopt;
  size_t size = 0;
  for (const Instruction &instruction : function->front()) {
    std::optional<size_t> part = 1;
    if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction))
      part = getSize(cast<CallBase>(instruction).getCalledFunction());
    if (!part || isa<AllocaInst>(instruction) || size + *part > kMaxKernelSize)
      return std::nullopt;
    size += *part;
  }
  return size;
}

static void inlineWhole(CallBase &call) {
  InlineFunctionInfo info;
  if (InlineFunction(call, info, /*MergeAttributes=*/true).isSuccess())
    for (CallBase *inner : info.InlinedCallSites)
      inlineWhole(*inner);
}

void mlir::named::inlineSmallKernels(Module &code) {
  size_t left = kBudget;
  SmallVector<CallBase *> calls;
  auto consider = [&](Instruction &instruction) {
    auto *call = dyn_cast<CallBase>(&instruction);
    std::optional<size_t> size =
        call ? getSize(call->getCalledFunction()) : std::nullopt;
    if (size && *size <= left) {
      left -= *size;
      calls.push_back(call);
    }
  };
  for (Function &function : code) {
    if (function.isDeclaration() || function.hasFnAttribute(kScheduledAttr))
      continue;
    for (auto blocks = scc_begin(&function); !blocks.isAtEnd(); ++blocks)
      if (blocks.hasCycle())
        for (BasicBlock *block : *blocks)
          for_each(*block, consider);
  }
  for (CallBase *call : calls)
    inlineWhole(*call);
}
