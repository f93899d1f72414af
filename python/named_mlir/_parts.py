"""Tensors that are split among the ranks of a job."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from . import _native
from ._errors import Error
from ._native import Array, Executable
from ._tensor import Tensor, make_tensor


class Part(NamedTuple):
    """What this rank holds of a tensor that is split along `dim`."""

    array: Array
    dim: int
    #: The call that made it and its place among the results, the same on all ranks.
    origin: tuple[int, int]
    #: Joins the parts of all ranks.
    gather: Callable[[Tensor, int], Array]


class SplitTensor(Tensor):
    """Has the whole tensor's type. It gathers itself when its memory is first used."""

    __slots__ = ("_part",)
    _part: Part | None

    def __getattr__(self, name: str) -> Any:
        if name == "_data" and (part := self._part):
            self._data, self._part = part.gather(self, part.dim), None
        return object.__getattribute__(self, name)


def find_part(tensor: object) -> Part | None:
    return tensor._part if isinstance(tensor, SplitTensor) else None


def get_data(argument: Any) -> Any:
    return argument._data if isinstance(argument, Tensor) else argument


def _take_part(argument: Any, dim: int) -> Any:
    """This rank's part of a tensor or an array. A `dim` of -1 stands for the whole."""
    if (part := find_part(argument)) and part.dim == dim:
        return part.array
    array = get_data(argument)
    if dim < 0:
        return array
    shape = list(array.shape)
    start, shape[dim] = _native.find_part(shape[dim])
    return array.view(shape, array.strides, start * array.strides[dim])


class _Turns:
    """Numbers the sharded calls that succeed. After two overlap, none does."""

    def __init__(self) -> None:
        self._lock, self._count, self._have_met = threading.Lock(), 0, False

    @contextmanager
    def take(self) -> Iterator[int]:
        if not self._lock.acquire(blocking=False):
            self._have_met = True
            self._check()
        try:
            self._check()
            yield self._count
            self._check()
            self._count += 1
        finally:
            self._lock.release()

    def _check(self) -> None:
        if self._have_met:
            raise Error(
                "two threads have been in sharded calls at once, which the ranks may "
                "have paired in any order; make such calls one after another"
            )


_turns = _Turns()


class Sharding:
    """How a sharded function takes and gives its tensors.

    After the traced arguments it takes a number that stands for the split tensors among
    them, which the ranks compare, and then the whole sizes of its dynamic parts.
    """

    def __init__(
        self, arguments: Sequence[int], results: Sequence[int], sized: Sequence[int]
    ) -> None:
        """The split dims, or -1; and the arguments whose split dims are dynamic."""
        self._arguments, self._results, self._sized = arguments, results, sized
        self._is_alone = get_world_size() == 1

    def call(
        self, executable: Executable, inputs: Sequence[Any], on_device: bool
    ) -> tuple[Sequence[Array], int]:
        """The results, and the number of the call."""
        arguments = list(map(_take_part, inputs, self._arguments))
        origins = [part.origin for part in map(find_part, inputs) if part]
        arguments.append(hash(tuple(origins)) % 10**9 if origins else 0)
        arguments += [inputs[i].shape[self._arguments[i]] for i in self._sized]
        if self._is_alone:
            return executable(arguments, on_device), 0
        with _turns.take() as number:
            try:
                return executable(arguments, on_device), number
            except Error as error:
                if "the ranks disagree" in str(error):
                    error.add_note(
                        "note: all ranks must make the same sharded calls in the same "
                        "order, on the same split tensors. Any other use of one, such "
                        "as printing it, is such a call too"
                    )
                raise

    def get_dim(self, result: int) -> int:
        """The dim of which `result` is only a part, or -1."""
        return -1 if self._is_alone else self._results[result]


def make_split(own: Tensor, part: Part, size: int) -> Tensor:
    """The tensor of which `own` is the part, with `size` points in all."""
    shape = list(own._type.shape)
    shape[part.dim] = size
    tensor = object.__new__(SplitTensor)
    tensor._type = own._type._replace(shape=tuple(shape))
    tensor._origins, tensor._part = own._origins, part
    return tensor


def local_part(tensor: Tensor) -> Tensor:
    """What this rank holds of a result of `jit(shard=...)`, in the same memory.

    Of any other tensor, and of one that has been gathered, that is all.
    """
    if not isinstance(tensor, Tensor):
        raise TypeError(f"local_part() needs a tensor, not {type(tensor).__name__}")
    if not (part := find_part(tensor)):
        return tensor
    type_ = tensor._type._replace(shape=part.array.shape)
    return make_tensor(type_, part.array, tensor._origins)


def get_rank() -> int:
    """The number of this process among those that `mpiexec` started, from 0."""
    return _native.join_job()[0]


def get_world_size() -> int:
    """The number of processes that `mpiexec` started, or 1."""
    return _native.join_job()[1]
