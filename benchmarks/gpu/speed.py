"""Times a workload beside PyTorch and a plain copy."""

import math
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch

import library
import tensors
from cases import TOLERANCES, Case
from timing import get_ratio, schedule_turns, time_calls

F = torch.nn.functional
PEERS: dict[str, Callable[..., Any]] = {
    "add": lambda x, y: x + y,
    "bias-gelu": lambda x, b: F.gelu(x + b, approximate="tanh"),
    "softmax": lambda x: torch.softmax(x, -1),
    "layer-norm": lambda x, scale, b: F.layer_norm(x, scale.shape, scale, b, 1e-5),
    "transpose": lambda x: x.t().contiguous(),
    "row-sum": lambda x: x.sum(1),
    "column-sum": lambda x: x.sum(0),
    "full-sum": lambda x: x.sum(),
    "row-cumsum": lambda x: x.cumsum(1),
    "column-cumsum": lambda x: x.cumsum(0),
    "logcumsumexp": lambda x: x.logcumsumexp(1),
    "matmul-nn": lambda a, b: a @ b,
    "linear-gelu": lambda a, w, b: F.gelu(F.linear(a, w, b), approximate="tanh"),
}
COPY_BYTES = 256 << 20
CALLS_PER_SAMPLE = 4
# Copies that keep the GPU busy for some milliseconds while Python queues a sample.
BALLAST_COPIES = 12


def sample_on_gpu(
    body: Callable[[], Any], copy: Callable[[], Any]
) -> tuple[float, bool]:
    """The seconds of one call, and whether all were queued before the first began."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    for _ in range(BALLAST_COPIES):
        copy()
    start.record()
    for _ in range(CALLS_PER_SAMPLE):
        body()
    end.record()
    was_full = not start.query()
    end.synchronize()
    return start.elapsed_time(end) / 1e3 / CALLS_PER_SAMPLE, was_full


def sample_on_cpu(body: Callable[[], Any], _: Callable[[], Any]) -> tuple[float, bool]:
    return time_calls(body, 1), True


def measure(
    case: Case, folder: Path, rounds: int, with_compile: bool
) -> dict[str, Any]:
    """Checks our results against PyTorch's in float64, then times all in turn."""
    functions = {
        "static" if static else "dynamic": library.Function(folder / f"{name}.so")
        for name, static in case.list_libraries(small=False).items()
    }
    device = tensors.get_device(functions["static"])
    sizes = case.get_sizes(case.shapes[0])
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high" if case.element == "tf32" else "highest")
    inputs = [
        (torch.randn(type.get_shape(sizes), device=device) + case.mean).to(
            tensors.DTYPES[type.element]
        )
        for type in case.program.arguments
    ]
    peer = PEERS[case.peer]
    exact = peer(*(tensor.double() for tensor in inputs))
    failures = []
    for kind, function in functions.items():
        (got,) = tensors.call(function, inputs)
        error = float((got.double() - exact).abs().max() / exact.abs().max())
        if got.shape != exact.shape or not error <= TOLERANCES[case.element]:
            failures.append(f"with {kind} sizes the result is off by {error:.1e}")
    traffic = sum(t.numel() * t.element_size() for t in [*inputs, got])
    del got, exact

    source = torch.randn(COPY_BYTES // 4, device=device)
    copy = partial(torch.empty_like(source).copy_, source)
    arguments = list(map(tensors.describe, inputs))
    contestants: dict[str, Callable[[], Any]] = {
        kind: partial(function, *arguments, stream=tensors.get_stream(device))
        for kind, function in functions.items()
    }
    contestants |= {"copy": copy, "eager": partial(peer, *inputs)}
    notes = []
    if with_compile:
        try:
            torch.compiler.reset()
            compiled = partial(torch.compile(peer, dynamic=False), *inputs)
            compiled()
            contestants["compile"] = compiled
        except Exception as error:
            notes.append(f"torch.compile failed: {str(error).strip()[:300]}")

    sample = sample_on_gpu if device == "cuda" else sample_on_cpu
    samples: dict[str, list[tuple[float, bool]]] = {name: [] for name in contestants}
    for name in schedule_turns(contestants, 1 + rounds):
        samples[name].append(sample(contestants[name], copy))
    # The first round warms up.
    seconds = {name: [s for s, _ in taken[1:]] for name, taken in samples.items()}
    for name, taken in samples.items():
        if 2 * sum(was_full for _, was_full in taken[1:]) <= rounds:
            notes.append(f"'{name}' did not keep the queue full, so it may look slow")
    for function in functions.values():
        function.description.trim()

    def get_speeds(kind: str) -> dict[str, float]:
        """Over each peer's; over the copy's, for as many bytes."""
        return {
            name: get_ratio(seconds[name], seconds[kind])
            * (traffic / (2 * COPY_BYTES) if name == "copy" else 1)
            for name in contestants
            if name not in functions
        }

    medians = {name: statistics.median(taken) for name, taken in seconds.items()}
    return {
        "sizes": sizes,
        "bytes": traffic,
        "operations": 2 * math.prod(sizes.values()) if "K" in sizes else 0,
        "seconds": medians,
        "copy_bytes_per_second": 2 * COPY_BYTES / medians["copy"],
        "speeds": {kind: get_speeds(kind) for kind in functions},
        "device": torch.cuda.get_device_name() if device == "cuda" else "CPU",
        "torch": str(torch.__version__),
        "notes": notes,
        "failures": failures,
    }
