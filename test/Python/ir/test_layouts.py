"""Under `jit`, copies and writes depend on a view's layout as they do in NumPy."""

import named_mlir as nm
import numpy as np
import pytest

from checks import counting, raises, same

# Each in our spelling and in NumPy's.
VIEWS = [
    (lambda y: y, lambda y: y),
    (lambda y: y.t(), lambda y: y.T),
    (lambda y: y.t().t(), lambda y: y.T.T),
    (lambda y: y[1:], lambda y: y[1:]),
    (lambda y: y[:, 1:], lambda y: y[:, 1:]),
    (lambda y: y[::2], lambda y: y[::2]),
    (lambda y: y[:1].t(), lambda y: y[:1].T),
    (lambda y: y[:, 0], lambda y: y[:, 0]),
    (lambda y: y[0].expand(2, 3), lambda y: np.broadcast_to(y[0], (2, 3))),
]


@pytest.mark.parametrize("ours, theirs", VIEWS)
def test_results_of_contiguous_and_clone(ours, theirs):
    x, a = counting(4, 3, names="NC")

    def function(x, view=ours):
        y = x + 1
        return y, view(y), view(y).contiguous(), view(y).clone()

    for dynamic in ([], ["N"]):
        y, _, packed, cloned = nm.jit(function, dynamic=dynamic)(x)
        same(packed, theirs(a + 1))
        same(cloned, theirs(a + 1))
        assert packed.is_contiguous() and cloned.is_contiguous()
        assert not np.shares_memory(cloned.numpy(), y.numpy())
        assert not np.shares_memory(cloned.numpy(), packed.numpy())
        is_view = theirs(a).flags.c_contiguous
        assert np.shares_memory(packed.numpy(), y.numpy()) == is_view


def test_writes_to_a_copy():
    x, a = counting(4, 3, names="NC")

    def function(x):
        y = (x + 1).t().add_(1)
        copy, whole = y.contiguous().mul_(2), x + 1
        whole.contiguous().add_(1)
        return y, copy, whole, x.t().contiguous().neg_()

    expected = (a + 2).T, 2 * (a + 2).T, a + 2, -a.T
    for dynamic in ([], ["N"]):
        results = nm.jit(function, dynamic=dynamic)(x)
        for result, wanted in zip(results, expected, strict=True):
            same(result, wanted)
    same(x, a)


def test_a_layout_that_only_a_call_knows():
    x, a = counting(4, 3, names="NC")

    def cut(x, writes):
        y = x + 1
        copy = y[:, : x.size("N") - 2].contiguous()
        return y, copy.zero_() if writes else copy

    compiled = nm.jit(cut, dynamic="N")
    y, copy = compiled(x, False)
    same(copy, (a + 1)[:, :2])
    assert copy.is_contiguous() and not np.shares_memory(copy.numpy(), y.numpy())
    with raises(nm.TracingError, "copy.zero_()"):
        compiled(x, True)


def test_writes_to_an_expanded_tensor(subtests):
    x, a = counting(4, 3, names="NC")
    for expand in [
        lambda x: (x[0] + 1).expand(2, 3),
        lambda x: (x[0] + 1).expand_as(x).t(),
        lambda x: (x[0] + 1).expand(x.size("N"), 3)[1:],
        lambda x: nm.broadcast_tensors(x.sum("N"), x)[0],
    ]:
        with subtests.test():
            for write in [
                lambda y: y.add_(1),
                lambda y: y.zero_(),
                lambda y: nm.neg(y + 1, out=y),
            ]:

                def function(x, expand=expand, write=write):
                    return write(expand(x))

                for run in (function, nm.jit(function), nm.jit(function, dynamic="N")):
                    with raises(nm.Error, "overlap at one address"):
                        run(x)

    def allowed(x):
        y = (x[0] + 1).expand(2, 3)
        return y.clone().add_(1), (x[0] + 1).expand(1, 3).add_(1), y[1].add_(1)

    for result in nm.jit(allowed)(x):
        same(result, np.broadcast_to(a[0] + 2, result.shape))
