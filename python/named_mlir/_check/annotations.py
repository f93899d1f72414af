"""Reads jaxtyping's annotations as specs."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from .._native import is_valid_name


def read_annotations(function: Callable[..., Any]) -> dict[str, Any]:
    """The annotations of `function` that can be evaluated, if jaxtyping is in use."""
    if "jaxtyping" not in sys.modules:
        return {}
    while isinstance(function := inspect.unwrap(function), functools.partial):
        function = function.func
    if not inspect.isroutine(function):
        function = inspect.unwrap(type(function).__call__)
    found: dict[str, Any] = {}
    scope = getattr(function, "__globals__", {})
    for name, written in getattr(function, "__annotations__", {}).items():
        # One by one, since some may need what is imported for type checkers alone.
        holder = type("Holder", (), {"__annotations__": {name: written}})
        with contextlib.suppress(Exception):
            found |= typing.get_type_hints(holder, scope, {})
    return found


def _to_spec(text: str, rank: int) -> str:
    """Keeps the plain names. A size or a formula says nothing of which dim it is."""
    words, spec = text.split(), []
    for word in words:
        word = word.rpartition("=")[2]
        name = word.lstrip("#*?")
        if "*" in word.removesuffix(name) or word == "...":
            name = name if len(words) == rank and is_valid_name(name) else "..."
        is_name = is_valid_name(name) and not name.startswith("_")
        spec.append(name if is_name or name == "..." else "_")
    return " ".join(spec)


def _match(annotation: Any, value: Any, path: str) -> Iterator[tuple[str, Any, str]]:
    members = typing.get_args(annotation)
    if hasattr(value, "shape"):
        texts = {getattr(x, "dim_str", None) for x in (annotation, *members)} - {None}
        rank = len(value.shape)
        if len(texts) > 1:
            texts = {text for text in texts if len(text.split()) == rank}  # type: ignore[union-attr]
        if len(texts) == 1:
            yield path, value, _to_spec(str(texts.pop()), rank)
    elif isinstance(value, list | tuple):
        if typing.get_origin(annotation) not in (list, tuple):
            for member in members:
                yield from _match(member, value, path)
        elif members:
            repeats = len(members) == 1 or members[-1] is ...
            each = members[:1] * len(value) if repeats else members
            for index, (member, item) in enumerate(zip(each, value, strict=False)):
                yield from _match(member, item, f"{path}.{index}")


def list_annotated(
    annotations: Mapping[str, Any], values: Mapping[str, Any]
) -> Iterator[tuple[str, Any, str]]:
    """The path, the tensor and the spec of each annotated one among `values`."""
    for name in [name for name in values if name in annotations]:
        yield from _match(annotations[name], values[name], name)
