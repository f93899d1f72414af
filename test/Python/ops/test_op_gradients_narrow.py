"""Gradients in f32, f16 and bf16, against those in f64 at the same points."""

import named_mlir as nm
import numpy as np
import pytest

from op_cases import (
    Case,
    Sample,
    check_groups,
    choose_cases,
    compare,
    find_dynamic,
    slow,
)

#: A few roundings of each type; f32 also has approximated functions.
TOLERANCES = {nm.float32: 2**-18, nm.float16: 2**-7, nm.bfloat16: 2**-4}


def narrow(array):
    """Keeps the bits that all the types hold."""
    if array.dtype != np.float64:
        return array
    fraction, exponent = np.frexp(array)
    return np.asarray(np.ldexp(np.round(fraction * 256) / 256, exponent))


def check(cases):
    def function(tensors, dtype):
        def convert(own):
            return [x.to(dtype) if x.dtype is nm.float64 else x for x in own]

        found = [y[2] for y in map(Case.differentiate, cases, map(convert, tensors))]
        assert {x.dtype for own in found for x in own} == {dtype}
        return [[x.double() for x in own] for own in found]

    compiled = nm.jit(function, dynamic=find_dynamic(cases))
    tensors = [case.wrap(map(narrow, case.draw())) for case in cases]
    exact = compiled(tensors, nm.float64)
    for dtype, tolerance in TOLERANCES.items():
        for found, expected in zip(compiled(tensors, dtype), exact, strict=True):
            for a, b in zip(found, expected, strict=True):
                assert a.names == b.names, (a.names, b.names)
                compare(f"the gradient in {dtype}", a.numpy(), b.numpy(), tolerance)


@pytest.mark.parametrize(
    "sample",
    [
        Sample("named=0.05"),
        Sample("named", match="cdist.*inf"),
        slow(Sample("named=0.15", seed=1)),
    ],
    ids=str,
)
def test_against_float64(sample):
    # Each type draws other numbers.
    check_groups(choose_cases(sample, lambda case: case.flag != "random"), check)
