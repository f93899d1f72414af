"""Values and types of the ops that PyTorch has only for unnamed tensors."""

import itertools
import math

import named_mlir as nm
import pytest
import torch

ENVIRONMENTS = ["torch"]


# The tensors `b` and `c` broadcast to `a`, and have its type.
ON_TENSORS = """
a.flip(0, -1); a.roll(-4); a.roll((1, 9), (1, 0)); a.tril(-1); a.triu_(2)
T.stack([a, a.T.T.double()], -1); a.T.reshape(-1); a.where(b > 0, 1)
a.fmod(b); a.fmod(-2.5); T.div(a, b, rounding_mode="trunc"); a.copysign(b)
a.div(2, rounding_mode="floor"); a.div(-0.5, rounding_mode="trunc"); a.copysign(-0.0)
a.lerp(b, 0.75); a.lerp(b, c); a.isclose(b); a.isclose(b, 0.5, 1, True)
a.logit(); a.logit(0.25); a.nan_to_num(); a.nan_to_num(1.5, neginf=-2)
F.silu(a); F.elu(a, 0.5); F.leaky_relu(a, -2); F.softplus(a); F.softplus(a, -2, 3)
F.hardtanh(a, 0.5, 2.5); F.hardtanh_(a, 0, 3)
"""
RANGES = """
T.arange(7, dtype=D); T.arange(100, 3, -7, dtype=D); T.eye(3, 2, dtype=D)
T.linspace(1.5, 99, 8, dtype=D); T.linspace(3, 0, 1); T.eye(0, dtype=D)
T.arange(0.1, 1, 0.3); T.arange(2.0); T.arange(1, 1.3, 0.1, dtype=T.float64)
"""
FLOATS = [0, -0.0, 1, -1, 0.25, -2.5, 7, 30, -30, math.inf, -math.inf, math.nan]
INTEGERS = [1, -1, 2, 3, -7, 100, -100, 5, 9, -4, 6, 127]


def evaluate(module, expression, name):
    dtype = getattr(module, name)
    values = module.tensor(FLOATS if "float" in name else INTEGERS).to(dtype)
    scope = {"T": module, "F": module.nn.functional, "D": dtype}
    scope |= {"a": values.expand(12, 12).clone(), "b": values[:, None]}
    return eval(expression, scope | {"c": values.roll(5)})


def list_cases():
    """Those for whose dtype PyTorch has a kernel."""
    expressions = (ON_TENSORS + RANGES).replace(";", "\n").strip().splitlines()
    names = ["float64", "float32", "float16", "int64", "uint8", "bool"]
    for expression, name in itertools.product(filter(None, expressions), names):
        try:
            evaluate(torch, expression, name)
        except RuntimeError:
            continue
        yield expression.strip(), name


CASES = list(list_cases())


def test_most_cases_are_compared():
    assert len(CASES) > 150


@pytest.mark.parametrize("expression, name", CASES)
def test_values_and_dtypes(expression, name):
    result = torch.from_dlpack(evaluate(nm, expression, name).cpu())
    torch.testing.assert_close(
        result, evaluate(torch, expression, name), equal_nan=True
    )
