"""The workloads as a user of this project writes them."""

from collections.abc import Callable, Sequence
from functools import partial

import named_mlir as nm
import named_mlir.nn.functional as F
from named_mlir import Tensor

from timing import Contestant

from .workloads import DTYPES, Array, Workload


def conv(x: Tensor, kernel: Tensor) -> Tensor:
    kernel = kernel.align_to("output", "input", "dy", "dx")
    space = ["row", "column"]
    return F.conv2d(x, kernel, padding=1, dims=space, channel={"input": "input"})


def attention(q: Tensor, k: Tensor, v: Tensor, causal: bool = False) -> Tensor:
    q, k, v = (x.align_to("head", ..., "depth") for x in (q, k, v))
    return F.scaled_dot_product_attention(q, k, v, is_causal=causal)


def block(x: Tensor, *weights: Tensor) -> Tensor:
    gain1, shift1, qkv, qkv_bias, out, out_bias = weights[:6]
    gain2, shift2, up, up_bias, down, down_bias = weights[6:]
    y = F.layer_norm(x, ["embed"], gain1, shift1)
    q, k, v = (y.contract(qkv, over="embed") + qkv_bias).unbind("part")
    y = attention(q, k.rename(seq="key"), v.rename(seq="key"), causal=True)
    x = x + (y.contract(out, over=["head", "depth"]) + out_bias)
    y = F.layer_norm(x, ["embed"], gain2, shift2)
    y = F.gelu(y.contract(up, over="embed") + up_bias, approximate="tanh")
    return x + (y.contract(down, over="hidden") + down_bias)


PROGRAMS: dict[str, Callable[..., Tensor]] = {
    "add": lambda a, b: a + b,
    "matmul": lambda a, b: a.contract(b, over="K"),
    "gelu": lambda x, bias: F.gelu(x + bias, approximate="tanh"),
    "softmax": lambda x: x.softmax("column"),
    "softmax-columns": lambda x: x.softmax("row"),
    "layer-norm": lambda x, gain, shift: F.layer_norm(x, ["column"], gain, shift),
    "column-sum": lambda x: x.sum("row"),
    "row-sum": lambda x: x.sum("column"),
    "transpose": lambda x: x.align_to("column", "row").contiguous(),
    "attention": attention,
    "cdist": nm.cdist,
    "conv": conv,
    "block": block,
}

# These sizes are part of the program: a kernel's taps, and what `unbind` takes apart.
ALWAYS_STATIC = {"dy", "dx", "part"}


def to_tensors(workload: Workload, inputs: Sequence[Array]) -> list[Tensor]:
    return [
        nm.tensor(array, names=layout.names)
        if workload.dtype == "bf16"  # NumPy does not share these through DLPack.
        else nm.from_dlpack(array, names=layout.names)
        for array, layout in zip(inputs, workload.arguments, strict=True)
    ]


def to_array(x: Tensor) -> Array:
    if x.dtype == nm.bfloat16:
        return x.float().numpy().astype(DTYPES["bf16"])
    return x.numpy()


def enter(
    workload: Workload, inputs: Sequence[Array], threads: int, dynamic: bool = False
) -> Contestant:
    names = sorted(workload.sizes.keys() - ALWAYS_STATIC) if dynamic else []
    function = nm.jit(PROGRAMS[workload.program], dynamic=names)
    return Contestant(
        call=partial(function, *to_tensors(workload, inputs)),
        read=lambda y: to_array(y.align_to(*workload.result.dims.split())),
        prepare=partial(nm.set_num_threads, threads),
    )
