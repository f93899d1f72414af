"""One process with PyTorch, in either order of import."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from native_checks import ADD, build, refuse, share
from processes import REPORTS

ENVIRONMENTS = ["torch"]


def test_dtypes():
    for dtype, name in [
        (torch.bool, "i1"),
        (torch.uint8, "ui8"),
        (torch.int64, "i64"),
        (torch.float16, "f16"),
        (torch.bfloat16, "bf16"),
    ]:
        x = torch.arange(24).reshape(4, 6).to(dtype).T[1::2]
        array = share(x)
        assert (array.dtype, array.address, array.writable) == (
            name,
            x.data_ptr(),
            True,
        )
        back = torch.from_dlpack(array)
        assert back.data_ptr() == x.data_ptr() and back.dtype == dtype
        assert torch.equal(torch.from_dlpack(array.copy("cpu")), x)
        assert torch.from_dlpack(share(x[:0]).copy("cpu")).shape == (0, 4)


def test_refusals():
    refuse("float8", share, torch.zeros(2, dtype=torch.float8_e4m3fn))
    refuse("require gradient", share, torch.zeros(2, requires_grad=True))
    refuse("meta", share, torch.zeros(2, device="meta"))


def test_negative_strides():
    # PyTorch has no negative strides, and would end the process over one.
    backwards = share(np.arange(3)[::-1])
    assert torch.from_dlpack(backwards).tolist() == [2, 1, 0]
    refuse("negative stride needs a copy", torch.from_dlpack, backwards, copy=False)


def test_two_thread_pools():
    # Both pools of threads take turns.
    add = build(ADD, optimize=True)
    x = torch.rand(700, 700)
    for _ in range(5):
        (result,) = add([share(x), share(x.T)], False)
        assert torch.equal(torch.from_dlpack(result), x + x.T)
        x = x @ x / 350

    # These are dropped during the exit.
    torch.kept = torch.from_dlpack(result), torch.from_dlpack(share(x)), share(x)


@pytest.mark.parametrize("order", ["torch, named_mlir", "named_mlir, torch"])
def test_order_of_imports(order, tmp_path, monkeypatch):
    """The other tests of this file and those of tensors, after these imports."""
    monkeypatch.setenv(REPORTS, str(tmp_path))
    code = f"import {order}, pytest, sys; sys.exit(pytest.main(sys.argv[1:]))"
    files = __file__, Path(__file__).with_name("test_tensors.py")
    options = "-k", "not order_of_imports", "-p", "no:cacheprovider"
    assert (
        subprocess.run([sys.executable, "-c", code, *files, *options]).returncode == 0
    )
