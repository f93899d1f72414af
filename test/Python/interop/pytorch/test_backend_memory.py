"""Strides, aliasing and writes under the `torch.compile` back end."""

import pytest
import torch
from named_mlir._interop.torch.backend import segment

from backend_checks import (
    assert_same,
    compiled,
    leaf,
    start_afresh,  # noqa: F401
)

ENVIRONMENTS = ["torch", "torch-2.9"]

pytestmark = pytest.mark.filterwarnings("ignore:::torch")


LAYOUTS = {
    "transposed": lambda x: x.permute(2, 0, 3, 1),
    "channels last": lambda x: x.contiguous(memory_format=torch.channels_last),
    "offset": lambda x: x[1:],
    "broadcast": lambda x: x[:1].expand(3, -1, -1, -1),
    "gaps": lambda x: x[:, 1:, :, ::2],
    "overlapping": lambda x: x.unfold(3, 3, 1),
    "empty": lambda x: x[:, :0],
}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("dynamic", [False, True])
def test_strides(name, dynamic):
    def function(x):
        return x.exp(), x.sum(1), x.mT.clone(), x.contiguous() * 2

    x = LAYOUTS[name](torch.randn(2, 3, 4, 5)).requires_grad_()
    assert_same(compiled(function, dynamic=dynamic), function, x)


@pytest.mark.parametrize("name", ["transposed", "channels last", "offset", "broadcast"])
def test_tensors_cross_without_a_copy(name, monkeypatch):
    """The runtime takes a contiguous array as it is."""
    arrays, make_call = [], segment._make_call

    class Spy:
        def __init__(self, executable):
            self.executable = executable

        def call_on_threads(self, arguments, *rest):
            results = self.executable.call_on_threads(arguments, *rest)
            arrays.extend([*arguments, *results])
            return results

    monkeypatch.setattr(
        segment, "_make_call", lambda x, *rest: make_call(Spy(x), *rest)
    )
    x = LAYOUTS[name](torch.randn(2, 3, 4, 5))
    y = compiled(torch.exp)(x)
    assert [(a.address, a.is_contiguous) for a in arrays] == [
        (t.data_ptr(), True) for t in (x, y)
    ]


def list_aliases(tensors):
    storages = [x.untyped_storage().data_ptr() for x in tensors]
    return [
        (storages.index(s), x.storage_offset())
        for s, x in zip(storages, tensors, strict=True)
    ]


@pytest.mark.parametrize("wants_gradient", [False, True])
def test_results_share_memory_as_in_pytorch(wants_gradient):
    def function(x):
        y = x * 2
        same = x * 2, x.clone(), x.clone(), x.new_ones(2), x.new_ones(2)
        return x, x[1].unsqueeze(0), y, y.t(), *y.split(2, 1), y, *same

    x = torch.randn(3, 4, requires_grad=wants_gradient)
    ours = compiled(function)
    assert_same(ours, function, x)
    assert list_aliases([x, *ours(x)]) == list_aliases([x, *function(x)])


def test_a_result_can_be_written_and_outlives_the_next_call():
    ours, x = compiled(lambda x: (x.t() + 1, torch.ones(3))), leaf(2, 3)
    y, ones = ours(x)
    y.mul_(2), ones.zero_()
    torch.testing.assert_close(ours(x), (x.t() + 1, torch.ones(3)))
    torch.testing.assert_close(y, 2 * x.t() + 2)
    torch.testing.assert_close(
        torch.autograd.grad(y.sum(), x)[0], torch.full((2, 3), 2.0)
    )


def swap(a, b):
    old = a.clone()
    a.copy_(b)
    b.copy_(old)
    return a + 2 * b


def write_parts(a, b):
    before = a * b
    a[1].mul_(b[0])
    b.t().add_(1)
    return before, a.sum() + b


@pytest.mark.parametrize("function", [swap, write_parts])
@pytest.mark.parametrize("shared", [False, True])
def test_writes_reach_the_inputs(function, shared):
    outcomes = []
    for f in compiled(function), function:
        base = torch.arange(48.0).view(8, 6)
        a, b = base[:3, ::2], base[4:7, :3] if shared else torch.ones(3, 3)
        outcomes.append((f(a, b), base, b))
    torch.testing.assert_close(*outcomes)


def test_a_gradient_reads_a_buffer_as_it_was_before_a_write():
    def function(x, buffer):
        y = x * (buffer.t() + 1) * buffer.clone()
        buffer.copy_(y.detach())
        return y.sin()

    x, buffer = leaf(3, 3), torch.randn(3, 3)
    torch.testing.assert_close(
        *[
            torch.autograd.grad(f(x, buffer.clone()).sum(), x)
            for f in (compiled(function), function)
        ]
    )
