# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Convolution against a sum over its taps. Small integers keep the sums exact."""

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)


def convolve(x, w, stride=None, padding=None, dilation=None, groups=1, same=False):
    """For `[N, C, ...]` and `[O, I, taps...]`."""
    taps = np.array(w.shape[2:])
    ones = np.ones_like(taps)
    stride, dilation = stride or ones, dilation or ones
    extra = (taps - 1) * dilation
    before = extra // 2 if same else np.array(padding or 0 * ones)
    after = extra - before if same else before
    x = np.pad(x, [(0, 0), (0, 0), *zip(before, after, strict=True)])
    x = x.reshape(len(x), groups, w.shape[1], *x.shape[2:])
    w = w.reshape(groups, len(w) // groups, *w.shape[1:])
    total = 0
    for tap in np.ndindex(*taps):
        starts = np.multiply(tap, dilation)
        seen = x[..., *map(slice, starts, starts + x.shape[3:] - extra, stride)]
        total = total + np.einsum("ngi...,goi->ngo...", seen, w[..., *tap])
    return total.reshape(len(x), -1, *total.shape[3:])


def expect(program, input, weight, dtype=np.float32, bias=False, **clauses):
    """`input` and `weight` give the names, in their order in memory, and sizes."""
    input, weight = ({d[0]: int(d[2:]) for d in t.split()} for t in (input, weight))
    over = [name for name in "HW" if name in input]
    order, weight_order = ["N", "C", *over], ["O", "C", *over]
    x = rng.integers(-3, 4, [input[name] for name in order]).astype(dtype)
    w = rng.integers(-3, 4, [weight[name] for name in weight_order]).astype(dtype)
    b = rng.integers(-3, 4, len(w)).astype(dtype)
    y = convolve(x, w, **clauses) + (b * bias).reshape(-1, *[1] * len(over))
    places = [order.index(name) for name in input]
    operands = [
        program.argument(x.transpose(places).copy(), input),
        program.argument(
            w.transpose(list(map(weight_order.index, weight))).copy(), weight
        ),
        *([program.argument(b, "O")] if bias else []),
    ]
    text = f"over [{', '.join(over)}] channel [C = C] "
    text += " ".join(k if v is True else f"{k} {v}" for k, v in clauses.items())
    program.expect("conv", operands, text, y.transpose(places))


for dynamic in (False, True):
    program = Program(dynamic)
    expect(
        program,
        "N=2 C=3 H=7 W=10",
        "O=5 C=3 H=3 W=2",
        bias=True,
        stride=[2, 3],
        padding=[1, 2],
        dilation=[1, 2],
    )
    # With an even number of taps, `same` pads more at the end.
    expect(
        program,
        "N=1 H=5 W=6 C=4",
        "H=2 W=3 C=2 O=6",
        same=True,
        dilation=[3, 1],
        groups=2,
    )
    expect(program, "N=2 C=3 W=9", "O=6 C=1 W=4", bias=True, groups=3)
    program.check(ulps=0)

program = Program()
expect(program, "N=2 W=5 C=3", "O=4 C=3 W=1", np.float16, stride=[2])
expect(program, "C=2 W=4 N=3", "O=1 C=2 W=4", np.uint8)
# The only window lies in the padding.
expect(program, "N=1 C=2 W=2", "O=3 C=2 W=2", bias=True, stride=[20], padding=[5])
expect(program, "N=2 C=0 W=3", "O=2 C=0 W=2", bias=True, padding=[1])
program.check(ulps=0)
