# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Sorts and order statistics against Python's stable sort."""

import collections

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)


def ranked(row):
    return sorted(
        range(len(row)), key=lambda i: (row[i] != row[i], np.fmin(row[i], np.inf))
    )


def median(row):
    nans = np.flatnonzero(row != row)
    return nans[0] if len(nans) else ranked(row)[(len(row) - 1) // 2]


def nanmedian(row):
    return ranked(row)[max(np.sum(row == row) - 1, 0) // 2]


def mode(row):
    counts = collections.Counter(row[row == row].tolist())
    if not counts:
        return 0
    value = min(counts, key=lambda value: (-counts[value], value))
    return np.flatnonzero(row == value)[-1]


def expect(program, name, operands, clauses, axes, find, with_indices=True):
    """`find` gives the index that the op picks from a row."""
    a = operands[0].array
    moved = np.moveaxis(a, axes, range(-len(axes), 0))
    kept = moved.shape[: a.ndim - len(axes)]
    rows = moved.reshape(-1, np.prod(moved.shape[len(kept) :], dtype=int))
    indices = np.array([find(row) for row in rows], np.int64)
    results = [rows[np.arange(len(rows)), indices], indices][: 1 + with_indices]
    if "keepdim" in clauses:
        kept = [1 if dim in axes else size for dim, size in enumerate(a.shape)]
    program.expect(name, operands, clauses, *(r.reshape(kept) for r in results))


def check(a, dynamic, clauses, axes, ops, k=1, with_indices=True):
    program = Program(dynamic)
    x = program.argument(a, "NCW"[: a.ndim])
    for op in ops:
        expect(program, op.__name__, [x], clauses, axes, op, with_indices)
    operands, given = ([x, program.index(k)], "?") if dynamic else ([x], k)
    clauses = f"k {given} {clauses}"
    expect(program, "kthvalue", operands, clauses, axes, lambda row: ranked(row)[k - 1])
    program.check(ulps=0)


ALL = [median, nanmedian, mode]

# Few values make ties. A row of 75 takes several chunks, and its last runs are short.
special = rng.choice([-np.inf, -1, -0.0, 0, 2, np.inf], (75, 5)).astype(np.float32)
special[[9, 40, 74], 1] = np.nan
special[:, 2] = np.nan
special[3:, 3] = np.nan
check(special, True, "over [N]", (0,), ALL, k=74)
check(rng.normal(size=(2, 3, 4)), False, "over [W, N] keepdim", (0, 2), [median], k=8)
check(rng.integers(0, 256, (7, 143), np.uint8), True, "", (0, 1), [mode], 700, False)
check(rng.integers(-9, 9, 20), False, "", (0,), [median], k=3)
check(rng.integers(0, 2, (1, 32)).astype(bool), False, "over [C]", (1,), [mode], k=17)
check(np.ones((3, 1), np.float16), False, "over [C]", (1,), [nanmedian, mode])
check(np.ones((0, 3), np.int16), True, "over [C]", (1,), [mode])
check(np.ones((2, 1), np.int8), False, "over []", (), [median])
check(np.array(2.5), True, "over [0]", (), ALL)


def check_sorts(a, dynamic, dim, k):
    program = Program(dynamic)
    x = program.argument(a, "NCW"[: a.ndim])
    # Equal elements share a rank, as do all NaNs.
    ranks = np.unique(a, return_inverse=True)[1].reshape(a.shape or 1)
    operands, given = ([x, program.index(k)], "?") if dynamic else ([x], k)
    for keys, sort, topk in [(ranks, "", "least"), (-ranks, "descending", "")]:
        order = np.argsort(keys, dim, kind="stable")
        both = np.take_along_axis(a.reshape(order.shape), order, dim), order
        if dynamic or sort:
            results = [r.reshape(a.shape) for r in both]
            program.expect("sort", [x], f"over [{dim}] {sort}", *results[: 1 + dynamic])
        results = [r.take(range(k) if a.ndim else 0, dim) for r in both]
        program.expect("topk", operands, f"k {given} over [{dim}] {topk}", *results)
    program.check(ulps=0)


check_sorts(special, True, 0, k=40)
check_sorts(rng.integers(0, 256, (2, 1, 70), np.uint8), False, 2, k=1)
check_sorts(rng.integers(0, 2, 9).astype(bool), True, 0, k=0)
check_sorts(np.array(2.5), False, 0, k=1)

# Only the call knows that it takes nothing from an empty dimension.
nothing, program = np.ones((0, 3), np.float32), Program(False)
operands = [program.argument(nothing, "NC"), program.index(0)]
program.expect("topk", operands, "k ? over [N]", nothing)
program.check(ulps=0)
