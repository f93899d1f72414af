"""Sorting, and the greatest elements."""

import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np

from checks import compiles, counting, raises, same


def test_order():
    x = nm.tensor([1.0, float("nan"), 3.0, 1.0], names=("N",))
    same(x.argsort("N", descending=True, stable=True), [1, 2, 0, 3], "N")
    same(x.topk(2, largest=False).indices, [0, 3], "N")
    with compiles(0):
        same(x.topk(3, largest=False).values, [1, 1, 3])
    with raises(nm.NamedError, "'N'", "'k' is 5"):
        x.topk(5)
    same(x.argmin(), 1)
    same(x.nansum(), 5)


def test_sizes_under_jit():
    @nm.jit(dynamic=["N"])
    def halves(x):
        best = x.topk(x.size("N") // 2).indices
        return F.one_hot(best, x.size("N"), name="K"), x.topk(1).values + x

    x, a = counting(4, names="N")
    marks, raised = halves(x)
    same(marks, np.eye(4)[[3, 2]], "NK")
    same(raised, a + 3)
