"""A function's compiled code, and the warning about repeated recompilation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping

from .._core.cache import Cache
from .._core.dtypes import TensorType
from .._core.errors import warn
from .._native import Executable
from .guards.guard import Guard

#: The number of recompilations for one cause that draws the warning.
LIMIT = 7

_AS_TENSOR = "Pass a number that changes as a tensor of rank 0"


def _explain_types(title: str, old: TensorType, new: TensorType) -> str:
    if old._replace(shape=()) != new._replace(shape=()):
        was, now = [f"{x.dtype} {x.names} on {x.device}" for x in (old, new)]
        return f"{title} has changed from {was} to {now}"
    sizes = zip(new.names, old.shape, new.shape, strict=True)
    dims = [name for name, before, after in sizes if before != after]
    repair = f"dynamic={dims}" if all(dims) else "A name for that dim, in dynamic=,"
    return (
        f"the sizes of {title} have changed from {old.shape} to {new.shape}. "
        f"{repair} makes one compilation of named_mlir.jit serve all sizes"
    )


def _explain_arguments(
    old: Mapping[str, object], new: Mapping[str, object]
) -> tuple[str, str]:
    """The cause of a recompilation, and its explanation."""
    for title, kind in new.items():
        before = old.get(title, kind)
        if kind == before:
            continue
        if isinstance(kind, TensorType) and isinstance(before, TensorType):
            return title, _explain_types(title, before, kind)
        return title, f"{title} has changed from {before} to {kind}. {_AS_TENSOR}"
    if odd := old.keys() ^ new.keys():
        return "", f"only some calls have {min(odd)}"
    return "", "an object among its arguments, or their order, has changed"


def _explain_guard(guard: Guard) -> str:
    return (
        f"it reads {guard.title}, which has changed. Pass a tensor that changes as an "
        f"argument, or write it in place. {_AS_TENSOR}\n"
        f"note: it is read at {guard.line}"
    )


class History:
    """The compilations of one function. It warns once."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._title = getattr(function, "__qualname__", type(function).__qualname__)
        self._has_warned = False
        #: By the fingerprint of the trace, and the target.
        self.compiled: Cache[object, Executable] = Cache(256)
        self._causes: Counter[object] = Counter()
        self._last: Mapping[str, object] | None = None

    def add(self, arguments: Mapping[str, object], failed: Guard | None) -> None:
        """`arguments` has each tensor's type and each constant's text, by its title."""
        last, self._last = self._last, arguments
        if last is None or self._has_warned:
            return
        cause, reason = (
            (failed.line, _explain_guard(failed))
            if failed
            else _explain_arguments(last, arguments)
        )
        self._causes[cause] += 1
        if self._causes[cause] == LIMIT:
            self._has_warned = True
            work = "traced" if failed else "compiled"
            warn(f"{self._title}() keeps being {work} again: {reason}")
