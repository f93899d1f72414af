"""Ranks that come apart get an error that says how, and the job goes on."""

import os
from pathlib import Path

import named_mlir as nm
import numpy as np
import pytest

from checks import counting, raises, same
from Support.tools import run

pytestmark = [
    pytest.mark.parametrize("target", ["cpu", "cuda-emulated"]),
    pytest.mark.usefixtures("in_tmp_path"),
    pytest.mark.parametrize("ranks", [2, 3]),
]


# Before the job is joined, as a program makes its weights.
UNSEEDED = nm.randn(3, names=["C"])
RANK, RANKS = nm.get_rank(), nm.get_world_size()
IS_ODD = RANK == 1

total = nm.jit(lambda x: x.sum("N"), shard="N")


def check_usable(value=1.0):
    same(total(nm.full([4], value, names=["N"])), 4 * value)


def is_refused(kind, says):
    """By rank 1."""
    return raises(kind) if IS_ODD else raises(nm.Error, f"rank 1 failed: {says}")


def test_one_default_seed():
    x, a = counting(4, 3, names="NC")
    weigh = nm.jit(lambda w, x: (x @ w).sum(), shard="N")
    same(weigh(UNSEEDED, x), (a @ UNSEEDED.numpy()).sum(), rtol=1e-4)
    with raises(nm.Error, "the ranks disagree on the argument `w`"):
        weigh(nm.randn(3, names=["C"], generator=nm.Generator()), x)


def test_arguments_that_differ():
    x, a = counting(4, 3, names="NC")
    w = nm.ones(3, names=["C"])
    step = nm.jit(lambda p, x, *, rate=1: p["w"] - rate * x.sum("N"), shard="N")
    with raises(nm.Error, "disagree on the argument `x`: rank 1", "from_local_part"):
        step({"w": w}, x + IS_ODD)
    with raises(nm.Error, "disagree on the argument `p['w']`"):
        step({"w": w + IS_ODD, "unused": w}, x)
    with raises(nm.Error, "disagree on the argument `rate`"):
        step({"w": w}, x, rate=2 + IS_ODD)
    own = np.full(3, RANK, "f")
    with raises(nm.Error, f"that the function refers to at {__file__}:"):
        nm.jit(lambda x: (x * own).sum(), shard="N")(x)

    # Neither the layout, nor a dict's order, nor a constant of no effect matters.
    strided = x.t().contiguous().t() if IS_ODD else x
    items = [("w", w), ("b", w * 2), ("rank", RANK)]
    same(step(dict(items[:: -1 if IS_ODD else 1]), strided), 1 - a.sum(0))


def test_a_result_that_one_rank_changes():
    x, a = counting(4, 3, names="NC")
    step = nm.jit(lambda w, x: w + x.sum("N"), shard="N")
    for change in [
        lambda w: w.add_(1),
        lambda w: w[1:].zero_(),
        lambda w: w.copy_(w.flip("C")),
        lambda w: w.numpy().fill(1),
    ]:
        w = step(nm.zeros(3, names=["C"]), x)
        if IS_ODD:
            w.tolist()
        same(step(w, x), 2 * a.sum(0))
        if IS_ODD:
            change(w)
        with raises(nm.Error, "disagree on the argument `w`"):
            step(w, x)

    values = np.zeros(3, "f")
    shared = nm.from_dlpack(values, names=["C"])
    step(shared, x)
    values[0] = RANK
    with raises(nm.Error, "disagree on the argument `w`"):
        step(shared, x)


def test_each_rank_passes_its_own_part():
    def descend(w, x):
        return w - nm.grad(lambda w: (x @ w).square().mean())(w), x * 2

    w, b = counting(2, names="C")
    for dynamic in ([], ["N"]):
        step = nm.jit(descend, shard="N", dynamic=dynamic)
        for lengths in ([2, 2, 2], [2, 1, 1], [1, 3, 0], [1, 0, 0]):
            ends = np.cumsum(lengths[:RANKS])
            a = counting(ends[-1], 2)[1]
            own = nm.tensor(np.split(a, ends)[RANK], names=["N", "C"])
            x = nm.from_local_part(own, "N")
            assert (x.shape, x.names) == (a.shape, ("N", "C"))
            if lengths[0] == 2:
                assert nm.local_part(x).data_ptr() == own.data_ptr()
            new, doubled = step(w, x)
            same(new, b - 2 * a.T @ (a @ b) / len(a), "C")
            same(doubled, 2 * a, "NC")
            same(x, a, "NC")

    with raises(nm.Error, "disagree on a part along 'N'"):
        nm.from_local_part(nm.ones(2, 2 + IS_ODD, names=["N", "C"]), "N")
    with raises(nm.Error, "finds no dim 'N'"):
        nm.from_local_part(nm.ones(2, names=["M" if IS_ODD else "N"]), "N")
    check_usable()


