"""What is measured: each workload's arguments, work and target."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

DTYPES = {"f32": np.float32, "f64": np.float64, "bf16": ml_dtypes.bfloat16}


def allocate(size: int) -> Array:
    """Bytes with pages behind them, aligned to a cache line as the peers' own are."""
    memory = np.full(size + 64, 0, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size]


@dataclass(frozen=True)
class Layout:
    """A tensor's dims, in the order that the peers' programs take them."""

    dims: str
    #: Of its random values.
    deviation: float = 1.0
    #: Their order in memory, if that is another.
    order: str = ""

    @property
    def names(self) -> list[str]:
        """In the order of memory."""
        return (self.order or self.dims).split()

    @property
    def from_memory(self) -> list[int]:
        return [self.names.index(dim) for dim in self.dims.split()]

    @property
    def to_memory(self) -> list[int]:
        return [self.dims.split().index(dim) for dim in self.names]


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    #: Its key in each library's `PROGRAMS`.
    program: str
    sizes: Mapping[str, int]
    arguments: Sequence[Layout]
    result: Layout
    #: The multiply-adds of its contractions, each as the dims that it runs over.
    contractions: Sequence[str] = ()
    #: The least of the fastest peer's time over ours, on one thread.
    target: float | None = None
    dtype: str = "f32"

    def get_shape(self, layout: Layout) -> list[int]:
        return [self.sizes[name] for name in layout.names]

    def count_bytes(self, *layouts: Layout) -> int:
        elements = sum(math.prod(self.get_shape(layout)) for layout in layouts)
        return elements * int(np.dtype(DTYPES[self.dtype]).itemsize)

    def count_multiply_adds(self) -> int:
        return sum(
            math.prod(self.get_shape(Layout(dims))) for dims in self.contractions
        )

    def make_inputs(self) -> list[Array]:
        values, inputs = np.random.default_rng(0), []
        for layout in self.arguments:
            array = allocate(self.count_bytes(layout)).view(DTYPES[self.dtype])
            array[:] = values.normal(0, layout.deviation, array.size)
            inputs.append(array.reshape(self.get_shape(layout)))
        return inputs

    def vary(self, suffix: str, title: str, **sizes: int) -> "Workload":
        """Another case of the same program, which has no target."""
        name, merged = f"{self.name}-{suffix}", {**self.sizes, **sizes}
        return replace(self, name=name, title=title, sizes=merged, target=None)

    def permute(self, suffix: str, title: str, *orders: str) -> "Workload":
        """The same, with each tensor that has the dims of an order stored in it."""
        found = {frozenset(order.split()): order for order in orders}
        *arguments, result = (
            replace(layout, order=found.get(frozenset(layout.names), ""))
            for layout in [*self.arguments, self.result]
        )
        return replace(self.vary(suffix, title), arguments=arguments, result=result)


def matmul(name: str, m: int, k: int, n: int, target: float | None = None) -> Workload:
    title, sizes = f"matmul {m}x{k}x{n}", {"M": m, "K": k, "N": n}
    factors = [Layout("M K"), Layout("K N")]
    return Workload(
        name, title, "matmul", sizes, factors, Layout("M N"), ["M K N"], target
    )


def on_matrix(
    name: str,
    title: str,
    shape: tuple[int, int],
    target: float | None = None,
    others: Sequence[str] = (),
    result: str = "row column",
    program: str = "",
) -> Workload:
    return Workload(
        name,
        f"{title} {shape[0]}x{shape[1]}",
        program or name,
        {"row": shape[0], "column": shape[1]},
        [Layout(dims) for dims in ["row column", *others]],
        Layout(result),
        target=target,
    )


def retype(workload: Workload, dtype: str) -> Workload:
    other = workload.vary(dtype, f"{workload.title}, {dtype}")
    return replace(other, dtype=dtype, target=0.9)


