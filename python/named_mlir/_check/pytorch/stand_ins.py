"""For ATen ops without a converter, ops that treat the dims alike.

Their values differ, so they are for checking alone.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..._interop.torch.aten import Importer, Value


def _view_as_complex(g: Importer, x: Value, **_: Any) -> list[Value]:
    return [g.op("select", x, dim=x.rank - 1, index=0)]


def _view_as_real(g: Importer, x: Value, **_: Any) -> list[Value]:
    return [g.op("stack", x, x, dim=-1)]


def _pool(g: Importer, x: Value, output_size: list[int], **_: Any) -> list[Value]:
    arguments = {"x": x, "output_size": output_size}
    (pooled,) = g.convert("_adaptive_avg_pool2d", arguments, g.outs[:1])
    return [pooled, g.cast(pooled, "i64")]


def _masked_scatter(g: Importer, x: Value, mask: Value, **_: Any) -> list[Value]:
    return [g.op("masked_fill", x, mask, 0)]


def _multinomial(g: Importer, x: Value, num_samples: int, **_: Any) -> list[Value]:
    best = g.ops("max", x, dims=(-1,), keepdim=True, with_indices=True)[1]
    return [g.expand(best, (*x.shape[:-1], num_samples))]


def _reducing(name: str) -> Callable[..., list[Value]]:
    def scatter(
        g: Importer, reduce: str, include_self: bool = True, **rest: Any
    ) -> list[Value]:
        return g.convert(name, rest, g.outs)

    return scatter


def _bilinear(g: Importer, i1: Value, i2: Value, i3: Value, **_: Any) -> list[Value]:
    return [g.op("einsum", i1, i2, i3, equation="ni,oij,nj->no")]


def _grouped_mm(g: Importer, x: Value, mat2: Value, **_: Any) -> list[Value]:
    """Each row of `x` is multiplied by one of the matrices."""
    return [g.op("matmul", x, g.op("select", mat2, dim=0, index=0))]


def _convolution_backward(
    g: Importer,
    grad_output: Value,
    x: Value,
    weight: Value,
    output_mask: list[bool],
    **_: Any,
) -> list[Value]:
    inner = g.op("sum", grad_output, dims=tuple(range(1, x.rank)), keepdim=True)
    bias = g.op("sum", grad_output, dims=(0, *range(2, x.rank)))
    grads = g.op("add", x, inner), g.op("add", weight, g.op("sum", bias)), bias
    return [grad for grad, wanted in zip(grads, output_mask, strict=True) if wanted]


def _attention(g: Importer, operands: list[Value]) -> list[Value]:
    arguments = dict(zip(("query", "key", "value"), operands, strict=False))
    return g.convert("_scaled_dot_product_flash_attention", arguments, g.outs[:1])


#: Each takes the importer and the op's arguments by name, with `x` for the first.
STAND_INS: dict[str, Callable[..., list[Value]]] = {
    "_grouped_mm": _grouped_mm,
    "_trilinear": _bilinear,
    "adaptive_max_pool2d": _pool,
    "adaptive_max_pool3d": _pool,
    "convolution_backward": _convolution_backward,
    "fractional_max_pool2d": _pool,
    "fractional_max_pool3d": _pool,
    "higher_order::flex_attention": _attention,
    "index_reduce": _reducing("index_add"),
    "masked_scatter": _masked_scatter,
    "multinomial": _multinomial,
    "scatter_reduce": _reducing("scatter_add"),
    "view_as_complex": _view_as_complex,
    "view_as_real": _view_as_real,
}
