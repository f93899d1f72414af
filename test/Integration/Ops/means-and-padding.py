# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Average pooling, a dimension at a time, and padding against NumPy's."""

import math

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)


def average(a, dim, windows):
    """Each window is a start, an end and a divisor."""
    a = np.moveaxis(a.astype(np.float64), dim, 0)
    means = [a[max(start, 0) : end].sum(0) / count for start, end, count in windows]
    return np.moveaxis(np.array(means), 0, dim)


def expect_pool(program, a, dims, window, stride, padding, flags=""):
    result = a
    for dim, taps, step, margin in zip(dims, window, stride, padding, strict=True):
        size = a.shape[dim]
        room = (size + 2 * margin - taps) / step
        count = (math.ceil(room) if "ceil" in flags else int(room)) + 1
        low, high = (0, size) if "inside" in flags else (-margin, size + margin)
        windows = [
            (start, start + taps, min(start + taps, high) - max(start, low))
            for start in range(-margin, size, step)[:count]
        ]
        if "divisor" in flags:
            windows = [
                (start, end, int(flags.split()[-1])) for start, end, _ in windows
            ]
        result = average(result, dim, windows)
    clauses = f"over {dims} window {window} stride {stride} padding {padding} {flags}"
    program.expect("avg_pool", [program.argument(a)], clauses, result.astype(a.dtype))


def expect_adaptive(program, a, dims, sizes):
    result = a
    for dim, count in zip(dims, sizes, strict=True):
        size = a.shape[dim]
        bounds = [
            (i * size // count, -(-(i + 1) * size // count)) for i in range(count)
        ]
        result = average(result, dim, [(i, j, j - i) for i, j in bounds])
    operands = [program.argument(a)]
    if program.dynamic:
        operands += [program.index(size) for size in sizes if size != 1]
        sizes = [size if size == 1 else "?" for size in sizes]
    clauses = f"over {dims} to [{', '.join(map(str, sizes))}]"
    program.expect("adaptive_avg_pool", operands, clauses, result.astype(a.dtype))


def expect_pad(program, a, value, dims, before, after):
    widths, kept = [(0, 0)] * a.ndim, [slice(None)] * a.ndim
    for dim, front, back in zip(dims, before, after, strict=True):
        widths[dim] = max(front, 0), max(back, 0)
        kept[dim] = slice(max(-front, 0), back if back < 0 else None)
    value = a.dtype.type(value)
    operands = [program.argument(a), program.argument(value)]
    if program.dynamic:
        operands += [program.index(amount) for amount in before if amount > 0]
        before = f"[{', '.join('?' if n > 0 else str(n) for n in before)}]"
    result = np.pad(a[*kept], widths, constant_values=value)
    program.expect(
        "pad", operands, f"over {dims} before {before} after {after}", result
    )


def normal(*shape, dtype=np.float32):
    return rng.normal(size=shape).astype(dtype)


for dynamic in (False, True):
    program = Program(dynamic)
    expect_pool(program, normal(2, 7, 19), [1, 2], [2, 3], [2, 1], [0, 1])
    expect_pool(program, normal(8, 6, 3), [1, 0], [3, 4], [2, 3], [1, 1], "ceil")
    expect_pool(program, normal(8, 3), [0], [4], [3], [2], "ceil inside")
    expect_adaptive(program, normal(7, 5, 3), [1, 0], [1, 1])
    # A NaN reaches only its own windows.
    a = normal(2, 7, 3)
    a[0, 3, 0] = np.nan
    expect_adaptive(program, a, [2, 1], [5, 3])
    expect_pad(program, normal(3, 4, 5), -np.inf, [2, 0], [2, -1], [-3, 2])
    expect_pad(program, normal(2, 0), 7, [1], [1], [2])
    expect_pad(program, normal(2, 3), 7, [1], [-3], [2])
    program.check(absolute=4)

program = Program()
expect_pool(program, normal(5, dtype=np.float16), [0], [3], [1], [1], "divisor -2")
expect_pool(program, normal(1, 3, dtype=np.float64), [1], [3], [3], [1], "inside")
expect_adaptive(program, normal(1, 6, 4, dtype=np.float16), [1, 2], [4, 1])
expect_pad(program, np.eye(2, dtype=np.uint8), 200, [0], [1], [0])
expect_pad(program, np.eye(1, dtype=bool), False, [0, 1], [0, 1], [0, 1])
program.check(absolute=4)
