"""What the GPU pack checks and times: programs, their sizes, and NumPy's answers."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from notation import Program, Sizes

Array = NDArray[Any]

# The largest error allowed, over the largest value of the result. That of f32 is
# too small for a matmul that rounded its operands to TF32; those of the narrow types
# are four roundings.
TOLERANCES = {"f64": 1e-12, "f32": 2e-5, "tf32": 2e-3, "f16": 2e-3, "bf16": 1.6e-2}


@dataclass(frozen=True)
class Case:
    kind: str
    text: str
    # From arguments in float64 or int64 to the results.
    reference: Callable[..., Any]
    # The size of each dim, and those to try, with the smallest first.
    dims: str
    shapes: Sequence[Sequence[int]]
    # What `T` stands for. "tf32" is f32 with --tf32.
    element: str = "f32"
    # Of the random floats. Around 0, a long sum would be all cancellation.
    mean: float = 0.0
    deviation: float = 1.0
    # In place of that of the result's element type.
    tolerance: float = 0.0
    # The calls of this case must fail, and say this.
    error: str = ""
    # How the arguments reach the library. "repeated" repeats them along N until
    # the largest tensor has over 2^31 elements.
    delivery: Literal["plain", "host", "unaligned", "stream", "repeated"] = "plain"
    # For a workload: its peer in timing.py, and the least speed over that of a
    # copy and of PyTorch's that an H100 should give.
    peer: str = ""
    copy_target: float = 0.0
    torch_target: float = 0.0

    @property
    def name(self) -> str:
        return f"{'time-' if self.peer else ''}{self.kind}-{self.element}"

    @cached_property
    def program(self) -> Program:
        return Program(self.text, self.element.replace("tf32", "f32"))

    @property
    def flags(self) -> list[str]:
        """For named-compile, with the target cuda."""
        return ["--tf32"] if self.element == "tf32" else []

    def get_sizes(self, shape: Sequence[int]) -> Sizes:
        return dict(zip(self.dims, shape, strict=True))

    def list_libraries(self, small: bool) -> dict[str, Sizes]:
        """The name and the static sizes of each."""
        static = [self.shapes[0]] if small else [self.shapes[0], self.shapes[-1]]
        if self.error or self.delivery != "plain":
            static = []
        libraries: dict[str, Sizes] = {f"{self.name}-dynamic": {}}
        for shape in static:
            name = f"{self.name}-{'x'.join(map(str, shape))}"
            libraries[name] = self.get_sizes(shape)
        return libraries

    def list_sizes(self, small: bool) -> list[Sizes]:
        """For the dynamic library: the given sizes, and some at random."""
        shapes = list(self.shapes[:2] if small else self.shapes)
        if not self.error and self.delivery != "repeated":
            generator = random.Random(self.name)
            limit = 40 if small else {1: 100000, 2: 1500, 3: 300, 4: 60}[len(self.dims)]
            for _ in range(1 if small else 3):
                shapes.append([generator.randint(2, limit) for _ in self.dims])
        return [self.get_sizes(shape) for shape in shapes]


def gelu(x: Array) -> Any:
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


def softmax(x: Array, axis: int = -1) -> Any:
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def layer_norm(x: Array, scale: Array, bias: Array) -> Any:
    centred = x - x.mean(-1, keepdims=True)
    return centred / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * scale + bias


def multiply(a: Array, b: Array) -> Any:
    """Exact for our small integers too, which NumPy would multiply slowly."""
    return (a.astype("f8") @ b.astype("f8")).astype(a.dtype)


def vary(case: Case, *elements: str) -> list[Case]:
    return [replace(case, element=element) for element in elements]


ROWS = [
    (37, 131),
    (8, 64),
    (1, 1),
    (0, 5),
    (70001, 3),
    (3, 70001),
    (1, 3000017),
    (515, 1031),
    (129, 16388),
    (2048, 1024),
]
MATMUL_SHAPES = [
    (37, 29, 45),
    (32, 32, 40),
    (1, 1, 1),
    (5, 0, 7),
    (0, 3, 4),
    (257, 1023, 511),
    (264, 1000, 520),
    (7, 5003, 9),
    (20011, 17, 3),
    (2049, 77, 2051),
    (2048, 256, 2304),
]

ADD = Case(
    "add",
    "%x, %y: T[N,C] T[N,C]\n%z = add %x, %y -> T[N,C]\nreturn %z",
    np.add,
    "NC",
    ROWS,
)
BIAS_GELU = Case(
    "bias-gelu",
    """%x, %b: T[N,C] T[C]
    %s = add %x, %b -> T[N,C]
    %y = gelu %s tanh -> T[N,C]
    return %y""",
    lambda x, b: gelu(x + b),
    "NC",
    ROWS,
)
BROADCASTS = Case(
    "broadcasts",
    """%x, %r, %c, %k: T[B,N,C] T[N,1] T[B,1,C] T[]
    %a = mul %x, %r -> T[B,N,C]
    %m = gt %a, %c -> i1[B,N,C]
    %e = exp %c -> T[B,1,C]
    %y = where %m, %k, %e -> T[B,N,C]
    return %y, %m""",
    lambda x, r, c, k: (np.where(x * r > c, k, np.exp(c)), x * r > c),
    "BNC",
    [(3, 17, 33), (2, 4, 16), (1, 1, 1), (1001, 3, 5), (8, 128, 512)],
    "f64",
)
MATH = Case(
    "math",
    """%x: T[N]
    %s = sin %x -> T[N]
    %a = abs %x -> T[N]
    %p = pow %a, %s -> T[N]
    %q = sqrt %a -> T[N]
    %t = atan2 %s, %q -> T[N]
    return %p, %t""",
    lambda x: (abs(x) ** np.sin(x), np.arctan2(np.sin(x), np.sqrt(abs(x)))),
    "N",
    [(1003,), (256,), (1 << 20,)],
)
TRANSPOSE = Case(
    "transpose",
    "%x: T[N,C]\n%y = transpose %x [N, C] -> T[C,N]\nreturn %y",
    np.transpose,
    "NC",
    ROWS,
)
PERMUTE = Case(
    "permute-add",
    """%x, %y: T[B,N,C] T[C,B,N]
    %t = align_to %x [C, B, N] -> T[C,B,N]
    %z = add %t, %y -> T[C,B,N]
    return %z""",
    lambda x, y: x.transpose(2, 0, 1) + y,
    "BNC",
    BROADCASTS.shapes,
)
ROW_SUM = Case(
    "row-sum",
    "%x: T[N,C]\n%y = sum %x over [C] -> T[N]\nreturn %y",
    lambda x: x.sum(1),
    "NC",
    [*ROWS[:3], (5, 0), *ROWS[3:]],
    mean=0.25,
)
COLUMN_SUM = replace(
    ROW_SUM,
    kind="column-sum",
    text="%x: T[N,C]\n%y = sum %x over [N] -> T[C]\nreturn %y",
    reference=lambda x: x.sum(0),
)
FULL_SUM = replace(
    ROW_SUM,
    kind="full-sum",
    text="%x: T[N,C]\n%y = sum %x -> T[]\nreturn %y",
    reference=np.sum,
)
# Far from 0, so that a sum of squares in f32 would cancel.
VARIANCE = Case(
    "variance",
    """%x: T[N,C]
    %v = var %x over [C] -> T[N]
    %s = std %x over [N] -> T[C]
    return %v, %s""",
    lambda x: (x.var(1, ddof=1), x.std(0, ddof=1)),
    "NC",
    [shape for shape in ROWS if min(shape) > 1],
    mean=1000,
)
# Integers tie often, and the first of them must win.
ARGMAX = Case(
    "argmax",
    """%x: T[N,C]
    %r, %i = max %x over [C] -> T[N] i64[N]
    %c, %j = min %x over [N] -> T[C] i64[C]
    %f, %k = max %x -> T[] i64[]
    return %r, %i, %c, %j, %f, %k""",
    lambda x: (x.max(1), x.argmax(1), x.min(0), x.argmin(0), x.max(), x.argmax()),
    "NC",
    [shape for shape in ROWS if shape[0]],
)
SOFTMAX = Case(
    "softmax",
    "%x: T[N,C]\n%y = softmax %x over [C] -> T[N,C]\nreturn %y",
    softmax,
    "NC",
    ROWS,
)
COLUMN_SOFTMAX = replace(
    SOFTMAX,
    kind="column-softmax",
    text=SOFTMAX.text.replace("over [C]", "over [N]"),
    reference=lambda x: softmax(x, 0),
    shapes=ARGMAX.shapes,
)
LAYER_NORM = Case(
    "layer-norm",
    """%x, %scale, %bias: T[N,C] T[C] T[C]
    %w = cast %x -> f32[N,C]
    %m = mean %w over [C] keepdim -> f32[N,1]
    %d = sub %w, %m -> f32[N,C]
    %q = square %d -> f32[N,C]
    %v = mean %q over [C] keepdim -> f32[N,1]
    %e = full 1.0e-5 -> f32[]
    %p = add %v, %e -> f32[N,1]
    %r = rsqrt %p -> f32[N,1]
    %n = mul %d, %r -> f32[N,C]
    %h = cast %n -> T[N,C]
    %s = mul %h, %scale -> T[N,C]
    %y = add %s, %bias -> T[N,C]
    return %y""",
    layer_norm,
    "NC",
    ROWS,
)
CUMSUM = Case(
    "cumsum",
    """%x: T[N,C]
    %y = cumsum %x over [C] -> T[N,C]
    %t = transpose %x [N, C] -> T[C,N]
    %z = cumsum %t over [C] -> T[C,N]
    return %y, %z""",
    lambda x: (x.cumsum(1), x.T.cumsum(0)),
    "NC",
    ROWS,
)
ROW_SCAN = Case(
    "row-cumsum",
    "%x: T[N,C]\n%y = cumsum %x over [C] -> T[N,C]\nreturn %y",
    lambda x: x.cumsum(1),
    "NC",
    ROWS,
)
COLUMN_SCAN = replace(
    ROW_SCAN,
    kind="column-cumsum",
    text=ROW_SCAN.text.replace("over [C]", "over [N]"),
    reference=lambda x: x.cumsum(0),
)
LOG_SCAN = replace(
    ROW_SCAN,
    kind="logcumsumexp",
    text=ROW_SCAN.text.replace("cumsum", "logcumsumexp"),
    reference=lambda x: np.logaddexp.accumulate(x, 1),
)


def make_matmul(layout: str) -> Case:
    """`layout` has a "t" for each factor that is stored transposed, else an "n"."""
    lhs, rhs = (letter == "t" for letter in layout)
    return Case(
        f"matmul-{layout}",
        f"""%a, %b: T[{"K,M" if lhs else "M,K"}] T[{"N,K" if rhs else "K,N"}]
        %c = contract %a, %b over [K] -> T[M,N]
        return %c""",
        lambda a, b: multiply(a.T if lhs else a, b.T if rhs else b),
        "MKN",
        MATMUL_SHAPES,
    )


MATMUL = make_matmul("nn")
BATCHED = Case(
    "batched",
    "%a, %b: T[B,M,K] T[B,K,N]\n%c = matmul %a, %b -> T[B,M,N]\nreturn %c",
    multiply,
    "BMKN",
    [
        (3, 19, 13, 21),
        (2, 16, 16, 8),
        (70001, 2, 3, 2),
        (5, 131, 67, 259),
        (24, 256, 64, 256),
    ],
)
LINEAR = Case(
    "linear-gelu",
    """%a, %w, %b: T[M,K] T[N,K] T[N]
    %c = contract %a, %w over [K] -> T[M,N]
    %s = add %c, %b -> T[M,N]
    %y = gelu %s tanh -> T[M,N]
    return %y""",
    lambda a, w, b: gelu(a @ w.T + b),
    "MKN",
    MATMUL_SHAPES,
)
ADDMM = Case(
    "addmm",
    """%c, %a, %b: T[M,N] T[M,K] T[K,N]
    %y = addmm %c, %a, %b alpha 0.5 beta 4 -> T[M,N]
    return %y""",
    lambda c, a, b: 4 * c + 0.5 * (a @ b),
    "MKN",
    MATMUL_SHAPES,
)
MATVEC = Case(
    "matvec",
    """%a, %u, %v: T[N,C] T[N] T[C]
    %x = matmul %a, %v -> T[N]
    %y = matmul %u, %a -> T[C]
    %z = matmul %v, %v -> T[]
    return %x, %y, %z""",
    lambda a, u, v: (a @ v, u @ a, v @ v),
    "NC",
    ROWS,
    mean=0.25,
)
CDIST = Case(
    "cdist",
    "%a, %b: T[M,K] T[N,K]\n%d = cdist %a, %b -> T[M,N]\nreturn %d",
    lambda a, b: np.array([np.linalg.norm(b - row, axis=1) for row in a]),
    "MKN",
    [*MATMUL_SHAPES[:3], (257, 131, 511), (512, 64, 384)],
)
ATTENTION = Case(
    "attention",
    """%q, %k, %v: T[H,Q,D] T[H,S,D] T[H,S,D]
    %s = contract %q, %k over [D] -> T[H,Q,S]
    %p = softmax %s over [S] -> T[H,Q,S]
    %y = contract %p, %v over [S] -> T[H,Q,D]
    return %y""",
    lambda q, k, v: softmax(q @ k.swapaxes(1, 2)) @ v,
    "HQSD",
    [(2, 19, 23, 5), (1, 16, 16, 8), (3, 131, 259, 24), (12, 256, 256, 16)],
)
# Our integers are from -9 to 9, so that a square plus one is never 0.
DIVIDE = Case(
    "divide",
    """%x, %y: T[N] T[N]
    %s = square %y -> T[N]
    %one = ones -> T[]
    %d = add %s, %one -> T[N]
    %q = floor_divide %x, %d -> T[N]
    return %q""",
    lambda x, y: x // (y * y + 1),
    "N",
    MATH.shapes,
    "i32",
)

CHECKS = [
    *vary(ADD, "i8"),
    *vary(BIAS_GELU, "f32", "f16", "bf16"),
    BROADCASTS,
    *vary(MATH, "f32", "f64"),
    *vary(TRANSPOSE, "f32", "bf16"),
    PERMUTE,
    *vary(ROW_SUM, "f32", "bf16", "i64"),
    *vary(COLUMN_SUM, "f32", "i32"),
    *vary(FULL_SUM, "f32", "f64", "i32"),
    VARIANCE,
    *vary(ARGMAX, "f32", "i32"),
    *vary(SOFTMAX, "f32", "bf16"),
    COLUMN_SOFTMAX,
    *vary(LAYER_NORM, "f32", "bf16"),
    CUMSUM,
    replace(CUMSUM, element="i32"),
    replace(ROW_SCAN, element="bf16"),
    LOG_SCAN,
    *(
        case
        for layout in ["nn", "nt", "tn", "tt"]
        for case in vary(
            make_matmul(layout), "f32", "f64", "i32", "tf32", "f16", "bf16"
        )
    ),
    *vary(BATCHED, "f32", "bf16"),
    *vary(LINEAR, "f32", "bf16"),
    *vary(ADDMM, "f32", "f16"),
    *vary(MATVEC, "f32", "bf16"),
    CDIST,
    ATTENTION,
    DIVIDE,
    replace(
        DIVIDE,
        kind="divide-by-zero",
        text=DIVIDE.text.replace("ones", "zeros"),
        error="divides an integer by 0",
    ),
    replace(
        ADD,
        kind="size-mismatch",
        text=ADD.text.replace("T[N,C]\n%z", "T[N,c]\n%z"),
        dims="NCc",
        shapes=[(3, 4, 5)],
        error="dimension 'C'",
    ),
    replace(LAYER_NORM, kind="host-tensors", delivery="host"),
    replace(MATMUL, kind="unaligned", element="bf16", delivery="unaligned"),
    replace(FULL_SUM, kind="stream", delivery="stream"),
]


def lengthen(case: Case, tolerance: float, *shapes: Sequence[int]) -> Case:
    """With equal terms, the rounding errors of a sum add up rather than cancel."""
    return replace(
        case,
        kind=f"long-{case.kind}",
        shapes=[*case.shapes[:2], *shapes],
        mean=0.1,
        deviation=0,
        tolerance=tolerance,
    )


# PyTorch's CPU rounds a scan once. Its sums are a few roundings off, and its products
# as much as some hundred terms in order are.
LONG = [
    lengthen(ROW_SCAN, 1e-7, (300, 100000), (1, 20000000)),
    lengthen(COLUMN_SCAN, 1e-7, (100000, 300), (10000000, 2)),
    lengthen(LOG_SCAN, 1e-7, (1, 5000000)),
    lengthen(ROW_SUM, 1e-6, (300, 400000), (1, 100000000)),
    lengthen(COLUMN_SUM, 1e-6, (250, 400000), (25000, 4000), (10000000, 8)),
    lengthen(MATVEC, 1e-6, (4, 20000000), (20000000, 4)),
    lengthen(MATMUL, 1e-5, (16, 2000000, 16), (1536, 20000, 2304)),
    *vary(lengthen(MATMUL, 1e-3, (16, 2000000, 16), (1536, 20000, 2304)), "f16"),
]


def repeat(case: Case, element: str, *shape: int) -> Case:
    """N is a prime, so that an offset which wraps round reads the wrong row."""
    return replace(
        case,
        kind=f"huge-{case.kind}",
        element=element,
        shapes=[shape],
        delivery="repeated",
    )


HUGE = [
    repeat(ADD, "i8", 257, 1031),
    repeat(BIAS_GELU, "bf16", 257, 1024),
    repeat(TRANSPOSE, "i8", 257, 1031),
    repeat(ROW_SUM, "bf16", 257, 1031),
    repeat(SOFTMAX, "bf16", 257, 1024),
    repeat(
        replace(
            FULL_SUM,
            text="""%x: T[N,C]
            %w = cast %x -> i64[N,C]
            %y = sum %w -> i64[]
            return %y""",
        ),
        "i8",
        257,
        1031,
    ),
    *(
        repeat(
            replace(
                MATMUL, text=MATMUL.text.replace("N", "P").replace("M", "N"), dims="NKP"
            ),
            element,
            257,
            16,
            1032,
        )
        for element in ["bf16", "f32"]
    ),
]


def list_workloads() -> Iterator[Case]:
    """Those that memory bounds read at least 256 MiB, several times any L2."""

    def time(case: Case, element: str, *shape: int, **targets: Any) -> Case:
        kind = f"{case.kind}-{shape[-1]}"
        return replace(
            case, kind=kind, element=element, shapes=[shape], peer=case.kind, **targets
        )

    bound = {"copy_target": 0.85, "torch_target": 1.0}
    yield time(ADD, "f32", 8192, 8192, **bound)
    for case in [BIAS_GELU, SOFTMAX, LAYER_NORM]:
        yield time(case, "f32", 65536, 1024, **bound)
        yield time(case, "f32", 16384, 4096, **bound)
        yield time(case, "bf16", 32768, 4096, **bound)
    for case in [TRANSPOSE, ROW_SUM, COLUMN_SUM, FULL_SUM]:
        yield time(case, "f32", 8192, 8192)
    for case in [ROW_SUM, COLUMN_SUM]:
        yield time(case, "bf16", 16384, 8192)
    for case in [ROW_SCAN, COLUMN_SCAN, LOG_SCAN]:
        yield time(case, "f32", 8192, 8192)
    yield time(ROW_SCAN, "f32", 1, 1 << 26)
    cube = (4096, 4096, 4096)
    yield time(MATMUL, "bf16", *cube, torch_target=0.6)
    yield time(MATMUL, "f32", *cube, torch_target=0.8)
    yield time(MATMUL, "f16", *cube)
    yield time(MATMUL, "tf32", *cube)
    yield time(LINEAR, "bf16", *cube)


WORKLOADS = list(list_workloads())
CASES = {case.name: case for case in [*CHECKS, *LONG, *HUGE, *WORKLOADS]}
