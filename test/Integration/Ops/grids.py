# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Sampling at a grid, and folding windows, against loops in NumPy."""

import itertools
import math

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)


def move_inside(place, size, padding, aligned):
    low, high = (0, size - 1) if aligned else (-0.5, size - 0.5)
    while padding == "reflect" and low < high and not low <= place <= high:
        place = 2 * (low if place < low else high) - place
    return place if padding == "zeros" else min(max(place, 0), size - 1)


def get_weights(coordinate, size, mode, padding, aligned):
    """Of each point of one dimension."""
    share = (coordinate + 1) / 2
    place = share * (size - 1) if aligned else share * size - 0.5
    if mode != "cubic":
        place = move_inside(place, size, padding, aligned)
        if mode == "nearest":
            return np.arange(size) == round(place)
        return np.maximum(1 - abs(np.arange(size) - place), 0)
    below = math.floor(place)
    spline = [[-3, 6, -3, 0], [5, -9, 0, 4], [-5, 6, 3, 0], [3, -3, 0, 0]]
    return sum(
        np.polyval(row, place - below)
        / 4
        * (np.arange(size) == move_inside(below + tap, size, padding, aligned))
        for tap, row in enumerate(spline, -1)
    )


def grid_sample(program, dtype, sizes, mode, padding, aligned):
    """The channels come last. Eighths fall on points, edges and ties."""
    count = len(sizes)
    x = rng.normal(size=(2, *sizes, 3)).astype(dtype)
    grid = (rng.integers(-28, 29, (2, *[4, 3, 2][:count], count)) / 8).astype(dtype)
    grid[0] /= 4
    expected = np.zeros((*grid.shape[:-1], 3), dtype)
    for point in np.ndindex(grid.shape[:-1]):
        y = x[point[0]].astype(float)
        for coordinate in grid[point][::-1].tolist():
            weights = get_weights(coordinate, len(y), mode, padding, aligned)
            y = np.tensordot(weights, y, 1)
        expected[point] = y
    names = "DHW"[-count:]
    program.expect(
        "grid_sample",
        [program.argument(x, f"N{names}C"), program.argument(grid)],
        f'over [{", ".join(names)}] channel [C] mode "{mode}" padding "{padding}"'
        + " align_corners" * aligned,
        expected,
    )


for dynamic in [False, True]:
    program = Program(dynamic)
    kinds = itertools.product(
        ["nearest", "linear", "cubic"], ["zeros", "border", "reflect"]
    )
    for turn, kind in enumerate(kinds):
        grid_sample(program, np.float32, (4, 5), *kind, (turn + dynamic) % 2)
    program.check(absolute=32)

program = Program()
grid_sample(program, np.float16, (3, 1, 4), "linear", "reflect", True)
grid_sample(program, np.float64, (2, 3, 4), "cubic", "zeros", False)
x, far = np.array([[1.0, 2.0]]), np.array([[[-1e30, 0], [np.inf, 0], [np.nan, 0]]])
for kind, expected in [("zeros", [[0.0, 0, 0]]), ("border", [[1.0, 2, 1]])]:
    clauses = f'over [0, 1] channel [] mode "nearest" padding "{kind}"'
    operands = [program.argument(x), program.argument(far)]
    program.expect("grid_sample", operands, clauses, expected)
program.check(ulps=1, absolute=8)


def fold(program, dtype, lead, sizes, window, stride, padding, dilation):
    reach = (np.array(window) - 1) * dilation + 1
    padded = np.add(sizes, padding) + padding
    counts = (padded - reach) // stride + 1
    x = rng.integers(0, 2 if dtype is bool else 9, (*lead, *window, *counts))
    full = np.zeros((*lead, *padded))
    for tap, start in itertools.product(np.ndindex(*window), np.ndindex(*counts)):
        place = np.multiply(start, stride) + np.multiply(tap, dilation)
        full[(..., *place)] += x[(..., *tap, *start)]
    inside = [slice(p, p + size) for p, size in zip(padding, sizes, strict=True)]
    shape = *lead[:-1], lead[-1] * math.prod(window), counts.prod()
    operands, sizes = [program.argument(x.reshape(shape).astype(dtype))], list(sizes)
    if program.dynamic:
        operands.append(program.index(sizes[0]))
        sizes[0] = "?"
    program.expect(
        "fold",
        operands,
        f"to [{', '.join(map(str, sizes))}] window {window} stride {stride} "
        f"padding {padding} dilation {dilation}",
        full[(..., *inside)].astype(dtype),
    )


for dynamic in [False, True]:
    program = Program(dynamic)
    fold(program, np.float32, (2, 3), [5, 6], [3, 2], [2, 3], [2, 1], [1, 3])
    fold(program, np.float16, (2,), [7], [3], [1], [0], [1])
    fold(program, np.int32, (0, 1), [3, 2, 2], [2, 2, 1], *[[1] * 3] * 3)
    fold(program, bool, (1,), [4, 4], [2, 2], [1, 5], [0, 0], [1, 1])
    program.check(ulps=0)
