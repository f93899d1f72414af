"""Compiles a Python function whole."""

from __future__ import annotations

import functools
import sys
import types
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, final, overload

from . import _types
from ._arguments import check_name, check_names
from ._cache import Cache
from ._dispatch import get_mode
from ._errors import TracingError, warn
from ._native import call_known
from ._tensor import Tensor
from ._trace import ESCAPED
from ._traced import Program, Purpose, Traced
from ._trees import flatten
from ._types import TensorType

P = ParamSpec("P")
Q = ParamSpec("Q")
R = TypeVar("R")

Key = tuple[object, ...]


@final
class JitFunction(Generic[P, R]):
    """What `jit` returns. Call it as the function itself."""

    __module__ = "named_mlir"

    def __init__(
        self,
        function: Callable[P, R],
        dynamic: Iterable[str],
        target: str | None,
        shard: str | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError(f"jit() needs a function, not {type(function).__name__}")
        functools.update_wrapper(self, function, updated=())
        self._function, self._target, self._shard = function, target, check_name(shard)
        self._purpose = Purpose.RUN
        self._dynamic = {name for name in check_names(dynamic) if name}
        # By the exact types of the arguments, and by those that the trace saw.
        self._by_call: Cache[Key, Program] = Cache(1024)
        self._by_trace: Cache[Key, Program] = Cache(256)
        # What `call_known` needs of those with one tensor as their result.
        self._known: Cache[Key, Any] = Cache(1024)

    def _copy(
        self, function: Callable[..., Any], purpose: Purpose
    ) -> JitFunction[..., Any]:
        """Another function with the same settings."""
        copy = JitFunction(function, sorted(self._dynamic), self._target, self._shard)
        copy._purpose = purpose
        return copy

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
        purpose: Purpose,
    ) -> Traced:
        names = {name for tensor in tensors for name in tensor._type.names}
        if missing := sorted(self._dynamic - names):
            warn(f"dynamic= lists {missing}, which no argument has as a name")
        types = [self._generalise(tensor._type) for tensor in tensors]
        call = args, kwargs
        return Traced(self._function, call, tensors, types, purpose, self._shard)

    def _find_program(
        self,
        key: Key,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        tensors: Sequence[Tensor],
    ) -> Program:
        # A model's layers repeat a few types, and each new size comes through here.
        generalise = functools.cache(self._generalise)
        general = tuple([generalise(k) if type(k) is TensorType else k for k in key])
        program = self._by_trace.get(general) or self._by_trace.add(
            general,
            Program(self._trace(args, kwargs, tensors, self._purpose), self._target),
        )
        if program.only:
            entry = program.executable, program.on_device, program.only.wrap
            self._known.add(key, entry)
        return self._by_call.add(key, program)

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R:
        result = None if kwargs else call_known(self._known, get_mode(), args, Tensor)
        return self._call(args, kwargs) if result is None else result  # type: ignore[no-any-return]

    def _call(self, args: Any, kwargs: dict[str, Any]) -> Any:
        if trace := get_mode().trace:
            if self._shard and trace.shard not in (None, self._shard):
                raise TracingError(
                    "a function under named_mlir.jit can be sharded along one name, "
                    f"not along both {trace.shard!r} and {self._shard!r}"
                )
            trace.shard = trace.shard or self._shard
            return self._function(*args, **kwargs)
        program, tensors = self._look_up(args, kwargs)
        return program.run(tensors, program.supply())

    def _look_up(
        self, args: Any, kwargs: dict[str, Any]
    ) -> tuple[Program, list[Tensor]]:
        key: list[object] = [get_mode()]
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
        return program, tensors

    def mlir(self, /, *args: P.args, **kwargs: P.kwargs) -> str:
        """The function in the `named` dialect, as it is for these arguments.

        Tensors that it refers to, and seeds, are further arguments after its own.
        """
        tensors: list[Tensor] = []
        flatten((args, kwargs), [], tensors)
        return self._trace(args, kwargs, tensors, Purpose.TEXT).trace.graph.get_text()

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By its name if that leads to it, as for a function; else without its code."""
        name: str = getattr(self, "__qualname__", "")
        found: object = sys.modules.get(self.__module__)
        for part in name.split("."):
            found = getattr(found, part, None)
        if found is self:
            return name
        settings = sorted(self._dynamic), self._target, self._shard
        return JitFunction, (self._function, *settings)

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
    shard: str | None = None,
) -> JitFunction[P, R]: ...
@overload
def jit(
    *,
    dynamic: str | Iterable[str] = (),
    target: str | None = None,
    shard: str | None = None,
) -> Callable[[Callable[P, R]], JitFunction[P, R]]: ...
def jit(
    function: Callable[P, R] | None = None,
    *,
    dynamic: str | Iterable[str] = (),
    target: str | None = None,
    shard: str | None = None,
) -> Any:
    """Traces `function` and compiles it whole, once for each kind of arguments.

    Arguments and results are tensors, in any nesting of tuples, lists, dicts and
    dataclasses. Any other argument is a constant of the compilation. Dims with a name
    in `dynamic` may have any size. `target` is "cpu", "cuda" or "cuda-emulated"; by
    default the device of the arguments, or else `NAMED_TARGET`. The dim `shard` is
    [split](sharding.md) among the processes that `mpiexec` started.
    """
    names = (dynamic,) if isinstance(dynamic, str) else tuple(dynamic)
    if target is not None:
        _types.find_device(target)
    if function is None:
        return lambda function: JitFunction(function, names, target, shard)
    return JitFunction(function, names, target, shard)
