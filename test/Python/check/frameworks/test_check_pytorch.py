"""`nm.check` tells mistakes in PyTorch code from their fixes.

PyTorch says what is a mistake: it changes the values, or makes one example depend on
another.
"""

import functools

import named_mlir as nm
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from findings import assert_named_opt_agrees, assert_silent, get_source, the_finding

ENVIRONMENTS = ["torch", "torch-2.9"]

SEQ, TOKENS = "batch seq embed", "batch seq"
torch.manual_seed(0)
X, WIDE = torch.randn(4, 4, 4), torch.randn(4, 4, 16)
KEEP = torch.ones(4, 4, dtype=torch.bool).tril()
LABELS = torch.randint(4, (4, 4))
LINEAR = nn.Linear(16, 16)
PAIRS = []


def pair(rule, source, *inputs):
    """Registers a function whose last argument says whether it is right."""

    def register(function):
        case = function, rule, source, inputs[::2], inputs[1::2]
        PAIRS.append(pytest.param(*case, id=function.__name__))

    return register


@pair("clash", "x - x.mean", X, SEQ)
def statistic_without_keepdim(x, right):
    return x - x.mean(2, keepdim=right)


@pair("collision", "reshape(x.shape)", WIDE, SEQ)
def heads_merged_at_equal_sizes(x, right):
    heads = x.view(4, 4, 4, 4).transpose(1, 2).cumsum(2)
    y = (heads.transpose(1, 2) if right else heads).reshape(x.shape)
    return LINEAR(y)


@pair("collision", "reshape(x.shape)", WIDE, SEQ)
def few_heads_merged(x, right):
    heads = x.view(4, 4, 2, 8).transpose(1, 2).cumsum(2)
    return (heads.transpose(1, 2) if right else heads).reshape(x.shape)


@pair("collision", "reshape(x.shape)", WIDE, SEQ)
def many_heads_merged(x, right):
    heads = x.view(4, 4, 8, 2).transpose(1, 2).cumsum(2)
    return (heads.transpose(1, 2) if right else heads).reshape(x.shape)


@pair("collision", "x.view(4, 2, 4, 8)", WIDE, SEQ)
def heads_split_without_transpose(x, right):
    q = x.view(4, 4, 2, 8).transpose(1, 2) if right else x.view(4, 2, 4, 8)
    return F.scaled_dot_product_attention(q, q, q)


@pair("mask", "scaled_dot_product", WIDE, SEQ, KEEP, TOKENS)
def fused_attention_masks_queries(x, keep, right):
    q = x.view(4, 4, 2, 8).transpose(1, 2)
    mask = keep[:, None, None] if right else keep[:, None, :, None]
    return F.scaled_dot_product_attention(q, q[:, :1], q[:, :1], mask, enable_gqa=True)


@pair("softmax", "@ x", X, SEQ)
def softmax_over_queries_with_dropout_and_a_gate(x, right):
    scores = torch.einsum("bqe,bke->bqk", x, x)
    return F.dropout(scores.softmax(2 if right else 1), 0.1) @ x * x.sigmoid()


@pair(
    "order", "x * keys", X, "batch (group=2 copy) depth", X[:, :2], "batch group depth"
)
def groups_tiled(x, keys, right):
    keys = keys.repeat_interleave(2, 1) if right else keys.repeat(1, 2, 1)
    return x * keys


@pair("order", "cross_entropy", X, SEQ, LABELS, TOKENS)
def labels_flattened_in_another_order(x, labels, right):
    return F.cross_entropy(x.view(-1, 4), (labels if right else labels.T).reshape(-1))


@pair("clash", "cross_entropy", X, SEQ, LABELS, TOKENS)
def classes_last(x, labels, right):
    return F.cross_entropy(x.transpose(1, 2) if right else x, labels)


@pair("independent", "mse_loss", X[:, 0, :1], "batch *", X[:, 1, 0], "batch")
def loss_of_all_pairs(value, target, right):
    return F.mse_loss(value[:, 0] if right else value, target)


