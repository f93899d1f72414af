# TARGETS: cpu cuda-emulated cuda
# RUN: env NAMED_GUARD_PAGES=after %python %s
"""Upstream ops that users write stay in bounds, or say why they cannot."""

import itertools

import numpy as np

from Support.bounded import HUGE, Program, ramp

x = ramp(5)

read = Program("%x: !v, %i: index", "f32", "%r = tensor.extract %x[%i] : !v")
write = Program("%x: !v, %i: index", "!v", "%r = tensor.insert %zero into %x[%i] : !v")
for i in [0, 4]:
    read.gives(x[i], x, i)
    write.gives(np.where(x == i, 0, x), x, i)
for n, i in [(5, 5), (5, -1), (5, HUGE), (0, 0)]:
    message = f"op has an index out of range for dimension 0 ({i} vs {n})"
    read.fails(f"'tensor.extract' {message}", ramp(n), i)
    write.fails(f"'tensor.insert' {message}", ramp(n), i)

# A slice is valid if each of its elements is, so an empty one is anywhere.
RANGE = "%o: index, %n: index, %s: index"
read = Program(
    f"%x: !v, {RANGE}", "!v", "%r = tensor.extract_slice %x[%o] [%n] [%s] : !v to !v"
)
write = Program(
    f"%x: !v, %y: !v, {RANGE}",
    "!v",
    "%r = tensor.insert_slice %y into %x[%o] [%n] [%s] : !v into !v",
)
for length, offset, size, stride in itertools.product(
    [0, 5], [-1, 0, 1, 4, 5, 6], [0, 1, 2, 5, 6], [-2, -1, 1, 2, 4, HUGE]
):
    whole, part, slice_ = ramp(length), -ramp(size), (offset, size, stride)
    indices = [offset + i * stride for i in range(size)]
    if all(0 <= i < length for i in indices):
        read.gives(whole[indices], whole, *slice_)
        expected = whole.copy()
        expected[indices] = part
        write.gives(expected, whole, part, *slice_)
    else:
        read.fails("leaves dimension 0", whole, *slice_)
        write.fails("leaves dimension 0", whole, part, *slice_)
read.fails("0 or more", x, 0, -1, 1)
write.fails("'tensor.insert_slice' op needs", x, ramp(2), 0, 3, 1)

for body in [
    "%r = tensor.expand_shape %x [[0, 1]] output_shape [%a, %b] : !v into !m",
    """%s = tensor.from_elements %a, %b : tensor<2xindex>
    %r = tensor.reshape %x(%s) : (!v, tensor<2xindex>) -> !m""",
]:
    reshape = Program("%x: !v, %a: index, %b: index", "!m", body)
    for shape in [(2, 3), (0, 3), (3, 0), (1, 1)]:
        reshape.gives(ramp(*shape), ramp(*shape).ravel(), *shape)
    for length, *shape in [(6, 2, 2), (6, 2, 4), (6, -2, -3), (0, HUGE, 4), (6, 0, 6)]:
        reshape.fails("'tensor.", ramp(length), *shape)

pad = Program(
    "%x: !v, %a: index, %b: index",
    "tensor<7xf32>",
    """%r = tensor.pad %x low[%a] high[%b] {
    ^bb0(%i: index):
      tensor.yield %zero : f32
    } : !v to tensor<7xf32>""",
)
pad.gives(np.pad(x, (2, 0)), x, 2, 0)
pad.gives(np.zeros(7), ramp(0), 3, 4)
pad.fails("padding of 0 or more", x, -1, 3)
pad.fails("result type", x, 2, 1)

conv = Program(
    "%x: !v, %k: !v, %o: !v",
    "!v",
    "%r = linalg.conv_1d ins(%x, %k : !v, !v) outs(%o : !v) -> !v",
)
conv.gives(np.correlate(x, ramp(3)) + ramp(3), x, ramp(3), ramp(3))
conv.gives(ramp(0), ramp(1), ramp(3), ramp(0))
conv.gives(ramp(9), ramp(1), ramp(0), ramp(9))
conv.fails("dimension 0 of operand #0 (5 vs 5)", x, ramp(3), ramp(4))

