"""Conversions and copies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _storage
from .._core import dtypes
from .._core.dtypes import dtype
from .._core.errors import NamedError, TracingError
from .._core.exchange import to_numpy
from .._core.tensor import Tensor, get_array
from .._dispatch.arguments import Operand, check_tensors
from .._dispatch.dispatch import (
    alias,
    cast,
    clone,
    get_mode,
    in_mode,
    to_operand,
    view,
    write,
)
from .._dispatch.spellings import method, spell
from .._ir.graph import Op
from .._ir.trace import ESCAPED
from .._native import Array

if TYPE_CHECKING:
    from numpy.typing import NDArray


@method
def _to(
    input: Tensor,
    *targets: dtype | Tensor | str,
    dtype: dtype | None = None,
    device: str | None = None,
    copy: bool = False,
    non_blocking: bool = False,
) -> Tensor:
    """Converts to an element type, a device, both, or those of another tensor.

    Returns `input` itself if nothing changes, unless `copy` is set.
    """
    for target in targets:
        if isinstance(target, Tensor):
            dtype, device = target.dtype, target.device
        elif isinstance(target, str):
            device = target
        else:
            dtype = dtypes.check_dtype(target)
    result = cast(input, dtype)
    place = dtypes.find_device(device) if device else result.device
    if place != result.device or (copy and result is input):
        return clone(result, place)
    return result


@method
def _type(input: Tensor, dtype: dtype) -> Tensor:
    """Converts to `dtype`."""
    return cast(input, dtypes.check_dtype(dtype))


@method
def _type_as(input: Tensor, other: Tensor) -> Tensor:
    """Converts to the element type of `other`."""
    check_tensors("type_as", other)
    return cast(input, other.dtype)


def _define(name: str, target: dtype | str) -> None:
    def entry(input: Tensor) -> Tensor:
        return _to(input, target)

    entry.__name__, entry.__doc__ = name, f"`to({target!r})`."
    method(entry)


for _name, _element in dtypes.SHORT_NAMES.items():
    _define(_name, _element)
_define("cpu", "cpu")
_define("cuda", "cuda")


@spell()
def _clone(input: Tensor) -> Tensor:
    """A contiguous copy."""
    return clone(input)


@method
def _contiguous(input: Tensor) -> Tensor:
    """`input` itself if it is contiguous, and otherwise a copy that is."""
    if trace := get_mode().trace:
        return trace.make_contiguous(input)
    if not isinstance(input._data, Array):
        raise TracingError(ESCAPED)
    return input if input._data.is_contiguous else clone(input)


@spell()
def _detach(input: Tensor) -> Tensor:
    """A view of all of `input`, which `grad` takes for a constant."""
    return view(Op("detach"), [input]) if get_mode().trace else alias(input)


@spell()
def _detach_(input: Tensor) -> Tensor:
    """`input` itself, which `grad` takes for a constant from here on."""
    if not isinstance(input._data, Array):
        input._data = _detach(input)._data
    return input


@method
def _copy_(input: Tensor, other: Operand, non_blocking: bool = False) -> Tensor:
    """Writes `other`, converted and broadcast, into the tensor. Their names unify."""
    return write(input, cast(other, input.dtype).expand_as(input))


@spell()
def _fill_(input: Tensor, value: Operand) -> Tensor:
    """Sets every element to a number, or to a tensor of rank 0."""
    value = to_operand(value)
    if isinstance(value, Tensor) and value.dim():
        raise NamedError(f"fill_() needs a value of rank 0, not {value.dim()}")
    dtypes.check_fits(value, input.dtype)
    return _copy_(input, value)


@spell()
def _zero_(input: Tensor) -> Tensor:
    """Sets every element to 0."""
    return _copy_(input, 0)


def _check_readable(input: Tensor, purpose: str) -> Array:
    """The memory of `input`, whose values must not become constants of a trace."""
    array = get_array(input, purpose)
    if get_mode().trace:
        raise TracingError(
            f"cannot {purpose} under named_mlir.jit: the compiled function would keep "
            "its present values and miss later writes. Use it as an operand, or read "
            "it outside and pass the number as an argument"
        )
    return array


@method
def _numpy(input: Tensor) -> NDArray[Any]:
    """A NumPy array in the same memory; from a device, a read-only copy."""
    purpose = "convert a tensor to NumPy"
    _check_readable(input, purpose)
    return to_numpy(input, purpose)


@method
def __array__(
    input: Tensor, dtype: Any = None, copy: bool | None = None
) -> NDArray[Any]:
    if copy is False and input.device != dtypes.CPU:
        raise ValueError(f"a tensor on {input.device} reaches NumPy only as a copy")
    return np.array(_numpy(input), dtype, copy=copy)


@method
def __dlpack__(input: Tensor, **options: Any) -> Any:
    return _check_readable(input, "export a tensor").__dlpack__(**options)


@method
def __dlpack_device__(input: Tensor) -> tuple[int, int]:
    return get_array(input, "export a tensor").__dlpack_device__()


@spell()
def _to_xarray(input: Tensor) -> Any:
    """An `xarray.DataArray` over `numpy()`, with the names as dims. All need one."""
    if None in input.names:
        raise NamedError(
            f"xarray needs a name for every dim, but the names are {input.names}; "
            "refine_names can add them"
        )
    import xarray

    return xarray.DataArray(_numpy(input), dims=input.names)


def _read(input: Tensor, purpose: str) -> NDArray[Any]:
    """The values, in a type that NumPy has."""
    if input.dtype is dtypes.bfloat16:
        with in_mode(trace=None):
            input = cast(input, dtypes.float32)
    return to_numpy(input, purpose)


@method
def _tolist(input: Tensor) -> Any:
    """The values as nested lists; of a tensor of rank 0, as a number."""
    _check_readable(input, "read a tensor")
    return _read(input, "read a tensor").tolist()


def _read_one(input: Tensor, purpose: str) -> Any:
    _check_readable(input, purpose)
    if input.numel() != 1:
        raise NamedError(
            f"cannot {purpose} of {input.numel()} elements; it needs just one"
        )
    return _read(input, purpose).item()


@method
def _item(input: Tensor) -> Any:
    """The one element, as a Python number."""
    return _read_one(input, "take the number from a tensor")


@method
def __bool__(input: Tensor) -> bool:
    return bool(_read_one(input, "branch on a tensor"))


@method
def __int__(input: Tensor) -> int:
    return int(_item(input))


@method
def __float__(input: Tensor) -> float:
    return float(_item(input))


@method
def __index__(input: Tensor) -> int:
    if input.is_floating_point() or input._type.shape.count(1) != input.dim():
        raise TypeError("only a tensor of one integer can stand for an index")
    return int(_item(input))


@method
def __format__(input: Tensor, spec: str) -> str:
    if input.dim() == 0 and isinstance(input._data, Array):
        return format(_read(input, "print a tensor").item(), spec)
    return object.__format__(input, spec)


@method
def __repr__(input: Tensor) -> str:
    element, shape, names, device = input._type
    values = "<traced>"
    if isinstance(input._data, Array):
        values = np.array2string(
            _read(input, "print a tensor"),
            precision=4,
            separator=", ",
            prefix="tensor(",
        )
    details = [f"names={names}"] if any(names) else []
    details += [f"size={shape}".replace("None", "?")] if shape else []
    if element not in (dtypes.float32, dtypes.int64, dtypes.bool):
        details.append(f"dtype={element}")
    if device not in (dtypes.CPU, dtypes.TRACED):
        details.append(f"device={device!r}")
    return f"tensor({', '.join([values, *details])})"


@method
def __reduce__(input: Tensor) -> tuple[Any, ...]:
    _check_readable(input, "pickle a tensor")
    return _storage.reduce(input)


@method
def __copy__(input: Tensor) -> Tensor:
    return alias(input)


@method
def __deepcopy__(input: Tensor, memo: dict[int, Any]) -> Tensor:
    return clone(input)
