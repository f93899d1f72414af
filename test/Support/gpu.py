"""Finds a GPU, for lit and pytest alike."""

import ctypes
import functools


@functools.cache
def has_gpu():
    """Whether there is a driver, and its first device is sm_80 or later."""
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    major, capability_major = ctypes.c_int(), 75
    return (
        cuda.cuInit(0) == 0
        and cuda.cuDeviceGetAttribute(ctypes.byref(major), capability_major, 0) == 0
        and major.value >= 8
    )
