"""Runs a model under the recorder, and follows its modules and hints."""

from __future__ import annotations

import contextlib
import functools
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.nn import Module

from ..._core.errors import to_text
from ..._core.trees import map_leaves
from ..._interop.torch.aten import Value
from ..annotations import list_annotated, read_annotations
from ..hints import handled_by
from ..recording import Call, Recording
from ..specs import Attributes, Leaf, join, name_arguments, walk
from .aliases import Alias
from .frames import Frames
from .reach import find_reachable
from .recorder import Recorder, list_tensors
from .state import State

#: A check changes settings of the whole process while it runs.
_lock = threading.RLock()
#: Whether `torch.func` has wrapped a tensor. Ops see only the one inside.
_is_transformed = torch._C._functorch.is_functorch_wrapped_tensor


def _list_leaves(value: Any) -> list[Leaf]:
    leaves = [leaf for leaf in walk(value) if list_tensors(leaf.tensor)]
    return [leaf for leaf in leaves if not _is_transformed(leaf.tensor)]


@contextlib.contextmanager
def _replacing(owner: Any, name: str, value: Any) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


def _enter_plain_ops(stack: contextlib.ExitStack) -> None:
    """Turns off the kernels that run a whole layer as one op."""
    mha = torch.backends.mha
    stack.callback(mha.set_fastpath_enabled, mha.get_fastpath_enabled())
    mha.set_fastpath_enabled(False)
    for backend in torch.backends.mkldnn, torch.backends.cudnn:
        stack.enter_context(_replacing(backend, "enabled", False))
    if "torch._dynamo" in sys.modules:
        stack.enter_context(torch.compiler.set_stance("force_eager"))


class _Run:
    def __init__(self, recording: Recording, state: State) -> None:
        self.recording, self.state = recording, state
        self.recorder = Recorder(recording, state)
        self.paths: dict[int, str] = {}
        #: Each buffer's module and name, by its identity.
        self.buffers: dict[int, tuple[Module, str]] = {}
        self.root: Module | None = None
        self._depth = 1
        self._thread = threading.get_ident()
        self._signatures: dict[Any, tuple[list[str], dict[str, Any]]] = {}

    def add_modules(self, root: Module, prefix: str) -> list[Leaf]:
        """Notes the paths of the modules of `root`, and returns their tensors."""
        leaves = []
        for path, module in root.named_modules(prefix=prefix, remove_duplicate=False):
            self.paths.setdefault(id(module), to_text(path))
            for table in module._parameters, module._buffers:
                for name, tensor in table.items():
                    if tensor is None:
                        continue
                    is_weight = tensor.is_floating_point()
                    role: Attributes = {
                        "named.role": "weight" if is_weight else "constant"
                    }
                    self.recorder.known.setdefault(id(tensor), (join(path, name), role))
                    if table is module._buffers:
                        self.buffers[id(tensor)] = module, name
                    if torch.nn.parameter.is_lazy(tensor):
                        self.state.save(module)
                    else:
                        leaves.append(Leaf(join(path, name), tensor))
        return leaves

    def list_values(self, value: Any) -> list[tuple[str, int]]:
        return [(path, self.recorder.read(x).id) for path, x in _list_leaves(value)]

    def _label(self, tensor: torch.Tensor, attributes: Attributes) -> Value:
        recorder = self.recorder
        value = recorder.read(tensor)
        labelled = recorder.importer.op("cast", value, result=value.element)
        recorder.graph.set_attributes(labelled.id, attributes)
        return labelled

    def give_hint(self, kind: str, x: Any, spec: str) -> Any:
        if not isinstance(x, torch.Tensor):
            raise TypeError(f"{kind}() needs a tensor, not {type(x).__name__}")
        text = self.recording.specs.resolve(spec, x.shape, f"{kind}()")
        if _is_transformed(x):
            self.recording.remarks[f"{kind}() was left out under torch.func"] = None
            return x
        result = x if kind == "expect" else x.view_as(x)
        self.recorder.move_to_caller(kind)
        alias = self.recorder.get_alias(result)
        alias.value = self._label(result, {f"named.{kind}": text})
        if result is not x:
            self._follow_relabel(x, result, alias)
        return result

    def _follow_relabel(
        self, x: torch.Tensor, result: torch.Tensor, alias: Alias
    ) -> None:
        """`x` itself keeps its names, unless the caller drops `result` at once."""
        own, count = self.recorder.get_alias(x), self.recorder.count

        def relabel_in_place() -> None:
            if self.recorder.count == count:
                own.value = alias.value

        weakref.finalize(result, relabel_in_place)
        if result.requires_grad:
            blank = "* " * x.dim()
            forget = weakref.WeakMethod(self.give_hint)
            result.register_hook(lambda g: (forget() or _keep)("relabel", g, blank))

    def _annotate(
        self, annotations: Any, values: Any, module: Module, scope: int
    ) -> None:
        title = f"{type(module).__name__}.forward"
        for path, tensor, spec in list_annotated(annotations, values):
            text = self.recording.resolve_annotation(
                spec, tensor, f"`{path}` of {title}"
            )
            if text and _list_leaves(tensor):
                self.recorder.move_to_caller(title)
                attributes = {"named.annotation": text, "named.scope": scope}
                labelled = self._label(tensor, attributes)
                self.recorder.get_alias(tensor).value = labelled

    def call_module(
        self, plain: Callable[..., Any], module: Module, /, *args: Any, **kwargs: Any
    ) -> Any:
        if threading.get_ident() != self._thread:
            return plain(module, *args, **kwargs)
        if module is self.root:
            self.root = None
            return plain(module, *args, **kwargs)
        if id(module) not in self.paths:
            self.add_modules(module, join(self.recorder.scope, type(module).__name__))
        key = getattr(module.forward, "__func__", None) or id(module), len(args)
        if key not in self._signatures:
            names = name_arguments(module.forward, len(args))
            self._signatures[key] = names, read_annotations(module.forward)
        names, annotations = self._signatures[key]
        bound = dict(zip(names, args, strict=True)) | kwargs
        call = Call(self.paths[id(module)], type(module).__name__, self._depth)
        self.recording.calls.append(call)
        scope, outer = len(self.recording.calls), self.recorder.scope
        self.recorder.scope, self._depth = call.path, self._depth + 1
        try:
            self._annotate(annotations, bound, module, scope)
            call.inputs = self.list_values(bound)
            returned = plain(module, *args, **kwargs)
            self._annotate(annotations, {"return": returned}, module, scope)
        finally:
            self.recorder.scope, self._depth = outer, call.depth
        call.outputs = self.list_values(returned)
        return returned

    def name_inputs(self, owner: Module | None, signature: Any) -> dict[str, Any]:
        recording = self.recording
        # Each of `model(x, x)` may have its own names.
        seen: set[int] = set()

        def separate(x: Any) -> Any:
            is_repeated = isinstance(x, torch.Tensor) and id(x) in seen
            seen.add(id(x))
            return x.view_as(x) if is_repeated else x

        call = recording.args, recording.kwargs
        ids = [id(tensor) for _, tensor in _list_leaves(call)]
        if len(set(ids)) < len(ids):
            recording.args, recording.kwargs = map_leaves(separate, call)
        bound = recording.bind(signature)
        leaves = _list_leaves(bound)
        for path, tensor in leaves:
            self.recorder.known.setdefault(id(tensor), (path, {}))
        for path, value in walk(bound | {"": owner}):
            if isinstance(value, Module):
                leaves += self.add_modules(value, path)
        for path, value in find_reachable((bound, owner, recording.function)):
            if isinstance(value, Module) and id(value) not in self.paths:
                self.add_modules(
                    value, path.lstrip("0123456789.") or type(value).__name__
                )
            for part in value.modules() if isinstance(value, Module) else [value]:
                self.state.save(part)
        named = recording.name_inputs(bound, leaves)
        for path, tensor in leaves:
            if path in named:
                self.recorder.known[id(tensor)][1].update(named[path])
                self.recorder.get_alias(tensor)
        return bound

    def list_arguments(self) -> Iterator[tuple[str, Attributes]]:
        """A buffer that the run has changed is a state, and may well have a batch."""
        for tensor, alias, path, attributes in self.recorder.arguments:
            module, name = self.buffers.get(id(tensor), (None, ""))
            if module is not None and (
                alias.memory.version or getattr(module, name, None) is not tensor
            ):
                attributes = {k: v for k, v in attributes.items() if k != "named.role"}
            yield path, attributes


