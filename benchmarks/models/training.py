#!/usr/bin/env python3
"""The losses, speed, memory and scaling of examples/train.py, beside PyTorch and JAX.

Run it with utils/with-peers. docs/python/models.md gives the method.
"""

from __future__ import annotations

import argparse
import copy
import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import named_mlir as nm
import numpy as np
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).parents[1]))
import environment
import timing
import training_peers
from training_peers import Step

sys.path.append(str(environment.ROOT / "examples"))
import train

MOST_GAP, LEAST_SPEED, MOST_MEMORY, LEAST_SCALING = 1e-3, 1.0, 1.0, 1.6
MOST_CHECKING = 0.03
STEPS, MIB = 50, 1 << 20
SHARDS = ("batch", "hidden", "head")
Options = argparse.Namespace


def make_step(options: Options, library: str, shard: str | None = None) -> Step:
    weights = train.make_weights(options.sizes, options.layers)
    if library != "ours":
        make = {"PyTorch": training_peers.with_torch, "JAX": training_peers.with_jax}
        arrays = {key: weight.numpy() for key, weight in weights.items()}
        return make[library](arrays, (train.RATE, train.BETAS, train.EPS))
    compiled, state = nm.jit(train.take_step, shard=shard), train.start(weights)

    def step(batch: NDArray[Any]) -> float:
        nonlocal state
        state, loss = compiled(state, nm.from_dlpack(batch, names=["batch", "seq"]))
        return float(loss.item())

    return step


def make_batches(options: Options) -> list[NDArray[Any]]:
    text = (environment.ROOT / "LICENSE").read_bytes()
    batches = train.cut_batches(text, options.sizes["batch"], options.sizes["seq"])
    return [batch.numpy() for batch in itertools.islice(batches, STEPS)]


def ask_child(options: Options, task: str, ranks: int = 1, **more: str) -> Any:
    """What rank 0 of a fresh job prints."""
    command = [sys.executable, __file__, *sys.argv[1:], f"--child={task}"]
    launcher = ["mpiexec", "-n", str(ranks)] if ranks > 1 else []
    variables = environment.with_usual_heap() | {"NAMED_NUM_THREADS": "1"} | more
    return json.loads(subprocess.check_output(launcher + command, env=variables))


def find_losses(options: Options, library: str, shard: str | None) -> list[float]:
    return list(map(make_step(options, library, shard), make_batches(options)))


def report_losses(options: Options) -> bool:
    theirs = find_losses(options, "PyTorch", None)
    print(f"PyTorch's loss goes from {theirs[0]:.3f} to {theirs[-1]:.3f}")
    gaps = []
    for ranks, shard in [(1, "batch"), *[(2, shard) for shard in SHARDS]]:
        ours = ask_child(options, f"losses:{shard}", ranks)
        gaps.append(np.abs(np.subtract(ours, theirs)).max())
        print(f"{ranks} rank(s), along {shard}: ours is at most {gaps[-1]:.1e} away")
    return bool(np.max(gaps) <= MOST_GAP)


def report_speed(options: Options) -> bool:
    rates = ask_child(options, "speed")
    ours = rates.pop("ours")
    print(f"ours takes {statistics.median(ours) * 1e3:.0f} ms a step on one thread")
    ratios = [timing.get_ratio(seconds, ours) for seconds in rates.values()]
    for (library, seconds), ratio in zip(rates.items(), ratios, strict=True):
        print(
            f"{library}: {statistics.median(seconds) * 1e3:.0f} ms, {ratio:.2f}x ours"
        )
    return min(ratios) >= LEAST_SPEED


def measure_speed(options: Options) -> Any:
    environment.enter(1)
    environment.warm_heap()
    batch = make_batches(options)[0]

    def enter(step: Step) -> timing.Contestant:
        return timing.Contestant(lambda: step(batch))

    libraries = ("ours", "PyTorch", "JAX")
    contestants = {name: enter(make_step(options, name)) for name in libraries}
    samples = timing.time_rounds(contestants, options.rounds)
    return {name: sample.seconds for name, sample in samples.items()}


def measure_memory(options: Options, library: str) -> Any:
    """The peak of the process, and how far that is above what its imports took."""
    if library == "PyTorch":
        # The optimiser imports much of PyTorch when it is first used.
        tiny = argparse.Namespace(sizes=dict.fromkeys(options.sizes, 2), layers=1)
        make_step(tiny, library)(make_batches(tiny)[0])
    batches, before = make_batches(options)[:5], environment.read_status("VmRSS")
    step = make_step(options, library)
    for batch in batches:
        step(batch)
    peak = environment.read_status("VmHWM")
    return peak, peak - before


