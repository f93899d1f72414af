# REQUIRES: full, old-torch
# RUN: %old-torch %s
"""The tensors of a PyTorch that has names bring them along."""

import named_mlir as nm
import torch

theirs = torch.arange(6.0).reshape(2, 3).rename("N", None)
identity = nm.register_op("my::identity(Tensor<...> x) -> Tensor<...>", lambda x: x)
for convert in (nm.from_dlpack, nm.tensor, nm.jit(nm.clone), identity):
    ours = convert(theirs)
    assert (ours.names, ours.tolist()) == (theirs.names, theirs.tolist())
assert nm.from_dlpack(theirs, names=("A", "B")).names == ("A", "B")

narrow = theirs.bfloat16()
ours = nm.tensor(narrow)
narrow.zero_()
assert (ours.dtype, ours.tolist()) == (nm.bfloat16, theirs.tolist())
