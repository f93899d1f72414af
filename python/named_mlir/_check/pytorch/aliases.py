"""Follows writes in place, which reach all views of a tensor, with values alone."""

from __future__ import annotations

from collections.abc import Callable

from ..._interop.torch.aten import Importer, TensorMeta, Value

#: How many views a write passes at once. Those behind them get it when they are read,
#: which keeps a long chain of views linear.
_MAX_EAGER_VIEWS = 8


class Memory:
    """What a tensor and its views share."""

    __slots__ = ("pending", "version")

    def __init__(self) -> None:
        self.version = 0
        #: The view whose parent has yet to get the last write.
        self.pending: Alias | None = None


class Alias:
    """The value of one tensor, which may be a view of `parent`."""

    __slots__ = ("memory", "parent", "steps", "value", "version")

    def __init__(self, value: Value, parent: Alias | None = None) -> None:
        self.value, self.parent = value, parent
        self.memory: Memory = parent.memory if parent else Memory()
        self.version = self.memory.version
        #: The results of the ops that led from the parent's value here, in order.
        #: None if those are not known.
        self.steps: list[Value] | None = []
        while parent and self.steps is not None and value is not parent.value:
            source = value.origin.operands[:1] if value.origin else ()
            if source and isinstance(source[0], Value):
                self.steps.insert(0, value)
                value = source[0]
            else:
                self.steps = None


class Aliases:
    def __init__(
        self, importer: Importer, lose: Callable[[list[Value], TensorMeta], Value]
    ) -> None:
        """`lose` gives the result of an op that has no rule."""
        self._g, self._lose = importer, lose

    def _replay(self, step: Value, source: Value) -> Value:
        assert step.origin
        name, operands, attributes = step.origin
        return self._g.op(name, source, *operands[1:], **attributes)

    def _invert(self, step: Value, source: Value, written: Value) -> Value:
        """`source`, after `written` has replaced its view `step`."""
        assert step.origin
        g, (name, _, attributes) = self._g, step.origin
        if name == "reshape":
            return g.reshape(written, source.shape)
        if name == "permute":
            order = attributes["dims"]
            return g.permute(written, [order.index(dim) for dim in range(len(order))])
        if name == "select":
            dim, start = attributes["dim"], attributes["index"]
            written = g.op("unsqueeze", written, dim=dim)
            return g.op("slice_scatter", source, written, dim=dim, start=start)
        if name == "slice":
            clauses = {key: attributes[key] for key in ("dim", "start", "step")}
            return g.op("slice_scatter", source, written, **clauses)
        return self._lose([source, written], TensorMeta(source.element, source.shape))

    def read(self, alias: Alias) -> Value:
        """Its value, after the writes through other views."""
        if alias.version != alias.memory.version:
            while alias.memory.pending:
                self._write_back(alias.memory.pending)
        stale = []
        own = alias
        while own.parent and own.version != own.memory.version:
            stale.append((own, own.parent))
            own = own.parent
        for own, parent in reversed(stale):
            value = parent.value
            if own.steps is None:
                value = self._lose(
                    [value], TensorMeta(own.value.element, own.value.shape)
                )
            for step in own.steps or ():
                value = self._replay(step, value)
            own.value, own.version = value, own.memory.version
        return alias.value

    def _write_back(self, alias: Alias) -> None:
        """Passes the value of `alias` on to its parent."""
        memory, parent, value = alias.memory, alias.parent, alias.value
        memory.pending = parent
        if not parent:
            return
        sources = [parent.value]
        if alias.steps is None:
            like = TensorMeta(parent.value.element, parent.value.shape)
            value = self._lose([parent.value, value], like)
        for step in (alias.steps or [])[:-1]:
            sources.append(self._replay(step, sources[-1]))
        for step, source in reversed([*zip(alias.steps or (), sources, strict=False)]):
            value = self._invert(step, source, value)
        parent.value, parent.version = value, memory.version

    def write(self, alias: Alias, value: Value) -> None:
        self.read(alias)
        memory = alias.memory
        memory.version += 1
        alias.value, alias.version, memory.pending = value, memory.version, alias
        for _ in range(_MAX_EAGER_VIEWS):
            if memory.pending:
                self._write_back(memory.pending)
