"""What `torch.compile(..., backend="named")` promises, against eager PyTorch."""

import copy
import inspect
import re
import warnings

import named_mlir as nm
import pytest
import torch
from named_mlir._interop.torch.backend import segment
from torch import nn
from torch._dynamo.exc import BackendCompilerFailed
from torch.nn import functional as F
from torch.utils import _pytree as pytree
from torch.utils.checkpoint import checkpoint

from processes import ROOT

ENVIRONMENTS = ["torch", "torch-2.9"]

pytestmark = pytest.mark.filterwarnings("ignore:::torch")
needs_newer_pytorch = pytest.mark.skipif(
    torch.__version__ < "2.13", reason="PyTorch cannot trace it"
)
on_both_targets = pytest.mark.parametrize("target", ["cpu", "cuda-emulated"])


@pytest.fixture(autouse=True)
def start_afresh():
    torch._dynamo.reset()
    torch.manual_seed(0)
    with torch._dynamo.config.patch(
        capture_dynamic_output_shape_ops=True, capture_scalar_outputs=True
    ):
        yield


def compiled(function, fallback=False, **keywords):
    options = {"fallback": fallback}
    return torch.compile(
        function, backend="named", options=options, fullgraph=True, **keywords
    )


def assert_same(ours, function, *args):
    """The results with their strides, and the gradients."""
    results = [pytree.tree_leaves(f(*args)) for f in (ours, function)]
    close = {"rtol": 1e-4, "atol": 1e-4}
    for got, expected in zip(*results, strict=True):
        torch.testing.assert_close(
            got, expected, check_stride=bool(got.numel()), **close
        )
    leaves = [x for x in args if torch.is_tensor(x) and x.requires_grad]
    if leaves:
        outputs = [[y for y in ys if y.requires_grad] for ys in results]
        seeds = [torch.randn_like(y) for y in outputs[1]]
        gradients = [torch.autograd.grad(ys, leaves, seeds) for ys in outputs]
        torch.testing.assert_close(*gradients, **close)


def leaf(*shape):
    return torch.randn(shape, requires_grad=True)


def test_the_function_is_the_same_back_end():
    assert torch._dynamo.lookup_backend("named") is nm.torch_backend
    before = sum(nm.cache_info().values())
    assert_same(torch.compile(torch.erf, backend=nm.torch_backend), torch.erf, leaf(3))
    assert sum(nm.cache_info().values()) > before


@pytest.mark.parametrize(
    "options, message",
    [({"fast": 1}, "unknown option 'fast'"), ({"fallback": "no"}, "True or False")],
)
def test_a_wrong_option(options, message):
    with pytest.raises(BackendCompilerFailed, match=message):
        torch.compile(torch.sin, backend="named", options=options)(torch.ones(2))


# Ops, at sizes that one compilation must serve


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


# Memory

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


@pytest.mark.parametrize("foreach", [False, True])
def test_training_steps_with_buffers_and_an_optimizer(foreach):
    model = nn.Sequential(nn.Conv1d(3, 4, 2, bias=False), nn.BatchNorm1d(4), nn.PReLU())
    twin, x = copy.deepcopy(model), torch.randn(5, 3, 6)
    for module, wrap in (model, lambda f: f), (twin, compiled):
        optimizer, forward = (
            torch.optim.AdamW(module.parameters(), foreach=foreach),
            wrap(module),
        )
        step = optimizer.step
        if module is twin:
            step = torch.compile(step, backend="named", options={"fallback": False})
        for _ in range(3):
            optimizer.zero_grad()
            forward(x).sin().sum().backward()
            step()
    torch.testing.assert_close(twin.state_dict(), model.state_dict())


def test_autocast():
    model = nn.Sequential(
        nn.Linear(16, 16), nn.LayerNorm(16), nn.GELU(), nn.Linear(16, 4)
    )
    x = leaf(8, 16)
    with torch.autocast("cpu"):
        results = compiled(model)(x), model(x)
    gradients = [
        torch.autograd.grad(y.sum(), [x, *model.parameters()]) for y in results
    ]
    assert results[0].dtype == torch.bfloat16
    torch.testing.assert_close(*results, rtol=0.02, atol=0.02)
    torch.testing.assert_close(*gradients, rtol=0.05, atol=0.05)


# Random ops


@on_both_targets
def test_the_seed_fixes_the_draws():
    def draw(x):
        weights = torch.tensor([0.25, 0.0, 0.75])
        chosen = torch.multinomial(weights, len(x), replacement=True)
        return torch.rand_like(x), torch.rand_like(x), torch.randperm(len(x)), chosen

    ours, x = compiled(draw), torch.zeros(4000)
    torch.manual_seed(1)
    first, second = ours(x), ours(x)
    torch.manual_seed(1)
    torch.testing.assert_close(ours(x), first, rtol=0, atol=0)
    correlations = torch.corrcoef(torch.stack([*first, *second]).float())
    assert (correlations - torch.eye(8)).abs().max() < 0.07
    assert abs(first[0].mean() - 0.5) < 0.02
    assert torch.equal(first[2].sort().values, torch.arange(4000))
    assert (first[3].bincount() - torch.tensor([1000, 0, 3000])).abs().max() < 120


