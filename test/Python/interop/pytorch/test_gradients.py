"""Gradients against PyTorch's, also at kinks, ties, zeros, infinities and NaN."""

import itertools
import re
import warnings

import named_mlir as nm
import numpy as np
import pytest
import torch

from kinks import KINKS, total
from op_cases import (
    POINTS,
    Case,
    Sample,
    check_groups,
    choose_cases,
    compare,
    find_dynamic,
)

ENVIRONMENTS = ["torch"]


#: The points that are left out for some expressions, since we differ there.
DIFFERENCES = {
    # So do the values; see docs/python/pytorch.md.
    r"digamma|polygamma": "ties inf nan",
    r"kthvalue\(2|topk\((2|4|x)": "ties zeros inf nan",
    r"i0": "inf",
    r"igamma|mode": "nan",
    # The order of the arithmetic decides where NaN arises.
    r"tensordot\(x, y, 1|kl->li|_norm\(|_mean\(|softsign|\*\* (-0|1)\.5": "inf",
    r"prod|copysign|cdist|\.norm\((3|0\.5|1\.5|-1)|attention|conv": "inf nan",
    # The same, where the weights of the targets add up to 0.
    r'w, .*"mean", label_smoothing': "ties inf nan",
    # Rounding decides whether a weight is exactly 0, which makes an infinity NaN.
    r'"bicubic", antialias': "inf",
    # PyTorch's vectorised and scalar kernels disagree with each other.
    r"logit\(0|F\.elu|hardtanh": "nan",
    # As `max()` does in both, we give the gradient to the NaN.
    r"x\.amax|x\.amin": "nan",
}


def differs(case, kind):
    return any(
        re.search(pattern, case.expression) and kind in kinds.split()
        for pattern, kinds in DIFFERENCES.items()
    )


def ask_torch(case, arrays):
    """The results, and then the gradients."""
    tensors = [torch.tensor(array) for array in arrays]
    inputs = [tensors[place].requires_grad_() for place in case.varied]
    with warnings.catch_warnings(action="ignore"):
        loss, results = case.weigh(tensors, torch)
    gradients = map(torch.zeros_like, inputs)
    if loss.requires_grad:
        gradients = torch.autograd.grad(loss, inputs, materialize_grads=True)
    return [x.detach().numpy() for x in (*results, *gradients)]


def check(cases):
    def function(tensors):
        return [y[1] + y[2] for y in map(Case.differentiate, cases, tensors)]

    compiled = nm.jit(function, dynamic=find_dynamic(cases))
    for kind, seed in itertools.product(POINTS, range(4)):
        arrays = [case.draw(seed, kind) for case in cases]
        found = compiled(list(map(Case.wrap, cases, arrays)))
        for case, own, ours in zip(cases, arrays, found, strict=True):
            if differs(case, kind):
                continue
            for n, (a, b) in enumerate(zip(ours, ask_torch(case, own), strict=True)):
                compare(f"at {kind}, tensor {n}", a.numpy(), b, 1e-8)


def test_each_op():
    check_groups(choose_cases(Sample("named"), lambda case: case.is_portable), check)


@pytest.mark.parametrize("expression, point, expected", KINKS)
def test_the_recorded_kinks_are_pytorchs(expression, point, expected):
    x = torch.tensor(point, dtype=torch.float64, requires_grad=True)
    total(expression, x, torch).backward()
    np.testing.assert_allclose(x.grad.numpy(), expected, 1e-6, 1e-6)
