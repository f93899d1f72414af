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
