"""Compiles a Python function whole."""

from __future__ import annotations

import enum
import functools
import sys
import types
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, final, overload

import numpy as np

from . import _native, _types
from ._aliases import SharedResults, take_views
from ._arguments import check_names
from ._cache import Cache
from ._dispatch import get_mode, in_mode
from ._eager import get_default_target
from ._errors import Line, TracingError, warn
from ._exchange import to_number
from ._graph import Output, Source
from ._native import call_known
from ._numbers import TracedNumber
from ._tensor import Tensor
from ._trace import ESCAPED, Trace
from ._trees import flatten, is_foreign_array, map_leaves
from ._types import TensorType

P = ParamSpec("P")
Q = ParamSpec("Q")
R = TypeVar("R")

Key = tuple[object, ...]


class _Slot:
    """The place of a result in what the function returns."""

    def __init__(self, index: int, views: Sequence[Any], output: Output | None) -> None:
        #: `output` is None for a number.
        self.index, self.views, self.output = index, views, output


class _Traced:
    """A function's ops for one kind of arguments, and how to read its results."""

    def __init__(
        self,
        function: Callable[..., Any],
        call: tuple[Sequence[Any], dict[str, Any]],
        tensors: Sequence[Tensor],
        types: Iterable[TensorType],
        to_run: bool,
    ) -> None:
        """If it is `to_run`, the graph's results are what a call needs."""
        self.trace = trace = Trace("main")
        # Copies of the origins, whose identity then tells where a name came in.
        inputs = [
            trace.add_argument(type, tuple([x and Line(*x) for x in tensor._origins]))
            for tensor, type in zip(tensors, types, strict=True)
        ]
        self._sources: dict[int, Source] = {
            id(origin): (index, dim)
            for index, tensor in enumerate(inputs)
            for dim, origin in enumerate(tensor._origins)
            if origin
        }
        unused = iter(inputs)
        call = map_leaves(
            lambda x: (
                next(unused) if isinstance(x, Tensor) or is_foreign_array(x) else x
            ),
            call,
        )
        before = self._identify(call)
        try:
            with in_mode(trace=trace):
                returned = function(*call[0], **call[1])
            if self._identify(call) != before:
                raise TracingError(
                    "a function under named_mlir.jit cannot change the containers "
                    "that it is given; return the new one"
                )
            results: list[Tensor | TracedNumber] = []
            map_leaves(lambda x: self._collect(x, results), returned)
            trace.check_followed()
            values: list[int] = []

            def add_result(result: Tensor | TracedNumber) -> int:
                values.append(trace.get_value(result))
                return len(values) - 1

            if to_run:
                recipes = SharedResults(trace, results, add_result).recipes
                self.bounds = [(add_result(x), element) for x, element in trace.bounds]
            else:
                recipes = [(add_result(result), []) for result in results]
        finally:
            trace.is_open = False
        trace.graph.finish(values)
        trace.check_history()
        slots = (
            _Slot(*recipe, self._describe(x, inputs))
            for recipe, x in zip(recipes, results, strict=True)
        )
        self.template = map_leaves(
            lambda x: next(slots) if isinstance(x, Tensor | TracedNumber) else x,
            returned,
        )

    @staticmethod
    def _identify(call: object) -> list[object]:
        key: list[object] = []
        tensors: list[Tensor] = []
        flatten([call], key, tensors, with_cached=False)
        return key + [id(tensor) for tensor in tensors]

    @staticmethod
    def _collect(value: object, results: list[Tensor | TracedNumber]) -> object:
        if isinstance(value, Tensor | TracedNumber):
            results.append(value)
        elif not isinstance(value, _CONSTANTS):
            raise TracingError(
                "a function under named_mlir.jit cannot return a "
                f"{type(value).__name__}; it may return tensors, numbers, strings and "
                "None, in tuples, lists, dicts and dataclasses"
            )
        return value

    def _describe(
        self, result: Tensor | TracedNumber, inputs: Sequence[Tensor]
    ) -> Output | None:
        if isinstance(result, TracedNumber):
            return None
        sources = [self._sources.get(id(x), x) for x in result._origins]
        type = result._type._replace(device=self.trace.device)
        return Output(type, sources, inputs)


_CONSTANTS = (int, float, str, bytes, type(None), _types.dtype, np.generic, enum.Enum)


class _Program:
    """A traced function, compiled."""

    __slots__ = ("bounds", "executable", "on_device", "only", "suppliers", "template")

    def __init__(self, traced: _Traced, target: str | None) -> None:
        device = traced.trace.device
        self.on_device = device != _types.CPU
        if self.on_device and target in (None, "cuda"):
            target = device
        self.executable = _native.compile(
            traced.trace.graph.get_bytecode(False),
            entry="main",
            target=target or get_default_target(),
            optimize=True,
            strict=False,
        )
        self.suppliers, self.template = traced.trace.suppliers, traced.template
        self.bounds = traced.bounds
        #: The result, if it is one tensor and the caller gives every argument.
        self.only = None
        if isinstance(self.template, _Slot) and not (self.suppliers or self.bounds):
            self.only = self.template.output

    def run(self, tensors: Sequence[Tensor]) -> Any:
        arguments: list[Any] = [tensor._data for tensor in tensors]
        arguments += [supplier() for supplier in self.suppliers]
        arrays = self.executable(arguments, self.on_device)
        for index, element in self.bounds:
            _types.check_fits(to_number(arrays[index]), element)

        def read(slot: object) -> object:
            if not isinstance(slot, _Slot):
                return slot
            array = arrays[slot.index]
            if slot.views:
                array = take_views(array, slot.views, arrays)
            return slot.output.wrap(array, tensors) if slot.output else to_number(array)

        return map_leaves(read, self.template)


