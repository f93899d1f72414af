# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""The ops that make tensors; random ones against the definition of Philox."""

import json

import numpy as np

from Support.programs import ELEMENTS, Program


def philox(counter, key):
    """Philox4x32-10 of Salmon et al., on Python integers or arrays of uint64."""
    (a, b, c, d), (k0, k1) = counter, key
    for _ in range(10):
        p, q = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = q >> 32 ^ b ^ k0, q & 0xFFFFFFFF, p >> 32 ^ d ^ k1, p & 0xFFFFFFFF
        k0, k1 = (k0 + 0x9E3779B9) & 0xFFFFFFFF, (k1 + 0xBB67AE85) & 0xFFFFFFFF
    return a, b, c, d


# The known answer that the authors publish for a counter and key of 0.
assert philox((0, 0, 0, 0), (0, 0)) == (0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8)


def fractions(shape, seed, bits):
    position = np.arange(np.prod(shape), dtype=np.uint64).reshape(shape)
    zero = np.zeros_like(position)
    words = philox((position, zero, zero, zero), (seed % 2**32, seed % 2**64 >> 32))
    return [((words[i] << 32 | words[i + 1]) >> 64 - bits) / 2**bits for i in (0, 2)]


program = Program()
rows = program.index(3)
for dtype in ELEMENTS:
    program.expect("zeros", [], "", np.zeros((2, 0), dtype))
    program.expect("ones", [rows], "", np.ones((3, 1), dtype), dynamic=[True, False])
    program.expect("full", [], "1", np.ones((), dtype))
    unset = program.op("empty", [rows], "", np.zeros(3, dtype), dynamic=[True])
    zeros = program.op("zeros", [], "", np.zeros(3, dtype))
    program.expect("assign", [unset, zeros], "", zeros.array)
program.expect("full", [], "255", np.full(2, 255, np.uint8))
program.expect("full", [], str(-(2**63)), np.full(2, -(2**63), np.int64))
program.expect("full", [], "-inf", np.full(2, -np.inf, np.float16))
program.expect("full", [], "0.1", np.full(2, 0.1))
program.check(ulps=0)

program = Program()
for literal, dtype in [("[[200, 3]]", np.uint8), ("[[1.5, -2.0]]", np.float16)]:
    values = np.array(json.loads(literal), dtype)
    program.expect("constant", [], f"dense<{literal}>", values)
program.check(ulps=0)

shape = (70, 1, 1001)
uniform, normal = Program(), Program()
for dtype, bits in [(np.float16, 11), (np.float32, 24), (np.float64, 53)]:
    values = fractions(shape, 42, bits)[0].astype(dtype)
    uniform.expect("rand", [], "seed 42", values)
    u, v = fractions(shape, 7, max(bits, 24))
    values = np.sqrt(-2 * np.log(1 - u)) * np.cos(2 * np.pi * v)
    assert abs(values.mean()) < 0.02 and abs(values.std() - 1) < 0.02
    normal.expect("randn", [], "seed 7", values.astype(dtype))
seed = -(2**40) - 5
operands = [uniform.index(shape[2]), uniform.index(seed)]
values = fractions(shape, seed, 24)[0].astype(np.float32)
uniform.expect("rand", operands, "seed ?", values, dynamic=[False, False, True])
uniform.check(ulps=0)
normal.check(absolute=32)
for one, many in zip(normal.call(threads=1), normal.call(threads=3), strict=True):
    assert one.tobytes() == many.tobytes()
