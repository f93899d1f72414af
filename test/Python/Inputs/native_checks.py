"""Helpers for the tests of `named_mlir._native`."""

import os
import sys

import numpy as np
from named_mlir import _native

from Support.tools import run

Array, Error = _native.Array, _native.Error

ADD = """
!t = tensor<?x?xf32, #named.dims<N, C>>
func.func @main(%a: !t, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c = named.add %a, %b : !t, tensor<?x?xf32> -> tensor<?x?xf32>
  return %c : tensor<?x?xf32>
}
"""


def give_constant(number):
    """A program of its own for each number."""
    return f"""
    func.func @main() -> index {{
      %c = arith.constant {number} : index
      return %c : index
    }}"""


def build(text, *, entry="", target=None, optimize=False, strict=False):
    program = text.encode() if isinstance(text, str) else text
    return _native.compile(
        program,
        entry=entry,
        target=target or _native.default_target(),
        optimize=optimize,
        strict=strict,
        trusted=False,
    )


def share(array):
    return Array.from_dlpack(array)


def read(array):
    return np.from_dlpack(array, device="cpu")


def call(function, *arguments):
    """Takes arrays of either kind or numbers, and gives NumPy's arrays."""
    given = [share(a) if isinstance(a, np.ndarray) else a for a in arguments]
    return [np.from_dlpack(result) for result in function(given, False)]


def refuse(says, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except Error as error:
        assert says in str(error), error
        return error
    raise AssertionError(f"nothing failed with {says!r}")


def run_script(code, **variables):
    """Runs it in a new interpreter, with this module's names, and gives its output."""
    code = f"from native_checks import *\nfrom named_mlir import _native\n{code}"
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return run(sys.executable, "-c", code, env=environment, timeout=300).strip()
