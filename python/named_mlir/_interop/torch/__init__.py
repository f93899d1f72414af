"""Lets PyTorch call a compiled function. Only a use of it imports PyTorch."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any


def to_torch(
    function: Callable[..., Any], names: Sequence[Any] | None = None
) -> Callable[..., Any]:
    """`function`, compiled, for
    [PyTorch's tensors and autograd](docs/python/transformations.md#pytorch).

    `names` has an entry for each of the first parameters: None, the names of a tensor,
    or for a container a list or dict of entries.
    """
    from .function import TorchFunction

    return TorchFunction(function, names)


def torch_backend(
    module: Any,
    example_inputs: Sequence[Any],
    *,
    options: Mapping[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    """The [back end of `torch.compile`](docs/python/torch-compile.md), which PyTorch
    also knows as `"named"`.

    With `options={"fallback": False}`, an op that would run in PyTorch is an error.
    Inductor's `mode` changes nothing.
    """
    from .backend.aot import compile_module

    return compile_module(module, example_inputs, options or {})
