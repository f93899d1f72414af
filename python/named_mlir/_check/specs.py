"""Finds the spec of each tensor that a check starts from, and of each result."""

from __future__ import annotations

import dataclasses
import difflib
import fnmatch
import inspect
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from .._core.errors import NamedError, to_text
from .._native import resolve_spec

Attributes: TypeAlias = dict[str, object]


class SpecError(NamedError, ValueError):
    """The names or options of a check do not fit the model."""


class Leaf(NamedTuple):
    """A tensor, under its dotted path."""

    path: str
    tensor: Any


def join(*parts: object) -> str:
    return ".".join([str(part) for part in parts if part != ""])


def walk(value: Any, path: str = "", outer: tuple[int, ...] = ()) -> Iterator[Leaf]:
    """All that is not a container in `value`, in order."""
    items: Any = None
    if isinstance(value, Mapping):
        items = value.items()
    elif isinstance(value, list | tuple):
        items = zip(getattr(value, "_fields", range(len(value))), value, strict=True)
    elif isinstance(value, types.SimpleNamespace):
        items = vars(value).items()
    elif dataclasses.is_dataclass(type(value)):
        items = [
            (x.name, getattr(value, x.name, None)) for x in dataclasses.fields(value)
        ]
    if items is None:
        yield Leaf(path, value)
    elif id(value) not in outer:
        for key, item in items:
            yield from walk(item, join(path, key), (*outer, id(value)))


def name_arguments(function: Callable[..., Any], count: int) -> list[str]:
    """What `function` calls its first `count` positional arguments."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # A builtin.
        parameters = []
    names = [x.name for x in parameters if x.kind <= x.POSITIONAL_OR_KEYWORD]
    rest = [x.name for x in parameters if x.kind is x.VAR_POSITIONAL] or ["args"]
    return [*names, *[f"{rest[0]}.{i}" for i in range(count - len(names))]][:count]


def _is_inside(path: str, outer: str) -> bool:
    return path == outer or path.startswith(outer + ".")


def _suggest(word: str, words: Sequence[str]) -> str:
    if close := difflib.get_close_matches(word, words, 1):
        return f"; did you mean {close[0]!r}?"
    more = ", ..." if len(words) > 6 else ""
    return f"; there are {', '.join(words[:6])}{more}" if words else ""


class Specs:
    """The specs of one check, which the C++ reads and fits to the sizes."""

    def __init__(self, names: Any, returns: Any) -> None:
        self._names = [names] if isinstance(names, str) else names or []
        if not isinstance(self._names, Mapping | list | tuple):
            raise TypeError("`names` must be a list of specs, or a dict of them")
        self._returns = [returns] if isinstance(returns, str) else list(returns or [])
        #: The size that each name first had.
        self.sizes: dict[str, int] = {}

    @property
    def has_names(self) -> bool:
        return any(spec is not None for _, spec in walk(self._names))

    def resolve(self, spec: object, shape: Sequence[int], owner: str) -> str:
        """`spec` with all its sizes. `owner` is what has it, for the error."""
        if not isinstance(spec, str):
            raise TypeError(
                f"the spec of {owner} must be a string such as 'a b', not {spec!r}"
            )
        fits, text = resolve_spec(to_text(spec), [*map(int, shape)], self.sizes)
        if not fits:
            raise SpecError(
                f"the spec {spec!r} of {owner} {text}; its shape is {tuple(shape)}"
            )
        return text

    def _list_keys(self, positional: Sequence[str]) -> list[tuple[str, Any]]:
        if isinstance(self._names, Mapping):
            return [(str(key), spec) for key, spec in self._names.items()]
        if len(self._names) > len(positional):
            raise SpecError(
                f"`names` has {len(self._names)} specs, for {len(positional)} arguments"
            )
        given = dict(zip(positional, self._names, strict=False))
        return [(path, spec) for path, spec in walk(given) if spec is not None]

    def match(self, leaves: Sequence[Leaf], arguments: Sequence[str]) -> dict[str, str]:
        """The spec of each path that has one: its own, or else its first pattern's."""
        chosen: dict[str, Any] = {}
        paths = [leaf.path for leaf in leaves]
        for key, spec in self._list_keys(arguments):
            is_argument = any(_is_inside(key, name) for name in arguments)
            matches = fnmatch.filter(paths, key) or [
                path
                for path in paths
                if path == key or (is_argument and _is_inside(path, key))
            ]
            if not matches:
                raise SpecError(
                    f"{key!r} has a spec in `names`, but matches no tensor among the "
                    f"arguments, parameters and buffers{_suggest(key, paths)}"
                )
            for path in matches:
                if path == key or path not in chosen:
                    chosen[path] = spec
        # A group may take a size from another spec.
        named = [leaf for leaf in leaves if chosen.get(leaf.path) is not None]
        named.sort(key=lambda leaf: "(" in str(chosen[leaf.path]))
        return {
            path: self.resolve(chosen[path], tensor.shape, f"`{path}`")
            for path, tensor in named
        }

    def match_results(self, tensors: Sequence[Any]) -> list[Attributes]:
        if len(self._returns) > len(tensors):
            raise SpecError(
                f"`returns` has {len(self._returns)} specs, for {len(tensors)} tensors"
            )
        attributes: list[Attributes] = [{} for _ in tensors]
        for index, spec in enumerate(self._returns):
            if spec is not None:
                text = self.resolve(spec, tensors[index].shape, f"result #{index}")
                attributes[index]["named.expect"] = text
        return attributes

    def check_independent(self, name: str, others: Sequence[str]) -> None:
        if name not in self.sizes and name not in others:
            raise SpecError(
                f"{name!r} is declared independent, but no dimension has that name"
                + _suggest(name, [*self.sizes, *others])
            ) from None
