"""What `scan`, `cond` and `while_loop` take, give and refuse."""

import named_mlir as nm
import numpy as np
import pytest

from checks import compiles, counting, each_mode, each_target, raises, same, warns

pytestmark = each_target


def add(total, x):
    return total + x, total + x


@each_mode
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("names", ["TNC", "NTC", "NCT"])
def test_scan_runs_along_the_name(mode, reverse, names):
    x, a = counting(2, 3, 4, names=names)
    a = np.moveaxis(a, names.index("T"), 0)

    def run(x):
        return nm.scan(add, x.sum("T") * 0, x, over="T", reverse=reverse)

    total, sums = mode(run)(x)
    same(total, a.sum(0), "NC")
    same(sums, a[::-1].cumsum(0)[::-1] if reverse else a.cumsum(0), "TNC")


@each_mode
def test_trees_and_numbers(mode):
    (x, a), (y, b) = counting(4, 2, names=["time", "C"]), counting(4, names=["time"])

    def step(carry, point):
        total = carry["total"] + (point[0] * point[1]["y"]).sum()
        return {"total": total, "count": carry["count"] + 1}, (None, [total, 2])

    def run(x, y):
        return nm.scan(step, {"count": 0, "total": 0}, (x, {"y": y}), over="time")

    carry, (nothing, (totals, twos)) = mode(run)(x, y)
    assert nothing is None and list(carry) == ["count", "total"]
    assert (carry["count"].dtype, carry["total"].dtype) == (nm.int64, nm.float32)
    same(carry["count"], 4)
    same(totals, (a.sum(1) * b).cumsum(), ["time"])
    same(twos, [2] * 4, ["time"])


def test_one_program_serves_all_lengths():
    def add(
        total, x
    ):  # A function keeps its code, also when the default target changes.
        return total + x, total + x

    run = nm.jit(lambda x: nm.scan(add, x.sum("T") * 0, x, "T"), dynamic=["T", "C"])
    for index, shape in enumerate([(5, 3), (0, 4), (1, 1), (300, 2), (2, 0)]):
        x, a = counting(*shape, names="TC")
        with compiles(int(index == 0)):
            total, sums = run(x)
        same(total, a.sum(0), "C")
        same(sums, a.cumsum(0), "TC")
    start = nm.zeros(7, names=("C",))
    for index, length in enumerate([3, 9, 0]):
        x, a = counting(length, 7, names="TC")
        with compiles(int(index == 0)):
            _, sums = nm.scan(add, start, x, "T")
        same(sums, a.cumsum(0), "TC")


@each_mode
def test_a_length_in_place_of_inputs(mode):
    x, a = counting(3, names="C")

    def run(x):
        return nm.scan(lambda c, _: (c * 2, c), x, length=x.size("C") + 1, over="step")

    last, ys = mode(run)(x)
    same(last, a * 16, "C")
    same(ys, a * [[1], [2], [4], [8]], ["step", "C"])


def test_unnamed_tensors_and_arrays():
    a = np.arange(6.0).reshape(3, 2)
    total, sums = nm.scan(add, np.zeros(2), a, over=None)
    same(total, a.sum(0), [None])
    same(sums, a.cumsum(0), [None, None])


@each_mode
def test_a_carry_gains_names(mode):
    x, a = counting(3, 2, names="TC")
    same(mode(lambda x: nm.scan(add, nm.zeros(2), x, "T")[0])(x), a.sum(0), "C")
    other = nm.ones(2, names=("D",))

    def mixes_on_its_second_step(total, x):
        return x, total * other

    with raises(nm.NamedError, "'C'", "'D'"):
        mode(lambda x: nm.scan(mixes_on_its_second_step, nm.zeros(2), x, "T"))(x)


