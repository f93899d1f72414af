#!/usr/bin/env python3
"""The time to write one row of a cache, with 16 rows and with 65,536.

Exits with 1 if the long cache takes over 1.5 times as long in any of our ways.
"""

import argparse
import functools
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import named_mlir as nm

sys.path.insert(0, str(Path(__file__).parents[1]))
from timing import Contestant, get_ratio, time_rounds

BUILD = Path(os.environ.get("NAMED_BUILD_DIR", Path(__file__).parents[2] / "build"))
SHORT, LONG, WIDTH = 16, 65_536, 256
POSITION, MAX_RATIO = 9, 1.5


def write(cache: Any, row: Any, position: Any) -> None:
    cache[position] = row


def make_ours(rows: int, folder: Path) -> dict[str, tuple[Any, ...]]:
    """Each way's function and arguments."""

    def make_arguments() -> tuple[nm.Tensor, ...]:
        return nm.zeros(rows, WIDTH), nm.ones(WIDTH), nm.tensor([POSITION])

    text = nm.jit(write).mlir(*make_arguments())
    source, library = folder / f"write{rows}.mlir", folder / f"write{rows}.so"
    source.write_text(text)
    subprocess.run([BUILD / "bin/named-compile", source, "-o", library], check=True)
    functions = {
        "nm.jit": nm.jit(write),
        "nm.compile": nm.compile(text),
        "named-compile, nm.load": nm.load(library),
        "eager": write,
    }
    return {name: (x, *make_arguments()) for name, x in functions.items()}


def make_pytorch(rows: int) -> dict[str, tuple[Any, ...]]:
    import torch

    functions = {
        "torch.compile": torch.compile(write, backend=nm.torch_backend, dynamic=False),
        "PyTorch eager": write,
    }
    return {
        name: (x, torch.zeros(rows, WIDTH), torch.ones(WIDTH), torch.tensor([POSITION]))
        for name, x in functions.items()
    }


def check(function: Callable[..., None], cache: Any, *others: Any) -> Contestant:
    function(cache, *others)
    if not cache[POSITION].sum().item() == cache.sum().item() == WIDTH:
        raise RuntimeError(f"{function} has not written the row")
    return Contestant(functools.partial(function, cache, *others))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    contestants: dict[str, Contestant] = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows in SHORT, LONG:
            ways = make_ours(rows, Path(folder))
            if importlib.util.find_spec("torch"):
                ways |= make_pytorch(rows)
            contestants |= {f"{name} {rows}": check(*x) for name, x in ways.items()}
    samples = time_rounds(contestants, options.rounds)

    print(f"| A row of {WIDTH} f32, µs | {SHORT} rows | {LONG:,} rows | Ratio |")
    print("| --- | --: | --: | --: |")
    is_missed = False
    for name in ways:
        short, long = (samples[f"{name} {rows}"].seconds for rows in (SHORT, LONG))
        times = " | ".join(f"{1e6 * statistics.median(x):.1f}" for x in (short, long))
        ratio = get_ratio(long, short)
        print(f"| {name} | {times} | {ratio:.2f} |")
        is_missed |= ratio > MAX_RATIO and name != "PyTorch eager"
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
