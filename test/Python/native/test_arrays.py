"""Views, copies and assignments of `Array`, against NumPy's."""

import gc
import weakref

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal

from checks import each_target
from native_checks import Array, read, refuse, share

pytestmark = each_target


def view_like(array, base, view):
    """Of `array`, which is a copy of `base`, what `view` is of that."""
    offset = (view.ctypes.data - base.ctypes.data) // base.itemsize
    return array.view(view.shape, [s // base.itemsize for s in view.strides], offset)


def draw_view(random, base, shape):
    """Any slice and permutation of `base` that has this shape."""
    view = base.transpose(random.permutation(base.ndim))
    for dim, size in enumerate(shape):
        room = view.shape[dim]
        step = int(random.choice([1, 1, 2])) if 2 * size <= room else 1
        start = random.integers(room - (size - 1) * step)
        cut = slice(start, start + (size - 1) * step + 1, step)
        view = view[(slice(None),) * dim + (cut,)]
        if random.random() < 0.3:
            view = np.flip(view, dim)
    return view


def test_views_are_read_and_written(device):
    """From the host, the device and the array itself."""
    random = np.random.default_rng(0)
    for trial in range(120):
        dtype = ["u1", "f2", "i4", "f8"][trial % 4]
        rank, side = [(1, 200), (2, 70), (3, 7)][trial % 3]
        base = random.integers(100, size=(side,) * rank).astype(dtype)
        other = random.integers(100, size=base.shape).astype(dtype)
        shape = [
            random.choice([1, side, *random.integers(1, side, 3)]) for _ in base.shape
        ]
        array = share(base).copy(device)
        assert array.device == device and array.writable and array.is_contiguous
        target = draw_view(random, base, shape)
        view = view_like(array, base, target)
        assert view.is_contiguous == target.flags.c_contiguous
        assert_array_equal(read(view.copy(device)), target, strict=True)
        assert view.to_bytes() == target.tobytes()

        for home, holder in [
            (base, array),
            (other, share(other)),
            (other, share(other).copy(device)),
        ]:
            source = draw_view(random, home, shape)
            if random.random() < 0.2:
                source = np.broadcast_to(source[..., :1], shape)
            view.assign(view_like(holder, home, source))
            target[...] = source.copy()
            assert_array_equal(read(array), base)

        on_host = draw_view(random, other, shape)
        share(on_host).assign(view)
        assert_array_equal(on_host, target)


@pytest.mark.parametrize(
    "special",
    [
        np.zeros((2, 0, 3), "f4"),
        np.array(True),
        np.ones((1,) * 64, "i2"),
    ],
)
def test_no_elements_no_dims_and_the_most_dims(special, device):
    array = share(special).copy(device)
    array.assign(share(special))
    assert_array_equal(read(array), special, strict=True)
    again = Array.from_bytes(array.to_bytes(), array.dtype, array.shape)
    assert again.writable and again.device == "cpu"
    assert_array_equal(read(again), special, strict=True)


def test_misaligned_memory(device):
    odd = np.frombuffer(bytearray(range(49)), "i4", offset=1).reshape(3, 4).T
    assert_array_equal(read(share(odd).copy(device)), odd)


def test_the_bounds_of_views(device, subtests):
    x = share(np.arange(12, dtype="f4")).copy(device)
    middle = x.view([2], [1], 5)
    assert middle.address == x.address + 20
    assert read(middle.view([3], [-2], -1)).tolist() == [4, 2, 0]
    assert middle.view([0, 9], [9, 1], 999).shape == (0, 9)
    for shape, strides, offset in [
        ([13], [1], 0),
        ([1], [1], 12),
        ([2], [-1], 0),
        ([], [], -1),
        ([], [], 2**62),
    ]:
        with subtests.test():
            refuse("outside the array's memory", x.view, shape, strides, offset)
    refuse("outside the array's memory", share(np.zeros(0)).view, [1], [1], 0)
    refuse("beyond any address", x.view, [5], [2**62], 0)
    refuse("negative", x.view, [-1], [1], 0)
    refuse("overflows", x.view, [2**40, 2**40], [0, 0], 0)
    refuse("rank must be from 0 to 64", x.view, [1] * 65, [0] * 65, 0)
    refuse("one stride for each size", x.view, [1], [], 0)
    refuse("out of memory", x.view([2**58], [0], 0).copy, device)
    refuse("unknown target 'tpu'", x.copy, "tpu")


def test_refused_assignments(device):
    x = share(np.arange(12, dtype="f4")).copy(device)
    middle = x.view([2], [1], 5)
    refuse("cannot write f32 of shape [2] into f32 of shape [12]", x.assign, middle)
    refuse("cannot write f64 of shape [2] into f32", middle.assign, share(np.zeros(2)))
    frozen = share(np.broadcast_to(np.float32(1), (2,)))
    assert not frozen.writable and not frozen.view([1], [1], 0).writable
    refuse("read-only", frozen.assign, middle)


def test_overlapping_targets(device):
    random = np.random.default_rng(0)
    # A target is refused just if two of its elements meet, however they interleave.
    for _ in range(150):
        shape, strides = random.integers(1, 4, 2), random.integers(-5, 6, 2)
        base = np.zeros(41, "i4")
        array = share(base).copy(device)
        places = as_strided(np.arange(41)[20:], shape, 8 * strides)
        values = np.arange(1, places.size + 1, dtype="i4").reshape(shape)
        view = array.view(shape.tolist(), strides.tolist(), 20)
        if len(np.unique(places)) < places.size:
            refuse("overlap", view.assign, share(values))
        else:
            view.assign(share(values))
            base[places] = values
        assert_array_equal(read(array), base)


def test_refused_bytes():
    refuse("need 8 byte(s), but there are 3", Array.from_bytes, b"abc", "f32", [2])
    refuse("unknown dtype 'f33'", Array.from_bytes, b"", "f33", [0])
    refuse("negative", Array.from_bytes, b"", "i8", [-1, 0])


def test_the_owner_lives_as_long_as_its_views():
    # A view keeps the owner, however many others came between.
    owner = np.arange(4)
    alive = weakref.ref(owner)
    view = share(owner)
    del owner
    for _ in range(100_000):
        view = view.view([4], [1], 0)
    gc.collect()
    assert alive() is not None and read(view).tolist() == [0, 1, 2, 3]
    del view
    assert alive() is None
