"""Type inference for single ops, from the C++ rules. Nothing is compiled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._core.cache import Cache
from .._core.dtypes import CPU, TensorType
from .._core.tensor import Tensor
from .._native import Graph, Problem
from .graph import SCALARS, Built, Op, Output, build, report, to_spec

#: What inference needs of an operand: its type, or the class of a number.
Kind = TensorType | type


def get_kinds(operands: Sequence[object]) -> list[Kind]:
    return [x._type if isinstance(x, Tensor) else type(x) for x in operands]


def add_arguments(graph: Graph, kinds: Sequence[Kind]) -> list[int]:
    return [
        graph.add_argument(
            to_spec(kind) if isinstance(kind, TensorType) else (SCALARS[kind], None, ())
        )
        for kind in kinds
    ]


def find_device(op: Op, kinds: Sequence[Kind]) -> str:
    types = [kind for kind in (*kinds, op.result) if isinstance(kind, TensorType)]
    return next((type.device for type in types if type.device != CPU), CPU)


def build_alone(
    op: Op,
    kinds: Sequence[Kind],
    num_extents: int,
    operands: Sequence[object] = (),
    strict: bool = False,
    is_view: bool = False,
) -> tuple[Graph, Built]:
    graph = Graph(op.name)
    values = add_arguments(graph, kinds)
    extents = [graph.add_argument(("index", None, ())) for _ in range(num_extents)]
    device = find_device(op, kinds[:1] if is_view else kinds)
    return graph, build(
        graph, op, values, extents, operands, strict=strict, device=device
    )


_views: Cache[tuple[object, ...], tuple[TensorType, list[int] | None]] = Cache(1024)


def find_view(
    op: Op, types: Sequence[TensorType], strides: Sequence[int]
) -> tuple[TensorType, list[int] | None]:
    """The type of a view, and its strides unless it needs a copy. Never warns."""
    key = (op, tuple(strides), *types)
    if found := _views.get(key):
        return found
    graph, built = build_alone(op, types, 0, is_view=True)
    layout = graph.get_view_layout(list(strides))
    return _views.add(key, (built.outputs[0].type, layout[0] if layout else None))


class Inference(NamedTuple):
    """The result of type inference for one op."""

    outputs: list[Output]
    #: For a view, its strides and offset, or None if it needs a copy.
    layout: tuple[list[int], int] | None
    warning: Problem | None


_inferences: Cache[tuple[object, ...], Inference] = Cache(4096)


def infer(
    op: Op,
    operands: Sequence[object],
    strict: bool,
    strides: tuple[int, ...] | None = None,
) -> Inference:
    """Checks an op and infers its results. For a view, pass its input's `strides`."""
    kinds = get_kinds(operands)
    key = (op, strict, strides, *kinds)
    found = _inferences.get(key)
    if found is None:
        graph, built = build_alone(op, kinds, 0, operands, strict, strides is not None)
        layout = None if strides is None else graph.get_view_layout(strides)
        found = _inferences.add(key, Inference(built.outputs, layout, built.warning))
    if found.warning:
        report(found.warning, operands, op)
    return found
