# TARGETS: cuda-emulated cuda
# RUN: %python %s
"""Arguments and results that stay on a device, and the life of its memory."""

import dataclasses
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_array_equal

from Support import capi
from Support.targets import TARGET

PROGRAM = """
!v = tensor<?xf32>
func.func @main(%x: !v, %y: !v) -> (!v, !v, tensor<2xf32>, index) {
  %table = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %sum = named.add %x, %y : !v, !v -> !v
  %n = named.size %x 0 : !v -> index
  return %sum, %x, %table, %n : !v, !v, tensor<2xf32>, index
}
func.func @scalar(%x: f32) -> f32 {
  return %x : f32
}
func.func @ones(%n: index) -> tensor<?xi8> {
  %r = named.ones %n : index -> tensor<?xi8>
  return %r : tensor<?xi8>
}
"""


def failure(function, *arguments):
    try:
        function(*arguments)
    except capi.Error as error:
        return str(error)
    raise AssertionError("the call succeeded")


function = capi.Function(PROGRAM)
target = function.target
x = np.arange(1003, dtype=np.float32)
there = target.upload(x)

launches = target.count_launches()
total, same, table, size = function.on_device(there, x)
assert target.count_launches() == launches + 1
assert size == len(x) and same.address != there.address
assert target.count_device_buffers() == 4

# Kernels assume 16 bytes of alignment, which a caller's view need not have.
for skip in range(1, 5):
    view = dataclasses.replace(there, address=there.address + 4 * skip, shape=(999,))
    assert_array_equal(function(view, x[:999])[0], x[skip:][:999] + x[:999])

# An argument that the function needs on the host is copied there.
on_cpu = capi.Function(PROGRAM, target="cpu")
assert_array_equal(on_cpu(x, there)[0], 2 * x)
scalar = capi.Function(PROGRAM, "scalar")
assert scalar(target.upload(np.float32(1.5))) == [1.5]


def call_repeatedly(seed):
    """Its result is released by another thread."""
    y = there
    for _ in range(20):
        y = function.on_device(y, x * 0 + seed)[0]
    return y


with ThreadPoolExecutor(4) as pool:
    for seed, y in enumerate(pool.map(call_repeatedly, range(8))):
        assert_array_equal(y.numpy(), x + 20 * seed)

function = None
for result, expected in [(total, 2 * x), (same, x), (table, [1, 2])]:
    assert_array_equal(result.numpy(), expected)
total = same = table = size = result = there = view = y = None
assert target.count_device_buffers() == capi.count_live_buffers() == 0

if TARGET == "cuda-emulated":
    os.environ["NAMED_EMULATOR_MEMORY"] = str(4 << 20)
    ones = capi.Function(PROGRAM, "ones")
    # The second fits only once the cache has given the first back.
    for size in (2 << 20, 3 << 20):
        assert (ones(size)[0] == 1).all()
    held = ones.on_device(3 << 20)
    message = failure(ones, 2 << 20)
    assert "out of memory on the device, which has 1 of 4 MiB free; use" in message
    del held
    assert (ones(2 << 20)[0] == 1).all()
