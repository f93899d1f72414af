"""How a sharded function takes and gives its tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .. import _native
from .._core.tensor import Tensor
from .._native import Array, Executable
from .gather import all_gather, gather
from .ranks import Signature, agree, turns
from .sharded import Part, find_part, get_data, get_world_size, make_split


def _take_part(data: Any, dim: int) -> Any:
    """This rank's part of a split tensor or an array. A `dim` of -1 is the whole."""
    if part := find_part(data):
        return part.array
    if dim < 0:
        return data
    shape = list(data.shape)
    start, shape[dim] = _native.find_part(shape[dim])
    return data.view(shape, data.strides, start * data.strides[dim])


class Sharding:
    """Calls sharded code, which also takes the global sizes of dynamic dims."""

    def __init__(
        self,
        arguments: Sequence[int],
        results: Sequence[int],
        sized: Sequence[int],
        written: Sequence[int],
        signature: Signature,
    ) -> None:
        """Takes the sharded dims, or -1; the arguments where those are dynamic; and
        those that are written.
        """
        self._arguments, self._results, self._sized = arguments, results, sized
        self._written, self._signature = written, signature
        self._is_alone = get_world_size() == 1

    def call(
        self, executable: Executable, inputs: Sequence[Any], on_device: bool
    ) -> tuple[Sequence[Array], int]:
        """The results, and the number of the call."""
        # A tensor that is split along another dim is gathered first.
        inputs = [
            x if (part := find_part(x)) and part.dim == dim else get_data(x)
            for x, dim in zip(inputs, self._arguments, strict=False)
        ]
        arguments = list(map(_take_part, inputs, self._arguments))
        arguments += [inputs[i].shape[self._arguments[i]] for i in self._sized]
        if self._is_alone:
            return executable(arguments, on_device), 0
        with turns.take() as number:
            agree(number, self._signature, inputs)
            arrays = executable(arguments, on_device)
            for index in self._written:
                if isinstance(whole := inputs[index], Array):
                    # Each rank has written only its own part.
                    if (dim := self._arguments[index]) >= 0:
                        whole.assign(
                            all_gather(arguments[index], dim, whole.shape[dim])
                        )
                    whole.set_digest(hash((number, ~index)))
        # A replicated result has the same bits on all ranks, so it needs no hashing.
        for index, array in enumerate(arrays):
            array.set_digest(hash((number, index)))
        return arrays, number

    def keep_part(self, written: Tensor, argument: int, call: int) -> Tensor:
        """The result for a written argument: itself, unless it has yet to be split."""
        dim = self._arguments[argument]
        if self._is_alone or dim < 0 or find_part(written):
            return written
        own = _take_part(written._data, dim)
        part = Part(own.copy(own.device), dim, (call, ~argument), gather)
        return make_split(written, part, written.shape[dim])

    def get_dim(self, result: int) -> int:
        """The dim of which `result` is only a part, or -1."""
        return -1 if self._is_alone else self._results[result]
