"""The modules that the names of locations show, as Flax and Equinox write them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .recording import Call

#: What JAX's own transformations and control flow put into a name.
_WRAPPERS = re.compile(r"\b(?:jvp|transpose|vmap)\(|jit\([^()]*\)|\)")
_STEPS = re.compile(
    r"body|branch_\d+_fun|checkpoint|closed_call|cond|rematted_computation|while"
    r"|named_hint_\d+|.*->.*|.*:|"
)


def split_scope(scope: str) -> list[str]:
    """The modules in a name such as "jit(f)/encoder/vmap(attention)"."""
    parts = _WRAPPERS.sub("", scope).split("/")
    return [part for part in parts if not _STEPS.fullmatch(part)]


def list_calls(ops: Sequence[tuple[str, list[int], list[int]]]) -> list[Call]:
    """A call for each scope of `ops`, with the values that enter and leave it."""
    calls: dict[tuple[str, ...], Call] = {}
    order: dict[tuple[str, ...], tuple[int, ...]] = {(): ()}
    homes: dict[int, tuple[str, ...]] = {}
    seen: set[tuple[tuple[str, ...], int]] = set()
    for name, operands, results in ops:
        scope = tuple(split_scope(name.rpartition("/")[0]))
        for depth in range(1, len(scope) + 1):
            if (path := scope[:depth]) not in calls:
                calls[path] = Call(".".join(path), "", depth)
                order[path] = *order[path[:-1]], len(calls)
        for value in operands:
            home = homes.get(value, ())
            for own, other, is_input in (scope, home, True), (home, scope, False):
                for path in [own[:depth] for depth in range(1, len(own) + 1)]:
                    if other[: len(path)] != path and (path, value) not in seen:
                        seen.add((path, value))
                        call = calls[path]
                        (call.inputs if is_input else call.outputs).append(("", value))
        homes.update(dict.fromkeys(results, scope))
    return [calls[path] for path in sorted(calls, key=order.__getitem__)]
