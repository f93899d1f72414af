"""Aliasing between tensors, which compiled code does not model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from .._core.exchange import to_number
from .._core.tensor import Tensor, get_array, make_tensor
from .._dispatch.dispatch import in_mode, view
from .._ir.layouts import Step, find_layout
from .._ir.numbers import TracedNumber
from .._ir.trace import Node, Trace
from .._native import Array


def _find_span(array: Array) -> tuple[int, int]:
    """Bounds on the addresses of `array`, for elements of any width."""
    low = high = array.address
    for size, stride in zip(array.shape, array.strides, strict=True):
        if stride < 0:
            low += 8 * stride * (size - 1)
        else:
            high += 8 * stride * (size - 1)
    return low, high + 8


def _as_numpy_view(tensor: Tensor, array: Array) -> Any:
    """A NumPy array at the same addresses, which must not be read."""
    width = tensor._type.dtype._bytes
    interface = {
        "version": 3,
        "data": (array.address, True),
        "shape": array.shape,
        "strides": tuple([stride * width for stride in array.strides]),
        "typestr": f"|V{width}",
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def overlap(first: Tensor, second: Tensor) -> bool:
    """Whether two tensors share an element; if traced, whether they may."""
    a, b = first._data, second._data
    if isinstance(a, Node) or isinstance(b, Node):
        return isinstance(a, Node) and isinstance(b, Node) and a.memory is b.memory
    if a.device != b.device or 0 in a.shape or 0 in b.shape:
        return False
    (low, high), (other_low, other_high) = _find_span(a), _find_span(b)
    if high <= other_low or other_high <= low:
        return False
    return bool(np.shares_memory(_as_numpy_view(first, a), _as_numpy_view(second, b)))


def _are_disjoint(steps: Sequence[Step]) -> bool:
    """Whether the steps take disjoint static ranges of one dim, as `split` does."""
    dims, spans = set(), []
    for step in steps:
        attributes: dict[str, Any] = dict(step.op.attributes)
        start = attributes.get("index", attributes.get("start", -1))
        if step.op.name not in ("select", "narrow") or step.extents or start < 0:
            return False
        dims.add(attributes["dim"])
        spans.append((start, start + attributes.get("length", 1)))
    return len(dims) == 1 and all(a[1] <= b[0] for a, b in pairwise(sorted(spans)))


class _Number(int):
    """The position of a traced number among the results of the compiled code."""


class SharedResults:
    """Preserves aliasing among a traced function's results that view one tensor.

    The compiled code returns that tensor alone, and the views are taken afterwards.
    Those of a written argument are taken of the caller's tensor.
    """

    def __init__(
        self,
        trace: Trace,
        results: Sequence[Tensor | TracedNumber],
        add_result: Callable[[Tensor | TracedNumber], int],
    ) -> None:
        self._add_result = add_result
        groups: dict[int, list[int]] = {}
        paths: dict[int, tuple[Step, ...]] = {}
        shared = {}
        for index, result in enumerate(results):
            if not isinstance(result, Tensor):
                continue
            node = trace.get_node(result)
            if node.memory.argument is not None and node.version:
                shared[index] = ~node.memory.argument, [*map(self._record, node.path)]
            else:
                groups.setdefault(id(node.memory), []).append(index)
                paths[index] = node.path
        for group in groups.values():
            rest = [paths[index] for index in group]
            if len(group) == 1:
                continue
            first, common = rest[0], 0
            while all(len(x) > common and x[common] is first[common] for x in rest):
                common += 1
            if all(x[common:] for x in rest) and _are_disjoint(
                [x[common] for x in rest]
            ):
                continue
            # Compiled code returns contiguous tensors, so the base must be contiguous.
            while not find_layout(first[:common]).is_contiguous:
                common -= 1
            rest = [path[common:] for path in rest]
            base = add_result(rest[0][0].operands[0] if rest[0] else results[group[0]])
            for index, path in zip(group, rest, strict=True):
                shared[index] = base, [self._record(step) for step in path]
        #: For each of `results`: a result of the compiled code, or the complement of
        #: the position of an argument, and the views of it.
        self.recipes = [
            shared.get(index) or (add_result(result), [])
            for index, result in enumerate(results)
        ]

    def _refer(self, numbers: Sequence[Any]) -> list[int]:
        return [
            _Number(self._add_result(x)) if isinstance(x, Tensor | TracedNumber) else x
            for x in numbers
        ]

    def _record(self, step: Step) -> tuple[Any, ...]:
        shapes = [self._refer(operand.shape) for operand in step.operands]
        kinds = [(operand._type, operand._origins) for operand in step.operands]
        recipe = step._replace(operands=(), extents=self._refer(step.extents))
        return recipe, kinds, shapes


def take_views(array: Array, steps: Sequence[Any], arrays: Sequence[Array]) -> Array:
    """Follows a recipe of `SharedResults`. `arrays` are the compiled code's results."""

    def read(numbers: Sequence[int]) -> list[int]:
        return [to_number(arrays[x]) if type(x) is _Number else x for x in numbers]

    with in_mode(strict=False):
        for step, kinds, shapes in steps:
            # Of the operands after the first, a view reads only the types.
            operands = [
                make_tensor(
                    kind._replace(shape=tuple(read(shape)), device=array.device),
                    array,
                    origins,
                )
                for (kind, origins), shape in zip(kinds, shapes, strict=True)
            ]
            result = view(step.fill(read(step.extents)), operands)
            array = get_array(result, "take a view")
    return array
