# REQUIRES: full, torch
# RUN: %torch %s torch named_mlir
# RUN: %torch %s named_mlir torch
"""One process with PyTorch, in either order of import."""

import sys

for name in sys.argv[1:]:
    __import__(name)

import numpy as np  # noqa: E402
import torch  # noqa: E402

from native_checks import ADD, build, refuse, share  # noqa: E402

for dtype, name in [
    (torch.bool, "i1"),
    (torch.uint8, "ui8"),
    (torch.int64, "i64"),
    (torch.float16, "f16"),
    (torch.bfloat16, "bf16"),
]:
    x = torch.arange(24).reshape(4, 6).to(dtype).T[1::2]
    array = share(x)
    assert (array.dtype, array.address, array.writable) == (name, x.data_ptr(), True)
    back = torch.from_dlpack(array)
    assert back.data_ptr() == x.data_ptr() and back.dtype == dtype
    assert torch.equal(torch.from_dlpack(array.copy("cpu")), x)
    assert torch.from_dlpack(share(x[:0]).copy("cpu")).shape == (0, 4)

refuse("float8", share, torch.zeros(2, dtype=torch.float8_e4m3fn))
refuse("require gradient", share, torch.zeros(2, requires_grad=True))
refuse("meta", share, torch.zeros(2, device="meta"))

# PyTorch has no negative strides, and would end the process over one.
backwards = share(np.arange(3)[::-1])
assert torch.from_dlpack(backwards).tolist() == [2, 1, 0]
refuse("negative stride needs a copy", torch.from_dlpack, backwards, copy=False)

# Both pools of threads take turns.
add = build(ADD, optimize=True)
x = torch.rand(700, 700)
for _ in range(5):
    (result,) = add([share(x), share(x.T)], False)
    assert torch.equal(torch.from_dlpack(result), x + x.T)
    x = x @ x / 350

# These are dropped during the exit.
torch.kept = torch.from_dlpack(result), torch.from_dlpack(share(x)), share(x)
