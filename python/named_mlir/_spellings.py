"""Derives every spelling of an op from its one entry.

An entry is a function whose first parameter is the tensor. `utils/describe_python.py`
writes the type stubs and the reference from the same list.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

from ._dispatch import ASSIGN, OPERANDS, become, cast, clone, infer, write
from ._errors import NamedError
from ._tensor import Tensor

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)


class Spelling(NamedTuple):
    name: str
    place: Literal["function", "method", "property"]
    #: How its parameters follow from the entry's.
    form: Literal["plain", "out", "in-place", "operator", "reflected"]
    entry: Function


SPELLINGS: list[Spelling] = []
FUNCTIONS: dict[str, Function] = {}


def is_resizable(target: Tensor) -> bool:
    return 0 in target._type.shape and not any(target._type.names)


def write_out(out: Any, results: Any) -> Any:
    """Writes a result, or a tuple of them, into `out`: all of them, or none."""
    if isinstance(results, Tensor):
        return write_out((out,), (results,))[0]
    if not (
        isinstance(out, tuple | list)
        and len(out) == len(results)
        and all(isinstance(target, Tensor) for target in out)
    ):
        raise TypeError(f"out= needs {len(results)} tensor(s), one for each result")

    pairs = []
    for target, result in zip(out, results, strict=True):
        room = target
        if is_resizable(target):
            room = cast(result, target.dtype).rename(None)
            room = clone(room, target.device) if room.device != target.device else room
        infer(ASSIGN, [room, result])
        pairs.append((room, result))
    for target, (room, result) in zip(out, pairs, strict=True):
        if write(room, result) is not target:
            become(target, room)
    return getattr(results, "_make", tuple)(out)


def _as_function(name: str, entry: Function, has_out: bool) -> Function:
    code = entry.__code__
    first = code.co_varnames[0] if code.co_argcount else None
    needs_tensor = entry.__annotations__.get(first or "") == "Tensor"

    def function(*args: Any, **kwargs: Any) -> Any:
        if needs_tensor and args and not isinstance(args[0], Tensor):
            raise TypeError(f"{name}() needs a tensor, not {type(args[0]).__name__}")
        out = kwargs.pop("out", None) if has_out else None
        if out is None:
            return entry(*args, **kwargs)
        if kwargs.get("names") is not None:
            raise NamedError(f"{name}() takes names= or out=, but not both")
        if "dtype" in entry.__annotations__ and isinstance(out, Tensor):
            kwargs.setdefault("dtype", out.dtype)
        return write_out(out, entry(*args, **kwargs))

    return function


def _in_place(entry: Function) -> Function:
    def method(input: Tensor, /, *args: Any, **kwargs: Any) -> Tensor:
        if not isinstance(input, Tensor):
            raise TypeError(f"cannot change a {type(input).__name__} in place")
        return write(input, entry(input, *args, **kwargs))

    return method


def _operator(entry: Function, reflected: bool = False) -> Function:
    def forward(self: Tensor, other: object) -> Any:
        return entry(self, other) if isinstance(other, OPERANDS) else NotImplemented

    def backward(self: Tensor, other: object) -> Any:
        return entry(other, self) if isinstance(other, OPERANDS) else NotImplemented

    return backward if reflected else forward


def _add(spelling: Spelling, function: Function) -> None:
    name, place, form, entry = spelling
    if function is not entry:
        functools.update_wrapper(function, entry)
        function.__name__ = function.__qualname__ = name
        function.__module__ = "named_mlir"
    if form == "in-place":
        function.__doc__ = f"`{name[:-1]}`, written into the tensor itself."
    SPELLINGS.append(spelling)
    if place == "function":
        FUNCTIONS[name] = function
    else:
        setattr(Tensor, name, property(function) if place == "property" else function)


_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


def spell(
    *aliases: str,
    method: bool = True,
    function: bool = True,
    out: bool = False,
    in_place: bool = False,
    operator: str | None = None,
) -> Callable[[F], F]:
    """Publishes an entry under its name, less one leading `_`, and its aliases.

    `out` gives the function that keyword, `in_place` adds the forms that end in
    `_`, and `operator`, such as "add", adds `__add__`, `__radd__` and `__iadd__`.
    """

    def publish(entry: F) -> F:
        own = entry.__name__
        for name in (own if own.startswith("__") else own.removeprefix("_"), *aliases):
            if function:
                spelling = Spelling(name, "function", "out" if out else "plain", entry)
                _add(spelling, _as_function(name, entry, out))
            if method:
                _add(Spelling(name, "method", "plain", entry), entry)
            if in_place and function:
                _add(
                    Spelling(name + "_", "function", "in-place", entry),
                    _in_place(entry),
                )
            if in_place and method:
                _add(
                    Spelling(name + "_", "method", "in-place", entry), _in_place(entry)
                )

        if operator and entry.__code__.co_argcount == 1:
            _add(Spelling(f"__{operator}__", "method", "plain", entry), entry)
        elif operator:
            _add(
                Spelling(f"__{operator}__", "method", "operator", entry),
                _operator(entry),
            )
            if operator not in _COMPARISONS:
                spelling = Spelling(f"__r{operator}__", "method", "reflected", entry)
                _add(spelling, _operator(entry, reflected=True))
            if operator not in _COMPARISONS and in_place:
                spelling = Spelling(f"__i{operator}__", "method", "operator", entry)
                _add(spelling, _operator(_in_place(entry)))
        return entry

    return publish


def method(entry: F) -> F:
    return spell(function=False)(entry)


def attribute(entry: F) -> F:
    _add(Spelling(entry.__name__.removeprefix("_"), "property", "plain", entry), entry)
    return entry
