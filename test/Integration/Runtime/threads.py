# RUN: %python %s
"""Parallel loops on the runtime's own threads: any team, caller and process."""

import ctypes
import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_array_equal

from Support import capi

function = capi.Function("""
!t = tensor<?x?xf32>
func.func @main(%x: !t, %y: !t) -> (!t, !t) {
  %q = named.div %x, %y : !t, !t -> !t
  %s = named.cumsum %x over [1] : !t -> !t
  return %q, %s : !t, !t
}
""")


def check(threads, rows=301, columns=2000):
    x = np.random.default_rng(rows).integers(1, 99, (rows, columns)).astype("f4")
    y = np.full_like(x, 7)
    assert_array_equal(function(x, y, threads=threads), [x / y, x.cumsum(1)])


def count_threads():
    return len(os.listdir("/proc/self/task"))


before = count_threads()
check(1)
assert count_threads() == before
for _ in range(3):
    check(3)
assert count_threads() == before + 2

# More members than iterations, and an uneven share.
for threads in [2, 7, 64]:
    for rows in [0, 1, 5, 67]:
        check(threads, rows, 40000)

# Idle threads sleep, and wake again.
time.sleep(0.5)
states = [
    open(f"/proc/self/task/{task}/stat").read().rsplit(") ")[1][0]  # noqa: SIM115
    for task in os.listdir("/proc/self/task")
]
assert states.count("R") == 1, states
check(4)

with ThreadPoolExecutor(4) as pool:
    list(pool.map(check, [2, 3, 4, 5] * 10))

# The child has none of its parent's threads, and starts its own.
if (child := os.fork()) == 0:
    check(3)
    os._exit(count_threads() != 3)
assert os.waitpid(child, 0)[1] == 0

# All members round as the caller does. This is "downwards" on x86 and
# "upwards" on AArch64.
libm = ctypes.CDLL("libm.so.6")
assert libm.fesetround(0x400) == 0 or libm.fesetround(0x400000) == 0
for _ in range(5):
    check(4)
