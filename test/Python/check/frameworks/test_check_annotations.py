"""jaxtyping's annotations and einops, in PyTorch models."""

# ruff: noqa: F722

from __future__ import annotations

import einops
import named_mlir as nm
import pytest
import torch
from jaxtyping import Bool, Float, jaxtyped
from torch import Tensor, nn

from findings import assert_named_opt_agrees, assert_silent, the_finding

ENVIRONMENTS = ["peers"]

SEQ = "batch seq embed"
X, KEEP = torch.randn(4, 4, 4), torch.ones(4, 4, dtype=torch.bool)


class Pool(nn.Module):
    def forward(
        self,
        x: Float[Tensor, "b n d"],
        keep: Bool[Tensor, "b n"] | None = None,
        dim: Unknown = 1,  # noqa: F821
    ) -> tuple[Float[Tensor, "b d"], int]:
        return x.sum(dim), dim


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)

    @jaxtyped(typechecker=None)
    def forward(self, x: Float[Tensor, "batch seq d_in"]) -> Float[Tensor, "... d_out"]:
        return self.linear(x)


def test_other_words_for_the_same_dims_are_no_mistake():
    pool, layer = Pool(), Layer()
    report = nm.check(lambda x, keep: pool(x + layer(x), keep), (X, KEEP), names=[SEQ])
    assert_silent(report)
    assert report.results == [("batch", "embed")]


def test_a_name_stands_for_one_dim_of_a_call():
    pool = Pool()
    options = {"names": [SEQ, "batch seq"]}
    report = nm.check(lambda x, keep: pool(x, keep=keep.T), (X, KEEP), **options)
    assert "Pool.forward()" in the_finding(report, "clash", "keep.T").message
    assert_named_opt_agrees(report)
    the_finding(nm.check(lambda x: pool(x, dim=2), X, names=SEQ), "clash", "dim=2")
    assert_silent(nm.check(lambda x: (pool(x), pool(x.mT)), X, names=SEQ))


def test_a_shared_name_must_be_in_its_place():
    layer = Layer()
    report = nm.check(lambda x: layer(x.transpose(0, 1)), X, names=SEQ)
    the_finding(report, "clash", "transpose")


def test_annotations_alone_give_names():
    report = nm.check(nn.Sequential(Layer()), X, independent="batch")
    assert_silent(report)
    assert report.results == [("batch", "seq", "d_out")]
    assert nm.check(Pool(), X).results == [("b", "d")]
    the_finding(nm.check(Pool(), X, {"dim": 0}), "clash", "x.sum(dim)")


def test_an_annotation_of_another_rank_is_left_out():
    report = nm.check(nn.Sequential(Layer()), X[0], names="seq embed")
    assert_silent(report)
    assert "`x` of Layer.forward has 3 dimensions" in str(report)


@pytest.mark.parametrize("merge", ["(h d)", "(d h)"])
def test_einops(merge):
    def model(x):
        heads = einops.rearrange(x, "b n (h d) -> b h n d", h=2)
        return x + einops.rearrange(heads, f"b h n d -> b n {merge}")

    assert bool(nm.check(model, X, names=SEQ).findings) != torch.equal(model(X), 2 * X)


def test_a_layer_may_be_used_along_another_dim():
    layer, x = Layer(), torch.randn(4, 4, 4, 4)
    report = nm.check(lambda x: layer(x.flatten(0, 1)), x, names="batch seq row embed")
    assert_silent(report)


def test_one_word_for_two_dims_of_one_size():
    pool = Pool()
    assert_silent(nm.check(pool, (X, KEEP), names=[SEQ, "batch key"]))
