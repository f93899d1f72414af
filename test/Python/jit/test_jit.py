"""Tracing and compiling whole functions, against NumPy."""

import collections
import copy
import dataclasses
import fractions
import functools
import math
import pickle

import named_mlir as nm
import numpy as np
import pytest

from checks import compiles, counting, each_target, raises, same, warns
from Support.tools import run

pytestmark = each_target


Pair = collections.namedtuple("Pair", "left right")


@dataclasses.dataclass(frozen=True)
class Layer:
    weight: nm.Tensor
    activation: str


def test_containers():
    x, a = counting(2, 3, names="NK")
    w, b = counting(3, 2, names="KM")

    @nm.jit
    def model(inputs, *, layers, scale=None):
        y = getattr(inputs["x"][0] @ layers.left.weight, layers.left.activation)()
        return {"y": y * scale, "best": y.max("M"), "rest": [Pair(None, layers.right)]}

    layers = Pair(Layer(w, "sqrt"), w)
    with compiles(1):
        for _ in range(2):
            result = model({"x": [x]}, layers=layers, scale=2)
    same(result["y"], 2 * np.sqrt(a @ b), "NM")
    same(result["best"].indices, [1, 1], "N")
    assert result["rest"][0].left is None
    same(result["rest"][0].right, b, "KM")
    same(model({"x": [x]}, layers=Pair(Layer(w, "neg"), w), scale=2)["y"], -2 * a @ b)


def test_what_a_compilation_depends_on():
    times = nm.jit(lambda x, factor: x * factor)
    x = nm.tensor([1], names=("N",), dtype=nm.int32)
    assert times(x, 1).dtype == nm.int32 and times(x, 1.0).dtype == nm.float32
    assert (
        times(x.bool(), True).dtype == nm.bool and times(x.bool(), 1).dtype == nm.int64
    )
    assert [math.copysign(1, times(x, zero).item()) for zero in (0.0, -0.0)] == [1, -1]
    assert times(x.rename("M"), 1).names == ("M",)
    same(times(np.arange(3.0)[::-1], 2), [4, 2, 0], [None])
    with raises(TypeError, "hashable"):
        times(x, {1})


