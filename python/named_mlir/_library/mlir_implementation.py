"""MLIR text as the implementation of a registered op."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .._core import dtypes
from .._core.tensor import Tensor
from .._dispatch.dispatch import get_mode
from .._ir.numbers import TracedNumber
from .._jit.from_mlir import compile
from .argument_checks import get_base
from .schema import Schema, SchemaArgument, SchemaType, error_at

_NUMBERS = ("int", "SymInt", "float", "bool", "SymBool", "Scalar")


def _flatten(values: Iterable[object]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, list | tuple):
            yield from _flatten(value)
        elif isinstance(value, Tensor | TracedNumber | int | float):
            yield value


def _count(arguments: Iterable[SchemaArgument]) -> int | None:
    """How many tensors and numbers there are, if that is the same in every call."""
    count = 0
    for argument in arguments:
        type = argument.type
        if type.kind == "Tensor" or type.name in _NUMBERS:
            count += 1
        elif get_base(type) not in ("Dimname", "str", "ScalarType", "Device"):
            return None
    return count


def _is_view(type: SchemaType) -> bool:
    alias = type.alias_info
    return bool(alias and not alias.is_write) or any(map(_is_view, type.elements))


class MLIRImplementation:
    """Calls MLIR with a schema's tensors and numbers, with or without its outputs."""

    def __init__(
        self,
        schema: Schema,
        text: str,
        outputs: Sequence[int],
        unreturned: Sequence[SchemaArgument],
    ) -> None:
        """`outputs` and `unreturned` are those of the `Operator`."""
        self._text, self._outputs = text, outputs
        self._name = re.sub(r"\W+", "_", schema.name)
        self._function = function = compile(text)
        self._by_device = {dtypes.CPU: function}
        self._returns_list = [r.type.kind for r in schema.returns] == ["List"]

        for result in () if self._returns_list else schema.returns:
            if result.type.kind in ("List", "Tuple"):
                problem = f"an MLIR function cannot return '{result}' here"
                raise error_at(schema, result, problem, "list each as a result")
        for result in schema.returns:
            if _is_view(result.type):
                problem = f"MLIR returns new tensors, not the view '{result}'"
                advice = "drop the alias annotation, or implement the op in Python"
                raise error_at(schema, result, problem, advice)
        self._check_results(schema, unreturned)
        inputs = [x for i, x in enumerate(schema.arguments) if i not in outputs]
        counts = (_count(schema.arguments), _count(inputs))
        taken = len(function._arguments)
        if not schema.is_vararg and None not in counts and taken not in counts:
            problem = (
                f"@{function._name} takes {taken} argument(s), but the schema has "
                f"{counts[0]} that are tensors or numbers"
            )
            raise error_at(schema, None, problem)

    def _check_results(
        self, schema: Schema, unreturned: Sequence[SchemaArgument]
    ) -> None:
        if self._returns_list:
            return
        fixed = sum(argument.type.kind == "Tensor" for argument in unreturned)
        given, needed = len(self._function._results), len(schema.returns) + fixed
        is_open = schema.is_varret or fixed < len(unreturned)
        if given == needed or (is_open and given > needed):
            return
        if (given, needed, fixed) == (0, 1, 0):  # The op returns None.
            type = schema.returns[0].type
            if type.kind == "Optional" or type.name in ("None", "NoneType"):
                return
        problem = (
            f"@{self._function._name} has {given} result(s), but the schema "
            f"needs {needed}"
        )
        advice = "return each result, and then the value of each other written argument"
        raise error_at(schema, None, problem, advice if unreturned else "")

    def __call__(self, values: Sequence[object]) -> Any:
        operands = list(_flatten(values))
        inputs = list(
            _flatten(x for i, x in enumerate(values) if i not in self._outputs)
        )
        if len(inputs) == len(self._function._arguments):
            operands = inputs
        trace = get_mode().trace
        if trace:
            results = self._function._trace(trace, self._name, operands)
        else:
            results = self._run(operands)
        if self._returns_list or len(results) > 1:
            return results
        return next(iter(results), None)

    def _run(self, operands: Sequence[object]) -> list[Any]:
        devices = [x._type.device for x in operands if isinstance(x, Tensor)]
        device = next((x for x in devices if x.startswith("cuda")), dtypes.CPU)
        if device not in self._by_device:
            self._by_device[device] = compile(self._text, target=device)
        results = self._by_device[device](*operands)
        count = len(self._function._results)
        return list(results) if count > 1 else [results] * count
