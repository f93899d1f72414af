"""The workloads in NumPy, in place where that is faster.

Each first spelling, run in float64, is also the reference for every library.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from timing import Contestant

from .workloads import Array, Workload


def gelu(x: Array, bias: Array) -> Array:
    """0.5 s (1 + tanh(c (s + 0.044715 s^3))), without the slow `**`."""
    c = math.sqrt(2 / math.pi)
    s = x + bias
    y: Array = s * s
    y *= c * 0.044715
    y += c
    y *= s
    np.tanh(y, out=y)
    y += 1
    y *= s
    y *= 0.5
    return y


def softmax(x: Array, axis: int = -1) -> Array:
    powers: Array = x - x.max(axis, keepdims=True)
    np.exp(powers, out=powers)
    powers /= powers.sum(axis, keepdims=True)
    return powers


def square_rows(x: Array) -> Array:
    return np.asarray(np.vecdot(x, x))


def layer_norm(x: Array, gain: Array, shift: Array) -> Array:
    y: Array = x - x.mean(-1, keepdims=True)
    y *= (square_rows(y)[:, None] / x.shape[-1] + 1e-5) ** -0.5
    y *= gain
    y += shift
    return y


def attention(q: Array, k: Array, v: Array, causal: bool = False) -> Array:
    """A head at a time, so that its scores stay in the cache."""
    y = np.empty(q.shape, q.dtype)
    shape = q.shape[1], k.shape[1]
    mask = np.triu(np.full(shape, -np.inf, q.dtype), 1) if causal else None
    for head in range(len(q)):
        scores = (q[head] * q.shape[-1] ** -0.5) @ k[head].T
        if mask is not None:
            scores += mask
        scores -= scores.max(-1, keepdims=True)
        np.exp(scores, out=scores)
        np.divide(scores @ v[head], scores.sum(-1, keepdims=True), out=y[head])
    return y


def cdist(a: Array, b: Array) -> Array:
    """Two more columns make the matmul add the squared norms."""
    left = np.column_stack([-2 * a, square_rows(a), np.ones(len(a), a.dtype)])
    right = np.column_stack([b, np.ones(len(b), b.dtype), square_rows(b)])
    y: Array = left @ right.T
    np.maximum(y, 0, out=y)
    np.sqrt(y, out=y)
    return y


def conv(x: Array, kernel: Array) -> Array:
    padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, x.shape[2:], (2, 3))
    columns = windows.reshape(len(x), kernel[0].size, -1)
    y: Array = kernel.reshape(len(kernel), -1) @ columns
    return y.reshape(len(x), -1, *x.shape[2:])


def block(x: Array, *weights: Array) -> Array:
    gain1, shift1, qkv, qkv_bias, out, out_bias = weights[:6]
    gain2, shift2, up, up_bias, down, down_bias = weights[6:]
    tokens, width = x.shape
    y: Array = layer_norm(x, gain1, shift1) @ qkv.reshape(width, -1)
    y += qkv_bias.ravel()
    q, k, v = y.reshape(tokens, *qkv_bias.shape).transpose(1, 2, 0, 3)
    y = attention(q, k, v, causal=True).swapaxes(0, 1).reshape(tokens, -1)
    x = x + y @ out.reshape(-1, width)
    x += out_bias
    x += gelu(layer_norm(x, gain2, shift2) @ up, up_bias) @ down
    x += down_bias
    return np.asarray(x)


PROGRAMS: dict[str, list[Callable[..., Array]]] = {
    "add": [np.add],
    "matmul": [np.matmul],
    "gelu": [gelu],
    "softmax": [softmax],
    "softmax-columns": [partial(softmax, axis=0)],
    "layer-norm": [layer_norm],
    "column-sum": [lambda x: x.sum(0), lambda x: np.ones(len(x), x.dtype) @ x],
    "row-sum": [lambda x: x.sum(1), lambda x: x @ np.ones(x.shape[1], x.dtype)],
    "transpose": [lambda x: x.T.copy()],
    "attention": [attention],
    "cdist": [cdist],
    "conv": [conv],
    "block": [block],
}


def to_views(workload: Workload, inputs: Sequence[Array]) -> list[Array]:
    pairs = zip(inputs, workload.arguments, strict=True)
    return [array.transpose(layout.from_memory) for array, layout in pairs]


def compute_exactly(workload: Workload, inputs: Sequence[Array]) -> Array:
    views = to_views(workload, inputs)
    return PROGRAMS[workload.program][0](*[x.astype(np.float64) for x in views])


def widen(program: Callable[..., Array], *inputs: Array) -> Array:
    """BLAS has no bf16, and NumPy's own loops are far slower than converting."""
    y: Array = program(*[x.astype(np.float32) for x in inputs]).astype(inputs[0].dtype)
    return y


class NumPy:
    def __init__(self, threads: int) -> None:
        blas = np.show_config("dicts")["Build Dependencies"]["blas"]
        if "openblas" not in blas["name"]:
            raise RuntimeError(
                f"NumPy runs on '{blas['name']}', not on OpenBLAS; install PyPI's wheel"
            )
        self.version = f"{np.__version__}, OpenBLAS {blas['version']}"

    def enter(self, workload: Workload, inputs: Sequence[Array]) -> list[Contestant]:
        programs, views = PROGRAMS[workload.program], to_views(workload, inputs)
        if workload.dtype == "bf16":
            programs = [partial(widen, program) for program in programs]
        return [Contestant(partial(program, *views)) for program in programs]
