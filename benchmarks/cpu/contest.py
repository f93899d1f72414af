"""Checks and times one workload in every library, and judges the outcome."""

import importlib
import statistics
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from timing import Contestant, Samples, get_ratio, time_rounds

from . import with_named, with_numpy
from .workloads import DTYPES, Array, Workload

Row = dict[str, Any]

# The largest error allowed, over the largest value of the result.
TOLERANCES = {"f32": 1e-5, "f64": 1e-13, "bf16": 2**-7}
THREADED_TARGET = 0.9
MOST_DYNAMIC_COST = 1.1
# Our time on one thread over that on several: small ops must not pay for threads.
LEAST_SCALING = 0.9

# A library is imported only if it is chosen.
PEERS = {
    "torch": ("with_torch", "Eager"),
    "inductor": ("with_torch", "Inductor"),
    "xla": ("with_jax", "XLA"),
    "numpy": ("with_numpy", "NumPy"),
}
OURS, DYNAMIC, ONE_THREAD = "ours", "ours, dynamic", "ours, one thread"


class Peer(Protocol):
    version: str

    def enter(self, workload: Workload, inputs: Sequence[Array]) -> list[Contestant]:
        """One for each spelling that may be its fastest."""


def load_peer(name: str, threads: int) -> Peer:
    file, kind = PEERS[name]
    module = importlib.import_module(f"{__package__}.{file}")
    peer: Peer = getattr(module, kind)(threads)
    return peer


def check(name: str, contestant: Contestant, exact: Array, dtype: str) -> Array:
    """Returns its result, which is as close to `exact` as `dtype` allows."""
    contestant.prepare()
    result = contestant.read(contestant.call())
    if result.dtype != DTYPES[dtype] or result.shape != exact.shape:
        raise RuntimeError(f"{name} gives {result.dtype} of the shape {result.shape}")
    error = abs(result.astype(np.float64) - exact).max() / abs(exact).max()
    if not error <= TOLERANCES[dtype]:
        raise RuntimeError(f"{name} is off by {error:.1e} of the largest value")
    return result


def summarize(samples: Mapping[str, Samples], target: float | None) -> Row:
    """The keys of `samples` that are not ours are a peer, `#` and its spelling."""
    medians = {name: statistics.median(x.seconds) for name, x in samples.items()}
    faults = {name: statistics.median(x.page_faults) for name, x in samples.items()}
    ours = samples[OURS].seconds
    row: Row = {"target": target, "peer": None, "ratio": None, "missed": []}
    if peers := [name for name in samples if "#" in name]:
        fastest = min(peers, key=medians.__getitem__)
        row["peer"] = fastest.partition("#")[0]
        row["peer_ms"] = medians[fastest] * 1e3
        row["ratio"] = get_ratio(samples[fastest].seconds, ours)
        if target and row["ratio"] < target:
            row["missed"].append("speed")
        # Any peer that takes fresh pages might have been the fastest without them.
        if any(faults[name] >= 1 for name in peers):
            row["missed"].append("cold heap")
    if DYNAMIC in samples:
        row["dynamic_cost"] = get_ratio(samples[DYNAMIC].seconds, ours)
        if row["dynamic_cost"] > MOST_DYNAMIC_COST:
            row["missed"].append("dynamic")
    if ONE_THREAD in samples:
        row["scaling"] = get_ratio(samples[ONE_THREAD].seconds, ours)
        if row["scaling"] < LEAST_SCALING:
            row["missed"].append("threads")
    row["ms"] = {name: seconds * 1e3 for name, seconds in medians.items()}
    row["page_faults"] = faults
    return row


def run(
    workload: Workload,
    peers: Mapping[str, Peer],
    threads: int,
    rounds: int,
    dynamic: bool,
) -> Row:
    inputs = workload.make_inputs()
    contestants = {OURS: with_named.enter(workload, inputs, threads)}
    if dynamic:
        contestants[DYNAMIC] = with_named.enter(workload, inputs, threads, dynamic=True)
    if threads > 1:
        contestants[ONE_THREAD] = with_named.enter(workload, inputs, 1)
    for name, peer in peers.items():
        for index, contestant in enumerate(peer.enter(workload, inputs)):
            contestants[f"{name}#{index}"] = contestant

    exact = with_numpy.compute_exactly(workload, inputs)
    for name, contestant in contestants.items():
        result = check(f"{workload.name}: {name}", contestant, exact, workload.dtype)
        if workload.program == "transpose" and not result.flags.c_contiguous:
            raise RuntimeError(f"{workload.name}: {name} gives a view")

    target = workload.target
    if target and threads > 1:
        target = THREADED_TARGET
    row = summarize(time_rounds(contestants, rounds), target)
    return {"name": workload.name, "title": workload.title, **row}
