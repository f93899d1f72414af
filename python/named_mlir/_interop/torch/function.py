"""What `to_torch` returns: it finds the program for a call, and flattens the call."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch

from ..._core import dtypes
from ..._core.dtypes import TensorType
from ..._core.errors import NamedError, TracingError, hides_frames
from ..._core.exchange import from_array, get_names
from ..._core.pickles import find_public
from ..._core.tensor import Tensor, get_array
from ..._core.trees import (
    get_attributes,
    is_array,
    list_tensors,
    map_leaves,
    replace_tensors,
)
from ..._dispatch.seeds import take_seeds
from ..._ir.foreign import from_foreign, refine
from ..._jit.function import JitFunction
from ..._jit.program import Program, Purpose
from ..._native import Array
from .op import apply, is_traced, runs_eagerly
from .program import FlatProgram, make_placeholder

Names = Sequence[str | None] | None


def _pair_names(value: Any, names: Any) -> Iterator[Names]:
    """The entry of `names` for each leaf of `value`."""
    if dataclasses.is_dataclass(value) and isinstance(names, Mapping):
        value = get_attributes(value)
    if names is None or value is None:
        yield from [None] * len(list_tensors(value, is_array))
    elif is_array(value):
        yield (names,) if isinstance(names, str) else names
    elif isinstance(value, dict) and isinstance(names, Mapping):
        if unknown := [key for key in names if key not in value]:
            raise NamedError(f"names= has the keys {unknown}, which the argument lacks")
        for key, item in value.items():
            yield from _pair_names(item, names.get(key))
    elif isinstance(value, tuple | list) and isinstance(names, tuple | list):
        if len(names) > len(value):
            raise NamedError(f"names= has {len(names)} entries for {len(value)} items")
        for index, item in enumerate(value):
            yield from _pair_names(item, names[index] if index < len(names) else None)
    else:
        raise NamedError(f"names= has {names!r} for a {type(value).__name__}")


def _unpack(arrays: list[Any], leaf: Any) -> Any:
    """`leaf`, or a plain container for PyTorch's. Its arrays are added to `arrays`."""
    if isinstance(leaf, torch.Tensor) or is_array(leaf):
        arrays.append(leaf)
    elif isinstance(leaf, torch.nn.ParameterDict | torch.nn.ParameterList):
        plain = dict(leaf) if isinstance(leaf, torch.nn.ParameterDict) else list(leaf)
        return map_leaves(functools.partial(_unpack, arrays), plain)
    return leaf


def _may_be_saved(leaves: Sequence[Any]) -> bool:
    """Whether a backward pass may follow. Under `vmap`, no tensor shows that."""
    return is_traced() or (
        torch.is_grad_enabled()
        and (
            any(isinstance(x, torch.Tensor) and x.requires_grad for x in leaves)
            or torch._C._are_functorch_transforms_active()
        )
    )


def _export(tensor: Tensor, is_saved: bool) -> torch.Tensor:
    """Converts to PyTorch. A saved tensor is copied: autograd would miss a write."""
    shared = torch.from_dlpack(get_array(tensor, "pass a tensor to PyTorch"))
    # Unlike `clone`, this takes a real tensor among fake ones.
    return torch.ops.aten.lift_fresh_copy.default(shared) if is_saved else shared


def _to_seed(seed: int | torch.Tensor) -> torch.Tensor:
    if isinstance(seed, int) and is_traced():
        raise TracingError(
            "PyTorch cannot trace the draws of a named_mlir.Generator; leave out "
            "generator=, and seed with torch.manual_seed"
        )
    return torch.as_tensor(seed, device="cpu")


def _supply(program: Program) -> list[Any]:
    """The captured tensors, and seeds from PyTorch, which checkpoints can rewind."""
    seeds: Any = (torch.randint(2**62, (), device="cpu") for _ in itertools.count())
    with take_seeds(seeds):
        return [from_array(x) if isinstance(x, Array) else x for x in program.supply()]


@functools.cache
def _find_type(dtype: torch.dtype, device: torch.device, rank: int) -> TensorType:
    element = dtypes.find_dtype(str(dtype).removeprefix("torch."))
    unknown = (None,) * rank
    return TensorType(element, unknown, unknown, dtypes.find_device(device))


class TorchFunction:
    def __init__(
        self, function: Callable[..., Any], names: Sequence[Any] | None
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        self._given = function, names
        if not isinstance(function, JitFunction):
            function = JitFunction(function, (), None)
        self._compiled = function._copy(function._function, Purpose.AUTOGRAD)
        self._signature = inspect.signature(function._function) if names else None

    def _take(
        self, leaf: Any, names: Names, is_saved: bool
    ) -> tuple[Tensor, torch.Tensor]:
        """A placeholder for an argument, and the tensor that the op gets."""
        own = None
        if not isinstance(leaf, torch.Tensor):
            own = leaf if isinstance(leaf, Tensor) else from_foreign(leaf)
            leaf = _export(own, is_saved)
        is_narrow = leaf.dtype in (torch.float16, torch.bfloat16)
        if is_narrow and torch.is_autocast_enabled(leaf.device.type):
            leaf = leaf.float()
        placeholder = make_placeholder(_find_type(leaf.dtype, leaf.device, leaf.dim()))
        if own is not None:
            placeholder._type = placeholder._type._replace(names=own.names)
            placeholder._origins = own._origins
        elif own_names := get_names(leaf):
            placeholder, leaf = refine(placeholder, own_names), leaf.rename(None)
        placeholder = refine(placeholder, names or None)
        # `int` fixes a symbolic size for the whole graph, so the program must too.
        element, _, dims, device = placeholder._type
        sizes = zip(dims, leaf.shape, strict=True)
        dynamic = self._compiled._dynamic
        shape = tuple([None if dim in dynamic else int(size) for dim, size in sizes])
        placeholder._type = TensorType(element, shape, dims, device)
        return placeholder, leaf

    @hides_frames
    @runs_eagerly
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self._signature:
            bound = self._signature.bind(*args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs
        leaves: list[Any] = []
        call = map_leaves(functools.partial(_unpack, leaves), (args, kwargs))
        is_saved = _may_be_saved(leaves)
        given = self._given[1]
        names = _pair_names(call, [given]) if given else itertools.repeat(None)
        taken = dict(map(self._take, leaves, names, itertools.repeat(is_saved)))
        program, placeholders = self._compiled._look_up(
            *replace_tensors(call, taken, is_array)
        )
        tensors, seeds = [taken[x] for x in placeholders], []
        types: list[TensorType | None] = [x._type for x in placeholders]
        for value in _supply(program) if program.suppliers else ():
            if isinstance(value, Tensor):
                tensors.append(_export(value, is_saved))
                types.append(value._type)
            else:
                seeds.append(_to_seed(value))
                types.append(None)
        flat = program.flat = program.flat or FlatProgram(
            self._compiled, program, types
        )
        results = zip(apply(flat, *tensors, *seeds), flat.results, strict=True)
        return flat.nest([x if type else x.item() for x, type in results])

    def __reduce__(self) -> tuple[Any, ...]:
        return find_public("to_torch"), self._given
