"""Tensors that are split among the ranks of a job."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from .. import _native
from .._core.errors import hides_frames
from .._core.tensor import Tensor, make_tensor
from .._dispatch.arguments import check_tensors
from .._native import Array


class Part(NamedTuple):
    """What this rank holds of a tensor that is split along `dim`."""

    array: Array
    dim: int
    #: The call that made it and its place among the results, the same on all ranks.
    origin: tuple[int, int]
    #: Joins the parts of all ranks.
    gather: Callable[[Tensor, Part], Array]


class SplitTensor(Tensor):
    """A sharded tensor, with the global type. Using its memory gathers it."""

    __slots__ = ("_part",)
    _part: Part | None

    def __getattr__(self, name: str) -> Any:
        if name == "_data" and (part := self._part):
            self._data, self._part = part.gather(self, part), None
        return object.__getattribute__(self, name)


def find_part(tensor: object) -> Part | None:
    return tensor._part if isinstance(tensor, SplitTensor) else None


def get_data(argument: Any) -> Any:
    return argument._data if isinstance(argument, Tensor) else argument


def make_split(own: Tensor, part: Part, size: int) -> Tensor:
    """The tensor of which `own` is the part, with the global `size`."""
    shape = list(own._type.shape)
    shape[part.dim] = size
    tensor = object.__new__(SplitTensor)
    tensor._type = own._type._replace(shape=tuple(shape))
    tensor._origins, tensor._part = own._origins, part
    return tensor


@hides_frames
def local_part(tensor: Tensor) -> Tensor:
    """What this rank holds of a result of `jit(shard=...)`, in the same memory.

    Any other tensor, or one that has been gathered, is returned as it is.
    """
    check_tensors("local_part", tensor)
    if not (part := find_part(tensor)):
        return tensor
    type_ = tensor._type._replace(shape=part.array.shape)
    return make_tensor(type_, part.array, tensor._origins)


@hides_frames
def get_rank() -> int:
    """The number of this process among those that `mpiexec` started, from 0."""
    return _native.join_job()[0]


@hides_frames
def get_world_size() -> int:
    """The number of processes that `mpiexec` started, or 1."""
    return _native.join_job()[1]
