"""Properties of a tensor."""

from __future__ import annotations

import math
from typing import Any, overload

from .._core import dtypes
from .._core.dtypes import dtype
from .._core.names import Name
from .._core.tensor import Tensor, get_array
from .._dispatch.arguments import Dim, Number, Operand, check_tensors, to_dim
from .._dispatch.dispatch import find_common_type, get_mode, infer
from .._dispatch.spellings import attribute, method, spell
from .._ir.graph import op
from .._ir.trace import Node


def find_dim(input: Tensor, dim: Dim, title: str = "size()") -> int:
    """The position of `dim`, from the front. `title` is the subject of an error."""
    names, dim = input._type.names, to_dim(dim)
    if dim in names:
        return names.index(dim)
    if isinstance(dim, str) or not -len(names) <= dim < len(names):
        infer(op("size", dim=dim).called(title), [input])  # Raises the error.
    return int(dim) % len(names)


def _get_size(input: Tensor, position: int) -> Any:
    size = input._type.shape[position]
    if size is None and isinstance(input._data, Node):
        return input._data.trace.get_size(input, position)
    return size


@attribute
def _names(input: Tensor) -> tuple[Name, ...]:
    """The name of each dim, or None where it has none. It can be assigned to."""
    return input._type.names


@attribute
def _shape(input: Tensor) -> tuple[int, ...]:
    """The size of each dim. Under `jit`, a dynamic one is a `TracedNumber`."""
    shape: Any = input._type.shape
    if None in shape:
        shape = tuple([_get_size(input, dim) for dim in range(len(shape))])
    return shape  # type: ignore[no-any-return]


@attribute
def _sizes(input: Tensor) -> dict[Dim, int]:
    """The size of each dim in order, by its name, or if it has none its position."""
    dims = zip(input._type.names, _shape(input), strict=True)
    return {name or position: size for position, (name, size) in enumerate(dims)}


@attribute
def _dtype(input: Tensor) -> dtype:
    """The element type."""
    return input._type.dtype


@attribute
def _device(input: Tensor) -> str:
    """Where the elements are: "cpu", "cuda:N" or "cuda-emulated"."""
    data = input._data
    return data.trace.device if isinstance(data, Node) else input._type.device


@attribute
def _is_cuda(input: Tensor) -> bool:
    """Whether the elements are on a GPU, or on the emulator."""
    return _device(input).startswith("cuda")


@spell()
def _get_device(input: Tensor) -> int:
    """The number of the GPU: 0 for the emulator, and -1 for the CPU."""
    return int(_device(input).partition(":")[2] or 0) if _is_cuda(input) else -1


@attribute
def _ndim(input: Tensor) -> int:
    """The number of dims."""
    return len(input._type.shape)


@overload
def _size(input: Tensor, dim: None = None) -> tuple[int, ...]: ...
@overload
def _size(input: Tensor, dim: Dim) -> int: ...
@method
def _size(input: Tensor, dim: Dim | None = None) -> Any:
    """The size of `dim`, or without it `shape`."""
    return _shape(input) if dim is None else _get_size(input, find_dim(input, dim))


@spell("ndimension", function=False)
def _dim(input: Tensor) -> int:
    """The number of dims."""
    return len(input._type.shape)


@spell("nelement")
def _numel(input: Tensor) -> int:
    """The number of elements."""
    return math.prod(_shape(input))


@method
def _has_names(input: Tensor) -> bool:
    """Whether any dim has a name."""
    return any(input._type.names)


@spell()
def _is_floating_point(input: Tensor) -> bool:
    """Whether the elements are floats."""
    return input._type.dtype.is_floating_point


@spell()
def _is_signed(input: Tensor) -> bool:
    """Whether the elements can be negative."""
    return input._type.dtype not in (dtypes.bool, dtypes.uint8)


@method
def _element_size(input: Tensor) -> int:
    """The bytes of one element."""
    return input._type.dtype._bytes


@attribute
def _itemsize(input: Tensor) -> int:
    """`element_size()`."""
    return _element_size(input)


@attribute
def _nbytes(input: Tensor) -> int:
    """The bytes of all elements."""
    return _numel(input) * _element_size(input)


@method
def _is_contiguous(input: Tensor) -> bool:
    """Whether the elements lie in row-major order, with no gaps."""
    return get_array(input, "ask for the layout of a tensor").is_contiguous


@overload
def _stride(input: Tensor, dim: None = None) -> tuple[int, ...]: ...
@overload
def _stride(input: Tensor, dim: Dim) -> int: ...
@method
def _stride(input: Tensor, dim: Dim | None = None) -> Any:
    """The step in memory along `dim`, or along each dim, in elements."""
    strides = get_array(input, "ask for the layout of a tensor").strides
    return strides if dim is None else strides[find_dim(input, dim)]


@method
def _data_ptr(input: Tensor) -> int:
    """The address of the first element."""
    return get_array(input, "ask for the address of a tensor").address


@spell()
def _equal(input: Tensor, other: Tensor) -> bool:
    """Whether the names, the sizes and the values are all equal."""
    check_tensors("equal", other)
    if (input.names, input.shape) != (other.names, other.shape):
        return False
    return bool(input.eq(other).all())


@spell()
def _allclose(
    input: Tensor,
    other: Tensor,
    rtol: Number = 1e-05,
    atol: Number = 1e-08,
    equal_nan: bool = False,
) -> bool:
    """Whether `isclose` holds everywhere. Under `jit`, that is a tensor of rank 0."""
    check_tensors("allclose", other)
    result: Any = input.isclose(other, rtol, atol, equal_nan).all()
    return result if get_mode().trace else bool(result)


@method
def __contains__(input: Tensor, element: Operand) -> bool:
    return bool(input.eq(element).any())


@spell(method=False)
def _is_tensor(obj: object) -> bool:
    """Whether `obj` is a `Tensor`."""
    return isinstance(obj, Tensor)


@spell(method=False)
def _result_type(tensor1: Operand, tensor2: Operand) -> dtype:
    """The element type that arithmetic on the two would have."""
    return find_common_type(tensor1, tensor2)
