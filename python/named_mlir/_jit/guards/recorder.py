"""Runs a function under Python's trace hook, with an observer on each user's frame."""

from __future__ import annotations

import functools
import gc
import inspect
import sys
import types
from collections.abc import Callable
from typing import Any

from ..._core.errors import Line
from ..._core.tensor import Tensor
from .guard import Guard
from .observer import Observer
from .origins import Origin, find_origin
from .reads import CONTENTS, ReadLog, attribute

Hook = Callable[..., Any]


def _is_ours(value: object) -> bool:
    """Whether `value` is one of this package's modules, functions or classes."""
    if type(value) is types.ModuleType:
        return value.__name__.startswith("named_mlir")
    is_definition = type(value) in (types.FunctionType, type)
    return is_definition and str(value.__module__).startswith("named_mlir")


class _FrameHook:
    """The local trace function of an observed frame."""

    def __init__(self, recorder: Recorder, observer: Observer) -> None:
        self.recorder, self.observer = recorder, observer
        #: The hook of a debugger or a coverage tool.
        self.other: Hook | None = None

    def __call__(self, frame: types.FrameType, event: str, argument: Any) -> Any:
        if event == "opcode":
            self.observer.step()
            return self
        if event in ("exception", "return"):
            self.observer.unwind()
        if event == "return":
            self.recorder.leave(self.observer, argument)
        if self.other:
            self.other = self.recorder.pass_on(self.other, frame, event, argument)
        return self


class Recorder:
    """Finds the guards of one trace."""

    def __init__(self) -> None:
        self._log = ReadLog(self._get_line)
        self._active: list[Observer] = []
        #: The frames that have returned or yielded, until their cells are known.
        self._left: list[Observer] = []
        self._suspended: set[Observer] = set()
        self._user_packages: set[str] = set()
        self._searched_modules: set[str] = set()
        self._other: Hook | None = None
        self._is_running = False
        self._is_complete = True

    def run(self, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        own = self._enter
        self._other, self._is_running = sys.gettrace(), True
        # Without this, Python 3.12 reports the instructions of no frame.
        sys._getframe().f_trace_opcodes = True
        sys.settrace(own)
        try:
            return function(*args, **kwargs)
        finally:
            self._is_running = False
            # A debugger that was started meanwhile has taken the hook, and keeps it.
            self._is_complete = sys.gettrace() == own
            if self._is_complete:
                sys.settrace(self._other)

    def finish(self) -> list[Guard] | None:
        """The guards, or None if a part of the function has run unobserved."""
        self._left += self._suspended
        self._add_cells()
        self._suspended.clear()
        return self._log.finish() if self._is_complete else None

    def _get_line(self) -> Line:
        return self._active[-1].get_line() if self._active else Line("<unknown>", 0)

    def pass_on(self, hook: Hook, frame: types.FrameType, *event: Any) -> Any:
        """Calls another tool's hook, which may put itself back in place of ours."""
        local = hook(frame, *event)
        if self._is_running and sys.gettrace() != self._enter:
            self._other = sys.gettrace()
            sys.settrace(self._enter)
        return local

    def _classify(self, frame: types.FrameType) -> Origin:
        """An installed package counts as user code once it uses our API or tensors."""
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if package not in self._user_packages:
            is_new = module not in self._searched_modules
            self._searched_modules.add(module)
            if not (
                (is_new and any(map(_is_ours, list(frame.f_globals.values()))))
                or Tensor in map(type, frame.f_locals.values())
            ):
                return Origin.LIBRARY
            self._user_packages.add(package)
        return Origin.USER

    def _enter(self, frame: types.FrameType, event: str, argument: Any) -> Any:
        origin = find_origin(frame.f_code.co_filename) or self._classify(frame)
        if self._active:
            caller = self._active[-1].accesses
            caller.callee = caller.callee or origin
            caller.has_run_code |= origin is not Origin.LIBRARY
        hook = frame.f_trace
        other = self._other and self.pass_on(self._other, frame, event, argument)
        # A module that is imported or a class that is defined runs only once.
        if (
            origin is not Origin.USER
            or not frame.f_code.co_flags & inspect.CO_OPTIMIZED
        ):
            return other and functools.partial(self._follow, other)
        self._add_cells()
        if not (isinstance(hook, _FrameHook) and hook.recorder is self):
            hook = _FrameHook(self, Observer(frame, self._log))
        hook.other, frame.f_trace = other, hook
        frame.f_trace_opcodes = True
        self._active.append(hook.observer)
        return hook

    def _follow(self, hook: Hook, frame: types.FrameType, *event: Any) -> Any:
        """The local trace function of a frame that only another tool follows."""
        return functools.partial(
            self._follow, self.pass_on(hook, frame, *event) or hook
        )

    def leave(self, observer: Observer, result: object) -> None:
        if self._active[-1:] != [observer]:
            return  # A generator that has outlived the trace.
        is_expected = (
            len(self._active) > 1 and self._active[-2].frame is observer.frame.f_back
        )
        if is_expected:
            self._active[-2].accesses.receive(result)
        else:
            self._log.escape([result])
        self._left.append(self._active.pop())

    def _add_cells(self) -> None:
        """Logs the cells of ended frames. Only those refer to their function."""
        while self._left:
            observer = self._left.pop(0)
            frame = observer.frame
            functions = [
                found
                for found in gc.get_referents(frame)
                if type(found) is types.FunctionType and found.__code__ is frame.f_code
            ]
            if not functions:
                self._suspended.add(observer)
                continue
            self._suspended.discard(observer)
            frame.f_trace, function = None, functions[0]
            line = Line(frame.f_code.co_filename, frame.f_code.co_firstlineno)
            # A notebook that reloads a module sets these in the old functions.
            for name in ("__code__", "__defaults__", "__kwdefaults__"):
                if getattr(function, name):
                    self._log.add(function, attribute(name), line=line)
            if function.__kwdefaults__:
                self._log.add(function.__kwdefaults__, CONTENTS, line=line)
            cells = zip(
                frame.f_code.co_freevars, function.__closure__ or (), strict=True
            )
            for name, cell in cells:
                if name in observer.free:
                    self._log.add_cell(cell, observer.free[name])
