# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Call graphs that would make inlining explode, and names that C also uses."""

import numpy as np
from numpy.testing import assert_allclose

from Support.targets import Function
from Support.tools import run


def make_graph(depth, calls):
    """Each function calls the one before it `calls` times; the first adds 1."""
    text = "func.func private @f0(%v0: f64) -> f64 { %one = arith.constant 1.0 : f64\n%r = arith.addf %v0, %one : f64\nreturn %r : f64 }\n"
    for level in range(1, depth + 1):
        body = "".join(
            f"%v{i + 1} = func.call @f{level - 1}(%v{i}) : (f64) -> f64\n"
            for i in range(calls)
        )
        name = "@main" if level == depth else f"private @f{level}"
        text += (
            f"func.func {name}(%v0: f64) -> f64 {{ {body} return %v{calls} : f64 }}\n"
        )
    return text


assert Function(make_graph(20, 2))(0.0) == [2.0**20]
assert "llvm.call @f" not in run(
    "named-opt", "--named-to-cpu", input=make_graph(3000, 1).encode()
)

# A long program: equal ops share their code, and ops that differ only in a constant or
# in the order of their operands do not.
STEP = """
%c{i} = arith.constant dense<{c}.0> : !v
%p{i} = arith.mulf %v{i}, %c{i} : !v
%v{j} = arith.subf {operands} : !v"""
steps = "".join(
    STEP.format(
        i=i, j=i + 1, c=2 + i % 3, operands=f"%p{i}, %v0" if i % 2 else f"%v0, %p{i}"
    )
    for i in range(24)
)
long = (
    f"!v = tensor<3xf64>\nfunc.func @main(%v0: !v) -> !v {{ {steps} return %v24 : !v }}"
)
expected = start = np.array([1.0, 2.0, -3.0])
for i in range(24):
    expected = (expected * (2 + i % 3) - start) * (1 if i % 2 else -1)
assert_allclose(Function(long, optimize=False)(start)[0], expected, rtol=0)
lowered = run("named-opt", "--named-to-cpu=optimize=false", input=long.encode())
assert 1 <= lowered.count("llvm.fmul") <= 6
assert "noinline" in lowered

exp = Function(
    """
func.func private @erf(%x: f64) -> f64 attributes {no_inline} {
  %y = math.erf %x : f64
  return %y : f64
}
func.func @exp(%x: f64) -> f64 {
  %y = func.call @erf(%x) : (f64) -> f64
  %z = math.exp %y : f64
  return %z : f64
}""",
    "exp",
)
assert_allclose(exp(np.inf)[0], np.e, rtol=1e-15)
