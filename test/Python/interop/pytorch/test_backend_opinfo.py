"""A seeded sample of PyTorch's OpInfo database, through the back end with no fallback."""

import random
import re
import warnings

import pytest
import torch
from named_mlir._interop.torch.aten import has_converter
from named_mlir._interop.torch.backend.decompositions import get_decompositions

with warnings.catch_warnings(action="ignore"):
    import opinfo

ENVIRONMENTS = ["peers"]

pytestmark = pytest.mark.filterwarnings("ignore:::torch")

#: The reasons for which a sample may be refused, and the Core ATen ops that we lack.
REFUSALS = r"named has no such op|torch.complex\d+ is not"
FOURIER = {"_fft_c2r", "_fft_r2c"}


def list_core_ops():
    names = [
        x[6:].partition(".")
        for x in torch._C._dispatch_get_all_op_names()
        if x[:6] == "aten::"
    ]
    ops = [getattr(getattr(torch.ops.aten, a), b or "default") for a, _, b in names]
    return [op for op in ops if torch.Tag.core in op.tags]


def test_all_of_core_aten():
    """Sizes and `item()` are Python's numbers, and `resize_` arrives as `resize`."""
    names = {
        op._schema.name[6:] for op in list_core_ops() if op not in get_decompositions()
    }
    lacking = {
        x for x in names if not has_converter(x.removesuffix("_")) and x[:4] != "sym_"
    }
    assert len(names) > 140 and lacking == FOURIER | {"_local_scalar_dense"}


@pytest.mark.parametrize(
    "target, count, dynamic",
    [("cpu", 250, False), ("cpu", 60, True), ("cuda-emulated", 60, False)],
)
def test_samples(count, dynamic, target):
    generator, outcomes = random.Random(f"{target} {dynamic}"), []
    pairs = [
        (op, dtype)
        for op in opinfo.op_db
        for dtype in opinfo.DTYPES
        if op.supports_dtype(dtype, "cpu")
    ]
    for op, dtype in generator.sample(pairs, count):
        with warnings.catch_warnings(action="ignore"):
            cases = opinfo.list_cases(op, dtype, 1, seed=1)
        outcomes += [(*opinfo.judge(case, dynamic), str(case)) for case in cases]
    assert not [
        (case, reason)
        for outcome, reason, case in outcomes
        if outcome == opinfo.WRONG
        or (outcome == opinfo.REFUSED and not re.match(REFUSALS, reason))
    ]
    assert sum(outcome == opinfo.PASSED for outcome, *_ in outcomes) > 0.7 * count


def test_a_wrong_value_is_found(monkeypatch):
    from named_mlir._interop.torch.aten import importer

    monkeypatch.setitem(importer._converters, "cos", importer._converters["sin"])
    op = next(op for op in opinfo.op_db if op.name == "sin")
    (case,) = opinfo.list_cases(op, torch.float32, 1, seed=1)
    # Only the gradient has a cosine.
    assert opinfo.judge(case)[0] == opinfo.WRONG
