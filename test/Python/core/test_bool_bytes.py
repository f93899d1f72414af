"""Any byte but 0 is true, as in NumPy, however it reaches compiled code."""

import pickle

import named_mlir as nm
import numpy as np
import pytest
from safetensors.numpy import save_file

from checks import same

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def make(*shape):
    """The bytes, and their meaning. An even byte is false to a reader of one bit."""
    raw = np.random.default_rng(0).choice(np.uint8([0, 0, 1, 2, 128, 255]), shape)
    return raw, raw != 0


def test_kernels(subtests):
    def compute(mask):
        return (
            mask.sum(0),
            mask.float(),
            ~mask,
            mask.t().cumsum(1),
            mask == mask.flip(0),
        )

    small, large = make(3, 5), make(40, 67)
    for (raw, mask), function in [
        (small, compute),
        (large, nm.jit(compute)),
        (large, nm.jit(compute, target="cuda-emulated")),
    ]:
        with subtests.test():
            expected = mask.sum(0), mask, ~mask, mask.T.cumsum(1), mask == mask[::-1]
            results = function(nm.from_dlpack(raw.view(bool)))
            for result, values in zip(results, expected, strict=True):
                same(result, values)


def test_scalar_loads():
    text = """
    func.func @main(%m: tensor<2xi1>, %i: index) -> (i32, tensor<2xi32>) {
      %b = tensor.extract %m[%i] : tensor<2xi1>
      %n = arith.extui %b : i1 to i32
      %all = tensor.generate {
      ^bb0(%j: index):
        %c = tensor.extract %m[%j] : tensor<2xi1>
        %k = arith.extui %c : i1 to i32
        tensor.yield %k : i32
      } : tensor<2xi32>
      return %n, %all : i32, tensor<2xi32>
    }"""
    for target in ("cpu", "cuda-emulated"):
        one, both = nm.compile(text, target=target)(np.uint8([2, 255]).view(bool), 0)
        assert (one, both.tolist()) == (1, [1, 1])


def test_ways_in(subtests):
    raw, mask = make(3, 5)
    later = np.zeros_like(raw)
    shared = nm.from_dlpack(later.view(bool))
    later[:] = raw
    save_file({"mask": raw.view(bool)}, "mask.safetensors")
    for tensor in (
        shared,
        nm.tensor(raw.view(bool)),
        pickle.loads(pickle.dumps(shared)),
        nm.load_tensors("mask.safetensors")["mask"],
    ):
        with subtests.test():
            same(tensor.sum(0), mask.sum(0))
            assert tensor.tolist() == mask.tolist()
