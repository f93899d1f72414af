"""Creating tensors."""

from __future__ import annotations

import array
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.dtypes import TensorType, dtype
from .._core.errors import NamedError, TracingError
from .._core.exchange import (
    get_names,
    is_foreign_array,
    is_labelled,
    is_read_by_numpy,
    to_values,
)
from .._core.names import Name, check_names
from .._core.tensor import Tensor
from .._dispatch.arguments import Extents, Number, Operand, Shape, Size, unpack_either
from .._dispatch.dispatch import (
    apply,
    cast,
    clone,
    find_common_type,
    get_mode,
    take_parameter,
    to_operand,
)
from .._dispatch.seeds import Generator, next_seed
from .._dispatch.spellings import method, spell
from .._ir.foreign import copy_from_numpy, from_foreign, share
from .._ir.graph import Op, op
from .._ir.numbers import TracedNumber
from .._native import DYNAMIC


def _check_names(names: Sequence[Name], rank: int) -> tuple[Name, ...]:
    if len(names := check_names(names)) != rank:
        raise NamedError(
            f"names= needs {rank} entries, one for each dim, but is {names}"
        )
    return names


def _create(
    creation: Op,
    size: Shape,
    names: Sequence[Name] | None,
    element: dtype | None,
    device: str | None,
    *extents: Size,
    operands: Sequence[Operand] = (),
) -> Tensor:
    if isinstance(size, Mapping):
        if names is not None:
            raise NamedError("a dict of sizes gives the names, so leave out names=")
        names = [None if isinstance(dim, int) else dim for dim in size]
        size = list(size.values())
    traced = [x for x in size if isinstance(x, TracedNumber)]
    shape = [None if isinstance(x, TracedNumber) else operator.index(x) for x in size]
    if any(x and not 0 <= x < -DYNAMIC for x in shape):
        raise NamedError(f"sizes must be from 0 to 2**63 - 1, not {tuple(size)}")
    type = TensorType(
        dtypes.check_dtype(dtypes.float32 if element is None else element),
        tuple(shape),
        (None,) * len(shape) if names is None else _check_names(names, len(shape)),
        dtypes.find_device(device or dtypes.CPU),
    )
    return apply(creation._replace(result=type), operands, [*traced, *extents])


def _to_shape(sizes: tuple[Any, ...], size: Shape | None) -> Shape:
    given = unpack_either(sizes, size, "size")
    return given[0] if len(given) == 1 and isinstance(given[0], Mapping) else given


def _define_plain(name: str, doc: str) -> None:
    def entry(
        *sizes: Size | Shape,
        size: Shape | None = None,
        names: Sequence[Name] | None = None,
        dtype: dtype | None = None,
        device: str | None = None,
    ) -> Tensor:
        return _create(Op(name), _to_shape(sizes, size), names, dtype, device)

    def new(
        input: Tensor,
        *sizes: Size | Shape,
        size: Shape | None = None,
        names: Sequence[Name] | None = None,
        dtype: dtype | None = None,
        device: str | None = None,
    ) -> Tensor:
        return entry(*sizes, size=size, **_like(input, dtype, device, names=names))

    _publish(name, doc, entry)
    new.__name__ = f"new_{name}"
    new.__doc__ = f"`{name}`, by default with the element type and device of `input`."
    method(new)


def _define_random(name: str, doc: str) -> None:
    def entry(
        *sizes: Size | Shape,
        size: Shape | None = None,
        names: Sequence[Name] | None = None,
        dtype: dtype | None = None,
        device: str | None = None,
        generator: Generator | None = None,
    ) -> Tensor:
        shape, seed = _to_shape(sizes, size), next_seed(generator)
        return _create(op(name, seed=DYNAMIC), shape, names, dtype, device, seed)

    _publish(name, doc, entry)


def _publish(name: str, doc: str, entry: Callable[..., Tensor]) -> None:
    def like(
        input: Tensor, *, dtype: dtype | None = None, device: str | None = None
    ) -> Tensor:
        return _keep_origins(input, entry(input.shape, **_like(input, dtype, device)))

    entry.__name__, entry.__doc__ = name, doc
    like.__name__ = f"{name}_like"
    like.__doc__ = f"`{name}` with the names and sizes of `input`."
    spell(method=False, out=True)(entry)
    spell(method=False)(like)


def _like(
    input: Tensor, element: dtype | None, device: str | None, **others: Any
) -> dict[str, Any]:
    return {
        "names": input.names,
        "dtype": input.dtype if element is None else element,
        "device": device or input.device,
        **others,
    }


def _keep_origins(model: Tensor, result: Tensor) -> Tensor:
    result._origins = model._origins
    return result


def empty_like_dims(input: Tensor, dims: slice) -> Tensor:
    """A tensor with some dims of `input`, for a rule to check another against."""
    sizes, names = input.shape[dims], input.names[dims]
    result = _create(Op("empty"), (), None, dtypes.bool, input.device)
    result = result.expand(size=sizes).rename(*names)
    result._origins = input._origins[dims]
    return result


