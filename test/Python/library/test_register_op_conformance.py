"""A schema alone gives PyTorch's names for broadcasting, `out=` and ops in place."""

import json
import re

import named_mlir as nm
import numpy as np
import pytest

from checks import raises
from processes import ROOT

POINTWISE = "add|sub|mul|div|true_divide|pow|atan2|hypot|eq|ne|lt|le|gt|ge|logaddexp"


def unnamed(*tensors, out=None):
    return nm.tensor(np.zeros(np.broadcast_shapes(*(x.shape for x in tensors)), "f4"))


FORMS = {
    r"T\.OP\(a, b\)|a\.OP\(b\)": "f(Tensor<...> a, Tensor<...> b) -> Tensor<...>",
    r"\(?T\.OP\(a, b, out=c\)(, c\)\[1\])?": (
        "f.out(Tensor<...> a, Tensor<...> b, *, Tensor(a!)<...> out) -> Tensor(a!)"
    ),
    r"\(?a\.OP_\(b\)(, a\)\[1\])?": "f_(Tensor(a!)<...> a, Tensor<...> b) -> Tensor(a!)",
}

RECORDED = ROOT / "test/Python/Inputs/conformance/torch-named.jsonl"


@pytest.mark.parametrize(
    "form, schema", FORMS.items(), ids=["plain", "out", "in-place"]
)
def test_recorded_cases(form, schema):
    cases = map(json.loads, RECORDED.read_text("utf-8").splitlines())
    op, counts = nm.register_op(schema, unnamed), [0, 0]
    for case in cases:
        expect = case["expect"]
        if not re.fullmatch(form.replace("OP", f"({POINTWISE})"), case["expr"]):
            continue
        if expect.get("error") == "usage":  # Of element types.
            continue
        given = {
            name.replace("c", "out"): nm.tensor(
                np.zeros(spec["shape"], "f4"), names=tuple(spec["names"])
            )
            for name, spec in case["inputs"].items()
        }
        counts["error" in expect] += 1
        print(case["id"], flush=True)
        if "error" in expect:
            with raises(
                nm.NamedError, f"{schema.split('(')[0]}()", *expect["mentions"]
            ):
                op(**given)
            continue
        result, (wanted,) = op(**given), expect["results"]
        assert [list(result.names), list(result.shape)] == [
            wanted["names"],
            wanted["shape"],
        ]
        assert "!" not in schema or result is given.get("out", given["a"])
    assert min(counts) > 5, counts
