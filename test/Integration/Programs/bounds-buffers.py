# TARGETS: cpu cuda-emulated cuda
# RUN: env NAMED_GUARD_PAGES=after %python %s
"""Ops on memrefs and vectors stay in bounds, or say why they cannot."""

import itertools

import numpy as np

from Support import capi
from Support.bounded import HUGE, Program, ramp
from Support.targets import TARGET

x = ramp(5)
m = ramp(3, 4)
FAR = [-1, 5, HUGE, -(2**63), 2**63 - 1]


def on_buffer(arguments, body, rank=1):
    """`body` changes `%b`, a copy of `%x`, which is then returned."""
    tensor, buffer = [("!v", "!b"), ("!m", "!bb")][rank - 1]
    return Program(
        f"%x: {tensor}, {arguments}",
        tensor,
        f"""%copy = bufferization.alloc_tensor() copy(%x) : {tensor}
        %b = bufferization.to_buffer %copy : {tensor} to {buffer}
        %nine = arith.constant 9.0 : f32
        {body}
        %r = bufferization.to_tensor %b restrict : {buffer} to {tensor}""",
    )


def with_nines(array, index):
    array = array.copy()
    array[index] = 9
    return array


FIRST = "\nmemref.store %e, %b[%c0] : !b"
for body, expected in [
    ("%e = memref.load %b[%i] : !b" + FIRST, [4, 1, 2, 3, 4]),
    ("%e = affine.load %b[symbol(%i)] : !b" + FIRST, [4, 1, 2, 3, 4]),
    ("memref.store %nine, %b[%i] : !b", [0, 1, 2, 3, 9]),
    ("affine.store %nine, %b[symbol(%i)] : !b", [0, 1, 2, 3, 9]),
    ("memref.atomic_rmw addf %nine, %b[%i] : (f32, !b) -> f32", [0, 1, 2, 3, 13]),
    (
        """%v = vector.load %b[%c0] : !b, vector<5xf32>
        %e = vector.extract %v[%i] : f32 from vector<5xf32>"""
        + FIRST,
        [4, 1, 2, 3, 4],
    ),
    (
        """%v = vector.load %b[%c0] : !b, vector<5xf32>
        %w = vector.insert %nine, %v[%i] : f32 into vector<5xf32>
        vector.store %w, %b[%c0] : !b, vector<5xf32>""",
        [0, 1, 2, 3, 9],
    ),
]:
    program = on_buffer("%i: index", body)
    program.gives(expected, x, 4)
    for i in FAR:
        program.fails(f"out of range for dimension 0 ({i} vs 5)", x, i)

# An index that LLVM would fold to poison is in range, or fails its check.
for index in [
    """%nan = arith.constant 0x7fc00000 : f32
    %w = arith.fptosi %nan : f32 to i64
    %k = arith.index_cast %w : i64 to index""",
    "%far = arith.constant 70 : index\n%k = arith.shli %i, %far : index",
]:
    program = on_buffer("%i: index", index + "\nmemref.store %nine, %b[%k] : !b")
    try:
        (got,) = program.function(x, 1)
    except capi.Error as error:
        assert "out of range for dimension 0" in str(error), error
    else:
        assert got[got != x].tolist() == [9], got

for index, says in [
    ("%q, %k = affine.delinearize_index %c1 into (5, %i) : index, index", "1 or more"),
    ("%k = affine.apply affine_map<()[s] -> (1 mod s)>()[%i]", "division by zero"),
]:
    program = on_buffer("%i: index", index + "\nmemref.store %nine, %b[%k] : !b")
    program.gives(with_nines(x, 1), x, 2)
    program.fails(says, x, 0)

rank = on_buffer(
    "%i: index",
    "%n = memref.dim %b, %i : !b\n%j = arith.subi %n, %c1 : index\n"
    "memref.store %nine, %b[%j] : !b",
)
rank.gives(with_nines(x, 4), x, 0)
rank.fails("below the rank", x, 1)

# Loops on threads.
for loop in [
    "scf.forall (%i) in (%n)",
    "scf.parallel (%i) = (%c0) to (%n) step (%c1)",
    "affine.parallel (%i) = (0) to (symbol(%n))",
    "affine.for %i = 0 to %n",
]:
    program = on_buffer(
        "%n: index",
        f"""{loop} {{
          %j = arith.muli %i, %i : index
          memref.store %nine, %b[%j] : !b
          memref.store %nine, %b[%i] : !b
        }}""",
    )
    program.gives([9, 9, 2, 3, 4], x, 2)
    program.fails("(9 vs 5)", x, 4)
    # A thread stops at its first failure. No grid is that large.
    if TARGET == "cpu":
        program.fails(" vs 5)", x, HUGE)
    if "forall" in loop:
        program.keeps_threads()

