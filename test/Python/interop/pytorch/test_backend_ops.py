"""Ops through the `torch.compile` back end, at sizes that one compilation must serve."""

import named_mlir as nm
import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

from backend_checks import (
    assert_same,
    compiled,
    leaf,
    needs_newer_pytorch,
    on_both_targets,
    start_afresh,  # noqa: F401
)

ENVIRONMENTS = ["torch", "torch-2.9"]

pytestmark = pytest.mark.filterwarnings("ignore:::torch")


def put(x):
    y = x.clone()
    y[:, 1:] += x[:, :-1]
    y[-1] = 2
    y[:, torch.tensor([0, 2])] *= 3
    return y


def attend(x):
    query = x[:, None].expand(-1, 4, -1, -1) * torch.arange(4.0)[:, None, None]
    key = torch.stack([x, x.cos()], 1)
    return F.scaled_dot_product_attention(
        query, key, key, is_causal=True, enable_gqa=True
    )


def bag(x, mode):
    rows = x[:, :4].sum(0)
    indices = torch.arange(x.shape[1]) * 3 % 4
    return F.embedding_bag(
        indices, rows, torch.tensor([0, 1, 1]), mode=mode, padding_idx=2
    )


def index_of(x):
    return (x.detach() * 9).long().abs() % 3


FUNCTIONS = {
    "sizes as numbers": lambda x: x / x.shape[1] ** 0.5 + torch.full((4,), x.shape[0]),
    "reshapes": lambda x: x.flatten(0, 1).t().reshape(2, 2, -1).cumsum(2),
    "slices": lambda x: torch.cat([x[:, 1:], x[:, -1:], x[:, ::2], x[:, -2:]], 1),
    "assignments": put,
    "masks": lambda x: x @ x.mT * torch.ones(x.shape[1], x.shape[1]).tril(),
    "attention": attend,
    "norms": lambda x: F.group_norm(F.layer_norm(x, (4,)).mT, 2) + F.rms_norm(x, (4,)).mT,
    "batch norm": lambda x: F.batch_norm(x.mT.contiguous(), None, None, training=True),
    "convolution": lambda x: F.conv1d(x.mT, x[0, :2].T.reshape(2, 2, 2), stride=2, groups=2),
    "padding": lambda x: F.pad(F.pad(x, (0, 0, 2, 1), "reflect"), (0, 0, 3 - x.shape[1], 0)),
    "pools": lambda x: F.adaptive_max_pool2d(x, (2, 3)) + F.adaptive_avg_pool2d(x, (2, 3)),
    "upsampling": lambda x: F.interpolate(x[:, None], scale_factor=1.5, mode="bilinear").contiguous(),
    "grids": lambda x: F.grid_sample(x[:, None], x.unflatten(2, (2, 2)), align_corners=False),
    "scatters": lambda x: x.scatter_reduce(1, index_of(x), x.cos(), "amax").scatter_add(1, index_of(x), x),
    "selections": lambda x: (x[x > 0].sum() + x.masked_scatter(x < 0, x.exp()), (x > 0).nonzero()),
    "bags": lambda x: [bag(x, mode) for mode in ("sum", "mean", "max")],
    "distances": lambda x: F.pdist(x[0]).sum() + torch.cdist(x, x + 1, p=1),
    "order": lambda x: (x.topk(2, 1).values, x.sort(1).values, x.argmax(1)),
    "checkpoint": lambda x: checkpoint(lambda x: attend(x).cos(), x, use_reentrant=False),
    "strides": lambda x: (x * 2).as_strided((x.shape[0], 3), (5, 2), 1).sin(),
}  # fmt: skip


@on_both_targets
@pytest.mark.parametrize("name", FUNCTIONS)
def test_dynamic_sizes(name):
    ours = compiled(FUNCTIONS[name], dynamic=True)
    for index, shape in enumerate([(3, 7, 4), (5, 5, 4), (2, 9, 4)]):
        x = leaf(*shape)
        torch._dynamo.mark_static(x, 2)
        with torch.compiler.set_stance("fail_on_recompile" if index else "default"):
            assert_same(ours, FUNCTIONS[name], x)


@needs_newer_pytorch
def test_weight_norm():
    def function(direction, length):
        return torch._weight_norm(direction, length, 0)

    assert_same(compiled(function), function, leaf(3, 4, 2), leaf(3, 1, 1))


def test_numbers_that_change():
    def function(x, count, scale):
        return x[:count] * scale + count

    ours = compiled(function, dynamic=True)
    for count, scale in (2, 0.5), (3, 1.7), (5, -2.0):
        assert_same(ours, function, leaf(6), count, scale)


def test_a_size_that_is_read_from_a_tensor():
    def function(x, ends):
        count = ends.sum().item()
        torch._check(count >= 0)
        return torch.ones(count, 1) * x

    ours = compiled(function)
    for ends in [1, 2], [0, 0], [1, 0]:
        assert_same(ours, function, torch.randn(3), torch.tensor(ends))


