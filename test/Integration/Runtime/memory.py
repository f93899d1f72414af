# RUN: %python %s
"""Buffers are aligned, reused and freed early, and guard pages catch stray accesses."""

import ctypes
import os
import resource
import signal
import sys
from pathlib import Path

import numpy as np

from Support import capi
from Support.tools import run

STEPS = 40
CHAIN = "".join(
    f"%e{i} = bufferization.alloc_tensor() : !m\n"
    f"%t{i + 1} = linalg.add ins(%t{i}, %t0 : !m, !m) outs(%e{i} : !m) -> !m\n"
    for i in range(STEPS)
)
PROGRAM = f"""
func.func @empty(%n: index) -> tensor<?xi8> {{
  %e = tensor.empty(%n) : tensor<?xi8>
  return %e : tensor<?xi8>
}}
func.func @address(%x: tensor<?xi8>) -> index {{
  %b = bufferization.to_buffer %x read_only : tensor<?xi8> to memref<?xi8>
  %a = memref.extract_aligned_pointer_as_index %b : memref<?xi8> -> index
  return %a : index
}}
!m = tensor<1024x1024xf64>
func.func @chain(%t0: !m) -> !m {{
  {CHAIN}
  return %t{STEPS} : !m
}}
"""

if len(sys.argv) > 1:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # An argument touches its guard page.
    (start,) = capi.Function(PROGRAM, "address")(np.zeros(10, np.int8))
    edge = start + 10 * (os.environ["NAMED_GUARD_PAGES"] == "after")
    assert edge % resource.getpagesize() == 0
    # Compiled code cannot stray, so this does.
    (buffer,) = capi.Function(PROGRAM, "empty")(10)
    address = buffer.ctypes.data + int(sys.argv[2])
    if sys.argv[1] == "read":
        ctypes.string_at(address, 1)
    else:
        ctypes.memset(address, 1, 1)
    del buffer
    sys.exit()

for side, entry, index, status in [
    ("after", "read", 9, 0),
    ("after", "read", 64, -signal.SIGSEGV),
    ("after", "write", 9, 0),
    ("after", "write", 10, -signal.SIGABRT),
    ("before", "read", 0, 0),
    ("before", "read", -1, -signal.SIGSEGV),
]:
    environment = os.environ | {"NAMED_GUARD_PAGES": side}
    run(sys.executable, __file__, entry, index, status=status, env=environment)


def count_mapped_mib():
    return (
        int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        >> 20
    )


empty = capi.Function(PROGRAM, "empty")
for size in (1, 100, 65_000, 66_000, 3 << 20):
    assert empty(size)[0].ctypes.data % 64 == 0

assert empty(0)[0].shape == (0,)

# Fresh pages would be zero.
empty(5 << 20)[0][:] = 7
assert (empty(5 << 20)[0] == 7).all()

# Each of the 8 MiB temporaries goes after its last use, not at the return.
chain = capi.Function(PROGRAM, "chain", optimize=False)
before = count_mapped_mib()
for _ in range(3):
    assert (chain(np.ones((1024, 1024)))[0] == STEPS + 1).all()
assert count_mapped_mib() - before < 64

# A tensor that grows leaves no trail of blocks, and mostly reuses its pages.
start, reused = count_mapped_mib(), 0
for size in range(1 << 20, 4 << 20, 1 << 14):
    (grown,) = empty(size)
    reused += grown[0] == 9
    grown[0] = 9
    del grown
assert count_mapped_mib() - start < 16 and reused > 150

# The cache is bounded: many sizes pass through it, untouched.
for step in range(16):
    empty(int(1.3**step * 10) << 20)
assert count_mapped_mib() - before < 1024 + 64
assert capi.count_live_buffers() == 0
