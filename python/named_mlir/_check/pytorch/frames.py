"""The user's lines on the stack of a run."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from ..._core.errors import PACKAGE, to_text

#: The most lines of one location.
_MAX_LINES = 12


class Frames:
    def __init__(self) -> None:
        #: None for code of PyTorch's or ours.
        self._files: dict[CodeType, str | None] = {}

    @staticmethod
    def enter(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """Calls `function`, from the frame at which `list_lines` stops."""
        return function(*args, **kwargs)

    def _get_file(self, frame: FrameType) -> str | None:
        code = frame.f_code
        if code not in self._files:
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            is_ours = code.co_filename.startswith(PACKAGE)
            is_hidden = is_ours or package in ("torch", "contextlib")
            self._files[code] = None if is_hidden else to_text(code.co_filename)
        return self._files[code]

    def list_lines(self) -> list[tuple[str, int]]:
        """The innermost first. If the model has none, this is the check's own line."""
        lines: list[tuple[str, int]] = []
        frame: FrameType | None = sys._getframe(1)
        is_inside = True
        while frame and len(lines) < _MAX_LINES and (is_inside or not lines):
            is_inside &= frame.f_code is not Frames.enter.__code__
            if file := self._get_file(frame):
                lines.append((file, frame.f_lineno or 0))
            frame = frame.f_back
        return lines
