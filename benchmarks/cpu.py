"""Times the CPU path against NumPy, and exits with 1 if it misses a target.

    .venv/bin/python benchmarks/cpu.py [--rounds N] [WORKLOAD ...]

Each program in programs/ runs with dynamic sizes, and with its sizes written into its
types. Every result is first checked against float64. A round calls each contestant
once, on the same inputs and into a fresh output; a ratio is the median over rounds.
"""

import argparse
import math
import os
import random
import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import driver

Array = NDArray[Any]

# Read when the process starts. NumPy gets one thread, the kernels that OpenBLAS picks
# for itself, and a heap that, like ours, keeps its pages from call to call.
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OPENBLAS_CORETYPE": None,
    "OPENBLAS_L2_SIZE": None,
    "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.hugetlb=1:"
    "glibc.malloc.trim_threshold=4294967296",
}
# The largest error allowed, over the largest value of the result.
TOLERANCE = 1e-5


def softmax(x: Array) -> Array:
    powers: Array = x - x.max(-1, keepdims=True)
    np.exp(powers, out=powers)
    powers /= powers.sum(-1, keepdims=True)
    return powers


def bias_gelu(x: Array, bias: Array) -> Array:
    """0.5 s (1 + tanh(c (s + 0.044715 s^3))), in place and without the slow `**`."""
    c = math.sqrt(2 / math.pi)
    s = x + bias
    y: Array = s * s
    y *= c * 0.044715
    y += c
    y *= s
    np.tanh(y, out=y)
    y += 1
    y *= s
    y *= 0.5
    return y


def attention(
    x: Array, wq: Array, wk: Array, wv: Array, wo: Array, scale: Array
) -> Array:
    batch, tokens, width = x.shape
    q, k, v = (
        (x.reshape(-1, width) @ w.reshape(width, -1))
        .reshape(batch, tokens, *w.shape[1:])
        .transpose(0, 2, 1, 3)
        for w in (wq, wk, wv)
    )
    scores = q @ k.swapaxes(2, 3)
    scores *= scale
    heads = (softmax(scores) @ v).transpose(0, 2, 1, 3).reshape(batch * tokens, -1)
    y: Array = heads @ wo.reshape(-1, width)
    return y.reshape(x.shape)


@dataclass(frozen=True)
class Workload:
    name: str
    program: str
    sizes: Mapping[str, int]
    # The dims of each argument, and the deviation of its random values.
    arguments: Sequence[tuple[str, float]]
    peer: Callable[..., Array]
    # The least speed over NumPy's, and of two threads over one.
    target: float = 0.0
    scaling_target: float = 0.0


FACTORS = [("MK", 1.0), ("KN", 1.0)]
WORKLOADS = [
    Workload(
        "matmul", "matmul", dict.fromkeys("MKN", 1024), FACTORS, np.matmul, 0.85, 1.6
    ),
    Workload("ragged", "matmul", {"M": 257, "K": 1023, "N": 511}, FACTORS, np.matmul),
    Workload("softmax", "softmax", {"N": 4096, "C": 1024}, [("NC", 1.0)], softmax, 3),
    Workload(
        "bias-gelu",
        "bias-gelu",
        {"N": 2048, "C": 3072},
        [("NC", 1.0), ("C", 1.0)],
        bias_gelu,
        3,
    ),
    Workload(
        "attention",
        "attention",
        {"B": 2, "T": 256, "S": 256, "E": 768, "H": 12, "D": 64},
        [("BTE", 1.0), *[("EHD", 0.04)] * 3, ("HDE", 0.04), ("", 0.125)],
        attention,
    ),
]


def make_static(program: str, sizes: Mapping[str, int]) -> str:
    def write_sizes(match: re.Match[str]) -> str:
        shape = "".join(f"{sizes[name]}x" for name in match[2].split(", "))
        return f"tensor<{shape}{match[1]}"

    return re.sub(r"tensor<(?:\?x)+(\w+, #named\.dims<(.*?)>)", write_sizes, program)


