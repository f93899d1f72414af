"""Functions from MLIR, and from libraries that `named-compile` made."""

from __future__ import annotations

import os
from typing import Any, final

from . import _native, _types
from ._arguments import to_pattern
from ._dispatch import get_mode, infer, to_operand
from ._eager import get_default_target
from ._errors import NamedError, TracingError, current_line, warn
from ._exchange import from_array, from_foreign, to_number
from ._graph import op
from ._native import Array, Executable
from ._tensor import Tensor, get_array, make_tensor
from ._trees import is_foreign_array

Names = tuple[str | None, ...]


@final
class CompiledFunction:
    """What `compile` and `load` return.

    It takes tensors, other libraries' arrays, and numbers for scalar arguments, and
    returns its one result, a tuple of several, or None. An argument's names may not
    contradict the function's.
    """

    __module__ = "named_mlir"

    def __init__(self, executable: Executable) -> None:
        self._executable, self._name = executable, executable.name
        self._arguments, self._results = executable.arguments, executable.results

    def _check_names(self, index: int, tensor: Tensor, expected: Names) -> None:
        context = f"argument #{index} of @{self._name} must have the names {expected}"
        pairs = list(zip(expected, tensor.names, tensor.shape, strict=True))
        if get_mode().strict and any(a and not b and n != 1 for a, b, n in pairs):
            raise NamedError(f"{context} in strict mode, not {tensor.names}")
        merged = to_pattern([wanted or own for wanted, own, _ in pairs])
        try:
            infer(op("refine_names", names=merged), [tensor])
        except NamedError as error:
            raise NamedError(f"{context}: {error}") from None

    def _to_argument(self, index: int, value: object) -> Any:
        if is_foreign_array(value):
            value = from_foreign(value)
        if not isinstance(value, Tensor):
            return to_operand(value)
        # The compiled code reports a wrong count, rank, size or element type.
        if index < len(self._arguments):
            expected = self._arguments[index][2]
            if expected != value.names and len(expected) == value.dim():
                self._check_names(index, value, expected)
        return get_array(value, "pass on a tensor")

    def __call__(self, *args: object) -> Any:
        if get_mode().trace:
            raise TracingError(
                f"named_mlir.jit cannot trace the compiled @{self._name}"
            )
        arguments = [self._to_argument(index, x) for index, x in enumerate(args)]
        on_device = any(
            isinstance(x, Array) and x.device != _types.CPU for x in arguments
        )
        arrays, here = self._executable(arguments, on_device), current_line()
        results = []
        for array, (_, _, names, is_scalar) in zip(arrays, self._results, strict=True):
            if is_scalar:
                results.append(to_number(array))
                continue
            type = from_array(array)._type._replace(names=names)
            origins = tuple([here if name else None for name in names])
            results.append(make_tensor(type, array, origins))
        return tuple(results) if len(results) > 1 else next(iter(results), None)

    def __repr__(self) -> str:
        return f"<compiled function @{self._name}>"


def compile(
    text: str | bytes, *, entry: str | None = None, target: str | None = None
) -> CompiledFunction:
    """Checks and compiles a function of an MLIR module, given as text or bytecode.

    `entry` is by default `main`, or the only public function. `target` is as in `jit`.
    """
    if not isinstance(text, str | bytes):
        raise TypeError(f"compile() needs MLIR text or bytecode, not {text!r}")
    executable = _native.compile(
        text.encode() if isinstance(text, str) else text,
        entry=entry or "",
        target=target or get_default_target(),
        optimize=True,
        strict=get_mode().strict,
        trusted=False,
    )
    if executable.warnings:
        warn(executable.warnings.rstrip())
    return CompiledFunction(executable)


def load(path: str | os.PathLike[str]) -> CompiledFunction:
    """Loads the function in a shared library that `named-compile` made."""
    return CompiledFunction(_native.load(os.fspath(path)))
