"""Times `named-opt --named-verify` against stock `mlir-opt` on as many arith ops.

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
    root = Path(__file__).resolve().parent.parent
    parser.add_argument("--named-opt", default=str(root / "build/bin/named-opt"))
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--ops", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    writers: list[Writer] = [chain, written_chain, functions, calls]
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
