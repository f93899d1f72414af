// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Outlines a kernel and runs it on as many threads as it is worth.

#include "Kernels.h"
#include "named/Codegen/ToLLVM/Outline.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::named::cpu;

void named::cpu::markScheduled(func::FuncOp function) {
  function.setPrivate();
  // Inlining would double the code, and add up the frames of all kernels.
  function.setNoInline(true);
  function->setDiscardableAttr(
      "passthrough",
      Builder(function).getStrArrayAttr({"noinline", kScheduledAttr}));
}

static Index getMaxThreads(KernelBuilder &b, KernelModule &module) {
  Value count = module.runtime.call(b, b.getLoc(), named::kNumThreads, {},
                                    b.getI32Type());
  return b.index(arith::IndexCastOp::create(b, b.getIndexType(), count));
}

static Index countIterations(KernelBuilder &b, const Nest &nest) {
  SmallVector<Index> sizes = nest.sizes;
  // Reading a right factor takes as long as all the rows that are skinny.
  if (nest.schedule.skinnyRows != 0) {
    Index &rows = sizes[nest.getNumLeadingParallel() - 2];
    rows = rows.max(b.index(nest.schedule.skinnyRows));
  }
  return b.product(sizes);
}

Launch::Launch(KernelBuilder &b, KernelModule &module, ArrayRef<Nest> nests,
               Index tasks)
    : b(b), module(module), tasks(tasks), workers(b.index(1)),
      needsFence(b.boolean(false)) {
  for (const Nest &nest : nests)
    if (nest.bypasses)
      needsFence = b.either(needsFence, nest.bypasses);
  Index worth = b.index(0);
  for (const Nest &nest : nests)
    if (nest.schedule.grain != 0)
      worth = worth + countIterations(b, nest) / b.index(nest.schedule.grain);
  if (worth.is(0) || tasks.is(1))
    return;
  worth = worth.min(tasks);
  workers =
      b.index(b.branch(
                   b.index(1).isBelow(worth),
                   [&] { return Values{worth.min(getMaxThreads(b, module))}; },
                   [&] { return Values{b.index(1)}; })
                  .front());
}

/// Returns a function that takes `types`, then the values that `body` uses from
/// outside, and those.
static std::pair<func::FuncOp, Values>
buildFunction(KernelBuilder &b, KernelModule &module, StringRef name,
              TypeRange types, function_ref<void(ValueRange)> body) {
  auto function =
      func::FuncOp::create(b.getLoc(), name, b.getFunctionType(types, {}));
  markScheduled(function);
  module.symbols.insert(function);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(function.addEntryBlock());
  body(function.getArguments());
  func::ReturnOp::create(b);
  return {function, isolate(function)};
}

void named::cpu::emitCall(KernelBuilder &b, KernelModule &module,
                          StringRef name, function_ref<void()> body) {
  auto [function, captures] =
      buildFunction(b, module, name, {}, [&](ValueRange) { body(); });
  func::CallOp::create(b, function, captures);
}

void Launch::run(StringRef kind, function_ref<void(Index, Span)> body) {
  func::FuncOp kernel;
  Values captures;
  std::tie(kernel, captures) = buildFunction(
      b, module, (kind + "_kernel").str(), b.getIndexType(),
      [&](ValueRange arguments) {
        Index worker = workers.is(1) ? b.index(0) : b.index(arguments.front());
        Index begin = worker * tasks / workers;
        Index end = (worker + b.index(1)) * tasks / workers;
        body(worker, {begin, end - begin});
        b.when(needsFence, [&] {
          LLVM::FenceOp::create(b, LLVM::AtomicOrdering::seq_cst, StringRef());
        });
      });

  auto call = [&](Value worker) {
    Values arguments = {worker};
    llvm::append_range(arguments, captures);
    func::CallOp::create(b, kernel, arguments);
    return Values();
  };
  b.branch(
      workers.equals(b.index(1)), [&] { return call(b.index(0)); },
      [&] {
        Value first = b.index(0), step = b.index(1);
        scf::ParallelOp::create(
            b, first, Value(workers), step,
            [&](OpBuilder &, Location, ValueRange worker) { call(worker[0]); });
        return Values();
      });
}
