"""PyTorch's spellings of reductions."""

import named_mlir as nm
import numpy as np

from checks import counting, raises, same


def test_an_empty_list_of_dims():
    x, a = counting(2, 3, names="NC")
    same(x.any(()), a.any(()), "NC")
    same(x.all([]), a.all(()), "NC")
    same(x.amax([]), 5)


def test_norm():
    x, a = counting(2, 3, names="NC")
    same(x.norm(), np.linalg.norm(a))
    same(nm.norm(x, float("inf"), "C", True), [[2], [5]], "NC")
    with raises(nm.NamedError, "'nuc'"):
        x.norm("nuc")


def test_nanmean():
    x = nm.tensor([[1, np.nan, 4], [np.nan] * 3], names=("N", "C"))
    with nm.strict():
        same(x.nanmean("C"), [2.5, np.nan], "N")
    same(nm.ones(70_000, dtype=nm.float16).nanmean(), 1)
    with raises(nm.NamedError, "nanmean()", "'W'"):
        x.nanmean("W")


def test_allclose():
    x = nm.tensor([1, np.nan], names=("C",))
    assert x.allclose(x + 1e-6, equal_nan=True) is True
    assert nm.allclose(x, x) is False
    assert not nm.jit(nm.allclose)(x, x + 0.1, equal_nan=True).item()
    with raises(nm.NamedError, "allclose()", "'C'", "'N'"):
        x.allclose(x.rename("N"))
