"""NumPy's ufuncs and functions. We check the names, and NumPy computes the values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.errors import NamedError
from .._core.exchange import from_array, is_labelled, share_or_copy, to_values
from .._core.tensor import Tensor
from .._dispatch.spellings import method
from .._native import Array
from . import numpy_names

#: The ufuncs behind NumPy's operators. With a tensor on the right, we compute them.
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


def _to_result(values: Any, model: Tensor | None, device: str) -> Any:
    """A tensor with the names of `model`, unless no tensor can hold `values`."""
    if type(values) is not np.ndarray and not isinstance(values, np.generic):
        return values
    try:
        dtypes.find_dtype(values.dtype.name)
    except NamedError:
        return values
    return _take_names(from_array(share_or_copy(values)).to(device), model)


def _take_names(tensor: Tensor, model: Tensor | None) -> Tensor:
    if model is not None and model.dim() == tensor.dim():
        tensor._type = tensor._type._replace(names=model.names)
        tensor._origins = model._origins
    return tensor


@method
def __array_ufunc__(
    input: Tensor, ufunc: Any, how: str, *args: Any, **kwargs: Any
) -> Any:
    is_operator = how == "__call__" and not kwargs and ufunc in _REFLECTED
    if is_operator and isinstance(args[0], np.ndarray | np.generic):
        return getattr(input, _REFLECTED[ufunc])(args[0])

    def unwrap(value: Any) -> Any:
        return to_values(value) if is_labelled(value) else _to_arrays(value)

    inputs = [unwrap(x) for x in args]
    options = {key: unwrap(value) for key, value in kwargs.items()}
    models = numpy_names.check_ufunc(ufunc, how, args, kwargs)
    computed = getattr(ufunc, how)(*inputs, **options)
    if how == "at":
        return None

    devices = [x.device for x in args if isinstance(x, Tensor) and x.is_cuda]
    results = []
    for values, model, out in zip(
        computed if ufunc.nout > 1 else [computed],
        models,
        kwargs.get("out", [None] * ufunc.nout),
        strict=True,
    ):
        if out is None:
            out = _to_result(values, model, next(iter(devices), dtypes.CPU))
        elif isinstance(out, Tensor):
            _take_names(out, model)
        results.append(out)
    return tuple(results) if ufunc.nout > 1 else results[0]


@method
def __array_function__(
    input: Tensor, function: Any, types: Any, args: Any, kwargs: Any
) -> Any:
    if function is np.shape or function is np.ndim:  # These need no values.
        return getattr(input, function.__name__)
    arrays, options = _to_arrays(args), _to_arrays(kwargs)
    numpy_names.check_function(function, args, kwargs)
    # A tensor in another kind of container would dispatch here again.
    return getattr(function, "_implementation", function)(*arrays, **options)


# Makes pandas's operators defer to ours.
setattr(Tensor, "__pandas_priority__", 5000)  # noqa: B010

# numpy.ma takes the `_data` of any operand for its values.
setattr(  # noqa: B010
    Array,
    "__array__",
    lambda self, *args, **kwargs: from_array(self).__array__(*args, **kwargs),
)


class _OfClassOnly:
    """A method that is visible on the class but not on instances.

    NumPy looks for `__array_function__` on the class. xarray and Dask look on the
    instance, and would then keep the tensor as if it had all of an array's API.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is not None:
            raise AttributeError(self._function.__name__)
        return self._function


setattr(Tensor, "__array_function__", _OfClassOnly(Tensor.__array_function__))  # noqa: B010
