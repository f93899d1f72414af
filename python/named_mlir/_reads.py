"""Logs what a traced function reads of Python's objects, and makes guards of that.

Nothing tells whether an object is older than the trace, so all are logged. One that
only the log still refers to can never change, and is dropped.
"""

from __future__ import annotations

import collections
import enum
import functools
import sys
import types
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import Line
from ._guards import ATOMS, Guard
from ._native import MISSING, Array, evaluate, is_same
from ._tensor import Tensor

#: A function that reads an object, and its further arguments.
Access = tuple[Any, ...]

CONTAINERS = (list, dict, set, collections.deque, bytearray, types.MappingProxyType)
_MAPPINGS = (dict, types.MappingProxyType)
#: Nothing that they hold is of interest, or their frames will show it.
_OPAQUE = (object, types.FunctionType, types.MethodType, types.MethodDescriptorType)
_UNREAD: Any = object()


def _list_contents(container: Any) -> tuple[Any, ...]:
    if isinstance(container, _MAPPINGS):
        return (*container, *container.values())
    return tuple(container)


CONTENTS: Access = (_list_contents,)
LENGTH: Access = (len,)


def attribute(name: str) -> Access:
    return getattr, name, MISSING


def entry(key: object) -> Access:
    """Of a dict, without its `__missing__`."""
    return dict.get, key, MISSING


def is_builtin_class(kind: type) -> bool:
    """Whether it is immutable, as only those written in C are."""
    return bool(kind.__flags__ & 1 << 8)


def _list_class_attributes(kind: type) -> dict[str, Any]:
    return {
        name: x for base in reversed(kind.__mro__) for name, x in vars(base).items()
    }


class Use(enum.Enum):
    """How an access first touched its place."""

    READ = enum.auto()
    #: The function set it, so nothing from outside shows there.
    SET = enum.auto()
    #: The function changed a part of it, and has not read it yet.
    CHANGED = enum.auto()


@dataclass(slots=True)
class _Read:
    use: Use
    before: Any
    line: Line
    title: str = ""


@dataclass(slots=True)
class _Object:
    value: Any
    reads: dict[Access, _Read] = field(default_factory=dict)
    #: Whether code that is not observed has had it, and may have handed it back.
    has_escaped: bool = False


#: The guards of places that a trace has written itself, such as a counter. Traces
#: share them, so that one's write does not outdate another.
_written: weakref.WeakValueDictionary[tuple[int, Access], Guard]
_written = weakref.WeakValueDictionary()


def _describe(owner: object, access: Access) -> str:
    if len(access) == 1:
        return f"the contents of a {type(owner).__name__}"
    if isinstance(owner, Tensor):
        return "the names, sizes or memory of a tensor"
    return repr(access[2] if callable(access[1]) else access[1])


