"""What traced tensors would share if they ran eagerly. The IR has only values."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, NamedTuple

from .._core.errors import Line
from .._core.tensor import Tensor
from .layouts import Layout, Step, find_layout

if TYPE_CHECKING:
    from .trace import Trace

serials = itertools.count()


class Memory:
    """That of a tensor and its views."""

    __slots__ = (
        "argument",
        "known",
        "needs_contiguous",
        "refusal",
        "serial",
        "twins",
        "version",
        "was_taken_as_contiguous",
        "written_at",
    )

    def __init__(self, refusal: str | None = None, argument: int | None = None) -> None:
        #: Why it cannot be written, if it stands for memory that no write would reach.
        self.refusal = refusal
        #: The argument of the compiled code that it is, which a write does reach.
        self.argument = argument
        #: Tells whether it was made before the body of a loop or a branch began.
        self.serial = next(serials) if argument is None else -1
        #: Counts the in-place writes.
        self.version = 0
        self.written_at: Line | None = None
        #: After the last write: the value of the whole, with None, and of each view
        #: that does not follow from that, with its last step.
        self.known: list[tuple[Step | None, Tensor]] = []
        #: Others that may alias it, depending on sizes that only a call knows.
        self.twins: list[Memory] = []
        #: Whether an op has given a view where other strides could call for a copy,
        #: and whether a write has followed.
        self.was_taken_as_contiguous = self.needs_contiguous = False

    def find_known(self, step: Step | None) -> Tensor | None:
        return next((value for own, value in self.known if own is step), None)


class Node(NamedTuple):
    """The IR value of a traced tensor, as of a `version` of its memory."""

    trace: Trace
    value: int
    memory: Memory
    version: int = 0
    #: The views that lead here from the whole memory.
    path: tuple[Step, ...] = ()

    def find_layout(self) -> Layout:
        return find_layout(self.path)