# Views.
STRIDED = "memref<?xf32, strided<[?], offset: ?>>"
FILL = "\nlinalg.fill ins(%nine : f32) outs(%v : {})"
for view in [
    "memref.subview %b[%o] [%n] [%s] : !b to",
    "memref.reinterpret_cast %b to offset: [%o], sizes: [%n], strides: [%s] : !b to",
    # Offsets count from the allocation, not from a view of it.
    "memref.reinterpret_cast %part to offset: [%o], sizes: [%n], strides: [%s]"
    " : memref<1xf32, strided<[1], offset: 1>> to",
]:
    program = on_buffer(
        "%o: index, %n: index, %s: index",
        "%part = memref.subview %b[1] [1] [1] : !b to memref<1xf32, strided<[1], offset: 1>>"
        f"\n%v = {view} {STRIDED}" + FILL.format(STRIDED),
    )
    for o, n, s in itertools.product([-1, 0, 4, 5], [0, 1, 3, 5], [-2, 1, 2, HUGE]):
        indices = [o + i * s for i in range(n)]
        if all(0 <= i < 5 for i in indices):
            program.gives(with_nines(x, indices), x, o, n, s)
        else:
            program.fails(" op has a", x, o, n, s)
    program.fails("0 or more", x, 0, -1, 1)

grid = on_buffer(
    "%h: index, %w: index, %s: index",
    "%v = memref.reinterpret_cast %b to offset: [0], sizes: [%h, %w], strides: [%s, 1]"
    " : !b to !bb" + FILL.format("!bb"),
)
grid.gives([9, 9, 9, 9, 4], x, 2, 2, 2)
grid.fails("out of range", x, 2, 3, 3)
grid.fails("contiguous", x, 1000, 5, 0)

for view in [
    "%v = memref.expand_shape %b [[0, 1]] output_shape [%h, %w] : !b into !bb",
    """%s = memref.alloca() : memref<2xindex>
    memref.store %h, %s[%c0] : memref<2xindex>
    memref.store %w, %s[%c1] : memref<2xindex>
    %v = memref.reshape %b(%s) : (!b, memref<2xindex>) -> !bb""",
]:
    program = on_buffer("%h: index, %w: index", view + FILL.format("!bb"))
    program.gives([9] * 6, ramp(6), 2, 3)
    program.fails("as many elements", ramp(6), 2, 4)

ROWS = "memref<?x?xf32, strided<[?, 1]>>"
merged = on_buffer(
    "%w: index",
    f"""%h = memref.dim %b, %c0 : !bb
    %p = memref.subview %b[0, 0] [%h, %w] [1, 1] : !bb to {ROWS}
    %v = memref.collapse_shape %p [[0, 1]] : {ROWS} into memref<?xf32, strided<[?]>>"""
    + FILL.format("memref<?xf32, strided<[?]>>"),
    rank=2,
)
merged.gives(np.full((3, 4), 9), m, 4)
merged.fails("contiguous", m, 3)

cast = on_buffer(
    "%i: index",
    "%v = memref.cast %b : !b to memref<5xf32>" + FILL.format("memref<5xf32>"),
)
cast.gives([9] * 5, x, 0)
cast.fails("'memref.cast' op", ramp(4), 0)

LENT = "%c = bufferization.to_buffer %y read_only : !v to !b\n"
for op in ["memref.copy %c, %b : !b to !b", "linalg.copy ins(%c : !b) outs(%b : !b)"]:
    program = on_buffer("%y: !v", LENT + op)
    program.gives(-x, x, -x)
    for length in [4, 6]:
        program.fails("copy' op", x, ramp(length))

carved = on_buffer(
    "%shift: index, %n: index",
    """%bytes = memref.alloc() : memref<32xi8>
    %v = memref.view %bytes[%shift][%n] : memref<32xi8> to !b
    linalg.fill ins(%nine : f32) outs(%v : !b)
    memref.copy %v, %b : !b to !b
    memref.dealloc %bytes : memref<32xi8>""",
)
carved.gives([9] * 4, ramp(4), 16, 4)
for shift, n in [(16, 5), (-16, 4), (HUGE, 4), (0, HUGE), (0, -1)]:
    carved.fails("'memref.view' op", ramp(4), shift, n)

# More than the stack holds.
scratch = on_buffer(
    "%n: index",
    """%s = memref.alloca(%n) : !b
    %last = arith.subi %n, %c1 : index
    memref.store %nine, %s[%last] : !b
    %e = memref.load %s[%last] : !b"""
    + FIRST,
)
scratch.gives(with_nines(x, 0), x, 1 << 23)

