"""Compares a case's libraries with NumPy in float64."""

import math
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import library
from cases import TOLERANCES, Array, Case
from notation import Sizes

# Calls a library on arrays in float64 or int64, and gives the results as those.
Caller = Callable[[library.Function, Case, Sequence[Array]], list[Array]]

# How NumPy holds each element type. It has no bf16, so that travels as its bits.
_STORAGE = {
    **{f"f{bits}": f"f{bits // 8}" for bits in (16, 32, 64)},
    **{f"i{bits}": f"i{bits // 8}" for bits in (8, 16, 32, 64)},
    "i1": "?",
    "bf16": "u2",
}


def store(values: Array, element: str) -> Array:
    """Rounds bf16 toward zero."""
    if element == "bf16":
        values = values.astype("f4").view("u4") >> np.uint32(16)
    return np.array(values, _STORAGE[element], order="C")


def widen(stored: Array, element: str) -> Array:
    if element == "bf16":
        stored = np.asarray(stored.astype("u4") << np.uint32(16)).view("f4")
    return stored.astype("i8" if element.startswith("i") else "f8")


def call_with_numpy(
    function: library.Function, case: Case, inputs: Sequence[Array]
) -> list[Array]:
    """A library for CUDA copies these to the device and back."""
    elements = [argument.element for argument in case.program.arguments]
    arrays = list(map(store, inputs, elements))
    results = function(
        *(
            library.make_tensor(array.ctypes.data, element, array.shape)
            for array, element in zip(arrays, elements, strict=True)
        )
    )
    return [
        widen(result.copy_to_numpy(_STORAGE[type.element]), type.element)
        for result, type in zip(results, case.program.results, strict=True)
    ]


def draw_inputs(case: Case, sizes: Sizes) -> list[Array]:
    generator = np.random.default_rng(zlib.crc32(f"{case.name} {sizes}".encode()))
    inputs = []
    for argument in case.program.arguments:
        shape = argument.get_shape(sizes)
        values: Array = (
            generator.integers(-9, 10, shape)
            if argument.element.startswith("i")
            else generator.normal(case.mean, case.deviation, shape)
        )
        stored = store(np.asarray(values), argument.element)
        inputs.append(widen(stored, argument.element))
    return inputs


def compare(case: Case, index: int, got: Array, expected: Array) -> float:
    """Returns the error over its tolerance, and raises if that is past 1."""
    if got.shape != expected.shape:
        raise AssertionError(f"result #{index} is {got.shape}, not {expected.shape}")
    element = case.program.results[index].element
    allowed = 0.0
    if not element.startswith("i"):
        tolerance = TOLERANCES["tf32" if case.element == "tf32" else element]
        allowed = (case.tolerance or tolerance) * float(abs(expected).max(initial=0))
    errors = np.asarray(abs(got - expected))
    wrong = ~(errors <= allowed)
    if wrong.any():
        first = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
        raise AssertionError(
            f"result #{index} has {wrong.sum()} wrong of {wrong.size}; at {first} it "
            f"is {got[first]}, not {expected[first]} within {allowed:.1e}"
        )
    return float(errors.max(initial=0)) / allowed if allowed else 0.0


def check_call(
    function: library.Function, case: Case, sizes: Sizes, call: Caller
) -> float:
    inputs = draw_inputs(case, sizes)
    try:
        results = call(function, case, inputs)
    except library.Error as error:
        if case.error and case.error in str(error) and error.status == library.FAILED:
            return 0.0
        raise
    if case.error:
        raise AssertionError(f"the call did not fail with '{case.error}'")
    expected = case.reference(*inputs)
    if not isinstance(expected, tuple):
        expected = (expected,)
    worst = 0.0
    for index, (got, want) in enumerate(zip(results, expected, strict=True)):
        want = np.asarray(want)
        if case.delivery == "repeated":
            # `call` gives the least and the greatest of the repeats, or their sum.
            is_summed = "N" not in case.program.results[index].dims
            want = want * count_repeats(case) if is_summed else np.stack([want, want])
        worst = max(worst, compare(case, index, got, want))
    return worst


def count_repeats(case: Case) -> int:
    sizes = case.get_sizes(case.shapes[0])
    types = [*case.program.arguments, *case.program.results]
    return 2**31 // max(math.prod(type.get_shape(sizes)) for type in types) + 3


def check(case: Case, folder: Path, small: bool, call: Caller) -> dict[str, Any]:
    """Tries every size of every library, whatever fails."""
    calls, worst, failures = 0, 0.0, []
    for name, static in case.list_libraries(small).items():
        function = library.Function(folder / f"{name}.so")
        for sizes in [static] if static else case.list_sizes(small):
            calls += 1
            try:
                worst = max(worst, check_call(function, case, sizes, call))
            except Exception as error:
                failures.append(f"{name} at {sizes}: {type(error).__name__}: {error}")
        if function.description.trim() != 0:
            failures.append(f"{name}: its memory could not be freed")
    return {"calls": calls, "error_over_tolerance": worst, "failures": failures}
