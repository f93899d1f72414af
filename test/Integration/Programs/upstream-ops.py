# TARGETS: cpu cuda-emulated cuda
# RUN: env NAMED_GUARD_PAGES=1 %python %s
"""Linalg that users write themselves: windows, views and ops inside parallel loops."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from Support.targets import TARGET, Function

random = np.random.default_rng(3)


def integers(*shape):
    return random.integers(-3, 4, shape).astype(np.float32)


def check(text, inputs, expected):
    function = Function(text, remarks=True)
    # The CPU has remarks only for what it leaves to plain loops.
    assert TARGET != "cpu" or not function.diagnostics, function.diagnostics
    np.testing.assert_array_equal(function(*inputs, threads=3)[0], expected)


# A convolution is a matmul whose left operand has overlapping rows.
image, kernel, start = (
    integers(2, 19, 23, 5),
    integers(3, 3, 5, 21),
    integers(2, 9, 11, 21),
)
windows = sliding_window_view(image, (3, 3), (1, 2))[:, ::2, ::2]
check(
    """!t = tensor<?x?x?x?xf32>
    func.func @main(%image: !t, %kernel: !t, %start: !t) -> !t {
      %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>}
          ins(%image, %kernel : !t, !t) outs(%start : !t) -> !t
      return %r : !t
    }""",
    [image, kernel, start],
    start + np.einsum("nhwcij,ijcf->nhwf", windows, kernel),
)

# Views with offsets and strides that are known only at run time, read and written.
x = integers(90, 131)
for step in [1, 2, 3]:
    expected = x.copy()
    view = expected[1::step, 2::step][:29, :41]
    view[...] = view + (view @ view.T) @ view
    check(
        """!t = tensor<?x?xf32>
        !view = tensor<29x41xf32>
        !square = tensor<29x29xf32>
        func.func @main(%x: !t, %step: index) -> !t {
          %v = tensor.extract_slice %x[1, 2] [29, 41] [%step, %step] : !t to !view
          %zeros = arith.constant dense<0.0> : !square
          %g = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
              ins(%v, %v : !view, !view) outs(%zeros : !square) -> !square
          %p = linalg.matmul ins(%g, %v : !square, !view) outs(%v : !view) -> !view
          %r = tensor.insert_slice %p into %x[1, 2] [29, 41] [%step, %step] : !view into !t
          return %r : !t
        }""",
        [x, np.int64(step)],
        expected,
    )

# Each thread of the user's loop has its own partial sums.
x, start = integers(64, 20_000), integers(64)
check(
    """func.func @main(%x: tensor<64x?xf32>, %start: tensor<64xf32>) -> tensor<64xf32> {
      %c1 = arith.constant 1 : index
      %n = tensor.dim %x, %c1 : tensor<64x?xf32>
      %r = scf.forall (%i) in (64) shared_outs(%out = %start) -> tensor<64xf32> {
        %row = tensor.extract_slice %x[%i, 0] [1, %n] [1, 1] : tensor<64x?xf32> to tensor<?xf32>
        %slot = tensor.extract_slice %out[%i] [1] [1] : tensor<64xf32> to tensor<f32>
        %sum = linalg.dot ins(%row, %row : tensor<?xf32>, tensor<?xf32>) outs(%slot : tensor<f32>) -> tensor<f32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %sum into %out[%i] [1] [1] : tensor<f32> into tensor<64xf32>
        }
      }
      return %r : tensor<64xf32>
    }""",
    [x, start],
    start + (x * x).sum(1),
)

# bf16 is the upper half of an f32, and holds small integers exactly.
a, b, start = integers(13, 70), integers(70, 37), integers(13, 37)
check(
    """func.func @main(%a: tensor<?x?xbf16>, %b: tensor<?x?xbf16>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
      %r = linalg.matmul ins(%a, %b : tensor<?x?xbf16>, tensor<?x?xbf16>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
      return %r : tensor<?x?xf32>
    }""",
    [*((m.view(np.uint32) >> 16).astype(np.uint16).view("V2") for m in (a, b)), start],
    start + a @ b,
)

# Fusing across a reshape gives the other operand several dynamic sizes in one group.
for shape in [(3, 5, 7), (4, 0, 2), (1, 1, 1)]:
    x = integers(*shape)
    y = integers(x.size)
    check(
        """!cube = tensor<?x?x?xf32>
        !flat = tensor<?xf32>
        func.func @main(%x: !cube, %y: !flat) -> !flat {
          %a = math.absf %x : !cube
          %f = tensor.collapse_shape %a [[0, 1, 2]] : !cube into !flat
          %r = arith.subf %y, %f : !flat
          return %r : !flat
        }""",
        [x, y],
        y - abs(x).ravel(),
    )
    check(
        """!cube = tensor<?x?x?xf32>
        !flat = tensor<?xf32>
        func.func @main(%x: !cube, %y: !flat, %i: index, %j: index, %k: index) -> !cube {
          %a = math.absf %y : !flat
          %c = tensor.expand_shape %a [[0, 1, 2]] output_shape [%i, %j, %k] : !flat into !cube
          %r = arith.subf %x, %c : !cube
          return %r : !cube
        }""",
        [x, y, *map(np.int64, shape)],
        x - abs(y).reshape(shape),
    )
