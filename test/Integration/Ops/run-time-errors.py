# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Sizes and indices that are wrong at run time fail the call with a message."""

import numpy as np

from Support.programs import Program


def zeros(*shape):
    return np.zeros(shape, np.float32)


def fails(name, tensors, indices, clauses, result, says, static=False):
    """`tensors` are pairs of names and sizes; `result` only gives the type."""
    program = Program(dynamic=True)
    operands = [
        program.argument(zeros(*sizes), names, [True] * len(sizes))
        for names, sizes in tensors
    ]
    operands += [program.index(index) for index in indices]
    program.expect(name, operands, clauses, result, dynamic=[not static] * result.ndim)
    check(program, says)


def check(program, says):
    for flags in ([], ["--plain-loops"]):
        message = program.run(*flags, status=1)
        assert "program.mlir:" in message and says in message, message


NC, MATRIX, VECTOR = ("NC", (2, 3)), zeros(2, 2), zeros(2)
says = "for dimension 'C' of operand #0 and dimension 'C' of operand #1 (3 vs {})"
fails("add", [NC, ("C", (4,))], [], "", MATRIX, says.format(4))
# A dynamic size never broadcasts.
fails("add", [NC, ("C", (1,))], [], "", MATRIX, says.format(1))
fails("matmul", [NC, ("CM", (5, 2))], [], "", MATRIX, says.format(5))
for extents in ([2, 2], [4, 0], [-4, 1], [-1, 2]):
    leaves = "has a range that leaves dimension 'C'"
    fails("narrow", [NC], extents, "C from ? length ?", MATRIX, leaves)
fails("cat", [NC, ("NC", (2, 0))], [], "over [N]", MATRIX, says.format(0))
fails(
    "contract",
    [NC, ("MC", (2, 5))],
    [],
    "over [C]",
    MATRIX,
    "'named.contract' op needs",
)
fails(
    "add",
    [("", (3,)), ("", (2,))],
    [],
    "",
    VECTOR,
    "dimension 0 of operand #1 (3 vs 2)",
)
fails("exp", [NC], [], "", MATRIX, "'C' of operand #0 to have the size", static=True)
fails("rename", [NC], [], "[A, B]", MATRIX, "gives (3 vs 2)", static=True)
fails("expand", [("C", (1,))], [], "to [2]", VECTOR, "the op gives (1 vs 2)")

fails("select", [NC], [], "C at 3", VECTOR, "out of range for dimension 'C'")
fails("select", [NC], [3], "C at ?", VECTOR, "(3 vs 3)")
fails("select", [NC], [-4], "C at ?", VECTOR, "(-4 vs -3)")
fails(
    "max", [("NC", (2, 0))], [], "over [C]", VECTOR, "'C' of operand #0 to have a size"
)

TOP = "needs a 'k' from 0 to the size of dimension 'C' of operand #0 (4 vs 3)"
fails("topk", [NC], [4], "k ? over [C]", MATRIX, TOP)
fails("einsum", [NC, ("C", (4,))], [], 'by "ij,j"', VECTOR, says.format(4))

K = "needs a 'k' from 1 to the size of dimension 'C' of operand #0"
fails("kthvalue", [NC], [], "k 4 over [C]", VECTOR, f"{K} (4 vs 3)")
fails("kthvalue", [NC], [0], "k ? over [C]", VECTOR, f"{K} (0 vs 1)")
says = "'C' of operand #0 to be long enough for a window (3 vs 5)"
fails("max_pool", [NC], [], "over [C] window [3] dilation [2]", MATRIX, says)

for index, says in [([0, 3], "(3 vs 3)"), (-4, "(-4 vs -3)")]:
    program = Program(dynamic=True)
    x, value = program.argument(zeros(2, 3), "NC"), program.argument(zeros())
    program.expect(
        "index_fill", [x, program.argument(index), value], "over [C]", x.array
    )
    check(program, f"out of range for dimension 'C' of operand #0 {says}")

program = Program()
operands = [program.argument(zeros(3)), program.argument(np.ones(3, bool))]
program.expect("masked_select", operands, "", VECTOR)
check(program, "the size that the result type gives (3 vs 2)")

for label in (3, -1):
    program = Program(dynamic=True)
    operands = [program.argument(zeros(2, 3), "NC"), program.argument([-100, label])]
    program.expect("cross_entropy", operands, "over [C] ignore -100", VECTOR)
    check(program, "has a target out of range for dimension 'C' of operand #0")