@each_mode
def test_mistakes_of_a_scan(mode):
    x, _ = counting(4, 2, 2, names="TAB")

    def scan(step, carry=None, over="T"):
        return mode(lambda x: nm.scan(step, x[0] if carry is None else carry, x, over))(
            x
        )

    with raises(nm.NamedError, "scan()", "'A'", "'B'", "comes back", "align_to"):
        scan(lambda c, x: (c.t(), None))
    with raises(nm.NamedError, "scan()", "xs", "no dimension 'time'"):
        scan(add, over="time")
    with raises(nm.NamedError, "has rank 1", "has rank 2"):
        scan(lambda c, x: (c.sum("A"), None))
    with raises(nm.NamedError, "float32", "float64"):
        scan(lambda c, x: (c.double(), None))
    with raises(nm.NamedError, "one structure", "[1]"):
        scan(lambda c, x: ((x, x), None), (0.0,))
    with raises(nm.NamedError, "must return a pair"):
        scan(lambda c, x: c)
    with raises(nm.NamedError, "'T'", "already"):
        scan(lambda c, x: (c, x.rename("T", "B")))
    with raises(nm.Error, "size"):
        scan(lambda c, x: (nm.cat([c, c], "A"), None))
    with raises(nm.Error, "size", "xs[1]"):
        mode(lambda x: nm.scan(lambda c, _: (c, None), 0, (x, x[1:]), "T"))(x)


def test_a_mistake_is_at_its_line():
    x, _ = counting(4, 2, 2, names="TAB")
    with pytest.raises(nm.NamedError) as caught:
        nm.scan(lambda c, x: (c.t(), None), x[0], x, "T")
    assert "nm.scan(lambda" in str(
        caught.traceback[-1].statement
    ) or "nm.scan(lambda" in str(caught.traceback[0].statement)
    with nm.strict(), raises(nm.NamedError, "strict"):
        nm.scan(lambda c, x: (c.rename(None), None), x[0], x, "T")


def test_names_are_followed_through_a_scan():
    x, _ = counting(3, 4, 5, names="TAB")

    def run(x):
        _, ys = nm.scan(lambda c, x: (c, x.flatten(["A", "B"], "F")), 0, x, "T")
        return ys.unflatten("F", [("B", 5), ("A", 4)])

    with warns("'A'"):
        nm.jit(run)(x)


def test_wrong_calls():
    with raises(TypeError, "or a length"):
        nm.scan(add, 0.0)
    with raises(nm.NamedError, "0 or more"):
        nm.scan(add, 0.0, length=-1)
    with raises(TypeError, "needs a function"):
        nm.cond(True, 1, 2)
    with raises(TypeError, "xs[0]"):
        nm.scan(add, 0.0, [1.0])
    with raises(nm.NamedError, "one element"):
        nm.cond(nm.ones(2) > 0, lambda: 1, lambda: 2)


@each_mode
def test_cond_runs_one_branch(mode):
    table, a = counting(3, names="C")

    def pick(table, index):
        return nm.cond(
            index < 3,
            lambda t: (t[index], t * 2),
            lambda t: (-1, t.rename(None)),
            table,
        )

    for index, wanted in (2, (2, a * 2)), (50, (-1, a)):
        one, row = mode(pick)(table, nm.tensor(index))
        assert one.dtype == nm.float32
        same(one, wanted[0])
        same(row, wanted[1], "C")


def test_mistakes_of_a_branch():
    x, _ = counting(2, 2, names="AB")
    with raises(nm.NamedError, "cond()", "'A'", "'B'", "if_true", "if_false"):
        nm.cond(True, lambda x: x, lambda x: x.t(), x)
    with raises(nm.NamedError, "size"):
        nm.cond(True, lambda x: x, lambda x: x[:1], x)
    with raises(nm.NamedError, "one structure"):
        nm.cond(True, lambda x: {"a": x}, lambda x: {"b": x}, x)
    leaked = []

    def leak(x):
        nm.cond(x.sum() > 0, lambda: leaked.append(x * 2), lambda: None)
        return leaked[0]

    with raises(nm.Error, "outside"):
        nm.jit(leak)(x)


def count_collatz_steps(n):
    def step(carry):
        n, count = carry
        return nm.cond(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1), count + 1

    return nm.while_loop(lambda carry: carry[0] > 1, step, (n, 0))[1]


