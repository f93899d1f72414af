# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Reducing scatters, masked scatters, bags of rows and `nonzero` against NumPy."""

import itertools

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)
UFUNCS = {"sum": np.add, "prod": np.multiply, "amax": np.maximum, "amin": np.minimum}


def draw(dtype, *shape):
    """With ties and zeros; as bytes, some have the top bit set."""
    return rng.choice([-2, -1, 0, 1, 1, 2], shape).astype(dtype)


def combine(values, by):
    if by != "mean":
        return UFUNCS[by].reduce(values, dtype=values.dtype)
    total = values.sum(dtype=values.dtype)
    return (total / len(values)) if total.dtype.kind == "f" else total // len(values)


def scatter_reduce(program, x, source, by, excludes):
    """Along the first of two dimensions. No index points to the last row."""
    index = rng.integers(0, len(x) - 1, source.shape)
    expected = x.copy()
    for row, column in np.ndindex(x.shape):
        values = source[index[:, column] == row, column]
        if not excludes or not len(values):
            values = np.append(x[row, column], values)
        expected[row, column] = combine(values, by)
    operands = [program.argument(x, "KC"), *map(program.argument, [index, source])]
    clauses = f'over [K] reduce "{by}"' + " exclude_self" * excludes
    program.expect("scatter_reduce", operands, clauses, expected)


for count, dtype in enumerate([np.float32, np.float16, np.int32, np.uint8, bool]):
    program = Program(dynamic=count % 2 == 0)
    for turn, by in enumerate([*UFUNCS, "mean"][: 4 if dtype is bool else 5]):
        x, source = draw(dtype, 4, 3), draw(dtype, 7, 3)
        if dtype is np.float32:
            x[0, 0] = source[1, 1] = np.nan
        scatter_reduce(program, x, source, by, excludes=(count + turn) % 2)
    program.check(ulps=1)

# A long line is combined in parts, and an empty one changes nothing.
program = Program(dynamic=True)
for by, length in [("amin", 1100), ("mean", 1100), ("prod", 0)]:
    x, source = rng.normal(size=(3, 1)), rng.normal(size=(length, 1))
    scatter_reduce(program, x, source, by, excludes=True)
program.check(absolute=16)


def masked_scatter(program, x, mask, source):
    expected, chosen = (a.copy() for a in np.broadcast_arrays(x, mask))
    expected[chosen] = source.ravel()[: chosen.sum()]
    operands = list(map(program.argument, [x, mask, source]))
    program.expect("masked_scatter", operands, "", expected)


for dynamic in [False, True]:
    program = Program(dynamic)
    mask = np.array([False, True, False, True])
    masked_scatter(program, draw("f", 3, 4), mask, rng.random((2, 3), "f"))
    masked_scatter(program, draw("B", 3), mask[:, None], np.arange(40, dtype="B"))
    masked_scatter(program, draw(bool, 2), np.zeros(2, bool), np.zeros(0, bool))
    masked_scatter(program, np.float16(1), np.True_, np.float16(2))
    special = np.array([0, -0.0, np.nan, np.inf])
    for x in [draw("b", 3, 1, 5), special, mask, np.int64(3), np.zeros((2, 0))]:
        argument, rows = program.argument(x), np.argwhere(x)
        program.expect("nonzero", [argument], "", rows, dynamic=[dynamic, False])
    program.check(ulps=0)


def embedding_bag(program, dtype, mode, padding, ends):
    table, scales = draw(dtype, 5, 3), draw(dtype, 9)
    indices, bounds = np.array([3, 0, 4, 4, 4, 1, 1, 2, 4]), [0, 3, 3, 5, 9]
    rows = table[indices].astype(float) * (scales[:, None] if mode == "sum" else 1)
    expected = np.zeros((4, 3), dtype)
    for bag, (start, stop) in enumerate(itertools.pairwise(bounds)):
        kept = [i for i in range(start, stop) if not padding or indices[i] != 4]
        if kept:
            expected[bag] = getattr(np, mode)(rows[kept], 0)
    operands = [table, indices, bounds[: 4 + ends], *[scales] * (mode == "sum")]
    clauses = f'mode "{mode}" {padding}' + " include_last_offset" * ends
    program.expect(
        "embedding_bag", list(map(program.argument, operands)), clauses, expected
    )


for dtype, dynamic in [(np.float32, False), (np.float16, True)]:
    program = Program(dynamic)
    embedding_bag(program, dtype, "sum", "padding_idx 4" * dynamic, ends=not dynamic)
    embedding_bag(program, dtype, "mean", "padding_idx -1", ends=dynamic)
    embedding_bag(program, dtype, "max", "padding_idx 4" * dynamic, ends=dynamic)
    program.check(ulps=1)

# As in PyTorch, only a NaN that comes first is a maximum.
program = Program()
operands = map(program.argument, [[[np.nan], [1.0]], [0, 1, 1, 0], [0, 2]])
program.expect("embedding_bag", list(operands), 'mode "max"', [[np.nan], [1.0]])
program.check()
