"""The graph that Python runs: calls of compiled code, and PyTorch's ops between."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import torch
from torch.fx import Graph, Node
from torch.utils._sympy.interp import _run_sympy_handler
from torch.utils._sympy.reference import PythonReferenceAnalysis

from ..aten import UnsupportedError
from ..aten.sizes import SEED, get_kind
from .nodes import NUMBERS, get_value, is_number, list_tensors


def _draw_seed() -> int:
    return int(torch.randint(2**62, (), device="cpu"))


def _get_operator(expr: Any) -> Callable[..., Any]:
    """Computes `expr` from the values of its arguments."""
    kind = get_kind(expr)

    def compute(*parts: Any) -> Any:
        return kind(_run_sympy_handler(PythonReferenceAnalysis, parts, expr))

    def multiply(*parts: Any) -> Any:
        return math.prod(parts)

    return (
        multiply if expr.is_Mul else compute
    )  # Most are products, and this is quicker.


class HostGraph:
    def __init__(self) -> None:
        self.graph = Graph()
        self._nodes: dict[Node, Node] = {}
        #: For each expression of symbols: the function and arguments that read it,
        #: or its value.
        self._numbers: dict[Any, Any] = {}

    def take_inputs(self, placeholders: list[Node]) -> None:
        """They come in a list, which is emptied so that each dies at its last use."""
        inputs = self.graph.placeholder("inputs")
        for place, node in enumerate(placeholders):
            self.define(node, self.call(operator.getitem, inputs, place))
        self.graph.call_method("clear", (inputs,))

    def call(self, function: Callable[..., Any], *args: Any) -> Node:
        return self.graph.call_function(function, args)

    def run(self, node: Node) -> None:
        """Has PyTorch run `node`."""
        self.define(node, self.graph.node_copy(node, self.get))

    def define(self, node: Node, made: Node) -> None:
        """Says that `made` has the value of `node`."""
        self._nodes[node], value = made, get_value(node)
        if isinstance(value, NUMBERS):
            self.bind(value, made)
        elif isinstance(value, torch.Tensor) and value.layout == torch.strided:
            for dim in range(value.dim()):
                self.bind(value.size(dim), (torch.Tensor.size, made, dim))
                self.bind(value.stride(dim), (torch.Tensor.stride, made, dim))
            self.bind(value.storage_offset(), (torch.Tensor.storage_offset, made))

    def bind(self, number: Any, source: Any) -> None:
        if isinstance(number, NUMBERS):
            # The symbol may since have been found to equal something else.
            for expr in number.node.expr, number.node._expr:
                self._numbers.setdefault(expr, source)

    def knows(self, number: Any) -> bool:
        symbols = number.node.expr.free_symbols
        return number.node.expr in self._numbers or symbols <= self._numbers.keys()

    def get(self, node: Node) -> Any:
        """Views and numbers are made only here, when something needs them."""
        if node not in self._nodes:
            inputs = map(get_value, node.all_input_nodes)
            if is_number(node) and any(map(list_tensors, inputs)):
                return self.get_number(get_value(node))
            self._nodes[node] = self.graph.node_copy(node, self.get)
        return self._nodes[node]

    def get_number(self, number: Any) -> Any:
        is_symbolic = isinstance(number, NUMBERS)
        return self.evaluate(number.node.expr) if is_symbolic else number

    def evaluate(self, expr: Any) -> Any:
        if expr is SEED:
            return self.call(_draw_seed)
        if not expr.free_symbols:
            return get_kind(expr)(expr)
        source = self._numbers.get(expr)
        if source is None:
            if expr.is_Symbol:
                raise UnsupportedError(f"no input gives the size {expr}")
            source = self.call(_get_operator(expr), *map(self.evaluate, expr.args))
        elif isinstance(source, tuple):
            source = self.call(*source)
        self._numbers[expr] = source
        return source