def with_names(result: Tensor, names: Sequence[Name] | None) -> Tensor:
    if names is None:
        return result
    names = _check_names(names, result.dim())
    try:
        return result.refine_names(*names)
    except NamedError as error:
        raise NamedError(
            f"names= only refines names, and rename() replaces them: {error}"
        ) from None


#: Sequences that NumPy does not take item by item.
_FLAT = (str, bytes, bytearray, memoryview, array.array)
_NUMBERS = (int, float, np.generic)


def _find_leaves(data: object, scalars: set[type], arrays: list[Any]) -> None:
    """Collects the classes of the numbers in nested lists, and all else in them."""
    if isinstance(data, _NUMBERS):
        scalars.add(type(data))
    elif isinstance(data, _FLAT) or not isinstance(data, Sequence):
        arrays.append(data)
    else:
        kinds = set(map(type, data))
        if all(issubclass(kind, _NUMBERS) for kind in kinds):
            scalars |= kinds
            return
        for item in data:
            _find_leaves(item, scalars, arrays)


def _copy_data(data: Any, element: dtype | None, device: str) -> Tensor:
    """Copies any array-like. The arrays in a list keep their names."""
    scalars: set[type] = set()
    arrays: list[Any] = []
    try:
        _find_leaves(data, scalars, arrays)
    except RecursionError:
        raise NamedError("tensor() has a list that is nested too deeply") from None
    # The element types that the data states, unlike Python's numbers.
    stated = {kind for kind in scalars if issubclass(kind, np.generic)}
    stated.update(to_values(x).dtype.type for x in arrays if x is not data)
    has_floats = any(issubclass(kind, float) for kind in scalars - stated)
    is_typed = bool(stated or arrays)
    wanted = None if element in (None, dtypes.bfloat16) else element._name
    try:
        values = to_values(data) if is_typed else np.array(data, wanted)
    except (ValueError, OverflowError) as error:  # Ragged lists, or too large a number.
        kind = ValueError if isinstance(error, ValueError) else OverflowError
        raise kind(f"tensor() cannot take this data: {error}") from None
    if values.dtype == object and wanted:
        values, arrays = values.astype(wanted), []
    elif values.dtype == np.float64 and element is None:
        if not (is_typed or has_floats or values.size == 0):
            raise NamedError("tensor() has integers that do not fit int64")
        if not is_typed or (has_floats and np.float64 not in stated):
            values, element = values.astype(np.float32), dtypes.float32

    if trace := get_mode().trace:
        # Each call must start from the values, and see later writes to an array.
        result = (
            trace.capture_array(data) if arrays else copy_from_numpy(values, dtypes.CPU)
        )
        result = clone(result, device)
    else:
        result = copy_from_numpy(values, device)
    for names in dict.fromkeys(filter(None, map(get_names, arrays))):
        pairs = zip(result.names[-len(names) :], names, strict=True)
        result = result.refine_names(..., *[new or old for old, new in pairs])
    return cast(result, element)


@spell(method=False)
def _tensor(
    data: object,
    *,
    names: Sequence[Name] | None = None,
    dtype: dtype | None = None,
    device: str | None = None,
) -> Tensor:
    """A copy of a number, nested lists, another library's array or a tensor.

    Python's floats become float32 unless `dtype` says otherwise. Arrays keep their
    element type and their names, which `names` refines.
    """
    place = dtypes.find_device(device) if device else None
    if dtype is not None:
        dtypes.check_dtype(dtype)
    if type(data) is np.ndarray and data.dtype != object and not get_mode().trace:
        result = copy_from_numpy(data, place or dtypes.CPU)
        return with_names(cast(result, dtype), names)
    if isinstance(data, TracedNumber):
        data = cast(data, dtype or find_common_type(data))
    elif is_foreign_array(data) and not is_read_by_numpy(data):
        data = from_foreign(data)
    if isinstance(data, Tensor):
        return with_names(cast(clone(data, place), dtype), names)
    return with_names(_copy_data(data, dtype, place or dtypes.CPU), names)


def _borrow(tensor: Tensor) -> Tensor:
    if trace := get_mode().trace:
        trace.borrowed.append(tensor._data)
    return tensor


@spell("from_numpy", method=False)
def _from_dlpack(source: object, names: Sequence[Name] | None = None) -> Tensor:
    """A tensor in the memory of a NumPy, PyTorch, JAX or other DLPack array.

    Nothing is copied, so each sees the other's writes. If `source` is read-only, so is
    the tensor. It keeps the names of `source`, which `names` refines.
    """
    if isinstance(source, Tensor):
        return with_names(source.detach(), names)
    return with_names(_borrow(share(source)), names)


