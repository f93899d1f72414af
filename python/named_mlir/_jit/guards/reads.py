"""Logs what a traced function reads of Python's objects, and makes guards of that.

Nothing tells whether an object is older than the trace, so all are logged. One that
only the log still refers to can never change, and is dropped.
"""

from __future__ import annotations

import array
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

from ..._core.errors import Line
from ..._core.tensor import Tensor
from ..._native import MISSING, Array, evaluate, find_failed_guard, is_same
from .guard import ATOMS, Guard
from .origins import Origin, find_origin

#: A function that reads an object, and its further arguments.
Access = tuple[Any, ...]

CONTAINERS = (
    *(list, dict, set, collections.deque, bytearray, array.array),
    *map(type, [{}.keys(), {}.values(), {}.items(), vars(object)]),
)
_MAPPINGS = (dict, types.MappingProxyType)
#: Types that hold nothing to guard, or whose own frames log what they read.
_OPAQUE = (object, types.FunctionType, types.MethodType, types.MethodDescriptorType)
_UNREAD: Any = object()


def _list_contents(container: Any) -> tuple[Any, ...]:
    if isinstance(container, _MAPPINGS):
        return (*container, *container.values())
    return tuple(container)


def _digest_array(values: NDArray[Any]) -> object:
    if values.nbytes <= 1 << 14 or values.dtype.hasobject:
        return values.tobytes()
    flat = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
    return Array.from_dlpack(flat).get_digest(is_exact=True)


def _is_traced(value: object) -> bool:
    return type(value) is Tensor and type(value._data) is not Array


def _find_in_class(kind: type, name: str) -> Any:
    return next((vars(x)[name] for x in kind.__mro__ if name in vars(x)), MISSING)


def _is_library_container(kind: type) -> bool:
    """Whether `kind` is a container with unobserved code, such as `UserDict`."""
    method = _find_in_class(kind, "__iter__")
    return (
        type(method) is types.FunctionType
        and find_origin(method.__code__.co_filename) is not Origin.USER
        and not hasattr(kind, "__array__")
    )


CONTENTS: Access = (_list_contents,)
LENGTH: Access = (len,)


def attribute(name: str) -> Access:
    return getattr, name, MISSING


def entry(key: object) -> Access:
    """The access to an entry of a dict, bypassing `__missing__`."""
    return dict.get, key, MISSING


def is_builtin_class(kind: type) -> bool:
    """Whether the class is immutable, as only those written in C are."""
    return bool(kind.__flags__ & 1 << 8)


def _list_class_attributes(kind: type) -> dict[str, Any]:
    return {
        name: x for base in reversed(kind.__mro__) for name, x in vars(base).items()
    }


class Use(enum.Enum):
    """How an access first touched its place."""

    READ = enum.auto()
    #: The function set it, so its earlier value does not matter.
    SET = enum.auto()
    #: It set and then read it. A later run might skip the write, as after a first call.
    SET_AND_READ = enum.auto()
    #: The function changed a part of it, and has not read it yet.
    CHANGED = enum.auto()
    #: The store of `+=` or the like. A read for that alone counts as a change.
    UPDATED = enum.auto()


@dataclass(slots=True)
class Place:
    use: Use
    before: Any
    line: Line
    title: str = ""
    _reads: int = 0

    def __post_init__(self) -> None:
        self._reads = int(self.use is Use.READ)

    def touch(self, use: Use) -> None:
        if use is Use.READ:
            self._reads += 1
            after = {Use.SET: Use.SET_AND_READ, Use.CHANGED: Use.READ}
            self.use = after.get(self.use, self.use)
        elif use is Use.UPDATED and self.use is Use.READ and self._reads == 1:
            # Each call must write the tensor that is then in this place.
            is_tensor = issubclass(type(self.before), Tensor)
            self.use, self._reads = (Use.READ, 1) if is_tensor else (Use.CHANGED, 0)


