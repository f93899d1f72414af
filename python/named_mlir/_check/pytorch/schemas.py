"""What the recorder needs to know of an ATen op, read from its schema."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import torch

#: What users call the ops that ATen spells otherwise.
_TITLES = {
    "bmm": "matmul",
    "constant_pad_nd": "pad",
    "mm": "matmul",
    "nll_loss2d_forward": "nll_loss",
    "nll_loss_forward": "nll_loss",
    "safe_softmax": "softmax",
    "scaled_dot_product_flash_attention_for_cpu": "scaled_dot_product_attention",
    "split_with_sizes": "split",
    "t": "transpose",
    "to_copy": "to",
    "unsafe_view": "reshape",
    "view": "reshape",
}
#: PyTorch does not tag these.
_POINTWISE = {"complex", "conj", "_conj", "hardswish", "hardswish_backward", "polar"}
_POINTWISE |= {"rrelu_with_noise"}
#: Batch norm changes these, though its schema does not say so.
_STATISTICS = {"running_mean", "running_var"}


class OpInfo(NamedTuple):
    #: That of its functional form, with a namespace unless that is ATen's.
    name: str
    title: str
    arguments: tuple[str, ...]
    #: The arguments that get its results, and those that it may change at all.
    targets: tuple[str, ...]
    changes: tuple[str, ...]
    #: The targets that it does not read.
    outs: tuple[str, ...]
    #: Whether its results are views of its first argument, and whether that itself
    #: becomes the view.
    is_view: bool
    is_view_in_place: bool
    is_pointwise: bool
    #: Runs it as other ops, or is None.
    decomposition: Any


def _find_decomposition(op: Any) -> Any:
    if impl := getattr(op, "impl_aten", None):  # That of a primitive.
        return impl
    key = torch._C.DispatchKey.CompositeImplicitAutograd
    if torch._C._dispatch_has_kernel(op.name()) and op.has_kernel_for_dispatch_key(key):
        return op.decompose
    return torch._decomp.decomposition_table.get(op)


@functools.cache
def describe(op: Any) -> OpInfo:
    schema = op._schema
    name = schema.name.removeprefix("aten::")
    written = [x for x in schema.arguments if x.alias_info and x.alias_info.is_write]
    targets = tuple([x.name for x in written])
    functional = op
    if written and name.endswith("_") and not name.endswith("__"):
        name = name[:-1]
        packet = getattr(torch.ops.aten, name, None)
        functional = getattr(packet, op._overloadname, op)
    names = tuple([x.name for x in schema.arguments])
    title = name.rpartition(":")[2].strip("_").removeprefix("native_")
    returns = [x.alias_info for x in schema.returns if x.alias_info]
    return OpInfo(
        name,
        _TITLES.get(title, title),
        names,
        targets,
        (*targets, *_STATISTICS.intersection(names)),
        tuple([x.name for x in written if x.kwarg_only]),
        is_view=any(not alias.is_write for alias in returns),
        is_view_in_place=torch.Tag.inplace_view in op.tags,
        is_pointwise=torch.Tag.pointwise in functional.tags or name in _POINTWISE,
        decomposition=None
        if functional is op and written
        else _find_decomposition(functional),
    )