@final
class JitFunction(Generic[P, R]):
    """What `jit` returns. Call it as the function itself."""

    __module__ = "named_mlir"

    def __init__(
        self, function: Callable[P, R], dynamic: Iterable[str], target: str | None
    ) -> None:
        if not callable(function):
            raise TypeError(f"jit() needs a function, not {type(function).__name__}")
        functools.update_wrapper(self, function, updated=())
        self._function, self._target = function, target
        self._dynamic = {name for name in check_names(dynamic) if name}
        # By the exact types of the arguments, and by those that the trace saw.
        self._by_call: Cache[Key, _Program] = Cache(1024)
        self._by_trace: Cache[Key, _Program] = Cache(256)
        # What `call_known` needs of those with one tensor as their result.
        self._known: Cache[Key, Any] = Cache(1024)

    def _generalise(self, type: TensorType) -> TensorType:
        if type.device == _types.TRACED:
            raise TracingError(ESCAPED)
        sizes = zip(type.names, type.shape, strict=True)
        return type._replace(
            shape=tuple([None if name in self._dynamic else n for name, n in sizes])
        )

    def _trace(
        self,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        tensors: Sequence[Tensor],
        to_run: bool = True,
    ) -> _Traced:
        names = {name for tensor in tensors for name in tensor._type.names}
        if missing := sorted(self._dynamic - names):
            warn(f"dynamic= lists {missing}, which no argument has as a name")
        types = [self._generalise(tensor._type) for tensor in tensors]
        return _Traced(self._function, (args, kwargs), tensors, types, to_run)

    def _find_program(
        self,
        key: Key,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        tensors: Sequence[Tensor],
    ) -> _Program:
        # A model's layers repeat a few types, and each new size comes through here.
        generalise = functools.cache(self._generalise)
        general = tuple([generalise(k) if type(k) is TensorType else k for k in key])
        program = self._by_trace.get(general) or self._by_trace.add(
            general, _Program(self._trace(args, kwargs, tensors), self._target)
        )
        if program.only:
            entry = program.executable, program.on_device, program.only.wrap
            self._known.add(key, entry)
        return self._by_call.add(key, program)

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R:
        result = None if kwargs else call_known(self._known, get_mode(), args, Tensor)
        return self._call(args, kwargs) if result is None else result  # type: ignore[no-any-return]

    def _call(self, args: Any, kwargs: dict[str, Any]) -> Any:
        mode = get_mode()
        if mode.trace:
            return self._function(*args, **kwargs)
        key: list[object] = [mode]
        tensors: list[Tensor] = []
        try:
            flatten(args, key, tensors)
            if kwargs:
                key.append("**")
                flatten((kwargs,), key, tensors)
        except RecursionError:
            raise TracingError(
                "an argument of a function under named_mlir.jit contains itself, or "
                "is nested too deeply"
            ) from None
        try:
            program = self._by_call.get(tuple(key))
        except TypeError as error:
            raise TypeError(
                "an argument of a function under named_mlir.jit must be a tensor, a "
                f"container or hashable; {error}"
            ) from None
        if program is None:
            program = self._find_program(tuple(key), args, kwargs, tensors)
        return program.run(tensors)

    def mlir(self, /, *args: P.args, **kwargs: P.kwargs) -> str:
        """The function in the `named` dialect, as it is for these arguments.

        Tensors that it refers to, and seeds, are further arguments after its own.
        """
        tensors: list[Tensor] = []
        flatten((args, kwargs), [], tensors)
        return self._trace(args, kwargs, tensors, to_run=False).trace.graph.get_text()

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By its name if that leads to it, as for a function; else without its code."""
        name: str = getattr(self, "__qualname__", "")
        found: object = sys.modules.get(self.__module__)
        for part in name.split("."):
            found = getattr(found, part, None)
        if found is self:
            return name
        return JitFunction, (self._function, sorted(self._dynamic), self._target)

    @overload
    def __get__(self, instance: None, owner: type) -> JitFunction[P, R]: ...
    @overload
    def __get__(
        self: JitFunction[Concatenate[Any, Q], R], instance: object, owner: type
    ) -> JitFunction[Q, R]: ...
    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self
        function: Any = self
        bound: Any = functools.partial(function, instance)
        bound.mlir = types.MethodType(self.mlir, instance)
        return bound


@overload
def jit(
    function: Callable[P, R],
    *,
    dynamic: str | Iterable[str] = (),
    target: str | None = None,
) -> JitFunction[P, R]: ...
@overload
def jit(
    *, dynamic: str | Iterable[str] = (), target: str | None = None
) -> Callable[[Callable[P, R]], JitFunction[P, R]]: ...
def jit(
    function: Callable[P, R] | None = None,
    *,
    dynamic: str | Iterable[str] = (),
    target: str | None = None,
) -> Any:
    """Traces `function` and compiles it whole, once for each kind of arguments.

    Arguments and results are tensors, in any nesting of tuples, lists, dicts and
    dataclasses. Any other argument is a constant of the compilation. Dims with a name
    in `dynamic` may have any size. `target` is "cpu", "cuda" or "cuda-emulated"; by
    default the device of the arguments, or else `NAMED_TARGET`.
    """
    names = (dynamic,) if isinstance(dynamic, str) else tuple(dynamic)
    if target is not None:
        _types.find_device(target)
    if function is None:
        return lambda function: JitFunction(function, names, target)
    return JitFunction(function, names, target)
