"""Compiles programs through the C API, and calls them on NumPy arrays without copies.

    f = capi.Function(mlir_text, entry="main", optimize=True)
    (y,) = f(x, w, threads=2)

    g = capi.Function(mlir_text, target="cuda-emulated", chip="sm_80")
    (y,) = g.on_device(g.target.upload(x), w)

A call releases the GIL. bf16 travels as the dtype "V2". Under NAMED_GUARD_PAGES each
argument is copied next to a guard page. The library is the C API and Probes.cpp.
"""

import ctypes as c
import math
import os
import weakref
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from Support.c_interface import CPU, DataType, Result, Tensor, struct

KINDS = "iuf V b"  # NumPy's letter for each DLPack type code
EMULATED, UNCACHED, RESULTS_ON_DEVICE = 12, 8, 1
GUARDED = os.environ.get("NAMED_GUARD_PAGES", "") not in ("", "0")
BUILD = os.environ.get("NAMED_BUILD_DIR", Path(__file__).parents[2] / "build")
_library = c.CDLL(f"{BUILD}/lib/libNamedTestCAPI.so")

Device = struct(type=c.c_int32, id=c.c_int32)
String = struct(data=c.c_char_p, length=c.c_size_t)
StringView = struct(data=c.c_void_p, length=c.c_size_t)
Callback = c.CFUNCTYPE(None, StringView, c.py_object)
Pointer, Size = c.c_void_p, c.c_size_t


class Error(Exception):
    """A program did not compile, or a call failed."""


def _string(text):
    data = text.encode() if isinstance(text, str) else text
    return String(data, len(data))


def _read(view):
    return c.string_at(view.data, view.length).decode(errors="replace")


@Callback
def _append(view, messages):
    messages.append(_read(view))


def _bind(name, result, *parameters):
    return c.CFUNCTYPE(result, *parameters)((f"named{name}", _library))


def _checked(name, result, *parameters):
    """Binds a function that ends in an error callback, and returns 0 on failure."""
    function = _bind(name, result, *parameters, Callback, c.py_object)

    def call(*arguments):
        messages = []
        if value := function(*arguments, _append, messages):
            return value
        raise Error(*messages)

    return call


_TENSORS = Size, Pointer, Size, Pointer
_parse_device = _checked("DeviceParse", c.c_bool, String, Pointer)
_clone = _checked("TensorClone", Pointer, Pointer, Device)
_compile = _checked(
    "ExecutableCompileWithOptions",
    Pointer,
    String,
    String,
    Device,
    c.c_uint32,
    String,
    Pointer,
    Pointer,
)
_destroy = _bind("ExecutableDestroy", None, Pointer)
_get_warnings = _bind("ExecutableGetWarnings", StringView, Pointer)
_get_results = _bind("ExecutableGetResults", Pointer, Pointer, Pointer)
_call = _checked("ExecutableCall", c.c_bool, Pointer, *_TENSORS, c.c_int32, c.c_uint32)

_call_on_stream = _checked(
    "TestCallOnStream", c.c_bool, Pointer, *_TENSORS, Pointer, c.c_uint32
)
_open_device = _checked("TestOpenDevice", Pointer, Device)
_upload = _checked("TestUpload", c.c_bool, *[Pointer] * 4)
_launch = _checked(
    "TestLaunch", c.c_bool, Pointer, String, c.c_char_p, *[c.c_int64] * 3, Pointer
)
_count_launches = _bind("TestCountLaunches", Size, Pointer)
_count_device_buffers = _bind("TestCountDeviceBuffers", Size, Pointer)
count_live_buffers = _bind("TestCountLiveBuffers", Size)
count_forgotten_buffers = _bind("TestCountForgottenBuffers", Size)


@dataclass(frozen=True)
class DeviceArray:
    """Elements in a device's memory, which lives as long as `owner`."""

    address: int
    shape: tuple
    dtype: np.dtype
    device: tuple
    owner: object

    def numpy(self):
        return _copy_to_host(self)


def _describe(array):
    if isinstance(array, DeviceArray):
        place = array.address, *array.device
    else:
        place = array.ctypes.data, CPU, 0
    dtype = DataType(KINDS.index(array.dtype.kind), 8 * array.dtype.itemsize, 1)
    shape = (c.c_int64 * len(array.shape))(*array.shape)
    return Tensor(*place, len(shape), dtype, shape)


