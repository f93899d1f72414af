"""NumPy's ufuncs and functions give NumPy's values, and refuse names that clash."""

import named_mlir as nm
import numpy as np
import pytest

from checks import counting, raises, warns

x, a = counting(3, 3, names="NC", dtype=np.float64)
y, b = x * x + 1, a * a + 1
crossed = y.rename("C", "N")
row, column = y[0], y[:, 0]


def check(tensor, array, names):
    assert tensor.names == tuple(names), tensor.names
    np.testing.assert_array_equal(tensor.numpy(), array, strict=True)


def test_pointwise_ufuncs():
    check(np.exp(x), np.exp(a), "NC")
    check(np.sqrt(x.int()), np.sqrt(a.astype("i4")), "NC")
    check(np.add(x.float(), b), a + b, "NC")
    check(np.negative(x, dtype="f4"), -a.astype("f4"), "NC")
    check(np.sin(x.sum()), np.asarray(np.sin(a.sum())), "")
    check(np.fmax(x[:, 0][:, None], row), np.fmax(a[:, :1], b[0]), "NC")
    check(np.add(x, [row, row, row]), a + b[0], "NC")
    for ufunc in (np.subtract, np.heaviside, np.greater):
        check(ufunc(x, y), ufunc(a, b), "NC")
        with raises(nm.NamedError, f"{ufunc.__name__}() matches", "comes from"):
            ufunc(x, crossed)
        with nm.strict(), raises(nm.NamedError, "strict"):
            ufunc(x, b)
    for result, expected in zip(np.divmod(y, x + 1), np.divmod(b, a + 1), strict=True):
        check(result, expected, "NC")
    assert np.exp(x.to("cuda-emulated")).device == "cuda-emulated"
    # No tensor holds this type.
    np.testing.assert_array_equal(np.multiply(x, 1j), a * 1j, strict=True)
    with raises(nm.TracingError):
        nm.jit(np.exp)(x)


def test_out_and_where():
    out = nm.zeros(3, 3, dtype=nm.float64)
    assert np.add(x, 1, out=out, where=y > 5) is out
    check(out, np.where(b > 5, a + 1, 0), "NC")
    for options in ({"out": crossed}, {"where": crossed > 0, "out": out}):
        with raises(nm.NamedError, "'N'"):
            np.add(x, 1, **options)
    check(crossed, b, "CN")
    kept = total = np.ones((3, 3))
    total += x
    assert total is kept and (total == a + 1).all()


def test_ufunc_methods():
    check(np.add.reduce(x), a.sum(0), "C")
    check(np.maximum.reduce(x, -1, keepdims=True), a.max(1, keepdims=True), "NC")
    check(np.add.reduce(x, None), np.asarray(a.sum()), "")
    check(np.add.reduce(x, ()), a, "NC")
    check(np.add.accumulate(x, 1), a.cumsum(1), "NC")
    check(np.add.reduceat(x, [0, 2]), np.add.reduceat(a, [0, 2]), "NC")
    check(np.subtract.outer(column, row), b[:, :1] - b[0], "NC")
    check(np.subtract.outer(row, row), b[:1].T - b[0], (None, None))
    sums, index = nm.zeros(2, 3, names=("bin", "C")), nm.tensor([1, 0, 1], names=["N"])
    np.add.at(sums, index, x)
    check(sums, np.float32([a[1], a[0] + a[2]]), ("bin", "C"))
    for mistake in (
        lambda: np.add.reduce(x, where=crossed > 0),
        lambda: np.add.reduce(x, 0, out=column.clone()),
        lambda: np.add.at(sums, index, crossed),
    ):
        with raises(nm.NamedError, "'N'"):
            mistake()


def test_generalised_ufuncs():
    weight = y.rename("C", "K")
    check(np.matmul(x, weight), a @ b, "NK")
    check(np.matmul(x, row), a @ b[0], "N")
    check(np.vecdot(x, y), np.vecdot(a, b), "N")
    check(np.vecdot(x, column, axis=0), b[:, 0] @ a, "C")
    with warns("sums over"):
        np.matmul(x, weight.rename(C="J"))
    for function in (np.matmul, np.vecdot, np.linalg.matmul, np.linalg.vecdot):
        with raises(nm.NamedError):
            function(x, crossed)


