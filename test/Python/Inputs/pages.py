"""Measures the cost of a write without a clock: by the pages that it touches."""

import ctypes
import math
import mmap

import numpy as np

_libc = ctypes.CDLL(None, use_errno=True)


def make_untouched(*shape, dtype=np.float32):
    """Zeros in pages of their own, which nothing has read or written yet."""
    memory = mmap.mmap(-1, math.prod(shape) * np.dtype(dtype).itemsize)
    memory.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(memory, dtype).reshape(shape)


def find_touched_share(array):
    """The share of the pages of such an array that have been read or written."""
    pages = np.zeros(-(-array.nbytes // mmap.PAGESIZE), np.uint8)
    address, into = map(ctypes.c_void_p, (array.ctypes.data, pages.ctypes.data))
    if _libc.mincore(address, ctypes.c_size_t(array.nbytes), into):
        raise OSError(ctypes.get_errno(), "mincore")
    return (pages & 1).mean()
