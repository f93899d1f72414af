"""The conditions under which a trace of a Python function still holds."""

from __future__ import annotations

import enum
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ... import _native
from ..._core.dtypes import dtype
from ..._core.errors import Line

#: Immutable types that refer to no other object.
ATOMS = frozenset({bool, int, float, complex, str, bytes, type(None), type(...), range})


def _is_setting(value: object) -> bool:
    """Whether `value` is a flag, a number or the like, which may recur."""
    if type(value) is tuple:
        return all(map(_is_setting, value))
    settings = enum.Enum, np.generic, dtype, type, types.FunctionType
    return type(value) in ATOMS or issubclass(type(value), settings)


class Guard:
    """A check that `function(*arguments)` still gives `expected`.

    The first argument is the object that was read. `_native` checks guards.
    """

    __slots__ = ("__weakref__", "arguments", "expected", "function", "line", "title")

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
        title: str,
        line: Line,
    ) -> None:
        self.function, self.arguments = function, arguments
        self.expected = _native.evaluate(function, arguments)
        #: What was read, in words, and where.
        self.title, self.line = title, line


class Guards:
    """The guards of one trace."""

    def __init__(self, guards: Sequence[Guard] = (), key: Sequence[Any] = ()) -> None:
        """`key` is the call's, as `flatten` makes it."""
        self.all = tuple(guards)
        # A later call may pass another object that is merely equal.
        places = {
            id(entry[1]): index
            for index, entry in enumerate(key)
            if type(entry) is tuple and entry[0].__eq__ is not object.__eq__
        }
        self._on_arguments = [
            (places[id(guard.arguments[0])], guard)
            for guard in guards
            if id(guard.arguments[0]) in places
            and not isinstance(guard.expected, types.MethodType)
        ]

    def find_failure(self, key: Sequence[Any]) -> Guard | None:
        for index, guard in self._on_arguments:
            arguments = (key[index][1], *guard.arguments[1:])
            found = _native.evaluate(guard.function, arguments)
            if not _native.is_same(found, guard.expected):
                return guard
        return _native.find_failed_guard(self.all)  # type: ignore[no-any-return]

    def may_hold_again(self) -> bool:
        """Whether only settings have changed, and no object was replaced."""
        others = [guard for guard in self.all if not _is_setting(guard.expected)]
        return not _native.find_failed_guard(tuple(others))
