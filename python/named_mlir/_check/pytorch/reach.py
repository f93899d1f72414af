"""Finds the modules, optimisers and tensors that a function may use."""

from __future__ import annotations

import collections
import contextlib
import functools
import itertools
import types
from collections.abc import Iterator
from typing import Any

import torch

from ..specs import Leaf, join

#: How many objects are looked at, the nearest first, and how many of one container.
_MAX_OBJECTS, _MAX_ITEMS = 20_000, 1_000
_WANTED = torch.nn.Module, torch.optim.Optimizer, torch.Tensor


def _list_names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _list_names(constant)


def _list_variables(function: types.FunctionType) -> Iterator[Leaf]:
    code, scope = function.__code__, function.__globals__
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # It is not bound yet.
            yield Leaf(name, cell.cell_contents)
    yield Leaf("", (function.__defaults__, function.__kwdefaults__))
    if str(scope.get("__name__")).partition(".")[0] != "torch":
        yield from [Leaf(x, scope[x]) for x in _list_names(code) if x in scope]


def _list_parts(path: str, value: Any) -> Iterator[Leaf]:
    """Goes by exact types, so that no code of the user's runs."""
    kind = type(value)
    items: Any = ()
    if kind is types.FunctionType:
        yield from _list_variables(value)
    elif kind is types.MethodType:
        items = ("", value.__self__), ("", value.__func__)
    elif issubclass(kind, functools.partial):
        items = ("", value.func), ("", value.args), ("", value.keywords)
    elif issubclass(kind, dict):
        items = [x for x in dict.items(value) if isinstance(x[0], int | str)]
    elif issubclass(kind, list | tuple):
        items = enumerate(value)
    elif not issubclass(kind, type | types.ModuleType) and kind.__dictoffset__:
        items = [("", object.__getattribute__(value, "__dict__"))]
        items += [("", kind.__call__)] if callable(value) else []
    for key, item in itertools.islice(items, _MAX_ITEMS):
        yield Leaf(join(path, key), item)


def find_reachable(start: Any) -> Iterator[Leaf]:
    """Each under the name of the variable that leads to it."""
    queue = collections.deque([Leaf("", start)])
    seen: dict[int, object] = {}
    while queue and len(seen) < _MAX_OBJECTS:
        path, value = leaf = queue.popleft()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if issubclass(type(value), _WANTED):
            yield leaf
        else:
            queue.extend(_list_parts(path, value))