@pair("clash", "y[:, :2] =", X, SEQ)
def write_into_a_view(x, right):
    y = torch.zeros_like(x)
    y[:, :2] = (x if right else x.transpose(0, 1))[:, :2]
    return y


@pair("clash", "view + x", X, SEQ)
def write_reaches_an_earlier_view(x, right):
    y = torch.zeros(4, 4, 4)
    view = y if right else y.transpose(1, 2)
    y.add_(x)
    return view + x


@pair("clash", "x[", X, SEQ, KEEP, TOKENS)
def transposed_mask(x, keep, right):
    return x[keep if right else keep.T].mean()


@pair("independent", "x[", X, SEQ, LABELS[0], "batch")
def last_step_of_each(x, last, right):
    return (x[torch.arange(4), last] if right else x[:, last]).sum(-1, keepdim=True)


@pair("clash", "x + y", X, SEQ)
def steps_joined_end_to_end(x, right):
    steps = [x[:, step].tanh() for step in range(4)]
    y = torch.stack(steps, 1) if right else torch.cat(steps).view(4, 4, 4)
    return x + y


@pair("cut", "reshape(x.shape)", WIDE[:, :3], SEQ)
def heads_merged_beside_a_shift(x, right):
    heads = x.view(4, 3, 2, 8).transpose(1, 2).cumsum(2)
    y = (heads.transpose(1, 2) if right else heads).reshape(x.shape)
    return (x + y)[:, 1:]


@pair("clash", "x + y", X, SEQ)
def branch_on_data(x, right):
    y = x if right or x.abs().sum() < 0 else x.transpose(1, 2)
    return x + y


def _differ(a, b):
    return a.shape != b.shape or not torch.allclose(a, b)


@pytest.mark.filterwarnings("ignore:Using a target size")
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
@pytest.mark.parametrize(("function", "rule", "source", "args", "names"), PAIRS)
def test_a_mistake_and_its_fix(function, rule, source, args, names, mode):
    wrong, right = (functools.partial(function, right=x) for x in (False, True))
    values = [(torch.manual_seed(0), f(*args))[1] for f in (wrong, right)]
    assert _differ(*values)
    with mode():
        reports = [
            nm.check(f, args, names=names, independent="batch") for f in (wrong, right)
        ]
    the_finding(reports[0], rule, source)
    assert_silent(reports[1])
    assert not reports[1].losses
    assert_named_opt_agrees(reports[0], "independent=batch")


def mixes_examples(model, x):
    def run(x):
        torch.manual_seed(0)
        y = model(x)
        return y[0] if isinstance(y, tuple) else y

    return not torch.allclose(
        run(x)[1:], run(torch.cat([x[:1] + 1, x[1:]]))[1:], atol=1e-5
    )


class Positions(nn.Module):
    def __init__(self, batch_first):
        super().__init__()
        table = torch.randn(9, 1, 4)
        self.register_buffer("table", table.transpose(0, 1) if batch_first else table)

    def forward(self, x):
        return x + self.table[: len(x), :4]


LAYERS = {
    "lstm": functools.partial(nn.LSTM, 4, 4, 2, bidirectional=True),
    "gru": functools.partial(nn.GRU, 4, 4),
    "encoder": functools.partial(nn.TransformerEncoderLayer, 4, 2, 8),
}


@pytest.mark.parametrize("device", ["cpu", "meta"])
@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("layer", LAYERS)
def test_layers_that_take_the_sequence_first(layer, batch_first, training, device):
    model = LAYERS[layer](batch_first=batch_first).train(training)
    assert mixes_examples(model, X) != batch_first
    with torch.no_grad():
        report = nm.check(
            model.to(device), X.to(device), names=SEQ, independent="batch"
        )
    if batch_first:
        assert_silent(report)
        assert report.results[0][:2] == ("batch", "seq")
    else:
        the_finding(report, "independent", "nm.check(")


def test_a_weight_has_no_batch():
    assert_silent(nm.check(Positions(True), X, names=SEQ, independent="batch"))
    report = nm.check(
        nn.Sequential(Positions(False)), X, names=SEQ, independent="batch"
    )
    finding = the_finding(report, "independent", "self.table[")
    assert finding.module == "0" and "the weight is `0.table`" in finding.notes


