"""NumPy's functions, which see a tensor as its array."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._spellings import method
from ._tensor import Tensor

#: NumPy's operators call these. With a tensor on the right, ours keep its names.
_REFLECTED = {
    np.add: "__radd__",
    np.subtract: "__rsub__",
    np.multiply: "__rmul__",
    np.true_divide: "__rtruediv__",
    np.floor_divide: "__rfloordiv__",
    np.remainder: "__rmod__",
    np.power: "__rpow__",
    np.matmul: "__rmatmul__",
    np.bitwise_and: "__rand__",
    np.bitwise_or: "__ror__",
    np.bitwise_xor: "__rxor__",
    np.equal: "__eq__",
    np.not_equal: "__ne__",
    np.less: "__gt__",
    np.less_equal: "__ge__",
    np.greater: "__lt__",
    np.greater_equal: "__le__",
}


def _to_arrays(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)([_to_arrays(item) for item in value])
    if type(value) is dict:
        return {key: _to_arrays(item) for key, item in value.items()}
    return value.numpy() if isinstance(value, Tensor) else value


@method
def __array_ufunc__(
    input: Tensor, ufunc: Any, how: str, *args: Any, **kwargs: Any
) -> Any:
    is_operator = how == "__call__" and not kwargs and ufunc in _REFLECTED
    if is_operator and isinstance(args[0], np.ndarray | np.generic):
        return getattr(input, _REFLECTED[ufunc])(args[0])
    return getattr(ufunc, how)(*_to_arrays(args), **_to_arrays(kwargs))


@method
def __array_function__(
    input: Tensor, function: Any, types: Any, args: Any, kwargs: Any
) -> Any:
    if function is np.shape or function is np.ndim:  # These need no values.
        return getattr(input, function.__name__)
    # A tensor in another kind of container would dispatch here again.
    function = getattr(function, "_implementation", function)
    return function(*_to_arrays(args), **_to_arrays(kwargs))