def test_dynamic_sizes():
    @nm.jit(dynamic=["batch"])
    def f(x):
        n = x.size("batch")
        half = x[: n // 2].sum("batch") + x[n - 1] + x.narrow("batch", n % 2, 0).sum()
        ones = nm.ones(n * 2, 3, names=("batch", "C"))
        spread = ones.unflatten("batch", [("pair", 2), ("batch", n)]).sum("pair")
        return half / n * n**-0.5, spread + nm.zeros_like(x), n**2 + 1, n > 2

    with compiles(1):
        for n in (4, 1, 7, 2):
            x, a = counting(n, 3, names=("batch", "C"))
            scaled, twos, square, is_long = f(x)
            same(scaled, (a[: n // 2].sum(0) + a[-1]) / n**1.5, "C")
            same(twos, np.full((n, 3), 2), ("batch", "C"))
            assert (square, is_long.item()) == (n * n + 1, n > 2)
    with raises(nm.Error, "out of range", "'batch'", f"{__file__}:"):
        f(nm.tensor(np.zeros((0, 3), np.float32), names=("batch", "C")))


def test_dynamic_sizes_are_checked():
    x, y = nm.ones(2, names=("N",)), nm.ones(3, names=("N",))
    with raises(nm.Error, "'N'", "2 vs 3"):
        nm.jit(nm.add, dynamic="N")(x, y)
    split = nm.jit(lambda x: x.split([1, 1]), dynamic="N")
    assert [piece.shape for piece in split(x)] == [(1,), (1,)]
    with raises(nm.Error, "'N'"):
        split(y)
    with warns("['n']"):
        nm.jit(nm.neg, dynamic="n")(x)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x if x.sum() > 0 else -x,
        lambda x: x if x.size("N") > 1 else -x,
        lambda x: x if x.size("N") else -x,
        lambda x: [x for _ in range(x.size("N"))],
        lambda x: x / math.sqrt(x.size("N")),
        lambda x: x * x.sum().item(),
        lambda x: x.numpy(),
        lambda x: x.unbind("N"),
        len,
    ],
)
def test_branching(function):
    x = nm.ones(2, names=("N",))
    with raises(nm.TracingError, "until the compiled function runs"):
        nm.jit(function, dynamic="N")(x)


def test_tensors_from_outside():
    weight, a = counting(3, names="C")
    f = nm.jit(lambda x: x * weight[:] + nm.tensor([1.0, 2.0, 3.0]).mul_(2))
    x = nm.ones(3)
    same(f(x), a + np.array([2, 4, 6]), "C")
    weight.mul_(2)
    with compiles(0):
        same(f(x), 2 * a + np.array([2, 4, 6]), "C")
    assert "dense" not in f.mlir(x)


def test_writes_are_never_lost(subtests):
    x, a = counting(2, 2, names="NC")
    outside = nm.zeros(2)

    def local(x):
        y = (x + 1).rename(None)
        y *= 2
        y.add_(x)
        return nm.neg(y, out=nm.empty(0)), x.clone().zero_()

    same(nm.jit(local)(x)[0], -(3 * a + 2), "NC")

    for function, part in [
        (lambda x: x.rename_(None), "cannot change its arguments"),
        (lambda x: outside.unsqueeze_(0), "cannot change its arguments"),
        (lambda x: outside.as_strided((1,), (1,)).add_(1), "cannot tell"),
        (lambda x: nm.from_numpy(np.zeros(2)).add_(1), "make the tensor outside"),
    ]:
        with subtests.test(), raises(nm.TracingError, part):
            nm.jit(function)(x)
    with raises(nm.TracingError, "containers"):
        nm.jit(lambda state: state.update(x=state["x"] + 1))({"x": x})
    same(x, a)
    same(outside, [0, 0])


def test_escapes(subtests):
    kept = []
    x = nm.ones(2, names=("N",))
    nm.jit(lambda x: kept.extend([x + 1, x.size("N")]), dynamic="N")(x)
    tensor, size = kept
    assert repr(tensor) == "tensor(<traced>, names=('N',), size=(?,))"
    for use in [
        lambda: tensor + 1,
        lambda: tensor.rename(None),
        lambda: tensor.clone(),
        lambda: x.copy_(tensor),
        lambda: size + 1,
        lambda: x * size,
        lambda: x[:size],
        lambda: nm.zeros(size),
        lambda: nm.jit(nm.neg)(tensor),
        nm.jit(lambda: tensor * 2),
    ]:
        with subtests.test(), raises(nm.TracingError, "outside of that function"):
            use()
    with raises(nm.TracingError, "cannot return a set"):
        nm.jit(lambda x: {x})(x)


def test_random_values_are_fresh():
    def draw(x):
        return nm.rand_like(x) + nm.nn.functional.dropout(x)

    x, compiled = nm.ones(8), nm.jit(draw)
    nm.manual_seed(1)
    expected = [draw(x).numpy() for _ in range(2)]
    assert not np.array_equal(*expected)
    nm.manual_seed(1)
    for values in expected:
        same(compiled(x), values)


def test_methods_and_nesting():
    inner = nm.jit(lambda x: x * 2)

    class Model:
        def __init__(self, bias):
            self.bias = nm.tensor(bias)

        @nm.jit
        def forward(self, x):
            """Doc."""
            return inner(x) + self.bias

    x = nm.ones(2)
    with compiles(1):
        same(Model(1.0).forward(x), [3, 3])
        same(Model(2.0).forward(x), [4, 4])
    assert Model.forward.__doc__ == "Doc." and "named.mul" in Model(1.0).forward.mlir(x)


def test_mlir_compiles_again():
    x, a = counting(2, 3, names=("batch", "class"), dtype=np.int32)
    f = nm.jit(lambda x: (x / 2).softmax("class").sum("batch"), dynamic="batch")
    text = f.mlir(x)
    assert "tensor<?x3xi32, #named.dims<batch, class>>" in text and "named.cast" in text
    run("named-opt", "--named-verify=strict", input=text.encode())
    weights = np.exp(a / 2)
    same(
        nm.compile(text)(x), (weights / weights.sum(1, keepdims=True)).sum(0), ["class"]
    )


def test_outside_values_are_never_frozen(subtests):
    x, a = counting(2, 3, names="NC")
    s = nm.tensor(0)
    for function in [
        lambda x: x[s:],
        lambda x: x * s.item(),
        lambda x: x * s.tolist(),
        lambda x: x * float(s),
        lambda x: x * s.numpy().sum(),
        lambda x: x * np.from_dlpack(s).sum(),
        lambda x: x * nm.tensor([s]),
        lambda x: x if s else -x,
    ]:
        with subtests.test(), raises(nm.TracingError, "miss later writes"):
            nm.jit(function)(x)
    assert nm.jit(lambda: f"{s} {s!r}")() == "0 tensor(0)"
    take = nm.jit(lambda x: x[s])
    for row in (0, 1):
        s.fill_(row)
        same(take(x), a[row], "C")

    for values in (np.ones(3, "f"), np.ones(6, "f")[::-2], np.ones(3, ">f4")):
        f = nm.jit(lambda x, v=values: x * v + nm.tensor(v).mul_(2))
        same(f(x), a + 2)
        values[:] = [1, 2, 3]
        same(f(x), (a + 2) * [1, 2, 3])

    def reuse(x):
        buffer = np.zeros(3, "f")
        y = x + buffer
        buffer += 1
        return y + buffer

    with raises(nm.TracingError, "cannot change a NumPy array"):
        nm.jit(reuse)(x)


def test_attributes_of_containers(subtests):
    @dataclasses.dataclass
    class Derived:
        w: nm.Tensor
        unset: int = dataclasses.field(init=False)

        def __post_init__(self):
            self.twice = self.w * 2

    @dataclasses.dataclass
    class Lazy:
        w: nm.Tensor
        twice = functools.cached_property(lambda self: self.w * 2)

    def evaluated(w):
        lazy = Lazy(w)
        assert lazy.twice is lazy.twice
        return lazy

    @dataclasses.dataclass(slots=True, frozen=True)
    class Slotted:
        twice: nm.Tensor

    class Attributes(dict):
        def __init__(self, w):
            super().__init__(twice=w * 2)
            self.__dict__ = self

    class Couple(tuple):
        def __new__(cls, w, other=None):
            self = super().__new__(cls, (w, other))
            self.twice = w * 2
            return self

    class Stack(list):
        def __init__(self, w):
            self.twice = w * 2

    x, a = counting(3, names="N")
    makers = (
        Derived,
        Lazy,
        evaluated,
        lambda w: Slotted(w * 2),
        Attributes,
        Couple,
        Stack,
    )
    for make in makers:
        with subtests.test():
            read, build = nm.jit(lambda box: box.twice + 1), nm.jit(make)
            for factor in (1, 5):
                same(read(make(x * factor)), 2 * factor * a + 1, "N")
                same(build(x * factor).twice, 2 * factor * a, "N")

    identity = nm.jit(lambda x: x)
    ordered = collections.OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    for box in (collections.Counter(a=2), ordered, collections.defaultdict(list, a=1)):
        assert repr(identity(box)) == repr(box)
    loop = Stack(x)
    loop.parent = loop
    with raises(nm.TracingError, "contains itself"):
        identity(loop)


def test_sizes_are_numbers():
    def compute(x):
        n = x.size("N")
        return [
            *(
                n == np.int64(2),
                np.int32(2) != n,
                n < np.float32(2.5),
                n == np.array(2),
            ),
            *(n * np.int64(2), np.float32(2) * n, np.int8(7) % n, n ** np.int64(2)),
            *(abs(n - 3), abs(2.5 - n), *divmod(-n, 2), *divmod(7, n)),
        ]

    compiled = nm.jit(compute, dynamic="N")
    for size in (2, 5):
        x = nm.ones(size, names=("N",))
        assert list(map(float, compiled(x))) == list(map(float, compute(x)))
    with raises(TypeError, "Fraction"):
        nm.jit(lambda x: x.size("N") == fractions.Fraction(5), dynamic="N")(x)
    with raises(nm.TracingError, "in a list for named_mlir.tensor"):
        nm.jit(lambda x: nm.tensor([x.size("N"), 1]), dynamic="N")(x)
    fill = nm.jit(lambda x: nm.full([1], x.size("N") * 50, dtype=nm.int8), dynamic="N")
    same(fill(x[:2]), [100])
    with raises(nm.NamedError, "250 does not fit"):
        fill(x)


def test_results_that_share_memory(subtests):
    def views(x):
        y, n = x + 1, x.size("N")
        split = y.unflatten("N", [("A", n // 2), ("B", 2)])
        row = y[n - 1]
        return y[0], y, y, y.t()[1:], split, row.align_as(y), y[1 : n - 1], y.clone()

    def without_base(x):
        y = (x + 1).t()
        return y[:2], y[1:], y[0, 0].expand_as(x)[0, 0]

    def pieces(x):
        return (x + 1).chunk(2, "C")

    for function in (views, without_base, pieces):
        with subtests.test():
            for compiled in (nm.jit(function), nm.jit(function, dynamic="N")):
                for rows in (4, 6):
                    x, a = counting(rows, 3, names="NC")
                    got, expected = compiled(x), function(x)
                    for written in range(len(got)):
                        got[written].add_(100)
                        expected[written].add_(100)
                        for result, wanted in zip(got, expected, strict=True):
                            same(result, wanted.numpy(), wanted.names)
                    same(x, a)


@nm.jit
def halve(x):
    return x / 2


def test_copies_of_functions():
    x, a = counting(3, names="N")
    same(halve(x), a / 2)
    assert copy.deepcopy(halve) is pickle.loads(pickle.dumps(halve)) is halve
    third = nm.jit(lambda x, n: x / n, dynamic="N")
    same(third(x, 3), a / 3)
    same(copy.deepcopy(third)(x, 3), a / 3)
    bound = nm.jit(functools.partial(max, key=len))
    same(pickle.loads(pickle.dumps(bound))(x, x[:1]), a)
    with raises(TypeError, "with parentheses"):
        nm.strict(halve)
