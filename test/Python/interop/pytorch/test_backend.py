"""How the `torch.compile` back end is chosen, and how its calls fail."""

import inspect
import re

import named_mlir as nm
import pytest
import torch
from torch import nn
from torch._dynamo.exc import BackendCompilerFailed

from backend_checks import (
    assert_same,
    compiled,
    leaf,
    on_both_targets,
    start_afresh,  # noqa: F401
)
from processes import ROOT

ENVIRONMENTS = ["torch", "torch-2.9"]

pytestmark = pytest.mark.filterwarnings("ignore:::torch")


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


def test_the_example_in_the_docs():
    page = (ROOT / "docs/python/torch-compile.md").read_text()
    (code,) = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    before = sum(nm.cache_info().values())
    exec(code, {})
    assert sum(nm.cache_info().values()) > before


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
