# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""The bodies of loops and branches in a trace, and the trees that cross them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from .._core import dtypes
from .._core.dtypes import TensorType
from .._core.errors import NamedError
from .._core.tensor import Origins, Tensor
from .._core.trees import list_leaves, replace_tensors
from .._dispatch.dispatch import cast, get_mode, to_operand, view
from .._ir.graph import op, report, to_spec
from .._ir.numbers import TracedNumber
from .._ir.trace import Trace

if TYPE_CHECKING:
    from .._native import _TypeSpec

#: The leaves of a tree but for None, by their paths.
Leaves = dict[str, Any]


def flatten(tree: object) -> Leaves:
    leaves = list_leaves(tree)
    return {"".join(x.path): x.value for x in leaves if x.value is not None}


def unflatten(tree: object, leaves: Iterable[Any]) -> Any:
    return replace_tensors(tree, leaves, lambda x: x is not None)


def to_tensor(value: object, element: dtypes.dtype | None = None) -> Tensor:
    """A number becomes a tensor of `element`, or else of its default type."""
    operand = to_operand(value)
    if isinstance(operand, Tensor):
        return operand
    is_float = (
        operand._is_float
        if isinstance(operand, TracedNumber)
        else isinstance(operand, float)
    )
    if element is None or (is_float and not element.is_floating_point):
        whole = dtypes.bool if isinstance(operand, bool) else dtypes.int64
        element = dtypes.float32 if is_float else whole
    dtypes.check_fits(operand, element)
    return cast(operand, element)


def match(title: str, wanted: Leaves, found: Leaves, nouns: tuple[str, str]) -> Leaves:
    """`found` in the order of `wanted`. `nouns` are what messages call the two."""
    for own, other, (has, lacks) in (
        (wanted, found, nouns),
        (found, wanted, nouns[::-1]),
    ):
        if extra := [path for path in own if path not in other]:
            raise NamedError(
                f"{title} needs {nouns[0]} and {nouns[1]} to have one structure, but "
                + (
                    f"{has} has a tensor at {extra[0]}"
                    if extra[0]
                    else f"{has} is a tensor"
                )
                + f", unlike {lacks}"
            )
    return {path: found[path] for path in wanted}


def merge(
    trace: Trace, title: str, pair: tuple[Tensor, Tensor], nouns: Sequence[str]
) -> tuple[TensorType, Origins]:
    """The type of a tensor that may be either of two, with its names' origins."""
    first, second = pair
    subject = op("scan").called(title, *nouns)
    trace.move_to_caller()
    names, problem = trace.graph.merge(
        "named.scan",
        trace.get_value(first),
        trace.get_value(second),
        subject.get_titles(2),
        get_mode().strict,
    )
    if problem:
        report(problem, pair, subject)
    sizes = zip(first._type.shape, second._type.shape, strict=True)
    shape = tuple([a if a == b else None for a, b in sizes])
    origins = zip(first._origins, second._origins, strict=True)
    return (
        TensorType(first._type.dtype, shape, tuple(names), dtypes.TRACED),
        tuple([a or b for a, b in origins]),
    )


def conform(trace: Trace, tensor: Tensor, type: TensorType) -> int:
    """The value of `tensor` as `type`, which has more names or other dynamic sizes."""
    if tensor._type.names != type.names:
        tensor = view(
            op("refine_names", names=tuple([x or "*" for x in type.names])), [tensor]
        )
    value = trace.get_value(tensor)
    if tensor._type.shape == type.shape:
        return value
    return trace.graph.add_foreign_op("tensor.cast", [value], [to_spec(type)], {})[0]


def snapshot(trace: Trace, tensor: Tensor) -> Tensor:
    """The present value of `tensor`, in memory of its own."""
    return trace.wrap(trace.get_value(tensor), to_spec(tensor._type), tensor._origins)


