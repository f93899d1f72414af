"""Measures the least time that this machine needs for a workload's FMAs and bytes."""

import ctypes
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from timing import wait_for_quiet

from .workloads import Workload, allocate

TRIES = 9

#: Its `kind`, the `ms` that it needs, and its `rate` in GFLOP/s or GB/s.
Limit = dict[str, Any]


def build_loops() -> ctypes.CDLL:
    compiler = shutil.which("clang-22") or shutil.which("clang")
    if not compiler:
        raise RuntimeError("measuring the machine's limits needs clang")
    native = "-mcpu=native" if os.uname().machine == "aarch64" else "-march=native"
    source = Path(__file__).with_suffix(".c")
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "limits.so")
        flags = ["-O3", native, "-ffp-contract=fast", "-shared", "-fPIC"]
        subprocess.run([compiler, *flags, source, "-o", library], check=True)
        loops = ctypes.CDLL(str(library))
    size, pointer = ctypes.c_size_t, ctypes.c_void_p
    loops.multiplyAdd.argtypes, loops.multiplyAdd.restype = [size], size
    loops.move.argtypes = [pointer, size, pointer, size, ctypes.c_int, size]
    return loops


class Limits:
    def __init__(self, threads: int) -> None:
        self.loops, self.processors = build_loops(), sorted(os.sched_getaffinity(0))
        self.threads, self.peak = threads, 0.0

    def time_best(self, jobs: list[Callable[[], Any]]) -> float:
        """Seconds for all jobs in parallel, each on a processor of its own."""

        def run(processor: int, job: Callable[[], Any]) -> tuple[float, float]:
            os.sched_setaffinity(0, [processor])
            start = time.perf_counter()
            job()
            return start, time.perf_counter()

        wait_for_quiet()
        with ThreadPoolExecutor(len(jobs)) as pool:
            tries = [list(pool.map(run, self.processors, jobs)) for _ in range(TRIES)]
        return min(
            max(x[1] for x in spans) - min(x[0] for x in spans) for spans in tries
        )

    def measure_multiply_adds(self) -> float:
        """The most of f32 in a second that this run has seen."""
        job = partial(self.loops.multiplyAdd, 500_000)
        rate: float = job() * self.threads / self.time_best([job] * self.threads)
        self.peak = max(self.peak, rate)
        return self.peak

    def time_moving(self, read: int, written: int) -> float:
        """With buffers of these very sizes, which meet the same level of cache."""
        repeats = max(1, min(10_000, (1 << 27) // (read + written)))
        buffers = [
            (allocate(read // self.threads), allocate(written // self.threads))
            for _ in range(self.threads)
        ]
        shares = [(a.ctypes.data, a.size, b.ctypes.data, b.size) for a, b in buffers]
        seconds = min(
            self.time_best(
                [partial(self.loops.move, *share, bypass, repeats) for share in shares]
            )
            for bypass in (False, True)
        )
        return seconds / repeats

    def measure_matmuls(self, multiply_adds: int, dtype: str) -> Limit:
        rate = self.measure_multiply_adds() / (2 if dtype == "f64" else 1)
        return {"kind": "FMA", "ms": multiply_adds / rate * 1e3, "rate": rate * 2e-9}

    def measure(self, workload: Workload) -> Limit:
        """The tighter of the two."""
        read = workload.count_bytes(*workload.arguments)
        written = workload.count_bytes(workload.result)
        ms = self.time_moving(read, written) * 1e3
        limits: list[Limit] = [
            {"kind": "memory", "ms": ms, "rate": (read + written) / ms * 1e-6},
            self.measure_matmuls(workload.count_multiply_adds(), workload.dtype),
        ]
        return max(limits, key=lambda limit: limit["ms"])
