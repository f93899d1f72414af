# REQUIRES: ptxas
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: env LD_LIBRARY_PATH=%mock NAMED_EMULATOR_MEMORY=16000000 %python %s
"""A library for CUDA, which loads the mock of the driver as it would NVIDIA's."""

import ctypes
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

from Support import c_interface
from Support.c_interface import CUDA, FAILED, UNAVAILABLE
from Support.libraries import build, call, export, refuse_call
from Support.tools import run

PROGRAM = """
!x = tensor<?x?xi32, #named.dims<N, C>>
!y = tensor<?xi32, #named.dims<N>>
func.func @main(%x: !x, %w: !y, %k: index) -> (!y, index, tensor<3xi32>) {
  %s = named.sum %x over [C] : !x -> !y
  %y = named.mul %s, %w : !y, !y -> !y
  %n = named.size %x C : !x -> index
  %m = arith.muli %n, %k : index
  %c = named.constant dense<[5, 6, 7]> : tensor<3xi32>
  return %y, %m, %c : !y, index, tensor<3xi32>
}
"""
cuda = ctypes.CDLL("libcuda.so.1")
cuda.mockTakeLog.restype = ctypes.c_char_p
x = np.arange(60, dtype="i4").reshape(5, 12)
w = np.arange(5, dtype="i4") - 2
STREAM = 0x57AEA


def take_log():
    return [line.split() for line in cuda.mockTakeLog().decode().splitlines()]


def count(log, name):
    return sum(line[0].startswith(name) for line in log)


def in_context(name, *arguments):
    device, context = ctypes.c_int(), c_void_p()
    assert cuda.cuDeviceGet(byref(device), 0) == 0
    assert cuda.cuDevicePrimaryCtxRetain(byref(context), device) == 0
    assert cuda.cuCtxPushCurrent_v2(context) == 0
    assert getattr(cuda, name)(*arguments) == 0
    assert cuda.cuCtxPopCurrent_v2(byref(context)) == 0


def upload(array, offset=0, device=0):
    address = c_void_p()
    in_context("cuMemAlloc_v2", byref(address), c_size_t(array.nbytes + offset))
    to, source = c_void_p(address.value + offset), c_void_p(array.ctypes.data)
    in_context("cuMemcpyHtoDAsync_v2", to, source, c_size_t(array.nbytes), None)
    tensor = c_interface.make_tensor(
        address.value, "i32", array.shape, None, (CUDA, device)
    )
    tensor.byte_offset = offset
    return tensor


def download(result):
    assert result.__dlpack_device__() == (CUDA, 0)
    array = np.empty(result.tensor.shape[: result.tensor.ndim], "i4")
    to, source = c_void_p(array.ctypes.data), c_void_p(result.tensor.data)
    in_context("cuMemcpyDtoHAsync_v2", to, source, c_size_t(array.nbytes), None)
    return array


def measure_free_memory():
    free, total = c_size_t(), c_size_t()
    in_context("cuMemGetInfo_v2", byref(free), byref(total))
    return free.value


def check_on_host(function, x=x, w=w, **options):
    y, m, c = call(function, x, w, 3, **options)
    assert_array_equal(y, x.sum(1, dtype="i4") * w, strict=True)
    assert m == 3 * x.shape[1] and c.tolist() == [5, 6, 7]


function = build(PROGRAM, "--target=cuda", "--chip=sm_90")
path = Path(function.library._name)
info = function.description
assert (info.target, info.processor) == (b"cuda", b"sm_90")
ptx = run(
    "named-compile", "-", "--emit=ptx", "--chip=sm_90", "-o=-", input=PROGRAM.encode()
)
assert ".target sm_90" in ptx and ptx.encode() + b"\0" in path.read_bytes()
assert "%ymm" not in run("llvm-objdump", "-d", path)
assert not take_log()

os.environ["CUDA_VISIBLE_DEVICES"] = ""
refuse_call(function, x, w, 3, says="found no CUDA device", status=UNAVAILABLE)
del os.environ["CUDA_VISIBLE_DEVICES"]
for device, message in [(1, "compiled for sm_90, but"), (2, "no CUDA device 2")]:
    refuse_call(function, x, w, 3, device_id=device, says=message, status=UNAVAILABLE)