for index, good, bad in [
    ("3 - i", 4, 5),
    ("(i * 2) mod 6", 9, None),
    ("i mod 6", 5, 6),
]:
    pick = Program(
        "%x: !v, %o: !v",
        "!v",
        f"""%r = linalg.generic {{iterator_types = ["parallel"],
            indexing_maps = [affine_map<(i) -> ({index})>, #id]}}
            ins(%x : !v) outs(%o : !v) {{
        ^bb0(%e: f32, %old: f32):
          linalg.yield %e : f32
        }} -> !v""",
    )
    pick.gives(eval(index.replace("mod", "%"), {"i": ramp(good)}), x, ramp(good))
    if bad:
        pick.fails("out of range", x, ramp(bad))

# Checks inside parallel ops leave them parallel, and heed branches.
GATHER = """%r = linalg.generic {{indexing_maps = [#id, #id], iterator_types = ["parallel"]}}
    ins(%at : tensor<?xi64>) outs(%o : !v) {{
^bb0(%i: i64, %old: f32):
  %j = arith.index_cast %i : i64 to index
  {}
  linalg.yield %e : f32
}} -> !v"""
ARGUMENTS = "%x: !v, %at: tensor<?xi64>, %o: !v"
gather = Program(ARGUMENTS, "!v", GATHER.format("%e = tensor.extract %x[%j] : !v"))
gather.gives([4, 0], x, np.int64([4, 0]), ramp(2))
gather.gives(ramp(0), ramp(0), np.int64([]), ramp(0))
for bad in [5, -1, HUGE]:
    gather.fails("out of range", x, np.int64([0] * 999 + [bad]), ramp(1000))
gather = Program(
    ARGUMENTS,
    "!v",
    GATHER.format(
        """%absent = arith.cmpi slt, %j, %c0 : index
        %e = scf.if %absent -> f32 {
          scf.yield %old : f32
        } else {
          %found = tensor.extract %x[%j] : !v
          scf.yield %found : f32
        }"""
    ),
)
gather.gives([4, 1], x, np.int64([4, -7]), ramp(2))
gather.fails("out of range", x, np.int64([5, -7]), ramp(2))

tiles = Program(
    "%x: !v, %y: !v, %n: index",
    "!v",
    """%r = scf.forall (%i) = (0) to (%n) step (2) shared_outs(%o = %y) -> !v {
      %t = tensor.extract_slice %x[%i] [2] [1] : !v to tensor<2xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %t into %o[%i] [2] [1] : tensor<2xf32> into !v
      }
    }""",
)
tiles.keeps_threads()
tiles.gives(ramp(6), ramp(6), -ramp(6), 6)
tiles.gives(x, ramp(0), x, 0)
tiles.fails("'tensor.extract_slice' op has a range", x, ramp(6), 5)
tiles.fails("'tensor.parallel_insert_slice' op has a range", ramp(6), x, 5)

rows = Program(
    "%x: !m, %y: tensor<64xf32>, %n: index",
    "tensor<64xf32>",
    """%r = scf.forall (%i) in (64) shared_outs(%o = %y) -> tensor<64xf32> {
      %sum = scf.for %j = %c0 to %n step %c1 iter_args(%s = %zero) -> f32 {
        %e = tensor.extract %x[%i, %j] : !m
        %t = arith.addf %s, %e : f32
        scf.yield %t : f32
      }
      %slot = tensor.extract_slice %o[%i] [1] [1] : tensor<64xf32> to tensor<1xf32>
      %one = tensor.insert %sum into %slot[%c0] : tensor<1xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %one into %o[%i] [1] [1]
            : tensor<1xf32> into tensor<64xf32>
      }
    }""",
)
rows.keeps_threads()
rows.gives(ramp(64, 2).sum(1), ramp(64, 2), ramp(64), 2)
rows.gives(np.zeros(64), ramp(0, 0), ramp(64), 0)
rows.fails("dimension 0", ramp(63, 2), ramp(64), 2)
rows.fails("dimension 1", ramp(64, 2), ramp(64), 3)

