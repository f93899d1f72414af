# RUN: %python %s
"""Ops that are wrong in their clauses, sizes or types; one located error each."""

from programs import tensor_type
from tools import run

TYPES = {
    "x": tensor_type([2, 3, 4], "f32", "NCW"),
    "dynamic": tensor_type(["?", 3], "f32", "NC"),
    "plain": tensor_type([2, 3], "f32"),
    "scalar": tensor_type([], "f32"),
    "empty": tensor_type([0], "f32", "E"),
    "ints": tensor_type([3, 3], "i32"),
    "huge": tensor_type([2**62], "f32"),
    "tall": tensor_type([2**32, 1], "f32"),
    "long": tensor_type([2**32], "f32"),
    "rank64": tensor_type([1] * 64, "f32"),
    "rank65": tensor_type([1] * 65, "f32"),
    "chances": tensor_type([3], "f64", "P"),
    "n": "index",
}
R = "tensor<2xf32>"
CASES = [
    (
        "sum x",
        "over [C, 1]",
        R,
        "lists 'C' at position 1 of operand #0 [N, C, W] twice",
    ),
    ("sum plain", "over [2]", R, "has rank 2, but the op refers to position 2"),
    ("sum plain", "over [-3]", R, "refers to position -3"),
    ("sum x", "over [*]", R, "names or positions"),
    ("sum x", f"over [{2**64 - 1}]", R, "integer value too large"),
    ("sum x", "over [C]", R, "the sizes [N = 2, W = 4], but its type has [2]"),
    ("sum plain", "over [0]", R, "the sizes [3], but its type has [2]"),
    ("max empty", "", "tensor<f32>", "has size 0, but the op needs an element"),
    ("max x", "over [C, W]", f"{R}, tensor<3xi64>", "gives result #1 the sizes"),
    ("narrow x", "C from 2 length 2", R, "has size 3, but the op takes 2 from 2 on"),
    ("narrow x", "C from -4 length 0", R, "has size 3, but the start is -4"),
    ("narrow x", "C from 0 length -1", R, "needs a length of 0 or more"),
    ("cumsum x", "over [N, C]", R, "runs over exactly one dimension"),
    ("rename x", "[A, B]", R, "has rank 3, but the list has 2 names"),
    ("rename x", "[..., A, ...]", R, "lists '...' twice"),
    ("rename plain", "[A, A]", R, "lists 'A' twice"),
    ("rename x", "[N -> A, B]", R, "but not both"),
    ("rename x", "[N -> C]", R, "the name 'C' twice"),
    ("rename x", "[N -> A, 0 -> B]", R, "lists 'N' at position 0"),
    ("align_to x", "[*, ...]", R, "cannot list both '...' and '*'"),
    ("align_to x", "[N, 1, W]", R, "names, '*' or '...'"),
    ("align_as x dynamic", "", R, "operand #1 has only rank 2"),
    ("permute x", "[N, C]", R, "the order lists 2 of its dimensions"),
    ("permute x", "[N, C, 0]", R, "twice"),
    ("transpose x", "[N]", R, "swaps exactly two"),
    ("flatten x", "[W, C] into F", R, "needs adjacent dimensions in order"),
    ("flatten x", "[N, W] into F", R, "needs adjacent dimensions in order"),
    ("flatten x", "[C, W] into N", R, "the name 'N' twice"),
    ("flatten x", "[N, ...] into F", R, "[FIRST, ..., LAST]"),
    ("flatten x", "[] into F", R, "needs a list of dimensions"),
    ("unflatten x", "W into [A = 3, B = -1]", R, "does not split into [3, -1]"),
    ("unflatten x", "W into [A = -1, B = -1]", R, "at most one -1"),
    ("unflatten x", "W into [A = 2, A = 2]", R, "the name 'A' twice"),
    ("unflatten x", "W into [A = ?]", R, "one 'index' operand for each '?'"),
    ("unflatten empty", "E into [A = 0, B = -1]", R, "beside a size of 0"),
    ("unflatten x", f"W into [A = 4, B = {2**62 + 1}]", R, "product overflows"),
    ("squeeze dynamic", "[N]", R, "'N' at position 0 of operand #0 [N, C] has a dyn"),
    ("squeeze dynamic", "", R, "has a dynamic size"),
    ("expand x", "to [2, 5, 4]", R, "only size 1 stretches to 5"),
    ("expand x", "to [-1, 2, 3, 4]", R, "-1 to keep a dimension"),
    ("expand x", "to [3, 4]", R, "has rank 3, but the sizes are only [3, 4]"),
    ("expand rank64", f"to {[1] * 65}", R, "rank 65; the limit is 64"),
    ("select x", "C at 3", R, "has size 3, but the index is 3"),
    ("select x n", "C at 0", R, "which is 0, but has 1"),
    ("slice x", "C step 0", R, "needs a step of 1 or more"),
    ("diagonal x", "[C, C]", R, "twice"),
    ("diagonal scalar", "[0, -1]", R, "has rank 0"),
    ("cat x plain", "over [0]", R, "has rank 2, but operand #0 has rank 3"),
    ("cat huge huge", "over [0]", R, "number of elements overflows"),
    ("add tall long", "", R, "number of elements overflows"),
    ("add plain ints", "", R, "requires the same element type"),
    ("add plain", "", R, "expected 2 operands"),
    ("exp rank65", "", R, "rank 65, which is over the limit of 64"),
    ("exp ints", "", R, "must be ranked tensor of f16, bf16, f32 or f64"),
    ("matmul plain plain", "", R, "has size 3 and"),
    ("matmul scalar plain", "", R, "needs rank 1 or more"),
    ("addmm x plain long", "", R, "the result has only rank 1"),
    ("addmm ints ints ints", "alpha 0.5", TYPES["ints"], "needs whole factors"),
    ("cdist plain plain", "p -1", "tensor<2x2xf32>", "needs a 'p' of 0 or more"),
    ("contract x x", "over [C, C]", R, "twice"),
    ("contract x dynamic", "over [W]", R, "operand #1 has no dimension 'W'"),
    ("assign plain x", "", R, "the target has rank 2"),
    ("polygamma plain", "order -1", TYPES["plain"], "whose value is non-negative"),
    ("bernoulli dynamic chances", "seed 0", R, "matches 'C'"),
    ("bernoulli scalar chances", "seed 0", R, "the result has only rank 0"),
    ("bernoulli plain chances", "seed ?", R, "which is 1, but has 0"),
    ("bernoulli plain scalar", "seed 0", R, "must be ranked tensor of f64"),
    ("dropout plain chances", "seed 0", "tensor<2x3xf64>", "same element type"),
    ("zeros", "", "tensor<?xf32>", "which is 1, but has 0"),
    ("zeros", "", f"tensor<{2**32}x{2**32}xf32>", "number of elements overflows"),
    ("zeros", "", "tensor<2xf8E5M2>", "must be ranked tensor of"),
    ("full", "256", "tensor<ui8>", "the value 256, which does not fit"),
    ("full", "-1", "tensor<ui8>", "does not fit"),
    ("full", "128", "tensor<i8>", "does not fit"),
    ("full", "1.5", "tensor<i32>", "needs an integer value"),
    ("full", str(2**63), "tensor<i64>", "integer value too large"),
]

ARGUMENTS = ", ".join(f"%{name}: {type}" for name, type in TYPES.items())
for head, clauses, results, says in CASES:
    op, *operands = head.split()
    types = ", ".join(TYPES[name] for name in operands) + " -> " * bool(operands)
    line = f"named.{op} {', '.join('%' + o for o in operands)} {clauses} : {types}"
    text = f"func.func @f({ARGUMENTS}) {{\n{line}{results}\nreturn\n}}"
    errors = run("named-opt", input=text.encode(), status=1)
    first = errors.splitlines()[0]
    assert first.startswith("<stdin>:2:") and says in first, (line, errors)
    assert errors.count(": error: ") == 1, errors
