"""The types of named/Runtime/Library.h, and calls of a library from named-compile."""

import ctypes as c
import weakref
from pathlib import Path

CPU, CUDA = 1, 2
BAD_ARGUMENT, UNAVAILABLE, FAILED = 1, 2, 3
CODES = {"i": 0, "ui": 1, "f": 2, "bf": 4}
# A capsule keeps the address of its name.
_CAPSULE_NAME = b"dltensor_versioned"
_make_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)


def struct(**fields):
    return type("Struct", (c.Structure,), {"_fields_": list(fields.items())})


Sizes = c.POINTER(c.c_int64)
DataType = struct(code=c.c_uint8, bits=c.c_uint8, lanes=c.c_uint16)
Tensor = struct(
    data=c.c_void_p,
    device_type=c.c_int32,
    device_id=c.c_int32,
    ndim=c.c_int32,
    dtype=DataType,
    shape=Sizes,
    strides=Sizes,
    byte_offset=c.c_uint64,
)
ManagedTensor = struct(
    version=c.c_uint32 * 2,
    manager_ctx=c.c_void_p,
    deleter=c.CFUNCTYPE(None, c.c_void_p),
    flags=c.c_uint64,
    dl_tensor=Tensor,
)
Options = struct(
    size=c.c_size_t, threads=c.c_int32, device_id=c.c_int32, stream=c.c_void_p
)
Value = struct(
    shape=Sizes,
    names=c.POINTER(c.c_char_p),
    element_type=c.c_char_p,
    dtype=DataType,
    ndim=c.c_int32,
    is_scalar=c.c_int32,
)
_ARRAY = c.c_void_p, c.c_size_t
Description = struct(
    size=c.c_size_t,
    name=c.c_char_p,
    target=c.c_char_p,
    processor=c.c_char_p,
    arguments=c.POINTER(Value),
    num_arguments=c.c_size_t,
    results=c.POINTER(Value),
    num_results=c.c_size_t,
    call=c.CFUNCTYPE(c.c_int32, *_ARRAY, *_ARRAY, c.c_void_p, *_ARRAY),
    trim=c.CFUNCTYPE(c.c_int32),
    writes=c.POINTER(c.c_int32),
)


class Error(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def make_tensor(address, element, shape, strides=None, device=(CPU, 0)):
    """`element` is spelled as in MLIR, and `strides` count elements."""
    kind = element.rstrip("0123456789")
    dtype = (6, 8) if element == "i1" else (CODES[kind], int(element[len(kind) :]))
    shape, strides = (
        None if dims is None else (c.c_int64 * len(dims))(*dims)
        for dims in (shape, strides)
    )
    return Tensor(address, *device, len(shape), DataType(*dtype, 1), shape, strides)


class Result:
    """Owns a managed tensor, until a `from_dlpack` takes it."""

    def __init__(self, address):
        self.address = address
        managed = ManagedTensor.from_address(address)
        self.tensor = managed.dl_tensor
        self.finalizer = weakref.finalize(self, managed.deleter, address)

    def __dlpack_device__(self):
        return self.tensor.device_type, self.tensor.device_id

    def __dlpack__(self, **options):
        assert self.finalizer.detach(), "the result has been taken"
        return _make_capsule(self.address, _CAPSULE_NAME, None)


class Function:
    def __init__(self, path):
        self.library = c.CDLL(str(Path(path).resolve()))
        self.library.named_function_v1.restype = c.POINTER(Description)
        self.description = self.library.named_function_v1().contents

    def __call__(self, *tensors, **options):
        """`options` are fields of NamedOptions."""
        arguments = (Tensor * len(tensors))(*tensors)
        results = (c.c_void_p * self.description.num_results)()
        message = c.create_string_buffer(8192)
        given = c.byref(Options(c.sizeof(Options), **options))
        if status := self.description.call(
            arguments,
            len(arguments),
            results,
            len(results),
            given,
            message,
            len(message),
        ):
            raise Error(status, message.value.decode(errors="replace"))
        return list(map(Result, results))