# Vectors. Each writes nines to the places that it says.
NINES = "%v = arith.constant dense<9.0> : vector<4xf32>\n"
V = "vector<4xf32>"
MASK = "vector<4xi1>"
for op in [
    f"vector.store %v, %b[%i] : !b, {V}",
    f"affine.vector_store %v, %b[symbol(%i)] : !b, {V}",
    f"vector.transfer_write %v, %b[%i] {{in_bounds = [true]}} : {V}, !b",
]:
    program = on_buffer("%i: index", NINES + op)
    program.gives([0, 9, 9, 9, 9], x, 1)
    for i in [2, *FAR]:
        program.fails("out of range", x, i)

clipped = Program(
    "%x: !v, %i: index",
    "f32",
    f"""%v = vector.transfer_read %x[%i], %zero : !v, {V}
    %r = vector.reduction <add>, %v : {V} into f32""",
)
for i in [0, 3, 9, 2**31 + 5, 2**32]:
    clipped.gives(x[i : i + 4].sum(), x, i)
clipped.fails("out of range", x, -1)

BITS = f"""%byte = arith.trunci %bits : i64 to i4
%one = vector.broadcast %byte : i4 to vector<4xi4>
%which = arith.constant dense<[1, 2, 4, -8]> : vector<4xi4>
%none = arith.constant dense<0> : vector<4xi4>
%set = arith.andi %one, %which : vector<4xi4>
%mask = arith.cmpi ne, %set, %none : vector<4xi4>
%at = arith.constant dense<[3, -1, 0, 7]> : vector<4xi32>
{NINES}"""
for op, find_offsets in [
    (f"vector.maskedstore %b[%i], %mask, %v : !b, {MASK}, {V}", list),
    (f"vector.transfer_write %v, %b[%i], %mask {{in_bounds = [true]}} : {V}, !b", list),
    (
        f"""vector.mask %mask {{
          vector.transfer_write %v, %b[%i] {{in_bounds = [true]}} : {V}, !b
        }} : {MASK}""",
        list,
    ),
    (
        f"vector.compressstore %b[%i], %mask, %v : !b, {MASK}, {V}",
        lambda lanes: range(len(lanes)),
    ),
    (
        f"vector.scatter %b[%i][%at], %mask, %v : !b, vector<4xi32>, {MASK}, {V}",
        lambda lanes: [[3, -1, 0, 7][lane] for lane in lanes],
    ),
]:
    program = on_buffer("%i: index, %bits: i64", BITS + op)
    for i, bits in itertools.product([-3, -1, 0, 1, 3, HUGE], [0, 1, 6, 7, 8, 15]):
        lanes = [lane for lane in range(4) if bits >> lane & 1]
        indices = [i + offset for offset in find_offsets(lanes)]
        if all(0 <= index < 5 for index in indices):
            program.gives(with_nines(x, indices), x, i, bits)
        else:
            program.fails("out of range", x, i, bits)

for op, expected in [
    (f"vector.maskedload %b[%i], %mask, %v : !b, {MASK}, {V} into {V}", [1, 9, 3, 9]),
    (f"vector.expandload %b[%i], %mask, %v : !b, {MASK}, {V} into {V}", [1, 9, 2, 9]),
    (
        f"vector.gather %b[%i][%at], %mask, %v : !b, vector<4xi32>, {MASK}, {V} into {V}",
        [4, 9, 1, 9],
    ),
]:
    program = on_buffer(
        "%i: index, %bits: i64", f"{BITS}%w = {op}\nvector.store %w, %b[%c0] : !b, {V}"
    )
    program.gives([*expected, 4], x, 1, 5)
    program.fails("out of range", x, 4, 5)

# The GPU has no buffers of vectors.
if TARGET == "cpu":
    whole = on_buffer(
        "%i: index",
        NINES
        + f"""%s = memref.alloca() : memref<4xf32>
        %t = vector.type_cast %s : memref<4xf32> to memref<{V}>
        memref.store %v, %t[] : memref<{V}>
        %e = memref.load %s[%i] : memref<4xf32>"""
        + FIRST,
    )
    whole.gives(with_nines(x, 0), x, 3)

# A mask follows the order of the buffer's dimensions, not the vector's.
block = on_buffer(
    "%i: index, %j: index, %h: index, %w: index",
    """%v = arith.constant dense<9.0> : vector<4x2xf32>
    %mask = vector.create_mask %h, %w : vector<2x4xi1>
    vector.transfer_write %v, %b[%i, %j], %mask {in_bounds = [true, true],
        permutation_map = affine_map<(i, j) -> (j, i)>} : vector<4x2xf32>, !bb""",
    rank=2,
)
block.gives(with_nines(m, np.s_[2:, 1:]), m, 2, 1, 1, 3)
block.fails("dimension 0", m, 2, 1, 2, 3)
block.fails("dimension 1", m, 2, 1, 1, 4)