CL, SCALAR = ("CL", (4, 3)), ("", ())
for weight, clauses, says in [
    ((2, 4, 4), "", "dimension 'L' of operand #0 to be long enough for a window"),
    ((2, 4, 0), "same", "dimension 'K' of operand #1 to have a size over 0"),
    ((2, 3, 1), "groups 2", "cannot split dimension 'C' of operand #0"),
]:
    fails("conv", [CL, ("OCK", weight)], [], f"over [L] {clauses}", MATRIX, says)
for extents, clauses, says in [
    ([], "before [-2] after [-2]", "cuts more than there is of dimension 'L'"),
    ([2**63 - 1] * 2, "before [?] after [?]", "adds too much to dimension 'L'"),
]:
    fails("pad", [CL, SCALAR], extents, f"over [L] {clauses}", MATRIX, says)

for mode, amounts, says in [
    ("reflect", [3, 0], "out of range for dimension 'L'"),
    ("circular", [0, 4], "out of range for dimension 'L'"),
    ("replicate", [2**63 - 1] * 2, "alloc"),
]:
    clauses = f'over [L] before [?] after [?] mode "{mode}"'
    fails("pad_edges", [CL], amounts, clauses, MATRIX, says)
fails("repeat", [CL], [-1], "over [L] by [?]", MATRIX, "0 or more (-1 vs 0)")
fails("repeat", [CL], [], f"over [C] by [{2**60}]", MATRIX, "product overflows")
for step, says in [(1, "leaves dimension 'L'"), (2, "out of range for dimension 'L'")]:
    fails("slice_scatter", [CL, CL], [1], f"L from ? step {step}", MATRIX, says)
fails("group_norm", [CL], [], "channel [C] groups 3 over [L]", MATRIX, "cannot split")
EMPTY, SOME = ("CL", (4, 0)), "dimension 'L' of operand #0 to have a size over 0"
fails("resample", [EMPTY], [], 'over [L] to [2] mode "linear"', MATRIX, SOME)
for input, clauses, says in [
    (EMPTY, "", SOME),
    (CL, "padding [9]", "long enough for a window"),
    (CL, "groups 3", "cannot split"),
]:
    operands, clauses = [input, ("COK", (4, 2, 3))], f"over [L] channel [C] {clauses}"
    fails("conv_transpose", operands, [], clauses, MATRIX, says)

F, SPLIT = ("F", (12,)), "cannot split dimension 'F' of operand #0"
fails("unflatten", [F], [], "F into [A = 5, B = -1]", MATRIX, SPLIT)
fails("unflatten", [F], [], "F into [A = 5, B = 2]", MATRIX, "(12 vs 10)")
fails("unflatten", [F], [0], "F into [A = ?, B = -1]", MATRIX, "beside a size of 0")
fails(
    "unflatten", [F], [-3, -4], "F into [A = ?, B = ?]", MATRIX, "0 or more (-3 vs 0)"
)
# In 64 bits, this product wraps around to 12.
fails("unflatten", [F], [4, 2**62 + 3], "F into [A = ?, B = ?]", MATRIX, SPLIT)
PLAIN, FEWER = ("", (2, 6)), "needs the new sizes to hold as many elements"
fails("reshape", [PLAIN], [], "to [5, -1]", MATRIX, FEWER + " (12 vs 10)")
fails("reshape", [PLAIN], [4, 2**62 + 3], "to [?, ?]", MATRIX, FEWER)
fails(
    "stack", [NC, ("NC", (2, 1))], [], "at 0", zeros(2, 2, 2), "of operand #1 (3 vs 1)"
)
fails("zeros", [], [2**40, 2**40], "", MATRIX, "sizes whose product overflows")
fails("zeros", [], [2**25, 2**25], "", MATRIX, "alloc")

for op in ["floor_divide", "remainder", "trunc_divide", "fmod"]:
    program = Program()
    # A scalar is checked without a kernel.
    values = np.arange(3, dtype=np.int32) if op == "remainder" else np.uint8(0)
    x = program.argument(values)
    program.expect(op, [x, x], "", x.array)
    check(program, f"'named.{op}' op divides an integer by 0")

# Sizes that only turn out to be static and different once types are folded.
program = Program()
x, y = program.argument(zeros(3), "C"), program.argument(zeros(4), "C")
hidden = program.op("exp", [x], "", x.array, dynamic=[True])
program.expect("add", [hidden, y], "", y.array)
check(program, "(3 vs 4)")

program = Program()
x, w = program.argument(zeros(4, 2), "CL"), program.argument(zeros(2, 4, 3), "OCK")
hidden = program.op("exp", [x], "", x.array, dynamic=[False, True])
program.expect("conv", [hidden, w], "over [L]", MATRIX, dynamic=[False, True])
check(program, "long enough for a window (2 vs 3)")
