"""Calls compiled programs on NumPy arrays, in this process and without copies.

Tests use it where they need no Python package:

    f = driver.Function(mlir_text, entry="main", optimize=True)
    (y,) = f(x, w, threads=2)

    g = driver.Function(mlir_text, target="cuda-emulated", chip="sm_80")
    before = g.target.count_launches()
    (y,) = g.on_device(g.target.upload(x), w)
    print(y.numpy(), g.target.count_launches() - before)

It needs the build target NamedDriver, in $NAMED_BUILD_DIR or else build/. A call
releases the GIL. bf16 travels as the dtype "V2". Under NAMED_GUARD_PAGES each argument
is copied next to a guard page.
"""

import ctypes
import math
import os
import weakref
from collections.abc import Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_int64, c_size_t, c_uint, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_KINDS = "biufV"  # NumPy's letter for each DType::Kind
_BUILD = Path(os.environ.get("NAMED_BUILD_DIR", Path(__file__).parents[1] / "build"))
_GUARDED = os.environ.get("NAMED_GUARD_PAGES", "") not in ("", "0")
_library = ctypes.CDLL(str(_BUILD / "lib" / "libNamedDriver.so"))


class Error(Exception):
    """A program did not compile, or a call failed."""


class _View(ctypes.Structure):
    _fields_ = (
        ("kind", c_int64),
        ("element_bytes", c_int64),
        ("rank", c_int64),
        ("sizes", POINTER(c_int64)),
        ("data", c_void_p),
        ("device", c_void_p),
    )


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((f"driver{name}", _library))


_get_message = _bind("GetMessage", c_char_p)
_open_target = _bind("OpenTarget", c_void_p, c_char_p, c_char_p)
_free_target = _bind("FreeTarget", None, c_void_p)
_get_device = _bind("GetDevice", c_void_p, c_void_p)
_count_launches = _bind("CountLaunches", c_size_t, c_void_p)
_count_device_buffers = _bind("CountDeviceBuffers", c_size_t, c_void_p)
_OPTIONS = c_bool, c_void_p, c_bool, c_bool, c_int64
_compile = _bind("Compile", c_void_p, c_char_p, c_char_p, c_void_p, *_OPTIONS)
_free_executable = _bind("FreeExecutable", None, c_void_p)
_count_results = _bind("CountResults", c_size_t, c_void_p)
_call = _bind(
    "Call", c_void_p, c_void_p, c_void_p, c_size_t, c_void_p, c_uint, c_void_p, c_bool
)
_transfer = _bind("Transfer", c_void_p, c_void_p, c_void_p, c_void_p, c_void_p)
_launch = _bind(
    "Launch", c_bool, c_void_p, c_char_p, c_size_t, c_char_p, *[c_int64] * 3, c_void_p
)
_free_results = _bind("FreeResults", None, c_void_p)
_allocate_argument = _bind("AllocateArgument", c_void_p, c_size_t)
_release = _bind("Release", None, c_void_p)
count_live_buffers = _bind("CountLiveBuffers", c_size_t)
count_forgotten_buffers = _bind("CountForgottenBuffers", c_size_t)


class _Handle:
    """Owns a pointer from the library."""

    def __init__(self, pointer: int | None, free: Any) -> None:
        if not pointer:
            raise Error(_get_message().decode(errors="replace"))
        self.pointer = pointer
        weakref.finalize(self, free, pointer)


def _wrap(data: int, shape: Any, dtype: np.dtype[Any], owner: _Handle) -> NDArray[Any]:
    memory: Any = (ctypes.c_char * (math.prod(shape) * dtype.itemsize)).from_address(
        data
    )
    memory.owner = owner
    return np.ndarray(shape, dtype, memory)


def as_argument(value: ArrayLike) -> NDArray[Any]:
    """Returns a copy in the runtime's memory, which a call uses as it is."""
    array = np.asarray(value)
    owner = _Handle(_allocate_argument(array.nbytes), _release)
    copy = _wrap(owner.pointer, array.shape, array.dtype.newbyteorder("="), owner)
    copy[...] = array
    return copy


def _prepare(value: ArrayLike) -> NDArray[Any]:
    array = np.asarray(value)
    fits = array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative
    if fits and (not _GUARDED or hasattr(array.base, "owner")):
        return array
    return as_argument(array)


@dataclass(frozen=True)
class DeviceArray:
    """Elements in a device's memory, which lives as long as `owner`."""

    address: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    device: int
    owner: object

    def numpy(self, stream: int = 0) -> NDArray[Any]:
        return np.asarray(_transfer_array(self, None, stream))


_Array = NDArray[Any] | DeviceArray
_Argument = ArrayLike | DeviceArray


