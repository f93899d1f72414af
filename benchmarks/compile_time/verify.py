"""Times `named-opt --named-verify` against stock `mlir-opt` on as many upstream ops.

Both read, verify and print the whole file. Runs alternate, and each figure is the
median of them. Times are user time, which other work on the machine disturbs least.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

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
    x, w = given(square, "N, C", named), given(square, "C, *", named)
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


def given(type: str, names: str, named: bool) -> str:
    return type + f" {{named.dims = #named.dims<{names}>}}" * named


def tensor(*sizes: int | str) -> str:
    return "tensor<" + "".join(f"{size}x" for size in sizes) + "f32>"


class Value(NamedTuple):
    name: str
    type: str


class StableHLO:
    """Writes ops in generic form, as JAX exports them."""

    def __init__(self) -> None:
        self.count = 0
        self.lines: list[str] = []

    def op(
        self, op: str, operands: list[Value], type: str = "", attributes: str = ""
    ) -> Value:
        self.count += 1
        result = Value(f"%{self.count}", type or operands[0].type)
        names = ", ".join(operand.name for operand in operands)
        types = ", ".join(operand.type for operand in operands)
        self.lines.append(
            f'  {result.name} = "stablehlo.{op}"({names}) {attributes} '
            f": ({types}) -> {result.type}"
        )
        return result

    def listing(self, op: str, x: list[Value], type: str, **lists: str) -> Value:
        entries = ", ".join(f"{key} = array<i64: {of}>" for key, of in lists.items())
        return self.op(op, x, type, f"<{{{entries}}}>")

    def dot(self, x: Value, y: Value, type: str, summed: str, batch: str = "") -> Value:
        numbers = [f"{side}_batching_dimensions = [{batch}]" for side in SIDES if batch]
        for side, dim in zip(SIDES, summed.split(), strict=True):
            numbers.append(f"{side}_contracting_dimensions = [{dim}]")
        entry = f"dot_dimension_numbers = #stablehlo.dot<{', '.join(numbers)}>"
        return self.op("dot_general", [x, y], type, f"<{{{entry}}}>")

    def layer(self, x: Value) -> Value:
        """Attention with four heads, and a feed-forward block."""
        rows, split = tensor(64, 32), tensor(8, 8, 4, 8)
        heads, scores = tensor(8, 4, 8, 8), tensor(8, 4, 8, 8)

        def project(x: Value, type: str) -> Value:
            product = self.dot(self.op("reshape", [x], rows), WEIGHT, rows, "1 0")
            return self.op("reshape", [product], type)

        q, k, v = (
            self.listing("transpose", [project(x, split)], heads, permutation=SWAP)
            for _ in range(3)
        )
        p = self.op("exponential", [self.dot(q, k, scores, "3 3", "0, 1")])
        total = self.op("reduce", [p, ZERO], tensor(8, 4, 8), SUM)
        self.count += 2
        total = self.listing(
            "broadcast_in_dim", [total], scores, broadcast_dimensions="0, 1, 2"
        )
        y = self.dot(self.op("divide", [p, total]), v, heads, "3 2", "0, 1")
        y = self.listing("transpose", [y], split, permutation=SWAP)
        x = self.op("add", [x, project(y, x.type)])
        hidden = self.op("tanh", [project(x, x.type)])
        return self.op("add", [x, project(hidden, x.type)])

    def take(self) -> list[str]:
        lines, self.lines = self.lines, []
        return lines


SIDES, SWAP = ("lhs", "rhs"), "0, 2, 1, 3"
SCALAR = tensor()
INPUT, WEIGHT = Value("%x", tensor(8, 8, 32)), Value("%w", tensor(32, 32))
ZERO = Value("%zero", SCALAR)
SUM = f"""<{{dimensions = array<i64: 3>}}> ({{
  ^bb0(%a: {SCALAR}, %b: {SCALAR}):
    %sum = "stablehlo.add"(%a, %b) : ({SCALAR}, {SCALAR}) -> {SCALAR}
    "stablehlo.return"(%sum) : ({SCALAR}) -> ()
  }})"""


def repeat(
    title: str, ops: int, named: bool, step: Callable[[StableHLO, Value], Value]
) -> Iterator[str]:
    """A function that takes `step` until it has that many ops."""
    yield (
        f"func.func {title}(%x: {given(INPUT.type, 'N, T, C', named)}, "
        f"%w: {WEIGHT.type}, %zero: {SCALAR}) -> {INPUT.type} {{"
    )
    writer, x = StableHLO(), INPUT
    while writer.count < ops:
        x = step(writer, x)
        yield from writer.take()
    yield f"  return {x.name} : {x.type}\n}}"


def call(callee: str, writer: StableHLO, x: Value) -> Value:
    writer.count += 1
    writer.lines.append(
        f"  %{writer.count} = call @{callee}({x.name}, %w, %zero) "
        f": ({x.type}, {WEIGHT.type}, {SCALAR}) -> {x.type}"
    )
    return Value(f"%{writer.count}", x.type)


def transformer(ops: int, named: bool) -> Iterator[str]:
    """Only the data has names, and all layers share a weight."""
    return repeat("@main", ops, named, StableHLO.layer)


def layer_calls(ops: int, named: bool) -> Iterator[str]:
    """Every op is a call of one function of three layers."""
    yield from repeat("private @layers", 100, False, StableHLO.layer)
    yield from repeat("@main", ops, named, partial(call, "layers"))


def call_tree(ops: int, named: bool) -> Iterator[str]:
    """Each function calls the next twice, and the last is a layer."""
    depth = ops // 3
    yield from repeat(f"private @f{depth}", 1, False, StableHLO.layer)
    for level in range(depth):
        title = f"private @f{level}" if level else "@main"
        yield from repeat(title, 2, named and not level, partial(call, f"f{level + 1}"))


def reshapes(ops: int, named: bool) -> Iterator[str]:
    """Merges and splits at ever other places, and slices and pads the parts."""
    choose = random.Random(0).choice

    def step(writer: StableHLO, x: Value) -> Value:
        for _ in range(3):
            rows, parts = choose([2, 4, 8, 16, 32]), choose([2, 4, 8])
            x = writer.op("reshape", [x], tensor(8, rows, 256 // rows))
            x = writer.op("reshape", [x], tensor(64, parts, 32 // parts))
        x = writer.op("reshape", [x], INPUT.type)
        x = writer.listing(
            "slice",
            [x],
            tensor(8, 8, 16),
            start_indices="0, 0, 0",
            limit_indices="8, 8, 16",
            strides="1, 1, 1",
        )
        return writer.listing(
            "pad",
            [x, ZERO],
            INPUT.type,
            edge_padding_low="0, 0, 16",
            edge_padding_high="0, 0, 0",
            interior_padding="0, 0, 0",
        )

    return repeat("@main", ops, named, step)


def dynamic_reshapes(ops: int, named: bool) -> Iterator[str]:
    """Merges and splits by sizes that are read from the last value, and slices."""
    whole, rows, heads = tensor("?", "?", 32), tensor("?", 32), tensor("?", "?", 4, 8)
    yield f"func.func @main(%x0: {given(whole, 'N, T, C', named)}) -> {whole} {{"
    yield "  %c0 = arith.constant 0 : index\n  %c1 = arith.constant 1 : index"
    for i in range(ops // 7):
        yield f"""  %n{i} = tensor.dim %x{i}, %c0 : {whole}
  %t{i} = tensor.dim %x{i}, %c1 : {whole}
  %a{i} = tensor.collapse_shape %x{i} [[0, 1], [2]] : {whole} into {rows}
  %b{i} = tensor.expand_shape %a{i} [[0, 1], [2, 3]]
      output_shape [%n{i}, %t{i}, 4, 8] : {rows} into {heads}
  %u{i} = arith.subi %t{i}, %c1 : index
  %s{i} = tensor.extract_slice %b{i}[0, 1, 0, 0] [%n{i}, %u{i}, 4, 8] [1, 1, 1, 1]
      : {heads} to {heads}
  %x{i + 1} = tensor.collapse_shape %s{i} [[0], [1], [2, 3]] : {heads} into {whole}"""
    yield f"  return %x{ops // 7} : {whole}\n}}"


def all_wrong(ops: int, named: bool) -> Iterator[str]:
    """Every sum is of a tensor and its transpose."""

    def step(writer: StableHLO, x: Value) -> Value:
        swapped = writer.listing("transpose", [INPUT], x.type, permutation="1, 0, 2")
        return writer.op("add", [INPUT, swapped])

    return repeat("@main", ops, named, step)


def measure(command: list[str], status: int) -> tuple[float, float]:
    """Seconds of user time and peak MiB."""
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, ended, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ended) != status:
        sys.exit(f"error: {' '.join(command)} did not end with status {status}")
    return usage.ru_utime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    root = Path(__file__).resolve().parents[2]
    parser.add_argument("--named-opt", default=str(root / "build/bin/named-opt"))
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--ops", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--options", default="", help="as in independent=N")
    writers: list[Writer] = [chain, written_chain, functions, calls, linalg]
    writers += [transformer, layer_calls, call_tree]
    writers += [reshapes, dynamic_reshapes, all_wrong]
    every = [write.__name__ for write in writers]
    parser.add_argument("--programs", nargs="+", choices=every, default=every)
    options = parser.parse_args()
    writers = [write for write in writers if write.__name__ in options.programs]

    print("| program | ops | ours, s | stock, s | ratio | ours, MiB | stock, MiB |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as folder:
        ours, stock = Path(folder, "named.mlir"), Path(folder, "arith.mlir")
        generic = "--allow-unregistered-dialect"
        commands = [
            [
                options.named_opt,
                generic,
                f"--named-verify={options.options}",
                str(ours),
            ],
            [options.mlir_opt, generic, str(stock)],
        ]
        for write in writers:
            for ops in options.ops:
                for path in (ours, stock):
                    with path.open("w") as file:
                        file.writelines(
                            line + "\n" for line in write(ops, path == ours)
                        )
                statuses = [int(write is all_wrong), 0]
                runs = [
                    list(map(measure, commands, statuses)) for _ in range(options.runs)
                ]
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
