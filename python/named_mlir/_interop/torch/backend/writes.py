"""Finds the writes to inputs that a segment can make itself, in place.

AOTAutograd computes each new value apart, and copies them all at its graph's end.
"""

from __future__ import annotations

from collections.abc import Callable, Collection

import torch
from torch.fx import Node

from . import nodes
from .layouts import find_layout, is_equal_size
from .nodes import get_value


def list_writes(graph: torch.fx.Graph) -> list[Node]:
    """The copies into inputs that change nothing but the place of the elements."""

    def is_plain(target: Node, source: object, *_: object) -> bool:
        if target.op != "placeholder" or not isinstance(source, Node):
            return False
        old, new = get_value(target), get_value(source)
        return (
            isinstance(new, torch.Tensor)
            and not nodes.find_obstacle(old)
            and (old.dtype, old.device, old.dim()) == (new.dtype, new.device, new.dim())
            and all(map(is_equal_size, old.shape, new.shape))
            and not find_layout(old).broadcast
        )

    copies = graph.find_nodes(op="call_function", target=torch.ops.aten.copy_.default)
    return [node for node in copies if is_plain(*node.args)]


def find_base(node: Node, is_view: Callable[[Node], bool]) -> Node:
    while is_view(node):
        node = node.args[0]
    return node


def is_free(
    node: Node, write: Node, is_view: Callable[[Node], bool], over: Collection[Node]
) -> bool:
    """Whether each reader of `node` but `write` is `over`, and has kept no alias."""
    return all(
        is_free(user, write, is_view, over)
        if is_view(user)
        else user is write
        or nodes.is_number(user)
        or user.op == "output"
        or (user in over and not nodes.is_view(user))
        for user in node.users
    )


def can_stand_for(target: Node, source: Node, is_inference: bool) -> bool:
    """Whether the written input can serve whatever else reads its new value.

    An output that views that value viewed the input in the user's program, unless it
    is saved for a backward pass, which no later write may disturb.
    """
    old, new = find_layout(get_value(target)), find_layout(get_value(source))
    return old == new and old.is_dense and (is_inference or not _is_output(source))


def _is_output(node: Node) -> bool:
    return any(
        user.op == "output" or (nodes.is_view(user) and _is_output(user))
        for user in node.users
    )
