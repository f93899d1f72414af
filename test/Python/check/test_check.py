"""`nm.check` on our own tensors: specs, options, hints and the report."""

import importlib.util
import pickle
import sys

import named_mlir as nm
import pytest

from findings import assert_named_opt_agrees, assert_silent, the_finding
from Support.tools import run

X = nm.ones(4, 4, 6)
NAMES = ["batch seq embed"]


def centre(x, keepdim=False):
    return x.sum(2) - x.sum(2).mean(1, keepdim=keepdim)


def test_a_finding_is_at_its_line_and_its_repair_mends_it():
    report = nm.check(centre, (X,), names=NAMES)
    finding = the_finding(report, "clash", "x.sum(2) - x.sum(2).mean")
    assert (finding.severity, finding.file) == ("error", __file__)
    assert any("from [batch, 1]" in note for note in finding.notes)
    assert pickle.loads(pickle.dumps(finding)) == finding
    assert "x.sum(2) - x.sum(2).mean" in str(report) and "1 finding;" in str(report)
    assert_named_opt_agrees(report)
    with pytest.raises(nm.NamedError, match="'seq' at position 1"):
        report.raise_for_findings()

    mended = nm.check(centre, (X,), {"keepdim": True}, names=NAMES)
    assert mended.results == [("batch", "seq")] and mended.coverage == 1
    assert mended.raise_for_findings() is None


def test_tensors_may_have_their_names_in_their_types():
    x = X.rename("batch", "seq", "embed")
    report = nm.check(lambda x: x - x.mean("batch"), x, independent="batch")
    the_finding(report, "independent", "x.mean")
    report = nm.check(lambda x: x[0].rename(None, "a") @ x[0].t(), x)
    assert [(x.severity, x.rule) for x in report.findings] == [("warning", "clash")]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("a * c", ("a", None, "c")),
        ("a, b, c", ("a", "b", "c")),
        ("... c", (None, None, "c")),
        ("a ... b c", ("a", "b", "c")),
        ("a b (g=2 n)", ("a", "b", "(g n)")),
        ("a b=4 (n 3)", ("a", "b", "(n *)")),
        ("a a c", ("a", "a", "c")),
    ],
)
def test_specs(spec, expected):
    assert nm.check(lambda x: x.exp(), X, names=spec).results == [expected]


