"""The ATen ops that PyTorch replaces by simpler ones before we see them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch._decomp import core_aten_decompositions
from torch._decomp import get_decompositions as look_up
from torch.fx.experimental.symbolic_shapes import statically_known_true

from ..aten import has_converter
from .nodes import get_name

#: Those beyond Core ATen's that end in ops that we have.
_FURTHER = """_addmm_activation _batch_norm_no_update _batch_norm_with_update_functional
alpha_dropout as_strided_copy batch_norm_backward dist lift narrow_copy
rrelu_with_noise_backward tril_indices triu_indices unbind_copy"""

_ATTENTIONS = (
    "cudnn_attention efficient_attention flash_attention flash_attention_for_cpu"
)


def _attend_backward(
    grad: torch.Tensor,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor | None,
    is_causal: bool,
    scale: float | None,
) -> tuple[torch.Tensor, ...]:
    def attend(*operands: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.scaled_dot_product_attention(
            *operands, mask, is_causal=is_causal, scale=scale, enable_gqa=True
        )

    _, pull_back = torch.func.vjp(attend, query, key, value)
    return tuple([x.contiguous() for x in pull_back(grad)])


# ATen's backward ops also read statistics that our attention does not keep.
_library = torch.library.Library("named_mlir", "FRAGMENT")
_library.define(
    "attention_backward(Tensor grad, Tensor query, Tensor key, Tensor value, "
    "Tensor? attn_mask, bool is_causal, float? scale) -> (Tensor, Tensor, Tensor)"
)
_library.impl("attention_backward", _attend_backward, "CompositeExplicitAutograd")
torch.library.register_fake(
    "named_mlir::attention_backward",
    lambda grad, *rest: tuple([x.new_empty(x.shape) for x in rest[:3]]),
    lib=_library,
)


def _replace_attention(op: Any, *args: Any, **kwargs: Any) -> Any:
    names = [x.name for x in op._schema.arguments]
    given = dict(zip(names, args, strict=False)) | kwargs
    if given["dropout_p"] or any(given.get("grad_input_mask", ())[3:]):
        return NotImplemented
    # This one kernel ends its causal mask at the last key.
    is_flash = op is torch.ops.aten._scaled_dot_product_flash_attention_backward.default
    is_square = statically_known_true(
        given["query"].shape[-2] == given["key"].shape[-2]
    )
    if is_flash and given["is_causal"] and not is_square:
        return NotImplemented
    gradients = torch.ops.named_mlir.attention_backward(
        *args[:4],
        given.get("attn_mask", given.get("attn_bias")),
        given.get("is_causal", False),
        given.get("scale"),
    )
    return (*gradients, None)[: len(op._schema.returns)]


def _drop(x: torch.Tensor, p: float, train: bool | None) -> Any:
    """The mask is an op of its own, so that it can be saved without the result."""
    if train is False or p == 1:
        return NotImplemented
    kept = torch.ops.aten.bernoulli.p(torch.empty_like(x, dtype=torch.bool), 1 - p)
    return x * kept * (1 / (1 - p)), kept


#: What each `_foreach_` op does to one tensor, where PyTorch has no function for that.
_FOR_ONE: dict[str, Callable[..., Any]] = {
    "addcdiv": lambda x, a, b, value=1: torch.addcdiv(x, a, b, value=value),
    "addcmul": lambda x, a, b, value=1: torch.addcmul(x, a, b, value=value),
    "copy": torch.ops.aten.copy,
    "maximum": torch.clamp_min,
    "minimum": torch.clamp_max,
    "norm": lambda x, ord=2, dtype=None: torch.linalg.vector_norm(x, ord, dtype=dtype),
    "zero": torch.zeros_like,
}


def _for_each(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    count = max(len(x) for x in args if isinstance(x, list | tuple))
    lists = [x if isinstance(x, list | tuple) else [x] * count for x in args]
    return [function(*own, **kwargs) for own in zip(*lists, strict=True)]


def _list_foreach_ops() -> Iterator[tuple[Any, Callable[..., Any]]]:
    """The ops on lists of tensors, which optimisers use."""
    prefix = "_foreach_"
    for name in [*dir(torch), f"{prefix}copy", f"{prefix}zero"]:
        base = name.removeprefix(prefix)
        if base == name or name.endswith("_") or not hasattr(torch.ops.aten, name):
            continue
        packet = getattr(torch.ops.aten, name)
        if function := _FOR_ONE.get(base) or getattr(torch, base, None):
            for overload in packet.overloads():
                if not (op := getattr(packet, overload))._schema.is_mutable:
                    yield op, functools.partial(_for_each, function)


def _attempt(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """An op whose decomposition fails stays as it is, and runs in PyTorch."""
    try:
        return function(*args, **kwargs)
    except (AssertionError, RuntimeError, TypeError):
        return NotImplemented


@functools.cache
def get_decompositions() -> dict[Any, Callable[..., Any]]:
    aten = torch.ops.aten
    further = look_up([getattr(aten, name) for name in _FURTHER.split()])
    table: dict[Any, Callable[..., Any]] = {
        op: functools.partial(_attempt, function)
        for op, function in (
            *core_aten_decompositions().items(),
            *further.items(),
            *_list_foreach_ops(),
        )
        if not has_converter(get_name(op))
    }
    table[aten.native_dropout.default] = _drop
    table[aten._efficientzerotensor.default] = aten.zeros.default
    for name in _ATTENTIONS.split():
        op = getattr(aten, f"_scaled_dot_product_{name}_backward").default
        table[op] = functools.partial(_replace_attention, op)
    return table
