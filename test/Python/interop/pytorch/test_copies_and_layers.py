"""Repeating, writing at indices, resampling and the like, against PyTorch."""

import named_mlir as nm
import pytest
import torch

from expressions import check, check_refused, compile_dynamic, define, draw, split

ENVIRONMENTS = ["torch"]

MOVES = """
x.repeat(2, 1, 0, 1, 3); x.repeat((1, 2, 2, 1)); x[0, 0, 0, 0].repeat(3)
x.repeat_interleave(2); T.repeat_interleave(x, 3, -2); x.repeat_interleave(0, 1)
x.slice_scatter(x[:, :2], 1, -2); x.slice_scatter(x[..., :3], -1, -99, 99, 3)
T.slice_scatter(x, x[:0], start=5); x.slice_scatter(x[:, :1].double(), 1, 1, -1, 2)
x.scatter(3, p, x); x.scatter(-1, p[:1, :2, :, :3], x); x.clone().scatter_(3, p[..., :2], 1)
T.scatter(x, 1, p[:, :2] * 0, value=0); x[0, 0, 0, 0].scatter(0, p[0, 0, 0, 0] * 0, 1)
x[:, i, j]; x[:, i, :, j]; x[1, i, None, j]; x[:, i[:, None], 2, j]; x[..., [0, 2], [-1]]
x[[1, 0], 1:, ..., [[0], [6]]]; x[:, i[:0], j[:0]]; x[:, i.int(), j, j]
x[0].index_put((i, j), x[1, 0, 0]); x[0].index_put([i, j], x[1, 0, :, :1], True)
x[0].clone().index_put_((i[:, None], j, j), x[0, 0, 0, 1], accumulate=True)
F.pad(x, (6, 1, -1, 4), "reflect"); F.pad(x, (9, -2, 0, 1), "replicate")
F.pad(x, (7, 2, -1, 4), "circular"); F.pad(x, (1, 0, 0, 2, 3, 3), "reflect")
"""
LAYERS = """
F.group_norm(x, 2); F.group_norm(x, 4, x[0, :, 0, 0], x[1, :, 0, 0], 0.5)
F.group_norm(x[..., 0, 0], 1, bias=x[0, :, 0, 0])
F.conv_transpose1d(x[0, :, 0], x[1], x[0, 0, :, 0], 3, 7, 2)
F.conv_transpose2d(x, x[:, :3, :2, :3].repeat(2, 1, 1, 1), None, (2, 1), 1, (0, 1), 2, (1, 2))
T.conv_transpose3d(x, x[:, None, :2, :1, :2], stride=2, output_padding=1)
F.interpolate(x, 9); F.interpolate(x, scale_factor=(1.7, 0.6)); F.interpolate(x[None], (3, 5, 14))
F.interpolate(x, (3, 11), mode="nearest-exact"); F.interpolate(x, (2, 3), mode="area")
F.interpolate(x[0], None, 1.1); F.interpolate(x[0], None, 1.1, "nearest-exact")
F.interpolate(x[0], None, 1.1, "linear"); F.interpolate(x[0], None, 1.3, "linear", None, True)
F.interpolate(x, (1, 9), None, "bilinear", True); F.interpolate(x[None], 6, None, "trilinear")
F.interpolate(x, None, (1.1, 2.5), "bicubic"); F.interpolate(x, (8, 3), None, "bicubic", True)
F.interpolate(x, (2, 9), mode="bilinear", antialias=True)
F.interpolate(x, None, (0.7, 0.3), "bicubic", antialias=True)
F.interpolate(x, (3, 2), None, "bilinear", True, antialias=True)
F.interpolate(odd, (4, 5), mode="bilinear", antialias=True); F.interpolate(odd, (9, 4))
"""
REFUSED = """
x.repeat(2, 2); x.repeat(1, 1, 1, -1); x.repeat_interleave(-1, 0); x.repeat(1, 1, 1, 2**62)
x.slice_scatter(x[:, :1], 1, 2); x.slice_scatter(x[:, :3], 1, 2); x.slice_scatter(x, step=0)
x.slice_scatter(x[0], 0, 1); x.slice_scatter(x[:1, :2], 0, 1)
x.scatter(3, p + 1, x); x.scatter(3, p - 1, x); x.scatter(3, p, x.double()); x.scatter(3, p)
x[:, j, j]; x[:, i, j * 2]; x[:, i, j[:2]]; x[:, i, j.float()]
x[0].index_put((j, j), x[1, 0, 0]); x[0].index_put((i, j), x[1, 0, 0, :2])
x[0].index_put((i, j), x[1, 0, 0].double()); x.index_put((), x)
F.pad(x, (7, 0, 0, 0), "reflect"); F.pad(x, (0, 0, 0, 6), "circular")
F.pad(x[..., :0], (1, 0, 0, 0), "replicate"); F.pad(x, (1, 0, 0, 0), "reflect", 2.0)
F.group_norm(x, 3); F.group_norm(x, 0); F.group_norm(x, 2, x[0, 0, 0])
F.conv_transpose1d(x[0, :, 0], x[1], padding=7); F.conv_transpose1d(x[0, 0], x[1])
F.conv_transpose1d(x[0, :, 0], x[1], groups=3); F.conv_transpose1d(x[0, :, 0, :0], x[1])
F.conv_transpose1d(x[0, :, 0], x[1], output_padding=1)
F.interpolate(x); F.interpolate(x, 2, 2); F.interpolate(x, 2, mode="linear")
F.interpolate(x, 2, align_corners=True); F.interpolate(x, (2, 2, 2)); F.interpolate(x, -1)
F.interpolate(x[..., :0], 2); F.interpolate(x, None, -1.0); F.interpolate(x, None, 1e300)
"""


@pytest.mark.parametrize("expression", split(MOVES) + split(LAYERS))
def test_eager(expression):
    check(define(nm, expression)(*draw(nm, "float32")), expression, "float32", 2e-5)


@pytest.mark.parametrize("dtype", ["int64", "bool"])
def test_moves_of_other_types(dtype):
    padded = [x for x in split(MOVES) if dtype != "bool" or "F.pad" not in x]
    results = nm.jit(define(nm, f"[{', '.join(padded)}]"))(*draw(nm, dtype))
    for found, expression in zip(results, padded, strict=True):
        check(found, expression, dtype)


def test_layers_round_bfloat16_once():
    layers = f"[{', '.join(split(LAYERS))}]"
    results = nm.jit(define(nm, layers))(*draw(nm, "bfloat16"))
    wide = [x.float() if x.is_floating_point() else x for x in draw(torch, "bfloat16")]
    for found, expected in zip(results, define(torch, layers)(*wide), strict=True):
        torch.testing.assert_close(
            torch.from_dlpack(found), expected.bfloat16(), equal_nan=True
        )


def test_dynamic_sizes():
    """A slice of a dynamic dim is dynamic, and so is never broadcast or trimmed."""
    kept = [
        x
        for x in split(MOVES) + split(LAYERS)
        if "p[" not in x and ":1], True" not in x
    ]
    results = compile_dynamic(f"[{', '.join(kept)}]")(*draw(nm, "float64"))
    for found, expression in zip(results, kept, strict=True):
        check(found, expression, "float64", 1e-12)


@pytest.mark.parametrize("expression", split(REFUSED))
def test_both_refuse(expression):
    check_refused(expression)
