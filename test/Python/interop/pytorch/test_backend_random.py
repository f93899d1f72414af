"""Random ops under the `torch.compile` back end."""

import pytest
import torch
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

from backend_checks import (
    compiled,
    leaf,
    on_both_targets,
    start_afresh,  # noqa: F401
)

ENVIRONMENTS = ["torch", "torch-2.9"]

pytestmark = pytest.mark.filterwarnings("ignore:::torch")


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