@pytest.mark.parametrize("is_recomputed", [False, True])
def test_dropout_has_one_mask_in_both_passes(is_recomputed):
    def drop(x):
        return F.dropout(x.exp(), 0.25)

    def recompute(x):
        return checkpoint(drop, x, use_reentrant=False)

    x = leaf(4000)
    y = compiled(recompute if is_recomputed else drop)(x)
    torch.testing.assert_close(y, x.exp() * (y != 0) / 0.75)
    assert abs((y == 0).float().mean() - 0.25) < 0.03
    torch.testing.assert_close(torch.autograd.grad(y.sum(), x)[0], y)


def test_equal_random_ops_draw_apart_in_training():
    def function(x):
        return [
            x * torch.randn_like(x) + torch.empty_like(x).uniform_() for _ in range(2)
        ]

    assert abs(torch.corrcoef(torch.stack(compiled(function)(leaf(4000))))[0, 1]) < 0.07


# Ops that we lack


def invert(x):
    y = (x @ x.mT + torch.eye(3)).t()
    return torch.linalg.det(y) * y.sin() + torch.linalg.det(y + 1)


PLACE = f"{__file__}:{inspect.getsourcelines(invert)[1] + 2}"


def test_an_op_that_we_lack_runs_in_pytorch():
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always", nm.NamedWarning)
        assert_same(compiled(invert, fallback=True), invert, torch.randn(3, 3))
    assert [str(x.message) for x in said if x.category is nm.NamedWarning] == [
        f"aten._linalg_det.default at {PLACE} runs in PyTorch: named has no such op"
    ]


def test_without_fallback_it_is_an_error():
    with pytest.raises(BackendCompilerFailed, match=f"_linalg_det.* at {PLACE} cannot"):
        compiled(invert)(torch.randn(3, 3))


@torch.library.custom_op("backend_test::bump", mutates_args=["x"])
def bump(x: torch.Tensor) -> None:
    x.add_(1)


def call_bump(x):
    y = x * 2
    before = y.sin()
    bump(y[1:])
    return before + y


FOREIGN = {
    "complex": lambda x: torch.fft.irfft(torch.fft.rfft(x * 2).conj() * 3).cos(),
    "custom": lambda x: call_bump(x.detach()) * x,
    "branch": lambda x: torch.cond(x.sum() > 0, torch.sin, torch.cos, [x * 2]) + x,
    "unknown size": lambda x: (x.detach() * 3).round().unique().exp().sum() * x,
    "factorisation": lambda x: torch.linalg.inv(x[:3, :3] + 9 * torch.eye(3)).tanh(),
}


@pytest.mark.parametrize("name", FOREIGN)
@pytest.mark.parametrize("dynamic", [False, True])
def test_compiled_code_around_pytorch(name, dynamic):
    ours = compiled(FOREIGN[name], fallback=True, dynamic=dynamic)
    with pytest.warns(nm.NamedWarning, match="runs in PyTorch"):
        assert_same(ours, FOREIGN[name], leaf(5, 6))


def test_a_negated_view():
    x = torch.randn(3, dtype=torch.complex64).conj().imag
    with pytest.warns(nm.NamedWarning, match="does not hold its values"):
        torch.testing.assert_close(compiled(torch.exp, fallback=True)(x), x.exp())


# Failures


@on_both_targets
def test_an_index_out_of_range_raises():
    table = nn.Embedding(5, 3)
    ours = compiled(lambda ids: table(ids))
    line = inspect.currentframe().f_lineno - 1
    with pytest.raises(
        nm.Error, match=rf"(?s)(?=.*{__file__}:{line})(?=.*out of range)"
    ):
        ours(torch.tensor([1, 5]))
    torch.testing.assert_close(ours(torch.tensor([4, 0])), table.weight[[4, 0]])


def test_a_failed_allocation_raises_and_writes_nothing():
    def function(x, count):
        x.add_(1)
        return x.repeat(count)

    ours, x = compiled(function, dynamic=True), torch.zeros(2)
    torch.testing.assert_close(ours(x, 3), torch.ones(6))
    with pytest.raises(nm.Error, match="memory"):
        ours(x, 2**45)
    torch.testing.assert_close(ours(x, 4), torch.full((8,), 2.0))


# Ranks


class Layers(nn.ModuleList):
    """PyTorch 2.9 would not compile one of its own classes here."""

    def forward(self, x):
        for layer in self:
            x = layer(x).tanh()
        return x


def train_on_rank(rank, folder):
    torch.distributed.init_process_group(
        "gloo", init_method=f"file://{folder}/store", rank=rank, world_size=2
    )
    torch.manual_seed(0)
    model = Layers([nn.Linear(*sizes) for sizes in ((64, 700), (700, 700), (700, 3))])
    whole, batch = copy.deepcopy(model), torch.randn(8, 64)
    # Several buckets make Dynamo split the graph.
    parallel = nn.parallel.DistributedDataParallel(model, bucket_cap_mb=1)
    ours = torch.compile(parallel, backend="named", options={"fallback": False})
    for module, x in (ours, batch.chunk(2)[rank]), (whole, batch):
        optimizer = torch.optim.SGD(module.parameters(), lr=0.1)
        for _ in range(3):
            optimizer.zero_grad()
            module(x).square().mean().backward()
            optimizer.step()
    torch.testing.assert_close(model.state_dict(), whole.state_dict())
    assert sum(nm.cache_info().values())
    torch.distributed.destroy_process_group()


def test_distributed_data_parallel(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.multiprocessing.spawn(train_on_rank, (tmp_path,), nprocs=2)


def test_the_example_in_the_docs():
    page = (ROOT / "docs/python/torch-compile.md").read_text()
    (code,) = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    before = sum(nm.cache_info().values())
    exec(code, {})
    assert sum(nm.cache_info().values()) > before
