"""Works out what one bytecode instruction has read, and the value that it produced.

Each method runs after its instruction. It repeats the read only if no user or package
code ran for it, so that no side effect happens twice.
"""

from __future__ import annotations

import contextlib
import contextvars
import copy
import enum
import functools
import importlib
import operator
import os
import types
import weakref
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..._core.exchange import is_read_by_numpy
from ..._core.tensor import Tensor
from ..._ir.numbers import TracedNumber
from ..._native import MISSING, evaluate, is_same
from .guard import ATOMS
from .origins import Origin
from .reads import (
    CONTAINERS,
    LENGTH,
    Access,
    ReadLog,
    attribute,
    entry,
    is_builtin_class,
)

#: A value that is not known.
UNKNOWN: Any = MISSING


class Display(tuple[Any, ...]):
    """A list, tuple or dict literal that the frame has just built of these values."""


#: Methods of containers that change them without reading them.
_WRITERS = {"add", "append", "appendleft", "clear", "extend", "insert", "update"}
#: Methods of NumPy's arrays that may give a view.
_VIEWS = {"ravel", "reshape", "squeeze", "swapaxes", "transpose", "view"}
# Functions, by their ids, since what is called may not be hashable.
#: These do not read their arguments' contents.
_NON_READING = set(map(id, [callable, id, isinstance, issubclass]))
#: These are pure on numbers and strings.
_PURE = set(
    map(
        id, [abs, chr, int, max, min, str, importlib.import_module, operator.attrgetter]
    )
)
#: These read any attribute.
_REFLECTIVE = set(map(id, [copy.copy, copy.deepcopy, getattr, hasattr]))
#: Callables that return the same object at each call.
_MEMOIZED = (weakref.ref, type(functools.cache(id)))


def is_key(value: object) -> bool:
    """Whether `value` is known and immutable, and runs no code as a key or index."""
    if type(value) is tuple:
        return all(map(is_key, value))
    return type(value) in ATOMS or issubclass(type(value), enum.Enum | np.integer)


def is_basic_index(value: object) -> bool:
    parts = value if type(value) is tuple else (value,)
    return all(type(part) is slice or is_key(part) for part in parts)


def _locate_array(owner: object, read: Callable[..., Any], *rest: Any) -> object:
    found = read(owner, *rest)
    array, dims = np.asarray(found), getattr(found, "dims", None)
    return array.ctypes.data, array.shape, array.strides, array.dtype.str, dims