def _view(array: _Array) -> _View:
    kind = _KINDS.index(array.dtype.kind)
    sizes = (c_int64 * len(array.shape))(*array.shape)
    place = (
        (array.address, array.device)
        if isinstance(array, DeviceArray)
        else (array.ctypes.data, None)
    )
    return _View(kind, array.dtype.itemsize, len(sizes), sizes, *place)


def _adopt(view: _View, owner: _Handle) -> Any:
    shape = tuple(view.sizes[: view.rank])
    dtype = np.dtype(f"{_KINDS[view.kind]}{view.element_bytes}")
    if view.device:
        return DeviceArray(view.data, shape, dtype, view.device, owner)
    return _wrap(view.data, shape, dtype, owner)


def _transfer_array(array: _Array, device: int | None, stream: int) -> Any:
    copy = _View()
    pointer = _transfer(byref(_view(array)), device, stream, byref(copy))
    return _adopt(copy, _Handle(pointer, _free_results))


class Target:
    """`name` and `chip` are as for named-run, and have its defaults if empty."""

    def __init__(self, name: str = "", chip: str = "") -> None:
        self.handle = _Handle(_open_target(name.encode(), chip.encode()), _free_target)
        self.device: int | None = _get_device(self.handle.pointer)

    def count_launches(self) -> int:
        """All kernel launches on the device so far."""
        return int(_count_launches(self.device)) if self.device else 0

    def count_device_buffers(self) -> int:
        """The live buffers on the device, without programs' constants."""
        return int(_count_device_buffers(self.device)) if self.device else 0

    def upload(self, value: ArrayLike, stream: int = 0) -> DeviceArray:
        self._need_device()
        copy: DeviceArray = _transfer_array(_prepare(value), self.device, stream)
        return copy

    def launch(
        self,
        image: bytes,
        kernel: str,
        arguments: Sequence[DeviceArray | np.generic],
        blocks: int,
        threads: int,
        shared_bytes: int = 0,
    ) -> None:
        """Runs a kernel of `image`, which is PTX, or for the emulator bitcode."""
        self._need_device()
        values = [
            np.array(np.uint64(a.address) if isinstance(a, DeviceArray) else a)
            for a in arguments
        ]
        pointers = (c_void_p * len(values))(*(value.ctypes.data for value in values))
        shape = blocks, threads, shared_bytes
        target = self.handle.pointer
        if not _launch(target, image, len(image), kernel.encode(), *shape, pointers):
            raise Error(_get_message().decode(errors="replace"))

    def _need_device(self) -> None:
        if not self.device:
            raise Error("the target has no device")


class Function:
    """The function `entry` of a program; `optimize=False` gives the plain reference.

    `target` and `chip` are as for `Target`, `cpu` holds the fields of a CPUTarget, and
    `tf32` and `multiprocessors` are options of the NVPTX pipeline. With `remarks`,
    `diagnostics` also holds the pipeline's remarks.
    """

    def __init__(
        self,
        text: str,
        entry: str = "main",
        optimize: bool = True,
        *,
        target: str = "",
        cpu: tuple[int, int, int, int] = (0, 0, 0, 0),
        chip: str = "",
        tf32: bool = False,
        multiprocessors: int = 0,
        remarks: bool = False,
    ) -> None:
        self.target = Target(target, chip)
        options = optimize, (c_int64 * 4)(*cpu), remarks, tf32, multiprocessors
        where = self.target.handle.pointer
        pointer = _compile(text.encode(), entry.encode(), where, *options)
        self.diagnostics: str = _get_message().decode(errors="replace")
        self._executable = _Handle(pointer, _free_executable)
        self._result_views = _View * _count_results(pointer)

    def __call__(
        self, *arguments: _Argument, threads: int = 1, stream: int = 0
    ) -> list[NDArray[Any]]:
        return self._run(arguments, threads, stream, on_device=False)

    def on_device(self, *arguments: _Argument, stream: int = 0) -> list[Any]:
        """A call whose tensor results are `DeviceArray`s."""
        return self._run(arguments, 1, stream, on_device=True)

    def _run(
        self, arguments: Sequence[_Argument], threads: int, stream: int, on_device: bool
    ) -> list[Any]:
        arrays = [a if isinstance(a, DeviceArray) else _prepare(a) for a in arguments]
        inputs = (_View * len(arrays))(*map(_view, arrays))
        outputs = self._result_views()
        options = threads, stream, on_device
        pointer = _call(
            self._executable.pointer, inputs, len(arrays), outputs, *options
        )
        owner = _Handle(pointer, _free_results)
        return [_adopt(view, owner) for view in outputs]
