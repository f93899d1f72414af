# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Masked and indexed ops against NumPy's indexing."""

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)


def numbers(shape, dtype):
    return np.asarray(rng.integers(0, 200, shape)).astype(dtype)


def expect_masked(program, shape, mask_shape, dtype, share=0.5):
    a, mask = numbers(shape, dtype), np.asarray(rng.random(mask_shape) < share)
    x, m, value = program.argument(a), program.argument(mask), np.array(0, dtype)
    if mask.ndim <= a.ndim:
        operands = [x, m, program.argument(value)]
        program.expect("masked_fill", operands, "", np.where(mask, value, a))
    a, mask = np.broadcast_arrays(a, mask)
    program.expect("masked_select", [x, m], "", a[mask], dynamic=[True])
    return x, m, a[mask]


def expect_indexed(program, shape, axis, index, dtype):
    a, index, value = numbers(shape, dtype), np.array(index, np.int64), dtype(201)
    filled = np.atleast_1d(a).copy()
    np.moveaxis(filled, axis, 0)[index] = value
    operands = [
        program.argument(a, "NCW"[: a.ndim]),
        program.argument(index, "I"[: index.ndim]),
        program.argument(value),
    ]
    program.expect("index_fill", operands, f"over [{axis}]", filled.reshape(shape))


for dynamic in (False, True):
    program = Program(dynamic)
    x, m, kept = expect_masked(program, (5, 1, 70), (3, 70), np.float32)
    # A result type may give the size.
    program.expect("masked_select", [x, m], "", kept, dynamic=[False])
    expect_masked(program, (4,), (3, 1), np.uint8)
    expect_masked(program, (2, 0), (), np.float16, share=1)
    expect_indexed(program, (2, 5, 3), 1, [4, -5, 2, 2, -1], np.float32)
    expect_indexed(program, (3,), 0, [], np.uint8)
    expect_indexed(program, (1, 4), 0, -1, np.int64)
    program.check(ulps=0)

program = Program()
expect_masked(program, (), (), np.float64, share=1)
expect_masked(program, (3,), (3,), np.bool_, share=0)
expect_indexed(program, (), 0, [0, -1], np.float16)
program.check(ulps=0)
