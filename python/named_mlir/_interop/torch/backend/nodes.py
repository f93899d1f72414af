"""What the back end needs to know of a node in AOTAutograd's graph."""

from __future__ import annotations

import functools
import operator
import os
import re
from typing import Any

import torch
from torch.fx import Node

from ...._core.dtypes import SHORT_NAMES
from ...._core.errors import Line

ELEMENTS = {getattr(torch, x._name): x._mlir for x in SHORT_NAMES.values()}
NUMBERS = (torch.SymInt, torch.SymFloat, torch.SymBool)

_FRAME = re.compile(r'File "(.*)", line (\d+)')
_PYTORCH = os.path.dirname(torch.__file__) + os.sep

#: Ops that compute nothing: they check, read a number, or change an input.
_BOOKKEEPING = re.compile(
    r"(_functional)?_assert_\w+|sym_constrain_range\w*|_local_scalar_dense|copy_|set_"
    r"|resize_|_record_function\w*|profiler::\w+|record_stream"
)


def get_name(op: Any) -> str:
    """With a namespace, unless that is ATen's."""
    if isinstance(op, torch._ops.OpOverload):
        return str(op._schema.name.removeprefix("aten::"))
    return str(getattr(op, "__name__", op))


def get_value(node: Node) -> Any:
    """The fake tensors, or the symbolic number, that stand for its result."""
    return node.meta.get("val")


def list_tensors(value: Any) -> list[torch.Tensor]:
    values = value if isinstance(value, list | tuple) else [value]
    return [x for x in values if isinstance(x, torch.Tensor)]


def is_item(node: Node) -> bool:
    """Whether it picks one of an op's results."""
    return node.target is operator.getitem


def is_number(node: Node) -> bool:
    """Whether it is arithmetic on sizes, which reads no element."""
    return (
        node.op == "call_function"
        and isinstance(get_value(node), (*NUMBERS, int, float))
        and not is_item(node)
        and (
            get_name(node.target).startswith("sym_")
            or not isinstance(node.target, torch._ops.OperatorBase)
        )
    )


def is_view(node: Node) -> bool:
    if is_item(node):
        return is_view(node.args[0])
    return getattr(node.target, "is_view", False) or (
        get_name(node.target)
        in ("_unsafe_view", "unsafe_split", "unsafe_split_with_sizes")
    )


def writes(node: Node) -> bool:
    return hasattr(node.target, "_schema") and node.target._schema.is_mutable


def list_devices(node: Node) -> set[torch.device]:
    """Those of its results, and of its operands other than scalars on the host."""
    operands = [x for own in node.all_input_nodes for x in list_tensors(get_value(own))]
    tensors = [x for x in operands if x.dim() or not x.is_cpu]
    return {x.device for x in (*tensors, *list_tensors(get_value(node)))}


def is_bookkeeping(node: Node) -> bool:
    """Whether running it in PyTorch is no fallback."""
    name = get_name(node.target)
    is_transfer = name in ("_to_copy", "copy") and len(list_devices(node)) > 1
    return (
        is_item(node)
        or is_view(node)
        or is_transfer
        or bool(_BOOKKEEPING.fullmatch(name))
    )


def find_obstacle(tensor: torch.Tensor) -> str | None:
    """Why compiled code cannot take or make it, if it cannot."""
    if tensor.dtype not in ELEMENTS:
        return f"{tensor.dtype} is not supported"
    if tensor.layout != torch.strided or tensor.is_nested:
        return "only dense tensors are supported"
    if tensor.device.type not in ("cpu", "cuda"):
        return f"the device {tensor.device.type} is not supported"
    if tensor.is_neg() or tensor._is_zerotensor():
        return "a tensor's memory does not hold its values"
    return None


@functools.lru_cache(1024)
def _find_line(trace: str) -> Line | None:
    lines = [Line(file, int(number)) for file, number in _FRAME.findall(trace)]
    own = [line for line in lines if not line.file.startswith(_PYTORCH)] or lines
    return own[-1] if own else None


def get_line(node: Node) -> Line | None:
    """The innermost line outside PyTorch that led to it."""
    return _find_line(node.meta.get("stack_trace") or "")
