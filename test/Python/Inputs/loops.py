"""Programs with loops and branches, for any library with PyTorch's methods.

Each takes `flow`, which has `scan` and `cond`, and tensors of the shapes in `SHAPES`.
A scan runs along the first dim.
"""

import numpy as np

#: The sequence [time, batch, a], the weight [a, b], and the state [batch, b].
SHAPES = (5, 3, 4), (4, 4), (3, 4)
PROGRAMS = []


def make_arrays(seed=0, shapes=SHAPES):
    random = np.random.default_rng(seed)
    return [random.standard_normal(shape) * 0.7 for shape in shapes]


class Unrolled:
    """Python's own loop and branch. `stack` is the library's."""

    def __init__(self, stack):
        self.stack = stack

    def scan(self, step, carry, xs, reverse=False):
        order = range(len(xs))
        ys = [None] * len(xs)
        for index in order[::-1] if reverse else order:
            carry, ys[index] = step(carry, xs[index])
        return carry, None if ys[0] is None else self.stack(ys)

    def cond(self, test, if_true, if_false, *operands):
        return (if_true if test else if_false)(*operands)


@PROGRAMS.append
def recurrence(flow, xs, w, h):
    def step(h, x):
        h = (x @ w + h @ w.t()).tanh()
        return h, h

    last, ys = flow.scan(step, h, xs)
    return (ys * xs).sum() + last.square().sum()


@PROGRAMS.append
def gated_in_reverse(flow, xs, w, h):
    def step(carry, x):
        h, c = carry
        first, second = (x @ w + h).chunk(2, -1)
        gate = (first * second).sum(-1, keepdim=True).sigmoid()
        c = gate * c + (1 - gate) * x.sin()
        return (c.tanh(), c), c.sum(0)

    (_, c), ys = flow.scan(step, (h, h * 2), xs, reverse=True)
    return ys.cumsum(0).cos().sum() + c[0, 1]


@PROGRAMS.append
def swapping_and_repeating(flow, xs, w, h):
    def step(carry, x):
        a, b, c, d = carry
        both = (a * x + d).sin()
        return (b, a + c, both, both), None

    (a, b, c, d), _ = flow.scan(step, (h, h + 1, h @ w, h), xs)
    return (a * b).sum() + (c * d * h).sum()


@PROGRAMS.append
def carries_that_do_not_count(flow, xs, w, h):
    """The root of 0 has no finite slope, but nothing asks for it."""

    def step(carry, x):
        h, metric, _ = carry
        return (h * x.cos(), metric + (h * 0).sqrt().sum(), x @ w), None

    (h, _, last), _ = flow.scan(step, (h, h.sum(), h), xs)
    return (h * last).sum()


@PROGRAMS.append
def nested(flow, xs, w, h):
    def inner(total, row):
        total = (total @ w + row).tanh()
        return total, total * row

    def outer(h, x):
        total, ys = flow.scan(inner, h.sum(0), x * h)
        return (h + ys).sin(), total

    last, totals = flow.scan(outer, h, xs)
    return last.sum() + totals.square().sum()


@PROGRAMS.append
def branch_in_loop(flow, xs, w, h):
    def step(h, x):
        s = x.sum()
        h = flow.cond(
            s > 0, lambda h: h * s.log().cos(), lambda h: (h @ w) * (-s).sqrt(), h
        )
        return h.tanh(), h

    last, ys = flow.scan(step, h, xs)
    return last.sum() + ys.square().mean()


@PROGRAMS.append
def loop_in_branch(flow, xs, w, h):
    def run(h):
        return flow.scan(lambda h, x: ((h @ w + x).tanh(), None), h, xs)[0]

    first = flow.cond(h.sum() > 0, run, lambda h: h * 2, h)
    return (first * flow.cond(h.sum() <= 0, run, lambda h: h * 3, h)).sum()


@PROGRAMS.append
def attention_over_all_steps(flow, xs, w, h):
    keys = xs.sum(1)

    def step(h, x):
        weights = ((h + x) @ w.exp() @ keys.t()).softmax(-1)
        return weights @ keys, weights.max()

    last, peaks = flow.scan(step, h, xs)
    return last.square().sum() + peaks.sum()