@each_mode
def test_while_loop(mode):
    for start, steps in (27, 111), (1, 0):
        same(mode(count_collatz_steps)(nm.tensor(start)), steps)
    x, a = counting(5, names="C")

    def root(x):
        def improve(y):
            return (y + x / y) / 2

        return nm.while_loop(lambda y: (y * y - x).abs().max() > 1e-5, improve, x)

    same(mode(root)(x + 1), np.sqrt(a + 1), "C")
    with raises(nm.Error, "size"):
        mode(
            lambda x: nm.while_loop(
                lambda y: y.sum() < 50, lambda y: y.repeat(2), x.rename(None)
            )
        )(x)
    with raises(nm.NamedError, "while_loop()", "'C'", "'D'"):
        mode(
            lambda x: nm.while_loop(lambda y: y.sum() < 0, lambda y: y.rename("D"), x)
        )(x)


@each_mode
def test_a_body_writes_to_its_own_tensors(mode):
    x, a = counting(4, 2, names="TC")

    def step(carry, x):
        cache, row = carry
        cache[row] = x.mul_(2)
        return (cache, row + 1), None

    def fill(x, start):
        return nm.scan(step, (start, 0), x, "T")[0][0]

    start = nm.zeros(6, 2, names=("R", "C"))
    same(mode(fill)(x, start), np.concatenate([a * 2, np.zeros((2, 2))]), "RC")
    same(x, a)
    same(start, np.zeros((6, 2)))
    with raises(nm.TracingError, "from outside"):
        mode(lambda x: nm.cond(True, lambda: x.add_(1), lambda: x))(x)


@each_mode
def test_each_trip_draws_other_numbers(mode):
    def draw(x):
        def inner(c, _):
            return c, nm.rand(2)

        def outer(c, _):
            return c, nm.scan(inner, c, length=4, over="inner")[1]

        def fill(carry):
            rows, i = carry
            rows[i] = nm.rand(2)
            return rows, i + 1

        rows, _ = nm.while_loop(lambda c: c[1] < 5, fill, (nm.zeros(5, 2), 0))
        return nm.scan(outer, x, length=3)[1], rows

    def run():
        return np.concatenate([y.numpy().ravel() for y in mode(draw)(nm.zeros(1))])

    nm.manual_seed(3)
    first, second = run(), run()
    assert len({*first, *second}) == 2 * (24 + 10)
    nm.manual_seed(3)
    assert list(run()) == list(first)


def test_outputs_whose_sizes_only_a_step_knows():
    x = nm.tensor([[1.0, -1, 2], [-3, 4, 5], [6, 7, -8]], names=("T", "C"))

    def keep(x):
        return nm.scan(lambda c, x: (c, x.masked_select(x > 0)), 0, x, "T")[1]

    same(keep(x), [[1, 2], [4, 5], [6, 7]])
    with raises(nm.Error, "one size in all steps"):
        keep(x + 2)


def choose(y):
    return nm.cond(y[0] > 0, lambda: y, lambda: -y)


@pytest.mark.parametrize("second", [lambda y: y, lambda y: y.view(2, 2), choose])
@pytest.mark.parametrize("loop", ["scan", "while_loop"])
def test_one_tensor_as_two_carries(loop, second):
    def step(carry):
        a, b, count = carry
        a[0] = 5
        y = a + b.flatten() * 2
        return y, second(y), count + 1

    @nm.jit
    def run(x):
        start = x, second(x + 1), 0
        if loop == "scan":
            a, b, _ = nm.scan(lambda c, _: (step(c), None), start, length=3)[0]
        else:
            a, b, _ = nm.while_loop(lambda c: c[2] < 3, step, start)
        a[1] = -1
        return a, b.flatten()

    x, a = counting(4)
    b = a + 1
    for _ in range(3):
        a = b = np.array([5, *a[1:]]) + b * 2
    got = run(x)
    same(got[0], [a[0], -1, *a[2:]]), same(got[1], b)