MATMUL = matmul("matmul", 1024, 1024, 1024, 1.0)
RAGGED = matmul("matmul-ragged", 257, 1023, 511, 1.0)
MATVEC = matmul("matvec", 1, 768, 3072, 0.95)
BATCHED = Workload(
    "batched",
    "96 matmuls 128x64x128",
    "matmul",
    {"batch": 96, "M": 128, "K": 64, "N": 128},
    [Layout("batch M K"), Layout("batch K N")],
    Layout("batch M N"),
    ["batch M K N"],
    1.15,
)
GELU = on_matrix("gelu", "bias + tanh GELU", (2048, 3072), 1.4, ["column"])
SOFTMAX = on_matrix("softmax", "softmax", (4096, 1024), 1.8)
LAYER_NORM = on_matrix("layer-norm", "layer norm", (4096, 768), 1.3, ["column"] * 2)
COLUMN_SUM = on_matrix("column-sum", "column sum", (4096, 4096), 1.3, result="column")
TRANSPOSE = on_matrix("transpose", "transpose", (4096, 4096), 1.8, result="column row")
ATTENTION = Workload(
    "attention",
    "attention, 12 heads, 512x64",
    "attention",
    {"head": 12, "seq": 512, "key": 512, "depth": 64},
    [Layout("head seq depth"), Layout("head key depth"), Layout("head key depth")],
    Layout("head seq depth"),
    ["head seq key depth"] * 2,
    1.15,
)
CDIST = Workload(
    "cdist",
    "cdist 2048x2048x64",
    "cdist",
    {"point": 2048, "other": 2048, "axis": 64},
    [Layout("point axis"), Layout("other axis")],
    Layout("point other"),
    ["point other axis"],
    1.3,
)
CONV = Workload(
    "conv",
    "conv 3x3, 64 to 64 channels, 56x56",
    "conv",
    {"batch": 1, "input": 64, "output": 64, "row": 56, "column": 56, "dy": 3, "dx": 3},
    [Layout("batch input row column"), Layout("output input dy dx", 0.04)],
    Layout("batch output row column"),
    ["batch input output row column dy dx"],
    1.0,
)
BLOCK = Workload(
    "block",
    "GPT-2-small block, 256 tokens",
    "block",
    {"seq": 256, "embed": 768, "part": 3, "head": 12, "depth": 64, "hidden": 3072},
    [
        Layout("seq embed"),
        # A weight and a bias for each layer.
        *(Layout("embed"), Layout("embed", 0.1)),
        *(Layout("embed part head depth", 0.03), Layout("part head depth", 0.1)),
        *(Layout("head depth embed", 0.03), Layout("embed", 0.1)),
        *(Layout("embed"), Layout("embed", 0.1)),
        *(Layout("embed hidden", 0.03), Layout("hidden", 0.1)),
        *(Layout("hidden embed", 0.02), Layout("embed", 0.1)),
    ],
    Layout("seq embed"),
    [
        "seq embed part head depth",
        # Causal attention needs half of each of its two contractions.
        "head seq seq depth",
        "seq head depth embed",
        *["seq embed hidden"] * 2,
    ],
    1.1,
)

GROUPS: dict[str, list[Workload]] = {
    "main": [
        *(MATMUL, RAGGED, MATVEC, BATCHED, GELU, SOFTMAX, LAYER_NORM, COLUMN_SUM),
        *(TRANSPOSE, ATTENTION, CDIST, CONV, BLOCK),
    ],
    "types": [retype(x, dtype) for dtype in ("f64", "bf16") for x in (MATMUL, RAGGED)],
    "ragged": [
        BATCHED.vary("ragged", "50 matmuls 97x45x113", batch=50, M=97, K=45, N=113),
        GELU.vary("ragged", "bias + tanh GELU 2039x3001", row=2039, column=3001),
        SOFTMAX.vary("ragged", "softmax 30011x131", row=30011, column=131),
        LAYER_NORM.vary("ragged", "layer norm 3001x1003", row=3001, column=1003),
        COLUMN_SUM.vary("ragged", "column sum 16001x1003", row=16001, column=1003),
        TRANSPOSE.vary("ragged", "transpose 3001x5003", row=3001, column=5003),
        ATTENTION.vary(
            "ragged", "attention, 7 heads, 577x80", head=7, seq=577, key=577, depth=80
        ),
        CDIST.vary("ragged", "cdist 3001x1003x37", point=3001, other=1003, axis=37),
        CONV.vary(
            "ragged",
            "conv 3x3, 45 to 83 channels, 61x47",
            input=45,
            output=83,
            row=61,
            column=47,
        ),
        BLOCK.vary("ragged", "GPT-2-small block, 77 tokens", seq=77),
    ],
    "permuted": [
        MATMUL.permute("tn", "matmul 1024x1024x1024, left transposed", "K M"),
        MATMUL.permute("nt", "matmul 1024x1024x1024, right transposed", "N K"),
        MATVEC.permute("nt", "matmul 1x768x3072, right transposed", "N K"),
        BATCHED.permute(
            "inner", "96 matmuls 128x64x128, batch second", "M batch K", "N batch K"
        ),
        on_matrix("softmax-columns", "softmax of columns", (1024, 4096)),
        on_matrix("row-sum", "row sum", (4096, 4096), result="row"),
        ATTENTION.permute(
            "inner",
            "attention, 12 heads, 512x64, heads second",
            "seq head depth",
            "key head depth",
        ),
        CONV.permute(
            "last",
            "conv 3x3, 64 to 64, 56x56, channels last",
            "batch row column input",
            "batch row column output",
            "output dy dx input",
        ),
    ],
    "small": [
        on_matrix("small-add", "add", (4, 4), others=["row column"], program="add"),
        on_matrix("small-softmax", "softmax", (32, 128), program="softmax"),
        matmul("small-matmul", 48, 48, 48),
    ],
}
