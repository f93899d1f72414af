"""`to_torch` under PyTorch's transformations, against the same in PyTorch alone."""

import gc
import warnings

import named_mlir as nm
import numpy as np
import pytest
import torch
from torch.autograd import forward_ad, functional
from torch.func import grad, hessian, jacfwd, jacrev, jvp, vjp, vmap
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

from checks import raises

ENVIRONMENTS = ["torch", "torch-2.9"]


MODES = "real", "fake", "symbolic"
torch.manual_seed(0)
X, W, BATCH = (torch.randn(n, dtype=torch.float64) for n in [3, (3, 2), (3, 4)])


def layer(x, w):
    return (x @ w).tanh() * x.sum()


def total(function):
    return lambda *args: function(*args).square().sum()


def drop(x):
    return nm.nn.functional.dropout(x, 0.5)


def through_vmap(f):
    w = W.clone().requires_grad_()
    return torch.autograd.grad(vmap(f, (1, None))(BATCH, w).sum(), w)


def through_jacobian(f):
    x = X.clone().requires_grad_()
    found = functional.jacobian(f, (x, W), create_graph=True, vectorize=True)
    return torch.autograd.grad(found[0].square().sum(), x)


USES = [
    lambda f: grad(total(f), (0, 1))(X, W),
    lambda f: grad(total(grad(total(f))))(X, W),
    lambda f: vjp(f, X, W)[1](W[0]),
    lambda f: vmap(f, (1, None), 1)(BATCH, W),
    lambda f: vmap(vmap(f, (1, None)), (None, 0))(BATCH, torch.stack([W, -W])),
    lambda f: vmap(grad(total(f), 1), (1, None))(BATCH, W),
    lambda f: grad(total(vmap(f, (1, None))), (0, 1))(BATCH, W),
    lambda f: jacrev(f, (0, 1))(X, W),
    lambda f: jacrev(jacrev(f))(X, W),
    lambda f: functional.jacobian(f, (X, W), vectorize=True),
    lambda f: functional.hessian(total(f), (X, W), vectorize=True),
    lambda f: functional.jvp(f, (X, W), (X, W)),
    through_vmap,
    through_jacobian,
]


@pytest.mark.parametrize("use", USES)
def test_transformations(use):
    wrapped = nm.to_torch(layer, ["in", ("in", "out")])
    assert_close(use(wrapped), use(layer))


def test_an_empty_batch():
    wrapped = nm.to_torch(layer, ["in", ("in", "out")])
    assert vmap(wrapped, (1, None))(BATCH[:, :0], W).shape == (0, 2)


@pytest.mark.parametrize("mode", MODES)
def test_graphs(mode):
    scale = np.array([2.0, 3.0])

    def step(function):
        return lambda x, w: (function(x, w), grad(total(function), 1)(x, w))

    graph = make_fx(
        step(nm.to_torch(lambda x, w: layer(x, w) * scale)), tracing_mode=mode
    )(X, W)
    gc.collect()
    scale[...] += 1
    expected = step(lambda x, w: layer(x, w) * torch.tensor(scale))(X + 1, -W)
    assert_close(graph(X + 1, -W), expected)
    with raises(nm.Error, "size"):
        graph(X[:2], W[:2])


def test_a_graph_with_dynamic_sizes():
    wrapped = nm.to_torch(nm.jit(lambda x: x.sin() * x.sum(), dynamic="N"), ["N"])

    def step(function):
        return grad(lambda x: function(x).sum() / x.shape[0])

    graph = make_fx(step(wrapped), tracing_mode="symbolic")(X)
    assert_close(graph(BATCH[0]), step(lambda x: x.sin() * x.sum())(BATCH[0]))


@pytest.mark.parametrize("use", USES)
def test_a_graph_is_transformed_in_turn(use):
    wrapped = nm.to_torch(layer)
    graph = make_fx(lambda x, w: wrapped(x, w))(X, W)
    assert_close(use(graph), use(layer))


def test_forward_mode_is_refused():
    wrapped = nm.to_torch(nm.sin)

    def with_duals(f):
        with forward_ad.dual_level(), torch.no_grad():
            return f(forward_ad.make_dual(X, X))

    for f in wrapped, make_fx(lambda x: wrapped(x))(X):
        for use in [
            lambda f: jvp(f, (X,), (X,)),
            lambda f: jacfwd(f)(X),
            lambda f: hessian(total(f))(X),
            lambda f: jvp(vmap(f), (X[None],), (X[None],)),
            with_duals,
        ]:
            # PyTorch's forward mode warns of its own use of TorchScript.
            with warnings.catch_warnings(action="ignore"), raises(nm.Error, "jacrev"):
                use(f)


def test_draws():
    wrapped, ones = nm.to_torch(drop), torch.ones(2, 64)
    with raises(RuntimeError, "randomness"):
        vmap(wrapped)(ones)
    for randomness in "same", "different":
        both = grad(lambda x: ((y := wrapped(x)).sum(), y), has_aux=True)
        gradient, y = vmap(both, randomness=randomness)(ones)
        assert_close(gradient, y)
        assert torch.equal(*y) == (randomness == "same")
    jacobian, y = jacrev(lambda x: (wrapped(x),) * 2, has_aux=True)(ones[0])
    assert_close(jacobian, y.diag())
    for mode in MODES:
        graph = make_fx(lambda x: wrapped(x), tracing_mode=mode)(ones)
        assert not torch.equal(graph(ones), graph(ones))
    own = nm.Generator()
    draw = nm.to_torch(lambda x: x.bernoulli(generator=own))
    with raises(nm.TracingError, "named_mlir.Generator"):
        make_fx(lambda x: draw(x))(ones)


def test_compile():
    def step(function, x, w):
        function(x.cos(), w).square().sum().backward()
        return w.grad

    wrapped = nm.to_torch(layer)
    with warnings.catch_warnings(action="ignore"):
        compiled = torch.compile(step, backend="aot_eager")
        for x in X, X + 1, BATCH.T:
            found = compiled(wrapped, x, W.clone().requires_grad_())
            assert_close(found, step(layer, x, W.clone().requires_grad_()))
        assert_close(torch.compile(wrapped, backend="eager")(X, W), layer(X, W))


def test_autocast():
    linear, x = torch.nn.Linear(3, 3), X.float()
    w = W.float().requires_grad_()
    with torch.autocast("cpu", torch.bfloat16):
        hidden = linear(x)
        found = nm.to_torch(layer)(hidden, w)
    expected = layer(hidden.float(), w)
    assert_close(found, expected)
    inputs = linear.weight, w
    gradients = [
        torch.autograd.grad(y.sum(), inputs, retain_graph=True)
        for y in (found, expected)
    ]
    assert_close(*gradients)
    assert nm.to_torch(nm.sin)(hidden).dtype == torch.bfloat16
