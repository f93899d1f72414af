"""DLPack with NumPy, in both directions."""

import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from native_checks import read, refuse, share


@pytest.mark.parametrize(
    "dtype, name",
    list(
        {
            "?": "i1",
            "u1": "ui8",
            "i1": "i8",
            "i2": "i16",
            "i4": "i32",
            "i8": "i64",
            "f2": "f16",
            "f4": "f32",
            "f8": "f64",
        }.items()
    ),
)
def test_dtypes(dtype, name):
    x = np.arange(24).astype(dtype).reshape(4, 6)[::-1, 1::2]
    array = share(x)
    assert (array.dtype, array.shape, array.strides) == (name, (4, 3), (-6, 2))
    assert array.address == x.ctypes.data and array.writable
    back = np.from_dlpack(array)
    assert back.ctypes.data == x.ctypes.data and back.flags.writeable
    assert_array_equal(back, x, strict=True)


def test_refusals():
    for dtype in ["complex64", "complex128", "uint16", "uint32", "uint64"]:
        refuse(f"the dtype {dtype} is not supported", share, np.zeros(2, dtype))
    refuse("byte order", share, np.zeros(2, ">f4"))
    refuse("but got a list", share, [1])
    refuse("but got a NoneType", share, None)


class Old:
    """A producer from before DLPack 1."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_old_producers_and_capsules():
    x = np.arange(3.0)
    assert share(Old(x)).address == x.ctypes.data and not share(Old(x)).writable
    assert np.from_dlpack(Old(share(x))).ctypes.data == x.ctypes.data
    capsule = x.__dlpack__(max_version=(1, 0))
    assert share(capsule).writable
    refuse("consumed already", share, capsule)


def test_read_only_memory_and_devices():
    # Read-only memory stays so, or for a consumer that could not know it, is copied.
    x = np.arange(3.0)
    x.flags.writeable = False
    frozen = share(x)
    assert not frozen.writable and not np.from_dlpack(frozen).flags.writeable
    assert np.from_dlpack(Old(frozen)).tolist() == [0, 1, 2]
    assert np.from_dlpack(Old(frozen)).ctypes.data != x.ctypes.data
    assert isinstance(
        refuse("needs a copy", frozen.__dlpack__, copy=False), BufferError
    )
    copy = np.from_dlpack(frozen, copy=True)
    assert copy.flags.writeable and not np.shares_memory(copy, x)
    refuse("takes no stream", frozen.__dlpack__, stream=5)
    refuse("device type 4", frozen.__dlpack__, dl_device=(4, 0))

    emulated = frozen.copy("cuda-emulated")
    assert emulated.__dlpack_device__() == (12, 0) and frozen.__dlpack_device__() == (
        1,
        0,
    )
    assert read(emulated).tolist() == [0, 1, 2]
    assert share(emulated).address == emulated.address
    refuse("device='cpu'", np.from_dlpack, emulated)
    refuse("needs a copy", np.from_dlpack, emulated, device="cpu", copy=False)


@pytest.mark.parametrize("hold", [np.from_dlpack, lambda array: array.__dlpack__()])
def test_the_owner_is_released(hold):
    # The owner goes with its last holder: a consumer, or a capsule that none took.
    owner = np.arange(5)
    alive = weakref.ref(owner)
    held = hold(share(owner))
    del owner
    assert alive() is not None
    del held
    assert alive() is None


def test_a_long_chain_of_owners():
    # Going there and back makes a chain, which is not dropped by recursion.
    x = np.arange(5)
    alive = weakref.ref(x)
    for _ in range(200_000):
        x = np.from_dlpack(share(x))
    del x
    assert alive() is None
