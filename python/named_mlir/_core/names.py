"""Validates the names of dims, and converts them to the dialect's strings."""

from __future__ import annotations

from collections.abc import Iterable
from types import EllipsisType
from typing import TypeAlias

from .._native import is_valid_name
from .errors import NamedError

#: A name, or None for an unnamed dim.
Name: TypeAlias = str | None


#: An entry of a list of names, where `...` stands for the other dims.
Pattern: TypeAlias = str | EllipsisType | None


WILDCARD, ELLIPSIS = "*", "..."


def check_name(name: object) -> str | None:
    if name is None:
        return None
    if not isinstance(name, str):
        raise TypeError(f"a name is a string or None, not {type(name).__name__}")
    if not (name.isascii() and is_valid_name(name)):
        raise NamedError(f"{name!r} is not a name, which is an ASCII identifier")
    return str(name)


def check_names(names: Iterable[object]) -> tuple[str | None, ...]:
    if isinstance(names, str | set | frozenset):
        raise TypeError(f"names= takes a tuple with a name for each dim, not {names!r}")
    return tuple([check_name(name) for name in names])


def to_name(name: object) -> str:
    return check_name(name) or WILDCARD


def to_pattern(entries: Iterable[object]) -> tuple[str, ...]:
    return tuple(
        [
            ELLIPSIS
            if x is ... or (isinstance(x, str) and x == ELLIPSIS)
            else to_name(x)
            for x in entries
        ]
    )
