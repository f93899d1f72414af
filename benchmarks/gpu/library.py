"""Calls a shared library from named-compile, through its C interface alone.

The structures mirror include/named/Runtime/Library.h, whose layout never changes.
"""

import ctypes
import weakref
from collections.abc import Sequence
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_char_p,
    c_int32,
    c_int64,
    c_size_t,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

CPU, CUDA = 1, 2
FAILED = 3
# DLPack's code for each kind of element.
_CODES = {"i": 0, "ui": 1, "f": 2, "bf": 4}
# A capsule keeps the address of its name.
_CAPSULE_NAME = b"dltensor_versioned"
_make_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class DataType(ctypes.Structure):
    _fields_ = (("code", c_uint8), ("bits", c_uint8), ("lanes", c_uint16))


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("dtype", DataType),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("manager_ctx", c_void_p),
        ("deleter", CFUNCTYPE(None, c_void_p)),
        ("flags", c_uint64),
        ("dl_tensor", Tensor),
    )


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("threads", c_int32),
        ("device_id", c_int32),
        ("stream", c_void_p),
    )


_Call = CFUNCTYPE(
    c_int32, c_void_p, c_size_t, c_void_p, c_size_t, c_void_p, c_void_p, c_size_t
)


class Description(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("target", c_char_p),
        ("processor", c_char_p),
        ("arguments", c_void_p),
        ("num_arguments", c_size_t),
        ("results", c_void_p),
        ("num_results", c_size_t),
        ("call", _Call),
        ("trim", CFUNCTYPE(c_int32)),
    )


class Error(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def make_tensor(
    address: int,
    element: str,
    shape: Sequence[int],
    strides: Sequence[int] | None = None,
    device: tuple[int, int] = (CPU, 0),
) -> Tensor:
    """`element` is spelled as in MLIR, and `strides` count elements."""
    kind = element.rstrip("0123456789")
    code, bits = (6, 8) if element == "i1" else (_CODES[kind], element[len(kind) :])
    dims = c_int64 * len(shape)
    return Tensor(
        address,
        *device,
        len(shape),
        DataType(code, int(bits), 1),
        dims(*shape),
        None if strides is None else dims(*strides),
    )


class Result:
    """Owns a managed tensor, until a `from_dlpack` takes it."""

    def __init__(self, address: int) -> None:
        managed = ManagedTensor.from_address(address)
        self.tensor: Tensor = managed.dl_tensor
        self._address = address
        self._free = weakref.finalize(self, managed.deleter, address)

    def copy_to_numpy(self, dtype: str) -> NDArray[Any]:
        """Of a result in host memory, for dtypes and NumPys without DLPack 1."""
        array = np.empty(self.tensor.shape[: self.tensor.ndim], dtype)
        if (
            self.tensor.device_type != CPU
            or self.tensor.dtype.bits != 8 * array.itemsize
        ):
            raise BufferError(f"the result is not a host tensor of {dtype}")
        ctypes.memmove(array.ctypes.data, self.tensor.data, array.nbytes)
        return array

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.tensor.device_type, self.tensor.device_id

    def __dlpack__(self, **options: Any) -> Any:
        """The consumer must work on the stream of the call."""
        if not self._free.detach():
            raise BufferError("the result has been taken")
        return _make_capsule(self._address, _CAPSULE_NAME, None)


class Function:
    def __init__(self, path: Path | str) -> None:
        self.library = ctypes.CDLL(str(Path(path).resolve()))
        describe = CFUNCTYPE(POINTER(Description))(("named_function_v1", self.library))
        self.description: Description = describe().contents

    def __call__(self, *arguments: Tensor, stream: int = 0) -> list[Result]:
        results = (c_void_p * self.description.num_results)()
        message = ctypes.create_string_buffer(8192)
        status = self.description.call(
            (Tensor * len(arguments))(*arguments),
            len(arguments),
            results,
            len(results),
            ctypes.byref(Options(ctypes.sizeof(Options), stream=stream)),
            message,
            len(message),
        )
        if status != 0:
            raise Error(status, message.value.decode(errors="replace"))
        return [Result(address) for address in results]
