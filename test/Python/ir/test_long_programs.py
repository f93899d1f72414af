"""What would make a long trace slow to compile must not grow with its length."""

import re

import named_mlir as nm
import numpy as np
from numpy.testing import assert_allclose

from Support.tools import ir_after, run


def lower(function, arguments, *flags, **settings):
    text = nm.jit(function, **settings).mlir(*arguments)
    return run("named-opt", *flags, input=text.encode())


def list_functions(function, *arguments):
    """The number of lines of each function in the LLVM dialect."""
    text = lower(function, arguments, "--named-to-cpu")
    bodies = re.findall(r"^  llvm.func .*\{\n((?:  [ ^].*\n)+)", text, re.MULTILINE)
    return [body.count("\n") for body in bodies]


def recur(weight, inputs):
    states = [inputs[0]]
    for x in inputs:
        states.append((states[-1] @ weight + x).tanh())
    return nm.stack(states)


def test_slices_share_kernels_and_functions_stay_short():
    short, long = (
        list_functions(recur, nm.ones(4, 4), nm.ones(length, 2, 4))
        for length in (50, 150)
    )
    assert max(long) < 1.2 * max(short)
    # All that is added is a part for every few steps.
    assert len(long) - len(short) < 100 / 5


def test_values_of_a_long_recurrence():
    random = np.random.default_rng(0)
    weight, inputs = random.normal(0, 0.3, (4, 4)), random.normal(size=(60, 2, 4))
    states = [inputs[0]]
    for x in inputs:
        states.append(np.tanh(states[-1] @ weight + x))
    result = nm.jit(recur)(nm.tensor(weight), nm.tensor(inputs))
    assert_allclose(result.numpy(), states, atol=1e-12)


def test_gradients_of_slices_are_joined_and_not_added():
    def loss(x):
        return sum((row * row).sum() for row in x)

    text = nm.jit(nm.grad(loss)).mlir(nm.ones(30, 2))
    assert text.count("named.cat") == 1
    assert "named.pad" not in text


def test_gradients_of_slices_with_gaps_and_overlaps():
    places = [np.s_[n : n + 3] for n in range(9)] + [np.s_[:n] for n in (0, 5, 12)]
    places += [np.s_[13], np.s_[13], np.s_[-1], np.s_[1:9:2], np.s_[:, 1], np.s_[2, 1:]]
    values = np.random.default_rng(1).normal(size=(16, 3))
    expected = np.zeros_like(values)
    for weight, place in enumerate(places, 1):
        expected[place] += weight * np.cos(values[place])

    def loss(x):
        return sum(n * x[place].sin().sum() for n, place in enumerate(places, 1))

    x = nm.tensor(values, names=["row", "column"])
    for dynamic in [], ["column"]:
        gradient = nm.jit(nm.grad(loss), dynamic=dynamic)(x)
        assert gradient.names == x.names
        assert_allclose(gradient.numpy(), expected, rtol=1e-12)


def test_slices_of_slices():
    def consume(x):
        totals = []
        for step in range(30):
            x = x[1:] if step % 10 else x[::2]
            totals.append(x.sum())
        return totals

    values = np.arange(400.0).reshape(200, 2) ** 2
    x = nm.tensor(values, names=["row", "column"])
    for dynamic in [], ["row"]:
        totals = nm.jit(consume, dynamic=dynamic)(x)
        assert [total.item() for total in totals] == consume(values)


def test_offsets_of_joined_parts_are_running_sums():
    parts = [nm.ones(2, names=["row"])] * 40
    joined = nm.jit(lambda parts: nm.cat(parts, "row"), dynamic="row")
    text = ir_after("named-free-early", joined.mlir(parts))
    assert text.count("memref.copy") == 40
    assert "s9" not in text
