"""A compiled function inside a PyTorch model, against the same in PyTorch alone."""

import dataclasses
import gc
import pickle
import weakref

import named_mlir as nm
import numpy as np
import torch
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

from checks import compiles, raises

ENVIRONMENTS = ["torch", "torch-2.9"]


NAMES = [("batch", "in"), {"weight": ("in", "out"), "bias": ("out",)}]


def layer(x, params, scale=1):
    return (x @ params["weight"] + params["bias"]).tanh() * scale


class Model(torch.nn.Module):
    def __init__(self, middle):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.last = torch.nn.Linear(2, 3), torch.nn.Linear(4, 1)
        self.params = torch.nn.ParameterDict(
            {"weight": torch.randn(3, 4), "bias": torch.randn(4)}
        )
        self.middle = middle

    def forward(self, x):
        return self.last(self.middle(self.first(x), self.params, scale=2))


def test_training():
    ours = Model(nm.to_torch(nm.jit(layer, dynamic=["batch"]), NAMES))
    theirs = Model(layer)
    for index, rows in enumerate([5, 2, 7]):
        x = torch.randn(rows, 2)
        with compiles(0 if index else 2):
            for model in (ours, theirs):
                model(x).square().mean().backward()
                torch.optim.SGD(model.parameters(), 0.1).step()
    assert_close(ours.state_dict(), theirs.state_dict())
    with torch.no_grad():
        assert not ours(x).requires_grad


def test_first_and_second_derivatives():
    def function(x, index, y):
        return {"a": x.softmax(0)[index] * y, "count": index.sum(), "b": x.prod()}

    x, y = (torch.randn(n, dtype=torch.float64, requires_grad=True) for n in (3, 2))
    wrapped, index = nm.to_torch(function), torch.tensor([2, 0])
    assert not wrapped(x, index, y)["count"].requires_grad

    def flat(x, y):
        result = wrapped(x, index, y)
        return result["a"], result["b"]

    assert torch.autograd.gradcheck(flat, (x, y))
    assert torch.autograd.gradgradcheck(flat, (x, y))
    assert torch.autograd.gradcheck(flat, (x.detach(), y))


def test_no_copies():
    """Each compiled call reads PyTorch's memory, and PyTorch gets what it wrote."""
    from named_mlir._jit.program import Program

    seen, run = [], Program.run

    def spy(program, tensors, supplied):
        result = run(program, tensors, supplied)
        first = result[0] if isinstance(result, list) else result
        seen.append([x.data_ptr() for x in (*tensors, first)])
        return result

    x, seed = torch.randn(64, requires_grad=True), torch.randn(64)
    Program.run = spy
    try:
        y = nm.to_torch(nm.sin)(x)
        (gradient,) = torch.autograd.grad(y, x, seed)
    finally:
        Program.run = run
    addresses = [[t.data_ptr() for t in ts] for ts in [(x, y), (x, seed, gradient)]]
    assert seen == addresses


def test_the_backward_pass_has_the_same_draws():
    x = torch.ones(100, requires_grad=True)
    drop = nm.to_torch(lambda x: nm.nn.functional.dropout(x, 0.5))
    y, other = drop(x), drop(x)
    assert_close(torch.autograd.grad(y.sum(), x)[0], y)
    assert not torch.equal(y, other)
    for reentrant in (True, False):
        x.grad, y = None, checkpoint(drop, x, use_reentrant=reentrant)
        y.sum().backward()
        assert_close(x.grad, y)


def test_the_backward_pass_is_that_of_what_ran():
    factor = 2
    scale = nm.to_torch(lambda x: x * factor * nm.tensor(np.random.rand(3)))
    x = torch.ones(3, dtype=torch.float64, requires_grad=True)
    y, factor = scale(x), 3
    assert_close(torch.autograd.grad(y.sum(), x)[0], y)


def test_outputs_that_are_unused_or_views():
    def function(x):
        y = x * 2
        return y, y[:2], x.square().sum().sqrt(), x.igamma(x)

    x = torch.zeros(3, requires_grad=True)
    whole, part, _, refused = nm.to_torch(function)(x)
    whole.add_(1)
    assert part.tolist() == [0, 0]
    assert torch.autograd.grad(part.sum(), x, retain_graph=True)[0].tolist() == [
        2,
        2,
        0,
    ]
    with raises(nm.NamedError, "no derivative", "x.igamma(x)"):
        refused.sum().backward()
    assert nm.to_torch(nm.neg)(torch.tensor([2j]).conj().imag).item() == 2


@dataclasses.dataclass
class Pair:
    left: torch.Tensor
    right: torch.Tensor


def project(x, pair, bias=None):
    y = x.contract(pair.left, over="in") * pair.right
    return y if bias is None else y + bias


def test_the_pickle_of_version_1_opens():
    stored = b"cnamed_mlir._torch\nto_torch\np0\n(cnamed_mlir\nneg\np1\n(lp2\n(VN\np3\ntp4\natp5\nRp6\n."
    wrapped = pickle.loads(stored)
    assert wrapped(torch.ones(2)).tolist() == [-1, -1]
    assert pickle.dumps(wrapped, 0) == stored.replace(b"._torch", b"")


def test_names_follow_the_parameters():
    wrapped = nm.to_torch(project, ["in", {"left": ("in", "out")}, "out"])
    wrapped = pickle.loads(pickle.dumps(wrapped))
    x, pair = torch.ones(2), Pair(torch.ones(2, 3), torch.ones(3))
    assert wrapped(x, pair).tolist() == [2] * 3
    assert wrapped(x, bias=torch.ones(3), pair=pair).tolist() == [3] * 3