columns = Program(
    "%x: !m, %y: !v, %n: index, %j: index",
    "!v",
    """%height = tensor.dim %y, %c0 : !v
    %r = scf.forall (%i) in (%height) shared_outs(%o = %y) -> !v {
      %row = tensor.extract_slice %x[%i, 0] [1, %n] [1, 1] : !m to !v
      %e = tensor.extract %row[%j] : !v
      %one = tensor.from_elements %e : tensor<1xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %one into %o[%i] [1] [1] : tensor<1xf32> into !v
      }
    }""",
)
columns.gives(ramp(5, 3)[:, 1], ramp(5, 3), x, 2, 1)
columns.fails("'tensor.extract' op", ramp(5, 3), x, 2, 2)
columns.fails("'tensor.extract_slice' op", ramp(5, 3), x, 4, 2)

generate = Program(
    "%x: !v, %n: index",
    "!v",
    """%r = tensor.generate %n {
    ^bb0(%i: index):
      %e = tensor.extract %x[%i] : !v
      tensor.yield %e : f32
    } : !v""",
)
generate.gives(x, x, 5)
generate.fails("out of range", x, 6)

# A check that leaves its loop reports what the loop would have, and no more.
walk = Program(
    "%x: !v, %from: index, %to: index, %step: index, %scale: index",
    "f32",
    """%r = scf.for %i = %from to %to step %step iter_args(%s = %zero) -> f32 {
      %j = arith.muli %i, %scale : index
      %e = tensor.extract %x[%j] : !v
      %t = arith.addf %s, %e : f32
      scf.yield %t : f32
    }""",
)
for *loop, scale in itertools.product(
    [-3, 0, 1, 9], [0, 1, 3, 5, 6], [1, 2, 4], [-1, 0, 1, 2, HUGE]
):
    indices = [(i * scale + 2**63) % 2**64 - 2**63 for i in range(*loop)]
    if bad := [i for i in indices if not 0 <= i < 5]:
        walk.fails(f"({bad[0]} vs 5)", x, *loop, scale)
    else:
        walk.gives(x[indices].sum(), x, *loop, scale)
walk.fails("step of 1 or more", x, 0, 5, -1, 1)
walk.fails("step that does not overflow", x, 1, 5, 2**63 - 1, 1)

# In a parallel op: a call, a ragged loop, and an index that a loop carries.
AT = """func.func private @at(%x: !v, %i: index) -> f32 attributes {no_inline} {
  %e = tensor.extract %x[%i] : !v
  return %e : f32
}"""
RAGGED = """%e = scf.for %k = %c0 to %j step %c1 iter_args(%s = %zero) -> f32 {
  %a = tensor.extract %x[%k] : !v
  %t = arith.addf %s, %a : f32
  scf.yield %t : f32
}"""
CARRIED = """%e, %end = scf.for %k = %c0 to %j step %c1
    iter_args(%s = %zero, %p = %c0) -> (f32, index) {
  %a = tensor.extract %x[%p] : !v
  %q = arith.addi %p, %c1 : index
  scf.yield %a, %q : f32, index
}"""
FORALL = """%n = tensor.dim %at, %c0 : tensor<?xi64>
%r = scf.forall (%l) in (%n) shared_outs(%out = %o) -> !v {{
  %i = tensor.extract %at[%l] : tensor<?xi64>
  %j = arith.index_cast %i : i64 to index
  {}
  %slot = tensor.extract_slice %out[%l] [1] [1] : !v to tensor<1xf32>
  %one = tensor.insert %e into %slot[%c0] : tensor<1xf32>
  scf.forall.in_parallel {{
    tensor.parallel_insert_slice %one into %out[%l] [1] [1] : tensor<1xf32> into !v
  }}
}}"""
for body, expected in [
    ("%e = func.call @at(%x, %j) : (!v, index) -> f32", [4, 1, 3]),
    (RAGGED, [6, 0, 3]),
    (CARRIED, [3, 0, 2]),
]:
    for around in [GATHER, FORALL]:
        program = Program(ARGUMENTS, "!v", around.format(body), AT)
        for bad in [6, HUGE]:
            program.fails("out of range", x, np.int64([1] * 99 + [bad]), ramp(100))
        program.gives(expected, x, np.int64([4, 1, 3]), ramp(3))
    program.keeps_threads()

