# REQUIRES: full
# RUN: %python %s %root/examples
"""IREE compiles our linalg output for attention, and gets NumPy's values."""

import sys
from pathlib import Path

import iree.compiler
import iree.runtime
import numpy as np

from Support.tools import run

sys.path.append(sys.argv[1])
from attention import EMBED, attention

SOURCE = Path(sys.argv[1], "attention.mlir").read_text()


def load(source):
    linalg = run("named-opt", "--convert-named-to-linalg", input=source.encode())
    assert "linalg." in linalg and "named." not in linalg.replace("'named.", ""), linalg
    binary = iree.compiler.compile_str(
        linalg,
        target_backends=["llvm-cpu"],
        extra_args=["--iree-llvmcpu-target-cpu=generic"],
    )
    return iree.runtime.load_vm_flatbuffer(binary, driver="local-sync").main


def compare(function, batch, seq):
    rng = np.random.default_rng(0)
    inputs = [rng.standard_normal((batch, seq, EMBED))]
    inputs += [rng.standard_normal((EMBED, EMBED)) / np.sqrt(EMBED) for _ in range(4)]
    result = function(*(array.astype(np.float32) for array in inputs)).to_host()
    np.testing.assert_allclose(result, attention(*inputs), rtol=0, atol=1e-4)
    print(batch, seq, abs(result - attention(*inputs)).max())


static = SOURCE.replace("?x?x", "3x17x").replace("x?x", "x17x")
assert "?" not in static
compare(load(static), 3, 17)

dynamic = load(SOURCE)
for batch, seq in [(1, 1), (2, 8), (4, 100)]:
    compare(dynamic, batch, seq)
