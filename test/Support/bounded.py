"""Programs that must stay in bounds, or say why they cannot."""

import re

import numpy as np

from Support import capi
from Support.targets import Function
from Support.tools import run

HEADER = """!v = tensor<?xf32>
!m = tensor<?x?xf32>
!b = memref<?xf32>
!bb = memref<?x?xf32>
#id = affine_map<(i) -> (i)>
"""
HUGE = 2**62


def ramp(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


class Program:
    """A function whose `body` defines `%r`, and may call those `beside` it."""

    def __init__(self, arguments, result, body, beside=""):
        self.text = f"""{HEADER}func.func @main({arguments}) -> {result} {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %zero = arith.constant 0.0 : f32
          {body}
          return %r : {result}
        }}
        {beside}"""
        self.function = Function(self.text)

    def gives(self, expected, *inputs):
        (got,) = self.function(*inputs)
        assert got.shape == np.shape(expected), (got, expected)
        np.testing.assert_array_equal(got, expected)

    def fails(self, says, *inputs):
        try:
            self.function(*inputs)
        except capi.Error as error:
            assert re.search(r":\d+:\d+: ('|integer)", str(error)), error
            assert says in str(error), (inputs, error)
        else:
            raise AssertionError(f"no failure that says {says!r} for {inputs}")

    def keeps_threads(self):
        flags = "--named-to-cpu", "--mlir-print-debuginfo", "--mlir-print-local-scope"
        lowered = run("named-opt", *flags, input=self.text.encode())
        line = self.text[: self.text.index("scf.forall")].count("\n") + 1
        assert f'omp.terminator loc("<stdin>":{line}:' in lowered