total = Program(
    "%x: !v, %at: tensor<?xi64>, %o: tensor<f32>",
    "tensor<f32>",
    """%r = linalg.generic {indexing_maps = [#id, affine_map<(i) -> ()>],
        iterator_types = ["reduction"]} ins(%at : tensor<?xi64>) outs(%o : tensor<f32>) {
    ^bb0(%i: i64, %s: f32):
      %j = arith.index_cast %i : i64 to index
      %e = tensor.extract %x[%j] : !v
      %t = arith.addf %s, %e : f32
      linalg.yield %t : f32
    } -> tensor<f32>""",
)
assert "one thread" not in total.function.diagnostics
total.gives(2000, x, np.arange(1000) % 5, np.float32(0))
total.fails("(5 vs 5)", x, np.arange(1000) % 6, np.float32(0))

# The body of a pad counts only where it pads.
wrap = Program(
    "%x: !v, %y: !v, %n: index",
    "!v",
    """%r = tensor.pad %x low[%n] high[0] {
    ^bb0(%i: index):
      %e = tensor.extract %y[%i] : !v
      tensor.yield %e : f32
    } : !v to !v""",
)
wrap.gives([0, -1, *x], x, -ramp(2), 2)
wrap.fails("(2 vs 2)", x, -ramp(2), 3)

TILED = "tensor<?x2xf32>"
TILES = "inner_dims_pos = [0] inner_tiles = [2] into"
pack, padded = (
    Program(
        f"%x: !v, %o: {TILED}",
        TILED,
        f"%r = linalg.pack %x {padding} {TILES} %o : !v -> {TILED}",
    )
    for padding in ["", "padding_value(%zero : f32)"]
)
pack.gives(ramp(3, 2), ramp(6), -ramp(3, 2))
padded.gives([[0, 1], [2, 3], [4, 0]], x, ramp(3, 2))
for program, tiles in [(pack, 2), (pack, 3), (padded, 2)]:
    program.fails("'linalg.pack' op has tiles", x, ramp(tiles, 2))
unpack = Program(
    f"%x: {TILED}, %o: !v", "!v", f"%r = linalg.unpack %x {TILES} %o : {TILED} -> !v"
)
unpack.gives(x, ramp(3, 2), -x)
unpack.fails("'linalg.unpack' op has tiles", ramp(2, 2), x)

# Sizes that must be equal.
DIAGONAL = """linalg.generic {iterator_types = ["parallel"],
    indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i, i)>]}
    ins(%x : !m) outs(%y : !m) {
^bb0(%e: f32, %old: f32):
  linalg.yield %e : f32
} -> !m"""
for op, expected in [
    ("arith.addf %x, %y : !m", 2 * ramp(2, 2)),
    ("linalg.copy ins(%x : !m) outs(%y : !m) -> !m", ramp(2, 2)),
    ("tensor.concat dim(0) %x, %y : (!m, !m) -> !m", np.tile(ramp(2, 2), (2, 1))),
    ("bufferization.materialize_in_destination %x in %z : (!m, !m) -> !m", ramp(2, 2)),
    (DIAGONAL, ramp(2, 2)),
]:
    program = Program(
        "%x: !m, %y: !m",
        "!m",
        f"%z = bufferization.alloc_tensor() copy(%y) : !m\n%r = {op}",
    )
    program.gives(expected, ramp(2, 2), ramp(2, 2))
    for shapes in itertools.permutations([(2, 2), (2, 1)]):
        program.fails(" vs ", *(ramp(*shape) for shape in shapes))
