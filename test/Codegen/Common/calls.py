# RUN: %python %s
"""Call graphs that would make inlining explode, and names that C also uses."""

import driver
import numpy as np
from numpy.testing import assert_allclose
from tools import run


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


assert driver.Function(make_graph(20, 2))(0.0) == [2.0**20]
assert "llvm.call @f" not in run(
    "named-opt", "--named-to-cpu", input=make_graph(3000, 1).encode()
)

exp = driver.Function(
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
