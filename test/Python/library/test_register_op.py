"""Registered ops: their signatures, their checks, and their values against NumPy."""

import inspect
import itertools

import named_mlir as nm
import numpy as np
import pytest

from checks import compiles, counting, raises, same

numbers = itertools.count()


def register(schema, implementation=lambda *args, **kwargs: None):
    return nm.register_op(f"my::op{next(numbers)}{schema}", implementation)


def both_ways(function):
    return function, nm.jit(function)


ROPE = "(Tensor<..., $t, d> x, Tensor<$t, d> angle) -> Tensor<..., $t, d>"


def rotate(x, angle):
    a, b = x.chunk(2, "d")
    return x * angle.cos() + nm.cat([-b, a], "d") * angle.sin()


def rotated(x, angle):
    return x * np.cos(angle) + np.concatenate([-x[..., 2:], x[..., :2]], -1) * np.sin(
        angle
    )


def test_python_implementation():
    rope = register(ROPE, rotate)
    x, a = counting(2, 3, 4, names="BTd")
    angle, b = counting(3, 4, names="Td")
    for function in both_ways(rope):
        same(function(x, angle), rotated(a, b), "BTd", rtol=1e-4)
        # The implementation sees the literal names, and the result gains the rest.
        same(function(angle=b, x=x.rename(d=None)), rotated(a, b), "BTd", rtol=1e-4)
        with raises(nm.NamedError, "() expects 'd', but finds 'e'", "argument 'x'",
                    "'e' comes from " + __file__, 'rename(d="e")', "Tensor<..., $t, d>"):  # fmt: skip
            function(x.rename(d="e"), angle)
        with raises(nm.NamedError, "argument 'angle' has rank 3"):
            function(x, x)
        with nm.strict(), raises(nm.NamedError, "argument 'angle'", "strict mode"):
            function(x, b)

    dynamic = nm.jit(rope, dynamic=["B", "T"])
    with compiles(1):
        for batch, length in [(2, 3), (1, 5)]:
            x, a = counting(batch, length, 4, names="BTd")
            angle, b = counting(length, 4, names="Td")
            same(dynamic(x, angle), rotated(a, b), "BTd", rtol=1e-4)


def test_signature(subtests):
    def echo(self, name, size, names, *, kwargs, alpha, dtype, mode, args):
        return self * alpha, [name, size, names, kwargs, dtype, mode, args]

    op = nm.register_op(
        "my::echo.all(Tensor<...> self, str name, int[2] size=1, Dimname[]? names=None, *, "
        "bool kwargs=True, float alpha=2, ScalarType dtype=long, int mode=Mean, "
        "str args=\"__import__('os')\") -> (Tensor<...>, Any[])",
        echo,
    )
    assert str(inspect.signature(op)) == (
        "(self, name, size=[1, 1], names=None, *, kwargs=True, alpha=2.0, "
        "dtype=named_mlir.int64, mode=1, args=\"__import__('os')\")"
    )
    assert inspect.isfunction(op) and op.__name__ == "echo"
    assert op.schema == nm.parse_schema(op.__doc__)
    x, a = counting(3, names="N")
    y, seen = op(name="n", self=x, size=np.int32(3), alpha=3)
    same(y, a * 3, "N")
    assert seen == ["n", [3, 3], None, True, nm.int64, 1, "__import__('os')"]
    for args, kwargs, part in [
        ((x,), {}, "missing a required argument: 'name'"),
        ((x, "n", 1, None, True), {}, "too many positional"),
        ((x, "n"), {"beta": 1}, "'beta'"),
        ((1, "n"), {}, "argument 'self' must be Tensor<...>, but got int"),
        ((x, "n", [1, 1.5]), {}, "argument 'size' must be int[2], but got float"),
        ((x, "n"), {"names": "N"}, "argument 'names'"),
        ((x, "n"), {"dtype": 3}, "argument 'dtype'"),
    ]:
        with subtests.test(), raises(TypeError, "my::echo.all()", part):
            op(*args, **kwargs)

    variadic = register("(int args, ...) -> ...", lambda *args: args[::-1])
    assert str(inspect.signature(variadic)) == "(args, *args_)"
    assert variadic(1, "a", None) == (None, "a", 1)
    lookup = register("(Dict(str, Union(int, Tensor)) d) -> int", len)
    assert lookup({"a": 1, "b": x}) == 2
    with raises(TypeError, "argument 'd'", "got float"):
        lookup({"a": 1.5})


