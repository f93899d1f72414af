"""Runs one op at a time.

The rules see an op's exact types once, and their answer is kept as a plan. The
kernel has no names, dynamic sizes and numbers as arguments, so it serves many plans.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from .. import _native
from .._core.cache import Cache
from .._core.dtypes import CPU, TensorType
from .._core.tensor import Tensor
from .._ir.graph import SCALARS, Built, Op, Output, build, report, to_spec
from .._native import Executable, Graph, Problem

#: Up to this many elements, plain loops are as quick as a call, and compile sooner.
SMALL = 256

get_default_target = functools.cache(_native.default_target)

#: What a plan depends on in an operand: its type, or the class of a number.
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


def _find_device(op: Op, kinds: Sequence[Kind]) -> str:
    types = [kind for kind in (*kinds, op.result) if isinstance(kind, TensorType)]
    return next((type.device for type in types if type.device != CPU), CPU)


def _build_alone(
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
    device = _find_device(op, kinds[:1] if is_view else kinds)
    return graph, build(
        graph, op, values, extents, operands, strict=strict, device=device
    )


def _generalise(type: TensorType) -> TensorType:
    """Only a static size 1 stretches, so that must stay."""
    return type._replace(shape=tuple(1 if size == 1 else None for size in type.shape))


class Kernel(NamedTuple):
    """All that the code for an op depends on."""

    op: Op
    kinds: tuple[Kind, ...]
    num_extents: int
    target: str
    optimize: bool

    def compile(self, erase_names: bool) -> Executable:
        graph, built = _build_alone(self.op, self.kinds, self.num_extents)
        graph.finish(built.values)
        return _native.compile(
            graph.get_bytecode(erase_names),
            entry=self.op.name,
            target=self.target,
            optimize=self.optimize,
            strict=False,
        )


_executables: Cache[Kernel, Executable] = Cache(512)


class Plan:
    """How to run an op on operands of particular types."""

    __slots__ = ("call", "kernel", "on_device", "outputs", "sizes", "warning")

    def __init__(
        self, op: Op, operands: Sequence[object], num_extents: int, strict: bool
    ) -> None:
        kinds = get_kinds(operands)
        _, built = _build_alone(op, kinds, num_extents, operands, strict)
        self.outputs, self.warning = built.outputs, built.warning
        device = _find_device(op, kinds)
        self.on_device = device != CPU

        #: The sizes of a new tensor, which come before the op's own extents.
        self.sizes: list[int | None] = []
        if isinstance(op.result, TensorType):
            self.sizes = [size for size in op.result.shape if size != 1]
            op = op._replace(result=_generalise(op.result))
        types = [kind for kind in kinds if isinstance(kind, TensorType)]
        types += [output.type for output in self.outputs]
        self.kernel = kernel = Kernel(
            op,
            tuple(_generalise(k) if isinstance(k, TensorType) else k for k in kinds),
            len(self.sizes) + num_extents,
            device if self.on_device else get_default_target(),
            any(math.prod(filter(None, type.shape)) > SMALL for type in types),
        )
        executable = _executables.get(kernel) or _executables.add(
            kernel, kernel.compile(erase_names=True)
        )
        self.call = executable.__call__

    def explain_failure(self, arguments: list[Any]) -> None:
        """Fails again, in code that has kept the names for its messages."""
        if any(isinstance(k, TensorType) and any(k.names) for k in self.kernel.kinds):
            try:
                self.kernel.compile(erase_names=False)(arguments, self.on_device)
            except _native.Error as error:
                raise error from None


def find_view(
    op: Op, types: Sequence[TensorType], strides: Sequence[int]
) -> tuple[TensorType, list[int] | None]:
    """The type of a view, and its strides unless it needs a copy. Warns of nothing."""
    graph, built = _build_alone(op, types, 0, is_view=True)
    layout = graph.get_view_layout(strides)
    return built.outputs[0].type, layout[0] if layout else None


class Inference(NamedTuple):
    """What the rules say of an op that needs no kernel."""

    outputs: list[Output]
    #: Of a view: its strides and offset, or None if it needs a copy.
    layout: tuple[list[int], int] | None
    warning: Problem | None


_inferences: Cache[tuple[object, ...], Inference] = Cache(4096)


def infer(
    op: Op,
    operands: Sequence[object],
    strict: bool,
    strides: tuple[int, ...] | None = None,
) -> Inference:
    """`strides` are those of the first operand, if the op is to be a view of it."""
    kinds = get_kinds(operands)
    key = (op, strict, strides, *kinds)
    found = _inferences.get(key)
    if found is None:
        graph, built = _build_alone(op, kinds, 0, operands, strict, strides is not None)
        layout = None if strides is None else graph.get_view_layout(strides)
        found = _inferences.add(key, Inference(built.outputs, layout, built.warning))
    if found.warning:
        report(found.warning, operands)
    return found
