"""Names, state and chance in grouped attention, its dropout and batch statistics."""

import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np
import pytest

from checks import counting, each_target, raises, same

attend = F.scaled_dot_product_attention


def draw(**sizes):
    values = np.random.default_rng(len(sizes)).normal(size=[*sizes.values()])
    return nm.tensor(values, names=[*sizes]), values


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)


@each_target
@pytest.mark.parametrize("heads", ["G", "H"])
@nm.strict()
def test_grouped_heads_have_any_name(heads):
    (q, a), (mask, m) = draw(B=2, H=6, T=3, D=4), draw(H=6, T=3, S=5)
    k, b = draw(B=2, **{heads: 2}, S=5, D=4)
    b = b.repeat(3, 1)
    expected = softmax(a @ b.swapaxes(2, 3) / 2 + m) @ b
    for function in (attend, nm.jit(attend), nm.jit(attend, dynamic=[*"BHTS", heads])):
        same(function(q, k, k, mask, enable_gqa=True), expected, "BHTD")


def test_grouped_keys_are_not_copied():
    (q, _), (k, _) = draw(H=6, T=3, D=4), draw(G=2, S=5, D=4)
    text = nm.jit(attend).mlir(q, k, k, enable_gqa=True)
    assert "2x1x5x4" in text and "x3x5x4" not in text and "6x5x4" not in text


def test_mistakes_in_grouped_attention():
    (q, _), (k, _) = draw(H=4, T=3, D=4), draw(G=2, S=5, D=4)
    for operands, parts in [
        ([q, k, k.rename(G="V")], ["'G'", "'V'"]),
        ([q, k, k, draw(G=4, T=3, S=5)[0]], ["'H'", "'G'", "the mask"]),
        ([q[:3], k, k], ["2 heads to divide the query's 3"]),
        ([q, k[:0], k[:0]], ["0 heads"]),
        ([q, k[0], k[0]], ["needs heads"]),
    ]:
        with raises(nm.NamedError, "scaled_dot_product_attention()", *parts):
            attend(*operands, enable_gqa=True)
    with raises(nm.Error, "'H'"):
        nm.jit(attend, dynamic="H")(q[:3], k, k, enable_gqa=True)


@pytest.mark.parametrize("mode", [lambda f: f, nm.jit])
@nm.strict()
def test_dropout_drops_weights(mode):
    q, a = draw(H=2, T=40, D=4)
    values = nm.eye(40, dtype=nm.float64, names=["T", "V"])
    function, weights = mode(attend), softmax(a @ a.swapaxes(1, 2) / 2)
    nm.manual_seed(0)
    found = function(q, q, values, dropout_p=0.25)
    kept = found.numpy() != 0
    same(found, weights * kept / 0.75, "HTV")
    assert abs(kept.mean() - 0.75) < 0.04
    assert not function(q, q, values, dropout_p=0.25).equal(found)
    nm.manual_seed(0)
    assert function(q, q, values, dropout_p=0.25).equal(found)
    with raises(nm.NamedError, "'D'", "'E'"):
        function(q, q.rename(D="E"), values, dropout_p=0.25)


def train(x, mean, variance):
    mean, variance = mean.clone(), variance.clone()
    y = F.batch_norm(x, mean, variance, training=True, momentum=0.25, channel="C")
    return y, mean, variance


@pytest.mark.parametrize("function", [train, nm.jit(train, dynamic="N")])
@pytest.mark.parametrize(("dtype", "rtol"), [(nm.float32, 1e-5), (nm.float16, 1e-2)])
@nm.strict()
def test_batch_statistics(function, dtype, rtol):
    (x, a), (start, b) = draw(N=5, W=2, C=3), counting(3, names="C")
    y, mean, variance = function(x.to(dtype), start, start)
    assert (y.dtype, mean.dtype) == (dtype, nm.float32)
    same(y, (a - a.mean((0, 1))) / np.sqrt(a.var((0, 1)) + 1e-5), "NWC", rtol)
    same(mean, 0.75 * b + 0.25 * a.mean((0, 1)), "C", rtol)
    same(variance, 0.75 * b + 0.25 * a.var((0, 1), ddof=1), "C", rtol)
    _, mean, variance = function(x[:0].to(dtype), start, start)
    same(nm.stack([mean, variance]), [b, b])


def test_a_refused_batch_changes_no_statistic():
    (x, _), (mean, b) = counting(2, 3, names="NC"), counting(3, names="C")
    for function, arguments, part in [
        (F.batch_norm, [x, mean, nm.ones(3, names=("K",))], "'K'"),
        (F.batch_norm, [x, mean, mean.clone(), nm.ones(2)], "the weight"),
        (F.batch_norm, [x[:1], mean, mean.clone()], "more than one value"),
        (F.batch_norm, [x.long(), mean, mean.clone()], "batch_norm()"),
        (nm.jit(F.batch_norm), [x, mean, mean], "cannot overlap"),
    ]:
        with raises(nm.Error, part):
            function(*arguments, training=True)
        same(mean, b, "C")
