# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Programs long enough to have large alias sets, and to be cut into parts."""

import random

import numpy as np
from numpy.testing import assert_array_equal

from Support import capi
from Support.targets import Function

PRELUDE = """
!v = tensor<8xi64>
#same = affine_map<(i) -> (i)>
#add = {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
func.func private @pass(%a: !v, %b: !v) -> (!v, !v) attributes {no_inline} {
  return %b, %a : !v, !v
}
func.func private @update(%a: !v, %b: !v) -> !v attributes {no_inline} {
  %r = linalg.add ins(%a, %b : !v, !v) outs(%a : !v) -> !v
  return %r : !v
}
"""


def accumulate(result, into, term):
    return f"""{result} = linalg.generic #add ins({term} : !v) outs({into} : !v) {{
      ^bb0(%x: i64, %y: i64):
        %z = arith.addi %x, %y : i64
        linalg.yield %z : i64
      }} -> !v"""


def insert(a, b):
    return np.concatenate([a[:1], b[3:7], a[5:]])


# Each makes R of A and B, and may share memory with them or write into A.
STEPS = [
    (accumulate("R", "A", "B"), np.add),
    (
        """R_ = tensor.extract_slice B[3] [4] [1] : !v to tensor<4xi64>
        R = tensor.insert_slice R_ into A[1] [4] [1] : tensor<4xi64> into !v""",
        insert,
    ),
    (
        f"""R = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = A) -> !v {{
          {accumulate("%u", "%t", "B")}
          scf.yield %u : !v
        }}""",
        lambda a, b: a + 2 * b,
    ),
    (
        f"""R = scf.if %no -> !v {{
          {accumulate("%u", "A", "B")}
          scf.yield %u : !v
        }} else {{
          scf.yield B : !v
        }}""",
        lambda a, b: b,
    ),
    ("R = arith.select %no, B, A : !v", lambda a, b: a),
    ("R, R_ = func.call @pass(A, B) : (!v, !v) -> (!v, !v)", lambda a, b: b),
    ("R = func.call @update(A, B) : (!v, !v) -> !v", np.add),
]


def check_aliases(seed, length=60):
    choose = random.Random(seed)
    values = [np.arange(8), np.arange(8) ** 2 + 1]
    lines = []
    for number in range(2, length):
        text, compute = choose.choices(STEPS, [6, 6, 1, 1, 1, 1, 1])[0]
        a = number - 1 if choose.random() < 0.7 else choose.randrange(number)
        b = choose.randrange(max(number - 5, 0), number)
        for letter, index in ("A", a), ("B", b), ("R", number):
            text = text.replace(letter, f"%v{index}")
        lines.append(text)
        values.append(compute(values[a], values[b]))
    kept = [*choose.choices(range(length), k=4), length - 2, length - 1]
    types = ", ".join(["!v"] * len(kept))
    body = "\n".join(lines)
    text = f"""{PRELUDE}
    func.func @main(%v0: !v, %v1: !v, %no: i1) -> ({types}) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      {body}
      return {", ".join(f"%v{index}" for index in kept)} : {types}
    }}"""
    arguments = [x.copy() for x in values[:2]]
    results = Function(text, optimize=seed % 2 == 0)(*arguments, False)
    for got, index in zip([*results, *arguments], [*kept, 0, 1], strict=True):
        assert_array_equal(got, values[index], err_msg=f"seed {seed}, %v{index}")


for seed in range(6):
    check_aliases(seed)

# Sizes, views, a stack buffer and carried values cross the cuts of a loop's body.
COUNT = 70
body = "".join(
    f"""
    %w{n} = tensor.extract_slice %x[{n}] [%size] [1] : !d to !d
    %t{n + 1} = func.call @add(%t{n}, %w{n}) : (!d, !d) -> !d
    %old{n} = memref.load %count[] : memref<i64>
    %new{n} = arith.addi %old{n}, %one : i64
    memref.store %new{n}, %count[] : memref<i64>
    %fits{n} = arith.cmpi sle, %new{n}, %most : i64
    cf.assert %fits{n}, "step {n} is too many"
    """
    for n in range(COUNT)
)
looped = Function(
    f"""
!d = tensor<?xi64>
func.func private @add(%a: !d, %b: !d) -> !d attributes {{no_inline}} {{
  %r = arith.addi %a, %b : !d
  return %r : !d
}}
func.func @main(%x: !d, %size: index, %most: i64) -> !d {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %count = memref.alloca() : memref<i64>
  memref.store %zero, %count[] : memref<i64>
  %start = tensor.extract_slice %x[0] [%size] [1] : !d to !d
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%t0 = %start) -> !d {{
    {body}
    scf.yield %t{COUNT} : !d
  }}
  return %r : !d
}}"""
)
x = np.arange(COUNT + 5) ** 2
expected = x[:3] + 2 * sum(x[n : n + 3] for n in range(COUNT))
assert_array_equal(looped(x, 3, 2 * COUNT)[0], expected)
try:
    looped(x, 3, COUNT + 50)
except capi.Error as error:
    assert "step 50 is too many" in str(error), error
else:
    raise AssertionError("the call succeeded")
assert capi.count_live_buffers() == 0

# Many parts of dynamic sizes, some of them empty.
parts = [np.arange(n % 4 * 2).reshape(-1, 2) + n for n in range(40)]
names = [f"%p{n}" for n in range(len(parts))]
joined = Function(
    f"""
!m = tensor<?x2xi64>
func.func @main({", ".join(f"{name}: !m" for name in names)}) -> !m {{
  %r = tensor.concat dim(0) {", ".join(names)} : ({", ".join(["!m"] * len(parts))}) -> !m
  return %r : !m
}}"""
)
assert_array_equal(joined(*parts)[0], np.concatenate(parts))
