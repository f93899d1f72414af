# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""The pointwise ops with parameters, against their definitions in f64."""

import numpy as np

from Support.programs import Program

np.seterr(all="ignore")
SPECIAL = [0.0, -0.0, 1, 1e-6, -1e-6, 80, -80, 1e4, -1e4, np.inf, -np.inf, np.nan]


def check_floats(dtype):
    program = Program(dynamic=True)
    x = program.argument(np.array([*np.linspace(-9, 9, 48), *SPECIAL], dtype), "X")
    v = x.array.astype(np.float64)

    def expect(name, numbers, values, input=x):
        parameters = [program.argument(dtype(number)) for number in numbers]
        program.expect(name, [input, *parameters], "", values.astype(dtype))

    expect("silu", [], v / (1 + np.exp(-v)))
    expect("elu", [0.5], np.where(v > 0, v, 0.5 * np.expm1(v)))
    expect("leaky_relu", [0.25], np.where(v > 0, v, 0.25 * v))
    expect("softplus", [0.5, 3], np.where(v > 6, v, 2 * np.logaddexp(0, v / 2)))
    expect("hardtanh", [-0.5, 2], np.clip(v, -0.5, 2))
    expect("nan_to_num", [1, 2, 3], np.nan_to_num(v, nan=1, posinf=2, neginf=3))

    p = program.argument(np.array([1e-4, 0.125, 0.5, 0.75, 0.999, *SPECIAL], dtype))
    odds = p.array.astype(np.float64)
    expect("logit", [-1], np.log(odds / (1 - odds)), p)
    odds = np.clip(odds, 0.25, 0.75)
    expect("logit", [0.25], np.log(odds / (1 - odds)), p)

    # The ends are exact, however far apart they are.
    ends = [program.argument(np.array([end], dtype)) for end in (6e4, 1e-4)]
    weights = program.argument(np.array([0, 0.25, 0.75, 1, 2], dtype))
    w = weights.array.astype(np.float64)
    mixed = (1 - w) * ends[0].array + w * ends[1].array
    program.expect("lerp", [*ends, weights], "", mixed.astype(dtype))
    program.check(ulps=4)


def check_closeness():
    program = Program(dynamic=True)
    floats = np.array([1, 1.25, 2, 3, 1e30, *SPECIAL], np.float32)
    for values in [floats, np.array([0, 1, 4, 5, 255], np.uint8)]:
        x, y = program.argument(values), program.argument(values[:, None])
        a, b = x.array.astype(np.float64), y.array.astype(np.float64)
        for rtol, atol, equal_nan in [(0.25, 0, False), (0, 1, True)]:
            limits = [program.argument(np.float64(limit)) for limit in (rtol, atol)]
            close = np.isclose(a, b, rtol, atol, equal_nan)
            program.expect("isclose", [x, y, *limits], "equal_nan" * equal_nan, close)
    program.check()


for element in [np.float16, np.float32, np.float64]:
    check_floats(element)
check_closeness()
