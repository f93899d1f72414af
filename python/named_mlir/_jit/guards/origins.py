"""Classifies a Python file as the user's, this package's or a library's."""

from __future__ import annotations

import enum
import functools
import os
import re

from ..._core.errors import PACKAGE


class Origin(enum.Enum):
    USER = enum.auto()
    OURS = enum.auto()
    LIBRARY = enum.auto()


@functools.lru_cache(4096)
def find_origin(file: str) -> Origin | None:
    """The origin of `file`. None for an installed package, which may be the user's."""
    if file.startswith(PACKAGE):
        return Origin.OURS
    if re.search("/(site|dist)-packages/", file):
        return None
    is_standard = file.startswith((os.path.dirname(os.__file__) + os.sep, "<frozen "))
    return Origin.LIBRARY if is_standard else Origin.USER