@spell(method=False)
def _from_xarray(array: Any) -> Tensor:
    """The values of an `xarray.DataArray`, with its dims as names.

    Coordinates and attributes are left behind. Memory is shared where it can be.
    """
    if not is_labelled(array):
        raise TypeError(f"expected an xarray.DataArray, not {type(array).__name__}")
    return _borrow(from_foreign(array))


_define_plain("empty", "A tensor of unspecified values.")
_define_plain(
    "zeros",
    "A tensor of zeros. Factories also take a dict of sizes by name.",
)
_define_plain("ones", "A tensor of ones.")
_define_random("rand", "A tensor of uniform random values in [0, 1).")
_define_random("randn", "A tensor of standard normal random values.")


@spell(method=False, out=True)
def _full(
    size: Shape,
    fill_value: Number,
    *,
    names: Sequence[Name] | None = None,
    dtype: dtype | None = None,
    device: str | None = None,
) -> Tensor:
    """A tensor of one value, whose type decides the default `dtype`."""
    value = to_operand(fill_value)
    element = find_common_type(value) if dtype is None else dtype
    return _create(Op("empty"), size, names, element, device).fill_(value)


@spell(method=False)
def _full_like(
    input: Tensor,
    fill_value: Number,
    *,
    dtype: dtype | None = None,
    device: str | None = None,
) -> Tensor:
    """`full` with the names and sizes of `input`."""
    result = _full(input.shape, fill_value, **_like(input, dtype, device))
    return _keep_origins(input, result)


@method
def _new_full(
    input: Tensor,
    size: Shape,
    fill_value: Number,
    *,
    names: Sequence[Name] | None = None,
    dtype: dtype | None = None,
    device: str | None = None,
) -> Tensor:
    """`full`, by default with the element type and device of `input`."""
    return _full(size, fill_value, **_like(input, dtype, device, names=names))


def _count_steps(start: Any, end: Any, step: Any, is_integral: bool) -> Size:
    """The length of a range. If that is traced, a negative one fails the call."""
    numbers = [x for x in (start, end, step) if not isinstance(x, TracedNumber)]
    if not all(map(math.isfinite, numbers)):
        raise NamedError("arange() needs finite bounds and a finite step")
    if not isinstance(step, TracedNumber) and step == 0:
        raise NamedError("arange() needs a step other than 0")
    if len(numbers) < 3 and not is_integral:
        raise TracingError(
            "arange() takes a traced size only among integers; scale the result instead"
        )
    if len(numbers) == 3 and (end < start if step > 0 else end > start):
        raise NamedError(f"arange() cannot go from {start} to {end} in steps of {step}")
    if not is_integral:
        return math.ceil(min((end - start) / step, 2.0**63))
    if isinstance(step, int) and step == 1:
        return end - start  # type: ignore[no-any-return]
    return -((start - end) // step)  # type: ignore[no-any-return]


@spell(method=False, out=True)
def _arange(
    start: Operand | None = None,
    end: Operand | None = None,
    step: Operand = 1,
    *,
    names: Sequence[Name] | None = None,
    dtype: dtype | None = None,
    device: str | None = None,
) -> Tensor:
    """The values from `start`, by default 0, to before `end`. One bound is the end.

    They are int64 if all three numbers are integers, and otherwise float32.
    """
    if end is None:
        start, end = None, start
    if dtype is dtypes.bool:
        raise NamedError("arange() gives integers or floats, not bool")
    given = [to_operand(x) for x in (0 if start is None else start, end, step)]
    first, last, stride = [x.item() if isinstance(x, Tensor) else x for x in given]
    is_integral = not find_common_type(first, last, stride).is_floating_point
    size = [_count_steps(first, last, stride, is_integral)]
    if not is_integral:
        counted = _create(Op("arange"), size, names, dtypes.float64, device)
        return cast(counted * stride + first, dtype or dtypes.float32)
    extents = Extents()
    first, stride = take_parameter(extents, first), take_parameter(extents, stride)
    count = op("arange", start=first or None, step=None if stride == 1 else stride)
    return _create(count, size, names, dtype or dtypes.int64, device, *extents)


@spell(method=False, out=True)
def _linspace(
    start: Operand,
    end: Operand,
    steps: Size,
    *,
    names: Sequence[Name] | None = None,
    dtype: dtype | None = None,
    device: str | None = None,
) -> Tensor:
    """`steps` evenly spaced values from `start` to `end`, both included."""
    return _create(Op("linspace"), [steps], names, dtype, device, operands=[start, end])


@spell(method=False, out=True)
def _eye(
    n: Size,
    m: Size | None = None,
    *,
    names: Sequence[Name] | None = None,
    dtype: dtype | None = None,
    device: str | None = None,
) -> Tensor:
    """`n` rows and `m` columns, by default `n`, with ones on the diagonal alone."""
    return _create(Op("eye"), [n, n if m is None else m], names, dtype, device)
