"""PyTorch's spellings of indexing by tensors."""

import ctypes
import mmap

import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np

from checks import compiles, counting, each_mode, raises, same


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
    with raises(nm.NamedError, "needs integers"):
        x[i.float()]


def test_several_tensors_in_an_index():
    x, a = counting(2, 3, 4, names="NCW")
    i, j = indices([[1], [-2]], "PQ").rename(Q=None), indices([2, -1, 0], "Q")
    same(x[:, i, j], a[:, i.numpy(), j.numpy()], "NPQ")
    same(x[i, :, j], a[i.numpy(), :, j.numpy()], "PQC")
    with raises(nm.Error, "indexing", "out of range for dimension 'W'", "(4 vs 4)"):
        x[:, i, j + 2]
    with raises(nm.NamedError, "indices[0]", "indices[1]", "'Q'", "'R'"):
        x[:, j, j.rename("R")]


def test_writing_by_name():
    x, _ = counting(2, 3, names="NC")
    i, values = indices([2, 2, 0], "P"), nm.tensor([7.0, 8, 9], names=("P",))
    same(x.index_put([i], values, dims="C"), [[9, 1, 8], [9, 4, 8]], "NC")
    same(x.index_put([i], values, True, dims="C"), [[9, 1, 17], [12, 4, 20]], "NC")
    same(
        x.scatter("C", i.expand(2, 3), values.expand(2, 3)),
        [[9, 1, 8], [9, 4, 8]],
        "NC",
    )
    same(
        x.index_put([x[0] != 1], values[:2].rename("C"), dims="C"),
        [[7, 1, 8], [7, 4, 8]],
        "NC",
    )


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


@each_mode
@nm.strict()
def test_scatter_reduce(mode):
    (x, _), (source, _) = counting(2, 3, names="NK"), counting(2, 2, names="NP")
    i = indices([[2, 2], [0, 1]], "NP")
    reduce = mode(nm.scatter_reduce)
    same(reduce(x, "K", i, source, "mean"), [[0, 1, 1], [2.5, 3.5, 5]], "NK")
    with raises(nm.NamedError, "scatter_reduce()", "'P'", "'Q'", "the source"):
        reduce(x, "K", i, source.rename(P="Q"), "sum")


@each_mode
@nm.strict()
def test_masked_scatter_and_nonzero(mode):
    x, a = counting(2, 3, names="NC")
    same(mode(nm.masked_scatter)(x, x[0] != 1, -x), [[0, 1, -1], [-2, 4, -3]], "NC")
    with raises(nm.NamedError, "masked_scatter()", "'C'", "'N'"):
        mode(nm.masked_scatter)(x, x[:, 0] > 0, x)
    same(mode(nm.nonzero)(x, names=[*"PD"]), np.argwhere(a), "PD")
    picked = mode(lambda x: x[x.nonzero(as_tuple=True, names=["P"])])(x)
    same(picked, a[a != 0], "P")
