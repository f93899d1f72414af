"""Saves what a run may change, and puts it back."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch


class State:
    """Each thing is saved once, before its first change."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        self._stack = stack
        self._saved: dict[object, object] = {}
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        devices = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
        stack.enter_context(torch.random.fork_rng(devices=devices))

    def _is_new(self, key: object, owner: object) -> bool:
        """Keeps `owner` alive, so that nothing else gets its key."""
        is_new = key not in self._saved
        self._saved.setdefault(key, owner)
        return is_new

    def save_generator(self, generator: torch.Generator) -> None:
        if self._is_new(generator._cdata, generator):
            self._stack.callback(generator.set_state, generator.get_state())

    def save_tensor(self, tensor: torch.Tensor) -> None:
        """Saves all of its memory, before an op writes there."""
        if id(tensor) in self._saved and self._saved[id(tensor)] is None:
            return
        self._save_metadata(tensor)
        if tensor.is_meta or tensor.layout != torch.strided:
            return
        storage = tensor.untyped_storage()
        if self._is_new(("storage", storage._cdata), storage):
            self._stack.callback(_restore_storage, storage, storage.clone())

    def _save_metadata(self, tensor: torch.Tensor) -> None:
        if self._is_new(id(tensor), tensor):
            grad = tensor.grad if tensor.is_leaf else None
            self._stack.callback(_restore_tensor, tensor, tensor.data, grad)

    def save_argument(self, tensor: torch.Tensor) -> None:
        with _unrecorded():
            self._save_metadata(tensor)

    def save_module(self, module: torch.nn.Module) -> None:
        """Saves its attributes, which a run may rebind."""
        if not self._is_new(id(module), module):
            return
        tensors = [*module.parameters(recurse=False), *module.buffers(recurse=False)]
        if lazy := [x for x in tensors if torch.nn.parameter.is_lazy(x)]:
            # These have no values to go back to.
            self._saved.update(dict.fromkeys(map(id, lazy)))
            return
        attributes = vars(module)
        tables = [
            attributes.get(key) for key in ("_parameters", "_buffers", "_modules")
        ]
        for table in (attributes, *tables):
            if isinstance(table, dict):
                self._stack.callback(_restore_table, table, dict(table))
        with _unrecorded():
            for tensor in tensors:
                self._save_metadata(tensor)


@contextlib.contextmanager
def _unrecorded() -> Iterator[None]:
    with torch._C._DisableTorchDispatch():
        yield


def _restore_storage(storage: Any, saved: Any) -> None:
    if storage.nbytes() != saved.nbytes():
        storage.resize_(saved.nbytes())
    storage.copy_(saved)


def _restore_tensor(tensor: torch.Tensor, data: torch.Tensor, grad: Any) -> None:
    if type(data) is torch.Tensor and data.layout == torch.strided:
        tensor.data = data
    if tensor.is_leaf and tensor.grad is not grad:
        tensor.grad = grad


def _restore_table(table: dict[str, Any], saved: dict[str, Any]) -> None:
    table.clear()
    table.update(saved)
