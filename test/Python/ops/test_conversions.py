"""Printing, pickling, and exchange with NumPy and Python's numbers."""

import copy
import gc
import operator
import pickle

import named_mlir as nm
import numpy as np
import pytest

from checks import counting, raises, same
from processes import ROOT

DTYPES = "float16 bfloat16 float32 float64 uint8 int8 int16 int32 int64 bool".split()  # noqa: SIM905


def test_printing():
    x, _ = counting(2, 2, names=("N", None))
    assert (
        repr(x)
        == "tensor([[0., 1.],\n        [2., 3.]], names=('N', None), size=(2, 2))"
    )
    assert (
        str(nm.tensor(1.5, dtype=nm.bfloat16))
        == "tensor(1.5, dtype=named_mlir.bfloat16)"
    )
    assert (
        str(nm.zeros(0, 3, names=("None", "C")))
        == "tensor([], names=('None', 'C'), size=(0, 3))"
    )
    assert len(repr(nm.zeros(1).expand(10**6, 10**6))) < 500
    assert f"{x.sum():.2f}" == "6.00"


def test_numbers():
    x = nm.tensor([[2.5]], names=("N", "C"))
    assert (float(x), int(x), bool(x), x.item(), x.tolist()) == (
        2.5,
        2,
        True,
        2.5,
        [[2.5]],
    )
    assert nm.tensor(2**62 + 1).item() == 2**62 + 1 and nm.tensor(True).item() is True
    assert "abc"[nm.tensor(1)] == "b" and [row.names for row in x] == [("C",)]
    assert (np.float64(2) * x).dtype == nm.float32 and (np.ones(1) + x).names == x.names
    assert (x == None) is False and len({x, x.clone()}) == 2  # noqa: E711


@pytest.mark.parametrize(
    "data, name",
    [
        ([1.0], "float32"),
        ([], "float32"),
        ([1, True], "int64"),
        ([[True]], "bool"),
        (np.float64(1), "float64"),
        ([np.zeros(2)], "float64"),
        (np.arange(2, dtype=">i2"), "int16"),
    ],
)
def test_default_types(data, name):
    assert nm.tensor(data).dtype is getattr(nm, name), data


def test_values_survive_the_choice_of_a_dtype():
    assert nm.tensor([0.1], dtype=nm.float64).item() == 0.1
    assert nm.tensor(np.arange(2, dtype=">i2")).tolist() == [0, 1]


def samples():
    values = [[0, 1, 2], [3, 100, 1]]
    for name in DTYPES:
        yield nm.tensor(values, names=("class", None), dtype=getattr(nm, name)).t()
    yield nm.tensor(-0.5)
    yield nm.zeros(0, 2, names=("N", "self"))


def describe(x):
    return x.names, x.shape, x.dtype, x.tolist()


def test_copies(subtests):
    for x in samples():
        with subtests.test():
            before = describe(x)
            for twin in (pickle.loads(pickle.dumps(x)), copy.deepcopy({"x": x})["x"]):
                assert describe(twin) == before
                twin.zero_()
                assert describe(x) == before


def test_stored_pickles_open():
    stored = pickle.loads((ROOT / "test/Python/Inputs/version-1.pickle").read_bytes())
    assert list(map(describe, stored)) == list(map(describe, samples()))
    restore, (_, *fields) = nm.ones(2).__reduce__()
    with raises(nm.Error, "version 2"):
        restore(2, *fields)
    with raises(nm.Error):
        restore(1, *fields[:-1], b"short")


def test_dlpack_shares_memory():
    array = np.arange(6.0).reshape(2, 3)
    x = nm.from_dlpack(array, names=("N", "C"))
    for back in (np.from_dlpack(x), x.numpy(), np.asarray(x)):
        assert np.shares_memory(back, array)
    doubled = x * 2
    array += 1
    same(x, array, "NC")
    same(doubled, 2 * (array - 1))
    x.t().mul_(0)
    assert not array.any()
    kept = (x + 1).t().numpy()
    del x, array
    gc.collect()
    assert (kept == 1).all()


def test_any_layout(subtests):
    base = np.arange(24, dtype=np.float32).reshape(4, 6)
    frozen = base.copy()
    frozen.flags.writeable = False
    broadcast = np.broadcast_to(base[0], (4, 6))
    for array in (base.T, base[::-1, ::-2], base[1:, 2:], frozen, broadcast):
        with subtests.test():
            x = nm.from_dlpack(array, names=("N", "C"))
            same(x.cumsum("C"), array.cumsum(1), "NC")
            same(x.flatten(["N", "C"], "F")[1::2], array.ravel()[1::2], "F")
            same(nm.jit(lambda x: x.sum("N"))(x), array.sum(0), "C")
    x = nm.from_dlpack(frozen)
    with raises(nm.Error, "read-only"):
        x[0].add_(1)
    assert not x.numpy().flags.writeable and (frozen == base).all()


def test_numpy_operators_and_functions():
    x, a = counting(2, 3, names="NC")
    kept = v = np.ones(3, "f")
    v += x[1]
    v *= x[0]
    assert v is kept and v.tolist() == ((1 + a[1]) * a[0]).tolist()
    for name in "add sub mul truediv floordiv mod pow eq ne lt le gt ge".split():  # noqa: SIM905
        function = getattr(operator, name)
        for left in (np.float32([1, 2, 3]), np.float32(2)):
            same(function(left, x + 1), function(left, a + 1), "NC")
    same(np.ones((4, 2), "f") @ x, np.ones((4, 2)) @ a, [None, "C"])
    assert (np.float64(2) * x.int()).dtype is nm.float32
    assert (np.sum(x), np.mean(x), np.shape(x)) == (15, 2.5, (2, 3))
    assert np.array_equal(np.max(x, axis=0), a[1])
    assert np.array_equal(np.exp(x), np.exp(a))
    assert np.array_equal(np.concatenate([x, a]), np.concatenate([a, a]))
    np.negative(a, out=x)
    same(x, -a, "NC")


def test_properties():
    x, _ = counting(2, 3, names="NC")
    assert (x.is_cuda, x.get_device(), x.nelement()) == (False, -1, 6)
    placed = x.to("cuda-emulated")
    assert (placed.is_cuda, placed.get_device()) == (True, 0)
    typed = [x.to(getattr(nm, name)) for name in DTYPES]
    assert [y.element_size() for y in typed] == [2, 2, 4, 8, 1, 1, 2, 4, 8, 1]
    assert [y.dtype for y in typed if not y.is_signed()] == [nm.uint8, nm.bool]
    assert 1 in x and x[0] in x and 7 not in x
    with raises(TypeError, "type_as() needs a tensor"):
        x.type_as(1)
    with raises(TypeError, "(name, size) pairs"):
        x.unflatten("C", [("a", 1, 2)])
