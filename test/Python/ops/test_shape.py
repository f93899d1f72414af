"""Python's spellings of the ops that move or add dims, and of ranges."""

import itertools

import named_mlir as nm
import numpy as np
from named_mlir.nn import functional as F

from checks import compiles, counting, raises, same


def test_views_share_memory():
    x, array = counting(2, 3, 4, names="NCW")
    with compiles(0):
        views = [
            (x.movedim("N", "W"), np.moveaxis(array, 0, 2), "CWN"),
            (nm.permute(x, dims=("W", 0, "C")), array.transpose(2, 0, 1), "WNC"),
            (x[0].T, array[0].T, "WC"),
            (x.unsqueeze("C", name="U"), array[:, None], "NUCW"),
            (nm.align_tensors(x[0, 0], x)[0], array[:1, :1], "NCW"),
            (nm.align_tensors(x)[0], array, "NCW"),
            (x.rename(None).view(4, -1), array.reshape(4, 6), [None] * 2),
        ]
    x.neg_()
    for tensor, expected, names in views:
        same(tensor, -expected, names)


def test_moving_in_place():
    x, array = counting(2, 3, names="NC")
    assert x.t_() is x.unsqueeze_(-1, name="U") is x.transpose_("C", "U") is x
    same(x, array[None], "UNC")
    assert x.squeeze_("U", "N") is x
    same(x, array, "NC")


def test_keywords_and_loose_dims():
    x, array = counting(1, 3, 1, names="NCW")
    same(x.squeeze("W", 0), array.ravel(), "C")
    same(x.split(split_size=2, dim="C")[1], array[:, 2:], "NCW")
    same(x.expand(size=(2, 3, 1)), array.repeat(2, 0), "NCW")
    with raises(TypeError, "once"):
        x.split(1, split_size=2)


def test_reshape_copies_only_where_numpy_does():
    x, array = counting(4, 3, 8)
    shapes = [(-1,), (2, -1), (-1, 2), (4, 1, -1), (2, 2, 3, -1), (3, -1), (-1, 2, 2)]
    keys = [np.s_[...], np.s_[..., ::2], np.s_[..., :4], np.s_[:, :, 1:2]]
    orders = itertools.permutations(range(3))
    for order, key, shape in itertools.product(orders, keys, shapes):
        tensor, source = x[key].permute(order), array[key].transpose(order)
        if source.size % np.prod(shape):
            continue
        expected = source.reshape(shape)
        same(nm.reshape(tensor, shape=shape), expected)
        if np.shares_memory(expected, array):
            assert tensor.view(shape).data_ptr() == tensor.data_ptr()
        else:
            with raises(nm.NamedError, "reshape() would copy"):
                tensor.view(shape)
    same(nm.from_dlpack(array[::-1]).view(4, -1), array[::-1].reshape(4, -1))
    same(nm.ones(1, 3).expand(4, 3).view(2, 2, 3), np.ones((2, 2, 3)))
    same(x[:0].view(0, 5), np.zeros((0, 5)))


def test_results_are_new():
    x, array = counting(1, 3, names="NC")
    for result in (
        x.flip([]),
        x.roll(0, "N"),
        x.triu(),
        nm.stack([x]),
        x[0, 1].roll(1),
    ):
        result.zero_()
    same(x, array)


def test_one_kernel_serves_all_parameters():
    x, array = counting(3, 4, names="NC")

    def check(k):
        same(x.tril(k), np.tril(array, k), "NC")
        same(x.roll(k, "C"), np.roll(array, k, 1), "NC")
        same(nm.arange(k, 20, k, names=("T",)), np.arange(k, 20, k), "T")
        same(nm.linspace(k, 9, k + 1), np.linspace(k, 9, k + 1))
        same(F.leaky_relu(-x, k), -k * array, "NC")
        same(nm.stack([x] * k, "C", name="S"), np.stack([array] * k, 1), "NSC")

    check(2)
    with compiles(0):
        check(3)
        check(4)


def test_traced_sizes():
    def step(past, new):
        seen, n = past.size("S"), new.size("T")
        return (
            nm.arange(seen, seen + n, names=("T",)),
            nm.arange(seen + 9, 0, -n),
            nm.ones(n, seen + n, names=("T", "S"), dtype=nm.bool).tril(seen),
            nm.eye(n, 2),
            nm.linspace(0, seen, n),
            nm.stack([new.roll(seen, "T"), new.flip("T")], name="K"),
            new.rename(None).reshape(-1, n),
        )

    function = nm.jit(step, dynamic=["S", "T"])
    for seen, n, count in [(3, 5, 1), (0, 2, 0), (7, 1, 0)]:
        past, (new, array) = (
            nm.tensor([0.0] * seen, names=("S",)),
            counting(n, names="T"),
        )
        with compiles(count):
            results = function(past, new)
        expected = [
            np.arange(seen, seen + n),
            np.arange(seen + 9, 0, -n),
            np.tri(n, seen + n, seen, bool),
            np.eye(n, 2),
            np.linspace(0, seen, n),
            np.stack([np.roll(array, seen), array[::-1]]),
            array[None],
        ]
        for result, values in zip(results, expected, strict=True):
            same(result, values)
    with raises(nm.TracingError, "only among integers"):
        nm.jit(lambda x: nm.arange(0, x.size("T"), 0.5), dynamic="T")(new)


def test_mistakes(subtests):
    x, _ = counting(2, 3, names="NC")
    for mistake, part in [
        (lambda: x.reshape(3, 2), "flatten() and unflatten()"),
        (lambda: x.rename(None).view(4, -1), "[2, 3] the sizes [4, -1]"),
        (lambda: nm.stack([]), "1 or more"),
        (lambda: nm.stack([x, x[:1]]), "'N'"),
        (lambda: nm.align_tensors(x[0], x[:, 0]), "some lack 'C', 'N'"),
        (lambda: x.roll((1, 2)), "one shift for each"),
        (lambda: x.roll(2**63, "N"), "below 2**63"),
        (lambda: nm.arange(0, 1, 0), "other than 0"),
        (lambda: nm.arange(3, 2, 5), "cannot go from 3 to 2"),
        (lambda: nm.arange(float("inf")), "finite"),
        (lambda: nm.arange(0.0, 3, dtype=nm.bool), "integers or floats"),
        (lambda: nm.arange(0, 1e300, 1e-300), "sizes must be"),
        (lambda: x.div(2, rounding_mode="up"), "'trunc' or 'floor'"),
        (lambda: F.hardtanh(x, 1, 0), "over max_val"),
        (lambda: F.hardtanh(x.byte()), "does not fit"),
    ]:
        with subtests.test(), raises(nm.NamedError, part):
            mistake()
    with raises(nm.Error, "'rtol' and 'atol' to be 0 or more"):
        x.isclose(x, atol=-1)
    with nm.strict(), raises(nm.NamedError, "'C'"):
        nm.stack([x, x.rename(C=None)])


def test_view_as():
    (x, a), (model, _) = counting(6), counting(2, 3, names="NC")
    same(x.view_as(model), a.reshape(2, 3), "NC")
    with raises(nm.NamedError, "view_as()", "no name"):
        x.rename("W").view_as(model)
