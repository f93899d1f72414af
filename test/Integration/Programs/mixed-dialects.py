# TARGETS: cpu cuda-emulated cuda
# RUN: env NAMED_GUARD_PAGES=1 %python %s
"""Programs that mix `named` ops with linalg or TOSA compile and run."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from Support import capi
from Support.mixed_programs import MixedProgram
from Support.targets import Function

for seed in range(8):
    MixedProgram(seed).check(ulps=64, absolute=256)

random = np.random.default_rng(0)


def integers(*shape):
    return random.integers(-3, 4, shape).astype(np.float32)


def fails(function, *arguments, says):
    try:
        function(*arguments)
    except capi.Error as error:
        assert says in str(error), error
    else:
        raise AssertionError(f"no failure that says {says!r}")


# A layer in TOSA, with a dynamic batch and a head in `named`.
image, kernel, bias = integers(3, 8, 8, 2), integers(5, 3, 3, 2), integers(5)
padded = np.pad(image, [(0, 0), (1, 1), (1, 1), (0, 0)])
windows = sliding_window_view(padded, (3, 3), (1, 2))
features = np.clip(np.einsum("nhwcij,fijc->nhwf", windows, kernel) + bias, 0, 6)
(got,) = Function(
    """!image = tensor<?x8x8x2xf32, #named.dims<N, H, W, C>>
    !kernel = tensor<5x3x3x2xf32, #named.dims<F, *, *, C>>
    !point = tensor<1xf32>
    !t = tensor<?x8x8x5xf32>
    func.func @main(%x: !image, %w: !kernel, %b: tensor<5xf32>) -> tensor<?x5xf32> {
      %z = "tosa.const"() {values = dense<0.0> : !point} : () -> !point
      %0 = tosa.conv2d %x, %w, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>,
          pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
          : (!image, !kernel, tensor<5xf32>, !point, !point) -> !t
      %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 6.0 : f32} : (!t) -> !t
      %2 = tosa.max_pool2d %1 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>,
          stride = array<i64: 2, 2>} : (!t) -> tensor<?x4x4x5xf32>
      %3 = named.sum %2 over [H, W] : tensor<?x4x4x5xf32> -> tensor<?x5xf32>
      return %3 : tensor<?x5xf32>
    }"""
)(image, kernel, bias)
pooled = features.reshape(3, 4, 2, 4, 2, 5).max((2, 4))
np.testing.assert_array_equal(got, pooled.sum((1, 2)))

# Packing pads, and unpacking takes the padding away.
x = integers(5, 7)
packed, unpacked = Function(
    """!t = tensor<5x7xf32>
    !tiles = tensor<3x2x2x4xf32>
    func.func @main(%x: !t {named.dims = #named.dims<R, C>}) -> (!tiles, !t) {
      %zero = arith.constant 0.0 : f32
      %a = tensor.empty() : !tiles
      %p = linalg.pack %x padding_value(%zero : f32) inner_dims_pos = [0, 1]
          inner_tiles = [2, 4] into %a : !t -> !tiles
      %n = named.neg %p : !tiles -> !tiles
      %b = tensor.empty() : !t
      %u = linalg.unpack %n inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %b
          : !tiles -> !t
      return %p, %u : !tiles, !t
    }"""
)(x)
tiles = np.pad(x, [(0, 1), (0, 1)]).reshape(3, 2, 2, 4).transpose(0, 2, 1, 3)
np.testing.assert_array_equal(packed, tiles)
np.testing.assert_array_equal(unpacked, -x)

# Sizes that another dialect's op needs to be equal are checked.
PAIR = """!t = tensor<?x?xf32>
    func.func @main(%x: !t {{named.dims = #named.dims<N, C>}}, %y: !t) -> !t {{
      %0 = {}
      return %0 : !t
    }}"""
for op in [
    "arith.addf %x, %y : !t",
    "linalg.add ins(%x, %y : !t, !t) outs(%x : !t) -> !t",
]:
    add = Function(PAIR.format(op))
    np.testing.assert_array_equal(add(x, x)[0], x + x)
    fails(add, x, integers(5, 1), says="'C'")

# TOSA broadcasts a dynamic size of 1, but no other.
add = Function(PAIR.format("tosa.add %x, %y : (!t, !t) -> !t"))
np.testing.assert_array_equal(add(x, x[:, :1].copy())[0], x + x[:, :1])
fails(add, x, integers(5, 3), says="size")
