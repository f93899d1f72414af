"""Gradients where finite differences say nothing, and of Bessel's function far out."""

import json
import re
from math import inf, nan

import named_mlir as nm
import numpy as np

from checks import each_target
from kinks import KINKS, total

pytestmark = each_target


#: x, and the first two derivatives of i0 there, from mpmath.
BESSEL = [
    (0, 0.0, 0.5),
    (1e-300, 5e-301, 0.5),
    (1e-09, 5e-10, 0.5),
    (0.0001, 5.00000000625e-05, 0.500000001875),
    (0.5, 0.2578943053908963, 0.5476947599595309),
    (-3, -3.9533702174026093, 3.5630025133974876),
    (7.75, 315.85248092400343, 297.7585949183723),
    (8, 399.8731367825601, 377.57997362398476),
    (8.25, 506.4338383076455, 478.93915927994084),
    (-20, -42454973.38512777, 41435533.890297145),
    (87, 2.5875427749980993e36, 2.5728015334458837e36),
    (700, 1.5285003902339006e302, 1.5274097756858254e302),
    (712, 2.4666770135246153e307, 2.464946623754993e307),
]


def check_kinks(gradients):
    for (expression, _, expected), found in zip(KINKS, gradients, strict=True):
        np.testing.assert_allclose(
            found.numpy(), expected, 1e-6, 1e-6, err_msg=expression
        )


def test_kinks():
    @nm.jit
    def differentiate(points):
        pairs = zip(KINKS, points, strict=True)
        return [nm.grad(total, 1)(kink[0], x) for kink, x in pairs]

    check_kinks(differentiate([nm.tensor(x, dtype=nm.float32) for _, x, _ in KINKS]))


def test_the_text_alone_decides():
    points = [nm.tensor(x, dtype=nm.float32) for _, x, _ in KINKS]

    def loss(points):
        return sum(total(kink[0], x) for kink, x in zip(KINKS, points, strict=True))

    compiled = nm.compile(nm.jit(loss).mlir(points), target="cpu")
    # The tensors that the function makes from lists are further arguments.
    lists = re.findall(r"T\.tensor\((.*?)\)", " ".join(kink[0] for kink in KINKS))
    indices = [nm.tensor(json.loads(text)) for text in lists]
    check_kinks(nm.grad(lambda points: compiled(*points, *indices))(points))


def test_cumprod_past_an_infinity():
    found = nm.grad(lambda x: x.cumprod(0).sum())(nm.tensor([2, inf, 3]))
    assert found.tolist() == [inf, 8, inf]


def test_small_distances_between_large_rows():
    rng = np.random.default_rng(0)
    x, y = (1e4 + rng.integers(1, 99, (2, 3, 2)) / 512).astype(np.float32)
    gaps = (x[:, None] - y).astype(np.float64)
    slopes = gaps / np.linalg.norm(gaps, axis=-1, keepdims=True)
    both = nm.grad(lambda x, y: nm.cdist(x, y).sum(), (0, 1))
    for dynamic in [], ["N"]:
        found = nm.jit(both, dynamic=dynamic)(nm.tensor(x, names=["N", None]), y)
        expected = slopes.sum(1), -slopes.sum(0)
        np.testing.assert_allclose([g.numpy() for g in found], expected, atol=1e-5)


def test_bessel():
    slope = nm.grad(lambda x: x.i0().sum())
    both = nm.jit(lambda x: (slope(x), nm.grad(lambda x: slope(x).sum())(x)))
    table = np.array(BESSEL)
    narrow = table[np.abs(table[:, 0]) < 88].astype(np.float32)
    for rows, tolerance in (table, 1e-13), (narrow, 1e-5):
        found = [y.numpy() for y in both(nm.tensor(rows[:, 0]))]
        np.testing.assert_allclose(found, rows.T[1:], tolerance)
    ends = both(nm.tensor([inf, -inf, nan]))[0]
    np.testing.assert_equal(ends.numpy(), [inf, -inf, nan])
