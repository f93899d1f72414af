"""Masks, assignment, grouped attention, batch statistics and the like, against PyTorch."""

import pytest

from expressions import (
    check_batch,
    check_gradient,
    check_refused,
    check_values,
    split,
)

ENVIRONMENTS = ["torch"]

# The sizes of these results, or of their steps, depend on the values.
COUNTED = """
x[x > 0]; x[x > 99]; x[x[..., 0, 0] > 0]; x[:, x[0, :, 0, 0] > 0]; x[..., x[0, 0] > 0]
x[1, None, x[0, :, :, 0] > 0, 1::2]; x[[True, False]]; x[x.sum() > 0]; x[:, x.sum() < 0]
x[:, :, i > 0, j[i > 0]]; x[x[:, 0, 0, 0] > -99, :, [4, 0]]; x[:0][x[:0] > 0]
put(x, x > 0, -x[x > 0]); put(x, S[:, x[0, :, :, 0] > 0], x[1][x[0, :, :, 0] > 0])
put(x, x > 0, 2, True); put(x, S[:, :, i > 0, j[i > 0]], 5)
x.index_put((x[..., 0] > 0,), x[0, 0, 0]); x[0].index_put((x[0, :, 0, 0] > -99, j[1:]), x[0, 0, 0], True)
"""
OTHERS = """
put(x, x > 0, 0); put(x, S[..., x[0, 0] > 0], x.sum()); put(x, x[..., 0] > 0, x[0, 0, 0])
put(x, S[1, 1:, x[0, 0, :, 0] > 0], 3); put(x, x.sum() > 0, 1)
put(x, 0, 1); put(x, -1, x[0] * 2); put(x, S[:, -2, None, 1::2], x[0, 0, 0]); put(x, ..., x[1])
put(x, S[1, 2], x[None, None, 0, 0]); put(x, S[:, 1:3], x[:, :2]); put(x, S[:, 9:], 1)
put(x, S[0, 1:], x[1, 1:], True); put(x, S[:], 1, True); put(x, S[..., [6, 0]], 1, True)
put(x, S[:, [3, 0], [1, -1]], x[0, :2, 0]); put(x, S[:, [3, 0], :, [1, -1]], x[:, :2, :, 0])
put(x, S[1, [[3], [0]], None, [1, -1]], 7); put(x.transpose(0, 2), S[[4, 1], 1:], x[0, 0, 0])
x[:, i[1], j[0]]; x[0, i[0], :, j]; put(x, S[:, i[1], 2:, j[0]], x[:, 0, 2:, 0])
x.tile(2); T.tile(x, (2, 1, 1, 0, 3)); x.tile((3, 1)); x[0, 0, 0, 0].tile(())
x.flatten().view_as(x); x.transpose(0, 1).reshape_as(x)
x.new_zeros(2, 3); x.new_ones(x.shape); i.new_full((2,), 3); x.new_empty(0, 2, dtype=T.int8)
odd.nanmean(); odd.nanmean((0, 2), True); T.nanmean(odd[1, 2, 4:, 6:], 0); x.nanmean(1, dtype=T.float64)
x.as_strided((3, 4), (5, 2)); x.as_strided((2, 3, 2), (0, 1, 100), 177); x.as_strided((), ())
T.as_strided(x, (x.size(3) - 2, 3), (1, 1)); x.as_strided((0, 2), (999, 999))
"""
LAYERS = """
F.batch_norm(x, None, None, training=True)
F.batch_norm(x, None, None, x[0, :, 0, 0], x[1, :, 0, 0], True, eps=0.5)
F.batch_norm(x[0, 0], x[0, 0, 0].detach().clone(), x[0, 0, 1].detach().abs(), None, None, True)
(F.batch_norm(x, m := x[0, :, 0, 0].detach().clone(), v := m.abs(), None, None, True, 0.3), T.stack([m, v]))[1]
attend(x, x[:, :2], x[:, 2:], enable_gqa=True); attend(x, x, x, enable_gqa=True, scale=0.1)
attend(x, x[:, :1], x[:, 1:2], is_causal=True, enable_gqa=True)
attend(x[0], x[1, :2, :3], x[1, 2:, :3, :2], x[0, :, :, :3], enable_gqa=True)
attend(x, x[:, :2], x[:, 2:], x[:, 0, None, :, :5] > -2, enable_gqa=True)
attend(x, x[:, :2], x[:, 2:], x[0, 0, :, :5], enable_gqa=True)
attend(x, x, x, dropout_p=1.0); attend(x, x, x, None, 1e-300, True, scale=0.2)
attend(x, x[:, :2], x[:, 2:], x[..., :5] > 3, 1e-300, enable_gqa=True)
attend(x, x, x[..., :2], x[0, 0, :, :5], 1e-300)
""".replace("attend", "F.scaled_dot_product_attention")
REFUSED = """
x[x[0] > 0]; x[x[:1] > 0]; x[:1][x > 0]; x[:, :, i > 0, j]
put(x, x[:1] > 0, 1); put(x, x > 0, x[0, 0, 0]); put(x, 2, 1); put(x, 0, x); put(x, S[:, j], 1)
put(x, S[:, i], x); put(x, S[:, j[0]], 1); put(x, S[:, 1:3], x[:, :3])
x.index_put((x[0] > 0,), x[0, 0, 0, 0]); x.tile(-1); x.view_as(i); i.nanmean()
x.as_strided((3, 4), (100, 30)); x.as_strided((2,), (-1,)); x.as_strided((2,), (1, 1))
x.as_strided((1,), (1,), 280); T.randint(3, 3, (2,)); T.randint(3)
T.randint(300, (2,), dtype=T.uint8)
F.batch_norm(x, x[0, 0, 0].clone(), x[0, 0, 0].clone(), training=True)
F.batch_norm(x[None, 0, :, 0, 0], None, None, training=True)
F.batch_norm(x, None, x[0, :, 0, 0].clone(), training=True)
attend(x, x[:, :3], x[:, :3], enable_gqa=True); attend(x, x[:, :2], x[:, :2])
attend(x[0, 0], x[0, 0], x[0, 0], enable_gqa=True)
attend(x, x[:, :2], x[:, :2], x[:, :2, :, :5], enable_gqa=True)
""".replace("attend", "F.scaled_dot_product_attention")

EXPRESSIONS = split(COUNTED) + split(OTHERS) + split(LAYERS)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_values(expression):
    check_values(expression)


@pytest.mark.parametrize("expression", [x for x in EXPRESSIONS if "x" in x])
def test_gradients(expression):
    check_gradient(expression)


@pytest.mark.parametrize("expression", split(OTHERS) + split(LAYERS))
def test_batches(expression):
    check_batch(expression)


@pytest.mark.parametrize("expression", split(REFUSED))
def test_both_refuse(expression):
    check_refused(expression)
