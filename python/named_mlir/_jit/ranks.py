"""Keeps the ranks of a job at the same call, with the same arguments."""

from __future__ import annotations

import contextlib
import threading
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._core.errors import Error
from .._native import Array, compare_ranks, refuse_call
from .sharded import find_part, get_data, get_rank, get_world_size

_SAME_CALLS = (
    "note: all ranks must make the same sharded calls in the same order, on the same "
    "split tensors. Any other use of one, such as printing it, is such a call too. "
    "A loop over a dict or a set must have one order on all"
)
_SAME_VALUES = (
    "note: every rank passes the whole of a tensor, with the same values. Seed what "
    "makes it, or if each rank has its own part of a dim, pass "
    "named_mlir.from_local_part(tensor, name)"
)


class Signature(NamedTuple):
    """What the ranks compare of a call, apart from its tensors."""

    fingerprint: int
    #: For each argument of the compiled code, what an error calls it.
    titles: Sequence[str]
    #: The text of each argument that is no tensor, by its title.
    constants: dict[str, str]


class _Turns:
    """Numbers the sharded calls. Once two have overlapped, all further calls fail."""

    def __init__(self) -> None:
        self._lock, self._have_overlapped = threading.Lock(), False
        self.count = 0

    @contextlib.contextmanager
    def take(self) -> Iterator[int]:
        if not self._lock.acquire(blocking=False):
            self._have_overlapped = True
            self._check()
        try:
            self._check()
            self.count += 1
            yield self.count
            self._check()
        except Error as error:
            if "the ranks disagree:" in str(error):
                error.add_note(_SAME_CALLS)
            raise
        finally:
            self._lock.release()

    def _check(self) -> None:
        if self._have_overlapped:
            raise Error(
                "two threads have made concurrent sharded calls, which the ranks may "
                "have paired in any order; make such calls one after another"
            )


turns = _Turns()


def describe_error(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def refuse(error: BaseException) -> None:
    """Makes the other ranks fail the call that `error` has aborted on this rank."""
    with contextlib.suppress(Error):
        if get_world_size() > 1:
            with turns.take():
                # An interrupt must not wait. The count tells the others later.
                if isinstance(error, Exception):
                    refuse_call(describe_error(error))


def find_differing_rank(number: int) -> int:
    """The first rank whose number is not that of rank 0, or 0."""
    first, *_ = numbers = compare_ranks(number)
    return next((rank for rank, x in enumerate(numbers) if x != first), 0)


def hash_text(text: str) -> int:
    """A hash that is the same in every process."""
    return zlib.crc32(text.encode(errors="backslashreplace"))


GATHER = Signature(hash_text("gather"), ["the split tensor that they gather"], {})
COMBINE = Signature(hash_text("from_local_part"), [], {})
#: What a rank does that is not in a sharded function, by its fingerprint.
_STEPS = {
    GATHER.fingerprint: "gathers a split tensor",
    COMBINE.fingerprint: "calls from_local_part()",
}


def _digest(argument: Any, is_exact: bool) -> int:
    if part := find_part(argument):
        return hash(part.origin)
    data = get_data(argument)
    return data.get_digest(is_exact) if type(data) is Array else 0


def _catch_up(count: int) -> bool:
    """Whether other ranks have failed a call that this one skipped."""
    counts = compare_ranks(count)
    if count < max(counts):
        ahead = counts.index(max(counts))
        raise Error(
            f"the ranks disagree: this is sharded call {count} of rank {get_rank()}, "
            f"which rank {ahead} has skipped"
        )
    return count > min(counts)


def _report_argument(signature: Signature, inputs: Sequence[Any]) -> None:
    """Raises on all ranks if one argument explains why they differ."""
    digests = [_digest(argument, is_exact=True) for argument in inputs]
    if not find_differing_rank(len(digests)) and find_differing_rank(
        hash(tuple(digests))
    ):
        for digest, argument, title in zip(
            digests, inputs, signature.titles, strict=True
        ):
            if odd := find_differing_rank(digest):
                raise Error(
                    f"the ranks disagree on {title}: rank {odd} has other sizes or "
                    f"values than rank 0\n"
                    + (_SAME_CALLS if find_part(argument) else _SAME_VALUES)
                )
    constants = signature.constants
    if find_differing_rank(signature.fingerprint) and not find_differing_rank(
        len(constants)
    ):
        for title, text in constants.items():
            if odd := find_differing_rank(hash_text(text)):
                raise Error(
                    f"the ranks disagree on {title}, and so on the program: it is "
                    f"{text} here, and differs between ranks 0 and {odd}"
                )


def _report_step(signature: Signature) -> None:
    """Raises on all ranks if they take different kinds of steps."""
    first, *_ = steps = [
        _STEPS.get(fingerprint, "calls a sharded function")
        for fingerprint in compare_ranks(signature.fingerprint)
    ]
    for rank, step in enumerate(steps):
        if step != first:
            raise Error(f"the ranks disagree: rank 0 {first}, but rank {rank} {step}")


def agree(count: int, signature: Signature, inputs: Sequence[Any] = ()) -> None:
    """Raises unless all ranks are at this call, with these tensors.

    One exchange is enough if they are. Programs that differ fail at `named.join`, which
    unlike the fingerprint ignores the lines that they were traced at.
    """
    digests = [_digest(argument, is_exact=False) for argument in inputs]
    while find_differing_rank(hash((count, signature.fingerprint, *digests))):
        if not _catch_up(count):
            _report_argument(signature, inputs)
            return _report_step(signature)
