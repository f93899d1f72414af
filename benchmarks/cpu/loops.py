#!/usr/bin/env python3
"""Loops beside PyTorch, JAX and NumPy: an LSTM, a hidden Markov model, scanned layers.

Run it with utils/with-peers. docs/benchmarks.md gives the method.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import named_mlir as nm
import numpy as np
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).parents[1]))
import environment
import timing

F = nm.nn.functional
Array = NDArray[np.float32]

#: The batch, the inputs and the hidden units.
LSTM_SIZES = [(1, 32, 64), (16, 64, 128), (32, 128, 256)]
LSTM_LENGTHS = [32, 2048]


def draw(*shape: int, scale: float = 1.0) -> Array:
    random = np.random.default_rng(shape)
    return (random.standard_normal(shape) * scale).astype(np.float32)


def make_lstm(batch: int, inputs: int, hidden: int, length: int) -> list[Array]:
    """The weights in PyTorch's layout, and then the sequence."""
    shapes = (4 * hidden, inputs), (4 * hidden, hidden), (4 * hidden,)
    weights = [draw(*shape, scale=hidden**-0.5) for shape in shapes]
    return [*weights, draw(length, batch, inputs)]


def lstm_loss(weights: list[nm.Tensor], xs: nm.Tensor) -> nm.Tensor:
    w, u, b = weights

    def step(carry: Any, x: nm.Tensor) -> Any:
        h, c = carry
        gates = (F.linear(x, w, b) + F.linear(h, u)).rename("batch", "hidden")
        i, f, g, o = gates.chunk(4, "hidden")
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
        return (h, c), h

    zeros = nm.zeros(xs.size("batch"), u.size("hidden"), names=("batch", "hidden"))
    states: nm.Tensor = nm.scan(step, (zeros, zeros), xs, over="time")[1]
    return states.square().mean()


def prepare_lstm(arrays: list[Array]) -> Callable[[], Any]:
    names = ("gate", "input"), ("gate", "hidden"), ("gate",), ("time", "batch", "input")
    *weights, xs = [nm.tensor(a, names=n) for a, n in zip(arrays, names, strict=True)]
    gradient = nm.jit(nm.value_and_grad(lstm_loss), dynamic=["time"])
    return lambda: gradient(weights, xs)[1][1]


def prepare_torch_lstm(arrays: list[Array]) -> Callable[[], Any]:
    import torch

    w, u, b, xs = map(torch.tensor, arrays)
    model = torch.nn.LSTM(w.shape[1], u.shape[1])
    model.load_state_dict(
        {"weight_ih_l0": w, "weight_hh_l0": u, "bias_ih_l0": b, "bias_hh_l0": b * 0}
    )
    weights = list(model.parameters())
    return lambda: torch.autograd.grad(model(xs)[0].square().mean(), weights)[1]


def prepare_jax_lstm(arrays: list[Array]) -> Callable[[], Any]:
    import jax
    import jax.numpy as jnp

    def loss(weights: Any, xs: Any) -> Any:
        w, u, b = weights

        def step(carry: Any, x: Any) -> Any:
            h, c = carry
            i, f, g, o = jnp.split(x @ w.T + b + h @ u.T, 4, -1)
            c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
            h = jax.nn.sigmoid(o) * jnp.tanh(c)
            return (h, c), h

        zeros = jnp.zeros((xs.shape[1], u.shape[1]))
        return jnp.square(jax.lax.scan(step, (zeros, zeros), xs)[1]).mean()

    *weights, xs = map(jnp.asarray, arrays)
    gradient = jax.jit(jax.value_and_grad(loss))
    return lambda: jax.block_until_ready(gradient(weights, xs))[1][1]


def prepare_markov_models(steps: int, states: int) -> dict[str, Callable[[], Any]]:
    """The forward pass, in logarithms."""
    import jax

    arrays = draw(states), draw(states, states), draw(steps, states)

    def ours(start: nm.Tensor, moves: nm.Tensor, seen: nm.Tensor) -> nm.Tensor:
        def step(alpha: nm.Tensor, x: nm.Tensor) -> Any:
            paths = alpha.rename("from").align_as(moves) + moves
            return paths.logsumexp("from") + x, None

        return nm.scan(step, start, seen, over="time")[0].logsumexp("to")  # type: ignore[no-any-return]

    def theirs(start: Any, moves: Any, seen: Any) -> Any:
        def step(alpha: Any, x: Any) -> Any:
            return jax.nn.logsumexp(alpha[:, None] + moves, 0) + x, None

        return jax.nn.logsumexp(jax.lax.scan(step, start, seen)[0])

    def with_numpy() -> Any:
        alpha, moves, seen = arrays
        for x in seen:
            alpha = np.logaddexp.reduce(alpha[:, None] + moves, 0) + x
        return np.logaddexp.reduce(alpha)

    names = ("to",), ("from", "to"), ("time", "to")
    tensors = [nm.tensor(a, names=n) for a, n in zip(arrays, names, strict=True)]
    on_device = list(map(jax.numpy.asarray, arrays))
    compiled, peer = nm.jit(ours, dynamic=["time"]), jax.jit(theirs)
    return {
        "named": lambda: compiled(*tensors),
        "JAX": lambda: peer(*on_device).block_until_ready(),
        "NumPy": with_numpy,
    }


