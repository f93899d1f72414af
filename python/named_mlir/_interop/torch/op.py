"""The PyTorch op that runs a program, and its rules for autograd and `vmap`."""

from __future__ import annotations

import functools
import inspect
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._C._functorch import is_legacy_batchedtensor
from torch.fx.experimental.proxy_tensor import get_proxy_mode

from ..._core.errors import Error
from ..._core.tensor import Tensor
from ..._native import Array
from .program import FlatProgram

Tensors = Sequence[torch.Tensor]

_NUMBERS = {bool: torch.bool, int: torch.int64, float: torch.float64}
_programs: weakref.WeakValueDictionary[str, FlatProgram] = weakref.WeakValueDictionary()
#: A graph holds only a key, so the programs in graphs live as long as the process.
_in_graphs: set[FlatProgram] = set()


def is_traced() -> bool:
    return get_proxy_mode() is not None


def runs_eagerly(function: Callable[..., Any]) -> Callable[..., Any]:
    """Disables `torch.compile` in `function`, since its graph would skip our guards.

    PyTorch's wrapper is used only while compiling: errors would point at its line.
    """

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_dynamo_compiling():
            return torch.compiler.disable(function)(*args, **kwargs)
        return function(*args, **kwargs)

    return wrapper


def _find_program(key: str) -> FlatProgram:
    if program := _programs.get(key):
        return program
    raise Error(
        "a graph that calls a function from named_mlir.to_torch runs only in the "
        "process that traced it"
    )


def _run(key: str, arguments: Tensors) -> Tensors:
    program = _find_program(key)
    count = len(program.inputs)
    # A capsule is quicker, but would not order a GPU's streams.
    arrays = [
        Array.from_dlpack(torch.to_dlpack(x) if x.is_cpu else x.detach())
        for x in arguments[:count]
    ]
    return [
        torch.from_dlpack(result._data)
        if isinstance(result, Tensor)
        else torch.tensor(result, dtype=_NUMBERS[type(result)], device="cpu")
        for result in program.run(arrays, [int(x) for x in arguments[count:]])
    ]


def _run_fake(key: str, arguments: Tensors) -> Tensors:
    new_size = torch.library.get_ctx().new_dynamic_size
    return [
        torch.empty(
            [new_size() if size is None else size for size in type.shape],
            dtype=getattr(torch, type.dtype._name),
            device=type.device,
        )
        if type
        else torch.empty((), dtype=torch.float64, device="cpu")
        for type in _find_program(key).results
    ]


def _apply_batched(
    program: FlatProgram, arguments: Tensors, dims: Sequence[int | None], size: int
) -> Tensors:
    """`dims` has the batch dim of each argument. That of each result is the first."""
    pairs = list(zip(arguments, dims, strict=True))
    if program.can_batch:
        batched = program.get_batched(tuple([d is not None for d in dims]), int(size))
        return apply(batched, *[x if d is None else x.movedim(d, 0) for x, d in pairs])
    examples = [
        apply(program, *[x if d is None else x.select(d, index) for x, d in pairs])
        for index in range(size)
    ]
    return tuple(map(torch.stack, zip(*examples, strict=True)))


def _apply_vectorized(program: FlatProgram, *arguments: torch.Tensor) -> Tensors:
    """Handles `is_grads_batched`, whose legacy `vmap` ignores a Function's rule."""
    level = 1
    dims = [0 if is_legacy_batchedtensor(x) else None for x in arguments]
    plain = [
        x if dim is None else torch._remove_batch_dim(x, level, 0, dim)
        for x, dim in zip(arguments, dims, strict=True)
    ]
    results = _apply_batched(program, plain, dims, len(plain[dims.index(0)]))
    return [torch._add_batch_dim(result, 0, level) for result in results]


class NamedFunction(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(program: FlatProgram, *arguments: torch.Tensor) -> Tensors:
        _programs[program.key] = program
        if is_traced():
            _in_graphs.add(program)
        with torch._C._AutoDispatchBelowAutograd():
            return tuple(_call(program.key, arguments))

    @staticmethod
    def setup_context(context: Any, inputs: Sequence[Any], output: Tensors) -> None:
        context.program = inputs[0]
        context.save_for_backward(*inputs[1:])
        context.set_materialize_grads(False)

    @staticmethod
    @runs_eagerly
    def backward(context: Any, *gradients: torch.Tensor | None) -> tuple[Any, ...]:
        saved, count = context.saved_tensors, len(context.program.inputs)
        given = [gradient for gradient in gradients if gradient is not None]
        program = context.program.get_backward(
            context.needs_input_grad[1 : count + 1],
            tuple([gradient is not None for gradient in gradients]),
        )
        run = _apply_vectorized if any(map(is_legacy_batchedtensor, given)) else apply
        results = run(program, *saved[:count], *given, *saved[count:])
        return None, *program.nest(results), *[None] * (len(saved) - count)

    @staticmethod
    def vmap(
        info: Any, dims: Sequence[int | None], program: FlatProgram, *arguments: Any
    ) -> tuple[Tensors, int]:
        return _apply_batched(program, arguments, dims[1:], info.batch_size), 0

    @staticmethod
    def jvp(context: Any, *tangents: torch.Tensor | None) -> None:
        raise Error(
            "a function from named_mlir.to_torch has no forward-mode derivative; use "
            "vjp or jacrev, and jacrev(jacrev(f)) for a Hessian"
        )


# Cached, since `apply` asks for the signature at each call.
NamedFunction.forward.__signature__ = inspect.signature(NamedFunction.forward)  # type: ignore[attr-defined]


def apply(program: FlatProgram, *arguments: torch.Tensor) -> Tensors:
    """Runs `program` under whichever of PyTorch's transformations are active."""
    results: Tensors = NamedFunction.apply(program, *arguments)
    return results


def _apply_by_key(key: str, arguments: Tensors) -> Tensors:
    return list(apply(_find_program(key), *arguments))


_library = torch.library.Library("named_mlir", "DEF")
_library.define("call(str program, Tensor[] arguments) -> Tensor[]")
_library.impl("call", _run, "CompositeExplicitAutograd")
torch.library.register_fake("named_mlir::call", _run_fake, lib=_library)
# A graph holds the bare op. With `register_autograd`, `jvp` would give zeros there.
_library.impl("call", _apply_by_key, "Autograd")
_library.impl("call", _apply_by_key, "FuncTorchDynamicLayerFrontMode")
_call = torch.ops.named_mlir.call.default
