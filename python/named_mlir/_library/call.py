"""Calls a registered op: checks the call by the schema, and writes its outputs."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from .. import _native
from .._core.cache import Cache
from .._core.errors import NamedError
from .._core.names import to_pattern
from .._core.tensor import Tensor, make_tensor
from .._dispatch.dispatch import ASSIGN, alias, become, clone, get_mode, infer
from .._dispatch.spellings import is_resizable, write_out
from .._ir.graph import report, to_spec
from .._jit.aliases import overlap
from .._native import Graph
from .argument_checks import Mismatch, Reader, get_base, make_reader
from .schema import Schema, SchemaArgument, make_error

Names: TypeAlias = tuple[str | None, ...]
#: A slot of the schema, and a tensor or None.
Slotted: TypeAlias = tuple[int, Any]


@dataclass
class _Write:
    """A tensor that the op writes."""

    slot: int
    target: Tensor | None
    #: The tensor that the implementation writes instead, and its original memory.
    scratch: Any = None
    memory: object = None
    value: Any = None


def _refine(tensor: Any, names: Names) -> Any:
    if tensor is None or tensor._type.names == names:
        return tensor
    return tensor.refine_names(*names)


def _describe(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of length {len(value)}"
    return "None" if value is None else type(value).__name__


def _replace(
    readers: Sequence[Reader], values: list[Any], old: list[Slotted], new: list[Any]
) -> list[Any]:
    """`values` with the tensors `new` for `old`. Variadic values are unchanged."""
    if all(x is y for (_, x), y in zip(old, new, strict=True)):
        return values
    unused = iter(new)
    pairs = zip(readers, values, strict=False)
    replaced = [read(value, lambda slot, x: next(unused)) for read, value in pairs]
    return replaced + values[len(readers) :]


class Operator:
    #: Takes a value for each argument, and then any variadic ones.
    implementation: Callable[[list[Any]], Any]

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.name = ".".join(filter(None, [schema.name, schema.overload_name]))
        self._rule = _native.SchemaRule(schema._source)
        if self._rule.mistake:
            raise make_error(self._rule.mistake)
        self._targets, self._is_output = self._rule.targets, self._rule.is_output

        slots = itertools.count()
        self.readers: list[Reader] = []
        #: The positions of the arguments that are only written.
        self.outputs: list[int] = []
        #: The written arguments that no result aliases.
        self.unreturned: list[SchemaArgument] = []
        for index, argument in enumerate(schema.arguments):
            first = next(slots)
            slots = itertools.count(first)
            self.readers.append(make_reader(argument.type, slots))
            if argument.is_write and self._is_output[first : first + 1] == [True]:
                self.outputs.append(index)
            is_alone = self._targets.count(first) == 1
            if argument.is_write and is_alone:
                self.unreturned.append(argument)
        self._result_readers = [make_reader(x.type, slots) for x in schema.returns]
        self._dimnames = {
            argument.name: index
            for index, argument in enumerate(schema.arguments)
            if get_base(argument.type) == "Dimname"
        }
        self._checked: Cache[tuple[object, ...], list[Names]] = Cache(1024)

    def _check(
        self, operands: list[Slotted], results: list[Slotted], dimnames: dict[str, Any]
    ) -> list[Names]:
        """The names of the operands and then of the results, by the schema."""
        is_strict, trace = get_mode()
        if trace:
            trace.move_to_caller()
            graph, add = trace.graph, trace.get_value
        else:
            types = [
                (slot, x if x is None else x._type) for slot, x in operands + results
            ]
            key = (is_strict, len(operands), *types, *dimnames.values())
            if (found := self._checked.get(key)) is not None:
                return found
            graph = Graph("check")
            add = lambda operand: graph.add_argument(to_spec(operand._type))  # noqa: E731
        given, returned = (
            [(slot, None if x is None else add(x)) for slot, x in side]
            for side in (operands, results)
        )
        names, problem = graph.check_call(
            self._rule, given, returned, dimnames, is_strict, trace is not None
        )
        if problem:
            report(problem, [x for _, x in operands])
        found = [tuple(entry) for entry in names]
        return found if trace else self._checked.add(key, found)

    def _read(
        self, values: Sequence[Any], *, are_results: bool
    ) -> tuple[list[Any], list[Slotted]]:
        """Checks the classes of `values`, and finds their tensors."""
        found: list[Slotted] = []

        def collect(slot: int, tensor: object) -> object:
            found.append((slot, tensor))
            return tensor

        declared = self.schema.returns if are_results else self.schema.arguments
        readers = self._result_readers if are_results else self.readers
        plain = list(values)
        for index, read in enumerate(readers):
            try:
                plain[index] = read(plain[index], collect)
            except Mismatch as error:
                raise self._refuse(index, declared[index], error, are_results) from None
        return plain, found

    def _refuse(
        self, index: int, declared: SchemaArgument, error: Mismatch, is_result: bool
    ) -> Exception:
        wanted = f"must be {declared.type}, but got {_describe(error.args[0])}"
        if is_result:
            return NamedError(
                f"{self.name}(): result #{index} of its implementation {wanted}"
            )
        return TypeError(f"{self.name}(): argument '{declared.name}' {wanted}")

    def _unpack(self, returned: Any, writes: Sequence[_Write]) -> list[Any]:
        """The results. After them may come a value for each of `writes`."""
        count = len(self.schema.returns)
        is_many = isinstance(returned, tuple | list)
        if count == 1 and not (
            is_many and (self.schema.is_varret or len(returned) == 1 + len(writes) > 1)
        ):
            return [returned]
        values = list(returned) if is_many else [returned] * (returned is not None)
        if len(values) == count or (self.schema.is_varret and len(values) > count):
            return values
        extra = values[count:]
        if len(values) != count + len(writes) or not all(
            isinstance(value, Tensor) for value in extra
        ):
            raise NamedError(
                f"{self.name}() has {count} result(s), but its implementation "
                f"returned {_describe(returned)}\nnote: the schema is {self.schema}"
            )
        for write, value in zip(writes, extra, strict=True):
            write.value = value
        return values[:count]

    def _make_scratch(self, write: _Write, names: Names) -> Any:
        """The tensor that the implementation writes. Under `jit`, a copy is free."""
        if write.target is not None:
            scratch = clone(write.target) if get_mode().trace else alias(write.target)
            write.scratch = (
                scratch if self._is_output[write.slot] else _refine(scratch, names)
            )
            write.value, write.memory = write.scratch, write.scratch._data
        return write.scratch

    @staticmethod
    def _commit(writes: Sequence[_Write], names: Sequence[Names]) -> None:
        """Writes the targets by the rule of `out=`: all of them, or none."""
        copies, renames = [], []
        for write, final in zip(writes, names, strict=True):
            if write.target is None:
                continue
            pair = (write.target, _refine(write.value, final))
            if write.value._data is write.memory and not get_mode().trace:
                infer(ASSIGN, pair)
                renames.append(pair)
            elif is_resizable(write.target) or any(
                overlap(pair[1], other.target)
                for other in writes
                if other is not write and other.target is not None
            ):
                copies.append((write.target, clone(pair[1])))
            else:
                copies.append(pair)
        write_out([target for target, _ in copies], [value for _, value in copies])
        for target, value in renames:
            become(target, value)

    def _separate(self, tensors: list[Slotted], passed: list[Any]) -> list[Any]:
        """`passed`, with a copy of each read argument that a write would change."""
        targets: list[Tensor] = []
        for slot, x in tensors:
            if x is not None and self._targets[slot] is not None:
                if any(overlap(x, other) for other in targets):
                    raise NamedError(
                        f"{self.name}() cannot write two arguments that share memory"
                    )
                targets.append(x)
        return [
            clone(x)
            if x is not None
            and self._targets[slot] is None
            and any(overlap(x, target) for target in targets)
            else x
            for (slot, _), x in zip(tensors, passed, strict=True)
        ]

    @staticmethod
    def _keep(result: Any, writes: Sequence[_Write]) -> Any:
        """`result`, or a copy if it lies in an argument that gets another value."""
        for write in writes:
            if (
                result is None
                or write.scratch is None
                or not overlap(result, write.scratch)
            ):
                continue
            if write.value._data is not write.scratch._data:
                return clone(result)
        return result

    @staticmethod
    def _attach(result: Any, writes: Sequence[_Write]) -> Any:
        """Under `jit`, turns a view of the scratch tensor into one of the argument."""
        for write in writes:
            if result is None or write.target is None:
                continue
            if (trace := get_mode().trace) and overlap(result, write.scratch):
                node, whole = trace.get_node(result), trace.get_node(write.target)
                node = node._replace(
                    memory=whole.memory,
                    version=whole.version,
                    path=whole.path + node.path,
                )
                return make_tensor(result._type, node, result._origins)
        return result

    def __call__(self, given: Sequence[Any]) -> Any:
        values, tensors = self._read(given, are_results=False)
        dimnames = {
            name: to_pattern(x) if isinstance(x := values[index], list) else x or "*"
            for name, index in self._dimnames.items()
        }
        # An empty output is resized, so there is nothing to check of it.
        operands = [
            (
                slot,
                None
                if self._is_output[slot] and x is not None and is_resizable(x)
                else x,
            )
            for slot, x in tensors
        ]
        writes: list[_Write] = []
        passed = []
        for (slot, x), names in zip(
            tensors, self._check(operands, [], dimnames), strict=True
        ):
            if self._targets[slot] is None:
                passed.append(_refine(x, names))
            else:
                writes.append(_Write(slot, x))
                passed.append(self._make_scratch(writes[-1], names))
        if writes:
            passed = self._separate(tensors, passed)
        returned = self.implementation(_replace(self.readers, values, tensors, passed))
        return self._finish(returned, operands, writes, dimnames)

    def _finish(
        self,
        returned: Any,
        operands: list[Slotted],
        writes: list[_Write],
        dimnames: dict[str, Any],
    ) -> Any:
        hidden = [
            write
            for write in writes
            if write.target is not None and self._targets.count(write.slot) == 1
        ]
        values, tensors = self._read(self._unpack(returned, hidden), are_results=True)

        # A result that aliases a written argument is its new value; return that one.
        unpaired = {
            slot: iter([write for write in writes if write.slot == slot])
            for slot in {write.slot for write in writes}
        }
        targets: list[Tensor | None] = []
        for slot, x in tensors:
            target = self._targets[slot]
            write = next(unpaired[target], None) if target in unpaired else None
            targets.append(write.target if write and x is not None else None)
            if write and targets[-1] is not None:
                write.value = x
        if results := tensors + [(write.slot, write.value) for write in writes]:
            names = self._check(operands, results, dimnames)[len(operands) :]
            kept = [x for _, x in tensors]
            if writes:
                pairs = zip(kept, targets, strict=True)
                kept = [self._keep(x, writes) if t is None else None for x, t in pairs]
                self._commit(writes, names[len(tensors) :])
                kept = [self._attach(x, writes) for x in kept]
            final = [
                _refine(x, entry) if target is None else target
                for x, entry, target in zip(kept, names, targets, strict=False)
            ]
            values = _replace(self._result_readers, values, tensors, final)
        if len(values) > 1 or self.schema.is_varret:
            return tuple(values)
        return next(iter(values), None)
