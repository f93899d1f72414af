# REQUIRES: compiler, x86-64
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""--cpu decides the instructions and the schedule, and a call checks for them."""

import os
import re
import sys
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from Support import c_interface
from Support.libraries import build, call, refuse_call
from Support.tools import run

PROGRAM = """
!t = tensor<?x?xf32>
!h = tensor<?x?xf16>
!b = tensor<?x?xbf16>
func.func @main(%x: !t) -> (!t, !h, !t) {
  %m = named.matmul %x, %x : !t, !t -> !t
  %e = named.exp %m : !t -> !t
  %h = named.cast %x : !t -> !h
  %d = named.cast %x : !t -> tensor<?x?xf64>
  %b = named.cast %d : tensor<?x?xf64> -> !b
  %w = named.cast %b : !b -> !t
  return %e, %h, %w : !t, !h, !t
}
"""
x = np.random.default_rng(0).normal(0, 0.1, (37, 37)).astype("f4")

if len(sys.argv) > 1:
    function = c_interface.Function(sys.argv[1])
    refuse_call(function, x, says="avx2", status=c_interface.UNAVAILABLE)
    sys.exit()

flags = set(re.search(r"flags\s*: (.*)", Path("/proc/cpuinfo").read_text())[1].split())
for cpu, register, fused, needs in [
    ("x86-64", "xmm", False, set()),
    ("x86-64-v3", "ymm", True, {"avx2", "fma", "bmi2", "f16c"}),
    ("znver4", "zmm", True, {"avx512f", "avx512_bf16", "avx512vbmi"}),
]:
    function = build(PROGRAM, "--cpu", cpu)
    assert function.description.processor == cpu.encode()
    path = function.library._name
    code = run("llvm-objdump", "-d", path)
    kernels = "".join(re.findall(r"<named\.\w+_kernel.*?\n\n", code, re.S))
    assert max(set(re.findall(r"%([xyz]mm)", kernels))) == register, cpu
    assert ("vfmadd" in kernels) == fused, cpu
    # Without FMA a polynomial would call fmaf at each step.
    assert "fmaf" not in code and ("expf" in kernels) != fused, cpu

    if needs <= flags:
        powers, halves, rounded = call(function, x)
        assert_allclose(powers, np.exp(x.astype("f8") @ x), rtol=1e-6)
        assert_array_equal(halves, x.astype("f2"))
        assert_allclose(rounded, x, rtol=2**-8)
    else:
        says = "this processor lacks instructions that the library was compiled for"
        refuse_call(function, x, says=says, status=c_interface.UNAVAILABLE)
    if fused:
        without = {**os.environ, "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2"}
        run(sys.executable, __file__, path, env=without)
