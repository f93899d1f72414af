"""Gradients and batching through loops and branches, and `vjp`."""

import functools
import types

import named_mlir as nm
import numpy as np
import pytest

from checks import counting, each_mode, each_target, raises, same
from loops import PROGRAMS, Unrolled, make_arrays

pytestmark = each_target
each_program = pytest.mark.parametrize("program", PROGRAMS)

FLOW = types.SimpleNamespace(scan=functools.partial(nm.scan, over=None), cond=nm.cond)
NAMES = ("T", "N", "A"), ("A", "B"), ("N", "B")


def compile_dynamic(function):
    """With a dynamic length and batch. The programs go by position."""

    def unnamed(*tensors):
        return function(*[x.rename(None) for x in tensors])

    compiled = nm.jit(unnamed, dynamic=["T", "N"])
    return lambda *arrays: compiled(
        *[nm.tensor(a, names=names) for a, names in zip(arrays, NAMES, strict=True)]
    )


def compile_static(function):
    return nm.jit(function)


def differentiate(function, arrays, direction, step=1e-6):
    """The slope along `direction`, by central differences."""
    ends = [
        function(*[a + sign * step * d for a, d in zip(arrays, direction, strict=True)])
        for sign in (1, -1)
    ]
    return (np.asarray(ends[0]) - np.asarray(ends[1])) / (2 * step)


def dot(tensors, arrays):
    return sum((x * nm.tensor(a)).sum() for x, a in zip(tensors, arrays, strict=True))


@each_program
@pytest.mark.parametrize("compile", [compile_static, compile_dynamic])
def test_first_derivatives(program, compile):
    arrays, direction = make_arrays(), make_arrays(1)
    function = functools.partial(program, FLOW)
    value, gradients = compile(nm.value_and_grad(function, (0, 1, 2)))(*arrays)
    same(value, program(Unrolled(nm.stack), *map(nm.tensor, arrays)).item(), rtol=1e-9)
    forward = compile(function)
    for index, gradient in enumerate(gradients):
        only = [d * (i == index) for i, d in enumerate(direction)]
        same(
            dot([gradient], [only[index]]),
            differentiate(forward, arrays, only),
            rtol=1e-6,
        )


@each_program
def test_second_derivatives(program):
    arrays, first, second = make_arrays(), make_arrays(1), make_arrays(2)

    def slope(*tensors):
        return dot(
            nm.grad(functools.partial(program, FLOW), (0, 1, 2))(*tensors), first
        )

    found = dot(nm.jit(nm.grad(slope, (0, 1, 2)))(*arrays), second)
    same(found, differentiate(nm.jit(slope), arrays, second), rtol=1e-5)


@each_program
@pytest.mark.parametrize("batched", [(0,), (1, 2)])
def test_batching_inside_and_outside_of_gradients(program, batched):
    examples = [make_arrays(seed) for seed in range(4)]
    for example in examples:
        example[:] = [
            x if i in batched else examples[0][i] for i, x in enumerate(example)
        ]
    tensors = [
        nm.tensor(np.stack([x[i] for x in examples])).refine_names("E", ...)
        if i in batched
        else nm.tensor(shared)
        for i, shared in enumerate(examples[0])
    ]
    function = functools.partial(program, FLOW)
    gradient = nm.value_and_grad(function, (0, 1, 2))
    wanted = [nm.jit(gradient)(*example) for example in examples]

    values, each = nm.vmap(gradient, "E")(*tensors)
    same(values, [value.item() for value, _ in wanted], "E", rtol=1e-9)
    total = nm.grad(lambda *x: nm.vmap(function, "E")(*x).sum(), (0, 1, 2))(*tensors)
    for index in range(3):
        stacked = np.stack([found[index].numpy() for _, found in wanted])
        same(each[index], stacked, rtol=1e-8)
        same(total[index], stacked if index in batched else stacked.sum(0), rtol=1e-8)


