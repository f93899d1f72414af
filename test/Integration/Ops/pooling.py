# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Pooling against a walk over each window."""

import itertools

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)


def find_windows(size, window, stride, padding, dilation, ceil):
    """The positions inside the dimension of each window."""
    room = (size + 2 * padding - dilation * (window - 1) - 1) / stride
    count = int(np.ceil(room) if ceil else room) + 1
    starts = range(-padding, size, stride)[:count]
    taps = [range(start, start + window * dilation, dilation) for start in starts]
    return [[tap for tap in each if 0 <= tap < size] for each in taps]


def pool(a, dims, settings, ceil):
    windows = [[[position] for position in range(size)] for size in a.shape]
    for dim, *setting in zip(dims, *settings, strict=True):
        windows[dim] = find_windows(a.shape[dim], *setting, ceil)
    shape = list(map(len, windows))
    values, indices = np.empty(shape, a.dtype), np.empty(shape, np.int64)
    pooled = sorted(dims)
    for at, taps in zip(np.ndindex(*shape), itertools.product(*windows), strict=True):
        best, *others = itertools.product(*taps)
        for point in others:
            if a[point] > a[best] or a[point] != a[point]:
                best = point
        values[at] = a[best]
        indices[at] = np.ravel_multi_index(
            [best[dim] for dim in pooled], [a.shape[dim] for dim in pooled]
        )
    return values, indices


def expect(program, a, dims, window, ceil=False, **given):
    ones = [1] * len(dims)
    settings = {"stride": window, "padding": [0] * len(dims), "dilation": ones} | given
    values, indices = pool(a, dims, [window, *settings.values()], ceil)
    clauses = f"over {dims} window {window} "
    clauses += "".join(f"{name} {each} " for name, each in given.items())
    x = program.argument(a, "NCHW"[: a.ndim])
    program.expect("max_pool", [x], clauses + "ceil" * ceil, values)
    program.expect("max_pool", [x], clauses + "ceil" * ceil, values, indices)


def special(*shape):
    choices = [-np.inf, -1, 0, 1, np.nan]
    return rng.choice(choices, shape, p=[0.5, 0.15, 0.15, 0.15, 0.05]).astype("f")


def integers(dtype, *shape):
    return rng.integers(-128, 128, shape).astype(dtype)


for dynamic in (False, True):
    program = Program(dynamic)
    expect(program, special(2, 7, 19), [1, 2], [2, 2])
    expect(
        program,
        special(9, 6, 3),
        [1, 0],
        [3, 2],
        True,
        stride=[2, 3],
        padding=[1, 1],
        dilation=[1, 2],
    )
    # One window, which does not span the dimension.
    expect(program, integers(np.uint8, 1, 5), [1], [3])
    program.check(ulps=0)

program = Program()
expect(
    program, integers(np.int8, 3, 4, 1), [0, 1, 2], [2, 1, 2], True, stride=[2, 2, 2]
)
expect(program, integers(np.float16, 4), [0], [2], stride=[1], padding=[1])
expect(program, special(0, 4), [1], [2])
program.check(ulps=0)
