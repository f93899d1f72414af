"""The dispatch mode that adds each op of a run to the graph."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ..._core.dtypes import SHORT_NAMES
from ..._interop.torch.aten import Importer, TensorMeta, Value, has_converter
from ..recording import Recording
from ..specs import Attributes
from .aliases import Alias, Aliases
from .frames import Frames
from .schemas import OpInfo, describe
from .stand_ins import STAND_INS
from .state import State

_ELEMENTS = {getattr(torch, x._name): x._mlir for x in SHORT_NAMES.values()}


def get_meta(tensor: torch.Tensor) -> TensorMeta:
    """An element type that we lack has a stand-in, since only the dims matter."""
    dtype = tensor.dtype
    element = _ELEMENTS.get(dtype) or (
        "f32" if dtype.is_floating_point or dtype.is_complex else "i64"
    )
    return TensorMeta(element, tuple(tensor.shape))


def _get_place(tensor: torch.Tensor) -> tuple[object, object] | None:
    """What a plain tensor's elements are in memory, and their storage."""
    try:
        storage = tensor.untyped_storage()
        start = storage._cdata if tensor.is_meta else storage.data_ptr()
    except RuntimeError:  # It is sparse, or wraps other tensors.
        return None
    start += tensor.storage_offset() * tensor.element_size()
    return (start, tensor.shape, tensor.stride(), tensor.dtype), storage


def list_tensors(values: Any) -> list[torch.Tensor]:
    """The tensors in an op's arguments or results, less those without a shape."""
    if isinstance(values, torch.Tensor):
        return [] if values.is_nested else [values]
    if isinstance(values, list | tuple):
        return [x for value in values for x in list_tensors(value)]
    return []


