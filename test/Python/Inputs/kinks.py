"""Gradients at points where a function has no derivative."""

from math import inf, nan

import named_mlir as nm

#: An expression, a point, and PyTorch 2.13's gradient of the expression's sum there.
KINKS = [
    ("x.relu()", [-1, 0, 1, nan], [0, 0, 1, 1]),
    ("x.abs()", [-2, 0, 3, nan], [-1, 0, 1, 0]),
    ("x.clamp(0, 1)", [-1, 0, 0.5, 1, 2, nan], [0, 1, 1, 1, 0, 0]),
    ("x.clamp(min=0)", [-1, 0, 1, nan], [0, 1, 1, 0]),
    ("x.clamp(max=0)", [-1, 0, 1, nan], [1, 1, 0, 0]),
    ("x[:3].clamp_min(x[3:])", [0, 1, 2, 1, 1, nan], [0, 1, 0, 1, 0, 0]),
    ("x[:2].clamp(x[2:4], x[4:])", [1, 0, 1, 2, 1, 1], [1, 0, 0, 0, 0, 1]),
    ("F.hardtanh(x)", [-2, -1, 0, 1], [0, 0, 1, 0]),
    ("F.leaky_relu(x, 0.25)", [-1, 0, 1], [0.25, 0.25, 1]),
    ("F.elu(x, 0.5)", [0, 1, -inf], [0.5, 1, 0]),
    ("F.threshold(x, 1, 5)", [0, 1, 2], [0, 0, 1]),
    ("F.softplus(x)", [0, 21, -inf, inf], [0.5, 1, 0, 1]),
    ("x[:3].maximum(x[3:])", [1, 2, nan, 1, 3, 0], [0.5, 0, 1, 0.5, 1, 1]),
    ("x[:3].minimum(x[3:])", [1, 2, nan, 1, 3, 0], [0.5, 1, 1, 0.5, 0, 1]),
    ("x.max()", [2, 1, 2, 2, 2], [0.25, 0, 0.25, 0.25, 0.25]),
    ("x.max()", [1, nan, nan], [0, 0.5, 0.5]),
    ("x.amin()", [1, 2, 1], [0.5, 0, 0.5]),
    ("x.max(0)[0]", [1, 2, 2], [0, 1, 0]),
    ("x.min(0)[0]", [1, 1, 2], [1, 0, 0]),
    ("x.median()", [1, 2, 2, 3], [0, 0.5, 0.5, 0]),
    ("x.median(0)[0]", [1, 2, 2, 2, 3], [0, 0, 1, 0, 0]),
    ("x.nanmedian()", [nan, 1, 2], [0, 1, 0]),
    ("x.mode()[0]", [2, 1, 2, 3], [0, 0, 1, 0]),
    ("x.sort(stable=True)[0] * T.arange(4)", [2, 1, 2, 1], [2, 0, 3, 1]),
    ("x.cummax(0)[0]", [1, 1, 0, 2, 2], [1, 2, 0, 1, 1]),
    ("x.cummin(0)[0]", [1, 1, 2, 0], [1, 2, 0, 1]),
    ("F.max_pool1d(x[None], 2, 1)", [1, 1, 1, 0, -inf, -inf], [1, 1, 1, 1, 1, 0]),
    ("x.prod()", [2, 0, 3], [0, 6, 0]),
    ("x.prod()", [0, 2, 0], [0, 0, 0]),
    ("x.cumprod(0)", [2, 0, 3, 0, 5], [1, 8, 0, 0, 0]),
    ("x.cumprod(0)", [inf], [1]),
    ("x.nansum()", [1, nan], [1, 0]),
    ("x.nan_to_num()", [1, nan, -inf], [1, 0, 0]),
    ("x**0", [0, 2], [0, 0]),
    ("x**2", [0, -1], [0, -2]),
    ("x**0.5", [0, 4], [inf, 0.25]),
    ("x[:3] ** x[3:]", [0, 0, 0, 0, 1, 2], [0, 1, 0, 0, 0, 0]),
    ("x[:1].atan2(x[1:])", [0, 0], [0, 0]),
    ("x[:2].copysign(x[2:])", [0, 2, -1, -1], [0, -1, 0, 0]),
    ("x.norm()", [0, 0], [0, 0]),
    ("x.norm(1)", [0, -2], [0, -1]),
    ("x.norm(3)", [0, 0], [0, 0]),
    ("x.norm(0.5)", [0, 4], [0, 1]),
    ("x.norm(inf)", [-2, 2, 1], [-0.5, 0.5, 0]),
    ("x.std()", [1, 1, 1], [0, 0, 0]),
    ("T.cdist(x[None, :2], x[None, 2:])", [1, 2, 1, 2], [0, 0, 0, 0]),
    ("T.cdist(x[None, :2], x[None, 2:], 1)", [1, 2, 1, 0], [0, 1, 0, -1]),
    ("x.logsumexp(0)", [0, 0, -inf], [0.5, 0.5, 0]),
    ("x.logcumsumexp(0)", [0, -inf, -inf], [3, 0, 0]),
    ("x.softmax(0)[0]", [0, 0, -inf], [0.25, -0.25, 0]),
    (
        "F.scaled_dot_product_attention(*x.view(3, 2, 1), x.view(3, 2, 1)[0] > 0)",
        [0, 1, 0, 0, 1, 3],
        [0, 0, -0.5, 0.5, 0.5, 0.5],
    ),
    (
        "F.cross_entropy(x.view(2, 2), T.tensor([-100, 0]))",
        [1, 2, 0, 0],
        [0, 0, -0.5, 0.5],
    ),
    (
        "F.embedding(T.tensor([0, 1, 1, 2]), x[:, None], padding_idx=-1)",
        [1, 2, 3],
        [1, 2, 0],
    ),
    (
        "F.embedding(T.tensor([0, 1, 1]), x[:, None], scale_grad_by_freq=True)",
        [1, 2, 3],
        [1, 1, 0],
    ),
    ("x * x.detach()", [2, 3], [2, 3]),
]


def total(expression, x, library=nm):
    scope = {"x": x, "T": library, "F": library.nn.functional, "inf": inf}
    return eval(expression, scope).sum()
