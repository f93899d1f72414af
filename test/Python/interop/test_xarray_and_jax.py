"""Tensors to and from xarray, JAX, SciPy and ml_dtypes."""

import ml_dtypes
import named_mlir as nm
import numpy as np
import pytest
import xarray

from checks import counting, raises, same

pytestmark = [pytest.mark.full, pytest.mark.own_process]


def test_xarray():
    values = np.arange(6.0).reshape(2, 3)
    array = xarray.DataArray(values, dims=("lat", "lon"), coords={"lat": [10, 20]})
    x = nm.from_xarray(array.T)
    same(x, values.T, ("lon", "lat"))
    assert np.shares_memory(x.numpy(), values)
    expected = array.mean("lon").drop_vars("lat")
    xarray.testing.assert_identical(x.mean("lon").to_xarray(), expected)
    # As netCDF 3 stores it.
    same(nm.from_xarray(array.astype(">f4")), values, array.dims)
    same(nm.from_xarray(array.sum()), 15, ())
    with raises(nm.NamedError, "'lat itude'"):
        nm.from_xarray(array.rename(lat="lat itude"))
    with raises(nm.NamedError, "datetime64"):
        nm.from_xarray(array.astype("datetime64[ns]"))
    with raises(TypeError, "Dataset"):
        nm.from_xarray(array.to_dataset(name="t"))
    with raises(nm.NamedError, "refine_names"):
        nm.to_xarray(x.rename(lat=None))


def test_jax():
    import jax.numpy as jnp

    array = jnp.arange(6.0).reshape(2, 3)
    x = nm.from_dlpack(array, names=("N", "C"))
    assert x.data_ptr() == array.unsafe_buffer_pointer()
    with raises(nm.Error, "read-only"):
        x.add_(1)
    y = x * 2
    back = jnp.from_dlpack(y)
    assert back.unsafe_buffer_pointer() == y.data_ptr() and (back == array * 2).all()


def test_scipy_ufuncs():
    import scipy.special

    x, array = counting(2, 2, names="NC")
    x, array = 1 / (x + 2), 1 / (array + 2)
    for ufunc in (scipy.special.xlogy, scipy.special.betainc, scipy.special.hyp2f1):
        same(ufunc(*[x] * ufunc.nin), ufunc(*[array] * ufunc.nin), "NC")
        with raises(nm.NamedError, f"{ufunc.__name__}() matches"):
            ufunc(*[x] * (ufunc.nin - 1), x.t())


def test_bfloat16():
    import jax.numpy as jnp

    x, array = counting(3, dtype=ml_dtypes.bfloat16)
    assert x.dtype is nm.bfloat16 and (x + 1).tolist() == (array + 1).tolist()
    assert jnp.from_dlpack(x).tolist() == array.tolist()
