# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Normalisation, attention and losses against their formulas in float64."""

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)
np.seterr(invalid="ignore")


def normal(*shape, dtype=np.float32):
    return rng.normal(size=shape).astype(dtype)


def expect(program, name, operands, clauses, formula):
    wide = [a.astype(np.float64) if a.dtype.kind == "f" else a for a in operands]
    result = np.asarray(formula(*wide)).astype(operands[0].dtype)
    program.expect(name, list(map(program.argument, operands)), clauses, result)


def standardise(x, axis, eps=1e-5):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + eps)


def rescale(x, axis, eps):
    return x / np.sqrt((x * x).mean(axis, keepdims=True) + eps)


def attend(q, k, v, mask=None, scale=None, causal=False):
    scores = q @ k.swapaxes(-1, -2) * (scale or max(q.shape[-1], 1) ** -0.5)
    if mask is not None:
        scores = scores + (np.where(mask, 0, -np.inf) if mask.dtype == bool else mask)
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:]), scores, -np.inf)
    weights = np.exp(scores)
    total = weights.sum(-1, keepdims=True)
    return weights / np.where(total == 0, 1, total) @ v


def entropy(x, target, weight=None, ignore=None, smoothing=0.0, reduction=""):
    """The classes are dimension 1."""
    x = np.moveaxis(x, 1, -1)
    weight = np.ones(x.shape[-1]) if weight is None else weight
    terms = (np.logaddexp.reduce(x, -1, keepdims=True) - x) * weight
    counts = target != ignore
    target = np.where(counts, target, 0)
    losses = (1 - smoothing) * np.take_along_axis(terms, target[..., None], -1)[..., 0]
    losses = np.where(counts, losses + (smoothing and smoothing * terms.mean(-1)), 0)
    if reduction == "mean":
        return losses.sum() / weight[target][counts].sum()
    return losses.sum() if reduction else losses


def add_norms(program):
    expect(
        program,
        "layer_norm",
        [normal(3, 4, 9), normal(9, 3), normal(9, 3)],
        "over [2, 0] eps 0.1",
        lambda x, w, b: standardise(x, (0, 2), 0.1) * w.T[:, None] + b.T[:, None],
    )
    expect(
        program, "layer_norm", [normal(3, 37)], "over [1]", lambda x: standardise(x, 1)
    )
    expect(
        program,
        "rms_norm",
        [normal(3, 4, 9), normal(9, 3)],
        "over [2, 0] eps 0.1",
        lambda x, w: rescale(x, (0, 2), 0.1) * w.T[:, None],
    )
    tiny = normal(3, 37) / 4096
    expect(program, "rms_norm", [tiny], "over [1]", lambda x: rescale(x, 1, 2**-23))
    expect(
        program,
        "batch_norm",
        [normal(2, 5, 3), normal(3), normal(3) ** 2, normal(3), normal(3)],
        "channel [2] eps 0.25",
        lambda x, mean, var, w, b: (x - mean) / np.sqrt(var + 0.25) * w + b,
    )


def add_attention(program):
    # One query sees no key, and one has a NaN that stays in its row.
    q, mask = normal(2, 3, 5, 4), rng.random((2, 1, 5, 7)) < 0.7
    mask[0, 0, 2], q[1, 0, 0, 0] = False, np.nan
    expect(
        program, "attention", [q, normal(3, 7, 4), normal(2, 1, 7, 6), mask], "", attend
    )
    expect(
        program,
        "attention",
        [normal(4, 3), normal(6, 3), normal(6, 2), normal(6)],
        "scale 0.75 causal",
        lambda *operands: attend(*operands, scale=0.75, causal=True),
    )


def add_losses(program):
    pair = [normal(3, 5), normal(5)]
    expect(program, "mse_loss", pair, "", lambda x, y: (x - y) ** 2)
    expect(program, "mse_loss", pair, "mean", lambda x, y: ((x - y) ** 2).mean())
    # A class that cannot occur adds nothing.
    x = normal(3, 11)
    x[:, 5] = -np.inf
    expect(program, "cross_entropy", [x, np.array([0, 10, 4])], "over [1]", entropy)
    expect(
        program,
        "cross_entropy",
        [normal(2, 4, 3), np.array([[3, -7, 0], [1, 1, 2]]), normal(4) ** 2],
        "over [1] ignore -7 smoothing 0.25 mean",
        lambda *operands: entropy(*operands, -7, 0.25, "mean"),
    )


for dynamic in (False, True):
    program = Program(dynamic)
    add_norms(program)
    add_attention(program)
    add_losses(program)
    program.check(absolute=8)

program = Program()
halves = [normal(*shape, dtype=np.float16) for shape in [(1, 8), (9, 8), (9, 1)]]
expect(program, "attention", [*halves, normal(1, 9)], "", attend)
expect(program, "attention", [normal(2, 3), normal(0, 3), normal(0, 4)], "", attend)
expect(program, "attention", [normal(2, 0), normal(3, 0), normal(3, 4)], "", attend)
# The sum of squares overflows float16.
expect(
    program, "layer_norm", [halves[1] * 300], "over [0]", lambda x: standardise(x, 0)
)
expect(program, "rms_norm", [halves[1] * 300], "over [0]", lambda x: rescale(x, 0, 0))
expect(program, "mse_loss", [normal(0), normal(1)], "mean", lambda *_: np.nan)
expect(program, "mse_loss", [normal(), normal()], "sum", lambda x, y: (x - y) ** 2)
for reduction in ("mean", "sum"):
    expect(
        program,
        "cross_entropy",
        [normal(2, 3), np.array([1, 1])],
        f"over [1] ignore 1 {reduction}",
        lambda x, t, how=reduction: entropy(x, t, ignore=1, reduction=how),
    )
program.check(absolute=8)
