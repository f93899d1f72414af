"""What a call of a traced function does to the tensors that it is given."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NoReturn

from .._core.errors import Error, TracingError
from .._core.tensor import Tensor
from .._ir.foreign import check_shared
from .._ir.trace import Trace
from .._ir.writes import give_names
from .._native import Array
from .sharded import find_part, get_data


def find_position(trace: Trace, written: Any) -> int:
    """Which argument of the compiled code a written tensor of the caller's is."""
    position = trace.get_memory(written).argument
    assert position is not None
    return position


class Writes:
    """The arguments of the compiled code that a finished function has written."""

    def __init__(self, trace: Trace, inputs: Sequence[Tensor]) -> None:
        """`inputs` stand for the caller's tensors, which come first."""
        #: Their positions, and the IR values that they end with.
        self.positions: list[int] = []
        self.values: list[int] = []
        self._contiguous: list[int] = []
        for position, original in trace.inputs.items():
            memory = trace.get_memory(original)
            if not memory.version:
                continue
            whole = memory.find_known(None)
            if whole is None:
                raise TracingError(
                    "named_mlir.jit cannot tell whether a write reaches an argument"
                    f"\nnote: the write is at {memory.written_at}"
                )
            self.positions.append(position)
            self.values.append(
                trace.get_value(give_names(trace, whole, original.names))
            )
            if memory.needs_contiguous:
                self._contiguous.append(position)
        self._places = places = {id(x): place for place, x in enumerate(inputs)}
        #: The tensors that a write has named, or their positions, and those names.
        self._named = [
            (places.get(id(tensor), tensor), tensor._type.names, tensor._origins)
            for tensor in trace.renamed
        ]
        #: What errors call each argument.
        self.titles: Sequence[str] = ()

    @property
    def is_plain(self) -> bool:
        """Whether the compiled code does all that there is to do."""
        return not (self._contiguous or self._named)

    def find_same(self, trace: Trace, result: object) -> Tensor | int | None:
        """If `result` is a written tensor of the caller's: that, or its position."""
        if not isinstance(result, Tensor) or not trace.get_memory(result).version:
            return None
        is_captured = bool(find_part(result)) or isinstance(result._data, Array)
        return result if is_captured else self._places.get(id(result))

    def refuse(self, trace: Trace) -> NoReturn:
        memory = trace.get_memory(trace.inputs[self.positions[0]])
        raise TracingError(
            "a function under named_mlir.vjp or named_mlir.to_torch cannot change its "
            "arguments, the tensors that it refers to, or their views; return the new "
            "value"
            f"\nnote: the write is at {memory.written_at}"
        )

    def check(self, inputs: Sequence[Any]) -> None:
        for position in self.positions:
            check_shared(inputs[position], self.titles[position])
        for position in self._contiguous:
            part = find_part(inputs[position])
            if not (part.array if part else get_data(inputs[position])).is_contiguous:
                raise Error(
                    f"{self.titles[position]} must be contiguous, since the function "
                    "writes to it after reshape(), flatten() or contiguous(), which "
                    "might have copied it"
                )

    def restate(self, error: Error) -> None:
        """The runtime knows the arguments only by their positions."""
        if error.args and str(error.args[0]).startswith("argument #"):
            title = lambda found: self.titles[int(found[1])]  # noqa: E731
            error.args = (re.sub(r"argument #(\d+)", title, error.args[0]),)

    def give_names(self, tensors: Sequence[Tensor]) -> None:
        for place, names, origins in self._named:
            tensor = tensors[place] if isinstance(place, int) else place
            tensor._type, tensor._origins = tensor._type._replace(names=names), origins
