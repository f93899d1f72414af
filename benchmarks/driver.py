"""Calls compiled programs on NumPy arrays, in this process and without copies.

For benchmarks, which interleave our calls with NumPy's, and for tests:

    f = driver.Function(mlir_text, entry="main", optimize=True)
    (y,) = f(x, w, threads=2)

It needs the build target NamedDriver, in $NAMED_BUILD_DIR or else build/. A call
releases the GIL. bf16 travels as the dtype "V2". Under NAMED_GUARD_PAGES each argument
is copied next to a guard page.
"""

import ctypes
import math
import os
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_int64, c_size_t, c_uint, c_void_p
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
    )


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((f"driver{name}", _library))


_get_message = _bind("GetMessage", c_char_p)
_compile = _bind("Compile", c_void_p, c_char_p, c_char_p, c_bool, c_void_p, c_bool)
_free_executable = _bind("FreeExecutable", None, c_void_p)
_count_results = _bind("CountResults", c_size_t, c_void_p)
_call = _bind("Call", c_void_p, c_void_p, c_void_p, c_size_t, c_void_p, c_uint)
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


def _view(array: NDArray[Any]) -> _View:
    kind = _KINDS.index(array.dtype.kind)
    sizes = (c_int64 * array.ndim)(*array.shape)
    return _View(kind, array.itemsize, array.ndim, sizes, array.ctypes.data)


class Function:
    """The function `entry` of a program; `optimize=False` gives plain loops.

    `target` holds the fields of a CPUTarget. With `remarks`, `diagnostics` also tells
    of each op that is left to plain loops.
    """

    def __init__(
        self,
        text: str,
        entry: str = "main",
        optimize: bool = True,
        target: tuple[int, int, int, int] = (0, 0, 0, 0),
        remarks: bool = False,
    ) -> None:
        fields = (c_int64 * 4)(*target)
        pointer = _compile(text.encode(), entry.encode(), optimize, fields, remarks)
        self.diagnostics: str = _get_message().decode(errors="replace")
        self._executable = _Handle(pointer, _free_executable)
        self._result_views = _View * _count_results(pointer)

    def __call__(self, *arguments: ArrayLike, threads: int = 1) -> list[NDArray[Any]]:
        arrays = [_prepare(argument) for argument in arguments]
        inputs = (_View * len(arrays))(*map(_view, arrays))
        outputs = self._result_views()
        pointer = _call(self._executable.pointer, inputs, len(arrays), outputs, threads)
        owner = _Handle(pointer, _free_results)
        return [
            _wrap(
                view.data,
                view.sizes[: view.rank],
                np.dtype(f"{_KINDS[view.kind]}{view.element_bytes}"),
                owner,
            )
            for view in outputs
        ]