def test_a_cache_may_have_a_batch():
    class Cached(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("cache", torch.zeros(4, 9, 4))

        def forward(self, x):
            self.cache[:, :4] = x
            return x @ self.cache.mT

    assert_silent(nm.check(Cached(), X, names=SEQ, independent="batch"))


def test_a_transformer_with_masks():
    model = nn.Transformer(4, 2, 1, 1, 8, batch_first=True)
    kwargs = {"src_key_padding_mask": ~KEEP, "memory_key_padding_mask": ~KEEP}
    names = {"src": "batch source embed", "tgt": SEQ, "*_mask": "batch source"}
    report = nm.check(model.eval(), (X, X), kwargs, names=names, independent="batch")
    assert_silent(report)
    assert report.results == [("batch", "seq", "embed")]
    assert "encoder.layers.0.self_attn (MultiheadAttention)" in str(report)


IMAGE_LAYERS = [
    *[nn.BatchNorm2d(4).eval(), nn.BatchNorm2d(4), nn.InstanceNorm2d(4), nn.GLU()],
    *[nn.GroupNorm(2, 4), nn.ConvTranspose2d(4, 4, 3, 2), nn.LazyConv2d(3, 1)],
    *[nn.Upsample(scale_factor=2, mode="bicubic"), nn.PixelShuffle(2), nn.Dropout2d()],
    *[nn.Conv2d(4, 4, 3, padding=1, padding_mode=x) for x in ("circular", "reflect")],
    *[nn.Unfold(2), nn.AdaptiveMaxPool2d(3), nn.LocalResponseNorm(2), nn.Mish()],
    *[nn.Softmax(0), nn.ChannelShuffle(2), nn.RMSNorm(4), nn.PReLU(4), nn.Flatten()],
]


@pytest.mark.parametrize("layer", IMAGE_LAYERS, ids=lambda x: type(x).__name__)
def test_findings_are_the_layers_that_mix_examples(layer):
    x = WIDE.view(4, 4, 4, 4)
    report = nm.check(layer, x, names="batch channel height width", independent="batch")
    assert report.results[0][0] == "batch" and not report.losses
    assert bool(report.findings) == mixes_examples(layer, x), str(report)


def test_routing_tokens_to_experts_is_no_mixing():
    router, experts = nn.Linear(4, 3), nn.ModuleList(nn.Linear(4, 4) for _ in range(3))

    def model(x):
        tokens = x.flatten(0, 1)
        chosen, order = router(tokens).argmax(1).sort()
        parts = tokens[order].split(F.one_hot(chosen, 3).sum(0).tolist())
        y = torch.cat([f(part) for f, part in zip(experts, parts, strict=True)])
        return x + torch.empty_like(y).index_copy(0, order, y).view(x.shape)

    assert not mixes_examples(model, X)
    assert_silent(nm.check(model, X, names=SEQ, independent="batch"))


def test_complex_numbers_keep_their_names():
    def rotate(x):
        pairs = torch.view_as_complex(x.view(4, 4, 2, 2))
        turn = torch.polar(torch.ones(4, 2), torch.ones(4, 2))
        return torch.view_as_real(pairs * turn).flatten(2)

    assert nm.check(rotate, X, names=SEQ).results[0][:2] == ("batch", "seq")


@torch.library.custom_op("named_test::twice", mutates_args=())
def twice(x: torch.Tensor) -> torch.Tensor:
    return 2 * x


def test_an_unknown_op_loses_names_and_the_check_goes_on():
    def model(x):
        y = twice(x)
        return y, x + x.mT

    report = nm.check(model, X, names=SEQ)
    the_finding(report, "clash", "x + x.mT")
    (loss,) = report.losses
    assert loss.op == "named_test.twice" and "twice(x)" in get_source(loss)
    assert report.results[0] == (None,) * 3 and report.coverage < 1
    assert "names are lost at named_test.twice" in str(report)
    assert_named_opt_agrees(report)


def test_patterns_name_parameters():
    model = nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Linear(4, 4))
    names = {"input": SEQ, "0.weight": "hidden embed", "2.w*": "embed hidden"}
    report = nm.check(model, X, names=names)
    assert_silent(report)
    assert report.modules[1].outputs[0].names == ("batch", "seq", "hidden")
    (finding,) = nm.check(model, X, names=names | {"2.w*": "hidden embed"}).findings
    assert finding.module == "2" and "'hidden' comes from `0.weight`" in finding.notes
    with pytest.raises(nm.SpecError, match=r"'1\.weight' has a spec"):
        nm.check(model, X, names={"1.weight": "a b"})