def test_registration_is_checked(subtests):
    for schema, *parts in [
        ("(Tensor x, int x) -> ()", "'x' is repeated"),
        ("(int lambda) -> ()", "'lambda' is a Python keyword", "'lambda_'"),
        ("(int from) -> ()", "'from' is a Python keyword"),
        ("(Tensor out) -> ()", "'out' is reserved"),
        ("(*, Tensor(a) out) -> ()", "'out' is reserved"),
        ("(str[] names) -> ()", "'names' is reserved"),
        ("(Dimname names) -> ()", "'names' is reserved"),
        ("(Tensor<$a> x) -> Tensor<$b>", "'$b', which no input binds"),
        ("(int a=1, int[] b) -> ()", "'b' has no default"),
        ("(int a=None) -> ()", "'a' cannot have the default None", "'int?'"),
        ("(ScalarType t=complex) -> ()", "'t' cannot have the default"),
        ("(double x) -> ()", "'float'"),
    ]:
        with subtests.test(), raises(nm.SchemaError, "column", *parts):
            nm.register_op("my::checked" + schema, lambda *args, **kwargs: None)
    with raises(nm.SchemaError, "implementation", "'y'"):
        nm.register_op("my::checked(int x) -> ()", lambda x, y: None)
    with raises(TypeError, "not int"):
        nm.register_op("my::checked() -> ()", 3)

    # None of those has taken the name.
    assert (
        nm.register_op(nm.parse_schema("my::checked() -> ()"), lambda: None)() is None
    )
    nm.register_op("my::checked.other() -> ()", lambda: None)
    with raises(nm.SchemaError, "'my::checked' is already registered", __file__):
        nm.register_op("my::checked(int x) -> ()", lambda x: None)


def test_results_are_checked(subtests):
    x, a = counting(3, 3, names="NC")
    for implementation, *parts in [
        (lambda x: x.t(), "gives 'N' at position 0", "its implementation writes 'C'"),
        (lambda x: x.rename(None, "N"), "'C'", "'N'"),
        (lambda x: x[:2], "(N=3, C=3), but its implementation has (N=2, C=3)"),
        (lambda x: x[0], "its implementation has (C=3,)"),
        (lambda x: x.double(), "Float for result #0, but finds float64"),
        (lambda x: (x, x), "got a tuple of length 2"),
        (lambda x: None, "got None"),
    ]:
        with subtests.test():
            op = register("(Tensor<$a, $b> x) -> Float(*, *)<$a, $b>", implementation)
            for function in both_ways(op):
                with raises(nm.NamedError, *parts):
                    function(x)
    with raises(nm.NamedError, "has 2 result(s)", "returned Tensor"):
        register("(Tensor x) -> (Tensor, Tensor)", lambda x: x)(x)
    with raises(nm.NamedError, "has 0 result(s)"):
        register("(Tensor x) -> ()", lambda x: x)(x)
    with raises(nm.NamedError, "'N' twice"):
        register("(Tensor<$a, *> x) -> Tensor<$a, N>", lambda x: x.rename(None))(x)
    same(
        register("(Tensor<$a, *> x) -> Tensor<$a, *>", lambda x: x[:, :2])(x),
        a[:, :2],
        "NC",
    )


def test_dynamic_sizes_are_checked_at_run_time():
    x, a = counting(3, names="N")
    first = register("(Tensor<$n> x, Tensor<$n> y) -> Tensor<$n>", lambda x, y: x + 1)
    function = nm.jit(first, dynamic="N")
    same(function(x, x), a + 1, "N")
    with raises(nm.Error, "dimension 'N' of argument 'y'", "argument 'x'", "2", "3"):
        function(x, x[:2])

    function = nm.jit(
        register("(Tensor<$n> x) -> Tensor<$n>", lambda x: x[:2]), dynamic="N"
    )
    same(function(x[:2]), a[:2], "N")
    with raises(nm.Error, "equal sizes", "result #0"):
        function(x)

    function = nm.jit(register("(Float(3) x) -> Tensor", lambda x: -x), dynamic="N")
    same(function(x), -a, "N")
    with raises(nm.Error, "'N' of argument 'x' to have size 3"):
        function(x[:2])


