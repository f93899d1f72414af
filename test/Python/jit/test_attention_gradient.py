"""The gradient of attention over many queries, which is computed in tiles, against NumPy."""

import named_mlir as nm
import numpy as np
import pytest

from checks import same

F = nm.nn.functional
MASKS_QUERIES = pytest.mark.filterwarnings("ignore:.* is the same for all keys")


def attend(q, k, v, mask, is_causal):
    scores = q @ k.swapaxes(-1, -2) / 2 + mask
    if is_causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    weights = np.exp(scores)
    return weights / weights.sum(-1, keepdims=True) @ v


@pytest.mark.parametrize(
    "queries, keys, mask, is_causal, dynamic",
    [
        (257, 300, (257, 300), True, []),
        (300, 140, (140,), True, []),
        pytest.param(260, 20, (260, 1), False, ["H"], marks=MASKS_QUERIES),
        (260, 300, (1, 300), True, ["S"]),
    ],
)
def test_directional_derivatives(queries, keys, mask, is_causal, dynamic):
    random = np.random.default_rng(0)
    shapes = [(2, queries, 4), (keys, 4), (2, keys, 3), mask]
    names = ["HLE", "SE", "HSV", "LS"[2 - len(mask) :]]
    arrays = [random.normal(size=shape) for shape in shapes]
    seed = random.normal(size=(2, queries, 3))

    def loss(operands):
        result = F.scaled_dot_product_attention(*operands, is_causal=is_causal)
        return (result * seed).sum()

    tensors = [nm.tensor(x, names=[*n]) for x, n in zip(arrays, names, strict=True)]
    gradient = nm.jit(nm.grad(loss), dynamic=dynamic)
    assert gradient.mlir(tensors).count("named.softmax") == 3
    for index, found in enumerate(gradient(tensors)):
        assert (found.shape, found.names) == (shapes[index], tuple(names[index]))
        # A step along the imaginary axis gives the slope with no cancellation.
        direction = random.normal(size=found.shape)
        moved = [*arrays]
        moved[index] = arrays[index] + 1e-20j * direction
        slope = (attend(*moved, is_causal) * seed).sum().imag * 1e20
        same((found * direction).sum(), slope, rtol=1e-9)
