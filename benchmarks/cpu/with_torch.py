"""The workloads in PyTorch, eager and under `torch.compile`."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from timing import Contestant

from .workloads import DTYPES, Array, Workload


def attention(q: Any, k: Any, v: Any, causal: bool = False) -> Any:
    # Only four dims take the fused kernel.
    q, k, v = q[None], k[None], v[None]
    return F.scaled_dot_product_attention(q, k, v, is_causal=causal)[0]


def cdist_as_matmul(a: Any, b: Any) -> Any:
    squares = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * (a @ b.T)
    return squares.clamp_min_(0).sqrt_()


def conv_channels_last(x: Any, kernel: Any) -> Any:
    return F.conv2d(x.contiguous(memory_format=torch.channels_last), kernel, padding=1)


def block(x: Any, *weights: Any) -> Any:
    gain1, shift1, qkv, qkv_bias, out, out_bias = weights[:6]
    gain2, shift2, up, up_bias, down, down_bias = weights[6:]
    y = F.layer_norm(x, gain1.shape, gain1, shift1)
    y = torch.addmm(qkv_bias.flatten(), y, qkv.flatten(1))
    q, k, v = y.unflatten(1, qkv_bias.shape).permute(1, 2, 0, 3)
    y = attention(q, k, v, causal=True).transpose(0, 1).flatten(1)
    x = torch.addmm(out_bias, y, out.flatten(0, 1)).add_(x)
    y = torch.addmm(up_bias, F.layer_norm(x, gain2.shape, gain2, shift2), up)
    return torch.addmm(down_bias, F.gelu(y, approximate="tanh"), down).add_(x)


PROGRAMS: dict[str, list[Callable[..., Any]]] = {
    "add": [torch.add],
    "matmul": [torch.matmul],
    "gelu": [lambda x, bias: F.gelu(x + bias, approximate="tanh")],
    "softmax": [lambda x: x.softmax(1)],
    "softmax-columns": [lambda x: x.softmax(0)],
    "layer-norm": [lambda x, gain, shift: F.layer_norm(x, gain.shape, gain, shift)],
    "column-sum": [lambda x: x.sum(0), lambda x: x.new_ones(len(x)) @ x],
    "row-sum": [lambda x: x.sum(1), lambda x: x @ x.new_ones(x.shape[1])],
    "transpose": [lambda x: x.T.contiguous()],
    "attention": [attention],
    "cdist": [torch.cdist, cdist_as_matmul],
    "conv": [lambda x, kernel: F.conv2d(x, kernel, padding=1), conv_channels_last],
    "block": [block],
}


def to_tensor(array: Array) -> Any:
    if array.dtype == DTYPES["bf16"]:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def to_array(tensor: Any) -> Array:
    if tensor.dtype == torch.bfloat16:
        return np.asarray(tensor.float().numpy(), DTYPES["bf16"])
    return np.asarray(tensor)


class Eager:
    def __init__(self, threads: int) -> None:
        torch.set_num_threads(threads)
        torch.set_grad_enabled(False)
        self.version = f"{torch.__version__}, {torch.backends.cpu.get_cpu_capability()}"

    def list_programs(self, workload: Workload) -> list[Callable[..., Any]]:
        return PROGRAMS[workload.program]

    def enter(self, workload: Workload, inputs: Sequence[Array]) -> list[Contestant]:
        views = [
            to_tensor(array).permute(layout.from_memory)
            for array, layout in zip(inputs, workload.arguments, strict=True)
        ]
        programs = self.list_programs(workload)
        return [Contestant(partial(program, *views), to_array) for program in programs]


class Inductor(Eager):
    def __init__(self, threads: int) -> None:
        from torch._inductor import config, cpu_vec_isa

        super().__init__(threads)
        # conda-forge's build links its vector code without SLEEF. Its trial of that
        # code then fails, and it emits scalar loops without a word.
        if (sleef := Path(sys.prefix, "lib", "libsleef.so")).exists():
            ctypes.CDLL(str(sleef), ctypes.RTLD_GLOBAL)
            config.cpp.vec_isa_ok = True
        if not (vectors := cpu_vec_isa.pick_vec_isa()):
            raise RuntimeError("torch.compile would emit scalar code")
        self.version = f"{torch.__version__}, {vectors.bit_width()}-bit vectors"

    def list_programs(self, workload: Workload) -> list[Callable[..., Any]]:
        # Calls would otherwise pass the guards of earlier workloads first.
        torch.compiler.reset()
        return [
            torch.compile(program, dynamic=False, fullgraph=True)
            for program in PROGRAMS[workload.program]
        ]
