"""Functions from MLIR, and from libraries that `named-compile` made."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, final

from .. import _native
from .._core import dtypes
from .._core.errors import (
    NamedError,
    TracingError,
    current_line,
    hide_frames,
    hides_frames,
    warn,
)
from .._core.exchange import from_array, is_foreign_array, to_number
from .._core.names import to_pattern
from .._core.tensor import Tensor, get_array, make_tensor
from .._dispatch.dispatch import cast, get_mode, infer, to_operand, write
from .._dispatch.eager import get_default_target
from .._ir.foreign import check_shared, take_argument
from .._ir.graph import op
from .._ir.numbers import TracedNumber
from .._ir.trace import Trace
from .._native import Array, Executable
from .aliases import overlap
from .ranks import describe_error

Names = tuple[str | None, ...]


@final
class CompiledFunction:
    """What `compile` and `load` return.

    It takes tensors, other libraries' arrays, and numbers for scalar arguments, and
    returns its one result, a tuple of several, or None. An argument's names may not
    contradict the function's. A result with `named.writes` is stored in its argument,
    and not returned.
    """

    def __init__(self, executable: Executable, text: str | None = None) -> None:
        """`text` is its source if it is the default entry; `jit` can then trace it."""
        self._text = text
        self._executable, self._name = executable, executable.name
        self._arguments, self._results = executable.arguments, executable.results
        self._writes = executable.writes

    def _check_count(self, count: int) -> None:
        if count != len(self._arguments):
            raise NamedError(
                f"{self._name}() takes {len(self._arguments)} argument(s), but got "
                f"{count}"
            )

    def _refuse(self, index: int, wanted: object, found: object) -> NamedError:
        return NamedError(
            f"{self._name}() needs {wanted} for argument {index}, but got {found}"
        )

    def _check_names(self, index: int, tensor: Tensor, expected: Names) -> None:
        wanted = f"the names {expected}"
        pairs = list(zip(expected, tensor.names, tensor.shape, strict=True))
        if get_mode().strict and any(a and not b and n != 1 for a, b, n in pairs):
            raise self._refuse(index, f"{wanted} in strict mode", tensor.names)
        merged = to_pattern([name or own for name, own, _ in pairs])
        try:
            infer(op("refine_names", names=merged), [tensor])
        except NamedError as error:
            raise self._refuse(index, wanted, f"{tensor.names}: {error}") from None

    def _check_tensor(self, index: int, tensor: Tensor) -> None:
        element, shape, names, _ = self._arguments[index]
        own = tensor._type
        if own.dtype._mlir != element:
            raise self._refuse(index, dtypes.find_dtype(element)._name, own.dtype._name)
        if len(own.shape) != len(shape):
            raise self._refuse(index, f"rank {len(shape)}", f"rank {len(own.shape)}")
        if own.names != names:
            self._check_names(index, tensor, names)
        for dim, size in enumerate(shape):
            if size is not None and own.shape[dim] not in (size, None):
                wanted = f"size {size} in dimension {names[dim] or dim!r}"
                raise self._refuse(index, wanted, own.shape[dim])

    def _check_number(self, index: int, number: Any) -> None:
        element, shape, _, _ = self._arguments[index]
        if element in ("ui16", "ui32", "ui64"):
            return  # No tensor has these types, so only the compiled code checks them.
        dtype, is_traced = dtypes.find_dtype(element), isinstance(number, TracedNumber)
        is_float = number._is_float if is_traced else isinstance(number, float)
        if shape:
            raise self._refuse(index, f"a tensor of {dtype._name}", "a number")
        if is_float and not dtype.is_floating_point:
            raise self._refuse(index, dtype._name, "a float")
        if dtype is dtypes.bool and not is_traced and number not in (0, 1):
            raise self._refuse(index, dtype._name, number)
        dtypes.check_fits(number, dtype)

    def _to_argument(self, index: int, value: Any) -> Any:
        if not isinstance(value, Tensor):
            value = (take_argument if is_foreign_array(value) else to_operand)(value)
            if index in self._writes.values():
                check_shared(value, f"argument #{index}")
        if not isinstance(value, Tensor):
            self._check_number(index, value)
            return value
        self._check_tensor(index, value)
        return get_array(value, "pass on a tensor")

    def _to_value(self, trace: Trace, index: int, operand: Any) -> int:
        element, _, _, is_scalar = self._arguments[index]
        if isinstance(operand, Tensor):
            if is_scalar:
                raise self._refuse(index, "a number", "a traced tensor")
            self._check_tensor(index, operand)
        else:
            self._check_number(index, operand)
            if not is_scalar:
                operand = cast(operand, dtypes.find_dtype(element))
        return trace.get_value(operand)

    def _write(
        self,
        trace: Trace,
        index: int,
        operands: Sequence[object],
        value: int,
        spec: Any,
    ) -> None:
        target = operands[index]
        if not isinstance(target, Tensor):
            raise self._refuse(index, "a tensor to write into", "a number")
        for place, other in enumerate(operands):
            if place != index and isinstance(other, Tensor) and overlap(target, other):
                found = f"one that may overlap argument {place}"
                raise self._refuse(index, "a tensor of its own to write into", found)
        new = trace.wrap(value, spec, (None,) * target.dim())
        write(target, new.rename(*target.names))

    def _trace(self, trace: Trace, title: str, operands: Sequence[object]) -> list[Any]:
        """Adds a call of a copy of the function, whose name starts with `title`."""
        if self._text is None:
            raise TracingError(
                f"named_mlir.jit cannot trace the compiled {self._name}(); it can "
                "trace what compile() makes of text, without entry="
            )
        self._check_count(len(operands))
        values = [self._to_value(trace, index, x) for index, x in enumerate(operands)]
        here = trace.move_to_caller()
        called = trace.graph.add_call(self._text, title, values)
        for place, index in self._writes.items():
            self._write(trace, index, operands, *called[place])
        called = [x for place, x in enumerate(called) if place not in self._writes]
        results: list[Any] = []
        for (value, spec), (_, _, names, _) in zip(called, self._results, strict=True):
            element, shape, written = spec
            if shape is None:
                results.append(TracedNumber(trace, value, element == "f64"))
                continue
            origins = tuple([here if name else None for name in written])
            tensor = trace.wrap(value, spec, origins)
            # The type may leave out names that the function's body gives.
            results.append(tensor if tensor.names == names else tensor.rename(*names))
        return results

    def _run(self, args: Sequence[object]) -> list[Any]:
        try:
            self._check_count(len(args))
            arguments = [self._to_argument(index, x) for index, x in enumerate(args)]
        except Exception as error:
            if self._executable.is_sharded:
                _native.refuse_call(describe_error(error))
            raise
        on_device = any(
            isinstance(x, Array) and x.device != dtypes.CPU for x in arguments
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
        return results

    def __call__(self, *args: object) -> Any:
        try:
            if trace := get_mode().trace:
                results = self._trace(trace, "compiled", [to_operand(x) for x in args])
            else:
                results = self._run(args)
        except Exception as error:
            hide_frames(error)
            raise
        return tuple(results) if len(results) > 1 else next(iter(results), None)

    def __repr__(self) -> str:
        return f"<compiled function @{self._name}>"


@hides_frames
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
    is_traceable = isinstance(text, str) and not entry
    return CompiledFunction(executable, str(text) if is_traceable else None)


@hides_frames
def load(path: str | os.PathLike[str]) -> CompiledFunction:
    """Loads the function in a shared library that `named-compile` made."""
    return CompiledFunction(_native.load(os.fspath(path)))
