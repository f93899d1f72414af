#!/usr/bin/env python3
"""The time and memory that compiling takes for each traced op, at two sizes.

Each figure comes from a fresh process without a cache. Time is the process's own, of
the first call less that of the second. Memory is the rise in peak resident bytes.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import named_mlir as nm
import named_mlir.nn.functional as F
from named_mlir import Tensor

sys.path.insert(0, str(Path(__file__).parents[1]))
from environment import ROOT, read_status

sys.path.append(str(ROOT / "examples"))

#: A function, its arguments, and the settings of `jit`.
Program = tuple[Callable[..., Any], list[Any], dict[str, Any]]
#: By name, what makes a program of a given length, and the shorter length.
CASES: dict[str, tuple[Callable[[int], Program], int]] = {}


def case(length: int) -> Callable[[Callable[[int], Program]], None]:
    return lambda make: CASES.update({make.__name__: (make, length)})


def ones(**sizes: int) -> Tensor:
    return nm.ones(*sizes.values(), names=list(sizes))


@case(75)
def stencil(length: int) -> Program:
    def diffuse(u: Tensor) -> Tensor:
        for _ in range(length):
            padded = F.pad(u, (1, 1))
            u = u + 0.1 * (padded[2:] - 2 * u + padded[:-2])
        return u

    return diffuse, [ones(x=50)], {"dynamic": "x"}


@case(40)
def cat(length: int) -> Program:
    def loss(parts: list[Tensor]) -> Tensor:
        return nm.cat([part + 1 for part in parts], "row").sin().sum()

    parts = [ones(row=2, column=32) for _ in range(length)]
    return nm.grad(loss), [parts], {"dynamic": "row"}


@case(150)
def optimiser(length: int) -> Program:
    def update(weight: Tensor, mean: Tensor, power: Tensor, g: Tensor) -> Any:
        mean, power = mean.lerp(g, 0.1), power.lerp(g * g, 0.001)
        return weight - 0.01 * mean / (power.sqrt() + 1e-8), mean, power

    states = [[ones(row=8 + n % 4, column=32)] * 4 for n in range(length)]
    return lambda states: [update(*state) for state in states], [states], {}


def recur(weight: Tensor, inputs: Tensor) -> Tensor:
    states = [inputs.select("time", 0)]
    for x in inputs.unbind("time"):
        states.append((states[-1].contract(weight, {"unit": "last"}) + x).tanh())
    return nm.stack(states)


@case(100)
def rnn(length: int) -> Program:
    return recur, [ones(unit=32, last=32), ones(time=length, batch=16, unit=32)], {}


@case(50)
def rnn_gradient(length: int) -> Program:
    _, arguments, _ = CASES["rnn"][0](length)
    gradient = nm.grad(lambda both: recur(*both).sum())
    return gradient, [arguments], {}


@case(64)
def lstm_gradient(length: int) -> Program:
    def loss(weights: list[Tensor], inputs: Tensor) -> Tensor:
        h = c = nm.zeros(inputs.size("batch"), 32, names=["batch", "unit"])
        for x in inputs.unbind("time"):
            gates = x.contract(weights[0], "input") + weights[2]
            gates = gates + h.contract(weights[1], {"unit": "last"})
            enter, keep, new, leave = gates.unbind("gate")
            c = keep.sigmoid() * c + enter.sigmoid() * new.tanh()
            h = leave.sigmoid() * c.tanh()
        return h.sum()

    gate = {"gate": 4, "unit": 32}
    weights = [ones(**gate, input=8), ones(**gate, last=32), ones(**gate)]
    inputs = ones(time=length, batch=4, input=8)
    return nm.grad(loss), [weights, inputs], {"dynamic": "batch"}


@case(12)
def gpt2(length: int) -> Program:
    from gpt2 import GPT2, Affine, Block, step

    heads, embed, hidden = {"head": 2, "depth": 16}, {"embed": 32}, {"hidden": 64}
    norm = Affine(ones(**embed), ones(**embed))
    block = Block(
        norm,
        Affine(ones(**embed, part=3, **heads), ones(part=3, **heads)),
        Affine(ones(**heads, **embed), ones(**embed)),
        norm,
        Affine(ones(**embed, **hidden), ones(**hidden)),
        Affine(ones(**hidden, **embed), ones(**embed)),
    )
    tables = ones(vocab=50, **embed), ones(position=20, **embed)
    arguments = [
        GPT2(*tables, [block] * length, norm),
        ones(batch=1, seq=3).long(),
        [ones(key=5, part=2, batch=1, **heads) for _ in range(length)],
    ]
    return step, arguments, {"dynamic": ["batch", "seq", "key"]}


@case(4)
def training(length: int) -> Program:
    from train import make_weights, start, take_step

    sizes = {"seq": 16, "embed": 32, "head": 2, "depth": 16, "hidden": 64}
    arguments = [start(make_weights(sizes, length)), ones(batch=2, seq=17).long()]
    return take_step, arguments, {"shard": "batch"}


@case(500)
def chain(length: int) -> Program:
    def iterate(x: Tensor) -> Tensor:
        for _ in range(length):
            x = 3.5 * x * (1 - x)
        return x

    return iterate, [ones(x=50) / 3], {"dynamic": "x"}


@case(100)
def batched(length: int) -> Program:
    def layers(x: Tensor, weights: list[Tensor]) -> Tensor:
        for weight in weights:
            x = (x * weight).softmax("unit")
        return x

    arguments = [ones(batch=4, unit=32), [ones(unit=32)] * length]
    return nm.vmap(layers, "batch"), arguments, {"dynamic": ["batch", "unit"]}


@case(20)
def sorts(length: int) -> Program:
    def repeat(x: Tensor) -> Tensor:
        for _ in range(length):
            x = x.cumsum("unit").sort("unit").values.softmax("unit")
        return x

    return repeat, [ones(row=2, unit=32)], {}


@case(50)
def calls(length: int) -> Program:
    callee = nm.compile(nm.jit(lambda x: x.softmax("unit")).mlir(ones(unit=32)))

    def loss(x: Tensor) -> Tensor:
        for _ in range(length):
            x = callee(x) + x
        return x.sum()

    return nm.grad(loss), [ones(unit=32)], {}


def probe(name: str, length: int, target: str) -> dict[str, float]:
    nm.jit(nm.tanh, target=target)(ones(x=4))
    function, arguments, settings = CASES[name][0](length)
    compiled = nm.jit(function, target=target, **settings)
    before, times = read_status("VmRSS"), [time.process_time()]
    for _ in range(2):
        compiled(*arguments)
        times.append(time.process_time())
    return {
        "seconds": 2 * times[1] - times[0] - times[2],
        "bytes": read_status("VmHWM") - before,
        "ops": compiled.mlir(*arguments).count(" = named."),
    }


def measure(name: str, length: int, target: str) -> dict[str, float]:
    command = [sys.executable, __file__, name, f"--probe={length}", "--target", target]
    output = subprocess.check_output(
        command, env=os.environ | {"NAMED_CACHE_SIZE": "0"}
    )
    result: dict[str, float] = json.loads(output)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--times", type=int, default=10, help="the longer length")
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--probe", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)!r}")
    if options.probe:
        print(json.dumps(probe(options.cases[0], options.probe, options.target)))
        return
    print("| Program | Length | Ops | s | MiB | ms an op | KiB an op |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    for name in options.cases or CASES:
        lengths = CASES[name][1], CASES[name][1] * options.times
        runs = [measure(name, length, options.target) for length in lengths]
        columns = [
            [f"{length:,}" for length in lengths],
            [f"{run['ops']:,}" for run in runs],
            [f"{run['seconds']:.1f}" for run in runs],
            [f"{run['bytes'] / 2**20:.0f}" for run in runs],
            [f"{run['seconds'] * 1e3 / run['ops']:.2f}" for run in runs],
            [f"{run['bytes'] / 2**10 / run['ops']:.0f}" for run in runs],
        ]
        cells = [name, *[" → ".join(column) for column in columns]]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
