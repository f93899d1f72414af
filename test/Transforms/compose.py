# TARGETS: cpu cuda-emulated cuda
# REQUIRES: compiler
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %if mpi %{ %mpiexec %}
"""The three passes in a row, and `named-run` on what they give, against NumPy."""

import sys
from pathlib import Path

import numpy as np

from Support.tools import run

Path("loss.mlir").write_text("""
!w = tensor<3xf64, #named.dims<K>>
func.func @main(%w: !w, %x: tensor<3xf64>) -> tensor<f64> {
  %dot = named.matmul %w, %x : !w, tensor<3xf64> -> tensor<f64>
  %y = named.sin %dot : tensor<f64> -> tensor<f64>
  return %y : tensor<f64>
}""")
random = np.random.default_rng(0)
w, x = random.normal(size=3), random.normal(size=(3, 5))
np.save("w.npy", w)
np.save("x.npy", x)
GRAD, VMAP = "--named-grad", "--named-vmap=dim=B argnums=1 at=1"


def check(passes, want, *inputs, ranks=1):
    run("named-opt", "loss.mlir", *passes, "-o", "new.mlir")
    files = [f"--input={name}.npy" for name in ("w", "x", *inputs)]
    launcher = [*sys.argv[1:], "-n", ranks] if ranks > 1 else []
    run(*launcher, "named-run", "new.mlir", *files, "--output=result.npy")
    np.testing.assert_allclose(np.load("result.npy"), want, rtol=1e-12)
    Path("result.npy").unlink()


each = (np.cos(w @ x) * x).T
np.save("g.npy", g := random.normal(size=5))
check([GRAD, VMAP], each)
check([VMAP, "--named-grad=vjp"], g @ each, "g")
for ranks in (1, 2, 3) if sys.argv[1:] else (1,):
    check([GRAD, VMAP, "--named-shard=dim=B"], each, ranks=ranks)
    shard = f"--named-shard=dim=K ranks={ranks}"
    check([VMAP, "--named-grad=vjp", shard], g @ each, "g", ranks=ranks)
check(["--named-shard=dim=K", VMAP], np.sin(w @ x), ranks=2 if sys.argv[1:] else 1)
