"""Runs one expression here and in PyTorch, as `T` and `F`, on the same tensors.

`x` is [2, 4, 5, 7], and `odd` is the same with an infinity and a NaN. `i` and `j` are
vectors with duplicates and negative indices, and each row of `p` is a permutation.
"""

import math

import named_mlir as nm
import numpy as np
import pytest
import torch


def split(text):
    return [part.strip() for part in text.strip().replace(";", "\n").splitlines()]


def draw(module, dtype):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2, 4, 5, 7)) * 3
    odd = x.copy()
    odd[0, 0, 0, 0], odd[1, 2, 4, 6] = math.inf, math.nan
    floats = [module.tensor(array).to(getattr(module, dtype)) for array in (x, odd)]
    integers = [[3, -4, 3, 1, -1], [4, -5, 4, 2, 0], x.argsort(-1)]
    return floats + [module.tensor(values) for values in integers]


def assign(tensor, key, value, adds=False):
    result = tensor.clone()
    if adds:
        result[key] += value
    else:
        result[key] = value
    return result


def define(module, expression):
    """`put(x, S[key], value)` is a copy of `x` after that assignment."""
    scope = {"T": module, "F": module.nn.functional, "put": assign, "S": np.s_}
    return eval(f"lambda x, odd, i, j, p: {expression}", scope)


def check(found, expression, dtype, tolerance=0):
    expected = define(torch, expression)(*draw(torch, dtype))
    torch.testing.assert_close(
        torch.from_dlpack(found.cpu()),
        expected,
        rtol=tolerance,
        atol=tolerance,
        equal_nan=True,
        msg=lambda text: f"{expression}: {text}",
    )


def compile_dynamic(expression):
    """Its arguments are those of `draw`, and all their sizes are dynamic."""
    function = define(nm, expression)
    names = ["ABCD", "ABCD", "I", "I", "ABCD"]
    compiled = nm.jit(
        lambda *tensors: function(*[x.rename(None) for x in tensors]),
        dynamic=list("ABCDI"),
    )
    return lambda *x: compiled(*[y.rename(*n) for y, n in zip(x, names, strict=True)])


def check_values(expression):
    """Eagerly, and compiled with static and with dynamic sizes."""
    function = define(nm, expression)
    for run in (function, nm.jit(function), compile_dynamic(expression)):
        check(run(*draw(nm, "float64")), expression, "float64", 1e-11)


def check_refused(expression):
    errors = RuntimeError, IndexError, TypeError, ValueError, ZeroDivisionError
    with pytest.raises(errors):
        define(torch, expression)(*draw(torch, "float32"))
    for function in (define(nm, expression), compile_dynamic(expression)):
        with pytest.raises((nm.Error, TypeError), match=r"\(\)|indexing|overflows"):
            function(*draw(nm, "float32"))


def check_gradient(expression):
    """Of a function of the result that weights each element differently."""

    def find_loss(module, x):
        result = define(module, expression)(x, *draw(module, "float64")[1:])
        return result.double().sin().nansum() + x.sum()

    expected = torch.func.grad(lambda x: find_loss(torch, x))(draw(torch, "float64")[0])
    found = nm.grad(lambda x: find_loss(nm, x))(draw(nm, "float64")[0])
    torch.testing.assert_close(torch.from_dlpack(found), expected)


def check_batch(expression):
    """`vmap` over two examples of `x`, and over `i` and `j`, against a loop."""

    def draw_examples(module):
        x, odd, i, j, p = draw(module, "float64")
        return [(x, odd, i, j, p), (1 - x, -odd, i.flip(0), j.flip(0), p)]

    batches = [nm.stack(x, name="N") for x in zip(*draw_examples(nm), strict=True)]
    found = nm.vmap(define(nm, expression), "N")(*batches)
    expected = [define(torch, expression)(*x) for x in draw_examples(torch)]
    torch.testing.assert_close(
        torch.from_dlpack(found), torch.stack(expected), equal_nan=True
    )