class ReadLog:
    def __init__(self, get_line: Callable[[], Line]) -> None:
        self._get_line = get_line
        self._objects: dict[int, _Object] = {}
        self._next_pruning = 0
        #: By their layout: the array that owns the memory, and the rest of a view.
        self._arrays: dict[object, tuple[weakref.ref[Any], Any, Line]] = {}
        #: The attributes that were read of objects that are not known.
        self.loose_names: dict[str, Line] = {}

    def _find(self, value: object) -> _Object:
        if id(value) not in self._objects:
            if len(self._objects) >= self._next_pruning:
                self._prune()
            self._objects[id(value)] = _Object(value)
        return self._objects[id(value)]

    def _prune(self) -> None:
        alone = _Object(object())
        least = sys.getrefcount(alone.value)
        # Dropping an object frees those that it holds, which mostly come after it.
        for key in [*self._objects, *reversed(self._objects)]:
            if key in self._objects and (
                sys.getrefcount(self._objects[key].value) <= least
            ):
                del self._objects[key]
        self._next_pruning = 2 * len(self._objects) + 32

    def add(
        self,
        owner: object,
        access: Access,
        use: Use = Use.READ,
        before: Any = _UNREAD,
        line: Line | None = None,
    ) -> bool:
        """Logs an access. Returns whether that is the first read of its place."""
        reads = self._find(owner).reads
        if read := reads.get(access):
            is_first = use is Use.READ and read.use is Use.CHANGED
            read.use = Use.READ if is_first else read.use
            return is_first
        if before is _UNREAD and use is not Use.SET:
            before = evaluate(access[0], (owner, *access[1:]))
        if type(before) in (types.MethodType, types.BuiltinMethodType):
            before = _UNREAD  # It would keep its owner alive.
        reads[access] = _Read(use, before, line or self._get_line())
        return use is Use.READ

    def add_cell(
        self, cell: types.CellType, name: str, use: Use, before: Any, line: Line
    ) -> None:
        """Frames report their cells as they end, so a read may follow a later write."""
        reads, access = self._find(cell).reads, (getattr, "cell_contents")
        if access not in reads or reads[access].use is Use.SET:
            reads[access] = _Read(use, before, line, repr(name))

    def add_class_attribute(
        self, kind: type, name: str, line: Line | None = None
    ) -> None:
        """The instance may be gone by the next call, as an argument's copy is."""
        found = [vars(base)[name] for base in kind.__mro__ if name in vars(base)]
        if found and not is_builtin_class(kind):
            shared = type(found[0])
            if is_builtin_class(shared) or not hasattr(shared, "__get__"):
                self.add(kind, attribute(name), line=line)

    def add_change(self, owner: object) -> None:
        """To be called before the function changes a part of `owner`."""
        if issubclass(type(owner), CONTAINERS):
            self.add(owner, CONTENTS, Use.CHANGED)
            self.add(owner, LENGTH, Use.CHANGED)

    def add_tensor(self, tensor: Tensor) -> None:
        """Each call passes its elements, but `rename_` and the like change the rest."""
        is_plain = type(tensor) is Tensor
        if not is_plain or type(tensor._data) is Array:
            self.add(tensor, attribute("_type"))
            if is_plain:
                self.add(tensor, attribute("_data"))

    def add_array(self, array: NDArray[Any]) -> None:
        """Its elements were read. No reference is kept, since it may be large."""
        root = array
        while isinstance(root.base, np.ndarray):
            root = root.base
        if root.flags.writeable:
            interface = array.__array_interface__
            key = interface["data"], array.shape, array.strides, array.itemsize
            self._arrays[key] = weakref.ref(root), interface, self._get_line()

    def escape(self, values: Iterable[Any], with_arrays: bool = False) -> None:
        """Code that is not observed takes `values`, and may read all that they hold."""
        pending = list(values)
        while pending:
            value = pending.pop()
            kind = type(value)
            if kind in ATOMS or kind in _OPAQUE:
                continue
            if issubclass(kind, Tensor):
                self.add_tensor(value)
            elif issubclass(kind, np.ndarray):
                if with_arrays:
                    self.add_array(value)
            elif issubclass(kind, tuple | frozenset):
                pending += value
            elif issubclass(kind, CONTAINERS):
                if self.add(value, CONTENTS):
                    pending.append(evaluate(_list_contents, (value,)))
            elif kind is types.BuiltinMethodType:
                pending.append(value.__self__)
            elif kind is functools.partial:
                pending += [value.func, value.args, value.keywords]
            elif not (logged := self._find(value)).has_escaped:
                logged.has_escaped = True
                for name in getattr(kind, "__dataclass_fields__", ()):
                    self.add(value, attribute(name))
                    pending.append(evaluate(getattr, (value, name)))

    def _add_loose_reads(self) -> None:
        """An object that is not known may be any that has escaped."""
        done: set[int] = set()
        list_shared: Any = functools.cache(_list_class_attributes)
        while escaped := [
            logged.value
            for key, logged in self._objects.items()
            if logged.has_escaped and key not in done
        ]:
            for value in escaped:
                done.add(id(value))
                kind = value if issubclass(type(value), type) else type(value)
                shared = list_shared(kind)
                self.escape(kind.__bases__ if kind is value else ())
                own = evaluate(vars, (value,))
                own = own if type(own) is dict else {}
                for name in self.loose_names.keys() & shared.keys():
                    self.add_class_attribute(kind, name, self.loose_names[name])
                    self.escape([shared[name]])
                    is_slot = type(shared[name]) is types.MemberDescriptorType
                    if is_slot and not is_builtin_class(kind):
                        own = {**own, name: evaluate(getattr, (value, name))}
                for name in self.loose_names.keys() & own.keys():
                    self.add(value, attribute(name), line=self.loose_names[name])
                    self.escape([own[name]])

    def _make_guard(self, owner: object, access: Access, read: _Read) -> Guard:
        function, *rest = access
        title = read.title or _describe(owner, access)
        guard = Guard(function, (owner, *rest), title, read.line)
        if read.before is _UNREAD or is_same(read.before, guard.expected):
            return guard
        shared = _written.get((id(owner), access))
        if shared and is_same(shared.expected, read.before):
            shared.expected = guard.expected
            return shared
        _written[id(owner), access] = guard
        return guard

    def finish(self) -> list[Guard]:
        """Guards that hold now. The function's own objects should be gone."""
        self._add_loose_reads()
        self._prune()
        guards = [
            self._make_guard(logged.value, access, read)
            for logged in self._objects.values()
            for access, read in logged.reads.items()
            if read.use is Use.READ
        ]
        self._objects.clear()
        for reference, interface, line in self._arrays.values():
            if (root := reference()) is not None:
                memory = types.SimpleNamespace(__array_interface__=interface, root=root)
                title = "the elements of a NumPy array"
                guards += [
                    Guard(np.ndarray.tobytes, (np.asarray(memory),), title, line)
                ]
        return guards
