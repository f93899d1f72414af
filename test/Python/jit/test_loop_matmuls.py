"""A matmul in a loop packs its weight once, but only if the loop keeps that."""

import named_mlir as nm
import numpy as np
import pytest


def draw(*shape):
    values = np.random.default_rng(shape).standard_normal(shape) / shape[-1] ** 0.5
    return values.astype("f4")


def check(got, expected):
    np.testing.assert_allclose(got.numpy(), expected, atol=2e-5 * abs(expected).max())


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("size", [37, 1301])
def test_a_weight_that_stays(size, transposed):
    """With up to 8 rows nothing is packed. The larger weight has several blocks."""

    @nm.jit(dynamic=["row"])
    def run(h, w):
        def step(h, _):
            return (h @ (w.t() if transposed else w)).tanh(), None

        return nm.scan(step, h, length=3)[0]

    for rows, scale in [(19, 1), (3, 2), (50, -1)]:
        h, w = draw(rows, size), draw(size, size) * scale
        got = run(nm.tensor(h, names=["row", None]), nm.tensor(w))
        for _ in range(3):
            h = np.tanh(h.astype("f8") @ (w.T if transposed else w))
        check(got, h)


def test_a_weight_that_the_outer_loop_changes():
    def train(carry, _):
        h, w = carry
        h = nm.scan(lambda h, _: ((h @ w).tanh(), None), h, length=2)[0]
        return (h, w.cos() * 0.1 - w), None

    h, w = draw(20, 70), draw(70, 70)
    got, _ = nm.scan(train, (nm.tensor(h), nm.tensor(w)), length=3)[0]
    for _ in range(3):
        h, w = np.tanh(np.tanh(h.astype("f8") @ w) @ w), np.cos(w) * 0.1 - w
    check(got, h)


def test_a_weight_that_the_loop_writes_in_place():
    @nm.jit
    def run(h, w):
        def step(carry, _):
            h, w = carry
            h = (h @ w).tanh()
            w[3] = h[0]
            return (h, w), None

        return nm.scan(step, (h, w), length=3)[0][0]

    h, w = draw(20, 70), draw(70, 70)
    got = run(nm.tensor(h), nm.tensor(w))
    for _ in range(3):
        h = np.tanh(h.astype("f8") @ w)
        w[3] = h[0]
    check(got, h)


def test_a_branch_that_first_runs_in_a_later_step():
    def step(h, use):
        return nm.cond(use, lambda: (h @ weight).tanh(), lambda: h * 2), None

    h, w = draw(20, 70), draw(70, 70)
    weight = nm.tensor(w)
    got, _ = nm.scan(step, nm.tensor(h), nm.tensor([False, True, True]), over=None)
    check(got, np.tanh(np.tanh(2 * h.astype("f8") @ w) @ w))
