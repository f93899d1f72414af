# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Sizes that are dynamic in the program and turn out static or 0 when it is folded."""

import numpy as np

from Support import capi
from Support.targets import Function

V, M, CUBE = "tensor<?xf32>", "tensor<?x?xf32>", "tensor<?x?x?xf32>"
CONSTANTS = "".join(f"%c{i} = arith.constant {i} : index\n" for i in range(5))


def check(argument, result, body, x, expected, helper=""):
    text = (
        f"{helper}func.func @main(%x: {argument}) -> {result} {{\n"
        f"{CONSTANTS}{body}\nreturn %r : {result} }}"
    )
    for optimize in (True, False):
        before = x.copy()
        (got,) = Function(text, optimize=optimize)(x)
        np.testing.assert_array_equal(got, expected, text, strict=True)
        assert (x == before).all() and capi.count_forgotten_buffers() == 0, text


def numbers(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


# A view with gaps crosses a function's boundary.
x = numbers(4, 3)
narrow = f"%n = named.neg %x : {M} -> {M}\n%s = named.slice %n 1 to 2 : {M} -> {M}\n"
check(M, M, narrow.replace("%s =", "%r ="), x, -x[:, :2])
helper = (
    f"func.func private @f(%x: {M}) -> {M} attributes {{no_inline}} {{\n"
    f"%r = named.square %x : {M} -> {M}\nreturn %r : {M} }}\n"
)
check(M, M, f"{narrow}%r = call @f(%s) : ({M}) -> {M}", x, x[:, :2] ** 2, helper)

# A loop changes the size of a tensor whose first size is known.
for step, expected in [
    (f"named.cat %a, %a over [0] : {V}, {V}", np.tile(numbers(5), 8)),
    (f"named.slice %a 0 from 1 : {V}", numbers(5)[3:]),
]:
    loop = f"""%first = tensor.cast %x : tensor<5xf32> to {V}
      %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %first) -> {V} {{
        %next = {step} -> {V}
        scf.yield %next : {V}
      }}"""
    check("tensor<5xf32>", V, loop, numbers(5), expected)

# A branch picks between tensors of different sizes.
pick = f"""%n = named.size %x 0 : {V} -> index
  %few = arith.cmpi slt, %n, %c2 : index
  %tail = named.slice %x 0 from 1 : {V} -> {V}
  %r = arith.select %few, %tail, %x : {V}"""
check(V, V, pick, numbers(5), numbers(5))

# A dimension leaves beside another of size 1.
x, unit = numbers(1, 3, 5), "tensor<1x3x5xf32>"
check(
    unit, M, f"%r = named.select %x, %c2 2 at ? : {unit}, index -> {M}", x, x[:, :, 2]
)
x, column = numbers(6, 1), "tensor<?x1xf32>"
strided = f"""%n = named.neg %x : {column} -> {column}
  %s = named.slice %n, %c3 0 to ? step 3 : {column}, index -> {M}
  %r = named.flatten %s [0, 1] into F : {M} -> tensor<1xf32>"""
check(column, "tensor<1xf32>", strided, x, -x[:3:3].ravel())

# Empty results whose types do not say so.
x, four, nothing = numbers(4), "tensor<4xf32>", numbers(0)
check(four, V, f"%r = named.slice %x 0 from 4 : {four} -> {V}", x, nothing)
check(
    four,
    V,
    f"%r = named.slice %x, %c4 0 from 4 to ? : {four}, index -> {V}",
    x,
    nothing,
)
check(four, V, f"%r = named.slice %x, %c4 0 from ? : {four}, index -> {V}", x, nothing)
rows = "tensor<0x?xf32>"
check(
    rows,
    V,
    f"%r = named.flatten %x [0, 1] into F : {rows} -> {V}",
    numbers(0, 3),
    nothing,
)
split = f"""%n = named.size %x 1 : {M} -> index
  %r = named.unflatten %x, %c0, %n 0 into [A = ?, B = ?] : {M}, index, index -> {CUBE}"""
check(M, CUBE, split, numbers(0, 3), numbers(0, 3, 3))
across = "tensor<?x0xf32>"
check(
    across,
    V,
    f"%r = named.diagonal %x [1, 0] offset 1 : {across} -> {V}",
    numbers(3, 0),
    nothing,
)
join = f"""%e = named.zeros %c0 : index -> {V}
  %r = named.cat %e, %x, %e over [0] : {V}, {four}, {V} -> {V}"""
check(four, V, join, x, x)
scans = f"""%once = named.cumsum %x over [1] : {across} -> {M}
  %r = named.cumsum %once over [1] : {M} -> tensor<0x0xf32>"""
check(across, "tensor<0x0xf32>", scans, numbers(0, 0), numbers(0, 0))
