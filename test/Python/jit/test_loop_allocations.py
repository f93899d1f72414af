"""A compiled loop allocates nothing. The test reads the code that would."""

import functools
import subprocess
import types

import named_mlir as nm
import pytest

from loops import PROGRAMS, make_arrays

FLOW = types.SimpleNamespace(scan=functools.partial(nm.scan, over=None), cond=nm.cond)
NAMES = ("T", "N", "A"), ("A", "B"), ("N", "B")


def find_allocations_in_loops(text, pipeline):
    flags = [f"--named-to-{pipeline}", "--mlir-print-ir-after=named-hoist-allocations"]
    run = subprocess.run(
        ["named-opt", *flags], input=text, capture_output=True, text=True
    )
    assert run.returncode == 0 and "memref.alloc(" in run.stderr, run.stderr
    main = run.stderr.partition("func.func @main")[2].partition("\n  }\n")[0]
    found, depth, has_loop = [], None, False
    for line in main.splitlines():
        indent = len(line) - len(line.lstrip())
        if depth is not None and indent == depth and line.strip()[0] not in "}^":
            depth = None
        if depth is None and ("scf.for " in line or "scf.while" in line):
            depth, has_loop = indent, True
        elif depth is not None and indent > depth and "memref.alloc(" in line:
            found.append(line)
    assert has_loop
    return found


def settle(flow, xs, w, h):
    def step(carry):
        h, total, i = carry
        h = flow.cond(i % 2 == 0, lambda: (h @ w).tanh(), lambda: h)
        return h, total + h * xs[i], i + 1

    return nm.while_loop(lambda c: (c[2] < 5) & (c[0].sum() < 9), step, (h, h, 0))[1]


def get_text(function, dynamic):
    tensors = [nm.tensor(a, names=n) for a, n in zip(make_arrays(), NAMES, strict=True)]
    compiled = nm.jit(
        lambda *x: function(*[y.rename(None) for y in x]), dynamic=dynamic
    )
    return compiled.mlir(*tensors)


each_size = pytest.mark.parametrize("dynamic", [["T"], ["T", "N"]], ids="".join)


@each_size
@pytest.mark.parametrize("program", PROGRAMS)
def test_scans_and_their_gradients(program, dynamic):
    gradient = nm.grad(functools.partial(program, FLOW), (0, 1, 2))
    assert find_allocations_in_loops(get_text(gradient, dynamic), "cpu") == []


@each_size
@pytest.mark.parametrize("pipeline", ["cpu", "nvptx"])
def test_while_loops(dynamic, pipeline):
    text = get_text(functools.partial(settle, FLOW), dynamic)
    assert find_allocations_in_loops(text, pipeline) == []