@dataclass(slots=True)
class _Object:
    value: Any
    reads: dict[Access, Place] = field(default_factory=dict)
    #: Whether unobserved code has received it, and may have returned it.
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
        self._loose_names: dict[str, Line] = {}
        #: The loose names that the object may lack.
        self._optional_names: set[str] = set()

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
            read.touch(use)
            return is_first
        if before is _UNREAD and use is not Use.SET:
            before = evaluate(access[0], (owner, *access[1:]))
        if type(before) in (types.MethodType, types.BuiltinMethodType):
            before = _UNREAD  # It would keep its owner alive.
        reads[access] = Place(use, before, line or self._get_line())
        return use is Use.READ

    def add_store(self, owner: object, access: Access, use: Use) -> None:
        """To be called before the function sets a place."""
        own = owner if type(owner) is dict else evaluate(vars, (owner,))
        is_plain = type(own) is dict and (own is owner) != (access[0] is getattr)
        self.add(
            owner, access, use, own.get(access[1], MISSING) if is_plain else _UNREAD
        )

    def add_loose_name(self, name: str, is_optional: bool = False) -> None:
        self._loose_names.setdefault(name, self._get_line())
        if is_optional:
            self._optional_names.add(name)

    def add_cell(self, cell: types.CellType, place: Place) -> None:
        """Logs a cell. Frames report as they end, so reads may come out of order."""
        known = self._find(cell).reads.setdefault((getattr, "cell_contents"), place)
        if place.use is Use.READ:
            known.use = Use.READ

    def add_class_attribute(
        self, kind: type, name: str, line: Line | None = None
    ) -> None:
        """Logs a read on the class, since the instance may be gone by the next call."""
        if is_builtin_class(kind) or (found := _find_in_class(kind, name)) is MISSING:
            return
        runs_code = hasattr(type(found), "__get__") and not is_builtin_class(
            type(found)
        )
        access = (_find_in_class, name) if runs_code else attribute(name)
        self.add(kind, access, line=line)

    def add_change(self, owner: object) -> None:
        """To be called before the function changes a part of `owner`."""
        if issubclass(type(owner), CONTAINERS):
            self.add(owner, CONTENTS, Use.CHANGED)
            self.add(owner, LENGTH, Use.CHANGED)

    def add_tensor(self, tensor: Tensor) -> None:
        """Logs a tensor's type and memory, which `rename_` and the like change."""
        is_plain = type(tensor) is Tensor
        if not is_plain or type(tensor._data) is Array:
            self.add(tensor, attribute("_type"))
            if is_plain:
                self.add(tensor, attribute("_data"))

    def add_array(self, values: NDArray[Any]) -> None:
        """Logs a read of an array's elements, without keeping the array alive."""
        root = values
        while isinstance(root.base, np.ndarray):
            root = root.base
        if root.flags.writeable:
            interface = values.__array_interface__
            key = interface["data"], values.shape, values.strides, values.itemsize
            self._arrays[key] = weakref.ref(root), interface, self._get_line()

    def escape(self, values: Iterable[Any], with_arrays: bool = False) -> None:
        """Logs that unobserved code takes `values`, and may read all that they hold."""
        pending, seen = list(values), set()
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
                if self.add(value, CONTENTS) or (with_arrays and id(value) not in seen):
                    seen.add(id(value))
                    pending.append(evaluate(_list_contents, (value,)))
            elif kind is types.BuiltinMethodType:
                pending.append(value.__self__)
            elif kind is functools.partial:
                pending += [value.func, value.args, value.keywords]
            elif not (logged := self._find(value)).has_escaped:
                logged.has_escaped = True
                if _is_library_container(kind):
                    pending.append(evaluate(vars, (value,)))
                for name in getattr(kind, "__dataclass_fields__", ()):
                    self.add(value, attribute(name))
                    pending.append(evaluate(getattr, (value, name)))

    def _add_loose_reads(self) -> None:
        """Logs each read of an unknown object as a read of all escaped objects."""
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
                for name in self._loose_names.keys() & shared.keys():
                    self.add_class_attribute(kind, name, self._loose_names[name])
                    self.escape([shared[name]])
                    is_slot = type(shared[name]) is types.MemberDescriptorType
                    if is_slot and not is_builtin_class(kind):
                        self.add(value, attribute(name), line=self._loose_names[name])
                        self.escape([evaluate(getattr, (value, name))])
                if type(own) is dict:
                    self._add_loose_entries(own, shared.keys() | self._optional_names)

    def _add_loose_entries(self, own: dict[str, Any], absent: set[str]) -> None:
        """Logs entries of an instance's `vars`, which may later gain `absent` names."""
        for name in self._loose_names.keys() & (own.keys() | absent):
            self.add(own, entry(name), line=self._loose_names[name])
            self.escape([own.get(name)])

    def _make_guard(self, owner: object, access: Access, read: Place) -> Guard:
        function, *rest = access
        title = read.title or _describe(owner, access)
        guard = Guard(function, (owner, *rest), title, read.line)
        is_kept = read.before is _UNREAD or is_same(read.before, guard.expected)
        if is_kept and read.use is Use.READ:
            return guard
        shared = _written.get((id(owner), access))
        if shared and is_same(shared.expected, read.before):
            shared.expected = guard.expected
            return shared
        _written[id(owner), access] = guard
        return guard

    def finish(self) -> list[Guard]:
        """Returns guards that hold now. Call it once the function's locals are gone."""
        self._add_loose_reads()
        self._prune()
        reads = [
            (logged.value, access, read)
            for logged in self._objects.values()
            for access, read in logged.reads.items()
        ]
        guards = [self._make_guard(*x) for x in reads if x[2].use is Use.READ]
        # A flag that the function has flipped, as in `if not self.is_built:`.
        befores = (x[2].before for x in reads if x[2].use is Use.READ)
        if any(
            (before is None or before is MISSING or type(before) is bool)
            and before is not guard.expected
            for before, guard in zip(befores, guards, strict=True)
        ):
            built = [
                self._make_guard(*x) for x in reads if x[2].use is Use.SET_AND_READ
            ]
            guards += [guard for guard in built if not _is_traced(guard.expected)]
        self._objects.clear()
        for reference, interface, line in self._arrays.values():
            if (root := reference()) is not None:
                memory = types.SimpleNamespace(__array_interface__=interface, root=root)
                title = "the elements of a NumPy array"
                guards += [Guard(_digest_array, (np.asarray(memory),), title, line)]
        # What is made anew at each read cannot be compared.
        return [guard for guard in guards if not find_failed_guard((guard,))]
