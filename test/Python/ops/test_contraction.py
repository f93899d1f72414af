"""PyTorch's spellings of general contractions."""

import named_mlir as nm
import numpy as np

from checks import counting, raises, same


def test_einsum_tensordot_and_outer(subtests):
    (x, a), (w, b) = counting(2, 3, names="NK"), counting(3, 4, names="KM")
    same(nm.einsum("ij,jk", [x, w]), a @ b, "NM")
    same(nm.einsum(x, [..., 1], w, [1, 27], [27, ...]), (a @ b).T, "MN")
    same(nm.tensordot(x, w, 1), a @ b, "NM")
    same(nm.tensordot(x[:, :1], w, (["K"], [0])), a[:, :1] * b.sum(0), "NM")
    same(nm.outer(x[0] > 0, w[0] > 1), np.outer(a[0] > 0, b[0] > 1), "KM")
    for part, wrong in [
        ("over 3 dims", lambda: nm.tensordot(x, w, 3)),
        ("two lists of one length", lambda: nm.tensordot(x, w, (["K"], []))),
        (
            "the right operand has no dimension 'J'",
            lambda: nm.tensordot(x, w, ("K", "J")),
        ),
        ("from 0 to 51", lambda: nm.einsum(x, [0, 52])),
    ]:
        with subtests.test(), raises(nm.NamedError, part):
            wrong()