def test_a_call_that_one_rank_refuses():
    x = nm.ones(4, names=["N"])
    outer = nm.jit(lambda x: total(x) + 1)
    gradient = nm.grad(total)
    outer(x)
    for function, bad, kind in [
        (total, x.rename("M"), nm.NamedError),
        (total, {1}, TypeError),
        (outer, x.rename("M"), nm.NamedError),
        (gradient, x.long(), nm.NamedError),
    ]:
        for _ in range(2):
            with is_refused(kind, kind.__name__):
                function(bad if IS_ODD else x)
        check_usable(10.0)
    with raises(nm.NamedError, "'N'"):
        total(x.rename("M"))
    check_usable(100.0)


def test_ranks_at_different_steps():
    x, _ = counting(6, names="N")
    split = nm.jit(nm.neg, shard="N")(x)
    start = "the ranks disagree: rank 0 calls a sharded function, but rank 1"
    for odd_step, says in [
        (split.numpy, "gathers a split tensor"),
        (lambda: nm.from_local_part(x, "N"), "calls from_local_part()"),
    ]:
        with raises(nm.Error, f"{start} {says}"):
            odd_step() if IS_ODD else total(split)
        check_usable()


def test_one_program_from_different_lines():
    functions = [
        lambda x: x.sum("N"),
        lambda x: x.sum("N"),
    ]
    same(nm.jit(functions[IS_ODD], shard="N")(nm.ones(4, names=["N"])), 4)


def test_a_call_that_one_rank_is_interrupted_in():
    def interrupt(x):
        if IS_ODD:
            raise KeyboardInterrupt
        return x.sum()

    kind, says = (KeyboardInterrupt, "") if IS_ODD else (nm.Error, "rank 1 has skipped")
    with raises(kind, says):
        nm.jit(interrupt, shard="N")(nm.ones(4, names=["N"]))
    check_usable(10.0)


def test_a_function_that_the_pass_has_sharded():
    text = """
    !rows = tensor<?x2xf32, #named.dims<N, C>>
    func.func @main(%x: !rows, %w: tensor<2xf32>, %scale: f32, %unused: tensor<3xi1>)
        -> tensor<2xf32> {
      %sum = named.sum %x over [N] : !rows -> tensor<2xf32>
      %factor = tensor.from_elements %scale : tensor<f32>
      %scaled = named.mul %sum, %factor : tensor<2xf32>, tensor<f32> -> tensor<2xf32>
      %y = named.add %scaled, %w : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
      return %y : tensor<2xf32>
    }"""
    function = nm.compile(run("named-opt", "--named-shard=dim=N", input=text.encode()))
    (x, a), (w, b) = counting(5, 2, names="NC"), counting(2)
    good = [x, w, 2.0, w.sum() > nm.ones(3)]
    for index, bad in enumerate([x + 1, w + 1, 3.0, ~good[3]]):
        with raises(nm.Error, f"the ranks disagree on argument #{index}: rank 1"):
            function(*good[:index], bad if IS_ODD else good[index], *good[index + 1 :])
        same(function(*good), 2 * a.sum(0) + b)


def test_refusals_of_compiled_functions():
    text = """
    func.func @main(%x: tensor<2xf32, #named.dims<N>>) -> tensor<2xf32> {
      named.join program "p"
      %y = named.all_reduce %x by sum : tensor<2xf32, #named.dims<N>> -> tensor<2xf32>
      return %y : tensor<2xf32>
    }"""
    name = f"sum-{os.getpid()}"
    Path(f"{name}.mlir").write_text(text)
    run("named-compile", f"{name}.mlir", "-o", f"{name}.so")
    x = nm.ones(2, names=["N"])
    for function in (nm.compile(text), nm.load(f"{name}.so")):
        for bad in (x.rename("M"), x.double(), x[:1], 1.0):
            with is_refused(nm.Error, ""):
                function(bad if IS_ODD else x)
            same(function(x * RANK), [sum(range(RANKS))] * 2)
