"""Reducing scatters, bags, grids, folds and the like, against PyTorch."""

import pytest

from expressions import check_batch, check_gradient, check_refused, check_values, split

ENVIRONMENTS = ["torch"]

# The sizes of these results depend on the values.
COUNTED = """
(x > 0).nonzero(); T.nonzero(odd.relu()); T.stack(x.relu().nonzero(as_tuple=True))
x.sum().nonzero(); x.sum().nonzero(as_tuple=True)[0]; x[x.gt(99).nonzero(as_tuple=True)]
"""
# `W` is a [5, 7] table, `I` has five of its rows, and `G` is a [2, 4, 5, 2] grid.
OTHERS = """
x.scatter_reduce(3, p // 2, x, "amax"); T.scatter_reduce(x, -1, p // 3, x.sin(), "prod")
x.scatter_reduce(1, p % 2, x, "mean", include_self=False); x.clone().scatter_reduce_(2, p % 5, x, "sum")
p.scatter_reduce(3, p // 2, p, "amin", include_self=False)
p.scatter(3, p // 2, 2, reduce="multiply"); p.clone().scatter_(3, p // 2, 2, reduce="add")
x.masked_scatter(x > 0, x * 2); T.masked_scatter(x[0, 0], x > 1, x.mT); x.clone().masked_scatter_(x[0, 0, 0] > 0, -x)
F.rms_norm(x, [7]); F.rms_norm(x, (5, 7), W, 0.5); F.rms_norm(x * 1e-9, x.shape[-1:])
F.pdist(W); F.pdist(W, 1); T.pdist(W.t(), p=3.5); F.pdist(W[:1])
F.grid_sample(x, G, align_corners=False); F.grid_sample(x, G, "nearest", "border", True)
F.grid_sample(x, G, "bicubic", "reflection", False)
F.grid_sample(x[:, None], x[:, None, ..., :3] / 4, align_corners=True)
F.fold(x[..., :6, 0].flatten(1)[:, :, None].expand(-1, -1, 6) * x[0, 0, 0, :6], (3, 4), 2)
F.fold(x[0, :, 0, :6], (4, 6), (2, 2), (2, 1), (1, 0), 2); F.fold(x[..., 0, :4], 4, 2, stride=2)
F.embedding_bag(I, W, T.tensor([0, 2, 2])); F.embedding_bag(I, W, T.tensor([0, 3]), mode="max")
F.embedding_bag(I, W, T.tensor([0, 1, 5]), mode="sum", per_sample_weights=x[1, 1, :, 0], include_last_offset=True)
F.embedding_bag(p[0, 0] % 5, W, padding_idx=-1); F.embedding_bag(p[0, 0] % 5, W, mode="sum", per_sample_weights=x[1, 1])
F.embedding_bag(I, x[1, 1].detach().clone(), T.tensor([0, 2]), 6.0, 1, padding_idx=-1)
"""
REFUSED = """
x.scatter_reduce(3, p, x, "median"); x.scatter_reduce(3, p + 1, x, "sum"); x.scatter(3, p, 1, reduce="sum")
x.masked_scatter(x > 0, x[0, 0]); x.masked_scatter(x, x); x.masked_scatter(x > 0, x.double())
F.rms_norm(x, [5]); F.rms_norm(x, [7], W); F.pdist(x); F.pdist(W, -1)
F.grid_sample(x, x, align_corners=True); F.grid_sample(x, G[:1], align_corners=True); F.grid_sample(x, G, "linear")
F.fold(x, 4, 2); F.fold(x[0, 0], 4, 2); F.fold(x[0, :, 0], 4, 2); F.fold(x[0, :, 0], (4, 4, 4), 2)
F.embedding_bag(I, W); F.embedding_bag(p[0, 0], W); F.embedding_bag(I, W, T.tensor([1]))
F.embedding_bag(p[0, 0] % 5, W, I); F.embedding_bag(I, W, T.tensor([0]), mode="min")
F.embedding_bag(p[0, 0] % 5, W, mode="sum", per_sample_weights=W.t())
F.embedding_bag(p[0, 0] % 5, W, per_sample_weights=W)
T.randperm(999, dtype=T.uint8); W.multinomial(1); W.abs().multinomial(8); W.abs().multinomial(0); (W * 0).multinomial(1, True)
"""


def expand(text):
    for short, long in [
        ("W", "x[0, 0]"),
        ("I", "j.remainder(5)"),
        ("G", "x[..., :2].div(4)"),
    ]:
        text = text.replace(short, long)
    return split(text)


@pytest.mark.parametrize("expression", expand(COUNTED) + expand(OTHERS))
def test_values(expression):
    check_values(expression)


@pytest.mark.parametrize("expression", expand(OTHERS))
def test_transformations(expression):
    check_gradient(expression)
    check_batch(expression)


@pytest.mark.parametrize("expression", expand(REFUSED))
def test_both_refuse(expression):
    check_refused(expression)
