"""Errors about Python code use Python's terms, and those about MLIR text use MLIR's."""

import re

import named_mlir as nm
import numpy as np
import pytest

from checks import raises

F = nm.nn.functional
OF_MLIR = r"named\.|operand #|tensor<|\b(i1|u?i8|i16|i32|i64|b?f16|f32|f64)\b|[\0-\t]"

#: A mistake with a float32 `x` of the dims (N=2, C=3) and indices `i`, and its message.
MISTAKES = {
    "x + x.t()": "add() matches 'N' at position 0 of the left operand ('N', 'C') with 'C' at position 0 of the right operand ('C', 'N')",
    "x - x.t()": ".align_to('N', 'C') on the right operand makes the operands fit",
    "x.rename(N=None)[None] + x.t().rename(N=None)": ".align_to(..., 'C') on",
    "x.subtract(x[0, :2])": "subtract() needs equal sizes",
    "x.sum('c')": "sum() finds that the input has no dimension 'c'",
    "x.rename(None).amax('N')": "refine_names() can name it",
    "x.split(2, 'Q')": "split() finds that the input has no dimension 'Q'",
    "x.int().mean()": "mean() needs floats for the input, but has int32",
    "x.byte().mean()": "but has uint8",
    "x.bfloat16() @ x.half().t().rename(N='M')": "has bfloat16 and float16",
    "x @ x.t()": ".rename('C', 'N2') on the right operand tells the two apart",
    "x & x": "needs integers or bool for the left operand, but has float32",
    "x.masked_fill(x, 0)": "needs bool for the mask",
    "x.bool().clamp(False, True)": "but has bool",
    "x.int().add_(0.5)": "add_() cannot write a result of float32 into a tensor of int32",
    "x.refine_names('A', 'B')": "only rename() changes or drops a name",
    "x.align_as(nm.tensor(1))": "the other tensor has only rank 0",
    "x.reshape(3, 2)": "flatten() and unflatten() change sizes by name",
    "nm.cat([x, x[0]])": "tensors[1] has rank 1, but tensors[0] has rank 2",
    "nm.stack([x, x[0]])": "tensors[1] has rank 1, but tensors[0] has rank 2",
    "nm.zeros(2, names=['a', 'b'])": "names= needs",
    "F.conv1d(x, nm.ones(1, 3, 1))": "of the weight (None, None, None)",
    "F.scaled_dot_product_attention(x, x.t(), x)": "of the key ('C', 'N')",
    # Compiled code finds these.
    "x[i]": "indexing has an index out of range for dimension 'N' of the indexed tensor",
    "F.embedding(i, x)": "embedding() has an index out of range for dimension 'N' of the weight",
    "x.index_fill('C', i, 0)": "index_fill() has an index out of range for dimension 'C' of the input",
    "x.int() // 0": "floor_divide() divides an integer by 0",
    "x.clone().uniform_(2, 1)": "finite in float32",
}


def make_arguments():
    return nm.ones(2, 3, names=("N", "C")), nm.tensor([0, 5], names=["P"])


def check(function, part):
    with pytest.raises((nm.Error, nm.NamedWarning)) as caught:
        function(*make_arguments())
    # Less the paths and the source lines of the notes.
    message = re.sub(r"\S+\.py:\d+|\n    .*", "", str(caught.value))
    assert part in message
    assert not re.search(OF_MLIR, message)


@pytest.mark.parametrize("wrap", [lambda f: f, nm.jit], ids=["eager", "jit"])
@pytest.mark.parametrize("expression", MISTAKES)
def test_ops(expression, wrap):
    check(wrap(eval(f"lambda x, i: {expression}")), MISTAKES[expression])


def dynamic(function):
    return nm.jit(function, dynamic="N")


def pick(x, i):
    return x[i].sum()


OUTSIDE = "indexing has an index out of range for dimension"
REGISTERED = nm.register_op(
    "wording::first(Tensor<$n, C> x, Float(*, *) y) -> Tensor<$n, C>",
    lambda x, y: x[:1],
)


@pytest.mark.parametrize(
    "function, part",
    [
        (lambda x, i: x + 2**64, "does not fit named_mlir.int64"),
        (lambda x, i: np.add(x, x.t()), "add() matches 'N' at position 0 of the left"),
        (lambda x, i: x.t() @ x.rename("K", "M"), "matmul() sums over differently"),
        (dynamic(lambda x, i: x.squeeze()), "select() drops a dimension"),
        (
            lambda x, i: dynamic(nm.add)(x, x[:1]),
            "add() needs equal sizes for dimension 'N' of the left operand and dimension 'N' of the right operand (2 vs 1)",
        ),
        (
            nm.jit(lambda x, i: x.align_to("K", ...).sum("K")),
            "expand_as() can broadcast it first",
        ),
        (
            nm.grad(lambda x, i: x.igamma(x).sum()),
            "igamma() has no derivative for the left operand",
        ),
        (nm.grad(pick), OUTSIDE),
        (nm.vmap(pick, "N"), OUTSIDE),
        (nm.jit(pick, shard="N"), OUTSIDE),
        (
            nm.vmap(lambda x, i: x.masked_select(x > 0), "N"),
            "masked_select() cannot be batched",
        ),
        (lambda x, i: REGISTERED(x.t(), x), ".align_to('N', 'C') on argument 'x'"),
        (lambda x, i: REGISTERED(x, x.double()), "for argument 'y', but finds float64"),
        (lambda x, i: REGISTERED(x, x), "the sizes (N=2, C=3), but its implementation"),
        (dynamic(lambda x, i: REGISTERED(x, x)), "wording::first() needs equal sizes"),
    ],
)
def test_transformations_warnings_and_registered_ops(function, part):
    check(function, part)


def test_mlir_text_keeps_its_terms_inside_a_trace():
    text = """
    !t = tensor<?xf32, #named.dims<N>>
    func.func @main(%x: !t, %y: !t) -> !t {
      %z = named.add %x, %y : !t, !t -> !t
      return %z : !t
    }"""
    add, x = nm.compile(text), nm.ones(3, names=["N"])
    for function in (add, dynamic(add), dynamic(nm.grad(lambda *x: add(*x).sum()))):
        with raises(nm.Error, "'named.add' op", "of operand #1"):
            function(x, x[:2])
