#!/usr/bin/env python3
"""Trains a small transformer with Adam to predict the next byte of a file.

Under `mpiexec -n N`, `--shard batch` is data parallelism, and `--shard hidden` or
`--shard head` is tensor parallelism. The model is the same in each case.
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np
from named_mlir import Tensor
from tqdm import tqdm

Weights = dict[str, Tensor]

SIZES = {"batch": 16, "seq": 128, "embed": 128, "head": 4, "depth": 32, "hidden": 512}
VOCAB, LAYERS = 256, 4
RATE, BETAS, EPS = 3e-4, (0.9, 0.999), 1e-8

BLOCK = {
    "query": ["embed", "head", "depth"],
    "key": ["embed", "head", "depth"],
    "value": ["embed", "head", "depth"],
    "out": ["head", "depth", "embed"],
    "up": ["embed", "hidden"],
    "up.bias": ["hidden"],
    "down": ["hidden", "embed"],
    "down.bias": ["embed"],
    **{f"norm{n}.{part}": ["embed"] for n in (1, 2) for part in ("scale", "bias")},
}


def make_weights(sizes: dict[str, int], layers: int) -> Weights:
    """The initial weights: the same on every rank, since the seed is."""
    dims = {"tokens": ["vocab", "embed"], "positions": ["seq", "embed"]}
    dims |= {f"{n}.{key}": names for n in range(layers) for key, names in BLOCK.items()}
    dims |= {"norm.scale": ["embed"], "norm.bias": ["embed"]}
    random, weights = np.random.RandomState(0), {}
    for key, names in dims.items():
        shape = [VOCAB if name == "vocab" else sizes[name] for name in names]
        values = random.normal(key.endswith("scale"), 0.02, shape)
        weights[key] = nm.tensor(values, dtype=nm.float32, names=names)
    return weights


def normalise(w: Weights, key: str, x: Tensor) -> Tensor:
    return F.layer_norm(x, ["embed"], w[f"{key}.scale"], w[f"{key}.bias"])


def run_block(w: Weights, n: int, x: Tensor) -> Tensor:
    y = normalise(w, f"{n}.norm1", x)
    q, k, v = (
        y.contract(w[f"{n}.{key}"], over="embed").align_to("batch", "head", ...)
        for key in ("query", "key", "value")
    )
    mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    x = x + mixed.contract(w[f"{n}.out"], over=["head", "depth"])

    hidden = F.gelu(normalise(w, f"{n}.norm2", x) @ w[f"{n}.up"] + w[f"{n}.up.bias"])
    return x + hidden @ w[f"{n}.down"] + w[f"{n}.down.bias"]


def find_loss(w: Weights, text: Tensor) -> Tensor:
    """`text` is [batch, seq], with one byte more than there are positions."""
    x = F.embedding(text[:, :-1], w["tokens"]) + w["positions"]
    for n in range(sum(key.endswith(".out") for key in w)):
        x = run_block(w, n, x)
    logits = normalise(w, "norm", x).contract(w["tokens"], over="embed")
    return F.cross_entropy(logits, text[:, 1:], dim="vocab")


class State(NamedTuple):
    weights: Weights
    #: Adam's running means of each gradient and of its square.
    first: Weights
    second: Weights
    #: In f64, since f32 holds few digits of 1 - 0.999 ** steps.
    steps: Tensor


def start(weights: Weights) -> State:
    first, second = (nm.tree_map(nm.zeros_like, weights) for _ in range(2))
    return State(weights, first, second, nm.tensor(0.0, dtype=nm.float64))


@nm.strict()
def take_step(state: State, text: Tensor) -> tuple[State, Tensor]:
    """Updates `state` in place. Sharded, it comes back with this rank's parts alone."""
    loss, gradients = nm.value_and_grad(find_loss)(state.weights, text)
    steps = state.steps.add_(1)
    rate = RATE / (1 - BETAS[0] ** steps)
    bias = (1 - BETAS[1] ** steps).rsqrt()
    for key, g in gradients.items():
        first = state.first[key].lerp_(g, 1 - BETAS[0])
        second = state.second[key].lerp_(g * g, 1 - BETAS[1])
        state.weights[key] -= rate * first / (second.sqrt() * bias + EPS)
    return state, loss


def save(state: State, path: Path) -> None:
    whole = nm.tree_map(nm.clone, state)  # All ranks take part in gathering it.
    if nm.get_rank() == 0:
        nm.save_tensors(whole, path)


def cut_batches(data: bytes, batch: int, seq: int) -> Iterator[Tensor]:
    """Every rank makes the whole batch, and the compiled step reads its own part."""
    windows = np.lib.stride_tricks.sliding_window_view(
        np.frombuffer(data, "u1"), seq + 1
    )
    random = np.random.RandomState(1)
    while True:
        rows = windows[random.randint(len(windows), size=batch)]
        yield nm.tensor(rows, dtype=nm.int64, names=["batch", "seq"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", type=Path, default=Path(__file__))
    parser.add_argument("--steps", type=int, default=50)
    parser.add_argument("--shard", choices=list(SIZES), default="batch")
    parser.add_argument("--save", type=Path, help="the file for the state at the end")
    parser.add_argument("--resume", type=Path, help="such a file, to go on from")
    options = parser.parse_args()
    state = start(make_weights(SIZES, LAYERS))
    try:
        data = options.text.read_bytes()
        if options.resume:
            state = nm.load_tensors(options.resume, like=state)
    except (OSError, nm.Error) as error:
        parser.error(str(error))
    if options.save and not options.save.parent.is_dir():
        parser.error(f"there is no folder for {options.save}")
    if len(data) <= SIZES["seq"] or options.steps < 1:
        parser.error(f"training needs a step, and over {SIZES['seq']} bytes of text")

    step = nm.jit(take_step, shard=options.shard)
    batches = cut_batches(data, SIZES["batch"], SIZES["seq"])
    batches = itertools.islice(batches, int(state.steps.item()), None)
    with tqdm(range(options.steps), unit="step", disable=nm.get_rank() > 0) as bar:
        for _ in bar:
            state, loss = step(state, next(batches))
            bar.set_postfix(loss=f"{loss.item():.3f}")
    if nm.get_rank() == 0:
        held = sum(int(nm.local_part(x).numel()) for x in state.weights.values())
        total = sum(int(x.numel()) for x in state.weights.values())
        print(f"loss {loss.item():.4f}; rank 0 holds {held} of {total} weights")
    if options.save:
        try:
            save(state, options.save)
        except OSError as error:
            parser.error(str(error))


if __name__ == "__main__":
    main()
