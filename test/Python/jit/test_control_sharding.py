"""Sharding through loops and branches. One rank's results are the expected ones."""

import named_mlir as nm
import pytest

from checks import each_target, same
from loops import make_arrays

pytestmark = [each_target, pytest.mark.parametrize("ranks", [1, 2, 3])]

NAMES = ("T", "N", "A"), ("A", "B"), ("N", "B")


def recur(w, xs, h):
    def step(h, x):
        h = nm.cond(x.sum() > 0, lambda: h * 0.5, lambda: h - h.mean("N"))
        h = (x @ w + h).tanh()
        return h, h

    last, ys = nm.scan(step, h, xs, "T")
    return ys.square().sum(), last


def settle(w, xs, h):
    def step(carry):
        return carry[0] / 2 + xs.mean("T") @ w * 1e-3, carry[1] + 1

    return nm.while_loop(lambda carry: carry[0].abs().max() > 0.1, step, (h, 0))


@pytest.mark.parametrize("name", "NBT")
@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize(
    "function", [nm.value_and_grad(recur, (0, 1, 2), has_aux=True), settle]
)
def test_any_dim_gives_the_same(function, name, is_dynamic):
    xs, w, h = [
        nm.tensor(a, names=names) for a, names in zip(make_arrays(), NAMES, strict=True)
    ]
    sharded = nm.jit(function, shard=name, dynamic=["T", "N"] * is_dynamic)
    nm.tree_map(
        lambda found, wanted: same(found, wanted.numpy(), wanted.names, rtol=1e-9),
        sharded(w, xs, h),
        nm.jit(function)(w, xs, h),
    )