def test_other_arguments():
    x = torch.ones(2, requires_grad=True)
    scale = nm.to_torch(lambda a, x, b: (a * x * b).sum())
    scale(np.full(2, 2, "f4"), x, nm.tensor([3.0, 4.0])).backward()
    assert x.grad.tolist() == [6, 8]


def test_a_later_write_is_never_used():
    def make_cases():
        ours, theirs = nm.tensor([[1.0, 2.0]]), np.array([1, 2], "f4")
        view, backwards = ours[0], np.array([2, 1], "f4")
        product = nm.to_torch(lambda w, x: (w * x).sum())
        yield ours, lambda w: product(w, view)
        yield theirs, lambda w: product(w, theirs)
        yield backwards, lambda w: product(w, backwards[::-1])
        yield ours, nm.to_torch(lambda w: (w * view).sum())
        yield ours, nm.to_torch(lambda w: (w * ours[0]).sum())
        yield theirs, nm.to_torch(lambda w: (w * theirs).sum())

    for index in range(len(list(make_cases()))):
        for transform in (lambda f: f), torch.func.vmap:
            buffer, function = list(make_cases())[index]
            w = torch.ones(1, 2, requires_grad=True)
            loss = transform(function)(w)
            buffer[...] = 100.0
            loss.sum().backward()
            assert w.grad.tolist() == [[1, 2]], (index, w.grad)
            assert function(w).item() == 200


def test_follows_what_the_function_refers_to():
    scale, x = nm.full((2,), 2.0), torch.ones(2, requires_grad=True)
    function, first = nm.to_torch(lambda x: (x * scale).sum()), weakref.ref(scale)
    losses = [function(x)]
    scale = nm.full((2,), 3.0)
    losses.append(function(x))
    assert [torch.autograd.grad(y, x)[0].tolist() for y in losses] == [[2, 2], [3, 3]]
    del losses
    gc.collect()
    assert first() is None


def test_an_unused_argument_has_no_gradient():
    def function(library, used, unused, fixed, compared, model, idle, flat, lost):
        y = used * fixed.detach() * (compared > 0) + flat.floor() + lost.long()
        return y.expand_as(model) + library.ones_like(unused), idle * 2

    def differentiate(function, library):
        xs = [torch.ones(2, requires_grad=True) for _ in range(8)]
        function(library, *xs)[0].sum().backward()
        return [None if x.grad is None else x.grad.tolist() for x in xs]

    assert differentiate(nm.to_torch(function), nm) == differentiate(function, torch)

    # Through a call, too, and if no argument is used.
    first = nm.compile(nm.jit(lambda a, b: a * b.detach()).mlir(nm.ones(2), nm.ones(2)))
    a, b = (torch.ones(2, requires_grad=True) for _ in range(2))
    nm.to_torch(first)(a, b).sum().backward()
    nm.to_torch(first)(a.detach(), b).sum().backward()
    assert (a.grad.tolist(), b.grad) == ([1, 1], None)


def test_results_and_arguments_of_every_kind():
    def function(x):
        return {"size": x.shape[0], "half": x.shape[0] / 2, "same": x, "none": None}

    x = torch.ones(3, requires_grad=True)
    found = nm.to_torch(nm.jit(function, dynamic="N"), ["N"])(x)
    assert found.pop("same").data_ptr() != x.data_ptr()
    assert found == {"size": 3, "half": 1.5, "none": None}
    assert nm.to_torch(lambda: nm.ones(2))().tolist() == [1, 1]
    assert nm.to_torch(lambda x: 2)(x) == 2

    # More than an op's schema may list, and in two orders.
    weigh = nm.to_torch(lambda xs: sum(key * x for key, x in xs.items()))
    xs = {key: torch.ones((), requires_grad=True) for key in range(70)}
    (weigh(xs) + weigh(dict(reversed(xs.items())))).backward()
    assert [x.grad.item() for x in xs.values()] == [2 * key for key in xs]


def test_rules_that_only_gradients_see():
    def lookup(functional):
        return lambda table, index: functional.embedding(
            index, table, padding_idx=0, scale_grad_by_freq=True
        )

    def clamp(x, _):
        return x.clamp(min=0) + x.clamp(max=1)

    x = torch.tensor([[0.0, 1], [-1, 2], [0.5, 3]], requires_grad=True)
    index = torch.tensor([0, 1, 1, 2])
    for pair in (clamp, clamp), (lookup(nm.nn.functional), lookup(torch.nn.functional)):
        results = nm.to_torch(pair[0])(x, index), pair[1](x, index)
        assert_close(*[torch.autograd.grad(y.sum(), x) for y in results])


def test_sharded():
    x = torch.linspace(-1, 2, 5, dtype=torch.float64, requires_grad=True)
    for dynamic in [], ["N"]:
        sharded = nm.jit(lambda x: x.sin() * x.sum(), dynamic=dynamic, shard="N")
        wrapped = nm.to_torch(sharded, ["N"])
        assert torch.autograd.gradcheck(wrapped, x)
        assert torch.autograd.gradgradcheck(wrapped, x)


def test_mistakes():
    x = torch.ones(2, 3, requires_grad=True)
    params = {"weight": torch.ones(3, 3), "bias": torch.ones(3)}
    with raises(nm.NamedError, "'in'", "'out'"):
        nm.to_torch(layer, [NAMES[0], {"weight": ("in", "out"), "bias": "in"}])(
            x, params
        )
    with raises(nm.NamedError, "the keys ['wieght']"):
        nm.to_torch(layer, [None, {"wieght": ("in", "out")}])(x, params)
    y = x * 1
    result = nm.to_torch(nm.sin)(y)
    y.add_(1)
    with raises(RuntimeError, "modified by an inplace operation"):
        result.sum().backward()
