"""The layers' own keywords and errors. The conformance cases have PyTorch's."""

import named_mlir as nm
import numpy as np

from checks import compiles, counting, raises, same

F = nm.nn.functional
HW = ("H", "W")


def test_convolution_by_name():
    x, a = counting(2, 4, 5, 3, names="NHWC")
    w, b = counting(2, 2, 3, 4, names="HWCO")
    windows = np.lib.stride_tricks.sliding_window_view(a, (2, 2), (1, 2))
    want = np.einsum("nhwcij,ijco->nhwo", windows, b)
    with nm.strict():
        same(F.conv2d(x, w, dims=HW), want, "NHWO")
        same(F.conv2d(x, w.align_to("O", "C", "W", "H"), dims=HW), want, "NHWO")
        kernel = w.rename("KH", "KW", "I", "C")
        pairs = {"dims": {"H": "KH", "W": "KW"}, "channel": {"C": "I"}}
        same(F.conv2d(x, kernel, padding="valid", **pairs), want, "NHWC")
        compiled = nm.jit(lambda x, w: F.conv2d(x, w, dims=HW), dynamic=["N", "H"])
        same(compiled(x, w), want, "NHWO")
    with raises(nm.NamedError, "cannot tell which", "('KH', 'KW', 'C', 'O')"):
        F.conv2d(x, w.rename(H="KH", W="KW"), dims=HW)
    with raises(nm.NamedError, "'N'", "'C'"):
        F.conv2d(
            x, w.align_to("O", "C", "H", "W").rename(H="I", W="J"), dims=HW, channel="N"
        )
    with raises(nm.NamedError, "needs equal sizes", "'C'", "size 3", "size 2"):
        F.conv2d(x, w.rename(None), dims=HW)
    with raises(nm.NamedError, "needs 2 dims"):
        F.conv2d(x, w, dims="H")
    with raises(nm.NamedError, "'same', 'valid' or sizes"):
        F.conv2d(x, w, padding="full")


def test_pooling_by_name():
    x, a = counting(4, 6, 3, names="HWC")
    blocks = a.reshape(2, 2, 3, 2, 3)
    same(F.max_pool2d(x, 2, dims=HW), blocks.max((1, 3)), "HWC")
    same(F.avg_pool2d(x, 2, dims=HW), blocks.mean((1, 3)), "HWC")
    same(F.adaptive_avg_pool2d(x, (1, None), dims=HW), a.mean(0)[None], "HWC")
    with raises(nm.NamedError, "no dimension 'D'"):
        F.max_pool1d(x, 2, dims="D")
    with raises(nm.NamedError, "'H'", "twice"):
        F.avg_pool2d(x, 2, dims=("H", 0))
    with raises(nm.NamedError, "needs floats"):
        F.avg_pool2d(x.long(), 2)


def test_upsampling_by_name():
    x, a = counting(2, 3, 4, names="HWC")
    w, b = counting(4, 5, 2, 2, names="COHW")
    want = np.einsum("hwc,coij->hiwjo", a, b).reshape(4, 6, 5)
    with nm.strict():
        same(F.conv_transpose2d(x, w, stride=2, dims=HW), want, "HWO")
        same(F.interpolate(x, scale_factor=2, dims="W"), a.repeat(2, 1), "HWC")
    with raises(nm.NamedError, "conv_transpose2d()", "[in, out, taps...]", "'H'"):
        F.conv_transpose2d(x, w.transpose("H", "W"), dims=HW)


def test_group_norm_does_not_guess_the_batch():
    x, a = counting(2, 3, 4, names="CNW")
    for channel in ("C", 0, -3):
        with raises(nm.NamedError, "group_norm() needs dims="):
            F.group_norm(x, 1, channel=channel)
    want = (a - a.mean((0, 2), keepdims=True)) / a.std((0, 2), keepdims=True)
    found = F.group_norm(x, 1, eps=0, channel="C", dims="W")
    np.testing.assert_allclose(found.numpy(), want, atol=1e-6)


def test_pad():
    x, a = counting(2, 3, names="NT")
    same(F.pad(x, (1, 2), dims="N"), np.pad(a, [(1, 2), (0, 0)]), "NT")
    with compiles(0):
        same(F.pad(x, (5, 1), dims="N"), np.pad(a, [(5, 1), (0, 0)]), "NT")
    fill = nm.jit(lambda x: F.pad(x, (0, 5 - x.size("T")), value=-1), dynamic=["T"])
    same(fill(x), np.pad(a, [(0, 0), (0, 2)], constant_values=-1), "NT")
    with raises(nm.NamedError, "two amounts for each dim"):
        F.pad(x, (1, 2, 3))
    same(F.pad(x, (2, 1), "circular", dims="N"), a[[0, 1, 0, 1, 0]], "NT")
    with raises(nm.NamedError, "pad()", "'T'", "the padding needs 4 or more"):
        F.pad(x, (1, 3), "reflect")
    with raises(nm.NamedError, "'replicate' or 'circular', not 'edge'"):
        F.pad(x, (1, 1), "edge")
    with raises(nm.NamedError, "does not fit"):
        F.pad(x.byte(), (1, 1), value=256)


def test_norms():
    x, a = counting(2, 3, names="NC")
    v, b = counting(3, names="C")
    centred = a - a.mean(1, keepdims=True)
    same(
        F.layer_norm(x, "C", bias=v, eps=0), centred / a.std(1, keepdims=True) + b, "NC"
    )
    short = F.batch_norm(x.t().half(), v, v, eps=1, channel="C")
    assert short.dtype == nm.float16
    same(short, ((a - b) / np.sqrt(b + 1)).T, "CN", rtol=1e-3)
    by_size = nm.jit(lambda x: F.layer_norm(x, [x.size("N")]), dynamic=["N"])
    same(by_size(x.t()), np.tile([-1, 1], (3, 1)), "CN")
    with raises(nm.Error, "'C'", "(3 vs 2)"):
        by_size(x)
    with raises(nm.NamedError, "either names or sizes"):
        F.layer_norm(x, ["N", 3])
    with raises(TypeError, "needs a tensor, not NoneType"):
        F.batch_norm(x, None, None)


def test_attention():
    x, _ = counting(2, 3, names="TD")
    with raises(nm.NamedError, "dropout_p from 0 to 1"):
        F.scaled_dot_product_attention(x, x, x, dropout_p=1.1)
    with raises(nm.NamedError, "one element type"):
        F.scaled_dot_product_attention(x, x, x.double())


def test_losses():
    x, a = counting(2, 2, 3, names="BTV")
    target = nm.tensor([[0, 2], [-100, 1]], names=("B", "T"))
    total = np.logaddexp.reduce([0, 1, 2])
    want = [[total, total - 2], [0, total - 1]]
    same(F.cross_entropy(x, target, reduction="none", dim="V"), want, "BT")
    with raises(nm.Error, "out of range for dimension 'V'"):
        F.cross_entropy(x, target, ignore_index=0, reduction="none", dim="V")
    v, b = counting(3, names="V")
    same(F.mse_loss(x, v, weight=v), np.average((a - b) ** 2, weights=b + 0 * a))
    with raises(nm.NamedError, "reduction must be"):
        F.mse_loss(x, x, reduction="max")
