# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""The ops that move elements, with static and dynamic sizes, against NumPy."""

import itertools

import numpy as np

from Support.programs import Program


def check(shape, dynamic, dtype):
    n, c, w = shape
    program = Program(dynamic)
    a = np.arange(n * c * w).reshape(shape).astype(dtype)
    x = program.argument(a, "NCW")
    expect = program.expect

    expect("rename", [x], "[B, *, W]", a)
    expect("refine_names", [x], "[N, ...]", a)
    expect("transpose", [x], "[N, W]", a.transpose(2, 1, 0))
    expect("permute", [x], "[W, *, 0, -2]", a.transpose(2, 0, 1)[:, None])
    expect("align_to", [x], "[C, H, ..., N]", a.transpose(1, 2, 0)[:, None])
    model = program.argument(np.zeros((2, 3, 4, 5), bool), "WHNC")
    expect("align_as", [x, model], "", a.transpose(2, 0, 1)[:, None])

    flat = expect("flatten", [x], "[C, W] into F", a.reshape(n, c * w))
    expect("flatten", [x], "[N, ..., W] into N", a.reshape(-1))
    expect("unflatten", [flat], f"F into [C = {c}, W = {w}]", a)
    expect("unflatten", [flat, program.index(c)], f"F into [C = ?, W = {w}]", a)
    if c:
        expect("unflatten", [flat], f"1 into [C = {c}, U = 1, W = -1]", a[:, :, None])
        expect("unflatten", [flat, program.index(c)], "F into [C = ?, W = -1]", a)

    column = expect("align_to", [x], "[N, U, C, W]", a[:, None])
    expect("squeeze", [column], "[U]", a)
    wide = np.broadcast_to(a[:, None], (2, n, 3, c, w))
    expect("expand", [column], f"to [2, -1, 3, {c}, -1]", wide)
    sizes = [program.index(2), program.index(3), program.index(w)]
    expect("expand", [column, *sizes], "to [?, -1, ?, -1, ?]", wide)
    expect("expand_as", [column, program.argument(wide)], "", wide)

    expect("cat", [x, x, x], "over [C]", np.concatenate([a, a, a], 1))
    other = program.argument(np.ones((n, c, 2), dtype))
    expect("cat", [other, x], "over [W]", np.concatenate([other.array, a], 2))
    expect("assign", [program.argument(np.zeros_like(a)), x], "", a)

    for index in sorted({0, -1, w - 1, -w}) if w else []:
        expect("select", [x], f"W at {index}", a[..., index])
        expect("select", [x, program.index(index)], "W at ?", a[..., index])
    for start, length in {(0, w), (w, 0), (-(w // 2), w // 2), (w // 2, w - w // 2)}:
        part = a[..., start:][..., :length]
        expect("narrow", [x], f"W from {start} length {length}", part)
        extents = [program.index(start), program.index(length)]
        expect("narrow", [x, *extents], "W from ? length ?", part)
    for offset in [0, 1, -2, 9]:
        diagonal = np.diagonal(a, offset, 2, 0)
        expect("diagonal", [x], f"[W, N] offset {offset} into D", diagonal)
    program.check(ulps=0)


def check_slices(dynamic):
    program = Program(dynamic)
    a = np.arange(14, dtype=np.int32).reshape(2, 7)
    x = program.argument(a, "NT")
    program.expect("slice", [x], "T", a)
    program.expect("slice", [x], f"T from 1 step {2**63 - 1}", a[:, 1:2])
    for start, stop, step in itertools.product([-9, -2, 0, 7], [-9, -1, 5, 9], [1, 3]):
        part = a[:, start:stop:step]
        if step == 1:
            program.expect("slice", [x], f"T from {start} to {stop}", part)
        else:
            bounds = [program.index(start), program.index(stop)]
            program.expect("slice", [x, *bounds], f"T from ? to ? step {step}", part)
    program.check()


def check_scalars():
    program = Program()
    a = np.array(2.5, np.float32)
    x = program.argument(a)
    program.expect("flatten", [x], "[0] into F", a[None])
    program.expect("transpose", [x], "[0, -1]", a)
    program.expect("align_to", [x], "[N, C]", a[None, None])
    wide = program.expect("expand", [x], "to [1, 1]", a[None, None])
    program.expect("squeeze", [wide], "", a)
    program.expect("diagonal", [wide], "[0, 1]", a[None])
    program.check(ulps=0)


for is_dynamic in [False, True]:
    check((3, 4, 5), is_dynamic, np.float32)
    check((2, 1, 3), is_dynamic, np.uint8)
    check((3, 0, 2), is_dynamic, np.int64)
    check_slices(is_dynamic)
check((5, 2, 9), True, bool)
check_scalars()
