"""Derives an op's spellings from one entry: function, method, operator, `_`, `out=`.

An entry is a function whose first parameter is the tensor. `utils/describe_python.py`
writes the type stubs and the reference from the same list.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

from .._core.errors import NamedError, hide_frames
from .._core.exchange import is_foreign_array
from .._core.tensor import Tensor
from .dispatch import ASSIGN, OPERANDS, become, cast, clone, infer, write, write_updated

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
        destination = target
        if is_resizable(target):
            destination = cast(result, target.dtype).rename(None)
            destination = (
                clone(destination, target.device)
                if destination.device != target.device
                else destination
            )
        infer(ASSIGN, [destination, result])
        pairs.append((destination, result))
    for target, (destination, result) in zip(out, pairs, strict=True):
        if write(destination, result) is not target:
            become(target, destination)
    return getattr(results, "_make", tuple)(out)


def _restate(error: Exception, entry: Function, name: str) -> None:
    """Makes an error's message name the spelling that the user called."""
    message = error.args[0] if len(error.args) == 1 else None
    if isinstance(error, NamedError) and error._subject:
        if not name.startswith("__"):
            error._blame(name)
    elif isinstance(message, str):
        blamed, found, rest = message.partition("()")
        if found and blamed in (entry.__qualname__, entry.__name__.removeprefix("_")):
            error.args = (name + found + rest,)
    hide_frames(error)


# Each spelling is one wrapper, with its own `try`, which costs a call nothing.


def _as_function(name: str, entry: Function, has_out: bool) -> Function:
    code = entry.__code__
    first = code.co_varnames[0] if code.co_argcount else None
    needs_tensor = entry.__annotations__.get(first or "") == "Tensor"

    def function(*args: Any, **kwargs: Any) -> Any:
        try:
            if needs_tensor and args and not isinstance(args[0], Tensor):
                given = type(args[0]).__name__
                raise TypeError(f"{name}() needs a tensor, not {given}")
            if not kwargs:
                return entry(*args)
            out = kwargs.pop("out", None) if has_out else None
            if out is None:
                return entry(*args, **kwargs)
            if kwargs.get("names") is not None:
                raise NamedError(f"{name}() takes names= or out=, but not both")
            if "dtype" in entry.__annotations__ and isinstance(out, Tensor):
                kwargs.setdefault("dtype", out.dtype)
            return write_out(out, entry(*args, **kwargs))
        except Exception as error:
            _restate(error, entry, name)
            raise

    return function


def _as_method(name: str, entry: Function) -> Function:
    def method(input: Tensor, /, *args: Any, **kwargs: Any) -> Any:
        try:
            # Python makes a call without stars in half the time.
            if kwargs or len(args) > 1:
                return entry(input, *args, **kwargs)
            return entry(input, args[0]) if args else entry(input)
        except Exception as error:
            _restate(error, entry, name)
            raise

    return method


def _in_place(name: str, entry: Function, updates: bool = False) -> Function:
    def method(input: Tensor, /, *args: Any, **kwargs: Any) -> Tensor:
        try:
            if not isinstance(input, Tensor):
                raise TypeError(f"cannot change a {type(input).__name__} in place")
            if updates:
                return write_updated(input, lambda: entry(input, *args, **kwargs))
            return write(input, entry(input, *args, **kwargs))
        except Exception as error:
            _restate(error, entry, name)
            raise

    return method


def _operator(entry: Function, reflected: bool = False) -> Function:
    def method(self: Tensor, other: object) -> Any:
        if not (isinstance(other, OPERANDS) or is_foreign_array(other)):
            return NotImplemented
        try:
            return entry(other, self) if reflected else entry(self, other)
        except Exception as error:
            hide_frames(error)
            raise

    return method


def _add(spelling: Spelling, function: Function) -> None:
    name, place, form, entry = spelling
    if function is not entry:
        # Faster than `functools.update_wrapper`, and this runs for each spelling.
        function.__wrapped__ = entry  # type: ignore[attr-defined]
        function.__annotations__ = entry.__annotations__
        function.__name__, function.__doc__ = name, entry.__doc__
        function.__qualname__ = name if place == "function" else f"Tensor.{name}"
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
    updates: bool = False,
    operator: str | None = None,
) -> Callable[[F], F]:
    """Publishes an entry under its name, less one leading `_`, and its aliases.

    `out` gives the function that keyword, `in_place` adds the forms that end in
    `_`, and `operator`, such as "add", adds `__add__`, `__radd__` and `__iadd__`.
    `updates` says that the entry ends in `update`, which those forms run in place.
    """

    def publish(entry: F) -> F:
        own = entry.__name__
        for name in (own if own.startswith("__") else own.removeprefix("_"), *aliases):
            if function:
                spelling = Spelling(name, "function", "out" if out else "plain", entry)
                _add(spelling, _as_function(name, entry, out))
            if method:
                _add(Spelling(name, "method", "plain", entry), _as_method(name, entry))
            if in_place and function:
                spelling = Spelling(name + "_", "function", "in-place", entry)
                _add(spelling, _in_place(spelling.name, entry, updates))
            if in_place and method:
                spelling = Spelling(name + "_", "method", "in-place", entry)
                _add(spelling, _in_place(spelling.name, entry, updates))

        if operator and entry.__code__.co_argcount == 1:
            spelling = Spelling(f"__{operator}__", "method", "plain", entry)
            _add(spelling, _as_method(spelling.name, entry))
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
                _add(spelling, _operator(_in_place(spelling.name, entry)))
        return entry

    return publish


def method(entry: F) -> F:
    return spell(function=False)(entry)


def attribute(entry: F) -> F:
    _add(Spelling(entry.__name__.removeprefix("_"), "property", "plain", entry), entry)
    return entry
