"""Passes PyTorch's tensors to a library. A pack for the CPU runs the same lines."""

import contextlib
from collections.abc import Sequence
from typing import Any

import torch

import library
from cases import Array, Case
from checks import call_with_numpy, count_repeats

DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i8": torch.int8,
    "i32": torch.int32,
    "i64": torch.int64,
}
ELEMENTS = {dtype: element for element, dtype in DTYPES.items()}


def get_device(function: library.Function) -> str:
    target: bytes = function.description.target
    return target.decode()


def describe(tensor: Any) -> library.Tensor:
    place = (library.CUDA, tensor.device.index) if tensor.is_cuda else (library.CPU, 0)
    element = ELEMENTS[tensor.dtype]
    return library.make_tensor(
        tensor.data_ptr(), element, tensor.shape, tensor.stride(), place
    )


def get_stream(device: str) -> int:
    return int(torch.cuda.current_stream().cuda_stream) if device == "cuda" else 0


def call(function: library.Function, tensors: Sequence[Any]) -> list[Any]:
    device = get_device(function)
    results = function(*map(describe, tensors), stream=get_stream(device))
    outputs = [torch.from_dlpack(result.__dlpack__()) for result in results]
    if any(output.device.type != device for output in outputs):
        raise AssertionError(f"a result is not on the device '{device}'")
    return outputs


def download(tensor: Any) -> Array:
    wide = torch.float64 if tensor.is_floating_point() else torch.int64
    array: Array = tensor.cpu().to(wide).numpy()
    return array


def misalign(tensor: Any) -> Any:
    """A copy that starts one element into its allocation."""
    return tensor.new_empty(tensor.numel() + 1)[1:].view(tensor.shape).copy_(tensor)


def call_late(function: library.Function, tensors: Sequence[Any]) -> list[Array]:
    """Fills the arguments on a busy stream, so that work on any other reads zeros."""
    device = get_device(function)
    late = [torch.zeros_like(tensor) for tensor in tensors]
    ballast = torch.zeros(1 << (27 if device == "cuda" else 10), device=device)
    context: Any = contextlib.nullcontext()
    if device == "cuda":
        torch.cuda.synchronize()
        context = torch.cuda.stream(torch.cuda.Stream())
    with context:
        # Loading kernels and allocating could each wait for the device.
        list(map(download, call(function, late)))
        for _ in range(50):
            ballast.add_(1)
        for to, tensor in zip(late, tensors, strict=True):
            to.copy_(tensor)
        return list(map(download, call(function, late)))


def call_repeated(
    function: library.Function, case: Case, tensors: Sequence[Any]
) -> list[Array]:
    """Gives the least and the greatest over the repeats of each result that has N."""
    repeats = count_repeats(case)
    arguments = [
        tensor.repeat(*(repeats if dim == "N" else 1 for dim in type.dims))
        for tensor, type in zip(tensors, case.program.arguments, strict=True)
    ]
    arrays = []
    for got, type in zip(call(function, arguments), case.program.results, strict=True):
        if "N" in type.dims:
            axis = type.dims.index("N")
            split = got.unflatten(axis, (repeats, -1))
            got = torch.stack([split.amin(axis), split.amax(axis)])
        arrays.append(download(got))
    return arrays


def call_with_torch(
    function: library.Function, case: Case, inputs: Sequence[Array]
) -> list[Array]:
    if case.delivery == "host":
        return call_with_numpy(function, case, inputs)
    tensors = [
        torch.from_numpy(array).to(DTYPES[type.element]).to(get_device(function))
        for array, type in zip(inputs, case.program.arguments, strict=True)
    ]
    if case.delivery == "stream":
        return call_late(function, tensors)
    if case.delivery == "repeated":
        return call_repeated(function, case, tensors)
    if case.delivery == "unaligned":
        tensors = list(map(misalign, tensors))
    return list(map(download, call(function, tensors)))
