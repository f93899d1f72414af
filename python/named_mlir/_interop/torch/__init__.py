"""Lets PyTorch call a compiled function. Only a use of it imports PyTorch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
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
