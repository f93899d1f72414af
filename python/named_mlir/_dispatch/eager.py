"""Eager execution: compiles and caches a kernel for each op.

A plan caches the rules' result for an op's exact operand types. Its kernel has no
names, has dynamic sizes and takes numbers as arguments, so it serves many plans.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from .. import _native
from .._core.cache import Cache
from .._core.dtypes import CPU, TensorType, check_fits, int64
from .._ir.graph import Op, declare_writes
from .._ir.inference import Kind, build_alone, find_device, get_kinds
from .._native import Executable

#: Up to this many elements, plain loops cost no more than the call, and compile faster.
SMALL = 256

get_default_target = functools.cache(_native.default_target)


def _generalise(type: TensorType) -> TensorType:
    """Makes the sizes dynamic, except 1: only a static size 1 is broadcast."""
    return type._replace(shape=tuple(1 if size == 1 else None for size in type.shape))


class Kernel(NamedTuple):
    """The cache key of an op's compiled code."""

    op: Op
    kinds: tuple[Kind, ...]
    num_extents: int
    target: str
    optimize: bool

    def compile(self, erase_names: bool) -> Executable:
        graph, built = build_alone(self.op, self.kinds, self.num_extents)
        graph.finish(built.values)
        declare_writes(graph, [0] if self.op.is_in_place else [])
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
        _, built = build_alone(op, kinds, num_extents, operands, strict)
        self.outputs, self.warning = built.outputs, built.warning
        device = find_device(op, kinds)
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
        if op.is_in_place:
            self.outputs = []

    def explain_failure(self, arguments: list[Any]) -> None:
        """Repeats a failed call in a kernel with names, for a better message."""
        for number in arguments:
            if type(number) is int:
                check_fits(number, int64)
        if any(isinstance(k, TensorType) and any(k.names) for k in self.kernel.kinds):
            try:
                self.kernel.compile(erase_names=False)(arguments, self.on_device)
            except _native.Error as error:
                raise error from None