class Recorder(TorchDispatchMode):  # type: ignore[misc]
    supports_higher_order_operators = True

    def __init__(self, recording: Recording, state: State) -> None:
        super().__init__()
        self.graph, self._state = recording.graph, state
        self.importer = Importer(self.graph, is_exact=False)
        self.aliases = Aliases(self.importer, self._lose_view)
        #: How many ops have run.
        self.count = 0
        #: The path of the module that is running.
        self.scope = ""
        #: The path and the attributes of each tensor that may become an argument.
        self.known: dict[int, tuple[str, Attributes]] = {}
        #: For each argument, its tensor, its alias, its path and its attributes.
        self.arguments: list[tuple[torch.Tensor, Alias, str, Attributes]] = []
        #: By identity, and by place in memory.
        self._tensors: dict[object, tuple[object, Alias]] = {}
        #: The memory that was there before the run.
        self._inputs: set[object] = set()
        #: The ops that are being decomposed.
        self._open: list[Any] = []
        self._frames = Frames()

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Otherwise the first op would import it, which takes over a second."""
        return False

    # Tensors

    def track(self, tensor: torch.Tensor, alias: Alias) -> None:
        self._keep(id(tensor), tensor, alias)
        if place := _get_place(tensor):
            self._keep(*place, alias)

    def _keep(self, key: object, owner: object, alias: Alias) -> None:
        """Keeps `alias` under `key` for as long as `owner` lives."""
        tensors = self._tensors
        tensors[key] = weakref.ref(owner, lambda _: tensors.pop(key, None)), alias

    def _find(self, tensor: torch.Tensor) -> Alias | None:
        entry = self._tensors.get(id(tensor))
        if not entry and id(tensor) not in self.known and (place := _get_place(tensor)):
            # A subclass wraps each result anew, and so does `from_numpy`.
            entry = self._tensors.get(place[0])
        return entry[1] if entry and entry[1].value.shape == tensor.shape else None

    def get_alias(self, tensor: torch.Tensor) -> Alias:
        """A tensor that no recorded op has made becomes an argument."""
        if alias := self._find(tensor):
            return alias
        meta = get_meta(tensor)
        value = self.graph.add_argument(meta.to_type())
        alias = Alias(Value(value, meta))
        path, attributes = self.known.get(id(tensor), ("a tensor from outside", {}))
        self.arguments.append((tensor, alias, path, attributes))
        self._inputs.add(alias.memory)
        self.track(tensor, alias)
        return alias

    def read(self, tensor: torch.Tensor) -> Value:
        return self.aliases.read(self.get_alias(tensor))

    def _to_values(self, argument: Any) -> Any:
        if isinstance(argument, torch.Tensor):
            return None if argument.is_nested else self.read(argument)
        if isinstance(argument, list | tuple):
            return [self._to_values(item) for item in argument]
        return argument

    # Ops

    def move_to_caller(self, title: str) -> None:
        """Locates the next ops at the user's lines, under the module that runs."""
        scope = self.scope if torch._C._current_graph_task_id() < 0 else "backward()"
        self.graph.move_to_stack(f"{scope}/{title}", self._frames.list_lines())

    def _add_foreign(
        self,
        name: str,
        operands: Sequence[Value],
        outs: Sequence[TensorMeta],
        **hints: Any,
    ) -> list[Value]:
        types = [out.to_type() for out in outs]
        attributes = {f"named.{key}": value for key, value in hints.items()}
        name = "torch." + (name if "::" in name else f"aten.{name}").replace("::", ".")
        ids = self.graph.add_foreign_op(
            name, [x.id for x in operands], types, attributes
        )
        return [Value(id, out) for id, out in zip(ids, outs, strict=True)]

    def _lose_view(self, operands: list[Value], like: TensorMeta) -> Value:
        return self._add_foreign("copy_", operands, [like])[0]

    def _decompose(self, op: Any, info: OpInfo, given: dict[str, Any]) -> list[Value]:
        """Records PyTorch's own decomposition, on tensors without elements."""

        def to_meta(x: Any) -> Any:
            if isinstance(x, list | tuple):
                return [to_meta(item) for item in x]
            if not isinstance(x, torch.Tensor):
                return torch.device("meta") if isinstance(x, torch.device) else x
            twin = torch.empty_strided(
                x.shape, x.stride(), dtype=x.dtype, device="meta"
            )
            self.track(twin, Alias(self.read(x)))
            return twin

        keywords = {x.name for x in op._schema.arguments if x.kwarg_only}
        args = [to_meta(value) for key, value in given.items() if key not in keywords]
        kwargs = {
            key: to_meta(value) for key, value in given.items() if key in keywords
        }
        self._open.append(op)
        try:
            with self:
                made = info.decomposition(*args, **kwargs)
        finally:
            self._open.pop()
        return [self.read(x) for x in list_tensors(made)]

    def _convert(
        self, name: str, values: dict[str, Any], outs: list[TensorMeta]
    ) -> list[Value] | None:
        """Whatever goes wrong here only loses names."""
        with contextlib.suppress(Exception):
            if stand_in := STAND_INS.get(name):
                made = self.importer.call(stand_in, values, outs)
                return made if made[0].shape == outs[0].shape else None
            if has_converter(name, for_check=True):
                return self.importer.convert(name, values, outs)
        return None

    def _add_op(
        self,
        op: Any,
        info: OpInfo,
        given: dict[str, Any],
        values: dict[str, Any],
        outs: list[TensorMeta],
    ) -> list[Value]:
        if made := self._convert(info.name, values, outs):
            return made
        operands = [x for x in _flatten(values.values()) if isinstance(x, Value)]
        if info.is_pointwise and all(
            _broadcasts(x, out) for x in operands for out in outs
        ):
            return self._add_foreign(info.name, operands, outs, pointwise=True)
        if info.decomposition and op not in self._open:
            with contextlib.suppress(Exception):
                made = self._decompose(op, info, given)
                if made and made[0].shape == outs[0].shape:
                    return made
        return self._add_foreign(info.name, operands, outs)

    def _prepare(self, info: OpInfo, given: dict[str, Any]) -> dict[str, Any]:
        """Saves what the op will change, and reads its arguments."""
        for tensor in list_tensors([given.get(name) for name in info.changes]):
            if self.get_alias(tensor).memory in self._inputs:
                self._state.save_memory(tensor)
        if generator := given.get("generator"):
            self._state.save_generator(generator)
        for name in info.outs:
            given.pop(name, None)
        values = {key: self._to_values(value) for key, value in given.items()}
        if info.name == "as_strided":
            values["self"].strides = (
                given["self"].stride(),
                given["self"].storage_offset(),
            )
        return values

    def _add_literal(self, tensor: torch.Tensor) -> None:
        """A tensor that `torch.tensor` has just made."""
        if tensor.dim() == 0 and not tensor.is_meta and not tensor.is_complex():
            self.track(
                tensor, Alias(self.importer.full(tensor.item(), get_meta(tensor)))
            )
        else:
            self.known[id(tensor)] = "a literal", {"named.role": "constant"}
            self._inputs.discard(self.get_alias(tensor).memory)

    def _record_higher_order(self, op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """An op that takes functions. Of a branch, the path taken is checked."""
        if op.name() == "cond":
            test, if_true, if_false, operands = args
            branch = if_true if test else if_false
            with self:
                return branch(*operands)
        self.move_to_caller(op.name())
        operands = [self.read(x) for x in list_tensors([args, [*kwargs.values()]])]
        returned = op(*args, **kwargs)
        tensors, name = list_tensors(returned), f"higher_order::{op.name()}"
        outs = [*map(get_meta, tensors)]
        made = self._convert(name, {"operands": operands}, outs)
        for tensor, value in zip(
            tensors, made or self._add_foreign(name, operands, outs), strict=False
        ):
            self.track(tensor, Alias(value))
        return returned

    def __torch_dispatch__(
        self, op: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if isinstance(op, torch._ops.HigherOrderOperator):
            return self._record_higher_order(op, args, kwargs)
        if args and torch.nn.parameter.is_lazy(args[0]):  # It has no shape yet.
            return op(*args, **kwargs)
        info, self.count = describe(op), self.count + 1
        given = dict(zip(info.arguments, args, strict=False)) | kwargs
        inputs = list_tensors([*given.values()])
        if not self._open:
            self.move_to_caller(info.title)
        if info.name == "lift_fresh" and not self._find(args[0]):
            self._add_literal(args[0])
        targets = list_tensors([given.get(name) for name in info.targets])
        values = self._prepare(info, given)
        is_view = inputs and (info.is_view or info.is_view_in_place)
        base = self.get_alias(inputs[0]) if is_view else None

        returned = op(*args, **kwargs)
        tensors = list_tensors(returned) or targets
        if not tensors:
            if isinstance(returned, torch.Tensor):
                self._add_foreign(info.name, [*map(self.read, inputs)], [])
            return returned
        made = self._add_op(op, info, given, values, [*map(get_meta, tensors)])
        for tensor, value in zip(tensors, made, strict=False):
            if value.shape != tensor.shape:
                continue
            is_written = not base and any(tensor is x for x in targets)
            if is_written and (alias := self._find(tensor)):
                self.aliases.write(alias, value)
            elif is_written or info.is_view_in_place or id(tensor) not in self._tensors:
                self.track(tensor, Alias(value, base))
        return returned


def _flatten(values: Any) -> Iterator[Any]:
    for value in values:
        yield from _flatten(value) if isinstance(value, list) else [value]


def _broadcasts(x: Value, out: TensorMeta) -> bool:
    pairs = zip(x.shape[::-1], out.shape[::-1], strict=False)
    return x.rank <= len(out.shape) and all(have in (1, want) for have, want in pairs)
