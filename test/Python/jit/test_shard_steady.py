# REQUIRES: mpi
# RUN: %mpiexec -n 2 %python %s
# RUN: not %mpiexec -n 2 %python %s fail 2>&1 | FileCheck %s
"""10,000 sharded steps leak nothing, and a rank that fails ends the job."""

import os
import sys

import named_mlir as nm

from checks import resident_bytes, same


@nm.jit(shard="N")
def step(w, x):
    gradient = nm.grad(lambda w: (x * w).square().mean())(w)
    return w - gradient, x.flip("N")


w, x = nm.ones(300, names=["C"]), nm.ones(5, 300, names=["N", "C"])
for index in range(11_000):
    if index == 1000:
        # CHECK-DAG: ValueError: its own mistake
        # CHECK-DAG: rank 1 has exited
        if sys.argv[1:] and nm.get_rank() == 1:
            raise ValueError("its own mistake")
        same(w, [(1 - 2 / 300) ** index] * 300, rtol=1e-3)
        before = resident_bytes(), len(os.listdir("/proc/self/fd"))
    w, x = step(w, x)
assert resident_bytes() - before[0] < 1 << 20, resident_bytes() - before[0]
assert len(os.listdir("/proc/self/fd")) == before[1]
