"""Tests how the CPU benchmark checks results, judges times and draws them."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).parents[1]))
import timing
from cpu import chart, contest, with_numpy
from cpu.workloads import GROUPS, Workload
from timing import Contestant, Samples

WORKLOADS = {x.name: x for group in GROUPS.values() for x in group}


def shrink(name: str) -> Workload:
    workload = WORKLOADS[name]
    sizes = {dim: min(size, 5 + len(dim)) for dim, size in workload.sizes.items()}
    return replace(workload, sizes=sizes)


class Peer:
    def __init__(self, spoil: Callable[[Any], Any]) -> None:
        self.spoil = spoil

    def enter(self, workload: Workload, inputs: Any) -> list[Contestant]:
        result = with_numpy.compute_exactly(workload, inputs).astype(np.float32)
        return [Contestant(lambda: self.spoil(result))]


def test_our_programs_match_the_reference() -> None:
    for name in ["block", "conv-last", "matmul-bf16"]:
        contest.run(shrink(name), {}, threads=1, rounds=1, dynamic=name == "conv-last")


def test_wrong_results_are_refused() -> None:
    def run(spoil: Callable[[Any], Any]) -> Any:
        peers: Any = {"p": Peer(spoil)}
        try:
            return contest.run(shrink("transpose"), peers, 1, 1, False)["peer"]
        except RuntimeError as error:
            return str(error)

    assert run(lambda y: y) == "p"
    assert "p#0 is off by 1.0e-04" in run(lambda y: y * 1.0001)
    assert "is off by nan" in run(lambda y: np.where(y > 0, y, np.nan))
    assert "gives float64" in run(lambda y: y.astype(np.float64))
    assert "shape" in run(lambda y: y[None])
    assert "gives a view" in run(np.asfortranarray)


def test_the_fastest_peer_is_compared_round_by_round() -> None:
    seconds: dict[str, list[float]] = {
        contest.OURS: [1, 4, 2],
        contest.DYNAMIC: [1.2, 4.8, 2],
        contest.ONE_THREAD: [1, 3, 1],
        "slow#0": [1, 9, 9],
        "fast#0": [9, 9, 9],
        "fast#1": [2, 6, 2],
    }
    samples = {name: Samples(x, [0, 0, 7]) for name, x in seconds.items()}
    row = contest.summarize(samples, target=1.5)
    assert (row["peer"], row["ratio"]) == ("fast", 1.5), row
    assert row["missed"] == ["dynamic", "threads"], row
    samples["slow#0"].page_faults[0] = 7
    assert contest.summarize(samples, 1.6)["missed"][:2] == ["speed", "cold heap"]


def test_a_turn_waits_for_a_spinning_thread() -> None:
    libc, lock = ctypes.CDLL(None), ctypes.byref(ctypes.c_int())
    libc.pthread_spin_init(lock, 0)
    libc.pthread_spin_lock(lock)
    spinner = threading.Thread(target=libc.pthread_spin_lock, args=[lock], daemon=True)
    spinner.start()
    while time.clock_gettime(time.pthread_getcpuclockid(spinner.ident or 0)) < 0.02:
        time.sleep(0.01)
    events: list[str] = []

    def stop() -> None:
        events.append("stop")
        libc.pthread_spin_unlock(lock)

    threading.Timer(0.05, stop).start()
    timing.take_turn(Contestant(int, prepare=lambda: events.append("turn")), Samples())
    assert events == ["stop", "turn"], events


def test_losses_are_drawn_to_the_left() -> None:
    rows = [
        {"title": "a < b", "peer": "xla", "ratio": ratio, "target": target}
        for ratio, target in [(0.25, 1), (2, 3), (4, None)]
    ]
    svg = ElementTree.fromstring(
        chart.draw({"speed": rows, "threads": 1, "processor": "P"})
    )
    bars = [x.attrib for x in svg.iter() if x.get("height") == "14"]
    assert [x["fill"] for x in bars] == [chart.SLOWER, chart.SHORT, chart.MET]
    spans = [(float(x["x"]), float(x["width"])) for x in bars]
    one, double = spans[1]
    assert spans == [(one - 2 * double, 2 * double), (one, double), (one, 2 * double)]


if __name__ == "__main__":
    sys.exit(pytest.main([__file__, "-q", "-p", "no:cacheprovider"]))
