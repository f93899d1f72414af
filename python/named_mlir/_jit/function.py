"""`jit`: traces a Python function, compiles it, and caches the programs."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import types
import weakref
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, final, overload

from .._core import dtypes
from .._core.cache import Cache
from .._core.dtypes import TensorType
from .._core.errors import TracingError, hide_frames, hides_frames, warn
from .._core.names import check_name, check_names
from .._core.tensor import Tensor
from .._dispatch.dispatch import get_mode
from .._ir.trace import ESCAPED, Trace
from .._native import call_known
from .arguments import Arguments, Key, make_key
from .guards.guard import Guard, Guards
from .guards.recorder import Recorder
from .program import NO_RESULT, Program, Purpose, Traced
from .ranks import refuse
from .recompiles import History

P = ParamSpec("P")
Q = ParamSpec("Q")
R = TypeVar("R")

#: The most programs that are kept for one kind of arguments, under different guards.
_VARIANTS = 8


@final
class JitFunction(Generic[P, R]):
    """What `jit` returns. Call it as the function itself."""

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
        #: Whether the other ranks expect each call, also one that fails here.
        self._is_sharded = bool(shard)
        # By the exact types of the arguments, and by those that the trace saw.
        self._by_call: Cache[Key, list[Program]] = Cache(1024)
        self._by_trace: Cache[Key, list[Program]] = Cache(256)
        # For the fast path, `call_known`: the programs that return at most one tensor.
        self._known: Cache[Key, Any] = Cache(1024)
        self._history = History(function)

    def _copy(
        self, function: Callable[..., Any], purpose: Purpose
    ) -> JitFunction[..., Any]:
        """Another function with the same settings."""
        copy = JitFunction(function, sorted(self._dynamic), self._target, self._shard)
        copy._purpose = purpose
        return copy

    def _generalise(self, type: TensorType) -> TensorType:
        if type.device == dtypes.TRACED:
            raise TracingError(ESCAPED)
        sizes = zip(type.names, type.shape, strict=True)
        return type._replace(
            shape=tuple([None if name in self._dynamic else n for name, n in sizes])
        )

    def _trace(
        self, arguments: Arguments, run: Callable[[Any, Any], Any], purpose: Purpose
    ) -> Traced:
        names = {name for type in arguments.types for name in type.names}
        if missing := sorted(self._dynamic - names):
            warn(f"dynamic= lists {missing}, which no argument has as a name")
        trace = Trace("main")
        trace.shard = self._shard
        try:
            return Traced(trace, run, arguments, purpose)
        finally:
            self._is_sharded |= bool(trace.shard)

    def _run(self, args: Any, kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    def _add_program(
        self, programs: list[Program], key: Key, call: Any, failed: Guard | None
    ) -> Program:
        if failed:
            self._drop_outdated()
        arguments = Arguments(self._function, call, self._generalise)
        recorder = Recorder()
        run = functools.partial(recorder.run, self._function)
        traced = self._trace(arguments, run, self._purpose)
        guards = recorder.finish()
        program = Program(traced, self._target, self._history.compiled)
        if guards is not None:
            program.guards = Guards(guards, key)
            programs[:] = [program, *programs[: _VARIANTS - 1]]
        if failed or program.is_new:
            self._history.add(arguments.describe(), failed)
        return program

    def _drop_outdated(self) -> None:
        """Drops the programs whose guards and arguments keep replaced objects alive."""
        self._known.clear()
        for programs in list(self._by_trace.values()):
            programs[:] = [x for x in programs if x.guards.may_hold_again()]

    def _find_program(self, key: Key, call: Any) -> Program:
        try:
            programs = self._by_call.get(key)
        except TypeError as error:
            raise TypeError(
                "an argument of a function under named_mlir.jit must be a tensor, a "
                f"container or hashable; {error}"
            ) from None
        if programs is None:
            # Layers repeat a few types, and each new size comes through here.
            generalise = functools.cache(self._generalise)
            general = tuple(
                [generalise(k) if type(k) is TensorType else k for k in key]
            )
            if (programs := self._by_trace.get(general)) is None:
                programs = self._by_trace.add(general, [])
            self._by_call.add(key, programs)
        failed = None
        for program in programs:
            if not (guard := program.guards.find_failure(key)):
                if program.wrap:
                    wrap, guards = program.wrap, program.guards.all
                    entry = program.executable, program.on_device, wrap, guards
                    self._known.add(key, entry)
                return program
            failed = failed or guard
        return self._add_program(programs, key, call, failed)

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R:
        try:
            known = (
                None if kwargs else call_known(self._known, get_mode(), args, Tensor)
            )
            if known is None:
                return self._call(args, kwargs)  # type: ignore[no-any-return]
            return None if known is NO_RESULT else known  # type: ignore[return-value]
        except Exception as error:
            hide_frames(error)
            raise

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
        try:
            supplied = program.supply()
        except BaseException as error:
            self._refuse(error)
            raise
        return program.run(tensors, supplied)

    def _refuse(self, error: BaseException) -> None:
        if self._is_sharded:
            refuse(error)

    def _look_up(
        self, args: Any, kwargs: dict[str, Any]
    ) -> tuple[Program, list[Tensor]]:
        """The program for a call, and the call's tensors in the order of its code."""
        try:
            key, tensors = make_key(args, kwargs)
            program = self._find_program(key, (args, kwargs))
        except BaseException as error:
            self._refuse(error)
            raise
        return program, [
            tensors[i] for i in program.order
        ] if program.order else tensors

    @hides_frames
    def mlir(self, /, *args: P.args, **kwargs: P.kwargs) -> str:
        """The function in the `named` dialect, as it is for these arguments.

        Tensors that it refers to, and seeds, are further arguments after its own.
        """
        arguments = Arguments(self._function, (args, kwargs), self._generalise)
        return self._trace(arguments, self._run, Purpose.TEXT).trace.graph.get_text()

    def __reduce__(self) -> str | tuple[Any, ...]:
        """Pickles by name if possible, as a function does, and never its programs."""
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


