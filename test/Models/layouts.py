# REQUIRES: compiler
# RUN: %python %s
"""Each of linalg's convolutions and poolings has the layout that its name spells.

Every dimension has its own size, so the op's verifier vouches for the layouts here.
"""

import re

from Support.foreign import check_passes, find_names
from Support.programs import tensor_type

OPS = [
    "conv_1d_ncw_fcw",
    "conv_1d_nwc_wcf",
    "conv_2d_nchw_fchw",
    "conv_2d_nhwc_fhwc",
    "conv_2d_nhwc_hwcf",
    "conv_2d_ngchw_fgchw",
    "conv_2d_ngchw_gfchw",
    "conv_2d_nhwgc_gfhwc",
    "conv_3d_ncdhw_fcdhw",
    "conv_3d_ndhwc_dhwcf",
    "depthwise_conv_1d_ncw_cw",
    "depthwise_conv_1d_nwc_wc",
    "depthwise_conv_1d_nwc_wcm",
    "depthwise_conv_2d_nchw_chw",
    "depthwise_conv_2d_nhwc_hwc",
    "depthwise_conv_2d_nhwc_hwcm",
    "depthwise_conv_3d_ncdhw_cdhw",
    "depthwise_conv_3d_ndhwc_dhwc",
    "depthwise_conv_3d_ndhwc_dhwcm",
    "pooling_nchw_max",
    "pooling_nchw_sum",
    "pooling_ncw_max",
    "pooling_ncw_sum",
    "pooling_ndhwc_max",
    "pooling_ndhwc_min",
    "pooling_ndhwc_sum",
    "pooling_nhwc_max",
    "pooling_nhwc_min",
    "pooling_nhwc_sum",
    "pooling_nwc_max",
    "pooling_nwc_min",
    "pooling_nwc_sum",
]
SIZES = {"n": 5, "c": 7, "f": 11, "g": 13, "m": 17, "d": 19, "h": 23, "w": 29}
TAPS = {"d": 2, "h": 3, "w": 4}

lines, expected = [], {}
for op in OPS:
    image, window = re.search(r"_(n[a-z]+)_([a-z]+)$", op).groups()
    if op.startswith("pooling"):
        window = [letter for letter in image if letter in TAPS]
    result = image.replace("c", "f") if "f" in window else image + "m" * ("m" in window)
    sizes = [SIZES[d] for d in image], [TAPS.get(d, SIZES[d]) for d in window]
    names = image, ["tap_" * (d in TAPS) + d for d in window]
    x, w = (tensor_type(s, "f32", n) for s, n in zip(sizes, names, strict=True))
    y = tensor_type([SIZES[d] - TAPS.get(d, 1) + 1 for d in result], "f32")
    lines.append(
        f"func.func @{op}(%x: {x}, %w: {w}, %y: {y}) {{ "
        f"%0 = linalg.{op} ins(%x, %w : {x}, {w}) outs(%y : {y}) -> {y} return }}"
    )
    expected[len(lines)] = list(result)

text = "\n".join(lines)
assert find_names(text) == expected
check_passes(text)