def test_dimnames_lists_and_optionals():
    x, a = counting(2, 3, names="NC")
    last = register(
        "(Tensor<..., $dim> x, Dimname dim, Dimname? to=None) -> Tensor<..., $to>",
        lambda x, dim, to: x.sum(dim, keepdim=True).rename(None),
    )
    for function in both_ways(last):
        same(function(x, "C", "K"), a.sum(1, keepdims=True), "NK")
        assert function(x.rename(C=None), "C").names == ("N", None)
        with raises(nm.NamedError, "expects 'N', but finds 'C'"):
            function(x, "N")
    ones = register(
        "(int[] size, *, Dimname[]? names=None) -> Tensor<$names>",
        lambda size, names: nm.ones(*size),
    )
    same(ones([2, 3], names=("A", None)), np.ones((2, 3)), ("A", None))
    assert ones([2]).names == (None,)

    def shift(xs, by):
        return [x if by is None else x + by for x in xs if x is not None]

    shifted = register(
        "(Tensor<..., $c>?[] xs, Tensor<$c>? by=None) -> Tensor<..., $c>[]", shift
    )
    for function in both_ways(shifted):
        for result in function([x.rename(None), None, x], x[1]):
            same(result, a + a[1], "NC")
        assert function([]) == []
        with raises(nm.NamedError, "element #2 of argument 'xs'"):
            function([x, None, x.rename(C="D")])


def test_written_arguments(subtests):
    x, a = counting(2, 3, names="NC")
    schema = "(Tensor<...> x, *, Tensor(a!)<...> out) -> Tensor(a!)"

    def into_new(op, x):
        out = nm.zeros(2, 3)
        assert op(x, out=out) is out
        return out

    for implementation in [
        lambda x, out: nm.neg(x, out=out),
        lambda x, out: nm.neg(x.rename(None), out=out if not out.has_names() else None),
        lambda x, out: -x,
    ]:
        with subtests.test():
            op = register(schema, implementation)
            for function in both_ways(into_new):
                same(function(op, x), -a, "NC")
            for out in [nm.zeros(0), nm.zeros(2, 3, names=("N", "C"))]:
                assert op(x, out=out) is out
                same(out, -a, "NC")
            out = nm.zeros(2, 3, names=("N", None))
            with raises(nm.NamedError, "argument 'out'", "a named target"):
                op(x, out=out)
            same(out, np.zeros((2, 3)), ("N", None))

    out = nm.zeros(2, 3)
    with raises(nm.NamedError, "result #0", "its implementation writes 'A'"):
        register(schema, lambda x, out: x.rename("A", "B"))(x, out=out)
    same(out, np.zeros((2, 3)), (None, None))

    def in_place(op, x):
        total = nm.ones(2, 3)
        assert op(total, x) is None
        return total

    for implementation in [lambda self, x: self.add_(x), lambda self, x: self + x]:
        op = register("(Tensor!<..., C> self, Tensor<..., C> x) -> ()", implementation)
        for function in both_ways(in_place):
            same(function(op, x), a + 1, "NC")
        whole = nm.ones(2, 2, 3)
        op(whole[1], x)
        same(whole, [np.ones((2, 3)), a + 1])
        nm.jit(op)(whole[0], x)
        same(whole, [a + 1, a + 1])
        with raises(nm.Error, "cannot overlap"):
            nm.jit(op)(x, x)

    def negate(xs):
        for x in xs:
            x.neg_()

    xs = [x.clone(), x.rename(None).clone()]
    register("(Tensor(a!)<...>[] xs) -> ()", negate)(xs)
    for result in xs:
        same(result, -a, "NC")


SCALE = """
!x = tensor<?x3xf32>
func.func private @helper(%x: !x, %by: f32) -> !x {
  %0 = linalg.map ins(%x : !x) outs(%x : !x) (%a: f32, %unused: f32) {
    %p = arith.mulf %a, %by : f32
    linalg.yield %p : f32
  }
  return %0 : !x
}
func.func @main(%x: !x {named.dims = #named.dims<*, C>}, %by: f32) -> (!x, index) {
  %0 = call @helper(%x, %by) : (!x, f32) -> !x
  %n = named.size %x C : !x -> index
  return %0, %n : !x, index
}
"""
NEGATE = """
func.func @negate(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = arith.negf %x : tensor<3xf32>
  return %0 : tensor<3xf32>
}
"""


