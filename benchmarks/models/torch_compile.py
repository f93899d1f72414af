"""Times the `torch.compile` back end beside eager PyTorch and Inductor.

Run it with utils/with-peers. `speed` gives each peer's time over ours. `first` gives
the first call from empty caches and the peak memory, each in a process of its own.
`ops` times a model's costliest ATen ops one by one, and `call` a tiny graph.
"""

import argparse
import collections
import functools
import multiprocessing
import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import torch
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

from torch_models import MODELS, Job

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from timing import Contestant, get_ratio, time_calls, time_rounds

BACKENDS = {"eager": None, "Inductor": "inductor", "named": "named"}


def in_child(function: Callable[..., Any], *args: Any) -> Any:
    """This process has imported everything, and has run nothing."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *args).result()


def compare_speed(name: str, trains: bool, threads: int, rounds: int) -> str:
    torch.set_num_threads(threads)
    job = Job(name, trains)
    calls = {title: job.prepare(backend) for title, backend in BACKENDS.items()}
    results = {title: call() for title, call in calls.items()}
    # In training, each draws its own masks for dropout.
    margin = (0.05 if trains else 1e-4) * float(results["eager"].abs().max())
    torch.testing.assert_close(results["named"], results["eager"], rtol=0, atol=margin)
    samples = time_rounds({k: Contestant(call) for k, call in calls.items()}, rounds)
    ours = samples.pop("named").seconds
    return " / ".join(f"{get_ratio(x.seconds, ours):.2f}" for x in samples.values())


def start_cold(name: str, trains: bool, backend: str | None) -> tuple[float, float]:
    """The seconds of the first call, and the peak in MB after one more."""
    torch.set_num_threads(1)
    call = Job(name, trains).prepare(backend)
    seconds = time_calls(call, 1)
    call()
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def compare_first(name: str, trains: bool) -> str:
    eager, traced, theirs, ours = [
        in_child(start_cold, name, trains, backend)
        for backend in (None, "aot_eager", "inductor", "named")
    ]
    added = " / ".join(f"{x[0] - traced[0]:.1f}" for x in (theirs, ours))
    memory = " / ".join(f"{x[1]:.0f}" for x in (eager, theirs, ours))
    return f"{traced[0]:.1f} s | {added} s | {memory} MB"


class Log(TorchDispatchMode):  # type: ignore[misc]
    """Keeps one call of each op for each kind of arguments, and its total time."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: dict[Any, Any] = {}
        self.counts: collections.Counter[Any] = collections.Counter()
        self.seconds: dict[Any, float] = collections.defaultdict(float)

    def __torch_dispatch__(
        self, op: Any, _: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        start = time.perf_counter()
        result = op(*args, **kwargs or {})
        if not op.is_view and not op._schema.is_mutable:
            shapes = pytree.tree_map_only(
                torch.Tensor, lambda x: (x.shape, x.stride()), args
            )
            key = op, str(shapes)
            self.seconds[key] += time.perf_counter() - start
            self.counts[key] += 1
            self.calls[key] = pytree.tree_map_only(
                torch.Tensor, torch.detach, (args, kwargs or {})
            )
        return result


def get_title(op: Any, args: Any) -> str:
    title = str(op).split(".")[1]
    is_backward = title == "convolution_backward"
    if title.startswith("convolution") and args[9 if is_backward else 8] > 1:
        return f"depthwise {title}"
    return title


@torch.no_grad()  # type: ignore[untyped-decorator]
def compare_op(op: Any, args: Any, kwargs: Any) -> list[float]:
    """Eager's seconds and ours, for the first result or for all gradients."""

    def call(*args: Any, **kwargs: Any) -> Any:
        result = op(*args, **kwargs)
        return result if "backward" in str(op) else pytree.tree_leaves(result)[0]

    torch._dynamo.reset_code_caches()
    ours = torch.compile(call, backend="named", dynamic=False)
    calls = [functools.partial(f, *args, **kwargs) for f in (call, ours)]
    return [min(time_calls(f, 1) for _ in range(4)) for f in calls]


def compare_ops(name: str, trains: bool) -> str:
    torch.set_num_threads(1)
    call = Job(name, trains).prepare(None)
    call()
    with Log() as log:
        call()
    least = sum(log.seconds.values()) / 500
    totals: dict[str, list[float]] = collections.defaultdict(lambda: [0.0, 0.0])
    for key, (args, kwargs) in log.calls.items():
        if log.seconds[key] > least:
            for side, seconds in enumerate(compare_op(key[0], args, kwargs)):
                totals[get_title(key[0], args)][side] += seconds * log.counts[key] * 1e3
    worst = sorted(totals.items(), key=lambda item: -item[1][1])[:6]
    return ", ".join(f"{title} {a:.0f} / {b:.0f} ms" for title, (a, b) in worst)


def compare_call() -> str:
    torch.set_num_threads(1)
    lines = []
    for trains in False, True:
        module = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.ReLU())
        module, x = module.requires_grad_(trains), torch.ones(4, 8)
        calls = {
            backend: functools.partial(torch.compile(module, backend=backend), x)
            for backend in ("inductor", "named")
        }
        samples = time_rounds({k: Contestant(call) for k, call in calls.items()}, 50)
        times = [
            f"{k} {statistics.median(x.seconds) * 1e6:.1f} µs"
            for k, x in samples.items()
        ]
        lines.append(
            f"{'recorded for autograd' if trains else 'inference'}: {', '.join(times)}"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=["first", "speed", "ops", "call"])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    modes = ["inference", "training"]
    parser.add_argument("--modes", nargs="+", choices=modes, default=modes)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    # This also reads the compilers from disk, which no first call should pay for.
    overhead = in_child(compare_call)
    if "call" in options.tables:
        print(overhead, flush=True)
    for name in options.models if options.tables != ["call"] else ():
        for mode in options.modes:
            trains, cells = mode == "training", [name, mode]
            with tempfile.TemporaryDirectory() as cache:
                os.environ["NAMED_CACHE_DIR"] = f"{cache}/named"
                os.environ["TORCHINDUCTOR_CACHE_DIR"] = f"{cache}/inductor"
                if "first" in options.tables:
                    cells.append(compare_first(name, trains))
                for threads in options.threads if "speed" in options.tables else ():
                    cells.append(
                        in_child(compare_speed, name, trains, threads, options.rounds)
                    )
                if "ops" in options.tables:
                    cells.append(in_child(compare_ops, name, trains))
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