# A static size 1 is not broadcast.
for op, expected in [
    ("linalg.copy ins(%x : tensor<1xf32>) outs(%y : !v) -> !v", 3),
    ("math.fpowi %y, %n : !v, tensor<1xi32>", 8),
]:
    unit = Program("%x: tensor<1xf32>, %n: tensor<1xi32>, %y: !v", "!v", f"%r = {op}")
    three = np.float32([3]), np.int32([3])
    unit.gives([expected], *three, np.float32([2]))
    unit.fails(" vs ", *three, x)
joined = Program(
    "%x: !v",
    "tensor<6xf32>",
    "%r = tensor.concat dim(0) %x, %x : (!v, !v) -> tensor<6xf32>",
)
joined.gives([0, 1, 2, 0, 1, 2], ramp(3))
joined.fails("'tensor.concat' op", x)

# TOSA's ops are reported under their own names.
SHAPE = """%{} = tosa.const_shape {{values = dense<{}> : tensor<2xindex>}}
    : () -> !tosa.shape<2>
"""
for shape, result in [
    ([-1, 4], "tensor<?x4xf32>"),
    ([3, 4], "tensor<3x4xf32>"),
    ([3, 4], "!m"),
]:
    reshape = Program(
        "%x: !m",
        result,
        SHAPE.format("s", shape)
        + f"%r = tosa.reshape %x, %s : (!m, !tosa.shape<2>) -> {result}",
    )
    reshape.gives(ramp(3, 4), ramp(2, 6))
    reshape.fails("'tosa.reshape' op", ramp(3, 3))

window = Program(
    "%x: !m",
    "tensor<2x3xf32>",
    SHAPE.format("o", [1, 0])
    + SHAPE.format("n", [2, 3])
    + """%r = tosa.slice %x, %o, %n
        : (!m, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x3xf32>""",
)
window.gives(ramp(3, 3)[1:], ramp(3, 3))
window.fails("'tosa.slice' op has a range that leaves dimension 0", ramp(2, 3))
window.fails("'tosa.slice' op has a range that leaves dimension 1", ramp(3, 2))

gather = Program(
    "%x: tensor<1x4x2xf32>, %i: tensor<1x2xi32>",
    "tensor<1x2x2xf32>",
    """%r = tosa.gather %x, %i
        : (tensor<1x4x2xf32>, tensor<1x2xi32>) -> tensor<1x2x2xf32>""",
)
gather.gives(ramp(1, 4, 2)[:, [3, 0]], ramp(1, 4, 2), np.int32([[3, 0]]))
for bad in [4, -1]:
    gather.fails("'tosa.gather' op has an index", ramp(1, 4, 2), np.int32([[0, bad]]))

scatter = Program(
    "%x: tensor<1x4x1xf32>, %i: tensor<1x1xi32>, %y: tensor<1x1x1xf32>",
    "tensor<1x4x1xf32>",
    """%r = tosa.scatter %x, %i, %y
        : (tensor<1x4x1xf32>, tensor<1x1xi32>, tensor<1x1x1xf32>) -> tensor<1x4x1xf32>""",
)
scatter.gives([[[0], [1], [2], [0]]], ramp(1, 4, 1), np.int32([[3]]), ramp(1, 1, 1))
scatter.fails("'tosa.scatter' op", ramp(1, 4, 1), np.int32([[4]]), ramp(1, 1, 1))

concat = Program(
    "%x: !m, %y: !m", "!m", "%r = tosa.concat %x, %y {axis = 1 : i32} : (!m, !m) -> !m"
)
concat.gives(ramp(3, 2), ramp(3, 0), ramp(3, 2))
for height in [2, 4]:
    concat.fails("'tosa.concat' op", ramp(3, 4), ramp(height, 4))

# A `named` op after one of TOSA keeps its own message.
matmul = Program(
    "%x: !m {named.dims = #named.dims<A, B>}, %y: !m {named.dims = #named.dims<A, B>}",
    "!m",
    """%0 = tosa.abs %y : (!m) -> !m
    %r = named.mul %0, %x : !m, !m -> !m""",
)
matmul.fails(
    "'named.mul' op needs equal sizes for dimension 'A'", ramp(2, 3), ramp(3, 3)
)
