# RUN: %python %s
"""PyTorch's spellings of indexing by tensors, sorting and general products."""

import ctypes
import mmap

import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np

from checks import compiles, counting, raises, run_tests, same


def indices(values, names=None):
    return nm.tensor(values, names=names and tuple(names))


def test_a_tensor_in_an_index():
    x, a = counting(2, 3, 4, names="NCW")
    i = indices([[2, -1], [0, 1]], "PQ")
    same(x[:, i], a[:, [[2, -1], [0, 1]]], "NPQW")
    same(x[1, None, ..., i.int()], a[1][None][..., i.numpy()], [None, *"CPQ"])
    same(x[[1, 0]], a[[1, 0]], [None, *"CW"])
    same(x[[]], a[[]])
    with raises(nm.Error, "out of range for dimension 'N'", "(2 vs 2)"):
        x[np.array([0, 2])]
    with raises(TypeError, "at most one tensor"):
        x[i, i]
    with raises(nm.NamedError, "needs integers"):
        x[i.float()]
    with raises(TypeError, "index_add_"):
        x[:, i] = 0


def test_embedding():
    weight, a = counting(3, 2, names="VE")
    tokens = indices([2, 0], "T")
    rows = F.embedding(tokens, weight, padding_idx=0, max_norm=3, norm_type=1)
    same(rows, [a[2] / 3, a[0]], "TE")
    same(weight, a)
    with raises(nm.Error, "out of range for dimension 'V'", "(-2 vs 0)"):
        F.embedding(-tokens, weight)
    with raises(nm.RangeError, "'V'", "has size 3, but padding_idx is 3"):
        F.embedding(tokens, weight, padding_idx=3)


def test_a_lookup_touches_only_its_rows():
    page = mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, 3 * page), np.float32).reshape(3, -1)
    memory[1] = 7
    weight = nm.from_dlpack(memory, names=("V", "E"))
    for row in (0, 2):  # Reading these now ends the process.
        address = ctypes.c_void_p(memory[row].ctypes.data)
        assert ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(page), 0) == 0
    for embed in (F.embedding, nm.jit(F.embedding)):
        same(embed(indices([1, 1], "T"), weight), memory[[1, 1]], "TE")


def test_one_hot():
    labels = indices([2, 0], "N")
    same(F.one_hot(labels, name="K"), [[0, 0, 1], [1, 0, 0]], "NK")
    with compiles(0):
        same(F.one_hot(labels, 4, name="K"), np.eye(4)[[2, 0]])
    with raises(nm.Error, "out of range for dimension 'K'"):
        F.one_hot(labels, 2, name="K")


def test_a_shorter_index_uses_the_start():
    x, _ = counting(3, 2, names="NV")
    i = indices([[1], [0]], "NP")
    same(x.gather("V", i), [[1], [2]], "NP")
    source = nm.full((3, 2), 10.0, names=("N", "P"))
    same(x.scatter_add("V", i, source), [[0, 11], [12, 3], [4, 5]], "NV")


def test_scalars_count_as_one_element():
    x, zero = nm.tensor(3.0), indices(0)
    same(x.gather(0, zero), 3)
    same(x.index_select(0, zero), 3)
    same(x.scatter_add(0, zero, x), 6)
    same(x.index_add(0, zero, x, alpha=2), 9)
    with raises(nm.NamedError, "takes one index"):
        x.index_select(0, indices([0, 0]))


def test_adding_in_place():
    x = nm.zeros(3, names=("K",))
    assert x.index_add_("K", indices([1, 1], "P"), nm.ones(2), alpha=-2) is x
    same(x, [0, -4, 0], "K")
    with raises(nm.Error, "'K'"):
        x.index_add_("K", indices([0, 3]), nm.ones(2))
    same(x, [0, -4, 0])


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


def test_products():
    (x, a), (w, b) = counting(2, 3, names="NK"), counting(3, 4, names="KM")
    same(nm.einsum("ij,jk", [x, w]), a @ b, "NM")
    same(nm.einsum(x, [..., 1], w, [1, 27], [27, ...]), (a @ b).T, "MN")
    same(nm.tensordot(x, w, 1), a @ b, "NM")
    same(nm.tensordot(x[:, :1], w, (["K"], [0])), a[:, :1] * b.sum(0), "NM")
    same(nm.outer(x[0] > 0, w[0] > 1), np.outer(a[0] > 0, b[0] > 1), "KM")
    for part, wrong in [
        ("over 3 dims", lambda: nm.tensordot(x, w, 3)),
        ("two lists of one length", lambda: nm.tensordot(x, w, (["K"], []))),
        ("operand #1 has no dimension 'J'", lambda: nm.tensordot(x, w, ("K", "J"))),
        ("from 0 to 51", lambda: nm.einsum(x, [0, 52])),
    ]:
        with raises(nm.NamedError, part):
            wrong()


run_tests(globals())
