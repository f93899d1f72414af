# REQUIRES: mpi
# RUN: %mpiexec -n 3 %python %s
# TARGETS: cpu cuda-emulated
"""A disagreement or a failure fails the call on every rank, and the job goes on."""

import os
import threading
from pathlib import Path

import numpy as np

from Support import capi

RANK = int(os.environ["PMI_RANK"])
IS_ODD = RANK == 1


def build(body, join='named.join program "p"'):
    return capi.Function(
        f"""
        !t = tensor<?xf32>
        func.func @main(%x: !t, %w: !t, %n: index) -> !t {{
          {join}
          {body}
          return %y : !t
        }}""",
        optimize=False,
    )


def call(function, x=2, w=2, n=0):
    return function(np.ones(x, np.float32), np.ones(w, np.float32), n)[0]


def refuse(function, says, **sizes):
    try:
        call(function, **sizes)
    except capi.Error as error:
        assert says in str(error), error
    else:
        raise AssertionError(f"the call did not fail with {says!r}")
    assert (call(summed) == 3).all()


SUM = "%y = named.all_reduce %x by sum : !t -> !t"
summed = build(SUM)
gathered = build("%y = named.all_gather %x, %n over [0] size ? : !t, index -> !t", "")

refuse(
    build(SUM, f'named.join program "{"q" if IS_ODD else "p"}"'),
    "the ranks disagree: rank 0 runs program 'p', but rank 1 runs program 'q'",
)
refuse(
    build(SUM, 'named.join %n program "p"'),
    "with the sizes [4], but rank 1 runs program 'p' with the sizes [5]",
    n=4 + IS_ODD,
)
refuse(
    build(SUM, 'named.join program "p" ranks 2'),
    "the program is for 2 rank(s), but the job has 3",
)
refuse(
    summed,
    "[2], but rank 1 is at an all_reduce by sum of f32 with the sizes [0]",
    x=0 if IS_ODD else 2,
)
refuse(build(SUM.replace("sum", "max" if IS_ODD else "sum")), "all_reduce by max")
refuse(
    build("%y = named.neg %x : !t -> !t" if IS_ODD else SUM),
    "but rank 1 has finished its call",
)
refuse(gathered if IS_ODD else summed, "but rank 1 is at an all_gather", n=6)
refuse(gathered, "to size 7 along dimension 0", n=6 + IS_ODD)
refuse(gathered, "[2, 3, 2], to add up to 6", x=2 + IS_ODD, n=6)
refuse(gathered, "[2, 1, 2], to add up to 6", x=2 - IS_ODD, n=6)

# One rank fails: at a check of sizes, before a collective, or after the last.
added = build(SUM.replace("%y", "%s") + "\n%y = named.add %s, %w : !t, !t -> !t")
refuse(added, "'named.add' op needs equal sizes", w=2 + IS_ODD)
refuse(added, "(2 vs 3)" if IS_ODD else "rank 1 failed: ", w=2 + IS_ODD)
PART = "%start, %length = named.part %n"
for body in (f"{PART}\n{SUM}", f"{SUM}\n{PART}"):
    refuse(build(body), "needs a size of 0 or more, not -1", n=-IS_ODD)

# The child of a fork is refused, and its exit leaves the job alone.
if not (child := os.fork()):
    try:
        call(summed)
    except capi.Error as error:
        raise SystemExit("the child of a fork" not in str(error)) from None
    raise SystemExit(1)
assert os.waitpid(child, 0)[1] == 0


def repeat(count=200):
    for _ in range(count):
        assert (call(summed) == 3).all() and call(gathered, n=6).sum() == 6


def take_turns():
    totals.extend(call(summed)[0] for _ in range(100))


totals = []
threads = [threading.Thread(target=take_turns) for _ in range(3)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
assert totals == [3] * 300


def measure():
    """Resident pages, and open files."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return np.array([pages, len(os.listdir("/proc/self/fd"))])


repeat()
before = measure()
repeat(5000)
assert (measure() - before <= [64, 0]).all(), (before, measure())
assert capi.count_live_buffers() == capi.count_forgotten_buffers() == 0
assert summed.target.count_device_buffers() == 0
