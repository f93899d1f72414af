"""Splits a graph of ATen ops into compiled segments and what PyTorch runs."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch.fx import GraphModule, Node

from ...._core.errors import Error, NamedWarning
from ..aten import has_converter
from . import nodes, writes
from .host import HostGraph
from .nodes import get_name, get_value, is_item, list_tensors
from .segment import Segment

_warned: dict[Any, Any] = {}


def _find_refusal(node: Node) -> str | None:
    """Why the op must run in PyTorch, as far as its name and types tell."""
    if not has_converter(get_name(node.target)) or nodes.writes(node):
        return "named has no such op"
    if nodes.is_view(node) and node.meta.get("unbacked_bindings"):
        return "only the view itself tells its size and offset"
    if len(nodes.list_devices(node)) != 1:
        return "its tensors are not on one device"
    values = map(get_value, (node, *node.all_input_nodes))
    tensors = [x for value in values for x in list_tensors(value)]
    return next(filter(None, map(nodes.find_obstacle, tensors)), None)


class _Splitter:
    """Keeps the nodes' order, but delays PyTorch's while a segment can grow."""

    def __init__(
        self, module: GraphModule, refusals: dict[Node, str], is_inference: bool
    ) -> None:
        """Adds to `refusals`. If it does so, its graph is of no use."""
        self.host, self._refusals = HostGraph(), refusals
        self.segments: list[tuple[Segment, list[Node]]] = []
        self._views: set[Node] = set()
        #: The open segment's nodes, and PyTorch's that wait for it.
        self._open: list[Node] = []
        self._delayed: list[Node] = []
        self._device: Any = None
        #: What depends on the former, and on the latter.
        self._after_open: set[Node] = set()
        self._after_delayed: set[Node] = set()
        self._is_written, self._is_inference = False, is_inference
        #: What has run, and the writes to inputs that have not.
        self._over: set[Node] = set()
        self._writes = writes.list_writes(module.graph)
        self.host.take_inputs(module.graph.find_nodes(op="placeholder"))
        for node in module.graph.nodes:
            if node.op != "placeholder":
                self._place(node)
        self._close()

    def _is_ours(self, node: Node) -> bool:
        if is_item(node):
            return self._is_ours(node.args[0])
        return node.op == "call_function" and node not in self._refusals

    def _is_view(self, node: Node) -> bool:
        return self._is_ours(node) and nodes.is_view(node)

    def _run(self, node: Node) -> None:
        if node not in self._over:
            self._over.add(node)
            self.host.run(node)

    def _place(self, node: Node) -> None:
        if node in self._over:
            return
        inputs = node.all_input_nodes
        follows_open = not self._after_open.isdisjoint(inputs)
        follows_delayed = not self._after_delayed.isdisjoint(inputs)
        is_ours = self._is_ours(node)
        if nodes.is_number(node) or (is_ours and nodes.is_view(node)):
            self._views.add(node)
            if follows_open:
                self._after_open.add(node)
            if follows_delayed:
                self._after_delayed.add(node)
        elif is_ours:
            if is_item(node):  # It has come with its op.
                return
            (device,) = nodes.list_devices(node)
            if follows_delayed or self._is_written or device != self._device:
                self._close()
            self._device = device
            added = [node, *filter(is_item, node.users)]
            self._open += added
            self._after_open.update(added)
        elif self._delayed or follows_open or (self._open and nodes.writes(node)):
            self._delayed.append(node)
            self._after_delayed.add(node)
            self._is_written |= nodes.writes(node)
        elif node.op == "output":
            self._delayed.append(node)
        else:
            self._run(node)

    def _escapes(self, node: Node, inside: set[Node]) -> bool:
        """Whether something outside of a segment reads its elements."""
        return any(
            not nodes.is_number(user)
            and (
                self._escapes(user, inside)
                if user in self._views
                else user not in inside
            )
            for user in node.users
        )

    def _take_writes(self, inside: set[Node]) -> list[Node]:
        """Those whose values the open segment computes, if none needs the old ones."""
        return [
            write
            for write in self._writes
            if write not in self._over
            and writes.find_base(write.args[1], self._is_view) in inside
            and writes.is_free(write.args[0], write, self._is_view, self._over)
        ]

    def _finish(self, segment: Segment) -> None:
        inside = set(self._open)
        self._over |= inside
        taken = self._take_writes(inside)
        self._over.update(taken)
        inside.update(taken)
        stored = {write.args[0]: write.args[1] for write in taken}
        kept = {
            source: target
            for target, source in stored.items()
            if source in inside
            and writes.can_stand_for(target, source, self._is_inference)
        }
        segment.finish(
            [x for x in self._open if x not in kept and self._escapes(x, inside)],
            stored,
        )
        for node, target in [*kept.items(), *[(x, x.args[0]) for x in taken]]:
            self.host.define(node, self.host.get(target))

    def _close(self) -> None:
        if self._open:
            segment = Segment(self.host, self._views, self._device)
            for node in self._open:
                segment.add(node)
            self._finish(segment)
            self._refusals |= segment.refusals
            self.segments.append((segment, self._open))
        for node in self._delayed:
            self._run(node)
        self._open, self._delayed, self._is_written = [], [], False
        self._after_open.clear()
        self._after_delayed.clear()


def _warn(message: str) -> None:
    # With a file that does not exist, Python adds no second line of source.
    warnings.warn_explicit(message, NamedWarning, "<named>", 0, registry=_warned)


def _report(refusals: dict[Node, str], fallback: bool) -> None:
    """One line for each op and place."""
    said = set()
    for node, reason in refusals.items():
        op, line = node.target, nodes.get_line(node)
        if not reason or nodes.is_bookkeeping(node) or (op, line) in said:
            continue
        said.add((op, line))
        title = str(op) if isinstance(op, torch._ops.OpOverload) else get_name(op)
        if line:
            title += f" at {line.file}:{line.number}"
        if not fallback:
            raise Error(f"{title} cannot be compiled, and fallback is off: {reason}")
        _warn(f"{title} runs in PyTorch: {reason}")


def _split(
    module: GraphModule, refusals: dict[Node, str], fallback: bool, is_inference: bool
) -> HostGraph:
    """Starts again whenever more nodes turn out to need PyTorch."""
    while True:
        count = len(refusals)
        splitter = _Splitter(module, refusals, is_inference)
        if len(refusals) > count:
            continue
        _report(refusals, fallback)
        for segment, members in splitter.segments:
            try:
                segment.compile()
            except Error as error:
                if not fallback:
                    raise
                reason = str(error).partition("\n")[0]
                _warn(f"a graph of {len(members)} ops runs in PyTorch: {reason}")
                refusals |= {node: "" for node in members if not is_item(node)}
        if len(refusals) == count:
            return splitter.host


def compile_graph(
    module: GraphModule, *, fallback: bool, is_inference: bool = False
) -> Callable[..., Any]:
    """A function of a list of the inputs, which it empties so that they die early."""
    refusals = {
        node: reason
        for node in module.graph.nodes
        if node.op == "call_function"
        and not (is_item(node) or nodes.is_number(node))
        and (reason := _find_refusal(node))
    }
    forward = GraphModule(
        module, _split(module, refusals, fallback, is_inference).graph
    ).forward

    def run(inputs: list[Any]) -> Any:
        return forward(inputs)

    run._boxed_call = True  # type: ignore[attr-defined]
    return run
