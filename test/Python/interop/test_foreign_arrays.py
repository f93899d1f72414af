"""Other libraries' arrays keep their names and their values, or are refused."""

import array
import collections

import named_mlir as nm
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from checks import counting, raises, same

x, values = counting(3, 3, names=("lat", "lon"))
fitting = xr.DataArray(values + 1, dims=("lat", "lon"))
swapped = xr.DataArray(values + 1, dims=("lon", "lat"))
ADD = nm.compile("""
!t = tensor<3x3xf32, #named.dims<lat, lon>>
func.func @main(%x: !t, %y: !t) -> !t {
  %z = named.add %x, %y : !t, !t -> !t
  return %z : !t
}""")


@pytest.mark.parametrize("make", [nm.tensor, nm.from_dlpack, nm.from_numpy])
def test_names_are_refined(make):
    assert make(x.rename(lon=None), names=("lat", "lon")).names == x.names
    for source in (x, fitting, fitting.variable):
        same(make(source), np.asarray(source), x.names)
        assert make(source, names=x.names).names == x.names
        for names in (("lon", "lat"), ("lat", "time")):
            with raises(nm.NamedError, "rename()", "'lon'"):
                make(source, names=names)


def test_names_are_refined_under_jit():
    with raises(nm.NamedError, "rename()"):
        nm.jit(lambda x: nm.tensor(x, names=("lon", "lat")))(x)


def test_lists_keep_names():
    joined = nm.tensor([[x.rename(lat=None), values], (values, fitting)])
    same(joined, [[values, values], [values, values + 1]], (None, None, "lat", "lon"))
    for other in (swapped, x.t()):
        with raises(nm.NamedError, "'lon'"):
            nm.tensor([x, other])
    with raises(nm.NamedError, "rename()"):
        nm.tensor([x, x], names=("pair", "lon", "lat"))


def assign(other):
    target = x.clone()
    target[:] = other
    return target + x


#: Each gives `x + other`.
USES = [
    lambda other: x + other,
    lambda other: nm.add(other, x),
    lambda other: x.clone().add_(other),
    lambda other: nm.where(x < 0, 0, other) + x,
    lambda other: np.add(other, x),
    lambda other: ADD(x, other),
    lambda other: nm.jit(lambda a, b: a + b[0])(x, [other]),
    lambda other: nm.jit(lambda a: a + other)(x),
    lambda other: nm.jit(lambda a: a + nm.tensor(other))(x),
    lambda other: nm.jit(lambda a: ADD(a, other))(x),
    lambda other: nm.vmap(lambda a, b: a + b, "n")(x.unsqueeze(0, name="n"), other)[0],
    lambda other: nm.grad(lambda a, b: (a * (b + x)).sum())(x, other),
    assign,
]


@pytest.mark.parametrize("use", USES)
def test_dims_count_wherever_an_array_is_taken(use):
    for other in (fitting, fitting.variable, fitting.astype(">f4")):
        same(use(other), 2 * values + 1, x.names)
    for other in (swapped, swapped.variable):
        with raises(nm.NamedError, "'lat'"):
            use(other)


def test_dims_of_an_index_and_dims_that_are_no_names():
    points = xr.DataArray([2, 0], dims="station")
    same(x[points], values[[2, 0]], ("station", "lon"))
    with raises(nm.NamedError, "'the lat'", ".values"):
        x + fitting.rename(lat="the lat")


def test_xarray_matches_tensors_by_name(subtests):
    labelled = x.to_xarray()
    for operation in (
        lambda a, b: a - b,
        lambda a, b: a == b,
        lambda a, b: a.where(b > 3),
        lambda a, b: xr.where(a > 3, a, b),
        lambda a, b: a.copy().__iadd__(b),
        lambda a, b: a.to_dataset(name="t") * b,
    ):
        with subtests.test():
            assert operation(swapped, x).identical(operation(swapped, labelled))
    assert (swapped.variable - x).identical((swapped - labelled).variable)
    assert (swapped - x[:, 0][:, None]).identical(swapped - labelled[:, 0])
    assert (swapped - x.rename(None)).identical(swapped - values)
    with raises(nm.NamedError, "refine_names"):
        swapped - x.rename(lon=None)
    with raises(nm.NamedError, "refine_names"):
        swapped.variable - x.rename(lon=None)
    assert not hasattr(x, "data") and not hasattr(x.rename(lon=None), "dims")
    np.testing.assert_array_equal(xr.DataArray(x.rename(lon=None)), values)
    wrapped = xr.DataArray(x, dims=x.names)
    assert wrapped.mean("lat").identical(labelled.mean("lat"))
    assert repr(wrapped) == repr(labelled) and (x.nbytes, x.itemsize) == (36, 4)


def test_jit_sees_later_values():
    labelled, row = fitting.copy(), values[0].copy()
    function = nm.jit(lambda: nm.tensor([row, row, row]) + labelled)
    function()
    row += 5
    labelled.values = values * 2
    same(function(), row + values * 2, x.names)


def test_float64_stays(subtests):
    times = np.array([1.7e9 + 1, 1.7e9 + 2])
    frame = pd.DataFrame({"t": times})
    for data in (
        frame,
        [frame],
        array.array("d", times),
        memoryview(times),
        [times.tolist()[0], times[1]],
        collections.deque(times),
        [times.tolist()[:1], times[1:]],
    ):
        with subtests.test():
            assert nm.tensor(data).flatten().tolist() == times.tolist(), data
    zero = nm.zeros(1, names=["C"])
    for result in (zero + frame, frame - zero, nm.jit(nm.add)(zero, frame)):
        same(result, frame, (None, "C"), rtol=0)
    for data in ([1.0, np.float32(2)], collections.deque([0.5]), [[], []]):
        assert nm.tensor(data).dtype is nm.float32
    mixed = pd.DataFrame({"t": times, "on": [True, False]})
    same(nm.tensor(mixed, dtype=nm.float64), np.c_[times, [1, 0]], rtol=0)
    with raises(nm.NamedError, "int64"):
        nm.tensor([2**63, -1])


def test_masked_arrays(subtests):
    class Variable:
        """As in netCDF4."""

        def __init__(self, values):
            self.values = values

        def __array__(self, dtype=None, copy=None):
            return self.values

    whole = np.ma.masked_array(values + 1, False)
    holed = np.ma.masked_greater(values + 1, 5)
    for use in [
        *(USES[:4] + USES[5:]),
        lambda other: nm.from_dlpack(other) + x,
        lambda other: nm.tensor([other])[0] + x,
        lambda other: nm.tensor([list(row) for row in other]) + x,
        lambda other: nm.tensor(Variable(other)) + x,
    ]:
        with subtests.test():
            same(use(whole), 2 * values + 1)
            with raises(nm.Error, "masked", "filled"):
                use(holed)
    for use in (x.__getitem__, x.tensor_split):
        with raises(nm.Error, "masked"):
            use(np.ma.masked_array([0, 1], [False, True]))
    function = nm.jit(lambda: x + whole)
    function()
    whole[0, 0] = np.ma.masked
    with raises(nm.Error, "masked"):
        function()
    assert np.add(x, holed).sum() == (values + holed).sum()
    assert (holed == x + 1).all()
