"""Derivatives through loops and branches, against PyTorch's of Python's own."""

import functools
import types

import named_mlir as nm
import pytest
import torch

from checks import same
from loops import PROGRAMS, Unrolled, make_arrays

ENVIRONMENTS = ["torch"]

FLOW = types.SimpleNamespace(scan=functools.partial(nm.scan, over=None), cond=nm.cond)


@pytest.mark.parametrize("program", PROGRAMS)
def test_first_and_second_derivatives(program):
    def differentiate(function):
        tensors = [torch.tensor(a, requires_grad=True) for a in make_arrays(3)]
        first = torch.autograd.grad(function(*tensors), tensors, create_graph=True)
        second = torch.autograd.grad(sum(x.square().sum() for x in first), tensors)
        return [x.detach().numpy() for x in (*first, *second)]

    gradient = nm.grad(functools.partial(program, FLOW), (0, 1, 2))
    again = nm.grad(lambda *x: sum(g.square().sum() for g in gradient(*x)), (0, 1, 2))
    found = nm.jit(lambda *x: (*gradient(*x), *again(*x)))(*make_arrays(3))
    wanted = differentiate(functools.partial(program, Unrolled(torch.stack)))
    for ours, theirs in zip(found, wanted, strict=True):
        same(ours, theirs, rtol=1e-8)


def test_an_lstm_in_autograd():
    torch.manual_seed(0)
    peer = torch.nn.LSTM(5, 6).double()

    def lstm(xs, w, u, b, d):
        def step(carry, x):
            linear = nm.nn.functional.linear
            i, f, g, o = (linear(x, w, b) + linear(carry[0], u, d)).chunk(4, -1)
            c = f.sigmoid() * carry[1] + i.sigmoid() * g.tanh()
            h = o.sigmoid() * c.tanh()
            return (h, c), h

        zeros = nm.zeros(3, 6, dtype=nm.float64)
        return nm.scan(step, (zeros, zeros), xs, None)[1]

    xs = torch.randn(9, 3, 5, dtype=torch.float64, requires_grad=True)
    inputs = [xs, *peer.parameters()]
    ours, theirs = nm.to_torch(lstm)(*inputs), peer(xs)[0]
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        *[torch.autograd.grad(y.square().sum(), inputs) for y in (ours, theirs)]
    )
