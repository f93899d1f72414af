"""What the recorder of each framework is given, and what it gives back."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._core.errors import to_text
from .._native import Graph
from .annotations import list_annotated, read_annotations
from .specs import Attributes, Leaf, SpecError, Specs, name_arguments


@dataclass
class Call:
    """One call of a module, with the graph's values for its tensors."""

    path: str
    kind: str
    depth: int
    inputs: list[tuple[str, int]] = field(default_factory=list)
    outputs: list[tuple[str, int]] = field(default_factory=list)


class Recording:
    """One run of a function. A recorder fills in and finishes the graph."""

    def __init__(
        self,
        function: Callable[..., Any],
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        specs: Specs,
    ) -> None:
        self.function, self.args, self.kwargs = function, [*args], {**kwargs}
        self.specs = specs
        self.graph = Graph("main", for_check=True)
        inner = function.func if isinstance(function, functools.partial) else function
        self.title: str = getattr(inner, "__name__", type(inner).__name__)
        #: "pytorch", "jax", or None for our own tensors.
        self.framework: str | None = None
        self.calls: list[Call] = []
        #: The graph's value and the rank of each tensor of the result.
        self.results: list[tuple[int, int]] = []
        #: What the check could not use.
        self.remarks: dict[str, None] = {}
        #: The names that tensors have in their types.
        self.typed_names: list[str] = []
        self._annotations: dict[str, Any] = {}

    def bind(self, signature: Callable[..., Any]) -> dict[str, Any]:
        """The arguments by name, as the function `signature` calls them."""
        self._annotations = read_annotations(signature)
        names = name_arguments(signature, len(self.args))
        return dict(zip(names, self.args, strict=True)) | self.kwargs

    def resolve_annotation(self, spec: str, tensor: Any, owner: str) -> str | None:
        """Nothing enforces annotations, so a wrong one does not stop the check."""
        try:
            return self.specs.resolve(spec, tensor.shape, owner)
        except SpecError as error:
            self.remarks[f"an annotation was left out: {error}"] = None
            return None

    def _annotate(self, spec: str, tensor: Any, path: str) -> Attributes:
        """The function's own annotations are the names, unless `names` has others."""
        text = self.resolve_annotation(spec, tensor, f"`{path}` of {self.title}")
        kind = "named.annotation" if self.specs.has_names else "named.expect"
        return {kind: text} if text else {}

    def name_inputs(
        self, bound: Mapping[str, Any], leaves: Sequence[Leaf]
    ) -> dict[str, Attributes]:
        """The attributes for each of the paths of `leaves` that has names."""
        given = self.specs.match(leaves, [*bound])
        named: dict[str, Attributes] = {
            k: {"named.expect": v} for k, v in given.items()
        }
        for path, tensor, spec in list_annotated(self._annotations, bound):
            named[path] = self._annotate(spec, tensor, path) | named.get(path, {})
        return named

    def name_results(self, returned: Any, tensors: Sequence[Any]) -> list[Attributes]:
        named = self.specs.match_results(tensors)
        places = {id(tensor): index for index, tensor in enumerate(tensors)}
        for path, tensor, spec in list_annotated(
            self._annotations, {"return": returned}
        ):
            if (index := places.get(id(tensor))) is not None:
                named[index] = self._annotate(spec, tensor, path) | named[index]
        return named

    def declare(
        self,
        arguments: Sequence[tuple[str, Attributes]],
        results: Sequence[Attributes],
        ranks: Sequence[int],
        framework: str | None,
    ) -> list[int]:
        """Writes the names on the finished function, and returns its arguments."""
        self.framework = framework
        module = {"named.framework": framework} if framework else {}
        arguments = [(to_text(path), own) for path, own in arguments]
        values = self.graph.declare(arguments, results, module)
        self.results = list(zip(values[len(arguments) :], ranks, strict=True))
        return values[: len(arguments)]
