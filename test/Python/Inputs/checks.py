"""What the tests of the Python package share."""

import contextlib
import io
import os
import sys
import warnings
from unittest import mock

import named_mlir as nm
import numpy as np
import pytest

each_target = pytest.mark.parametrize("target", ["cpu", "cuda-emulated", "cuda"])


def jit_dynamic(function):
    """`nm.jit`, with each named dim of the first argument dynamic."""

    def call(x, *args, **kwargs):
        return nm.jit(function, dynamic=[*filter(None, x.names)])(x, *args, **kwargs)

    return call


each_mode = pytest.mark.parametrize(
    "mode", [lambda f: f, nm.jit, jit_dynamic], ids=["eager", "jit", "dynamic"]
)


@contextlib.contextmanager
def raises(kind, *parts):
    try:
        yield
    except kind as error:
        for part in parts:
            assert part in str(error), (part, str(error))
    else:
        raise AssertionError(f"no {kind.__name__}")


@contextlib.contextmanager
def compiles(count):
    """How many programs the block needs that this process has not seen."""

    def seen():
        info = nm.cache_info()
        return info["compiled"] + info["disk_hits"]

    before = seen()
    yield
    assert seen() - before == count, seen() - before


@contextlib.contextmanager
def warns(part):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield caught
    assert [w.category for w in caught] == [nm.NamedWarning], caught
    assert part in str(caught[0].message), caught[0]


def counting(*shape, names=None, dtype=np.float32):
    """A tensor of distinct values, and a NumPy array of the same."""
    array = np.arange(np.prod(shape, dtype=int)).astype(dtype).reshape(shape)
    return nm.tensor(array, names=names and tuple(names)), array


def same(tensor, array, names=None, rtol=1e-5):
    array = np.asarray(array)
    assert tensor.shape == array.shape, (tensor.shape, array.shape)
    np.testing.assert_allclose(tensor.numpy(), array, rtol=rtol, atol=rtol / 10)
    assert names is None or tensor.names == tuple(names), tensor.names


def resident_bytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGESIZE")


def run_main(module, *arguments):
    """What an example prints for this command line."""
    with (
        mock.patch.object(sys, "argv", [module.__file__, *arguments]),
        contextlib.redirect_stdout(io.StringIO()) as output,
    ):
        module.main()
    return output.getvalue()
