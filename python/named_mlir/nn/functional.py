"""The functions of `torch.nn.functional`, with names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core.dtypes import check_fits, dtype
from .._core.errors import NamedError, hides_frames
from .._core.tensor import Tensor
from .._dispatch.arguments import Dim, Number
from .._dispatch.dispatch import apply, cast, to_operand, write
from .._dispatch.spellings import FUNCTIONS
from .._ir.graph import Op, op
from .._ops.attention import scaled_dot_product_attention
from .._ops.contraction import add_matmul
from .._ops.embedding import embedding, embedding_bag, one_hot
from .._ops.layer import (
    batch_norm,
    cross_entropy,
    group_norm,
    layer_norm,
    mse_loss,
    rms_norm,
)
from .._ops.pointwise import _threshold
from .._ops.random import _dropout
from .._ops.resampling import grid_sample, interpolate
from .._ops.window import fold, pad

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
    "conv_transpose1d",
    "conv_transpose2d",
    "conv_transpose3d",
    "cross_entropy",
    "dropout",
    "elu",
    "elu_",
    "embedding",
    "embedding_bag",
    "fold",
    "gelu",
    "grid_sample",
    "group_norm",
    "hardtanh",
    "hardtanh_",
    "interpolate",
    "layer_norm",
    "leaky_relu",
    "leaky_relu_",
    "linear",
    "log_softmax",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
    "mse_loss",
    "one_hot",
    "pad",
    "pdist",
    "relu",
    "relu_",
    "rms_norm",
    "scaled_dot_product_attention",
    "sigmoid",
    "silu",
    "softmax",
    "softmin",
    "softplus",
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
        conv_transpose1d,
        conv_transpose2d,
        conv_transpose3d,
        log_softmax,
        max_pool1d,
        max_pool2d,
        max_pool3d,
        pdist,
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


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * sigmoid(input)`."""
    return _finish(input, apply(Op("silu"), [input]), inplace)


def elu(input: Tensor, alpha: Number = 1.0, inplace: bool = False) -> Tensor:
    """`alpha * (exp(input) - 1)` in place of negative values."""
    return _finish(input, apply(Op("elu"), [input, alpha]), inplace)


def elu_(input: Tensor, alpha: Number = 1.0) -> Tensor:
    """`elu`, written into the tensor itself."""
    return elu(input, alpha, inplace=True)


def leaky_relu(
    input: Tensor, negative_slope: Number = 0.01, inplace: bool = False
) -> Tensor:
    """`negative_slope * input` in place of negative values."""
    return _finish(input, apply(Op("leaky_relu"), [input, negative_slope]), inplace)


def leaky_relu_(input: Tensor, negative_slope: Number = 0.01) -> Tensor:
    """`leaky_relu`, written into the tensor itself."""
    return leaky_relu(input, negative_slope, inplace=True)


def hardtanh(
    input: Tensor, min_val: Number = -1.0, max_val: Number = 1.0, inplace: bool = False
) -> Tensor:
    """`clamp`, with the bounds in the element type of `input`."""
    low, high = to_operand(min_val), to_operand(max_val)
    if (low > high) is True:  # Traced bounds give a tensor.
        raise NamedError(f"hardtanh() has min_val {low} over max_val {high}")
    check_fits(low, input.dtype)
    check_fits(high, input.dtype)
    return _finish(input, apply(Op("hardtanh"), [input, low, high]), inplace)


def hardtanh_(input: Tensor, min_val: Number = -1.0, max_val: Number = 1.0) -> Tensor:
    """`hardtanh`, written into the tensor itself."""
    return hardtanh(input, min_val, max_val, inplace=True)


def softplus(input: Tensor, beta: Number = 1.0, threshold: Number = 20.0) -> Tensor:
    """`log(1 + exp(beta * x)) / beta`, or x where `beta * x` is over `threshold`."""
    return apply(Op("softplus"), [input, beta, threshold])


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
    input, weight = map(to_operand, (input, weight))
    if bias is None:
        product: Tensor = input.matmul(weight.t())
        return product
    return add_matmul(bias, input, weight.t())


for _name in __all__:
    if _name in globals():
        globals()[_name] = hides_frames(globals()[_name])
        globals()[_name].__module__ = __name__
    else:
        globals()[_name] = FUNCTIONS[_name]
