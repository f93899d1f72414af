"""What `vmap` takes, gives and refuses. test_op_batching.py has each op's values."""

import named_mlir as nm
import numpy as np

from checks import counting, each_target, raises, same

pytestmark = each_target


def test_whichever_arguments_have_the_dim():
    (x, a), (y, b) = counting(2, 4, 3, names="TBC"), counting(3, 4, names="CB")
    z, c = counting(3, names="C")

    def function(x, more, *, z):
        assert (x.names, x.shape, more["y"].names) == (("T", "C"), (2, 3), ("C",))
        return {"sum": x.sum(0) * more["y"] + z, "shared": z, "rows": x.size(0)}

    batched = nm.vmap(function, "B")
    with nm.strict():
        result = batched(x, {"y": y}, z=z)
    same(result["sum"], a.sum(0) * b.T + c, "BC")
    same(result["shared"], np.tile(c, (4, 1)), "BC")
    assert result["rows"] == 2
    text = nm.jit(batched).mlir(x, {"y": y}, z=z)
    assert text.count("named.sum") == 1 and "scf." not in text


def test_dynamic_sizes():
    def centre(x, y):
        return x - y / x.size("C"), x.size("C")

    compiled = nm.jit(nm.vmap(centre, "B"), dynamic=["B", "C"])
    for count in (0, 1, 4):
        (x, a), (y, b) = counting(3, count, names="CB"), counting(count, names="B")
        result, size = compiled(x, y)
        same(result, (a - b / 3).T, "BC")
        assert size == 3
    with raises(nm.Error, "'B'", "4", "1"):
        compiled(x, y[:1])
    with raises(nm.NamedError, "'B' has size 4 in one argument, and 1 in another"):
        nm.vmap(centre, "B")(x, y[:1])


def test_the_function_has_the_name_too():
    x, a = counting(3, 3, names="BC")
    own, b = counting(3, names="B")

    def function(x):
        return (x.rename(C="B") * own).sum("B") + own.sum("B")

    with nm.strict():
        same(nm.vmap(function, "B")(x), a @ b + b.sum(), "B")
        twice = nm.vmap(lambda x: nm.vmap(nm.exp, "B")(x.rename(C="B")).sum("B"), "B")
        same(twice(x), np.exp(a).sum(1), "B")
    with raises(nm.NamedError, "a dimension 'B' of its own", "x.rename"):
        nm.vmap(lambda x: x.rename(C="B"), "B")(x)
    with raises(nm.NamedError, "no dimension 'B'"):
        nm.vmap(lambda x: x.sum("B"), "B")(x)


def test_nesting():
    (x, a), (y, b) = counting(2, 3, names="PC"), counting(3, 4, names="CQ")
    same(nm.vmap(nm.vmap(nm.dot, "Q"), "P")(x, y), a @ b, "PQ")
    inner = nm.vmap(lambda x: nm.vmap(lambda y: x.dot(y), "Q")(y), "P")
    same(inner(x), a @ b, "PQ")
    each = nm.vmap(nm.grad(lambda w, x: w.dot(x) ** 2), "P")(y[:, 0], x)
    same(each, 2 * (a @ b[:, :1]) * a, "PC")
    total = nm.grad(lambda w: nm.vmap(lambda x: w.dot(x) ** 2, "P")(x).sum())(y[:, 0])
    same(total, each.numpy().sum(0), "C")


def test_each_example_draws():
    draws = nm.vmap(lambda _: nm.rand(4), "B")(nm.zeros(8, names=["B"])).numpy()
    assert len(np.unique(draws)) == 32
    noise = nm.compile("""
      func.func @main() -> tensor<4xf32> {
        %r = named.rand seed 1 : tensor<4xf32>
        return %r : tensor<4xf32>
      }""")
    draws = nm.vmap(lambda _: noise(), "B")(nm.zeros(8, names=["B"])).numpy()
    assert len(np.unique(draws)) == 32


def test_mistakes():
    x, a = counting(2, 3, names="BC")
    with raises(nm.NamedError, "no dim 'N'", "('B', 'C')"):
        nm.vmap(nm.exp, "N")(x)
    with raises(TypeError, "the name of a dim"):
        nm.vmap(nm.exp, 0)
    with raises(nm.NamedError, "not a name"):
        nm.vmap(nm.exp, "a b")
    with raises(nm.NamedError, "another size", "masked_select"):
        nm.vmap(lambda x: x.masked_select(x > 1), "B")(x)
    with raises(nm.TracingError, "named_mlir.vmap cannot change its arguments"):
        nm.vmap(lambda x: x.add_(1), "B")(x)

    @nm.jit
    def leak(x):
        kept = []
        nm.vmap(lambda x: kept.append(x + 1), "B")(x)
        return kept[0] * 2

    with raises(nm.Error, "outside of the function under named_mlir.vmap"):
        leak(x)

    @nm.jit
    def recover(x):
        with raises(ZeroDivisionError):
            nm.vmap(lambda x: x.exp() * (1 / 0), "B")(x)
        return x + 1

    same(recover(x), a + 1)
