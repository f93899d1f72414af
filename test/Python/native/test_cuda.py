"""The target `cuda`, and DLPack on its devices, with the mock of the driver."""

import ctypes
from pathlib import Path

import numpy as np
import pytest
from named_mlir import _native
from numpy.testing import assert_array_equal

from native_checks import ADD, build, call, read, refuse, share
from processes import BUILD
from Support.tools import run

pytestmark = [
    pytest.mark.own_process(
        LD_LIBRARY_PATH=str(BUILD / "test/mock"), NAMED_MOCK_PROGRAM="add.mlir"
    )
]


x = np.arange(12, dtype="f4").reshape(3, 4)
STREAM, EVERY_STREAM = "cuStreamSynchronize", "cuCtxSynchronize"


def take_waits(cuda):
    calls = [line.split()[0] for line in cuda.mockTakeLog().decode().splitlines()]
    return {name for name in calls if "Synchronize" in name}


@pytest.fixture(autouse=True)
def cuda(in_tmp_path):
    """The mock of the driver, with the program that it runs in the current folder."""
    Path("add.mlir").write_text(ADD)
    mock = ctypes.CDLL("libcuda.so.1")
    mock.mockTakeLog.restype = ctypes.c_char_p
    return mock


def prepare():
    """A function and an array on the first device."""
    return build(ADD, target="cuda", optimize=True), share(x).copy("cuda")


def test_devices():
    first, second = share(x).copy("cuda"), share(x).copy("cuda:1")
    assert (first.device, second.device) == ("cuda:0", "cuda:1")
    assert second.__dlpack_device__() == (2, 1)
    assert_array_equal(read(first.copy("cuda:1").copy("cuda-emulated")), x)
    refuse("no CUDA device 2", first.copy, "cuda:2")
    refuse("no CUDA device 2", build, ADD, target="cuda:2")


def test_where_a_function_runs():
    # A compiled function runs on its own device, and a library on its arguments'.
    run("named-compile", "add.mlir", "--target=cuda", "-o", "add.so")
    (add, first), second = prepare(), share(x).copy("cuda:1")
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


def test_our_own_memory_needs_no_wait(cuda):
    add, first = prepare()
    # Work on our own memory is only queued, also once the legacy stream shares it.
    take_waits(cuda)
    (result,) = add([first, first], True)
    for stream in [None, 1]:
        result.__dlpack__(stream=stream)
    add([result, first.copy("cuda")], True)
    del result
    assert not take_waits(cuda)


def test_exporting_to_another_stream(cuda):
    add, first = prepare()
    # Another stream must find the work done, and may use the memory to the end.
    take_waits(cuda)
    (result,) = add([first, first], True)
    capsule = result.__dlpack__(stream=0x57AEA)
    assert take_waits(cuda) == {STREAM}
    del result
    assert not take_waits(cuda)
    del capsule
    assert take_waits(cuda) == {EVERY_STREAM}
    refuse("not a CUDA stream", first.__dlpack__, stream=-2)


class Foreign:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream, max_version):
        self.stream = stream
        return self.array.__dlpack__(max_version=max_version)


def test_borrowed_memory(cuda):
    add, first = prepare()
    # A producer is told our stream. It may reuse its memory as soon as an op returns.
    take_waits(cuda)
    foreign = Foreign(first)
    borrowed = share(foreign)
    assert foreign.stream == 1 and borrowed.address == first.address
    for use in [
        lambda: add([borrowed, first], True),
        lambda: borrowed.copy("cuda"),
        lambda: borrowed.assign(first.copy("cuda")),
    ]:
        assert not take_waits(cuda)
        use()
        assert take_waits(cuda) == {STREAM}


def test_faults_of_the_driver(cuda):
    add, first = prepare()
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
