"""Tensors to and from PyTorch, and its type promotion."""

import itertools
import operator

import named_mlir as nm
import torch

from checks import raises

ENVIRONMENTS = ["torch"]


def test_memory_is_shared():
    theirs = torch.arange(12.0).reshape(3, 4)
    ours = nm.from_dlpack(theirs.t()[1:], names=("C", "N"))
    total = ours.sum("N")
    assert torch.from_dlpack(total).data_ptr() == total.data_ptr()
    assert torch.equal(torch.from_dlpack(total), theirs.sum(0)[1:])
    ours.zero_()
    assert theirs.sum().item() == 0 + 4 + 8 and total.tolist() == [15, 18, 21]


DTYPES = [name for name, value in vars(nm).items() if isinstance(value, nm.dtype)]


def test_type_promotion():
    operands = [True, 2, 2.5] + [
        torch.ones(shape, dtype=getattr(torch, name))
        for name in DTYPES
        for shape in [(), 2]
    ]
    for pair in itertools.product(operands, repeat=2):
        converted = [nm.from_dlpack(x) if torch.is_tensor(x) else x for x in pair]
        got, expected = nm.result_type(*converted), torch.result_type(*pair)
        assert str(got).split(".")[1] == str(expected).split(".")[1], pair


def test_numbers_with_narrow_floats():
    # A number or a tensor of rank 0 scales 16-bit floats without being rounded first.
    for dtype, operation, number in itertools.product(
        [torch.float16, torch.bfloat16], [operator.mul, operator.truediv], [0.1, 1e5]
    ):
        x = torch.linspace(-0.5, 0.5, 301).to(dtype)
        for ours, theirs in (number, number), (nm.tensor(number), torch.tensor(number)):
            result = torch.from_dlpack(operation(nm.from_dlpack(x), ours))
            torch.testing.assert_close(result, operation(x, theirs))


def test_a_pending_negation():
    # The memory of this view holds the values before their negation.
    negated, one = torch.tensor([1 + 2j]).conj().imag, nm.ones(1)
    for take in (nm.tensor, nm.from_dlpack, nm.jit(lambda x: x * 1), lambda x: one * x):
        assert take(negated.resolve_neg()).tolist() == [-2]
        with raises(nm.Error, "resolve_neg"):
            take(negated)
