"""In-place writes under `jit`. One gives the whole memory a new value, from which
each view is taken again when it is next used.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from .._core.errors import Error, TracingError, current_line
from .._core.tensor import Tensor
from .graph import op
from .layouts import Step
from .memory import Node

if TYPE_CHECKING:
    from .trace import Trace

#: By the name of a view op, or None for any other: from a tensor and the new value of
#: that view of it, the tensor's new value. It may have any names, and is None if the
#: view repeats elements.
INVERSES: dict[str | None, Callable[[Step, Tensor, Tensor], Tensor | None]] = {}


def give_names(trace: Trace, tensor: Tensor, names: Sequence[str | None]) -> Tensor:
    """A write may name one tensor, and leaves the names of all others as they are."""
    if tensor._type.names == names:
        return tensor
    rename = op("rename", names=tuple([name or "*" for name in names]))
    return trace.apply(rename, [tensor], is_quiet=True)[0]


def _retake_all(trace: Trace, node: Node) -> list[Tensor]:
    """The present values along the end of the node's path, as far as they are known.

    Each but the last has the names under which the next step was taken of it.
    """
    memory, path = node.memory, node.path
    values: list[Tensor] = []
    if (whole := memory.find_known(None)) is not None:
        values.append(whole)
    for step in path:
        if values:
            values[-1] = give_names(trace, values[-1], step.operands[0]._type.names)
        if (known := memory.find_known(step)) is not None:
            values.append(known)
        elif values and not step.may_copy:
            values.append(trace.take_step(step, values[-1]))
        else:
            values.clear()
    if not values:
        raise TracingError(
            "under named_mlir.jit, an in-place write does not reach the other views "
            "where it is unknown which elements they share, as with as_strided(). Take "
            f"this one after the write\nnote: it was written at {memory.written_at}"
        )
    return values


def retake(trace: Trace, node: Node, tensor: Tensor) -> Node:
    """The outdated `node` of `tensor`, after the writes to its memory."""
    value = give_names(trace, _retake_all(trace, node)[-1], tensor._type.names)
    return node._replace(value=trace.get_value(value), version=node.memory.version)


def _list_values(trace: Trace, node: Node) -> list[Tensor]:
    """The tensors that the last steps of the path are taken of, with their values."""
    if not node.memory.version:
        return [trace.freeze(step.operands[0]) for step in node.path]
    return _retake_all(trace, node)[:-1]


def is_same_view(trace: Trace, first: Tensor, second: Tensor) -> bool:
    """Whether both were taken of one memory in the same way."""

    def describe(tensor: Tensor) -> list[object]:
        node = trace.get_node(tensor)
        steps = [(x.op, [*map(trace.get_value, x.extents)]) for x in node.path]
        is_plain = all(len(x.operands) == 1 and not x.may_copy for x in node.path)
        return [node.memory, tensor._type, steps if is_plain else id(tensor)]

    return describe(first) == describe(second)


def overwrite(trace: Trace, target: Tensor, value: Tensor) -> None:
    """Gives `target` the values and the names of `value`, which has its sizes."""
    trace._check_local(target)
    node = trace.get_node(target)
    memory = node.memory
    if memory.refusal:
        raise TracingError(memory.refusal)
    if node.find_layout().overlaps:
        raise Error(
            "cannot write into a tensor in which several elements overlap at one "
            "address, as in an expanded one; copy it first"
        )
    if 0 not in target._type.shape:
        _put_back(trace, node, trace.freeze(value))
    trace.rename(target, value)


def _put_back(trace: Trace, node: Node, part: Tensor) -> None:
    memory, known = node.memory, []
    wholes = _list_values(trace, node)
    last: Step | None = None
    for step in reversed(node.path):
        put = INVERSES.get(step.op.name) or INVERSES[None]
        whole = wholes.pop() if wholes and not step.may_copy else None
        part = give_names(trace, part, step.names)
        new = None if whole is None else put(step, whole, part)
        if new is None:
            last = step
            break
        if step.op.name == "detach":  # What is written keeps its gradient.
            known.append((step, part))
        part = trace.freeze(new)
    if last is not None and memory.argument is not None:
        raise TracingError(
            "named_mlir.jit cannot tell which of an argument's elements this write "
            f"reaches through {last.op.name}(); index the argument itself"
        )
    memory.needs_contiguous = memory.was_taken_as_contiguous
    for written in (memory, *memory.twins):
        written.version += 1
        written.written_at, written.known = current_line(), []
    memory.known = [*known, (last, part)]
