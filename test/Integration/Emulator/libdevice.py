# TARGETS: cuda-emulated cuda
# RUN: %python %s
"""libdevice keeps the errors that the CUDA programming guide gives, over all floats.

Large arguments of sin, cos and tan take the paths that are written in inline PTX.
"""

import numpy as np

from Support.programs import Program

# The guide's largest distance, in ulps, from the rounded result: in f32 and in f64.
BOUNDS = {
    "sin": (2, 2),
    "cos": (2, 2),
    "tan": (4, 2),
    "asin": (2, 2),
    "acos": (2, 2),
    "atan": (2, 2),
    "sinh": (3, 2),
    "cosh": (2, 1),
    "tanh": (2, 1),
    "asinh": (3, 3),
    "acosh": (4, 3),
    "atanh": (3, 2),
    "exp": (2, 1),
    "exp2": (2, 1),
    "expm1": (1, 1),
    "log": (1, 1),
    "log2": (1, 1),
    "log10": (2, 1),
    "log1p": (1, 1),
    "sqrt": (0, 0),
}
rng = np.random.default_rng(0)
np.seterr(all="ignore")

for column, dtype in enumerate([np.float32, np.float64]):
    anything = np.frombuffer(rng.bytes(16_000), dtype)
    program = Program()
    x = program.argument(np.append(anything, rng.uniform(-9, 9, 2000).astype(dtype)))
    for name in BOUNDS:
        # Rounding a wider square root would round twice.
        wide = x.array.astype(dtype if name == "sqrt" else np.longdouble)
        program.expect(name, [x], "", getattr(np, name)(wide).astype(dtype))
    for name, got, value in zip(BOUNDS, program.call(), program.results, strict=True):
        want = value.array
        finite = np.isfinite(want)
        np.testing.assert_array_equal(got[~finite], want[~finite], name)
        ulps = (abs(got - want) / np.spacing(abs(want)))[finite].max()
        assert ulps <= BOUNDS[name][column], (name, dtype, ulps)