def _adopt(address):
    """An array that owns a managed tensor."""
    owner = Result(address)
    tensor, device = owner.tensor, owner.__dlpack_device__()
    data, shape = tensor.data or 0, tuple(tensor.shape[: tensor.ndim])
    dtype = np.dtype(f"{KINDS[tensor.dtype.code]}{tensor.dtype.bits // 8}")
    if tensor.device_type != CPU:
        return DeviceArray(data, shape, dtype, device, owner)
    # An empty tensor has no data, and NumPy takes no null buffer.
    memory = (c.c_char * (math.prod(shape) * dtype.itemsize)).from_address(data or 64)
    memory.owner = owner
    return np.ndarray(shape, dtype, memory)


def _copy_to_host(array):
    return _adopt(_clone(c.byref(_describe(array)), Device(CPU, 0)))


def _make_contiguous(value):
    array = np.asarray(value)
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def as_argument(value):
    """Returns a copy in the runtime's memory, which a call uses in place."""
    return _copy_to_host(_make_contiguous(value))


def _prepare(value):
    if isinstance(value, DeviceArray):
        return value
    array = _make_contiguous(value)
    return as_argument(array) if GUARDED and not hasattr(array.base, "owner") else array


class Target:
    """`name` and `chip` are as for named-run, and have its defaults if empty."""

    def __init__(self, name="", chip=""):
        self.location = Device()
        _parse_device(_string(name), c.byref(self.location))
        if chip and self.location.type == EMULATED:
            self.location.id = int(chip.removeprefix("sm_"))
        self.device = None if self.location.type == CPU else _open_device(self.location)

    def count_launches(self):
        """All kernel launches on the device so far."""
        return _count_launches(self.device) if self.device else 0

    def count_device_buffers(self):
        """The live buffers on the device, without programs' constants."""
        return _count_device_buffers(self.device) if self.device else 0

    def upload(self, value, stream=0):
        assert self.device, "the target has no device"
        array, copy = _prepare(value), Pointer()
        _upload(c.byref(_describe(array)), self.device, stream, c.byref(copy))
        return _adopt(copy.value)

    def launch(self, image, kernel, arguments, blocks, threads, shared_bytes=0):
        """Runs a kernel of `image`, which is PTX, or bitcode for the emulator."""
        assert self.device, "the target has no device"
        values = [
            np.array(np.uint64(a.address) if isinstance(a, DeviceArray) else a)
            for a in arguments
        ]
        pointers = (Pointer * len(values))(*(value.ctypes.data for value in values))
        shape = blocks, threads, shared_bytes
        _launch(self.device, _string(image), kernel.encode(), *shape, pointers)


class Function:
    """The function `entry` of a program; `optimize=False` gives the plain reference.

    `target` and `chip` are as for `Target`. `cpu` holds the fields of a CPUTarget, and
    `gpu` other options of the NVPTX pipeline; each is ignored on the other target.
    With `remarks`, `diagnostics` also holds the pipeline's remarks.
    """

    def __init__(
        self,
        text,
        entry="main",
        optimize=True,
        *,
        target="",
        cpu=(0, 0, 0, 0),
        chip="",
        remarks=False,
        **gpu,
    ):
        self.target = Target(target, chip)
        options = {"optimize": optimize, "remarks": remarks}
        if self.target.device:
            options |= gpu | ({"chip": chip} if chip else {})
        else:
            fields = "vector-bits", "vector-registers", "l1-bytes", "l2-bytes"
            options |= zip(fields, cpu, strict=True)
        flags = " ".join(f"{name}={value}" for name, value in options.items())
        source = _string(text), _string(entry)
        self.handle = _compile(
            *source, self.target.location, UNCACHED, _string(flags), None, None
        )
        weakref.finalize(self, _destroy, self.handle)
        self.diagnostics = _read(_get_warnings(self.handle))
        self.num_results = Size()
        _get_results(self.handle, c.byref(self.num_results))

    def __call__(self, *arguments, threads=1, stream=0):
        return self._run(arguments, threads, stream, 0)

    def on_device(self, *arguments, stream=0):
        """A call whose tensor results are `DeviceArray`s."""
        return self._run(arguments, 1, stream, RESULTS_ON_DEVICE)

    def _run(self, arguments, threads, stream, flags):
        arrays = list(map(_prepare, arguments))
        inputs = (Tensor * len(arrays))(*map(_describe, arrays))
        outputs = (Pointer * self.num_results.value)()
        tensors = len(inputs), inputs, len(outputs), outputs
        if stream:
            _call_on_stream(self.handle, *tensors, stream, flags)
        else:
            _call(self.handle, *tensors, threads, flags)
        return list(map(_adopt, outputs))
