"""The recorded cases of Inputs/conformance, eagerly and under `jit`, family by family."""

import functools
import json
import random
import re
import sys
from collections import OrderedDict

import named_mlir as nm
import pytest
from named_mlir._dispatch import eager

from conformance import run as runner
from processes import ROOT
from Support.tools import run

pytestmark = pytest.mark.filterwarnings("ignore")

INPUTS = ROOT / "test/Python/Inputs"
FILES = {
    # From PyTorch.
    "recorded": INPUTS / "conformance/torch-named.jsonl",
    # Of the rules beyond PyTorch.
    "extended": INPUTS / "conformance/extended.jsonl",
    # Of utils/record/pytorch_cases.py, for other dtypes and edge cases.
    "edges": INPUTS / "edges.jsonl",
}
CPU, GPUS = ["cpu"], ["cuda-emulated", "cuda"]


@functools.cache
def read(name):
    return [json.loads(x) for x in FILES[name].read_text("utf-8").splitlines() if x]


def sample(name, count):
    cases = read(name)
    return [cases[i] for i in sorted(random.Random(0).sample(range(len(cases)), count))]


def traceable(name, is_dynamic=False):
    """The cases that neither write to their inputs nor read values."""
    excluded = r"\w_\(|out=|\.equal\("
    if is_dynamic:
        # A dynamic size is never broadcast, nor decides a rank or a number of results.
        excluded += r"|\bsqueeze|split|chunk|unbind"
    return [case for case in read(name) if not re.search(excluded, case["expr"])]


def by_family(quick, full):
    """Parametrizes a test by lists of a title, targets and cases."""
    parameters = []
    for rows, marks in (quick, ()), (full, pytest.mark.full):
        for title, targets, cases in rows:
            assert cases
            for family in dict.fromkeys(case["family"] for case in cases):
                own = [case for case in cases if case["family"] == family]
                name = f"{title}{'-full' if marks else ''}-{family}"
                parameters += [
                    pytest.param(x, own, id=f"{name}-{x}", marks=marks) for x in targets
                ]
    return pytest.mark.parametrize("target, cases", parameters)


def check_all(check, cases):
    verdicts = [(case, check(case)) for case in cases]
    if failures := [f"{c['id']}: {c['expr']}\n    {why}" for c, why in verdicts if why]:
        pytest.fail("\n".join(failures), pytrace=False)


check_eagerly = functools.partial(runner.check, "named_mlir")


@by_family(
    quick=[
        *[(name, CPU, read(name)) for name in FILES],
        ("recorded", GPUS, sample("recorded", 200)),
        ("extended", GPUS, sample("extended", 120)),
    ],
    full=[(name, GPUS, read(name)) for name in ("recorded", "extended")],
)
def test_eager(cases):
    check_all(check_eagerly, cases)


@by_family(
    quick=[
        ("recorded", CPU, sample("recorded", 200)),
        ("extended", CPU, sample("extended", 80)),
        ("recorded", GPUS, sample("recorded", 60)),
    ],
    full=[
        ("recorded", CPU + GPUS, sample("recorded", 700)),
        ("extended", CPU + GPUS, sample("extended", 400)),
    ],
)
def test_kernels_for_large_tensors(cases, monkeypatch):
    monkeypatch.setattr(eager, "SMALL", -1)
    check_all(check_eagerly, cases)


def check_traced(case, is_dynamic=False):
    """Returns why the case fails under `jit`, or None if it passes."""
    inputs = {
        variable: nm.tensor(runner.to_array(spec), names=spec["names"])
        for variable, spec in case["inputs"].items()
    }
    sizes = [
        pair for x in inputs.values() for pair in zip(x.names, x.shape, strict=True)
    ]
    names = {name for name, _ in sizes if name and (name, 1) not in sizes}
    scope = {"T": nm, "F": nm.nn.functional, "OrderedDict": OrderedDict}
    function = nm.jit(
        eval(f"lambda {', '.join(inputs)}: {case['expr']}", scope),
        dynamic=names if is_dynamic else (),
    )
    try:
        outcome = function(**inputs)
    except Exception as error:
        return runner.check_error(error, case["expect"])
    results = outcome if isinstance(outcome, tuple) else [outcome]
    expected = case["expect"].get("results")
    if expected is None or len(expected) != len(results):
        return f"gave {len(results)} results"
    return next(filter(None, map(runner.check_tensor, results, expected)), None)


@by_family(
    quick=[("recorded", CPU, traceable("recorded")[::16])],
    full=[(x, CPU + GPUS, traceable(x)[::7]) for x in ("recorded", "extended")],
)
def test_jit(cases):
    check_all(check_traced, cases)


@by_family(
    quick=[
        ("recorded", CPU, traceable("recorded", True)[::15]),
        ("extended", CPU, traceable("extended", True)[::19]),
    ],
    full=[(x, CPU + GPUS, traceable(x, True)[::5]) for x in ("recorded", "extended")],
)
def test_jit_with_dynamic_sizes(cases):
    check_all(functools.partial(check_traced, is_dynamic=True), cases)


def test_the_runner_as_a_program():
    options = "--module=named_mlir", "--sample=5"
    output = run(sys.executable, runner.__file__, FILES["recorded"], *options)
    assert output.endswith("5 passed, 0 failed\n")
