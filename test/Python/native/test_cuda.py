# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: env LD_LIBRARY_PATH=%mock NAMED_MOCK_PROGRAM=add.mlir %python %s
"""The target `cuda`, and DLPack on its devices, with the mock of the driver."""

import ctypes
from pathlib import Path

import numpy as np
from named_mlir import _native
from numpy.testing import assert_array_equal

from native_checks import ADD, build, call, read, refuse, share
from Support.tools import run

cuda = ctypes.CDLL("libcuda.so.1")
cuda.mockTakeLog.restype = ctypes.c_char_p
STREAM, EVERY_STREAM = "cuStreamSynchronize", "cuCtxSynchronize"


def take_waits():
    calls = [line.split()[0] for line in cuda.mockTakeLog().decode().splitlines()]
    return {name for name in calls if "Synchronize" in name}


Path("add.mlir").write_text(ADD)
run("named-compile", "add.mlir", "--target=cuda", "-o", "add.so")
x = np.arange(12, dtype="f4").reshape(3, 4)
first, second = share(x).copy("cuda"), share(x).copy("cuda:1")
assert (first.device, second.device) == ("cuda:0", "cuda:1")
assert second.__dlpack_device__() == (2, 1)
assert_array_equal(read(first.copy("cuda:1").copy("cuda-emulated")), x)
refuse("no CUDA device 2", first.copy, "cuda:2")
refuse("no CUDA device 2", build, ADD, target="cuda:2")

# A compiled function runs on its own device, and a library on its arguments'.
add = build(ADD, target="cuda", optimize=True)
for function, homes in [
    (add, "000"),
    (build(ADD, target="cuda:1", optimize=True), "111"),
    (_native.load("add.so"), "001"),
]:
    for argument, home in zip([share(x), first, second], homes, strict=True):
        for other in [share(np.asfortranarray(x)), first]:
            (result,) = function([argument, other], True)
            assert result.device == f"cuda:{home}"
            assert_array_equal(read(result), 2 * x)
            assert_array_equal(call(function, argument, other)[0], 2 * x)
del result

# Work on our own memory is only queued, also once the legacy stream shares it.
take_waits()
(result,) = add([first, first], True)
for stream in [None, 1]:
    result.__dlpack__(stream=stream)
add([result, first.copy("cuda")], True)
del result
assert not take_waits()

# Another stream must find the work done, and may use the memory to the end.
(result,) = add([first, first], True)
capsule = result.__dlpack__(stream=0x57AEA)
assert take_waits() == {STREAM}
del result
assert not take_waits()
del capsule
assert take_waits() == {EVERY_STREAM}
refuse("not a CUDA stream", first.__dlpack__, stream=-2)


class Foreign:
    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream, max_version):
        self.stream = stream
        return first.__dlpack__(max_version=max_version)


# A producer is told our stream. It may reuse its memory as soon as an op returns.
foreign = Foreign()
borrowed = share(foreign)
assert foreign.stream == 1 and borrowed.address == first.address
for use in [
    lambda: add([borrowed, first], True),
    lambda: borrowed.copy("cuda"),
    lambda: borrowed.assign(first.copy("cuda")),
]:
    assert not take_waits()
    use()
    assert take_waits() == {STREAM}

# Whichever call of the driver fails, that is an error.
for countdown in range(1, 100):
    cuda.mockFail(countdown)
    try:
        call(add, x, first)
    except _native.Error as error:
        assert "injected fault" in str(error), error
    else:
        break
cuda.mockFail(0)
assert 5 < countdown < 99