def test_one_tensor_under_two_specs():
    report = nm.check(lambda q, k: q @ k.mT, (X, X), names=["b query e", "b key e"])
    assert report.results == [("b", "query", "key")]
    names = {"x.q": "b query e", "x.k": "b key e"}
    report = nm.check(lambda x: x["q"] @ x["k"].mT, [{"q": X, "k": X}], names=names)
    assert report.results == [("b", "query", "key")]


def test_relabel():
    def scores(x):
        return x @ nm.relabel(x, "... key _").mT

    def statement(x):
        nm.relabel(x, "a b c")
        return x

    def gradient(x):
        return x + torch.autograd.grad(scores(x).sum(), x)[0]

    assert nm.check(scores, X, names=SEQ).results == [("batch", "seq", "key")]
    assert nm.check(statement, X, names=SEQ).results == [("a", "b", "c")]
    assert_silent(nm.check(gradient, X.clone().requires_grad_(), names=SEQ))


def test_one_comment_silences_what_follows_from_its_line():
    def contrast(x, y):
        logits = x @ y.T  # named: ignore[independent]
        return (logits / 2).log_softmax(1), x.cumsum(0)

    report = nm.check(
        contrast, (X[0], X[1]), names=["batch e"] * 2, independent="batch"
    )
    assert "cumsum()" in the_finding(report, "independent", "x.cumsum").message


class Restless(nn.Module):
    def __init__(self, fails):
        super().__init__()
        self.norm, self.table = nn.BatchNorm1d(4), nn.Embedding(4, 4, max_norm=0.1)
        self.register_buffer("seen", torch.zeros(4))
        self.generator, self.length, self.fails = torch.Generator(), 0, fails

    def forward(self, x):
        self.seen, self.length = self.seen + 1, 4
        self.norm.weight.data = self.norm.weight.data * 2
        self.norm.bias.data[1:].add_(1)
        noise = torch.rand(4, generator=self.generator) + torch.rand(4)
        loss = (self.norm(x.mul_(2)) + self.table(LABELS) + noise).sum()
        loss.backward()
        x.unsqueeze_(0)
        if self.fails:
            raise KeyError("the model's own")
        return loss


@pytest.mark.parametrize("fails", [False, True])
def test_a_check_changes_nothing(fails):
    model, x = Restless(fails), X.clone()
    model.table.weight.grad = torch.ones(4, 4)

    def get_state():
        tensors = [*model.state_dict().values(), x, model.table.weight.grad]
        tensors += [torch.get_rng_state(), model.generator.get_state()]
        flags = torch.backends.mkldnn.enabled, torch.backends.mha.get_fastpath_enabled()
        others = model.length, model.norm.bias.grad, nn.Module.__call__, flags
        return [x.tolist() for x in tensors], others

    before = get_state()
    if fails:
        with pytest.raises(KeyError, match="the model's own"):
            nm.check(model, x, names=SEQ)
    else:
        assert nm.check(model, x, names=SEQ).results == [()]
    assert get_state() == before


def test_a_lazy_module_stays_lazy():
    model = nn.LazyLinear(3)
    assert nm.check(model, X, names=SEQ).results == [("batch", "seq", None)]
    assert model.has_uninitialized_params()