_histories: weakref.WeakKeyDictionary[object, History] = weakref.WeakKeyDictionary()


def run_once(function: Callable[[], Any], inner: Callable[..., Any], call: Any) -> Any:
    """Traces and runs `function`, which calls `inner` on the arguments `call`.

    It needs no guards, since its program is not kept.
    """
    inner = inspect.unwrap(inner, stop=lambda found: isinstance(found, JitFunction))
    outer, history = JitFunction(function, (), None), History(inner)
    if isinstance(inner, JitFunction):
        outer._target, outer._is_sharded = inner._target, inner._is_sharded
    with contextlib.suppress(TypeError):  # Some callables have no weak reference.
        history = _histories.setdefault(inner, history)
    try:
        nothing = Arguments(function, ((), {}), outer._generalise)
        traced = outer._trace(nothing, outer._run, Purpose.RUN)
        program = Program(traced, outer._target, history.compiled)
        supplied = program.supply()
    except BaseException as error:
        outer._refuse(error)
        raise
    if program.is_new:
        history.add(Arguments(inner, call, outer._generalise).describe(), None)
    return program.run([], supplied)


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
@hides_frames
def jit(
    function: Callable[P, R] | None = None,
    *,
    dynamic: str | Iterable[str] = (),
    target: str | None = None,
    shard: str | None = None,
) -> Any:
    """Traces `function` and compiles it as one program for each kind of arguments.

    Arguments and results are tensors, in any nesting of tuples, lists, dicts and
    dataclasses. Any other argument is a constant of the compilation. Dims with a name
    in `dynamic` may have any size. `target` is "cpu", "cuda" or "cuda-emulated"; by
    default the device of the arguments, or else `NAMED_TARGET`. The dim `shard` is
    [split](docs/python/transformations.md#sharding) among the processes that `mpiexec`
    started.
    """
    names = (dynamic,) if isinstance(dynamic, str) else tuple(dynamic)
    if target is not None:
        dtypes.find_device(target)
    if function is None:
        return lambda function: JitFunction(function, names, target, shard)
    return JitFunction(function, names, target, shard)
