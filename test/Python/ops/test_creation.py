"""Factories: the dtypes of ranges, sizes by name, and random integers."""

import named_mlir as nm
import numpy as np

from checks import raises, same


def test_range_types(subtests):
    for result, values, dtype in [
        (nm.arange(end=3), [0, 1, 2], nm.int64),
        (nm.arange(3, 3), [], nm.int64),
        (nm.arange(nm.tensor(2), 4), [2, 3], nm.int64),
        (nm.arange(1, 0, -0.4), [1, 0.6, 0.2], nm.float32),
        (nm.arange(2, out=nm.empty(0, dtype=nm.int8)), [0, 1], nm.int8),
    ]:
        with subtests.test():
            same(result, values)
            assert result.dtype is dtype


def test_sizes_by_name():
    x = nm.ones(2, 3, 4, names=("N", None, "C"), dtype=nm.int8)
    assert list(x.sizes.items()) == [("N", 2), (1, 3), ("C", 4)]
    wider = nm.jit(lambda x: x.new_full(x.sizes | {"C": 5}, 7), dynamic="N")(x)
    same(wider, np.full((2, 3, 5), 7), x.names)
    assert wider.dtype == nm.int8
    same(nm.zeros({"W": 2}), [0, 0], "W")
    same(x.new_ones(2), [1, 1], [None])
    same(x.new_zeros((2,), names=("W",)), [0, 0], "W")
    with raises(nm.NamedError, "leave out names="):
        nm.zeros({"W": 2}, names=("H",))


def test_randint():
    def draw(x):
        return nm.randint(-1, x.size("C"), {"N": x.size("N")})

    x = nm.empty(4000, 3, names=("N", "C"))
    for function in (draw, nm.jit(draw, dynamic=["N", "C"])):
        nm.manual_seed(0)
        drawn = function(x)
        assert (drawn.names, drawn.dtype) == (("N",), nm.int64)
        np.testing.assert_allclose(np.bincount(drawn.numpy() + 1), [1000] * 4, 0.1)
    same(nm.randint(1, (2,)), [0, 0])
    same(nm.randint(high=1, size=(2,), names=("N",)), [0, 0], "N")
    same(nm.randint_like(x[0], 4, 5), [4, 4, 4], "C")
    with raises(nm.Error, "randint()"):
        nm.randint(0, (2,))
    with raises(TypeError, "needs `high`"):
        nm.randint(size=(2,))
