#!/usr/bin/env python3
"""What the Python package adds to an op: import, first call, warm call, long loop.

Each figure comes from fresh processes with an empty cache of compiled code, and with
Python's bytecode cached, as in an installed package. NumPy's add is timed in the same
run, as a measure of the machine.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import types
from collections.abc import Callable
from typing import Any

PROCESSES = 7
STEPS = 100_000


def measure_start() -> dict[str, float]:
    start = time.perf_counter()
    import named_mlir as nm
    import numpy as np

    imported = time.perf_counter()
    x = nm.tensor(np.ones((4, 4), np.float32), names=("N", "C"))
    x + x
    first = time.perf_counter()
    x * x
    return {
        "import named_mlir, NumPy included (ms)": 1e3 * (imported - start),
        "first 4x4 op (ms)": 1e3 * (first - imported),
        "a second kind of op (ms)": 1e3 * (time.perf_counter() - first),
    }


def measure_calls() -> dict[str, float]:
    import named_mlir as nm
    import numpy as np

    a, b = np.ones((4, 4), np.float32), np.ones((4, 4), np.float32)
    x, y = (nm.tensor(array, names=("N", "C")) for array in (a, b))
    add = nm.jit(lambda x, y: x + y)
    model = types.SimpleNamespace(training=False, options={"scale": 1})
    guarded = nm.jit(
        lambda x, y: x if model.training else x + y * model.options["scale"]
    )
    scope: dict[str, Any] = {
        "a": a,
        "b": b,
        "x": x,
        "y": y,
        "add": add,
        "guarded": guarded,
    }
    timers = {
        "4x4 add through jit (us)": timeit.Timer("add(x, y)", globals=scope),
        "the same, reading a model (us)": timeit.Timer("guarded(x, y)", globals=scope),
        "4x4 add (us)": timeit.Timer("x + y", globals=scope),
        "4x4 add in NumPy (us)": timeit.Timer("a + b", globals=scope),
    }
    rounds = [{k: timer.timeit(2000) for k, timer in timers.items()} for _ in range(21)]
    return {k: statistics.median(r[k] for r in rounds) / 2000 * 1e6 for k in timers}


def measure_loop() -> dict[str, float]:
    import named_mlir as nm

    def get_resident_bytes() -> int:
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1]) * os.sysconf("SC_PAGESIZE")

    weight = nm.zeros(4, 4, names=("N", "C"))

    def repeat(count: int) -> None:
        for step in range(count):
            noise = nm.randn(4, 4, names=("N", "C"))
            weight.add_((noise - weight).softmax("C") / (step + 1.5))
            weight[step % 4].sum().item()

    repeat(1000)
    compiled, resident = nm.cache_info()["compiled"], get_resident_bytes()
    repeat(STEPS)
    return {
        f"compilations in {STEPS:,} steps": nm.cache_info()["compiled"] - compiled,
        "growth over them (KiB)": (get_resident_bytes() - resident) / 1024,
    }


PARTS: dict[str, tuple[Callable[[], dict[str, float]], int]] = {
    "start": (measure_start, PROCESSES),
    "calls": (measure_calls, PROCESSES),
    "loop": (measure_loop, 1),
}


def run_fresh(part: str, bytecode: str) -> Any:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {
            "NAMED_CACHE_DIR": cache,
            "NAMED_TARGET": "cpu",
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": bytecode,
        }
        command = [sys.executable, __file__, part]
        return json.loads(subprocess.check_output(command, env=environment))


def main() -> None:
    if len(sys.argv) > 1:
        print(json.dumps(PARTS[sys.argv[1]][0]()))
        return
    print(f"{'':42}{'median':>9}{'least':>9}{'most':>9}")
    with tempfile.TemporaryDirectory() as bytecode:
        run_fresh("start", bytecode)
        parts = [
            [run_fresh(part, bytecode) for _ in range(count)]
            for part, (_, count) in PARTS.items()
        ]
    for runs in parts:
        for key in runs[0]:
            values = [run[key] for run in runs]
            figures = statistics.median(values), min(values), max(values)
            print(f"{key:42}" + "".join(f"{figure:9.2f}" for figure in figures))


if __name__ == "__main__":
    main()
