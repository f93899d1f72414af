"""Random programs of views and writes give what they give in NumPy."""

import random

import named_mlir as nm
import numpy as np
import pytest

SHAPES = [(3, 4, 5), (4, 1, 6), (6, 6)]
NAMES = [("a", "b", "c"), ("b", "u", "d"), ("d", "e")]


def take_view(rng, x):
    """A step that takes a view of a tensor like `x`: a function for each library."""
    dim = rng.randrange(x.ndim) if x.ndim else None
    kind = rng.choice(["point", "point", "number", "range", "range", "other", "other"])
    if dim is None or not x.size:
        kind = "new"
    elif kind == "other":
        kind = rng.choice(["new", "swap", "swap", "flat", "diagonal", "split", "drop"])
    if kind == "new":
        key = (slice(None),) * rng.randint(0, x.ndim) + (None,)
        return (lambda x, _: x[key],) * 2
    before, size = (slice(None),) * dim, x.shape[dim]
    if kind == "point":
        key = (*before, rng.randrange(-size, size), ...)
        return (lambda x, _: x[key],) * 2
    if kind == "number":
        place = rng.randrange(-size, size)
        return (
            lambda x, _: x[(*before, place, ...)],
            lambda x, zero: x[(*before, zero + place)],
        )
    if kind == "range":
        start = rng.randrange(-size, size)
        key = (
            *before,
            slice(start, rng.choice([None, size + 2, -1]), rng.randint(1, 2)),
        )
        return (lambda x, _: x[key],) * 2
    other = rng.randrange(x.ndim)
    if kind == "diagonal" and other != dim:
        offset = rng.randint(-1, 1)

        def diagonal(x, _):
            view = x.diagonal(offset, dim, other)
            view.flags.writeable = True
            return view

        return diagonal, lambda x, _: x.diagonal(offset, dim, other)
    if kind == "flat":
        return (lambda x, _: x.reshape(-1),) * 2
    if kind == "split" and size % 2 == 0:
        shape = (*x.shape[:dim], 2, size // 2, *x.shape[dim + 1 :])
        return lambda x, _: x.reshape(shape), lambda x, _: x.unflatten(dim, (2, -1))
    if kind == "drop" and size == 1:
        return (lambda x, _: x.squeeze(dim),) * 2
    return lambda x, _: x.swapaxes(dim, other), lambda x, _: x.transpose(dim, other)


def make_write(rng, values):
    """A step that writes one of `values`."""
    at = rng.randrange(len(values))
    x, number = values[at], rng.randint(1, 9)
    alike = [i for i, y in enumerate(values) if y.shape == x.shape]
    other = rng.choice(alike)
    kind = rng.choice(["add", "add", "copy", "copy", "fill", "put", "put", "sum"])
    if kind == "copy":
        return (
            lambda v: np.copyto(v[at], v[other].copy()),
            lambda v: v[at].copy_(v[other]),
        )
    if kind == "fill":
        return lambda v: v[at].fill(number), lambda v: v[at].fill_(number)
    if kind == "add" or not x.ndim or not x.size:
        return (
            lambda v: np.copyto(v[at], v[at] + v[other] + number),
            lambda v: v[at].add_(v[other] + number),
        )
    dims = sorted(rng.sample(range(x.ndim), rng.randint(1, min(x.ndim, 2))))
    count = rng.randint(1, 4)
    key = [slice(None)] * x.ndim
    for dim in dims[: 1 if kind == "sum" else 2]:
        key[dim] = [rng.randrange(x.shape[dim]) for _ in range(count)]
    key = tuple(key)
    source = np.arange(x[key].size).reshape(x[key].shape) + number
    if kind == "sum":
        return (
            lambda v: np.add.at(v[at], key, source),
            lambda v: v[at].index_add_(
                dims[0], nm.tensor(key[dims[0]]), nm.tensor(source)
            ),
        )
    return (
        lambda v: v[at].__setitem__(key, source),
        lambda v: v[at].__setitem__(key, nm.tensor(source)),
    )


def make_program(rng, arrays, length):
    """Runs random steps on `arrays`. Returns all values, and the steps for tensors."""
    values, steps = list(arrays), []
    for _ in range(length):
        at, chance = rng.randrange(len(values)), rng.random()
        if chance < 0.45:
            expected, ours = take_view(rng, values[at])
            values.append(expected(values[at], 0))
            steps.append(lambda v, zero, f=ours, at=at: v.append(f(v[at], zero)))
        elif chance < 0.55:
            values.append(values[at].copy())
            steps.append(lambda v, zero, at=at: v.append(v[at].clone()))
        else:
            expected, ours = make_write(rng, values)
            expected(values)
            steps.append(lambda v, zero, f=ours: f(v))
    return values, steps


def check_program(seed, length, device="cpu", dynamic=()):
    rng = random.Random(seed)
    arrays = [np.arange(np.prod(x)).reshape(x) * 10 for x in SHAPES]
    given = [(x.copy(), names) for x, names in zip(arrays, NAMES, strict=True)]
    expected, steps = make_program(rng, arrays, length)
    returned = rng.sample(range(len(expected)), 3)

    def program(zero, *tensors):
        values = [x.rename(None) for x in tensors]
        for step in steps:
            step(values, zero)
        return [values[index] for index in returned]

    tensors = [nm.tensor(x, names=names, device=device) for x, names in given]
    results = nm.jit(program, dynamic=dynamic)(nm.tensor(0), *tensors)
    for tensor, array in zip(tensors, arrays, strict=True):
        np.testing.assert_array_equal(tensor.numpy(), array)
    for result, index in zip(results, returned, strict=True):
        np.testing.assert_array_equal(result.numpy(), expected[index])


@pytest.mark.parametrize("seed", range(24))
def test_short_programs(seed):
    check_program(seed, length=16)


@pytest.mark.parametrize("seed", range(100, 104))
def test_programs_with_large_alias_sets(seed):
    check_program(seed, length=120)


@pytest.mark.parametrize("seed", range(200, 208))
def test_dynamic_sizes(seed):
    check_program(seed, length=16, dynamic=["a", "c", "e"])


@pytest.mark.parametrize("seed", range(300, 304))
def test_on_a_device(seed):
    check_program(seed, length=16, device="cuda-emulated")