@pytest.mark.parametrize("route", ["itself", "closure", "iterator"])
def test_a_lazy_module_initialises_as_if_never_checked(route):
    checked, fresh = (
        nn.Sequential(nn.LazyLinear(3), nn.LazyBatchNorm1d()) for _ in range(2)
    )
    hidden = iter([checked])
    functions = {
        "itself": checked,
        "closure": lambda x: checked(x),
        "iterator": lambda x: next(hidden)(x),
    }
    assert_silent(nm.check(functions[route], X, names=SEQ))
    other = WIDE[:, :3]
    results = [(torch.manual_seed(0), f(other))[1] for f in (checked, fresh)]
    torch.testing.assert_close(*results)
    torch.testing.assert_close(checked.state_dict(), fresh.state_dict())


def test_what_a_closure_refers_to_is_restored():
    model, scale = nn.Linear(4, 4).eval(), torch.ones(4, requires_grad=True)
    optimiser, weight = torch.optim.Adam(model.parameters()), model.weight
    weight.grad, before = torch.ones(4, 4), weight.tolist()

    def step(x):
        y = torch.func.functional_call(model, {"weight": torch.zeros(4, 4)}, (x,))
        model.train().zero_grad()
        (y + model(x) * scale).sum().backward()
        optimiser.step()
        model.bias.requires_grad_(False)

    assert_silent(nm.check(step, X, names=SEQ, independent="batch"))
    assert model.weight is weight and weight.tolist() == before
    assert not (model.training or optimiser.state or scale.grad)
    assert weight.grad.sum() == 16 and model.bias.requires_grad


def test_gradients_of_each_example():
    model = nn.Linear(4, 4)
    weights = dict(model.named_parameters())

    def loss(weights, x):
        return torch.func.functional_call(model, weights, (x,)).square().sum()

    def gradients(x):
        return torch.vmap(torch.func.grad(loss), (None, 0))(weights, x)

    report = nm.check(gradients, X, names=SEQ, independent="batch")
    assert_silent(report)
    assert report.results[0][0] == "batch" and model.weight is weights["weight"]


def clipped_step(x):
    model = nn.Linear(4, 4)
    loss = F.cross_entropy(model(x).flatten(0, 1), LABELS.flatten())
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1)
    return torch.stack([loss, x.mean()])


def saliency(x):
    return torch.autograd.grad(x.requires_grad_().sin().sum(), x)[0]


def tangent(x):
    return torch.func.jvp(lambda y: y * x, (x,), (x,))[1]


def soft_clusters(x):
    return nn.Linear(4, 4)(x).softmax(-1).mT @ x


def packed(x):
    lengths = (x[..., 0] > -9).sum(1)
    return nn.utils.rnn.pack_padded_sequence(
        x, lengths, True, enforce_sorted=False
    ).data


@pytest.mark.filterwarnings("ignore:`torch.jit.script`")
@pytest.mark.parametrize(
    "function", [clipped_step, saliency, tangent, soft_clusters, packed]
)
def test_correct_programs_that_look_like_mixing(function):
    assert_silent(nm.check(function, X.clone(), names=SEQ, independent="batch"))


def test_a_sum_of_all_that_returns_to_the_examples():
    report = nm.check(lambda x: x / x.max(), X, names=SEQ, independent="batch")
    the_finding(report, "independent", "x.max()")


def test_tensors_that_are_wrapped_anew():
    class Subclass(torch.Tensor):
        pass

    def model(x):
        return torch.from_numpy((x * 2).numpy()) + 1

    assert nm.check(model, X.as_subclass(Subclass), names=SEQ).results == [
        (*SEQ.split(),)
    ]
    report = nm.check(lambda x: torch.tensor(x.tolist()), X, names=SEQ)
    assert "no name was followed to the result" in str(report)


def test_a_nested_tensor_loses_names():
    def model(x):
        nested = torch.nested.as_nested_tensor([x[0], x[1, :2]], layout=torch.jagged)
        return (nested * 2).to_padded_tensor(0)

    assert nm.check(model, X, names=SEQ).losses


def test_a_long_chain_of_views_takes_ops_in_proportion():
    def peel(x, steps):
        view = y = x.clone()
        for _ in range(steps):
            view = view[:, 1:].add_(1)
        return y

    reports = [nm.check(peel, (torch.ones(2, 500), n), names="a b") for n in (100, 400)]
    assert reports[1].results == [("a", "b")]
    assert len(reports[1].mlir) < 5 * len(reports[0].mlir)
