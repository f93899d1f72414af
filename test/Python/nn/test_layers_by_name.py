"""Layers whose dims are given by name, in strict mode. PyTorch's layouts are in `interop`."""

import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np
import pytest

from checks import counting, each_mode, raises, same


@pytest.fixture(autouse=True)
def strictly():
    with nm.strict():
        yield


@each_mode
def test_rms_norm(mode):
    (x, a), (w, b) = counting(3, 2, names="CN"), counting(3, names="C")
    expected = a / np.sqrt((a * a).mean(0) + 1) * b[:, None]
    same(mode(F.rms_norm)(x, "C", w, 1), expected, "CN")
    with raises(nm.NamedError, "rms_norm()", "'N'", "the weight"):
        mode(F.rms_norm)(x, "N", w[:2])


@each_mode
def test_pdist(mode):
    x = nm.tensor([[0.0, 3, 3], [0, 4, 0]], names=("D", "N"))
    same(mode(F.pdist)(x, dim="D", name="pair"), [5, 3, 4], ["pair"])


@each_mode
def test_grid_sample(mode):
    x, a = counting(2, 3, 3, 4, names="NHWC")
    corners = nm.tensor([[[[1.0, -1], [-0.5, 1]]]] * 2, names=[*"NYX", None])
    sample = mode(F.grid_sample)
    expected = np.stack([a[:, :1, 2], a[:, 2:, :2].mean(2)], 2)
    same(sample(x, corners, align_corners=True, dims=["H", "W"]), expected, "NYXC")
    with raises(nm.NamedError, "grid_sample()", "'C'", "'N'"):
        sample(x, corners, dims=["H", "W"], channel="N")


@each_mode
def test_fold(mode):
    x, a = counting(2, 5, 4, names="LNF")
    image = mode(F.fold)(x, (2, 3), 2, dims=["F", "L"], names=[*"CHW"])
    expected = np.zeros((5, 1, 2, 3))
    for start, window in enumerate(a):
        expected[..., start : start + 2] += window.reshape(5, 1, 2, 2)
    same(image, expected, "NCHW")


@each_mode
def test_embedding_bag(mode):
    table, a = counting(4, 2, names="VE")
    words, bag = (
        nm.tensor([[3, 0], [1, 0], [1, 2]], names=("T", "N")),
        mode(F.embedding_bag),
    )
    same(bag(words, table, dim="T"), a[words.numpy()].mean(0), "NE")
    starts = nm.tensor([0, 1], names=("B",))
    same(bag(words[:, 0], table, starts, mode="sum"), [a[3], 2 * a[1]], "BE")
    limited = bag(words[:, 0], table, starts, 1.0, 1, name="K")
    same(limited, [a[3] / 13, a[1] / 5], "KE")
    factors = nm.ones(3, 2, names=("S", "N"))
    with raises(nm.NamedError, "embedding_bag()", "'S'", "'T'"):
        bag(words, table, mode="sum", per_sample_weights=factors, dim="T")


def test_a_bag_scales_gradients_by_frequency():
    words = nm.tensor([[2, 2, 1], [2, 0, 1]], names=("N", "T"))

    def total(table):
        bags = F.embedding_bag(words, table, scale_grad_by_freq=True, padding_idx=0)
        return bags.sum()

    uses = [[0], [(1 / 3 + 1 / 2) / 2], [(2 / 3 + 1 / 2) / 3]]
    same(nm.grad(total)(nm.ones(3, 1, names=("V", "E"))), uses, "VE")
