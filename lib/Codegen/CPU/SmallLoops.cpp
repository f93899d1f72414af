// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Keeps threads away from parallel loops that are too small for them.

#include "named/Codegen/Loops/LoopBuilder.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"

namespace mlir::named {
#define GEN_PASS_DEF_CPUSERIALIZESMALLLOOPSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::codegen;

/// Scalar iterations that take about as long as a kernel's work for two
/// threads.
constexpr int64_t kMinThreadedIterations = int64_t{1} << 15;

/// The one loop in `loop`, if their bounds alone tell how long they take.
static scf::ForOp matchScan(scf::ForallOp loop) {
  auto inner = llvm::to_vector(loop.getBody()->getOps<scf::ForOp>());
  if (loop.getNumResults() != 0 || !loop.isNormalized() || inner.size() != 1 ||
      !inner[0].getInductionVar().getType().isIndex() ||
      !loop.isDefinedOutsideOfLoop(inner[0].getLowerBound()) ||
      !loop.isDefinedOutsideOfLoop(inner[0].getUpperBound()))
    return {};
  auto isScalarStep = [&](Operation &op) {
    return inner[0] == &op ||
           isa<memref::LoadOp, memref::StoreOp, scf::InParallelOp>(op) ||
           (isMemoryEffectFree(&op) && op.getNumRegions() == 0);
  };
  return llvm::all_of(*loop.getBody(), isScalarStep) &&
                 llvm::all_of(*inner[0].getBody(), isScalarStep)
             ? inner[0]
             : scf::ForOp();
}

static void serializeIfSmall(scf::ForallOp loop) {
  scf::ForOp inner = matchScan(loop);
  if (!inner)
    return;
  LoopBuilder b(loop);
  Index work = b.index(inner.getUpperBound()) - b.index(inner.getLowerBound());
  for (Value bound : loop.getUpperBound(b))
    work = work * b.index(bound);
  auto copyLoop = [&](bool isSerial) {
    auto copy = cast<scf::ForallOp>(b.clone(*loop));
    IRRewriter rewriter(b.getContext());
    if (isSerial)
      (void)scf::forallToForLoop(rewriter, copy);
    return Values();
  };
  b.branch(
      work.isBelow(b.index(kMinThreadedIterations)),
      [&] { return copyLoop(/*isSerial=*/true); },
      [&] { return copyLoop(/*isSerial=*/false); });
  loop.erase();
}

namespace {

struct SerializeSmallLoopsPass
    : named::impl::CPUSerializeSmallLoopsPassBase<SerializeSmallLoopsPass> {
  void runOnOperation() override { getOperation().walk(serializeIfSmall); }
};

} // namespace