check_on_host(function)
check_on_host(function, x[::-1, ::3], np.broadcast_to(w[0], 5))
check_on_host(function, x[:0], w[:0])
check_on_host(function, x[:, :0])

# Tensors on the device are used where they are, and nothing waits for the stream.
on_device = [upload(x), upload(w), export(3)]
function(*on_device, stream=STREAM)
take_log()
y, m, c = function(*on_device, stream=STREAM)
log = take_log()
queued = [line for line in log if "Async" in line[0] or line[0] == "cuLaunchKernel"]
assert count(queued, "cuLaunchKernel") and all(f"{STREAM:X}" in line for line in queued)
for slow in ["cuMemAlloc", "cuMemcpyHtoD", "cuMemcpyDtoH", "cuModule", "cuStreamSync"]:
    assert not count(log, slow), slow
assert_array_equal(download(y), x.sum(1) * w)
assert download(c).tolist() == [5, 6, 7] and np.from_dlpack(m) == 36

# One tensor on the device is enough to keep the results there, even if misaligned.
y, m, c = function(upload(x, offset=4), export(w), export(3))
assert_array_equal(download(y), x.sum(1) * w)
del y, m, c

transposed = c_interface.make_tensor(
    on_device[0].data, "i32", (5, 12), (1, 5), (CUDA, 0)
)
scalar = c_interface.make_tensor(on_device[0].data, "i64", (), None, (CUDA, 0))
for arguments, message in [
    ([transposed, w, 3], "#0 is on CUDA device 0 and is not contiguous"),
    ([x, w, scalar], "#2 is on CUDA device 0, but a scalar must be in host memory"),
    ([on_device[0], upload(w, device=1), 3], "but an earlier one is on device 0"),
]:
    refuse_call(function, *arguments, says=message)
refuse_call(function, x, w[:4], 3, says="dimension 'N'", status=FAILED)

# Failures give back all that they took, and `trim` all that calls have kept.
assert info.trim() == 0
free = measure_free_memory()
large = np.ones((5, 1000000), "i4")
refuse_call(function, large, w, 3, says="out of memory on the device", status=FAILED)
with ThreadPoolExecutor(4) as pool:
    list(pool.map(lambda n: check_on_host(function, x + n, stream=n), range(12)))
assert measure_free_memory() < free
assert info.trim() == 0 and measure_free_memory() == free

older = build(PROGRAM, "--target=cuda")
check_on_host(older, device_id=1)

# Device 1 has less shared memory than the widest tile for sm_80 needs.
matmul = build(
    """!a = tensor<1152x256xf16>
    !b = tensor<256x2560xf16>
    func.func @main(%a: !a, %b: !b) -> tensor<1152x2560xf16> {
      %c = named.matmul %a, %b : !a, !b -> tensor<1152x2560xf16>
      return %c : tensor<1152x2560xf16>
    }""",
    "--target=cuda",
)
a, b = np.ones((1152, 256), "f2"), np.ones((256, 2560), "f2")
assert (call(matmul, a, b, device_id=1)[0] == 256).all()
assert matmul.description.trim() == 0


def load_afresh(name):
    shutil.copy(path.with_suffix(".mlir"), f"{name}.mlir")
    return c_interface.Function(shutil.copy(path, f"{name}.so"))


# Each driver call of a first use fails in turn. The next use works all the same,
# unless the driver could not even tell its version.
take_log()
check_on_host(load_afresh("whole"))
for number, (name, *_) in enumerate(take_log(), 1):
    fresh = load_afresh(f"fault{number}")
    free = measure_free_memory()
    cuda.mockFail(number)
    try:
        call(fresh, x, w, 3)
    except c_interface.Error as error:
        assert "injected fault" in str(error), (name, error)
        assert error.status in (UNAVAILABLE, FAILED)
    else:
        raise AssertionError(f"the failure of {name} went unnoticed")
    if name != "cuDriverGetVersion":
        check_on_host(fresh)
    # What stays is the constant.
    assert fresh.description.trim() == 0 and free - measure_free_memory() <= 12, name

# So does each call that giving memory back makes.
check_on_host(function)
take_log()
assert info.trim() == 0
for number, (name, *_) in enumerate(take_log(), 1):
    check_on_host(function)
    cuda.mockFail(number)
    assert info.trim() == FAILED, name
    cuda.mockFail(0)
