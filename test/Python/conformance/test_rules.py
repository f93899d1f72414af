"""Each example in the statement of the rules, and its table of PyTorch's bugs."""

import re

import named_mlir as nm
import pytest

from checks import raises
from processes import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::named_mlir.NamedWarning")
NOTATION = r"<([\w?:,]*)>"


def read(dims):
    entries = [[*entry.split(":"), 2] for entry in dims.split(",") if entry]
    names = tuple(None if entry[0] == "?" else entry[0] for entry in entries)
    return names, tuple(int(entry[1]) for entry in entries)


def make(dims):
    names, shape = read(dims)
    return nm.ones(shape, names=names)


def evaluate(expression):
    code = re.sub(NOTATION, r"make('\1')", expression)
    return eval(code, {"T": nm, "make": make})


def check(expression, outcome, *mentions):
    if wanted := re.fullmatch(NOTATION, outcome.strip("`")):
        result = evaluate(expression)
        assert (result.names, result.shape) == read(wanted[1]), result
    else:
        with raises(nm.NamedError, *mentions):
            evaluate(expression)


RULES = (ROOT / "test/Python/Inputs/conformance/RULES.md").read_text("utf-8")
EXAMPLES = re.findall(r"`([^`\n]+)` →\s(`[^`]+`|[a-z-]+)", RULES)


def test_all_examples_are_found():
    assert len(EXAMPLES) == RULES.count("→")


@pytest.mark.parametrize("expression, outcome", EXAMPLES)
def test_example(expression, outcome):
    check(expression, outcome)


@pytest.mark.parametrize(
    "case",
    [
        ("<N,C>.squeeze('C')", "<N,C>"),
        ("<B,N,K> @ <K,B>", "duplicate", "'B'"),
        ("<B,K> @ <B,K,M>", "duplicate", "'B'"),
        ("<N,C>.masked_fill_(<C> > 0, 0)", "<N,C>"),
        ("T.cat([<?,?>, <N,C>], 'C')", "<N,C:4>"),
        ("T.mm(<?,?>, <?,?>, out=<P,Q>)", "out-mismatch", "'P'"),
        ("T.addmm(<?>, <?,?>, <?,?>, out=<P,Q>)", "out-mismatch", "'P'"),
        ("T.cat([<?:1,?>, <?:1,?>], out=<P,Q>)", "out-mismatch", "'P'"),
        ("T.addmv(<?>, <N,K:0>, <K:0>)", "<N>"),
        ("T.broadcast_tensors(<N,C>, <D>)", "mismatch", "'C'", "'D'"),
        ("<N,C>.expand_as(<P,Q>)", "mismatch", "'N'", "'P'"),
        ("<N>.bernoulli_(<P>)", "mismatch", "'N'", "'P'"),
        ("<C>.expand_as(<N,C>)", "<N,C>"),
        ("T.tensor(1.).flatten(0, 0, 'F')", "<F:1>"),
        ("<self>.rename(self='N')", "<N>"),
        ("<input>.rename_(input='N')", "<N>"),
        ("<N,C>.sum(['C', 'C'])", "duplicate", "'C'"),
        ("<N,C>.flatten('C', 'N', 'F')", "order", "'C'", "'N'"),
        ("<N,C:3> + <C:4>", "shape", "'C'"),
        ("<N,K:3> @ <K:4,M>", "shape", "'K'"),
        ("T.zeros(2, names=('N',), out=<?>)", "usage", "names=", "out="),
        ("<F:6>.unflatten('F', {'class': 2, 'names': -1})", "<class,names:3>"),
        ("<name,self>.transpose('self', 'name').sum('name')", "<self>"),
    ],
    ids=lambda case: case[0],
)
def test_where_pytorch_has_a_bug(case):
    check(*case)
