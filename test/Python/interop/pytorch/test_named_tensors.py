# REQUIRES: full, old-torch
# RUN: %old-torch %s
"""The tensors of a PyTorch that has names bring them along."""

import named_mlir as nm
import torch

from checks import raises

theirs = torch.arange(6.0).reshape(2, 3).rename("N", None)
identity = nm.register_op("my::identity(Tensor<...> x) -> Tensor<...>", lambda x: x)
for convert in (nm.from_dlpack, nm.tensor, nm.jit(nm.clone), identity):
    ours = convert(theirs)
    assert (ours.names, ours.tolist()) == (theirs.names, theirs.tolist())
for convert in (nm.from_dlpack, nm.tensor):
    assert convert(theirs, names=("N", "B")).names == ("N", "B")
    with raises(nm.NamedError, "'N'", "rename()"):
        convert(theirs, names=("A", "B"))

narrow = theirs.bfloat16()
ours = nm.tensor(narrow)
narrow.zero_()
assert (ours.dtype, ours.tolist()) == (nm.bfloat16, theirs.tolist())