def test_gradients_by_name_in_strict_mode():
    xs = nm.tensor(make_arrays()[0], names=("N", "time", "A"))
    w = nm.tensor(make_arrays()[1], names=("A", "B"))

    def loss(w, xs, scan):
        def step(h, x):
            h = ((h + x) @ w).tanh().rename("N", "A")
            return h, h

        return scan(step, xs.sum("time"), xs.align_to("time", ...))[1].square().sum()

    unrolled = Unrolled(lambda ys: nm.stack([y.rename(None) for y in ys])).scan
    wanted = nm.grad(loss, (0, 1))(w, xs, unrolled)
    with nm.strict():
        found = nm.jit(nm.grad(loss, (0, 1)), dynamic=["time"])(w, xs, nm.scan)
    for gradient, other in zip(found, wanted, strict=True):
        same(gradient, other.numpy(), other.names, rtol=1e-9)


def test_the_forward_loop_runs_once_and_weights_take_one_contraction():
    def loss(w, xs):
        last, ys = nm.scan(lambda h, x: ((h @ w.t() + x).tanh(),) * 2, xs[0], xs, None)
        return ys.sum(), last

    text = nm.jit(nm.value_and_grad(loss, has_aux=True)).mlir(
        nm.ones(4, 4), nm.ones(5, 3, 4)
    )
    assert text.count("named.scan") == 2 and text.count("named.matmul") == 1
    assert text.rindex("named.einsum") > text.rindex("named.yield")


def test_no_steps():
    def loss(h, w, xs):
        return nm.scan(lambda h, x: (h @ w + x, None), h, xs, None)[0].square().sum()

    h, w = nm.ones(2, 3), nm.ones(3, 3)
    for gradient, wanted in zip(
        nm.grad(loss, (0, 1))(h, w, nm.ones(0, 2, 3)), (h * 2, w * 0), strict=True
    ):
        same(gradient, wanted.numpy())


def test_narrow_floats_add_up_over_many_steps():
    def loss(bias, xs):
        return nm.scan(lambda c, x: (c, x + bias), 0, xs, None)[1].float().sum()

    ones = nm.ones(1024, dtype=nm.bfloat16)
    same(nm.grad(loss)(ones[0], ones).float(), 1024)


def test_the_backward_pass_sees_the_same_random_numbers():
    def loss(xs):
        _, ys = nm.scan(lambda c, x: (c, nm.nn.functional.dropout(x)), 0, xs, None)
        return ys.sum(), ys

    gradient, ys = nm.grad(loss, has_aux=True)(nm.ones(6, 20))
    same(gradient, ys.numpy())
    assert len({row.tobytes() for row in ys.numpy()}) == 6


def safe_root(x, scale):
    return nm.cond(x > 0, lambda: (x * scale).sqrt(), lambda: (1 - x).log() * scale)


@each_mode
@pytest.mark.parametrize("values", [[4.0, -3, 0, 9], [1.0, 4], [0.0, -1], []])
def test_the_other_branch_puts_no_nan_into_a_gradient(mode, values):
    a = np.array(values, np.float32)
    x, scale = nm.tensor(a, names=("E",)), nm.tensor(4.0)
    with np.errstate(all="ignore"):
        slopes = np.where(a > 0, 1 / np.sqrt(a), -4 / (1 - a))
        by_scale = np.where(a > 0, np.sqrt(a) / 4, np.log(1 - a)).sum()
    same(mode(nm.vmap(nm.grad(safe_root), "E"))(x, scale), slopes, "E")
    total = nm.grad(lambda *args: nm.vmap(safe_root, "E")(*args).sum(), (0, 1))
    dx, dscale = mode(total)(x, scale)
    same(dx, slopes, "E")
    same(dscale, by_scale)


@each_mode
def test_each_example_stops_by_itself(mode):
    rows = np.array(
        [[1, 2, 3, 4], [9, 1, 1, 1], [1, 1, 1, 1], [3, 3, 3, 3]], np.float32
    )
    limits = np.array([5, 0, 100, 6], np.float32)

    def take(row, limit):
        """An example that has stopped would read past the end of its row."""

        def step(carry):
            i, total = carry
            return i + 1, total + row[i]

        start = nm.cond(limit > 0, lambda: 0, lambda: 4)
        return nm.while_loop(lambda c: (c[0] < 4) & (c[1] < limit), step, (start, 0.0))

    counts, totals = mode(nm.vmap(take, "E"))(
        nm.tensor(rows, names=("E", "C")), nm.tensor(limits, names=("E",))
    )
    same(counts, [3, 4, 4, 2], "E")
    same(totals, [6, 0, 4, 6], "E")


