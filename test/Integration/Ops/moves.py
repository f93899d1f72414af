# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""The ops that move or add dimensions, or go by positions, against NumPy."""

import numpy as np

from Support.programs import Program


def check(shape, dynamic, dtype):
    n, c, w = shape
    program = Program(dynamic)
    a = (np.arange(n * c * w) % 251).reshape(shape).astype(dtype)
    x, y = program.argument(a, "NCW"), program.argument(a[::-1].copy(), "NCW")
    expect, index = program.expect, program.index

    expect("movedim", [x], "[N] to [W]", np.moveaxis(a, 0, 2))
    expect("movedim", [x], "[W, 0] to [C, -1]", np.moveaxis(a, (2, 0), (1, 2)))
    expect("unsqueeze", [x], "at -2 into U", a[:, :, None])
    other = program.argument(np.zeros((2, 3), bool), "HC")
    expect("align_tensors", [x, other], "place 1 outer", a.transpose(1, 0, 2)[None])
    expect("stack", [x], "at 0", a[None])
    expect("stack", [x, y], "at C into S", np.stack([a, y.array], 1))
    expect("stack", [y, x, y], "at -1", np.stack([y.array, a, y.array], -1))

    plain = program.argument(a)
    expect("reshape", [plain], "to [-1]", a.reshape(-1))
    expect("reshape", [plain], f"to [{w}, 1, {n * c}]", a.reshape(w, 1, n * c))
    expect("reshape", [plain, index(w)], "to [-1, ?]", a.reshape(n * c, w))
    expect(
        "reshape", [plain, index(c), index(n)], f"to [?, {w}, ?]", a.reshape(c, w, n)
    )

    expect("flip", [x], "over [W]", a[..., ::-1])
    expect("flip", [x], "over [C, 0]", a[::-1, ::-1])
    expect("roll", [x], "over [W, N] by [-1, 7]", np.roll(a, (-1, 7), (2, 0)))
    expect("roll", [x, index(-(2**63))], "over [W] by [?]", np.roll(a, -(2**63) % w, 2))
    expect("roll", [x], "by [4]", np.roll(a, 4))
    expect("tril", [x], "", np.tril(a))
    expect("triu", [x], "diagonal 2", np.triu(a, 2))
    expect("tril", [x, index(-1)], "diagonal ?", np.tril(a, -1))
    expect("triu", [x, index(-(2**63))], "diagonal ?", a)
    program.check(ulps=0)


def check_scalars():
    program = Program()
    a = np.array(2.5, np.float32)
    x = program.argument(a)
    program.expect("movedim", [x], "[0] to [-1]", a)
    program.expect("unsqueeze", [x], "at 0", a[None])
    program.expect("stack", [x, x], "at 0", np.stack([a, a]))
    wide = program.expect("reshape", [x], "to [1, -1]", a[None, None])
    program.expect("reshape", [wide], "to []", a)
    program.expect("reshape", [program.argument(a[None], dynamic=[True])], "to []", a)
    program.expect("flip", [x], "over [0]", a)
    program.expect("roll", [x], "by [1]", a)
    program.expect("triu", [wide], "diagonal 1", np.zeros((1, 1), np.float32))
    program.check(ulps=0)


def check_ranges():
    program = Program()
    expect, index = program.expect, program.index
    expect("arange", [], "", np.arange(70, dtype=np.float16))
    expect("arange", [], "from 250 step 3", np.arange(250, 262, 3).astype(np.uint8))
    for count in [0, 1, 37]:
        values = 2**60 - 5 * np.arange(count)
        operands = [index(count), index(2**60), index(-5)]
        expect("arange", operands, "from ? step ?", values, dynamic=[True])
    expect("eye", [], "", np.eye(1, 3, dtype=bool))
    eye = np.eye(19, 4, dtype=np.float32)
    expect("eye", [index(19), index(4)], "", eye, dynamic=[True, True])

    bounds = [program.argument(np.float64(bound)) for bound in (-2.5, 7.75)]
    for count in [0, 1, 2, 42]:
        values = np.linspace(-2.5, 7.75, count)
        expect("linspace", [*bounds, index(count)], "", values, dynamic=[True])
    expect("linspace", bounds, "", np.array([-2, 0, 2, 4, 7], np.int32))
    program.check(ulps=0)


check((3, 4, 37), False, np.float32)
check((3, 4, 37), True, np.int16)
check((2, 1, 3), False, np.uint8)
check((3, 0, 2), True, bool)
check_scalars()
check_ranges()
