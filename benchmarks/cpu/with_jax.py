"""The workloads under `jax.jit`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from timing import Contestant

from .workloads import Array, Workload


def gelu(x: Any, bias: Any) -> Any:
    return jax.nn.gelu(x + bias, approximate=True)


def layer_norm(x: Any, gain: Any, shift: Any) -> Any:
    x = x - x.mean(-1, keepdims=True)
    return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5) * gain + shift


def attention(q: Any, k: Any, v: Any, causal: bool = False) -> Any:
    scores = (q * q.shape[-1] ** -0.5) @ k.mT
    if causal:
        scores = jnp.where(
            jnp.tril(jnp.ones(scores.shape[-2:], bool)), scores, -jnp.inf
        )
    return jax.nn.softmax(scores) @ v


def attention_by_head(*qkv: Any) -> Any:
    return jax.lax.map(lambda head: attention(*head), qkv)


def cdist(a: Any, b: Any) -> Any:
    squares = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * (a @ b.T)
    return jnp.sqrt(jnp.maximum(squares, 0))


def block(x: Any, *weights: Any) -> Any:
    gain1, shift1, qkv, qkv_bias, out, out_bias = weights[:6]
    gain2, shift2, up, up_bias, down, down_bias = weights[6:]
    y = jnp.tensordot(layer_norm(x, gain1, shift1), qkv, 1) + qkv_bias
    q, k, v = y.transpose(1, 2, 0, 3)
    x += jnp.tensordot(attention(q, k, v, causal=True).swapaxes(0, 1), out) + out_bias
    return x + gelu(layer_norm(x, gain2, shift2) @ up, up_bias) @ down + down_bias


PROGRAMS: dict[str, list[Callable[..., Any]]] = {
    "add": [jnp.add],
    "matmul": [jnp.matmul],
    "gelu": [gelu],
    "softmax": [jax.nn.softmax],
    "softmax-columns": [partial(jax.nn.softmax, axis=0)],
    "layer-norm": [layer_norm],
    "column-sum": [lambda x: x.sum(0), lambda x: jnp.ones(len(x), x.dtype) @ x],
    "row-sum": [lambda x: x.sum(1), lambda x: x @ jnp.ones(x.shape[1], x.dtype)],
    "transpose": [jnp.transpose],
    "attention": [attention, attention_by_head],
    "cdist": [cdist],
    "conv": [lambda x, kernel: jax.lax.conv(x, kernel, (1, 1), "SAME")],
    "block": [block],
}


def compile_program(program: Callable[..., Any], workload: Workload) -> Any:
    """XLA has no views, so it gets the transposes to fold away."""

    def in_memory_order(*arrays: Any) -> Any:
        pairs = zip(arrays, workload.arguments, strict=True)
        result = program(*[x.transpose(layout.from_memory) for x, layout in pairs])
        return result.transpose(workload.result.to_memory)

    return jax.jit(in_memory_order)


def call(function: Any, *arrays: Any) -> Any:
    return function(*arrays).block_until_ready()


class XLA:
    def __init__(self, threads: int) -> None:
        jax.config.update("jax_platforms", "cpu")
        jax.config.update("jax_enable_x64", True)
        # Handing each call to another thread would only cost it time.
        jax.config.update("jax_cpu_enable_async_dispatch", False)
        self.version = f"JAX {jax.__version__}"

    def enter(self, workload: Workload, inputs: Sequence[Array]) -> list[Contestant]:
        arrays = [jax.device_put(array, may_alias=True) for array in inputs]
        return [
            Contestant(
                partial(call, compile_program(program, workload), *arrays),
                lambda y: np.asarray(y).transpose(workload.result.from_memory),
            )
            for program in PROGRAMS[workload.program]
        ]
