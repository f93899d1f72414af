"""Has AOTAutograd turn Dynamo's graph into forward and backward graphs of ATen ops."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch._dynamo.backends.common import aot_autograd

from ...._core.errors import Error
from .decompositions import get_decompositions
from .partition import partition
from .split import compile_graph


def compile_module(
    module: torch.fx.GraphModule, inputs: Sequence[Any], options: Mapping[str, Any]
) -> Callable[..., Any]:
    if unknown := sorted(options.keys() - {"fallback"}):
        raise Error(f"unknown option {unknown[0]!r}; the only one is 'fallback'")
    fallback = options.get("fallback", True)
    if not isinstance(fallback, bool):
        raise Error(f"the option 'fallback' is True or False, not {fallback!r}")

    def compile_one(
        graph: torch.fx.GraphModule, _: Any, is_inference: bool = False
    ) -> Callable[..., Any]:
        return compile_graph(graph, fallback=fallback, is_inference=is_inference)

    compiled: Callable[..., Any] = aot_autograd(
        fw_compiler=compile_one,
        inference_compiler=functools.partial(compile_one, is_inference=True),
        partition_fn=partition,
        decompositions=get_decompositions(),
        keep_inference_input_mutations=True,
    )(module, inputs)
    return compiled
