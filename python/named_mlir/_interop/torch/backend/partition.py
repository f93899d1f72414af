"""Decides what the forward pass saves, and what the backward pass computes again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch
from torch._functorch import config
from torch._functorch.partitioners import min_cut_rematerialization_partition
from torch.fx import GraphModule, Node
from torch.utils.checkpoint import CheckpointPolicy

from .nodes import get_value, is_item, is_number, is_view, writes


def _keep(node: Node) -> None:
    """Forbids computing it again."""
    for own in (node, *filter(is_item, node.users)):
        own.meta["recompute"] = CheckpointPolicy.MUST_SAVE


def _list_readers(node: Node) -> Iterator[Node]:
    """The ops that read its elements, also through views."""
    for user in node.users:
        if is_view(user):
            yield from _list_readers(user)
        elif not (is_number(user) or writes(user)) and get_value(user) is not None:
            yield user


def partition(joint: GraphModule, *args: Any, **kwargs: Any) -> Any:
    for node in joint.graph.nodes:
        # Under `checkpoint`, PyTorch itself would run a random op, to repeat it later.
        tags = getattr(node.target, "tags", ())
        if torch.Tag.nondeterministic_seeded in tags and "recompute" in node.meta:
            _keep(node)
        # The backward pass would find the new value in an input that is written.
        if node.target is torch.ops.aten.copy_.default:
            for reader in _list_readers(node.args[0]):
                if reader.meta.get("partitioner_tag") != "is_backward":
                    _keep(reader)
    # PyTorch's CSE merges two draws of some random ops. A saved view may have gaps,
    # which the backward pass would have to copy away.
    with config.patch(cse=False, recompute_views=True):
        return min_cut_rematerialization_partition(joint, *args, **kwargs)
