"""A run of nodes that become one compiled function."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import torch
from torch.autograd.graph import increment_version
from torch.fx import Node
from torch.fx.node import map_arg

from .... import _native
from ...._core.errors import to_text
from ...._core.exchange import to_number
from ...._dispatch.eager import get_default_target
from ...._ir.graph import declare_writes
from ...._native import Array, Graph
from ..aten import Importer, TensorMeta, UnsupportedError, Value
from ..aten.sizes import Sizes
from .host import HostGraph
from .layouts import find_layout, spread
from .nodes import (
    ELEMENTS,
    NUMBERS,
    get_line,
    get_name,
    get_value,
    is_item,
)


def _make_call(
    executable: _native.Executable, num_tensors: int, on_device: bool, writes: bool
) -> Callable[..., list[Any]]:
    """A function of tensors and numbers that gives `num_tensors`, and then sizes."""
    run, share, tensor = executable.call_on_threads, Array.from_dlpack, torch.Tensor
    # Capsules are quicker, but would not order a GPU's streams. Only one with a
    # version says that its memory may be written.
    export = torch._C._to_dlpack_versioned if writes else torch.to_dlpack
    export = tensor.detach if on_device else export
    adopt = torch._C._from_dlpack

    def named_call(*arguments: Any) -> list[Any]:
        arrays = run(
            [share(export(x)) if isinstance(x, tensor) else x for x in arguments],
            on_device,
            torch.get_num_threads(),
        )
        results = [
            torch.from_dlpack(x) if on_device else adopt(x.__dlpack__())
            for x in arrays[:num_tensors]
        ]
        results.extend(map(to_number, arrays[num_tensors:]))
        return results

    return named_call


def _enter_device(call: Callable[..., Any], device: torch.device) -> Callable[..., Any]:
    """PyTorch shares only the tensors of its current device."""

    def named_call(*arguments: Any) -> Any:
        with torch.cuda.device(device):
            return call(*arguments)

    return named_call


class Segment:
    def __init__(
        self, host: HostGraph, views: Collection[Node], device: torch.device
    ) -> None:
        """Each segment that reads one of `views` takes it anew from its base."""
        self._host, self._views, self._device = host, views, device
        self._graph = Graph("main")
        self._sizes = Sizes(self._graph, self._supply)
        self._g = Importer(self._graph, sizes=self._sizes)
        self._values: dict[Node, Any] = {}
        self._arguments: list[Any] = []
        #: The place among those of each node that is passed.
        self._positions: dict[Node, int] = {}
        #: The sizes that depend on elements.
        self._found: dict[Any, torch.SymInt] = {}
        #: Why each node that could not be converted could not.
        self.refusals: dict[Node, str] = {}

    def _supply(self, expr: Any) -> None:
        self._arguments.append(self._host.evaluate(expr))

    def _get_meta(self, tensor: torch.Tensor) -> TensorMeta:
        shape = tuple(map(self._sizes.take, tensor.shape))
        return TensorMeta(ELEMENTS[tensor.dtype], shape)

    def _declare(self, meta: TensorMeta) -> Value:
        value = Value(self._graph.add_argument(meta.to_type()), meta)
        for dim, size in enumerate(meta.shape):
            self._sizes.bind(size, value.id, dim)
        return value

    def _add_argument(self, node: Node) -> Value:
        """Passes the tensor as it lies in memory, so that it is not copied."""
        meta, layout = self._get_meta(get_value(node)), find_layout(get_value(node))
        given, shape = self._host.get(node), [*meta.shape]
        for dim in layout.broadcast:
            given, shape[dim] = self._host.call(torch.narrow, given, dim, 0, 1), 1
        if layout.is_permuted:
            given = self._host.call(torch.permute, given, layout.order)
        self._positions[node] = len(self._arguments)
        self._arguments.append(given)
        stored = self._declare(
            meta._replace(shape=tuple([shape[dim] for dim in layout.order]))
        )
        order = [layout.order.index(dim) for dim in range(len(shape))]
        return self._g.expand(self._g.permute(stored, order), meta.shape)

    def _read(self, node: Node) -> Any:
        if node not in self._values:
            value = get_value(node)
            if isinstance(value, torch.SymFloat):  # Rounded as the program wrote it.
                self._host.bind(value, self._host.get(node))
            if isinstance(value, (*NUMBERS, int, float)):
                return self._sizes.take(value)
            if node in self._views:
                self.add(node)
            else:
                self._values[node] = self._add_argument(node)
        return self._values[node]

    def _convert(self, node: Node, fakes: dict[int, torch.Tensor]) -> list[Value]:
        """`fakes` are the results that are not None, by their place."""
        names = [x.name for x in node.target._schema.arguments]
        args, kwargs = map_arg((node.args, node.kwargs), self._read)
        given = dict(zip(names, args, strict=False)) | kwargs
        name = get_name(node.target)
        if name.startswith("as_strided"):
            base, take = get_value(node.args[0]), self._sizes.take
            strides = [*map(take, base.stride())]
            given["self"].strides = strides, take(base.storage_offset())
            # PyTorch does not compile again for an input with another offset.
            if name == "as_strided" and given.get("storage_offset") is not None:
                raise UnsupportedError("as_strided with an offset")
        last = max([x.args[1] for x in node.users if is_item(x)], default=0)
        file, line = get_line(node) or ("<unknown>", 0)
        self._graph.move_to(to_text(file), line)
        outs = [*map(self._get_meta, fakes.values())]
        return self._g.convert(name, given, outs, sum(x <= last for x in fakes))

    def add(self, node: Node) -> None:
        """After a refusal, the segment serves only to find further ones."""
        if is_item(node):
            self._values[node] = self._read(node.args[0]).get(node.args[1])
            return
        value = get_value(node)
        several = value if isinstance(value, list | tuple) else [value]
        fakes = {place: x for place, x in enumerate(several) if x is not None}
        try:
            made = self._convert(node, fakes)
        except Exception as error:  # PyTorch can run whatever we fail to convert.
            reason = str(error) if isinstance(error, UnsupportedError) else repr(error)
            self.refusals[node] = reason.partition("\n")[0]
            made = [self._declare(self._get_meta(fake)) for fake in fakes.values()]
        for fake, result in zip(fakes.values(), made, strict=False):
            for dim, size in enumerate(fake.shape):
                if isinstance(size, torch.SymInt) and size.node.expr.is_Symbol:
                    self._sizes.bind(result.shape[dim], result.id, dim)
                    if not self._host.knows(size):
                        self._found[result.shape[dim]] = size
        by_place = dict(zip(fakes, made, strict=False))
        self._values[node] = by_place if several is value else made[0]

    def _restride(self, result: Node, fake: torch.Tensor) -> Node:
        """Gives a result, whose dims are in the order of memory, PyTorch's strides."""
        host, layout = self._host, find_layout(fake)
        if layout.is_row_major:
            return result
        sizes = [*map(host.get_number, fake.shape)]
        strides = [*map(host.get_number, fake.stride())]
        if layout.is_dense:
            return host.call(torch.Tensor.as_strided_, result, sizes, strides)
        offset = host.get_number(fake.storage_offset())
        return host.call(
            spread, result, layout.order, layout.broadcast, sizes, strides, offset
        )

    def _store(self, node: Node, like: Node) -> int:
        """The value of `node`, with its dims in the order of the memory of `like`."""
        order = find_layout(get_value(like)).order
        return self._g.permute(self._read(node), order).id

    def finish(self, outputs: Sequence[Node], writes: Mapping[Node, Node]) -> None:
        """Adds the call to the host's graph. It can run after `compile`.

        `writes` has the new value of each input that the call changes.
        """
        fakes = list(map(get_value, outputs))
        results = [self._store(node, node) for node in outputs]
        results += map(self._sizes.get_id, self._found)
        for target, source in writes.items():
            self._read(target)
            results.append(self._store(source, target))
        self._graph.finish(results)
        declare_writes(self._graph, [self._positions[target] for target in writes])
        self._writes = bool(writes)
        self._num_tensors, host = len(outputs), self._host
        self._call = host.call(_make_call, *self._arguments)
        if writes:
            host.call(increment_version, [*map(host.get, writes)])
        for place, size in enumerate(self._found.values(), len(outputs)):
            host.bind(size, (operator.getitem, self._call, place))
        for place, (node, fake) in enumerate(zip(outputs, fakes, strict=True)):
            result = host.call(operator.getitem, self._call, place)
            host.define(node, self._restride(result, fake))

    def compile(self) -> None:
        on_device = self._device.type != "cpu"
        executable = _native.compile(
            self._graph.get_bytecode(False),
            entry="main",
            target=str(self._device) if on_device else get_default_target(),
            optimize=True,
            strict=False,
        )
        call = _make_call(executable, self._num_tensors, on_device, self._writes)
        self._call.target = _enter_device(call, self._device) if on_device else call
