"""Saves what a run may change, and puts it back."""

from __future__ import annotations

import contextlib
import random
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

    def save_memory(self, tensor: torch.Tensor) -> None:
        """Saves all of its storage, before an op writes there."""
        if tensor.is_meta or tensor.layout != torch.strided:
            return
        storage = tensor.untyped_storage()
        if self._is_new(("storage", storage._cdata), storage):
            self._stack.callback(_restore_storage, storage, storage.clone())

    def _save_tables(self, *tables: Any) -> None:
        for table in tables:
            if isinstance(table, dict):
                self._stack.callback(_restore_table, table, dict(table))

    def save(self, value: Any) -> None:
        """Saves what a run may rebind in a tensor, an optimiser or one module.

        This must come before the run, which may swap a module's tensors for a while.
        """
        if not self._is_new(id(value), value):
            return
        if isinstance(value, torch.optim.Optimizer):
            self._save_tables(value.state, *value.state.values(), *value.param_groups)
            for group in value.param_groups:
                for parameter in group["params"]:
                    self.save(parameter)
        elif isinstance(value, torch.nn.Module):
            # A lazy module drops its hooks and changes its class as it initialises.
            hooks = [x for key, x in vars(value).items() if "_hooks" in key]
            tables = value._parameters, value._buffers
            self._save_tables(vars(value), value._modules, *tables, *hooks)
            self._stack.callback(_restore_class, value, type(value))
            for tensor in [x for table in tables for x in table.values()]:
                self.save(tensor)
        elif isinstance(value, torch.Tensor):
            grad = value.grad if value.is_leaf else None
            saved = value.data, grad, value.requires_grad
            self._stack.callback(_restore_class, value, type(value))
            self._stack.callback(_restore_tensor, value, *saved)


def _restore_class(value: object, kind: type) -> None:
    if type(value) is not kind:
        value.__class__ = kind


def _restore_storage(storage: Any, saved: Any) -> None:
    if storage.nbytes() != saved.nbytes():
        storage.resize_(saved.nbytes())
    storage.copy_(saved)


def _restore_tensor(
    tensor: torch.Tensor, data: torch.Tensor, grad: Any, requires_grad: bool
) -> None:
    if type(data) is torch.Tensor and data.layout == torch.strided:
        tensor.data = data
    if tensor.is_leaf and tensor.requires_grad != requires_grad:
        tensor.requires_grad_(requires_grad)
    if tensor.is_leaf and tensor.grad is not grad:
        tensor.grad = grad


def _restore_table(table: dict[str, Any], saved: dict[str, Any]) -> None:
    table.clear()
    table.update(saved)