def call(function: driver.Function, inputs: Sequence[Array], threads: int) -> Array:
    return function(*inputs, threads=threads)[0]


def time_rounds(
    contestants: Mapping[str, Callable[[], Array]], rounds: int
) -> dict[str, list[float]]:
    """Shuffles each round, so that no contestant always inherits another's caches."""
    seconds: dict[str, list[float]] = {name: [] for name in contestants}
    order = random.Random(0)
    for _ in range(rounds):
        for name in order.sample(list(contestants), len(contestants)):
            start = time.perf_counter()
            contestants[name]()
            seconds[name].append(time.perf_counter() - start)
    return seconds


def get_speedup(slower: Sequence[float], faster: Sequence[float]) -> float:
    return statistics.median(a / b for a, b in zip(slower, faster, strict=True))


def run(workload: Workload, rounds: int) -> list[str]:
    """Prints the workload's rows of the table, and returns the targets it missed."""
    values = np.random.default_rng(0)
    inputs = [
        driver.as_argument(
            values.normal(0, deviation, [workload.sizes[d] for d in dims]).astype("f4")
        )
        for dims, deviation in workload.arguments
    ]
    text = (Path(__file__).parent / "programs" / f"{workload.program}.mlir").read_text()
    programs = {"static": make_static(text, workload.sizes), "dynamic": text}
    contestants: dict[str, Callable[[], Array]] = {
        "NumPy": partial(workload.peer, *inputs)
    }
    compile_seconds = {}
    for kind, program in programs.items():
        start = time.perf_counter()
        function = driver.Function(program)
        compile_seconds[kind] = time.perf_counter() - start
        contestants[kind] = partial(call, function, inputs, 1)
        contestants[f"{kind}, two threads"] = partial(call, function, inputs, 2)

    exact = workload.peer(*(x.astype(np.float64) for x in inputs))
    for name, contestant in contestants.items():
        result = contestant()
        error = abs(result - exact).max() / abs(exact).max()
        if result.dtype != np.float32 or not error <= TOLERANCE:
            sys.exit(
                f"{workload.name}: {name} gives {result.dtype}, off by {error:.1e}"
            )

    seconds = time_rounds(contestants, rounds)
    missed = []
    for kind in programs:
        speed = get_speedup(seconds["NumPy"], seconds[kind])
        scaling = get_speedup(seconds[kind], seconds[f"{kind}, two threads"])
        print(
            f"| {workload.name:9} | {kind:7} "
            f"| {statistics.median(seconds['NumPy']) * 1e3:8.2f} "
            f"| {statistics.median(seconds[kind]) * 1e3:7.2f} "
            f"| {speed:5.2f} | {scaling:11.2f} | {compile_seconds[kind]:9.2f} |",
            flush=True,
        )
        for what, got, least in [
            ("speed", speed, workload.target),
            ("two threads", scaling, workload.scaling_target),
        ]:
            if got < least:
                missed.append(f"{workload.name}, {kind}: {what} {got:.2f} < {least}")
    return missed


def main() -> None:
    names = [workload.name for workload in WORKLOADS]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(names)}")
    parser.add_argument("--rounds", type=int, default=31)
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(names):
        parser.error(f"unknown workload: {', '.join(sorted(unknown))}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if any(os.environ.get(name) != value for name, value in ENVIRONMENT.items()):
        wanted = {**os.environ, **ENVIRONMENT}
        environment = {name: v for name, v in wanted.items() if v is not None}
        os.execve(sys.executable, sys.orig_argv, environment)

    print(
        "| workload  | sizes   | NumPy ms | ours ms | speed | two threads | compile s |"
    )
    print(
        "| --------- | ------- | -------: | ------: | ----: | ----------: | --------: |"
    )
    missed = [
        miss
        for workload in WORKLOADS
        if workload.name in (options.workloads or names)
        for miss in run(workload, options.rounds)
    ]
    if missed:
        sys.exit("\n".join(f"missed: {miss}" for miss in missed))


if __name__ == "__main__":
    main()