@each_mode
def test_a_loop_that_only_some_examples_would_leave(mode):
    def halve(x):
        def run():
            return nm.while_loop(lambda y: y != 1, lambda y: y // 2, x) + x

        return nm.cond(x > 0, run, lambda: x)

    x = nm.tensor([8, 0, -5, 1], names=("E",))
    same(mode(nm.vmap(halve, "E"))(x), [9, 0, -5, 2], "E")


def test_batched_loops_draw_for_each_example_and_trip():
    def walk(limit):
        def step(carry):
            return carry[0] + 1, carry[1] + nm.rand(())

        return nm.while_loop(lambda c: c[0] < limit, step, (0, 0.0))[1]

    sums = nm.vmap(walk, "E")(nm.tensor([400, 400, 0], names=("E",))).numpy()
    assert sums[0] != sums[1] and sums[2] == 0 and abs(sums[:2] - 200).max() < 30


def test_a_while_loop_has_no_gradient():
    def grow(x):
        return nm.while_loop(lambda y: y < 10, lambda y: y * 2, x)

    line = grow.__code__.co_firstlineno + 1
    with raises(nm.NamedError, "while_loop()", "no derivative", "scan()", f":{line}"):
        nm.grad(grow)(1.0)
    same(nm.grad(lambda x: x * grow(x.detach()))(1.0), 16)


@pytest.mark.parametrize("mode", [lambda f: f, nm.jit])
def test_vjp(mode):
    (x, a), (w, b) = counting(2, 3, names="NK"), counting(3, 4, names="KM")
    g, c = counting(2, 4, names="NM")

    def function(inputs, steps):
        y = inputs["x"] @ inputs["w"] * steps
        return {"y": y, "sum": y.sum(), "largest": y.argmax()}, "note"

    def run(x, w, g):
        results, pull, note = nm.vjp(function, {"x": x, "w": w}, 2, has_aux=True)
        return results, note, pull({"y": g}), pull({"y": g * 0, "sum": 1.0})

    results, note, (first, nothing), (second, _) = mode(run)(x, w, g)
    assert note == "note" and nothing is None
    same(results["y"], a @ b * 2, "NM")
    same(first["x"], c @ b.T * 2, "NK")
    same(first["w"], a.T @ c * 2, "KM")
    same(second["x"], np.ones((2, 4)) @ b.T * 2, "NK")
    with raises(nm.NamedError, "vjp()", "'M'", "'K'"):
        mode(lambda x: nm.vjp(nm.exp, x)[1](x.rename("N", "M")))(x)
    with raises(nm.NamedError, "structure"):
        mode(lambda x: nm.vjp(nm.exp, x)[1]((x, x)))(x)


def test_vjp_keeps_what_the_function_saw():
    x, scale = nm.ones(50), nm.full((50,), 3.0)
    y, pull = nm.vjp(lambda x: nm.nn.functional.dropout(x * x * scale), x)
    x.zero_()
    scale.zero_()
    same(pull(nm.ones(50))[0], y.numpy() * 2)


@pytest.mark.parametrize("mode", [lambda f: f, nm.jit])
def test_vjp_gives_a_jacobian(mode):
    x, a = counting(3, names="T")

    def jacobian(x, basis):
        _, pull = nm.vjp(
            lambda x: nm.scan(lambda c, x: (c * x,) * 2, 1.0, x, "T")[1], x
        )
        return nm.vmap(pull, "R")(basis)[0], nm.scan(
            lambda c, g: (c, pull(g)[0]), 0, basis, "R"
        )[1]

    wanted = np.tril((a + 1).cumprod()[:, None] / (a + 1))
    for found in mode(jacobian)(
        x + 1, nm.tensor(np.eye(3, dtype=np.float32), names=("R", "T"))
    ):
        same(found, wanted, "RT")