@needs_newer_pytorch
def test_slices_at_positions_from_a_tensor():
    def function(x, places):
        return [part.sum() for part in (x * 2).tensor_split(places)]

    ours = compiled(function)
    for places in [1, 4], [0, 6]:
        assert_same(ours, function, torch.randn(6), torch.tensor(places))


def test_an_offset_in_memory_counts_from_its_start():
    def function(x):
        return x.as_strided((2,), (1,), 2) * 2

    ours, base = compiled(function), torch.arange(8.0)
    for x in base[:6], base[2:]:
        assert_same(ours, function, x)


def test_a_layout_with_a_difference_of_unknown_sizes():
    def function(x, ends):
        start, end = ends.tolist()
        torch._check(end - start >= 2)
        return (x[:, None] * torch.arange(end - start)).t() + 1

    assert_same(compiled(function), function, torch.randn(3), torch.tensor([2, 7]))


def test_a_write_at_a_position_from_a_tensor():
    def function(cache, x, place):
        start = place.item()
        torch._check(start >= 0)
        torch._check(start + 2 <= 6)
        cache = cache.clone()
        cache[:, start : start + 2] = x
        return cache

    ours = compiled(function)
    for place in 0, 4:
        assert_same(
            ours, function, torch.zeros(3, 6), torch.randn(3, 2), torch.tensor(place)
        )


@pytest.mark.parametrize("mask", [[False, True, False], [True, False, True]])
@pytest.mark.parametrize("values", [(), (2,)])
def test_a_mask_beside_an_index(mask, values):
    def function(x, mask, values):
        x = x.clone()
        x[mask, torch.tensor([0, 2])] = values
        x[mask, torch.tensor([3])] = 7
        return x

    ours, x, values = compiled(function), torch.randn(3, 4), torch.randn(values)
    assert_same(ours, function, x, torch.tensor(mask), values)
    with pytest.raises(nm.Error, match="as many true elements"):
        ours(x, torch.ones(3, dtype=torch.bool), values)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_factor_of_rank_0_keeps_its_precision(dtype):
    def function(x, scale, count):
        return x * scale, x / count

    args = (
        torch.linspace(0, 0.5, 50).to(dtype),
        torch.tensor(65537.0),
        torch.tensor(70001),
    )
    torch.testing.assert_close(
        compiled(function)(*args), function(*args), rtol=0, atol=0
    )


@pytest.mark.parametrize(
    "norm_first", [False, pytest.param(True, marks=needs_newer_pytorch)]
)
@torch.no_grad()
def test_the_fused_layers_of_inference(norm_first):
    layer = nn.TransformerEncoderLayer(
        8,
        2,
        16,
        activation="gelu" if norm_first else "relu",
        batch_first=True,
        norm_first=norm_first,
    ).eval()
    for parameter in layer.parameters():
        parameter.normal_(0, 0.5)

    def function(x, padding, future):
        masks = (None, None), (None, padding), (future, None), (future, padding)
        attended = layer.self_attn(x, x, x, padding, average_attn_weights=norm_first)
        return [layer(x, *own) for own in masks], attended

    padding = torch.arange(5) >= torch.tensor([[5], [2], [3]])
    args = torch.randn(3, 5, 8), padding, torch.ones(5, 5, dtype=torch.bool).triu(1)
    torch.testing.assert_close(
        compiled(function, dynamic=norm_first)(*args), function(*args)
    )


def test_a_default_type_of_float64():
    torch.set_default_dtype(torch.float64)
    try:
        x = torch.arange(1, 9)
        got = compiled(lambda x: (x.sqrt(), x / 3, x * 0.1))(x)
        torch.testing.assert_close(got, (x.sqrt(), x / 3, x * 0.1), rtol=1e-14, atol=0)
    finally:
        torch.set_default_dtype(torch.float32)


@on_both_targets
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_sorted_table_that_ends_in_nan(side):
    def function(table, x):
        return [torch.searchsorted(table, own, side=side) for own in (x, x[0, 1], 2)]

    table = torch.tensor([1, 2, 2, 3, 4, torch.nan])
    x = torch.tensor([[0, 1.5, 2.5], [2, torch.nan, 9]])
    ours = compiled(function)
    assert_same(ours, function, table, x)
    # For these eager PyTorch probes the NaN, and answers 6.
    x = torch.tensor([[3, 3.5, 4 if side == "left" else 3]] * 2)
    expected = table.numpy().searchsorted(x.numpy(), side)
    assert ours(table, x)[0].tolist() == expected.tolist()


@on_both_targets
def test_a_transposed_convolution_of_integers():
    def function(x, weight, bias):
        return F.conv_transpose1d(x, weight, bias, stride=2)

    args = [torch.randint(2**28, shape) for shape in ((2, 3, 4), (3, 2, 3), (2,))]
    assert torch.equal(compiled(function)(*args), function(*args))
