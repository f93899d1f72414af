"""Writes to inputs through `torch.compile`: PyTorch's results, at their own cost."""

import copy

import named_mlir as nm
import pytest
import torch

from backend_checks import compiled, on_both_targets, start_afresh  # noqa: F401
from pages import find_touched_share, make_untouched

ENVIRONMENTS = ["torch", "torch-2.9"]

SHAPE = (3, 2, 4096, 64)


def set_row(cache, row, at, listed):
    cache[1, :, at] = row
    return cache


def set_row_of_any_layer(cache, row, at, listed):
    cache[at % 3, :, at] += row


def set_range(cache, row, at, listed):
    cache[0, 1, at : at + 2] = row
    return cache[0]


def copy_rows(cache, row, at, listed):
    cache[2].index_copy_(1, listed, row.expand(2, 2, 64))
    return cache[2, :, :400].sum(1)


def put_rows(cache, row, at, listed):
    cache[:, :, listed] = row
    cache[listed % 3, :, listed] += 1


def write_a_transpose(cache, row, at, listed):
    cache.transpose(1, 2)[0, at] = row


def read_in_pytorch(cache, row, at, listed):
    cache[0, :, at] = row
    return torch.linalg.svdvals(cache[0, :, at]) + 1


@pytest.mark.filterwarnings("ignore:.*runs in PyTorch")
@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(
    "function",
    [
        set_row,
        set_row_of_any_layer,
        set_range,
        copy_rows,
        put_rows,
        write_a_transpose,
        read_in_pytorch,
    ],
)
def test_only_the_written_rows_are_touched(function, dynamic):
    memory, expected = make_untouched(*SHAPE), torch.zeros(SHAPE)
    cache, others = torch.from_numpy(memory), (torch.randn(2, 64), 100)
    ours = compiled(function, fallback=function is read_in_pytorch, dynamic=dynamic)
    result = ours(cache, *others, torch.tensor([301, 17]))
    assert find_touched_share(memory) < 0.05
    assert cache._version > 0
    wanted = function(expected, *others, torch.tensor([301, 17]))
    torch.testing.assert_close((cache, result), (expected, wanted))
    if function in (set_row, set_range):
        assert result.data_ptr() == cache.data_ptr()


@on_both_targets
def test_a_copy_that_is_returned_stays_apart():
    def function(x, y):
        new = x + 1
        x.copy_(new)
        y.mul_(2)
        return new, y.clone()

    x, y = torch.zeros(3), torch.ones(3)
    new, copied = compiled(function)(x, y)
    x.add_(5), y.add_(5)
    assert (new.tolist(), copied.tolist()) == ([1] * 3, [2] * 3)
    assert (x.tolist(), y.tolist()) == ([6] * 3, [7] * 3)


@pytest.mark.filterwarnings("ignore:.*runs in PyTorch")
def test_pytorch_reads_the_old_value_first():
    def function(x):
        old = torch.linalg.svdvals(x * 2) + torch.linalg.svdvals(x.t())[0]
        x.add_(1)
        return old + x[0]

    x = torch.randn(3, 3)
    expected = x.clone()
    torch.testing.assert_close(
        (compiled(function, fallback=True)(x), x), (function(expected), expected)
    )


@on_both_targets
def test_a_permuted_input_is_written_in_its_own_order():
    def function(x):
        x[1] = x[0] * 2

    x = torch.randn(4, 3).t()
    expected = x.clone()
    compiled(function)(x), function(expected)
    torch.testing.assert_close(x, expected)


def test_autograd_sees_that_a_saved_tensor_was_written():
    x, buffer = torch.ones(3, requires_grad=True), torch.ones(3)
    loss = (x * buffer).sum()
    compiled(lambda buffer: buffer.add_(1))(buffer)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_running_statistics_over_two_passes():
    layer = torch.nn.BatchNorm1d(4)
    reference, x = copy.deepcopy(layer), torch.randn(6, 4)
    for model in compiled(layer), reference:
        (model(x).square().sum() + model(2 * x + 1).sum()).backward()
    torch.testing.assert_close(layer.state_dict(), reference.state_dict())
    torch.testing.assert_close(layer.weight.grad, reference.weight.grad)


def test_inputs_that_overlap_only_in_a_later_call_are_refused():
    def function(x, y):
        x.add_(1)
        return x + y

    ours, base = compiled(function), torch.zeros(6)
    ours(torch.zeros(4), torch.zeros(4))
    with pytest.raises(nm.Error, match="cannot overlap"):
        ours(base[:4], base[2:])
    assert not base.any()