class Accesses:
    """Logs the reads of one frame's instructions."""

    def __init__(self, frame: types.FrameType, log: ReadLog) -> None:
        self._frame, self._log = frame, log
        #: The origin of the first Python function that the instruction called.
        self.callee: Origin | None = None
        #: Whether user or package code ran during the instruction.
        self.has_run_code = False
        self._result = UNKNOWN

    def receive(self, result: object) -> None:
        """Records the value that a user's function has returned to this frame."""
        self._log.escape([self._take_result()])
        self._result = result

    def _take_result(self) -> Any:
        result, self._result = self._result, UNKNOWN
        return result

    def end_instruction(self) -> None:
        if self.callee:
            self.receive(UNKNOWN)
            self.callee, self.has_run_code = None, False

    def escape(self, values: list[Any], is_arithmetic: bool = False) -> None:
        """Records that the instruction has passed `values` to unobserved code."""
        # Our ops take an array anew at each call; other code bakes its elements in.
        if self.callee is not Origin.OURS:
            used = [x for x in values if issubclass(type(x), np.ndarray | Display)]
            self._log.escape(values if is_arithmetic else used, with_arrays=True)
        self._log.escape(values)

    def _read_again(self, owner: Any, access: Access) -> tuple[Any, bool]:
        """Repeats a read. Returns its value, and whether a guard can repeat it too."""
        arguments = (owner, *access[1:])
        value = evaluate(access[0], arguments)
        is_stable = is_same(value, evaluate(access[0], arguments))
        if is_stable:
            self._log.add(owner, access, before=value)
        elif is_read_by_numpy(value):
            # A DataFrame or a Dataset wraps its column anew at each read.
            place = evaluate(_locate_array, (owner, *access))
            self._log.add(owner, (_locate_array, *access), before=place)
        return value, is_stable

    def read_truth(self, value: Any) -> None:
        if type(value) in CONTAINERS:
            self._log.add(value, (bool,))
        elif type(value) is np.ndarray or issubclass(type(value), CONTAINERS):
            self.escape([value])

    def read_membership(self, key: Any, owner: Any) -> None:
        if is_key(key) and not (self.has_run_code or issubclass(type(owner), tuple)):
            self._read_again(owner, (operator.contains, key))
        else:
            self.escape([key, owner])

    def read_attribute(self, owner: Any, name: str, is_optional: bool = False) -> Any:
        kind = type(owner)
        if owner is UNKNOWN or kind is Display:
            self._log.add_loose_name(name, is_optional)
            self.escape([owner])
            return UNKNOWN
        if issubclass(kind, Tensor | TracedNumber):
            return UNKNOWN
        if kind in ATOMS or kind in CONTAINERS or kind in (tuple, np.ndarray):
            self.escape([owner] if name in ("flat", "data") else [])
            return evaluate(getattr, (owner, name))

        self._log.add_class_attribute(kind, name)
        value, is_stable = (
            (self._take_result(), False)
            if self.has_run_code
            else self._read_again(owner, attribute(name))
        )
        if not is_stable and type(own := evaluate(vars, (owner,))) is dict:
            self._log.add(own, entry(name))
        return value

    def read_item(self, owner: Any, key: Any) -> Any:
        kind = type(owner)
        if self.callee is Origin.USER:
            if issubclass(kind, dict) and is_key(key):
                self._log.add(owner, entry(key))
            return self._take_result()
        if kind is np.ndarray and is_basic_index(key):
            value = evaluate(operator.getitem, (owner, key))
            if type(value) is np.ndarray and value.base is not None:
                return value
        if kind in (tuple, str) and is_basic_index(key):
            return evaluate(operator.getitem, (owner, key))
        is_view = issubclass(kind, np.ndarray) and owner.base is not None
        if is_key(key) and not (self.has_run_code or is_view or kind is Display):
            is_dict = issubclass(kind, dict) and kind.__getitem__ is dict.__getitem__
            access = entry(key) if is_dict else (operator.getitem, key)
            value, is_stable = self._read_again(owner, access)
            if is_stable:
                return value
        self.escape([owner, key])
        return UNKNOWN

    def read_call(
        self, function: Any, arguments: list[Any], is_positional: bool
    ) -> Any:
        """Logs a call. If `is_positional`, `arguments` are complete and in order."""
        if is_positional and (found := self._read_lookup(function, arguments)):
            return found[0]
        kind = type(function)
        is_class = issubclass(kind, type)
        is_builtin = kind is types.BuiltinFunctionType or (
            is_class and is_builtin_class(function)
        )
        if self.callee is Origin.USER and not (is_builtin or function is UNKNOWN):
            # Its own frame has logged its reads. `__init__` does not return the object.
            if is_class or kind is functools.partial:
                self._log.escape([function])
            self._log.add_class_attribute(kind, "__call__")
            result = self._take_result()
            return UNKNOWN if result is None else result
        if id(function) not in _NON_READING:
            self._escape_to_library(function, arguments)
        return UNKNOWN

    def _escape_to_library(self, function: Any, arguments: list[Any]) -> None:
        kind, owner, name = type(function), None, ""
        if kind in (types.BuiltinMethodType, types.MethodType):
            owner, name = function.__self__, getattr(function, "__name__", "")
        if issubclass(type(owner), CONTAINERS) and name in _WRITERS:
            return self.escape(arguments)
        if kind is types.MethodType and name not in ("items", "keys", "values"):
            owner = None
        if (
            id(function) in _REFLECTIVE
            or kind is operator.attrgetter
            or name == "format"
        ):
            self._log.escape([evaluate(vars, (x,)) for x in arguments])
        module = evaluate(getattr, (function, "__module__"))
        is_arithmetic = function is sum or module == "numpy"
        self.escape([function, owner, *arguments], is_arithmetic)

    def _read_lookup(self, function: Any, arguments: list[Any]) -> list[Any]:
        """The result, in a list, if `function` is known to only look something up."""
        first, second = [*arguments, UNKNOWN, UNKNOWN][:2]
        if function is globals:
            return [self._frame.f_globals]
        if (function is getattr or function is hasattr) and type(second) is str:
            value = self.read_attribute(first, second, is_optional=True)
            self._log.escape(arguments[2:])
            return [value if function is getattr else UNKNOWN]
        if (function is vars or function is type) and len(arguments) == 1:
            return [UNKNOWN if first is UNKNOWN else evaluate(function, (first,))]
        if self.has_run_code:
            return []
        if function is os.getenv:
            return self._read_method(os.environ.get, arguments)
        if function is len and type(first) is not Display:
            if type(first) is np.ndarray:
                return [evaluate(len, (first,))]
            return [self._read_again(first, LENGTH)[0]]
        is_pure = id(function) in _PURE or type(function) in _MEMOIZED
        if is_pure and is_key(tuple(arguments)):
            return [evaluate(function, tuple(arguments))]
        if type(function) in (types.MethodType, types.BuiltinMethodType):
            return self._read_method(function, arguments)
        return []

    def _read_method(self, method: Any, arguments: list[Any]) -> list[Any]:
        owner, name = method.__self__, getattr(method, "__name__", "")
        kind = type(owner)
        if name == "get" and kind is contextvars.ContextVar:
            value, _ = self._read_again(owner, (kind.get,))
            self._log.escape(arguments)
            return [value]
        if name == "get" and issubclass(kind, Mapping) and is_key(tuple(arguments[:1])):
            value, is_stable = self._read_again(
                owner, (kind.get, *arguments[:1], MISSING)
            )
            self._log.escape([*arguments[1:], None if is_stable else value])
            return [value]
        if not is_key(tuple(arguments)):
            return []
        if kind is str:
            return [evaluate(method, tuple(arguments))]
        if kind is np.ndarray and name in _VIEWS:
            with contextlib.suppress(Exception):
                if np.may_share_memory(view := method(*arguments), owner):
                    return [view]
        return []
