"""Views share memory as NumPy's do, so a write reaches the base or raises."""

import random

import named_mlir as nm
import numpy as np

from checks import compiles, counting, each_target, raises, same

pytestmark = each_target


def random_step(generator, tensor, array):
    """One view op, on both."""
    rank = array.ndim
    d, e = generator.randrange(rank), generator.randrange(rank)
    before, size = (slice(None),) * d, array.shape[d]
    kind = generator.randrange(7)
    if kind == 0:
        return tensor.transpose(d, e), array.swapaxes(d, e)
    if kind == 1:
        bounds = [generator.choice([None, 0, 1, -1, -3, 9]) for _ in range(2)]
        key = (*before, slice(*bounds, generator.choice([None, 2, 3, 2**62])))
        return tensor[key], array[key]
    if kind == 2 and size and rank > 1:
        key = (*before, generator.randrange(-size, size))
        return tensor[key], array[key]
    if kind == 3 and d != e:
        offset = generator.randrange(-1, 2)
        diagonal = array.diagonal(offset, d, e)
        diagonal.flags.writeable = True
        return tensor.diagonal(offset, d, e), diagonal
    if kind == 4 and size and size % 2 == 0:
        shape = (*array.shape[:d], 2, size // 2, *array.shape[d + 1 :])
        return tensor.unflatten(d, (2, -1)), array.reshape(shape)
    if kind == 5 and d < e:
        merged = np.prod(array.shape[d : e + 1])
        shape = (*array.shape[:d], merged, *array.shape[e + 1 :])
        return tensor.flatten(d, e), array.reshape(shape)
    return tensor[(*before, None)], array[(*before, None)]


def test_chains_of_views(target):
    generator = random.Random(0)
    for _ in range(300 if target == "cpu" else 40):
        base, expected = counting(4, 3, 6)
        base = base.to(target)
        tensor, array = base, expected
        for _ in range(generator.randrange(1, 5)):
            tensor, array = random_step(generator, tensor, array)
        same(tensor, array)
        fresh = -np.arange(array.size, dtype=np.float32).reshape(array.shape)
        tensor.copy_(nm.tensor(fresh))
        array[...] = fresh
        same(base, expected)
        assert tensor.device == base.device


def test_views_need_no_code():
    x, array = counting(2, 3, 4, names="NCW")
    with compiles(0):
        y = x.rename(N="B").align_to("W", "U", ...).squeeze("U").narrow("W", 1, 2)
        same(y, array.transpose(2, 0, 1)[1:3], "WBC")


def test_writes(target):
    x, array = counting(2, 3, names="NC")
    x = x.to(target)
    x[0] += 1
    array[0] += 1
    x.rename(None).t()[1:].mul_(2)
    array[:, 1:] *= 2
    x[:, 0] = 7
    array[:, 0] = 7
    nm.neg(x[0], out=x[1])
    array[1] = -array[0]
    for column in x.unbind("C")[:1]:
        column.clamp_(max=0)
    array[:, 0] = array[:, 0].clip(max=0)
    same(x, array, "NC")


def test_overlap(target):
    x, array = counting(5)
    x = x.to(target)
    x[1:].copy_(x[:-1])
    same(x, [0, 0, 1, 2, 3])
    square, array = counting(3, 3)
    square = square.to(target)
    same(square.add_(square.t()), array + array.T)
    with raises(nm.Error):
        nm.zeros(1, device=target).expand(3).add_(x[:3])


def test_results_are_new():
    x, array = counting(3, names="N")
    for result in (x + 0, x * 1, x.clone(), nm.cat([x]), nm.tensor(x), x.cumsum(0)):
        result.zero_()
    same(x, array)


def test_names_belong_to_each_view():
    x = nm.zeros(2, 3)
    y = x.detach()
    y.add_(nm.ones(3, names=("C",)))
    y.names = ("N", "C")
    assert (x.names, y.names) == ((None, None), ("N", "C"))
    same(x, np.ones((2, 3)))


def test_results_stay_on_the_device(target):
    x, array = counting(2, 3, names="NC")
    placed = x.to(target)
    results = [placed + x, x - placed, nm.ones_like(placed), nm.cat([placed, x])]
    results += [nm.jit(nm.exp)(placed), nm.exp(placed, out=nm.empty(0, device=target))]
    assert {result.device for result in results} == {placed.device}
    same(results[3], np.concatenate([array, array]), "NC")
    same(x.add_(placed), 2 * array)
    assert x.device == placed.cpu().device == "cpu"
    assert placed.numpy().flags.writeable == (target == "cpu")


def test_resizing(target, subtests):
    x, array = counting(2, 3, names="NC")
    x = x.to(target)
    assert x.resize_(2, 3) is x.resize_as_(x.int()) is x
    same(x.rename(None).resize_as_(x), array, "NC")
    grown = nm.empty(0, dtype=nm.int32).resize_as_(x)
    assert (grown.names, grown.shape, grown.dtype) == (("N", "C"), (2, 3), nm.int32)
    for change, part in [
        (lambda: x.resize_(3, 2), "cannot resize a named tensor"),
        (lambda: x.resize_as_(x.rename(None)), "'N'"),
        (lambda: x.rename("N", None).resize_as_(x), "'C'"),
        (lambda: x.rename(None)[0].resize_(6), "not grow"),
        (lambda: x.rename(None).t().resize_(4), "contiguous"),
        (lambda: x.rename(None).resize_(-1), "negative"),
    ]:
        with subtests.test(), raises(nm.NamedError, part):
            change()
    same(x, array, "NC")
    traced = nm.jit(
        lambda x: nm.empty(0).resize_as_(x.resize_as_(x)).fill_(1), dynamic="N"
    )
    same(traced(x), np.ones((2, 3)), "NC")
    with raises(nm.TracingError, "dynamic size"):
        nm.jit(lambda x: (x + 1).resize_(2, 3), dynamic="N")(x)
    part = x.rename(None).resize_((2, 2))
    same(part, [[0, 1], [2, 3]])
    part.zero_()
    same(x, [[0, 0, 0], [0, 4, 5]])
