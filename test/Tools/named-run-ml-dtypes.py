# REQUIRES: compiler, full
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""bf16 files and arithmetic agree with ml_dtypes, for every value."""

from pathlib import Path

import numpy as np
from ml_dtypes import bfloat16
from numpy.testing import assert_array_equal

from Support.tools import run

Path("square.mlir").write_text("""
func.func @main(%x: tensor<?xbf16>) -> tensor<?xbf16> {
  %y = arith.mulf %x, %x : tensor<?xbf16>
  return %y : tensor<?xbf16>
}""")
x = np.arange(2**16, dtype=np.uint16).view(bfloat16)
np.save("x.npy", x)
run("named-run", "square.mlir", "--input", "x.npy", "--output", "y.npy")
with np.errstate(all="ignore"):
    assert_array_equal(
        np.load("y.npy").view(bfloat16).astype("f4"), (x * x).astype("f4")
    )
