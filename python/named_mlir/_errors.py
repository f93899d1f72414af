"""Exceptions, and the lines of the user's program that they point to."""

from __future__ import annotations

import linecache
import os
import sys
import warnings
from types import FrameType
from typing import NamedTuple

from ._native import Error as Error

_PACKAGE = os.path.dirname(__file__) + os.sep


class NamedError(Error):
    """An op's names, sizes, element types or arguments break its rule."""


class RangeError(NamedError, IndexError):
    """A position or an index lies outside of a tensor."""


class TracingError(Error):
    """A function under `jit` does something that cannot be compiled."""


class NamedWarning(UserWarning):
    """A likely mistake, which strict mode makes an error."""


Error.__doc__ = "The base of this package's errors, such as those of compiled code."
for _class in (Error, NamedError, RangeError, TracingError, NamedWarning):
    _class.__module__ = "named_mlir"


class Line(NamedTuple):
    """A line of the user's program."""

    file: str
    number: int

    def __str__(self) -> str:
        source = linecache.getline(self.file, self.number).strip()
        return f"{self.file}:{self.number}" + (source and f"\n    {source}")


def _find_user() -> tuple[FrameType, int]:
    """The innermost frame outside this package, and its depth from our caller."""
    frame, depth = sys._getframe(2), 2
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def current_line() -> Line:
    frame, _ = _find_user()
    return Line(frame.f_code.co_filename, frame.f_lineno)


def warn(message: str) -> None:
    warnings.warn(message, NamedWarning, stacklevel=_find_user()[1])