class Body:
    """A region that is being traced. `stack` drops it, unless an op has taken it."""

    def __init__(
        self, trace: Trace, stack: ExitStack, arguments: Sequence[_TypeSpec] = ()
    ) -> None:
        trace.move_to_caller()
        self._trace = trace
        self.handle, self.arguments = trace.graph.add_body(arguments)
        stack.callback(trace.graph.drop_body, self.handle)

    @contextmanager
    def entered(
        self, get_trip: Callable[[], TracedNumber] | None = None
    ) -> Iterator[None]:
        self._trace.graph.enter_body(self.handle)
        try:
            with self._trace.in_body(get_trip):
                yield
        finally:
            self._trace.graph.leave_body()


def add_op(
    trace: Trace,
    name: str,
    titles: Sequence[str],
    operands: Sequence[Sequence[int]],
    attributes: Mapping[str, object],
    results: Sequence[_TypeSpec],
    endings: Sequence[tuple[Body, str, Sequence[int]]],
) -> list[tuple[int, _TypeSpec]]:
    """Adds an op whose regions are bodies, each with a terminator and its operands."""
    trace.move_to_caller()
    added = trace.graph.add_region_op(
        name,
        operands,
        attributes,
        {"op": name, "title": titles[0], "operands": tuple(titles[1:])},
        results,
        [(body.handle, terminator, values) for body, terminator, values in endings],
    )
    return trace.check_result(*added)


class Carry:
    """What a loop passes from trip to trip.

    A body may give it more names, and a Python number in it another type. The body is
    then traced again, since its second trip would see those.
    """

    def __init__(self, trace: Trace, title: str, tree: object) -> None:
        self._trace, self._title, self._tree = trace, title, tree
        leaves = {path: to_operand(x) for path, x in flatten(tree).items()}
        self._numbers = {k: x for k, x in leaves.items() if not isinstance(x, Tensor)}
        self.tensors = {k: snapshot(trace, to_tensor(x)) for k, x in leaves.items()}
        self._refined: dict[str, tuple[TensorType, Origins]] = {}

    def get_specs(self) -> list[_TypeSpec]:
        return [to_spec(x._type) for x in self.tensors.values()]

    def get_values(self) -> list[int]:
        return list(map(self._trace.get_value, self.tensors.values()))

    def get_titles(self) -> list[str]:
        return [f"carry{path}" if path else "the carry" for path in self.tensors]

    def wrap(self, values: Sequence[int]) -> Any:
        """The tree with `values` for its tensors."""
        tensors = [
            self._trace.wrap(value, to_spec(x._type), x._origins)
            for value, x in zip(values, self.tensors.values(), strict=True)
        ]
        return unflatten(self._tree, tensors)

    def take(self, returned: object) -> list[int]:
        """In the body: the next values. They are of no use if `refine` then holds."""
        nouns = "the carry that goes in", "the carry that comes back"
        values = []
        leaves = match(self._title, self.tensors, flatten(returned), nouns)
        for (path, old), leaf in zip(
            self.tensors.items(), leaves.values(), strict=True
        ):
            new = to_tensor(leaf, old.dtype)
            if path in self._numbers and new.dtype != old.dtype:
                old = to_tensor(self._numbers[path], new.dtype)
            place = f" at {path}" * bool(path)
            type, origins = merge(
                self._trace, self._title, (old, new), [x + place for x in nouns]
            )
            type = type._replace(shape=old._type.shape)
            if to_spec(type) != to_spec(self.tensors[path]._type):
                self._refined[path] = type, origins
            values.append(conform(self._trace, new, type))
        return values

    def refine(self) -> bool:
        """After the body: takes on what came back, and tells whether that is news."""
        refined, self._refined = self._refined, {}
        for path, (type, origins) in refined.items():
            old = self.tensors[path]
            if old.dtype != type.dtype:
                old = to_tensor(self._numbers.pop(path), type.dtype)
            value = conform(self._trace, old, type)
            self.tensors[path] = self._trace.wrap(value, to_spec(type), origins)
        return bool(refined)
