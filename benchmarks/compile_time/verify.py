"""Times `named-opt --named-verify` against stock `mlir-opt` on as many upstream ops.

Both read, verify and print the whole file. Runs alternate, and each figure is the
median of them.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

PLAIN = "tensor<8x16xf32>"
NAMED = "tensor<8x16xf32, #named.dims<N, C>>"
OPS = ["add", "mul", "sub", "div"]

Writer = Callable[[int, bool], Iterator[str]]


def binary(index: int, lhs: str, rhs: str, named: bool, type: str) -> str:
    op = OPS[index % len(OPS)]
    if named:
        return f"named.{op} {lhs}, {rhs} : {type}, {type} -> {type}"
    return f"arith.{op}f {lhs}, {rhs} : {type}"


def argument(named: bool, type: str) -> str:
    return type + " {named.dims = #named.dims<N, C>}" * (named and type == PLAIN)


def function(name: str, ops: int, named: bool, type: str) -> Iterator[str]:
    yield f"func.func @{name}(%0: {argument(named, type)}) -> {type} {{"
    for index in range(ops):
        yield f"  %{index + 1} = {binary(index, f'%{index}', '%0', named, type)}"
    yield f"  return %{ops} : {type}\n}}"


def chain(ops: int, named: bool) -> Iterator[str]:
    """One function, whose argument alone has names."""
    return function("main", ops, named, PLAIN)


def written_chain(ops: int, named: bool) -> Iterator[str]:
    """One function, with names in every type."""
    return function("main", ops, named, NAMED if named else PLAIN)


def functions(ops: int, named: bool) -> Iterator[str]:
    for index in range(ops // 100):
        yield from function(f"f{index}", 100, named, PLAIN)


def calls(ops: int, named: bool) -> Iterator[str]:
    """Each function has an op, and a call of the next."""
    depth = ops // 2
    for level in range(depth):
        taken = argument(named and level == 0, PLAIN)
        yield f"func.func @f{level}(%0: {taken}) -> {PLAIN} {{"
        yield f"  %1 = {binary(level, '%0', '%0', named, PLAIN)}"
        yield f"  %2 = call @f{level + 1}(%1) : ({PLAIN}) -> {PLAIN}"
        yield f"  return %2 : {PLAIN}\n}}"
    yield from function(f"f{depth}", 0, False, PLAIN)


def linalg(ops: int, named: bool) -> Iterator[str]:
    """The same linalg ops for both tools; ours has names on the arguments."""
    square = "tensor<8x8xf32>"
    x, w = (
        square + f" {{named.dims = #named.dims<{names}>}}" * named
        for names in ("N, C", "C, *")
    )
    yield f"func.func @main(%0: {x}, %w: {w}, %out: {square}) -> {square} {{"
    maps = "affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>"
    two, out = f"{square}, {square}", f"outs(%out : {square})"
    forms = [
        f"linalg.matmul ins($, %w : {two}) {out} -> {square}",
        f"linalg.add ins($, %0 : {two}) {out} -> {square}",
        f"linalg.transpose ins($ : {square}) {out} permutation = [1, 0]",
        f"linalg.generic {{indexing_maps = [{maps}], "
        f'iterator_types = ["parallel", "parallel"]}} ins($ : {square}) {out} '
        f"{{ ^bb0(%a: f32, %b: f32): linalg.yield %a : f32 }} -> {square}",
    ]
    for index in range(ops):
        yield f"  %{index + 1} = " + forms[index % len(forms)].replace("$", f"%{index}")
    yield f"  return %{ops} : {square}\n}}"


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds and peak MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"error: {' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    root = Path(__file__).resolve().parents[2]
    parser.add_argument("--named-opt", default=str(root / "build/bin/named-opt"))
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--ops", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--runs", type=int, default=3)
    writers: list[Writer] = [chain, written_chain, functions, calls, linalg]
    every = [write.__name__ for write in writers]
    parser.add_argument("--programs", nargs="+", choices=every, default=every)
    options = parser.parse_args()
    writers = [write for write in writers if write.__name__ in options.programs]

    print("| program | ops | ours, s | stock, s | ratio | ours, MiB | stock, MiB |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as folder:
        ours, stock = Path(folder, "named.mlir"), Path(folder, "arith.mlir")
        commands = [
            [options.named_opt, "--named-verify", str(ours)],
            [options.mlir_opt, str(stock)],
        ]
        for write in writers:
            for ops in options.ops:
                for path in (ours, stock):
                    with path.open("w") as file:
                        file.writelines(
                            line + "\n" for line in write(ops, path == ours)
                        )
                runs = [list(map(measure, commands)) for _ in range(options.runs)]
                (time_a, size_a), (time_b, size_b) = (
                    [statistics.median(run[tool][i] for run in runs) for i in (0, 1)]
                    for tool in (0, 1)
                )
                print(
                    f"| {write.__name__.replace('_', ' ')} | {ops:,} | {time_a:.2f} "
                    f"| {time_b:.2f} | {time_a / time_b:.2f} "
                    f"| {size_a:.0f} | {size_b:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
