"""A write into part of a tensor touches only that part of its memory."""

import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np
import pytest

from pages import find_touched_share, make_untouched

#: [layer, head, key, depth], with one page for each 16 keys.
SHAPE = (3, 2, 4096, 64)
ALL = slice(None)


def add_to_row(cache, row, at, _):
    cache[1, :, at] += row


def write_all_layers(cache, row, at, _):
    for count in range(20):
        cache[count % 3, :, at + count] = row * count


def shift_rows(cache, row, at, _):
    cache[0, :, 0] = row
    for count in range(20):
        cache[0, :, count + 1] = cache[0, :, count]


def swap_rows(cache, row, at, _):
    cache[0, :, 5] = row
    old = cache[0, :, 5] * 1
    cache[0, :, 5] = cache[0, :, at]
    cache[0, :, at] = old


def write_twice_through_a_view(cache, row, at, _):
    layer = cache[2]
    layer[:, 7] = row
    layer[:, at] = row + 1


def setting(find):
    """`find` gives a view and a key."""

    def write(cache, row, at, listed):
        view, key = find(cache, at, listed)
        view[key] = row

    return write


WRITES = {
    "integers": setting(lambda x, at, _: (x, (1, ALL, 9))),
    "from the end": setting(lambda x, at, _: (x, (-1, ALL, -9))),
    "a position": setting(lambda x, at, _: (x, (1, ALL, at))),
    "two positions": setting(lambda x, at, _: (x, (at % 3, ALL, at))),
    "a layer by position": setting(lambda x, at, _: (x[at % 3], (ALL, 9))),
    "nested views": setting(lambda x, at, _: (x[1:][0][..., :64], (ALL, at))),
    "a range": setting(lambda x, at, _: (x, (1, 0, slice(8, 12, 2)))),
    "a transpose": setting(lambda x, at, _: (x.swapaxes(0, 2), (at, ALL, 1))),
    "flat": setting(lambda x, at, _: (x.reshape(-1, 64), slice(7, 9))),
    "a list": setting(lambda x, _, listed: (x[1], (0, listed))),
    "a list in each head": setting(lambda x, _, listed: (x[1], (ALL, listed))),
    "lists apart": setting(lambda x, _, listed: (x[:, 1:], (listed % 3, 0, listed))),
    "a transposed list": setting(lambda x, _, listed: (x[1, 0].T, (ALL, listed))),
    "+=": add_to_row,
    "many": write_all_layers,
    "shifts": shift_rows,
    "a swap": swap_rows,
    "twice": write_twice_through_a_view,
}


def check_cost(write, expect, row_shape=(2, 64), dynamic=()):
    row = np.arange(1, 129, dtype=np.float32).reshape(row_shape)
    operands = row, np.array(100), np.array([301, 17])
    cache, expected = make_untouched(*SHAPE), np.zeros(SHAPE, np.float32)
    named = nm.from_numpy(cache, names=["layer", "head", "key", "depth"])
    call = lambda cache, *rest: write(cache.rename(None), *rest)  # noqa: E731
    if dynamic is not None:
        call = nm.jit(call, dynamic=dynamic)
    call(named, *map(nm.tensor, operands))
    assert find_touched_share(cache) < 0.02
    expect(expected, *operands)
    assert expected.any()
    np.testing.assert_array_equal(cache, expected)


@pytest.fixture(autouse=True)
def numpy_spelling(monkeypatch):
    monkeypatch.setattr(nm.Tensor, "swapaxes", nm.Tensor.transpose, raising=False)


@pytest.mark.parametrize("dynamic", [(), ("key",)])
@pytest.mark.parametrize("name", WRITES)
def test_subscripts(name, dynamic):
    shape = (64, 2) if name == "a transposed list" else (2, 64)
    check_cost(WRITES[name], WRITES[name], shape, dynamic)


def put(cache, row, at, listed):
    cache[1, 0, listed] = row


def fill(cache, row, at, listed):
    cache[1, 0, listed] = 7


METHODS = {
    "index_put_": (lambda x, row, i: x.index_put_([i], row), put),
    "accumulate": (lambda x, row, i: x.index_put_([i], row, accumulate=True), put),
    "index_add_": (lambda x, row, i: x.index_add_(0, i, row), put),
    "scatter_": (lambda x, row, i: x.scatter_(0, i[:, None].expand(2, 64), row), put),
    "scatter_add_": (
        lambda x, row, i: x.scatter_add_(0, i[:, None].expand(2, 64), row),
        put,
    ),
    "index_fill_": (lambda x, row, i: x.index_fill_(0, i, 7), fill),
    "subscript": (lambda x, row, i: x.__setitem__(i, row), put),
}


@pytest.mark.parametrize("dynamic", [None, (), ("key",)], ids=str)
@pytest.mark.parametrize("name", METHODS)
def test_index_methods_under_jit_and_eagerly(name, dynamic):
    method, expect = METHODS[name]

    def write(cache, row, at, listed):
        method(cache[1, 0], row, listed)

    check_cost(write, expect, dynamic=dynamic)


def test_attention_reads_only_what_is_in_use():
    @nm.jit(dynamic="seen")
    def attend(cache, seen, new):
        count = seen.size("seen")
        for layer in range(3):
            cache[layer, :, count] = new
            keys = cache[layer, :, : count + 1]
            new = F.scaled_dot_product_attention(new[:, None], keys, keys)[:, 0] + 1
        return new

    cache, new = make_untouched(*SHAPE), nm.ones(2, 64) / 8
    result = attend(cache, nm.empty(5, names=["seen"]), new)
    assert find_touched_share(cache) < 0.02
    expected = np.full(64, 1 / 8)
    for layer in range(3):
        np.testing.assert_allclose(cache[layer, 1, 5], expected, rtol=1e-5)
        weight = np.exp(expected @ expected / 8)
        expected = expected * weight / (weight + 5) + 1
    np.testing.assert_allclose(result.numpy()[0], expected, rtol=1e-5)


def test_a_returned_argument_is_not_copied():
    @nm.jit
    def write(cache, row):
        cache[1, 0, 3] = row
        return cache, cache[1]

    cache = make_untouched(*SHAPE)
    whole, layer = write(cache, nm.ones(64))
    assert find_touched_share(cache) < 0.02
    assert whole.data_ptr() == cache.ctypes.data
    assert layer.data_ptr() == cache[1].ctypes.data


def fill_by_scan(cache, row, at, _):
    def step(cache, position):
        cache[1, :, position] = row + cache[1, :, position - 1]
        return cache, None

    cache.copy_(nm.scan(step, cache, nm.arange(5) + at, over=None)[0])


def fill_by_while(cache, row, at, _):
    def step(carry):
        cache, position = carry
        cache[1, :, position] = row + cache[1, :, position - 1]
        return cache, position + 1

    cache.copy_(nm.while_loop(lambda c: c[1] < at + 5, step, (cache, at))[0])


@pytest.mark.parametrize("dynamic", [(), ("key",)])
@pytest.mark.parametrize("write", [fill_by_scan, fill_by_while])
def test_a_cache_that_a_loop_carries(write, dynamic):
    def expect(cache, row, at, _):
        for count in range(5):
            cache[1, :, at + count] = row * (count + 1)

    check_cost(write, expect, dynamic=dynamic)
