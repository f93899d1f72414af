# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %root/benchmarks
"""The CPU benchmark checks results, judges times and draws them, without peers."""

import ctypes
import json
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import chart
from checks import run_tests
from cpu import contest, timing, with_numpy
from cpu.timing import Contestant, Samples
from cpu.workloads import GROUPS

WORKLOADS = {x.name: x for group in GROUPS.values() for x in group}


def shrink(name):
    workload = WORKLOADS[name]
    sizes = {dim: min(size, 5 + len(dim)) for dim, size in workload.sizes.items()}
    return replace(workload, sizes=sizes)


class Peer:
    def __init__(self, spoil):
        self.spoil = spoil

    def enter(self, workload, inputs):
        result = with_numpy.compute_exactly(workload, inputs).astype(np.float32)
        return [Contestant(lambda: self.spoil(result))]


def test_our_programs_match_the_reference():
    for name in ["block", "conv-last", "matmul-bf16"]:
        contest.run(shrink(name), {}, threads=1, rounds=1, dynamic=name == "conv-last")


def test_wrong_results_are_refused():
    def run(spoil):
        try:
            return contest.run(shrink("transpose"), {"p": Peer(spoil)}, 1, 1, False)[
                "peer"
            ]
        except RuntimeError as error:
            return str(error)

    assert run(lambda y: y) == "p"
    assert "p#0 is off by 1.0e-04" in run(lambda y: y * 1.0001)
    assert "is off by nan" in run(lambda y: np.where(y > 0, y, np.nan))
    assert "gives float64" in run(lambda y: y.astype(np.float64))
    assert "shape" in run(lambda y: y[None])
    assert "gives a view" in run(np.asfortranarray)


def test_the_fastest_peer_is_compared_round_by_round():
    seconds = {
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


def test_a_turn_waits_for_a_spinning_thread():
    libc, lock = ctypes.CDLL(None), ctypes.byref(ctypes.c_int())
    libc.pthread_spin_init(lock, 0)
    libc.pthread_spin_lock(lock)
    spinner = threading.Thread(target=libc.pthread_spin_lock, args=[lock], daemon=True)
    spinner.start()
    while time.clock_gettime(time.pthread_getcpuclockid(spinner.ident)) < 0.02:
        time.sleep(0.01)
    events = []
    threading.Timer(
        0.05, lambda: (events.append("stop"), libc.pthread_spin_unlock(lock))
    ).start()
    timing.take_turn(Contestant(int, prepare=lambda: events.append("turn")), Samples())
    assert events == ["stop", "turn"], events


def test_losses_are_drawn_to_the_left():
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


def test_the_command():
    def run(*arguments):
        command = [sys.executable, Path(sys.argv[1], "compare.py"), *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    result = run("small-add", "--peers=none", "--rounds=1", "--json=out.json")
    assert result.returncode == 0 and "| add 4x4 " in result.stdout, result
    (row,) = json.loads(Path("out.json").read_text())["speed"]
    assert row["limit"]["kind"] == "memory" and row["ms"].keys() == {"ours"}, row
    result = run("matmull")
    assert result.returncode == 2 and "unknown workload 'matmull'" in result.stderr


run_tests(globals())
