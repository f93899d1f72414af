"""Ops that the `torch.compile` back end leaves to PyTorch."""

import inspect
import warnings

import named_mlir as nm
import pytest
import torch
from torch._dynamo.exc import BackendCompilerFailed

from backend_checks import (
    assert_same,
    compiled,
    leaf,
    start_afresh,  # noqa: F401
)

ENVIRONMENTS = ["torch", "torch-2.9"]

pytestmark = pytest.mark.filterwarnings("ignore:::torch")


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