def test_a_group_takes_a_size_from_another_spec():
    names = ["a b (g n)", "g"]
    report = nm.check(lambda x, y: x.view(4, 4, 2, 3), (X, nm.ones(2)), names=names)
    assert report.results == [("a", "b", "g", "n")]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (
            {"names": ["a b"]},
            "'a b' of `x` has 2 dimensions, but the tensor has rank 3",
        ),
        ({"names": ["a b c d ..."]}, "at least 4 dimensions"),
        ({"names": ["a b (g=4 n)"]}, r"\(g=4 n\), which does not divide the size 6"),
        ({"names": ["a b (g=2 n=2)"]}, "does not make the size 6 of dimension 2"),
        ({"names": ["a b (g=0 n)"]}, "does not divide"),
        ({"names": ["a b (g n)"]}, "leaves several sizes"),
        ({"names": ["a b (g=2 n"]}, "not closed"),
        ({"names": ["a b c)"]}, r"has '\)'"),
        ({"names": ["a b ((c))"]}, r"has '\(c'"),
        ({"names": ["a b höhe"]}, "has 'höhe'"),
        ({"names": ["a b c=-6"]}, "has 'c=-6'"),
        ({"names": ["... a ..."]}, "'...' twice"),
        ({"names": [*NAMES, "a"]}, "2 specs, for 1 arguments"),
        ({"names": {"xs": "a b c"}}, "'xs' has a spec .* did you mean 'x'"),
        ({"names": NAMES, "independent": "bath"}, "'bath' .* did you mean 'batch'"),
        ({"names": NAMES, "returns": "a"}, "'a' of result #0 has 1 dimension,"),
        ({"names": NAMES, "returns": ["...", "..."]}, "2 specs, for 1 tensors"),
        ({"names": NAMES, "disable": "sofmax"}, "no rule 'sofmax'.* softmax"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(options, said):
    with pytest.raises(nm.SpecError, match=said):
        nm.check(lambda x: x, (X,), **options)


@pytest.mark.parametrize("options", [{"names": [3]}, {"names": 3}, {"disable": [3]}])
def test_a_wrong_type(options):
    with pytest.raises(TypeError, match="must be"):
        nm.check(lambda x: x, (X,), **options)


def test_keys_are_arguments_or_patterns():
    def model(batch, *, scale):
        return batch["x"], batch["y"][0], batch["y"][1], scale

    batch = {"x": X.clone(), "y": [nm.ones(2), nm.ones(3)]}
    names = {"batch.y.*": "n", "batch.y.1": "m", "*.x": "a b c", "scale": "s"}
    report = nm.check(model, [batch], {"scale": nm.ones(5)}, names=names)
    assert report.results == [("a", "b", "c"), ("n",), ("m",), ("s",)]
    report = nm.check(model, [batch], {"scale": X}, names=[{"y": [None, "m"]}])
    assert report.results[1:3] == [(None,), ("m",)]


def test_returns():
    def swap(x):
        return x.transpose(0, 1)

    assert_silent(nm.check(swap, X, names=NAMES, returns="seq batch *"))
    the_finding(nm.check(swap, X, names=NAMES, returns=NAMES), "clash", "transpose")


def test_hints():
    def model(x, spec):
        nm.expect(x, spec)
        return nm.relabel(x, "... key *") + 1

    assert model(X, "no spec at all").shape == X.shape
    assert nm.expect(X, "a") is X and nm.relabel(X, "a") is X
    report = nm.check(model, (X, "batch ..."), names=NAMES)
    assert_silent(report)
    assert report.results == [("batch", "key", None)]
    the_finding(nm.check(model, (X, "seq ..."), names=NAMES), "clash", "nm.expect")
    with pytest.raises(nm.SpecError, match=r"'a' of expect\(\)"):
        nm.check(model, (X, "a"), names=NAMES)


def test_disable():
    assert_silent(nm.check(centre, X, names=NAMES, disable=["softmax", "clash"]))
    assert nm.check(centre, X, names=NAMES, disable="softmax").findings


IGNORING = """# -*- coding: {encoding} -*-
def model(x, y):  # é
    first = (
        x + x.transpose(0, 1)  {comment}
    )
    return first, y + y.t(), "# named: ignore"
"""


@pytest.mark.parametrize(
    ("comment", "lines"),
    [
        ("", [4, 6]),
        ("# named: ignore[clash]", [6]),
        ("# noqa  #named:ignore [softmax, clash] since it is square", [6]),
        ("# named: ignore", [6]),
        ("# named: ignore[softmax]", [4, 6]),
    ],
)
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("latin-1", "\r\n"), ("utf-8-sig", "\r\n")],
)
def test_a_comment_silences_its_statement(tmp_path, comment, lines, encoding, newline):
    path = tmp_path / 'a "módel".py'
    text = IGNORING.format(comment=comment, encoding=encoding.removesuffix("-sig"))
    path.write_text(text, encoding, newline=newline)
    module = importlib.util.module_from_spec(
        importlib.util.spec_from_file_location("m", path)
    )
    module.__spec__.loader.exec_module(module)
    report = nm.check(module.model, (X, nm.ones(3, 3)), names=[*NAMES, "row column"])
    assert [(x.file, x.line) for x in report.findings] == [
        (str(path), n) for n in lines
    ]
    assert_named_opt_agrees(report)


def test_silence_that_means_little_is_remarked_on():
    assert "no tensor has names" in str(nm.check(lambda x: x, X))
    report = nm.check(lambda x: x, nm.ones(1, 2), names="batch seq")
    assert "'batch' has size 1" in str(report)


def test_no_framework_is_imported():
    code = """import sys, named_mlir as nm
nm.check(lambda x: x, nm.ones(2), names="a").html()
try:
    nm.check(lambda x: x, [3])
except TypeError as error:
    print("needs" in str(error), "jax" in sys.modules, "torch" in sys.modules)"""
    assert run(sys.executable, "-c", code).split() == ["True", "False", "False"]