def apply_layer(x: nm.Tensor, weights: dict[str, nm.Tensor]) -> nm.Tensor:
    heads = F.layer_norm(x, (256,)) @ weights["qkv"]
    q, k, v = heads.unflatten(-1, (3, 4, 64)).permute(2, 0, 3, 1, 4)
    mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    x = x + mixed.transpose(1, 2).flatten(2) @ weights["out"]
    return x + F.gelu(F.layer_norm(x, (256,)) @ weights["up"]) @ weights["down"]


def prepare_layers(count: int) -> Callable[[], Any]:
    """One layer stands alone, and more are scanned."""
    shapes = {
        "qkv": (256, 768),
        "out": (256, 256),
        "up": (256, 1024),
        "down": (1024, 256),
    }
    x = nm.tensor(draw(2, 64, 256))
    stacked = {
        key: nm.tensor(draw(count, *shape, scale=0.03)).refine_names("layer", ...)
        for key, shape in shapes.items()
    }
    if count == 1:
        weights = {key: w[0] for key, w in stacked.items()}
        return lambda: nm.jit(apply_layer)(x, weights)

    def run(x: nm.Tensor, stacked: Any) -> Any:
        return nm.scan(lambda x, w: (apply_layer(x, w), None), x, stacked, "layer")[0]

    return lambda: nm.jit(run)(x, stacked)


def run_first_call(kind: str, count: int) -> None:
    """Prints its seconds, and the bytes by which it raises the peak of memory."""
    nm.jit(lambda x: x + 1)(nm.ones(1))  # Starts the compiler.
    is_lstm = kind == "lstm"
    call = (
        prepare_lstm(make_lstm(*LSTM_SIZES[1], count))
        if is_lstm
        else prepare_layers(count)
    )
    before, start = environment.read_status("VmHWM"), time.perf_counter()
    call()
    middle = time.perf_counter()
    call()
    seconds = 2 * middle - start - time.perf_counter()
    print(seconds, environment.read_status("VmHWM") - before)


def measure_first_calls(kind: str, counts: list[int], rounds: int) -> list[list[float]]:
    """The medians of `run_first_call` for each count, in new, uncached processes."""
    settings = {**environment.with_usual_heap(), "NAMED_CACHE_SIZE": "0"}
    found: dict[int, list[list[float]]] = {count: [] for count in counts}
    for count in counts * rounds:
        command = [sys.executable, __file__, "--first-call", kind, str(count)]
        output = subprocess.check_output(command, env=settings, text=True)
        found[count].append(list(map(float, output.split())))
    return [list(map(statistics.median, zip(*x, strict=True))) for x in found.values()]


def compare(title: str, calls: Mapping[str, Callable[[], Any]], rounds: int) -> None:
    ours, *others = [np.asarray(call()) for call in calls.values()]
    for theirs in others:
        np.testing.assert_allclose(ours, theirs, atol=1e-3 * abs(theirs).max())
    samples = timing.time_rounds(
        {k: timing.Contestant(x) for k, x in calls.items()}, rounds
    )
    own = samples.pop("named").seconds
    ratios = [
        f"{k} {timing.get_ratio(x.seconds, own):.2f}x" for k, x in samples.items()
    ]
    print(
        f"{title}: {statistics.median(own) * 1e3:.2f} ms; {', '.join(ratios)}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["lstm", "markov", "compile"])
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--first-call", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.first_call:
        return run_first_call(options.first_call[0], int(options.first_call[1]))
    environment.enter(options.threads)
    print(
        f"{environment.name_processor()}, {os.environ['NAMED_NUM_THREADS']} thread(s)"
    )
    print("Our time, and each peer's over it.")
    for sizes in LSTM_SIZES if "lstm" in options.parts else []:
        for length in LSTM_LENGTHS:
            arrays = make_lstm(*sizes, length)
            calls = {
                "named": prepare_lstm(arrays),
                "nn.LSTM": prepare_torch_lstm(arrays),
                "JAX": prepare_jax_lstm(arrays),
            }
            compare(f"LSTM {sizes}, {length} steps", calls, options.rounds)
    if "markov" in options.parts:
        compare("Markov model", prepare_markov_models(5000, 8), options.rounds)
    if "compile" in options.parts:
        lengths = [32, 2048, 4096]
        for length, (seconds, memory) in zip(
            lengths, measure_first_calls("lstm", lengths, options.rounds), strict=True
        ):
            print(f"LSTM, {length} steps: {seconds:.2f} s, {memory / 2**20:.0f} MiB")
        (one, _), (twelve, _) = measure_first_calls("layers", [1, 12], options.rounds)
        print(
            f"12 layers compile in {twelve:.2f} s, {twelve / one:.2f}x the time of one"
        )


if __name__ == "__main__":
    main()
