"""The functions of `torch.nn.functional`, with names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._arguments import Dim, Number
from .._dispatch import apply, cast, write
from .._errors import NamedError
from .._graph import Op, op
from .._ops.lookups import embedding, one_hot
from .._ops.pointwise import _threshold
from .._ops.products import add_product
from .._ops.sampling import _dropout
from .._spellings import FUNCTIONS
from .._tensor import Tensor
from .._types import dtype
from ._layers import (
    batch_norm,
    cross_entropy,
    layer_norm,
    mse_loss,
    pad,
    scaled_dot_product_attention,
)

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "batch_norm",
    "conv1d",
    "conv2d",
    "conv3d",
    "cross_entropy",
    "dropout",
    "embedding",
    "gelu",
    "layer_norm",
    "linear",
    "log_softmax",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
    "mse_loss",
    "one_hot",
    "pad",
    "relu",
    "relu_",
    "scaled_dot_product_attention",
    "sigmoid",
    "softmax",
    "softmin",
    "softsign",
    "tanh",
    "tanhshrink",
    "threshold",
    "threshold_",
]

if TYPE_CHECKING:
    from .._functions import (
        adaptive_avg_pool1d,
        adaptive_avg_pool2d,
        adaptive_avg_pool3d,
        avg_pool1d,
        avg_pool2d,
        avg_pool3d,
        conv1d,
        conv2d,
        conv3d,
        log_softmax,
        max_pool1d,
        max_pool2d,
        max_pool3d,
        relu_,
        sigmoid,
        softmax,
        tanh,
        threshold_,
    )


def _finish(input: Tensor, result: Tensor, inplace: bool) -> Tensor:
    return write(input, result) if inplace else result


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """0 in place of negative values."""
    return _finish(input, apply(Op("relu"), [input]), inplace)


def threshold(
    input: Tensor, threshold: Number, value: Number, inplace: bool = False
) -> Tensor:
    """`value` where `input` is at most `threshold`, and `input` elsewhere."""
    return _finish(input, _threshold(input, threshold, value), inplace)


def dropout(
    input: Tensor, p: Number = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """If `training`, 0 at the probability `p`, and otherwise `input / (1 - p)`."""
    return _finish(input, _dropout(input, p, training), inplace and training)


def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """Gaussian error linear unit, exactly or with `approximate="tanh"`."""
    if approximate not in ("none", "tanh"):
        raise NamedError(f"approximate must be 'none' or 'tanh', not {approximate!r}")
    return apply(op("gelu", tanh=approximate == "tanh"), [input])


def softsign(input: Tensor) -> Tensor:
    """`input / (1 + abs(input))`."""
    return apply(Op("softsign"), [input])


def tanhshrink(input: Tensor) -> Tensor:
    """`input - tanh(input)`."""
    return apply(Op("tanhshrink"), [input])


def softmin(input: Tensor, dim: Dim, dtype: dtype | None = None) -> Tensor:
    """`softmax` of `-input`."""
    return cast(input, dtype).neg().softmax(dim)


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.t() + bias`, for a weight of the dims `[out, in]`."""
    if bias is None:
        return input.matmul(weight.t())
    return add_product(bias, input, weight.t())


globals().update({name: FUNCTIONS[name] for name in __all__ if name not in globals()})