def test_mlir_implementation():
    schema = "(Tensor<$n, *> x, Dimname why='a', float by=2) -> (Tensor<$n, *>, int)"
    scale = register(schema, SCALE)
    shift = register(schema, SCALE.replace("mulf", "addf"))
    x, a = counting(2, 3, names="NC")
    for function in (*both_ways(scale), nm.jit(scale, dynamic=["N", "C"])):
        result, size = function(x)
        same(result, a * 2, "NC")
        assert size == 3
        with raises(nm.NamedError, "main()", "(None, 'C') for argument 0"):
            function(x.rename("C", "N"))
        with raises(nm.Error, "argument 0", "float64"):
            function(x.double())
        with raises(nm.Error, "2", "3"):
            function(x[:, :2])

    # Their symbols have the same names, as the traced function does.
    @nm.jit(dynamic="N")
    def chain(x):
        y, size = scale(scale(x, by=x.size("N"))[0])
        return shift(y, by=size)[0].sum("C")

    with compiles(1):
        for rows in (2, 5):
            x, a = counting(rows, 3, names="NC")
            same(chain(x), (a * rows * 2 + 3).sum(1), "N")
    assert chain.mlir(x).count("linalg.map") == 2

    negate = register("(Tensor<$n> x, *, Tensor!<$n> out) -> ()", NEGATE)
    out = nm.zeros(3)
    negate(x[1], out=out)
    same(out, -a[1], "C")
    for function in both_ways(
        register("(Tensor<$n, *> x, float by) -> (Tensor<*, $n>, int)", SCALE)
    ):
        with raises(nm.NamedError, "its implementation writes 'C'"):
            function(x[:3], 1)
    with raises(nm.SchemaError, "@negate takes 1 argument(s), but the schema has 2"):
        register("(Tensor x, int n) -> Tensor", NEGATE)
    with raises(nm.Error, ":3:", "arith.nope"):
        register("(Tensor x) -> Tensor", NEGATE.replace("negf", "nope"))


def test_arguments_that_share_memory():
    def check(schema, implementation, use, *expected):
        op = register(schema, implementation)
        for function in both_ways(lambda x: use(op, x + 0, x + 10)):
            for result, wanted in zip(function(x), expected, strict=True):
                same(result, wanted)

    def both(op, x, y):
        op(x, y)
        return x, y

    def twice(op, x, y):
        op(x, x)
        return [x]

    def add_twice(x, y):
        x.add_(y).add_(y)

    def write_result(op, x, y):
        row = op(x)
        return row, x

    x, a = counting(2, 3, names="NC")
    two = "(Tensor(a!) x, Tensor(b!) y) -> ()"
    check(two, lambda x, y: (x + y, x), both, 2 * a + 10, a)
    check(two, lambda x, y: (y, x), both, a + 10, a)
    check("(Tensor(a!) x, Tensor y) -> ()", add_twice, twice, 3 * a)
    check("(Tensor(a!) x) -> Tensor", lambda x: (x[0], -x), write_result, a[0], -a)
    op = register("(Tensor(a!) x) -> Tensor", lambda x: x.neg_()[0])
    for function in both_ways(lambda x: write_result(op, x + 0, None)):
        row, whole = function(x)
        row.zero_()
        same(whole, [[0, 0, 0], -a[1]])

    swap = register(two, lambda x, y: (y, x))
    for function in both_ways(lambda x: twice(swap, x + 0, None)):
        with raises(nm.NamedError, "two arguments that share memory"):
            function(x)
    y = x.clone()
    swap(y[:, 0], y[:, 2])
    same(y, a[:, ::-1])
    out = nm.empty(0)
    register("(Tensor x, *, Tensor(a!) out) -> ()", lambda x, out: x)(x, out=out)
    out.zero_()
    same(x, a)


@pytest.mark.parametrize(
    "schema, part",
    [
        ("(Tensor(a) x) -> Tensor(a)", "not the view"),
        ("(Tensor(a -> *) x) -> Tensor(a)[]", "not the view"),
        ("(Tensor x) -> (Tensor, Tensor)", "has 1 result(s), but the schema needs 2"),
        ("(Tensor x) -> ()", "has 1 result(s), but the schema needs 0"),
        ("(Tensor(a!) x) -> Tensor", "has 1 result(s), but the schema needs 2"),
    ],
)
def test_what_mlir_cannot_implement(schema, part):
    with raises(nm.SchemaError, part):
        register(schema, NEGATE)


def test_mlir_with_written_arguments_and_narrow_integers():
    x, a = counting(3, names="N")
    same(register("(Tensor(a!) x) -> Tensor(a!)", NEGATE)(x), -a)

    narrow = register("(int n) -> int", "func.func @f(%n: i8) -> i8 { return %n : i8 }")
    function = nm.jit(lambda x: narrow(x.size("N") * 100), dynamic="N")
    assert function(x[:1]) == 100
    with raises(nm.NamedError, "200 does not fit"):
        function(x[:2])