def _keep(kind: str, x: Any, spec: str) -> Any:
    return x


def _find_module(function: Any) -> tuple[Module | None, Any]:
    """The module that `function` runs, and a function with its parameters."""
    if isinstance(function, Module):
        return function, getattr(function, "_orig_mod", function).forward
    if isinstance(function, functools.partial):
        owner, inner = _find_module(function.func)
        return owner, functools.partial(inner, *function.args, **function.keywords)
    owner = getattr(function, "__self__", None)
    return owner if isinstance(owner, Module) else None, function


def record(recording: Recording) -> None:
    with _lock, contextlib.ExitStack() as stack:
        run = _Run(recording, State(stack))
        owner, signature = _find_module(recording.function)
        run.root = owner if owner is recording.function else None
        root = Call("", recording.title, 0)
        root.inputs = run.list_values(run.name_inputs(owner, signature))
        recording.calls.append(root)

        plain = Module.__call__

        def call_module(module: Module, /, *args: Any, **kwargs: Any) -> Any:
            return run.call_module(plain, module, *args, **kwargs)

        _enter_plain_ops(stack)
        # Hooks would not get the arguments that are passed by keyword.
        with (
            _replacing(Module, "__call__", call_module),
            handled_by(run.give_hint),
            run.recorder,
        ):
            returned = Frames.enter(
                recording.function, recording.args, recording.kwargs
            )

        tensors = [tensor for _, tensor in _list_leaves(returned)]
        root.outputs = run.list_values(returned)
        results = recording.name_results(returned, tensors)
        recording.graph.finish([value for _, value in root.outputs])
        ranks = [x.dim() for x in tensors]
        recording.declare([*run.list_arguments()], results, ranks, "pytorch")
