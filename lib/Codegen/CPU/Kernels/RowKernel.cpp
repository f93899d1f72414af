// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs several ops row by row, so that each row stays in the cache.

#include "Kernels.h"
#include "Temporaries.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

void cpu::emitRow(KernelBuilder &b, ArrayRef<Nest> nests, ArrayRef<Index> row) {
  for (size_t i = 0; i < nests.size(); ++i) {
    if (i + 2 < nests.size() && nests[i + 2].schedule.interleaved)
      continue;
    Nest nest = nests[i];
    if (nest.schedule.interleaved)
      nest.producer = &nests[i - 2];
    Box box = nest.getWholeBox(b);
    for (auto [loop, index] : llvm::enumerate(row))
      box[loop] = {index, b.index(1)};
    emitBox(b, nest, box);
  }
}

void cpu::emitRowKernel(KernelBuilder &b, KernelModule &module,
                        ArrayRef<ScheduledOp> ops) {
  Temporaries temporaries(ops);
  SmallVector<Nest, 0> nests = buildNests(b, ops);
  ArrayRef<Index> shared =
      ArrayRef(nests.front().sizes).take_front(nests.front().schedule.shared);
  // An empty tensor may have any number of rows, and none needs a visit.
  Index rows = b.product(shared) * temporaries.hasOutput(b, nests);
  Launch launch(b, module, nests, rows);
  temporaries.allocate(b, nests, 1, launch.getNumWorkers().min(rows));
  launch.run("row", [&](Index worker, Span tasks) {
    temporaries.relocate(b, nests, worker, b.index(0));
    b.forEach(tasks, 1, [&](Index task) {
      emitRow(b, nests, b.delinearize(task, shared));
    });
  });
}
