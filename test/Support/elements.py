"""Arrays of MLIR's element types. bf16 travels as the dtype "V2"."""

import numpy as np


def encode(values, type_):
    """Rounds to a float type, and wraps around in an integer one."""
    if type_ == "i1":
        return np.asarray(values).astype(np.bool_)
    if type_[0] == "i":
        return np.asarray(values).astype(np.int64).astype(f"i{int(type_[1:]) // 8}")
    if type_ != "bf16":
        return np.asarray(values).astype(f"f{int(type_[1:]) // 8}")
    fraction, exponent = np.frexp(np.asarray(values, np.float64))
    rounded = np.ldexp(np.rint(fraction * 256), exponent - 8).astype(np.float32)
    return np.asarray(rounded.view(np.uint32) >> 16).astype(np.uint16).view("V2")


def decode(array):
    if array.dtype.kind == "V":
        array = (array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return np.asarray(array, np.float64)
