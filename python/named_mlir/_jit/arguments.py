"""The arguments of one call of a function under `jit`."""

from __future__ import annotations

import contextlib
import functools
import inspect
import reprlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from .._core.dtypes import TensorType
from .._core.errors import TracingError
from .._core.exchange import is_foreign_array
from .._core.tensor import Tensor
from .._core.trees import Leaf, is_array, list_leaves, split
from .._dispatch.dispatch import get_mode
from .._ir.foreign import take_argument

Key = tuple[object, ...]


def make_key(args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Key, list[Tensor]]:
    """The cache key of a call, and the call's tensors."""
    key: list[object] = [get_mode()]
    tensors: list[Tensor] = []
    try:
        flatten(args, key, tensors)
        if kwargs:
            key.append("**")
            flatten((kwargs,), key, tensors)
    except RecursionError:
        raise TracingError(
            "an argument of a function under named_mlir.jit contains itself, or "
            "is nested too deeply"
        ) from None
    return tuple(key), tensors


def _name_parameters(function: Callable[..., Any]) -> list[str]:
    """The names of the positional parameters, if the function has a signature."""
    with contextlib.suppress(TypeError, ValueError):
        parameters = inspect.signature(function).parameters.values()
        return [x.name for x in parameters if x.kind <= x.POSITIONAL_OR_KEYWORD]
    return []


class Arguments:
    """The arguments of a call that is about to be traced, in `flatten`'s order."""

    def __init__(
        self,
        function: Callable[..., Any],
        call: tuple[Sequence[Any], dict[str, Any]],
        generalise: Callable[[TensorType], TensorType],
    ) -> None:
        self.call, self._function = call, function
        self.tensors = make_key(*call)[1]
        self.types = [generalise(tensor._type) for tensor in self.tensors]
        self._leaves = list_leaves(call)
        self._arrays = [leaf for leaf in self._leaves if is_array(leaf.value)]

    def sort(self) -> list[int]:
        """The positions of the tensors, with each dict's in the order of its keys."""
        return sorted(range(len(self._arrays)), key=lambda i: self._arrays[i].order)

    @functools.cached_property
    def _names(self) -> dict[str, str]:
        names = dict(enumerate(_name_parameters(self._function)))
        keys = [*range(len(self.call[0])), *self.call[1]]
        return {
            f"[{key!r}]": key if isinstance(key, str) else names.get(key, f"#{key}")
            for key in keys
        }

    def _get_title(self, leaf: Leaf) -> str:
        _, argument, *rest = leaf.path
        return f"the argument `{self._names[argument]}{''.join(rest)}`"

    @functools.cached_property
    def titles(self) -> list[str]:
        """The name of each tensor in error messages."""
        return list(map(self._get_title, self._arrays))

    @functools.cached_property
    def constants(self) -> dict[str, str]:
        """The text of each other leaf, by its title."""
        return {
            self._get_title(leaf): _show(leaf.value)
            for leaf in sorted(self._leaves, key=lambda leaf: leaf.order)
            if not is_array(leaf.value)
        }

    def describe(self) -> dict[str, object]:
        return {**dict(zip(self.titles, self.types, strict=True)), **self.constants}


def _show(value: object) -> str:
    """A short `repr` without an address, which would differ among ranks."""
    kind = type(value)
    if kind.__repr__ is object.__repr__ or callable(value):
        return getattr(value, "__qualname__", f"a {kind.__qualname__}")
    return reprlib.repr(value)


def flatten(
    values: Iterable[Any],
    key: list[object],
    tensors: list[Tensor],
    with_cached: bool = True,
) -> None:
    """Appends the tensors in `values`, and all else that a trace depends on to `key`.

    Another library's array counts as a tensor. `with_cached` is whether the value of a
    `cached_property` is part of its container.
    """
    for value in values:
        if isinstance(value, Tensor):
            key.append(value._type)
            tensors.append(value)
        elif parts := split(value, with_cached):
            key.append((type(value), parts[0], None))
            flatten(parts[1], key, tensors, with_cached)
        elif is_foreign_array(value):
            flatten([take_argument(value)], key, tensors)
        elif isinstance(value, float | np.floating):
            # Equality would confuse 0.0 with -0.0, and never find a NaN.
            key.append((type(value), repr(value)))
        else:
            key.append((type(value), value))
