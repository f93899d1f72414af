// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One thread for each iteration of a parallel loop, with its body as written.

#include "LoopKernels.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

constexpr int64_t kThreads = 128;
/// The status buffer: which check failed first, counted from 1, and the values
/// that it compared.
constexpr int64_t kStatusSlots = 3;

Iterations::Iterations(KernelBuilder &b, scf::ParallelOp loop)
    : count(b.index(1)), loop(loop) {
  for (auto [lower, upper, step] : llvm::zip_equal(
           loop.getLowerBound(), loop.getUpperBound(), loop.getStep())) {
    Index end = b.index(b.createOrFold<arith::MaxSIOp>(lower, upper));
    counts.push_back((end - b.index(lower)).ceilDiv(b.index(step)));
  }
  count = b.product(counts);
}

IRMapping Iterations::enter(KernelBuilder &b, Index number) {
  IRMapping mapping;
  for (auto [variable, lower, step, position] :
       llvm::zip_equal(loop.getInductionVars(), loop.getLowerBound(),
                       loop.getStep(), b.delinearize(number, counts)))
    mapping.map(variable, Value(b.index(lower) + position * b.index(step)));
  return mapping;
}

/// Replaces `failure` by an exit. The first thread to reach it records it.
static void recordFailure(KernelBuilder &b, LLVM::CallOp failure,
                          int64_t number, Pointer status) {
  b.setInsertionPoint(failure);
  Value none = b.zero(status.type);
  Value exchange = LLVM::AtomicCmpXchgOp::create(
      b, status.address, none, b.toInteger(b.index(number), 64),
      LLVM::AtomicOrdering::monotonic, LLVM::AtomicOrdering::monotonic);
  b.when(LLVM::ExtractValueOp::create(b, exchange, 1), [&] {
    int64_t slot = 0;
    for (Value compared : failure.getArgOperands().drop_front())
      b.store(compared, b.advance(status, b.index(++slot)));
  });
  NVVM::Exit::create(b);
}

void nvptx::emitLoopKernel(KernelBuilder &b, scf::ParallelOp loop) {
  SmallVector<LLVM::CallOp> failures;
  loop.walk([&](LLVM::CallOp call) { failures.push_back(call); });
  Scratch status(b, b.boolean(!failures.empty()), b.index(kStatusSlots));
  auto read = [&](int64_t slot) -> Value {
    return memref::LoadOp::create(b, status.getBuffer(), Value(b.index(slot)));
  };
  if (!failures.empty())
    memref::StoreOp::create(b, b.zero(b.getI64Type()), status.getBuffer(),
                            Value(b.index(0)));

  Iterations iterations(b, loop);
  Index threads = b.index(kThreads);
  Grid grid{iterations.count.ceilDiv(threads), threads, kThreads};
  b.launch("loops", grid, [&](Index block, Index thread) {
    Index number = block * threads + thread;
    b.when(b.isWithin(number, iterations.count, threads), [&] {
      IRMapping mapping = iterations.enter(b, number);
      for (Operation &op : loop.getBody()->without_terminator())
        b.clone(op, mapping);
      OpBuilder::InsertionGuard guard(b);
      int64_t count = 0;
      for (LLVM::CallOp failure : failures) {
        auto copy = cast<LLVM::CallOp>(mapping.lookup(failure.getOperation()));
        recordFailure(b, copy, ++count, {status.getAddress(), b.getI64Type()});
        copy.erase();
      }
    });
  });
  if (failures.empty())
    return;

  Index failed =
      b.index(arith::IndexCastOp::create(b, b.getIndexType(), read(0)));
  int64_t count = 0;
  for (LLVM::CallOp failure : failures)
    b.when(failed.equals(b.index(++count)), [&] {
      Values operands = {
          b.clone(*failure.getOperand(0).getDefiningOp())->getResult(0)};
      while (operands.size() < failure.getNumOperands())
        operands.push_back(read(static_cast<int64_t>(operands.size())));
      b.clone(*failure)->setOperands(operands);
    });
}