def written(function, target, *rest):
    target = target * 1
    function(target, *rest)
    return np.asarray(target)


#: Each lines up the dims of its two arguments by position.
BY_POSITION = [
    lambda p, q: np.where(p > 2, p, q),
    lambda p, q: np.where(q > 2, p, 0),
    lambda p, q: np.concatenate([p, a, q], axis=1),
    lambda p, q: np.stack((p, q), 2),
    lambda p, q: np.vstack([p, q[0]]),
    lambda p, q: np.hstack([p, q]),
    lambda p, q: np.dstack([p, q[:, :, None]]),
    lambda p, q: np.column_stack([p, q[:, 0]]),
    lambda p, q: np.block([[p, a], [a, q]]),
    lambda p, q: np.append(p, q, axis=0),
    lambda p, q: np.insert(p, 1, q[:, 0], axis=1),
    lambda p, q: np.clip(p, 1, q),
    lambda p, q: np.clip(p, max=q),
    lambda p, q: np.select([p > 2], [q]),
    lambda p, q: np.choose((p > 2) * 1, [p, q]),
    lambda p, q: np.average(p, weights=q),
    lambda p, q: np.average(p, 0, q[:, 0]),
    lambda p, q: np.trapezoid(p, q[0]),
    lambda p, q: np.compress(q[:, 0] > 2, p, axis=0),
    lambda p, q: np.extract(q > 2, p),
    lambda p, q: np.sum(p, where=q > 2),
    lambda p, q: np.diff(p, prepend=q),
    lambda p, q: np.take_along_axis(p, (q > 2) * 1, 1),
    lambda p, q: np.histogram(p, weights=q)[0],
    lambda p, q: np.polyfit(q[:, 0], p, 1),
    lambda p, q: written(np.copyto, p, q),
    lambda p, q: written(np.putmask, p, q > 2, 0),
    lambda p, q: np.einsum("ij,ij->ij", p, q),
    lambda p, q: np.einsum("...j,...j->...j", p, q),
    lambda p, q: np.nan_to_num(p, nan=q),
    lambda p, q: np.linalg.lstsq(p, q)[0],
    np.emath.power,
    np.linalg.cross,
    np.allclose,
    np.isclose,
    np.array_equal,
    np.broadcast_arrays,
    np.cov,
    np.cross,
    np.vdot,
]

#: Each pairs dims that need not be the same.
FREE = [
    np.dot,
    np.outer,
    np.inner,
    np.kron,
    np.tensordot,
    np.isin,
    np.append,
    lambda p, q: np.einsum("ij,jk", p, q),
    lambda p, q: np.einsum("ij,ji->ij", p, q),
    lambda p, q: np.einsum("ij,kl->ik", p, q),
    lambda p, q: np.concatenate([p, q], axis=None),
    lambda p, q: np.take(p, (q > 2) * 1),
    lambda p, q: np.choose((q > 2) * 1, p[0]),
    lambda p, q: np.meshgrid(p[0], q[0]),
    lambda p, q: np.interp(q, p[0], p[1]),
    lambda p, q: np.searchsorted(p[0], q[0]),
    lambda p, q: np.convolve(p[0], q[0]),
    lambda p, q: np.linalg.solve(q, p[0]),
]


@pytest.mark.parametrize(
    "function, other", [(f, y) for f in BY_POSITION] + [(f, crossed) for f in FREE]
)
def test_functions_give_numpys_values(function, other):
    with nm.strict():
        result, expected = function(x, other), function(a, b)
    assert type(result) is type(expected)
    np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("function", BY_POSITION)
def test_functions_refuse_names_that_clash(function):
    with raises(nm.NamedError, "() matches", "'N'", "'C'"):
        function(x, crossed)


def test_arrays_of_other_sizes_are_unequal():
    assert not np.array_equal(x, y[:2])
