"""Exceptions, and the lines of the user's program that they point to."""

from __future__ import annotations

import functools
import linecache
import opcode
import os
import sys
import warnings
from collections.abc import Callable
from types import FrameType, TracebackType
from typing import NamedTuple, ParamSpec, TypeVar

from .._native import Error as Error

#: The prefix of the paths of this package's files.
PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep

P = ParamSpec("P")
R = TypeVar("R")


class NamedError(Error):
    """An op's names, sizes, element types or arguments break its rule."""

    #: What the message starts with, if it is about one op of the dialect.
    _subject: str | None = None

    def _blame(self, function: str) -> None:
        """Makes the message about the function that the user called."""
        if self._subject and self.args[0].startswith(self._subject):
            rest, self._subject = self.args[0][len(self._subject) :], f"{function}()"
            self.args = (self._subject + rest,)


class RangeError(NamedError, IndexError):
    """A position or an index lies outside of a tensor."""


class TracingError(Error):
    """A function under `jit` does something that cannot be compiled."""


class NamedWarning(UserWarning):
    """A likely mistake, which strict mode makes an error."""


Error.__doc__ = "The base of this package's errors, such as those of compiled code."


class Line(NamedTuple):
    """A line of the user's program."""

    file: str
    number: int

    def __str__(self) -> str:
        source = linecache.getline(self.file, self.number).strip()
        return f"{self.file}:{self.number}" + (source and f"\n    {source}")


def to_text(name: str) -> str:
    """`name` without the surrogates that a path may have, so that IR can hold it."""
    return name.encode(errors="backslashreplace").decode()


def _is_ours(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(PACKAGE)


def _find_user() -> tuple[FrameType, int]:
    """The innermost frame outside this package, and its depth from our caller."""
    frame, depth = sys._getframe(2), 2
    while frame.f_back and _is_ours(frame):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def current_line() -> Line:
    frame, _ = _find_user()
    return Line(frame.f_code.co_filename, frame.f_lineno)


def warn(message: str) -> None:
    warnings.warn(message, NamedWarning, stacklevel=_find_user()[1])


def _is_user_error(error: Exception, last: TracebackType) -> bool:
    """Whether `error`, raised at `last`, is the caller's mistake and not our bug."""
    if isinstance(error, Error | OSError | TypeError | ValueError):
        return True
    if hasattr(error, "_has_hidden_frames") or not _is_ours(last.tb_frame):
        return True
    if isinstance(error, AttributeError) and error.obj is not None:
        return not type(error.obj).__module__.startswith("named_mlir")
    instruction = opcode.opname[last.tb_frame.f_code.co_code[last.tb_lasti]]
    return instruction == "RAISE_VARARGS" and not isinstance(error, AssertionError)


def hide_frames(error: Exception) -> None:
    """Takes this package's frames out of the traceback, unless `error` is our bug.

    Call it in an `except` block, and then `raise` with no argument.
    """
    entries, entry = [], error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    if not _is_user_error(error, entries[-1]):
        return
    for kept in reversed(entries):
        if not _is_ours(kept.tb_frame):
            entry = TracebackType(entry, kept.tb_frame, kept.tb_lasti, kept.tb_lineno)
    error.__traceback__ = entry
    vars(error)["_has_hidden_frames"] = True


def hides_frames(function: Callable[P, R]) -> Callable[P, R]:
    """Applies `hide_frames` to the errors of a public function."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            hide_frames(error)
            raise

    return wrapper
