"""`expect` and `relabel`, which a model may call whether or not it is checked."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
#: Takes "expect" or "relabel", a tensor and a spec.
Handler: TypeAlias = Callable[[str, Any, str], Any]

#: By thread. `torch.compile` traces through a plain dict, unlike a context variable.
_handlers: dict[int, Handler] = {}


@contextmanager
def handled_by(handler: Handler) -> Iterator[None]:
    thread = threading.get_ident()
    outer, _handlers[thread] = _handlers.get(thread), handler
    try:
        yield
    finally:
        del _handlers[thread]
        if outer:
            _handlers[thread] = outer


def _give(kind: str, x: T, spec: str) -> T:
    handler = _handlers.get(threading.get_ident())
    return handler(kind, x, spec) if handler else x


def expect(x: T, spec: str) -> T:
    """Tells [a check](docs/python/checking.md#names) that `x` has these names.

    Returns `x`, and does nothing outside a check.
    """
    return _give("expect", x, spec) if _handlers else x


def relabel(x: T, spec: str) -> T:
    """`x`, which [a check](docs/python/checking.md#names) follows afresh under these
    names. It does nothing outside a check.
    """
    return _give("relabel", x, spec) if _handlers else x
