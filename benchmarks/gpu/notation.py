"""A short way to write a `named` program, for any element type and sizes.

    %x: T[N,C]
    %s = sum %x over [C] keepdim -> T[N,1]
    return %s

`T` stands for the element type. A dim in lower case has no name.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

Sizes = Mapping[str, int]

_TYPE = re.compile(r"(\w+)\[([\w,]*)\]")
_VALUE = re.compile(r"%\w+")


@dataclass(frozen=True)
class Type:
    element: str
    dims: tuple[str, ...]

    def get_shape(self, sizes: Sizes) -> tuple[int, ...]:
        return tuple(1 if dim == "1" else sizes[dim] for dim in self.dims)

    def write(self, sizes: Sizes) -> str:
        """A dim that `sizes` lacks is dynamic."""
        known = {**sizes, "1": 1}
        text = "".join(f"{known.get(dim, '?')}x" for dim in self.dims) + self.element
        names = [dim if dim[0].isupper() else "*" for dim in self.dims]
        if set(names) - {"*"}:
            text += f", #named.dims<{', '.join(names)}>"
        return f"tensor<{text}>"


class Program:
    def __init__(self, text: str, element: str) -> None:
        *lines, last = (line.strip() for line in text.strip().splitlines())
        self._types: dict[str, Type] = {}
        self._ops: list[tuple[str, str]] = []
        self._arguments: list[str] = []
        for line in lines:
            values, is_op, rest = line.partition(" = ")
            op, _, types = rest.rpartition(" -> ") if is_op else ("", "", line)
            for value, (kind, dims) in zip(
                _VALUE.findall(values), _TYPE.findall(types), strict=True
            ):
                self._types[value] = Type(
                    element if kind == "T" else kind, tuple(re.findall(r"\w+", dims))
                )
            if is_op:
                self._ops.append((values, op))
            else:
                self._arguments += _VALUE.findall(values)
        self._results = _VALUE.findall(last)
        self.arguments = [self._types[value] for value in self._arguments]
        self.results = [self._types[value] for value in self._results]

    def write(self, sizes: Sizes) -> str:
        def write_types(text: str) -> str:
            return ", ".join(self._types[v].write(sizes) for v in _VALUE.findall(text))

        taken = ", ".join(f"{v}: {write_types(v)}" for v in self._arguments)
        given = ", ".join(self._results)
        lines = [f"func.func @main({taken}) -> ({write_types(given)}) {{"]
        for values, op in self._ops:
            operands = f"{write_types(op)} -> " if "%" in op else ""
            lines.append(f"  {values} = named.{op} : {operands}{write_types(values)}")
        return "\n".join([*lines, f"  return {given} : {write_types(given)}", "}\n"])
