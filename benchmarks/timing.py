"""Times contestants in turns, so that all meet the same changes in the machine."""

import contextlib
import random
import resource
import statistics
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Shorter calls are repeated to fill a turn of this many seconds.
TURN = 3e-3


@dataclass(frozen=True)
class Contestant:
    #: Computes a fresh result, and returns when that is complete.
    call: Callable[[], Any]
    #: Views a result as an array.
    read: Callable[[Any], NDArray[Any]] = np.asarray
    #: Runs before each turn.
    prepare: Callable[[], None] = lambda: None


@dataclass
class Samples:
    """Those of one call, in each round."""

    seconds: list[float] = field(default_factory=list)
    page_faults: list[float] = field(default_factory=list)


def has_running_threads() -> bool:
    for task in Path("/proc/self/task").iterdir():
        if task.name != str(threading.get_native_id()):
            with contextlib.suppress(OSError):  # It has ended.
                if (task / "stat").read_text().rpartition(") ")[2].startswith("R"):
                    return True
    return False


def wait_for_quiet() -> None:
    """Every library's threads spin for a while after its last call."""
    deadline = time.monotonic() + 10
    while has_running_threads():
        if time.monotonic() > deadline:
            raise RuntimeError("a library's threads do not go to sleep")
        time.sleep(5e-4)


def count_page_faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt


def time_calls(call: Callable[[], Any], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def take_turn(contestant: Contestant, samples: Samples) -> None:
    wait_for_quiet()
    contestant.prepare()
    # Untimed calls wake its threads, and replace what the last turn left in the caches.
    count, end = 0, time.perf_counter() + TURN
    while not count or time.perf_counter() < end:
        contestant.call()
        count += 1
    faults = count_page_faults()
    samples.seconds.append(time_calls(contestant.call, count))
    samples.page_faults.append((count_page_faults() - faults) / count)


def schedule_turns(names: Collection[str], rounds: int) -> Iterator[str]:
    """Gives each name once in every round, in a shuffled order."""
    order = random.Random(0)
    for _ in range(rounds):
        yield from order.sample(list(names), len(names))


def time_rounds(
    contestants: Mapping[str, Contestant], rounds: int
) -> dict[str, Samples]:
    """An untimed round comes first, to grow the heap."""
    for contestant in contestants.values():
        take_turn(contestant, Samples())
    samples = {name: Samples() for name in contestants}
    for name in schedule_turns(contestants, rounds):
        take_turn(contestants[name], samples[name])
    return samples


def get_ratio(over: Sequence[float], under: Sequence[float]) -> float:
    """The median of the ratios, round by round."""
    return statistics.median(a / b for a, b in zip(over, under, strict=True))
