"""Repeating and replacing a range by name. PyTorch's spellings are in `interop`."""

import named_mlir as nm
import numpy as np

from checks import compiles, counting, raises, same


def test_repeat():
    x, a = counting(2, 3, names="NC")
    same(x.repeat(2, 1, 2), np.tile(a, (2, 1, 2)), [None, *"NC"])
    same(x.repeat(2, dims="N"), np.tile(a, (2, 1)), "NC")
    same(x.repeat_interleave(2, "C"), a.repeat(2, 1), "NC")
    with compiles(0):
        same(x.repeat_interleave(5, "C"), a.repeat(5, 1), "NC")
    with raises(nm.NamedError, "a count of 0 or more for each"):
        x.repeat(2, 2, dims="N")
    with raises(TypeError, "one integer count"):
        x.repeat_interleave(nm.tensor([1, 2]), "N")


def test_slice_scatter():
    cache, _ = counting(2, 3, names="NT")
    new = nm.full((2, 1), 9.0, names=("N", "new"))
    same(cache.slice_scatter(new, "T", 1, 2), [[0, 9, 2], [3, 9, 5]], "NT")
    with compiles(0):
        same(cache.slice_scatter(new, "T", -1), [[0, 1, 9], [3, 4, 9]], "NT")
    with raises(nm.NamedError, "size 1 for a range of size 2 of 'T'"):
        cache.slice_scatter(new, "T", 1)
    rest = nm.jit(lambda x, y: x.slice_scatter(y, "T", 2), dynamic=["T"])
    same(rest(cache, new), [[0, 1, 9], [3, 4, 9]], "NT")
    for size in (2, 4):
        with raises(nm.Error, "'new'"):
            rest(nm.zeros(2, size, names=("N", "T")), new)


def test_tile():
    x, a = counting(2, 3, names="NC")
    same(x.tile(2), np.tile(a, 2), "NC")
    same(nm.tile(x, {"N": 2}), np.tile(a, (2, 1)), "NC")
    with raises(nm.NamedError, "tile()", "'W'"):
        x.tile({"W": 2})
