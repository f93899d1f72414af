"""Compiles programs with named-compile, and passes NumPy's arrays to them."""

import ctypes
import itertools
import pathlib

import numpy as np

from Support import c_interface
from Support.tools import run

_numbers = itertools.count()
_open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def build(text, *flags):
    """Writes a new library into the current folder, and loads it."""
    path = pathlib.Path(f"library{next(_numbers)}.so")
    # The mock of the CUDA driver looks for this.
    path.with_suffix(".mlir").write_text(text)
    run("named-compile", "-", "-o", path, *flags, input=text.encode())
    return c_interface.Function(path)


def export(array):
    """A copy of the DLTensor that NumPy itself makes."""
    capsule = np.asarray(array).__dlpack__(max_version=(1, 0))
    address = _open_capsule(capsule, b"dltensor_versioned")
    managed = c_interface.ManagedTensor.from_address(address)
    tensor = c_interface.Tensor.from_buffer_copy(managed.dl_tensor)
    tensor.capsule = capsule
    return tensor


def call(function, *arguments, **options):
    """Takes arrays or tensors, and gives arrays."""
    tensors = [a if isinstance(a, c_interface.Tensor) else export(a) for a in arguments]
    return [np.from_dlpack(result) for result in function(*tensors, **options)]


def refuse_call(function, *arguments, says, status=c_interface.BAD_ARGUMENT, **options):
    try:
        call(function, *arguments, **options)
    except c_interface.Error as error:
        assert says in str(error) and error.status == status, (error.status, error)
    else:
        raise AssertionError(f"the call did not fail with {says!r}")
