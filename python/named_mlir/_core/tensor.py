"""The tensor class. The ops add their methods to it; see `_dispatch/spellings.py`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

from .._native import Array
from .dtypes import TensorType
from .errors import Line, TracingError

if TYPE_CHECKING:
    from .._ir.trace import Node
    from .._methods import Methods
else:
    Methods = object

#: For each dim, the line that gave it its name.
Origins: TypeAlias = tuple[Line | None, ...]


class Tensor(Methods):
    """An array whose dims may have names. `tensor`, `zeros` and the like make one."""

    __slots__ = ("__weakref__", "_data", "_origins", "_type")
    #: Makes the operators of NumPy's subclasses defer to ours, which keep the names.
    __array_priority__ = 1000

    _type: TensorType
    #: The memory, or under `jit` its IR value.
    _data: Array | Node
    _origins: Origins
    #: For a sharded tensor that has not been gathered, the local part.
    _part: object = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise TypeError("make a tensor with named_mlir.tensor, or a factory like zeros")

    def __hash__(self) -> int:
        return id(self)


def make_tensor(type: TensorType, data: Array | Node, origins: Origins) -> Tensor:
    tensor = object.__new__(Tensor)
    tensor._type = type
    tensor._data = data
    tensor._origins = origins
    return tensor


def get_array(tensor: Tensor, purpose: str) -> Array:
    """The memory of `tensor`. `purpose` is for the error if it has none."""
    if isinstance(tensor._data, Array):
        return tensor._data
    raise TracingError(
        f"cannot {purpose}: it is traced by named_mlir.jit, and has no values until "
        "the compiled function runs. Return it, or choose with named_mlir.where"
    )
