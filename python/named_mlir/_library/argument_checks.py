"""Checks Python values against the types of a schema, and finds their tensors."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from .._core.dtypes import dtype
from .._core.exchange import is_foreign_array
from .._core.names import check_name
from .._core.tensor import Tensor
from .._dispatch.seeds import Generator
from .._ir.foreign import share
from .._ir.numbers import TracedNumber
from .schema import SchemaType

#: Takes a slot of the schema and its tensor, or None, and returns what replaces it.
Visitor: TypeAlias = Callable[[int, Any], Any]
#: Returns a value in its plain form, or raises `Mismatch`.
Reader: TypeAlias = Callable[[Any, Visitor], Any]


class Mismatch(Exception):
    """A value has the wrong type. Its argument is the offending part."""


def _expect(value: object, classes: Any) -> Any:
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if not isinstance(value, classes):
        raise Mismatch(value)
    return value


def _read_int(value: object) -> Any:
    if isinstance(value, TracedNumber) and not value._is_float:
        return value
    return int(_expect(value, int))


def _read_float(value: object) -> Any:
    if isinstance(value, TracedNumber):
        return value if value._is_float else value * 1.0
    return float(_expect(value, int | float))


_BASES: dict[str, Callable[[object], Any]] = {
    "int": _read_int,
    "SymInt": _read_int,
    "float": _read_float,
    "bool": lambda x: _expect(x, bool | TracedNumber),
    "SymBool": lambda x: _expect(x, bool | TracedNumber),
    "complex": lambda x: complex(_expect(x, int | float | complex)),
    "Scalar": lambda x: _expect(x, int | float | complex | TracedNumber),
    "str": lambda x: _expect(x, str),
    "Dimname": lambda x: check_name(_expect(x, str | None)),
    "ScalarType": lambda x: _expect(x, dtype),
    "Generator": lambda x: _expect(x, Generator),
    "None": lambda x: _expect(x, type(None)),
    "NoneType": lambda x: _expect(x, type(None)),
}


def get_base(type: SchemaType) -> str:
    """The name of the type under any lists and optionals."""
    while type.kind in ("List", "Optional"):
        (type,) = type.elements
    return type.name


def _keep(slot: int, tensor: Any) -> Any:
    return tensor


def read_alone(reader: Reader, value: object) -> Any:
    return reader(value, _keep)


def _make_closed_reader(type: SchemaType) -> Reader:
    """A reader for a type whose tensors have no slots."""
    readers = [make_reader(element, itertools.count()) for element in type.elements]

    def read_dict(value: Any, visit: Visitor) -> Any:
        return {
            read_alone(readers[0], key): read_alone(readers[1], item)
            for key, item in _expect(value, dict).items()
        }

    def read_union(value: Any, visit: Visitor) -> Any:
        for reader in readers:
            try:
                read_alone(reader, value)
            except Mismatch:
                continue
            return value
        raise Mismatch(value)

    if type.kind in ("Dict", "Union"):
        return read_dict if type.kind == "Dict" else read_union
    read = _BASES.get(type.name) if type.kind == "Base" else None
    return lambda value, visit: read(value) if read else value


def make_reader(type: SchemaType, slots: Iterator[int]) -> Reader:
    """A reader for `type`. It takes a number from `slots` for each of its slots."""
    if type.kind == "Tensor":
        slot = next(slots)

        def read_tensor(value: Any, visit: Visitor) -> Any:
            if not isinstance(value, Tensor):
                if not is_foreign_array(value):
                    raise Mismatch(value)
                value = share(value)
            return visit(slot, value)

        return read_tensor
    if type.kind not in ("Optional", "List", "Tuple"):
        return _make_closed_reader(type)

    inside: list[int] = []

    def take() -> int:
        inside.append(next(slots))
        return inside[-1]

    readers = [make_reader(element, iter(take, None)) for element in type.elements]

    def read_optional(value: Any, visit: Visitor) -> Any:
        if value is not None:
            return readers[0](value, visit)
        for slot in inside:
            visit(slot, None)
        return None

    def read_list(value: Any, visit: Visitor) -> Any:
        if type.N and isinstance(value, int | float | str | np.number | TracedNumber):
            value = [value] * type.N
        return [readers[0](item, visit) for item in _expect(value, list | tuple)]

    def read_tuple(value: Any, visit: Visitor) -> Any:
        if len(_expect(value, list | tuple)) != len(readers):
            raise Mismatch(value)
        return tuple([read(x, visit) for read, x in zip(readers, value, strict=True)])

    return {"Optional": read_optional, "List": read_list}.get(type.kind, read_tuple)
