"""What `jit(shard=)` takes, gives and refuses. test_op_sharding.py has each op's values."""

import pickle

import named_mlir as nm
import numpy as np
import pytest
from named_mlir._jit.ranks import turns

from checks import compiles, counting, each_target, raises, same, warns

pytestmark = [each_target, pytest.mark.parametrize("ranks", [1, 2, 3])]


RANK, RANKS = nm.get_rank(), nm.get_world_size()


def get_own(array, axis=0):
    return np.array_split(array, RANKS, axis)[RANK]


def descend(w, x):
    gradient = nm.grad(lambda w: (x @ w).square().mean())(w)
    return w - 0.01 * gradient


def test_each_rank_holds_its_part():
    (x, a), (w, b) = counting(4, 3, names="NK"), counting(3, 5, names="KM")
    step = nm.jit(descend, shard="M")
    for index in range(3):
        with compiles(int(index == 0)):
            w = step(w, x)
        b = b - 0.01 * 2 * a.T @ (a @ b) / 20
        assert isinstance(w, nm.Tensor) and (w.shape, w.names) == ((3, 5), ("K", "M"))
        same(nm.local_part(w), get_own(b, 1), "KM", rtol=1e-4)
    same(w + 1, b + 1, "KM", rtol=1e-4)
    assert nm.local_part(w) is w
    same(
        nm.jit(descend, shard="N")(step(w, x), x), descend(descend(w, x), x), rtol=1e-4
    )


def test_a_split_tensor_acts_as_a_whole_one():
    x, a = counting(5, 2, names="NC")
    double = nm.jit(lambda x: x * 2, shard="N")
    same(pickle.loads(pickle.dumps(double(x))), a * 2, "NC")
    assert repr(double(x)) == repr(x * 2)
    same(double(double(x).add_(1)), a * 4 + 2, "NC")
    same(double(double(x).rename_(N="C", C="N")), a * 4, "CN")
    same(nm.jit(lambda x: x.sum("N"), shard="C")(double(x)), a.sum(0) * 2, "C")
    with raises(AttributeError, "nothing"):
        double(x).nothing  # noqa: B018


def test_dynamic_sizes_and_tensors_that_it_refers_to():
    y, b = counting(4, names="N")
    centre = nm.jit(lambda x: x - x.sum("N") / x.size("N"), dynamic=["N"], shard="N")
    for rows in (7, 2, 1, 0):
        x, a = counting(2, rows, names="CN")
        result = centre(centre(x.t()))
        assert result.shape == (rows, 2)
        same(result, (a - a.sum(1, keepdims=True) / max(rows, 1)).T, "NC")
    weigh = nm.jit(lambda x: x.dot(y), dynamic=["N"], shard="N")
    same(weigh(y), b @ b)
    with raises(nm.Error, "'N'"):
        weigh(nm.ones(5, names=["N"]))


def test_the_std_along_the_sharded_dim_is_found_in_f64():
    noise = np.random.default_rng(0).standard_normal((50, 3))
    a = (noise * [1e25, 1e-25, 0.1] + [0, 0, 1e6]).astype("f4")
    got = nm.jit(lambda x: x.std("N"), shard="N")(nm.tensor(a, names=["N", "C"]))
    np.testing.assert_allclose(got.numpy(), a.astype("f8").std(0, ddof=1), rtol=2e-7)


def test_inside_other_transformations():
    x, a = counting(3, 4, names="BN")
    total = nm.jit(lambda x: x.square().sum(), shard="N")
    gradient = nm.grad(total)(x)
    same(nm.local_part(gradient), get_own(2 * a, 1))
    same(nm.vmap(total, "B")(x), (a * a).sum(1), "B")
    same(nm.local_part(nm.grad(total)(gradient)), get_own(4 * a, 1))
    same(nm.jit(lambda: gradient.sum(), shard="N")(), 2 * a.sum())
    same(nm.local_part(gradient), get_own(2 * a, 1))
    assert "named.all_reduce" in nm.jit(nm.vmap(total, "B")).mlir(x)
    with raises(nm.TracingError, "'B' and 'N'"):
        nm.jit(lambda x: total(x), shard="B")(x)


def test_ranks_draw_as_one():
    nm.manual_seed(RANK)
    noise = nm.jit(lambda x: (x + nm.rand(()), nm.rand(())), shard="N")
    shifted, number = noise(nm.zeros(6, names=["N"]))
    assert len(np.unique(shifted.numpy())) == 1
    same(
        nm.jit(lambda x, y: (x * y).mean(), shard="N")(shifted, number),
        shifted[0] * number,
    )


def test_mistakes():
    x, _ = counting(4, names="N")
    with warns("no tensor has a dimension 'M' to shard"):
        same(nm.jit(nm.sum, shard="M")(x), 6)
    with raises(nm.NamedError, "not a name"):
        nm.jit(nm.sum, shard="a b")
    if RANKS == 1:
        return
    with raises(nm.Error, "the ranks disagree", "program"):
        nm.jit(lambda x: x.sum() * RANK, shard="N")(x)
    total = nm.jit(nm.sum, dynamic=["N", "C"], shard="N")
    with raises(nm.Error, "the ranks disagree"):
        total(nm.ones(4, 2 + RANK, names=["N", "C"]))
    with raises(nm.Error, "the ranks disagree"):
        total(nm.ones(6 + RANK, 2, names=["N", "C"]))
    index = nm.tensor([0, 1, 2, 9], names=["N"])
    with raises(nm.Error, "out of range"):
        nm.jit(lambda i: x.rename("V")[i].sum(), shard="N")(index)
    double = nm.jit(lambda x: (x * 2, x * 3), shard="N")
    with raises(nm.Error, "the ranks disagree"):
        double(x)[RANK % 2].numpy()
    same(total(nm.ones(5, 2, names=["N", "C"])), 10)


def test_calls_do_not_overlap(monkeypatch):
    # No sharded call works afterwards, until this is restored.
    monkeypatch.setattr(turns, "_have_overlapped", False)
    if RANKS == 1:
        return
    total, x = nm.jit(nm.sum, shard="N"), nm.ones(4, names=["N"])
    with (
        raises(nm.Error, "two threads"),
        turns.take(),
        raises(nm.Error, "two threads"),
    ):
        total(x)
    with raises(nm.Error, "two threads"):
        total(x)
