# RUN: %python %s %S/Inputs/conformance/RULES.md
"""Each example in the statement of the rules, and its table of PyTorch's bugs."""

import pathlib
import re
import sys
import warnings

import named_mlir as nm

from checks import raises

warnings.simplefilter("ignore", nm.NamedWarning)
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
    print(expression, flush=True)
    if wanted := re.fullmatch(NOTATION, outcome.strip("`")):
        result = evaluate(expression)
        assert (result.names, result.shape) == read(wanted[1]), result
    else:
        with raises(nm.NamedError, *mentions):
            evaluate(expression)


text = pathlib.Path(sys.argv[1]).read_text("utf-8")
examples = re.findall(r"`([^`\n]+)` →\s(`[^`]+`|[a-z-]+)", text)
assert len(examples) == text.count("→")
for example in examples:
    check(*example)

check("<N,C>.squeeze('C')", "<N,C>")
check("<B,N,K> @ <K,B>", "duplicate", "'B'")
check("<B,K> @ <B,K,M>", "duplicate", "'B'")
check("<N,C>.masked_fill_(<C> > 0, 0)", "<N,C>")
check("T.cat([<?,?>, <N,C>], 'C')", "<N,C:4>")
check("T.mm(<?,?>, <?,?>, out=<P,Q>)", "out-mismatch", "'P'")
check("T.addmm(<?>, <?,?>, <?,?>, out=<P,Q>)", "out-mismatch", "'P'")
check("T.cat([<?:1,?>, <?:1,?>], out=<P,Q>)", "out-mismatch", "'P'")
check("T.addmv(<?>, <N,K:0>, <K:0>)", "<N>")
check("T.broadcast_tensors(<N,C>, <D>)", "mismatch", "'C'", "'D'")
check("<N,C>.expand_as(<P,Q>)", "mismatch", "'N'", "'P'")
check("<N>.bernoulli_(<P>)", "mismatch", "'N'", "'P'")
check("<C>.expand_as(<N,C>)", "<N,C>")
check("T.tensor(1.).flatten(0, 0, 'F')", "<F:1>")
check("<self>.rename(self='N')", "<N>")
check("<input>.rename_(input='N')", "<N>")
check("<N,C>.sum(['C', 'C'])", "duplicate", "'C'")
check("<N,C>.flatten('C', 'N', 'F')", "order", "'C'", "'N'")
check("<N,C:3> + <C:4>", "shape", "'C'")
check("<N,K:3> @ <K:4,M>", "shape", "'K'")
check("T.zeros(2, names=('N',), out=<?>)", "usage", "names=", "out=")
check("<F:6>.unflatten('F', {'class': 2, 'names': -1})", "<class,names:3>")
check("<name,self>.transpose('self', 'name').sum('name')", "<self>")
