"""Functions from MLIR text and from named-compile's libraries."""

import named_mlir as nm
import numpy as np

from checks import counting, raises, same, warns
from Support.tools import run

TEXT = """
!x = tensor<?x3xf32, #named.dims<N, C>>
func.func @main(%x: !x, %i: index) -> (tensor<?xf32>, index) {
  %column = named.select %x, %i C at ? : !x, index -> tensor<?xf32>
  %n = named.size %x N : !x -> index
  return %column, %n : tensor<?xf32>, index
}
"""
LOOSE = """
func.func @dot(%a: tensor<2xf32, #named.dims<A>>, %b: tensor<2xf32, #named.dims<B>>) -> tensor<f32> {
  %0 = named.matmul %a, %b : tensor<2xf32, #named.dims<A>>, tensor<2xf32, #named.dims<B>> -> tensor<f32>
  return %0 : tensor<f32>
}
"""


def check(function):
    x, a = counting(3, 3, names="NC")
    for argument in (x, x.rename(None), x.rename(N=None), a):
        column, n = function(argument, 1)
        same(column, a[:, 1], "N")
        assert n == 3 and type(n) is int
    same(function(x[::2], -1)[0], a[::2, 2], "N")
    with raises(
        nm.NamedError, "main() needs the names ('N', 'C') for argument 0", "'C'"
    ):
        function(x.t(), 1)
    with raises(nm.NamedError, "argument 0", "'N'"):
        function(x.rename(None, "N"), 1)
    with nm.strict(), raises(nm.NamedError, "strict mode"):
        function(a, 1)
    for arguments, part in [
        ((x,), "main() takes 2 argument(s), but got 1"),
        ((x.double(), 1), "main() needs float32 for argument 0, but got float64"),
        ((x[:, :2], 1), "needs size 3 in dimension 'C' for argument 0, but got 2"),
        ((x[0], 1), "needs rank 2 for argument 0, but got rank 1"),
        ((2.0, 1), "needs a tensor of float32 for argument 0, but got a number"),
        ((x, 1.5), "needs int64 for argument 1, but got a float"),
        ((x, 2**63), "does not fit named_mlir.int64"),
        ((x, 3), "out of range"),
    ]:
        with raises(nm.Error, part):
            function(*arguments)


def test_a_trace_checks_as_a_call_does():
    function = nm.compile(TEXT)
    check(nm.jit(lambda *arguments: function(*arguments)))
    x, a = counting(2, 3, names="NC")
    same(nm.vmap(lambda row: function(row[None], 1)[0].rename(None), "N")(x), a[:, 1:2])


def test_scalars():
    echo = nm.compile("""
    func.func @echo(%b: i1, %i: i32, %n: index) -> (i1, i32, index) {
      return %b, %i, %n : i1, i32, index
    }""")
    for function in (echo, nm.jit(lambda *arguments: echo(*arguments))):
        assert function(True, -5, 7) == (1, -5, 7)
        with raises(nm.NamedError, "echo() needs bool for argument 0, but got 2"):
            function(2, 0, 0)
        with raises(nm.NamedError, "does not fit named_mlir.int32"):
            function(True, 2**31, 0)
    x, a = counting(3)
    same(nm.jit(lambda x: x[echo(True, 1, 0)[1] + 1])(x), a[2])
    with raises(nm.NamedError, "needs a number for argument 1, but got a traced"):
        nm.jit(lambda i: echo(True, i, 0))(nm.tensor(1).int())


def test_compile():
    check(nm.compile(TEXT))
    check(nm.compile("\ufeff" + TEXT.replace("\n", "\r\n")))
    with raises(nm.Error, "no dimension 'D'", ":4:"):
        nm.compile(TEXT.replace("C at", "D at"))
    with raises(nm.Error):
        nm.compile("")


def test_warnings_and_strict():
    with warns("differently named"):
        dot = nm.compile(LOOSE)
    assert dot(np.float32([1, 2]), np.float32([3, 4])).item() == 11
    with nm.strict(), raises(nm.Error, "differently named"):
        nm.compile(LOOSE)


def test_load(tmp_path):
    (tmp_path / "column.mlir").write_text(TEXT)
    run("named-compile", tmp_path / "column.mlir", "-o", tmp_path / "column.so")
    check(nm.load(tmp_path / "column.so"))
    with raises(nm.Error, "column.mlir"):
        nm.load(tmp_path / "column.mlir")
