"""What the tests of the `torch.compile` back end share."""

import pytest
import torch
from torch.utils import _pytree as pytree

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
