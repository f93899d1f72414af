"""The tensors of a PyTorch that has names bring them along."""

import named_mlir as nm
import pytest
import torch

from checks import raises

ENVIRONMENTS = ["torch-2.9"]


pytestmark = pytest.mark.filterwarnings("ignore:Named tensors and all their")


@pytest.fixture
def theirs():
    return torch.arange(6.0).reshape(2, 3).rename("N", None)


def test_names_come_along(theirs):
    identity = nm.register_op("my::identity(Tensor<...> x) -> Tensor<...>", lambda x: x)
    for convert in (nm.from_dlpack, nm.tensor, nm.jit(nm.clone), identity):
        ours = convert(theirs)
        assert (ours.names, ours.tolist()) == (theirs.names, theirs.tolist())


@pytest.mark.parametrize("convert", [nm.from_dlpack, nm.tensor])
def test_names_are_refined(theirs, convert):
    assert convert(theirs, names=("N", "B")).names == ("N", "B")
    with raises(nm.NamedError, "'N'", "rename()"):
        convert(theirs, names=("A", "B"))


def test_bfloat16_is_copied(theirs):
    narrow = theirs.bfloat16()
    ours = nm.tensor(narrow)
    narrow.zero_()
    assert (ours.dtype, ours.tolist()) == (nm.bfloat16, theirs.tolist())
