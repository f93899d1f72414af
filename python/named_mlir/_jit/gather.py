"""Gathers sharded tensors, and makes them from the ranks' local parts."""

from __future__ import annotations

from .. import _native
from .._core.errors import Error, NamedError, TracingError, hides_frames
from .._core.exchange import from_array
from .._core.names import check_name
from .._core.tensor import Tensor, get_array, make_tensor
from .._dispatch.arguments import check_tensors
from .._dispatch.dispatch import alias, apply, get_mode, in_mode
from .._ir.graph import op
from .._native import DYNAMIC, Array, compare_ranks
from .ranks import COMBINE, GATHER, agree, find_differing_rank, hash_text, refuse, turns
from .sharded import Part, find_part, get_world_size, make_split


def all_gather(own: Array, dim: int, size: int) -> Array:
    with in_mode(strict=False, trace=None):
        gather = op("all_gather", dims=(dim,), size=DYNAMIC)
        return get_array(apply(gather, [from_array(own)], [size]), "gather a tensor")


def gather(tensor: Tensor, part: Part) -> Array:
    with turns.take() as number:
        agree(number, GATHER, [tensor])
        return all_gather(part.array, part.dim, tensor.shape[part.dim])


def _check_part(tensor: Tensor, dim: str) -> Array:
    check_tensors("from_local_part", tensor)
    if get_mode().trace:
        raise TracingError("call from_local_part() outside of named_mlir.jit")
    if not check_name(dim) or dim not in tensor.names:
        raise NamedError(f"from_local_part() finds no dim {dim!r} in {tensor.names}")
    if find_part(tensor):
        raise NamedError("the tensor is split already; local_part() gives its part")
    return get_array(tensor, "pass on a part")


@hides_frames
def from_local_part(tensor: Tensor, dim: str) -> Tensor:
    """The tensor of which each rank holds a part along `dim`, in the ranks' order.

    All ranks call it, each with its own part, and pass the result to a function that
    is [sharded](docs/python/transformations.md#sharding) along `dim`. Parts of other
    sizes than those that the function would cut are gathered.
    """
    try:
        own = _check_part(tensor, dim)
    except Exception as error:
        refuse(error)
        raise
    if get_world_size() == 1:
        return alias(tensor)
    type, position = tensor._type, tensor.names.index(dim)
    others = own.shape[:position], own.shape[position + 1 :]
    with turns.take() as number:
        agree(number, COMBINE)
        if odd := find_differing_rank(hash_text(f"{type.dtype} {type.names} {others}")):
            raise Error(
                f"the ranks disagree on a part along {dim!r}: those of ranks 0 and "
                f"{odd} differ in their type, names or other sizes. Here it is "
                f"{type.dtype} with the names {type.names} and the sizes {own.shape}"
            )
        size = sum(compare_ranks(own.shape[position]))
        if all(compare_ranks(_native.find_part(size)[1] == own.shape[position])):
            return make_split(tensor, Part(own, position, (number, -1), gather), size)
        whole = all_gather(own, position, size)
    return make_tensor(type._replace(shape=whole.shape), whole, tensor._origins)
