"""Naming and ordering dims."""

from __future__ import annotations

from collections.abc import Sequence

from .._core.errors import NamedError, hides_frames
from .._core.names import Name, Pattern, check_names, to_name, to_pattern
from .._core.tensor import Tensor
from .._dispatch.arguments import Dim, Dims, to_dim, unpack_either
from .._dispatch.dispatch import alias, become, view
from .._dispatch.spellings import attribute, method, spell
from .._ir.graph import Op, op
from .properties import _names


@method
def _rename(input: Tensor, /, *names: Pattern, **rename_map: Name) -> Tensor:
    """A view with other names: one for each dim, `old=new` pairs, or None to drop all.

    `...` keeps the names that it covers.
    """
    if names and rename_map:
        raise NamedError("rename() takes names or old=new pairs, but not both")
    if rename_map:
        old = tuple([to_dim(name) for name in rename_map])
        new = tuple([to_name(name) for name in rename_map.values()])
        return view(op("rename", dims=old, names=new), [input])
    if len(names) == 1 and names[0] is None:
        names *= input.dim()
    return view(op("rename", names=to_pattern(names)), [input])


@method
def _rename_(input: Tensor, /, *names: Pattern, **rename_map: Name) -> Tensor:
    """`rename`, of the tensor itself."""
    return become(input, _rename(input, *names, **rename_map))


@hides_frames
def _set_names(input: Tensor, names: Sequence[Name] | None) -> None:
    checked = (None,) * input.dim() if names is None else check_names(names)
    become(input, view(op("rename", names=to_pattern(checked)), [input]))


setattr(Tensor, "names", property(_names, _set_names))  # noqa: B010


@method
def _refine_names(input: Tensor, /, *names: Pattern) -> Tensor:
    """A view that names unnamed dims, and checks the names of the others."""
    return view(op("refine_names", names=to_pattern(names)), [input])


@method
def _align_to(input: Tensor, /, *names: Pattern) -> Tensor:
    """A view in the order `names`, with a dim of size 1 for each new name.

    `...` stands for all unlisted dims.
    """
    if any(isinstance(name, Tensor) for name in names):
        raise NamedError("align_to() takes names; align_as() takes a tensor")
    return view(op("align_to", names=to_pattern(names)), [input])


@method
def _align_as(input: Tensor, other: Tensor) -> Tensor:
    """`align_to` the names of `other`."""
    return view(Op("align_as"), [input, other])


@spell()
def _permute(input: Tensor, *order: Dims, dims: Dims | None = None) -> Tensor:
    """A view with all dims in the order `dims`."""
    listed = unpack_either(order, dims, "dims") if order or dims is not None else ()
    return view(op("permute", dims=tuple(map(to_dim, listed))), [input])


@spell()
def _transpose(input: Tensor, dim0: Dim, dim1: Dim) -> Tensor:
    """A view with two dims swapped."""
    return view(op("transpose", dims=(to_dim(dim0), to_dim(dim1))), [input])


@spell()
def _t(input: Tensor) -> Tensor:
    """A view of a matrix transposed, or of a tensor of lower rank as it is."""
    if input.dim() > 2:
        raise NamedError(f"t() needs rank 2 or less, but the names are {input.names}")
    return _transpose(input, 0, 1) if input.dim() == 2 else alias(input)


@method
def _transpose_(input: Tensor, dim0: Dim, dim1: Dim) -> Tensor:
    """`transpose`, of the tensor itself."""
    return become(input, _transpose(input, dim0, dim1))


@method
def _t_(input: Tensor) -> Tensor:
    """`t`, of the tensor itself."""
    return become(input, _t(input))


@attribute
@hides_frames
def _mT(input: Tensor) -> Tensor:
    """A view with the last two dims swapped."""
    return _transpose(input, -2, -1) if input.dim() else alias(input)