def report_memory(options: Options) -> bool:
    ask_child(options, "memory:ours")  # Leaves the step in the cache on disk.
    rows = {
        "PyTorch": ask_child(options, "memory:PyTorch"),
        "ours": ask_child(options, "memory:ours"),
        "ours, compiling": ask_child(options, "memory:ours", NAMED_CACHE_SIZE="0"),
    }
    for title, (peak, growth) in rows.items():
        print(
            f"{title}: a peak of {peak / MIB:.0f} MiB, {growth / MIB:.0f} over imports"
        )
    peak, growth = (MOST_MEMORY * x for x in rows["PyTorch"])
    return bool(rows["ours, compiling"][0] <= peak and rows["ours"][1] <= growth)


def measure_scaling(options: Options) -> Any:
    """Rank 0 runs the unsharded step alone, while the others wait in the next one."""
    batch = make_batches(options)[0]
    steps: dict[str, Step] = {name: make_step(options, "ours", name) for name in SHARDS}
    alone = make_step(options, "ours") if nm.get_rank() == 0 else lambda _: 0.0
    seconds: dict[str, list[float]] = {}
    for _ in range(1 + options.rounds):
        for name, step in {"alone": alone, **steps}.items():
            step(batch)
            start = time.perf_counter()
            step(batch)
            seconds.setdefault(name, []).append(time.perf_counter() - start)
    return {name: times[1:] for name, times in seconds.items()}


def report_scaling(options: Options) -> bool:
    seconds = ask_child(options, "scaling", ranks=2)
    ratios = {
        name: timing.get_ratio(seconds["alone"], seconds[name]) for name in SHARDS
    }
    for name, ratio in ratios.items():
        print(f"two ranks along {name}: {ratio:.2f}x one")
    return ratios["batch"] >= LEAST_SCALING


def measure_checks(options: Options) -> Any:
    """The step, and a function of its arguments that does next to nothing.

    Sharded, that has all of the ranks' checks; unsharded, it has none. Fresh weights
    must be hashed, which those that a step has returned need not.
    """
    batch = nm.from_dlpack(make_batches(options)[0], names=["batch", "seq"])
    state = train.start(train.make_weights(options.sizes, options.layers))
    step = nm.jit(train.take_step, shard="batch")
    checked, plain = [
        nm.jit(lambda state, text: (state.steps + 1, text[:, 0]), shard=shard)
        for shard in ("batch", None)
    ]
    seconds: dict[str, list[float]] = {}

    def clock(name: str, function: Callable[..., Any], state: train.State) -> Any:
        start = time.perf_counter()
        result = function(state, batch)
        seconds.setdefault(name, []).append(time.perf_counter() - start)
        return result

    for _ in range(1 + options.rounds):
        state, _ = clock("step", step, state)
        clock("kept", checked, state)
        clock("plain", plain, state)
        fresh = copy.deepcopy(state)
        checked(state, batch)  # Lets the ranks start together.
        clock("fresh", checked, fresh)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def report_checks(options: Options) -> bool:
    seconds = ask_child(options, "checks", ranks=2)
    kept, fresh = [
        (seconds[name] - seconds["plain"]) / seconds["step"]
        for name in ("kept", "fresh")
    ]
    print(f"the ranks' checks: {kept:.1%} of a step, or {fresh:.1%} with fresh weights")
    return bool(kept <= MOST_CHECKING)


def run_child(options: Options) -> None:
    task, _, detail = options.child.partition(":")
    tasks: dict[str, Callable[[], Any]] = {
        "losses": lambda: find_losses(options, "ours", detail),
        "speed": lambda: measure_speed(options),
        "memory": lambda: measure_memory(options, detail),
        "scaling": lambda: measure_scaling(options),
        "checks": lambda: measure_checks(options),
    }
    result = tasks[task]()
    if nm.get_rank() == 0:
        print(json.dumps(result))


def main() -> None:
    parts = {
        "losses": report_losses,
        "speed": report_speed,
        "memory": report_memory,
        "scaling": report_scaling,
        "checks": report_checks,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    for name, size in {**train.SIZES, "layers": train.LAYERS, "rounds": 11}.items():
        parser.add_argument(f"--{name}", type=int, default=size)
    parser.add_argument("--only", choices=list(parts))
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.sizes = {name: getattr(options, name) for name in train.SIZES}
    if min(*options.sizes.values(), options.layers, options.rounds) < 1:
        parser.error("sizes and counts must be 1 or more")
    if options.child:
        return run_child(options)

    os.environ["OMP_NUM_THREADS"] = "1"
    print(f"{environment.name_processor()}; {options.sizes}, {options.layers} layers")
    chosen = [options.only] if options.only else list(parts)
    if missed := [part for part in chosen if not parts[part](options)]:
        sys.exit(f"missed the target for {' and '.join(missed)}")


if __name__ == "__main__":
    main()
