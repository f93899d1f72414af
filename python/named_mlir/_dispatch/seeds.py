"""The seeds of random ops."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .._core.errors import hides_frames
from .._ir.numbers import TracedNumber
from .._native import get_job_seed
from .dispatch import get_mode


class Generator:
    """A stream of seeds, one for each random op. The system seeds it at first."""

    def __init__(self) -> None:
        import random  # Most programs never need it, and it slows the package's import.

        self._source = random.Random()

    @hides_frames
    def manual_seed(self, seed: int) -> Generator:
        """Restarts the stream from `seed`, and returns the generator."""
        self._source.seed(operator.index(seed) % 2**64)
        return self

    def _draw(self) -> int:
        return self._source.getrandbits(63)


#: So that ranks which make their weights without a seed make the same ones.
_JOB_SEED = get_job_seed()


@functools.cache
def _get_default() -> Generator:
    return Generator() if _JOB_SEED is None else Generator().manual_seed(_JOB_SEED)


@hides_frames
def manual_seed(seed: int) -> Generator:
    """Seeds the generator that random ops use by default, and returns it."""
    return _get_default().manual_seed(seed)


_given: ContextVar[Iterator[int] | None] = ContextVar("named_mlir.seeds", default=None)


@contextmanager
def take_seeds(seeds: Iterator[int]) -> Iterator[None]:
    """Makes compiled functions take `seeds` in place of the default generator."""
    token = _given.set(seeds)
    try:
        yield
    finally:
        _given.reset(token)


def _supply() -> int:
    seeds = _given.get()
    return next(seeds) if seeds else _get_default()._draw()


#: Odd, and so one-to-one modulo 2**64. It keeps apart the trips of nested loops.
_SCATTER = 0x2545F4914F6CDD1D


def next_seed(generator: Generator | None) -> int | TracedNumber:
    """The seed of a random op. Under `jit`, it is new in each call and loop trip."""
    if not isinstance(generator, Generator | None):
        raise TypeError(f"expected a named_mlir.Generator, not {generator!r}")
    draw = (generator or _get_default())._draw
    trace = get_mode().trace
    if not trace:
        return draw()
    seed = trace.add_integer(draw if generator else _supply)
    for _, get_trip in trace.bodies:
        if get_trip:
            seed = (seed + get_trip()) * _SCATTER
    return seed
