"""What the CPU's fusion and kernels do for whole functions, against NumPy."""

import re

import ml_dtypes
import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np
import pytest

from Support.tools import ir_after, run

pytestmark = pytest.mark.own_process(NAMED_GUARD_PAGES="1")


rng = np.random.default_rng(0)


def integers(**sizes):
    array = rng.integers(-3, 4, tuple(sizes.values())).astype(np.float32)
    return nm.tensor(array, names=tuple(sizes))


def check(function, arguments, expected, buffers):
    """`buffers` counts those of rank 2 or more that the compiled function allocates."""
    for dynamic in ([], ["B"]):
        jitted = nm.jit(function, dynamic=dynamic, target="cpu")
        np.testing.assert_allclose(jitted(*arguments).numpy(), expected, 1e-5, 1e-5)
        kernels = ir_after("named-cpu-approximate-math", jitted.mlir(*arguments))
        text = run("named-opt", "--canonicalize", input=kernels.encode())
        found = re.findall(r"memref\.alloc\(.* memref<(?:[\d?]+x){2,}", text)
        assert len(found) == buffers, found


def test_merged_heads_are_not_copied():
    x, w = integers(B=2, H=3, T=20, D=5), integers(E=15, O=7)

    def project(x, w):
        return x.align_to("B", "T", "H", "D").flatten(["H", "D"], "E") @ w

    check(project, [x, w], np.einsum("bhtd,hdo->bto", x, w.numpy().reshape(3, 5, 7)), 1)


def test_split_heads_are_not_copied():
    x = integers(B=2, E=15, T=20)

    def total(x):
        heads = x.align_to("B", "T", "E").unflatten("E", [("H", 3), ("D", 5)])
        return heads.sum("D")

    check(total, [x], np.einsum("bhdt->bth", x.numpy().reshape(2, 3, 5, 20)), 1)


def test_parts_of_a_transpose_are_not_copied():
    x = integers(B=2, T=20, P=2, D=5)

    def scores(x):
        q, k = x.align_to("P", "B", "D", "T").unbind("P")
        return q.contract(k.rename(T="S"), over="D")

    q, k = np.moveaxis(x.numpy(), 2, 0)
    check(scores, [x], q @ k.swapaxes(1, 2), 1)


def test_attention_stores_neither_scores_nor_mask():
    q, k, v = (
        integers(B=2, T=70, D=4),
        integers(B=2, S=70, D=4),
        integers(B=2, S=70, V=3),
    )

    def written_out(q, k, v):
        hidden = nm.ones(70, 70, dtype=nm.bool, names=("T", "S")).triu(1)
        scores = (q.contract(k, over="D") / 2).masked_fill(hidden, -np.inf)
        return scores.softmax("S").contract(v, over="S")

    def one_op(q, k, v):
        return F.scaled_dot_product_attention(q, k, v, is_causal=True)

    weights = np.tril(np.exp(np.einsum("btd,bsd->bts", q, k, dtype=float) / 2))
    for function in (written_out, one_op):
        check(
            function, [q, k, v], weights / weights.sum(2, keepdims=True) @ v.numpy(), 1
        )


def test_windows_are_not_copied():
    sliding = np.lib.stride_tricks.sliding_window_view
    w = integers(O=10, C=3, Y=3, X=2)
    for stride, size in [(1, 23), (2, 38)]:
        x = integers(B=2, C=3, H=9, W=size)
        windows = sliding(x.numpy(), (3, 2), (2, 3))[:, :, ::stride, ::stride]
        expected = np.einsum("bchwyx,ocyx->bohw", windows, w)

        def convolve(x, w, stride=stride):
            return F.conv2d(x, w, stride=stride, dims=("H", "W"), channel="C")

        check(convolve, [x, w], expected, 1)
        last = x.align_to("B", "H", "W", "C").contiguous()
        check(convolve, [last, w], expected.transpose(0, 2, 3, 1), 1)


def test_cheap_matmul_operands_are_fused():
    x, scale = integers(B=2, T=20, E=15), integers(O=7)
    w = integers(O=7, E=15).to(nm.int8)

    def dequantised(x, w, scale):
        return x.relu().contract(w.float() * scale.align_as(w), over="E")

    expected = np.maximum(x.numpy(), 0) @ w.numpy().T * scale.numpy()
    check(dequantised, [x, w, scale], expected, 1)


@pytest.mark.parametrize(
    "m, k, n", [(9, 1, 1), (13, 17, 70), (3, 40, 33), (50, 1031, 65), (9, 0, 5)]
)
def test_matmuls_of_bfloat16(m, k, n):
    """Odd and even depths, in each layout. The sums are exact until they are rounded."""
    matmul = nm.jit(
        lambda a, b: a.contract(b, over="K"), dynamic=[*"MKN"], target="cpu"
    )
    a, b = integers(M=m, K=k), integers(K=k, N=n)
    expected = (a.numpy() @ b.numpy()).astype(ml_dtypes.bfloat16).astype(np.float32)
    for factors in [(a, b), (a.t(), b.t())]:
        got = matmul(*(x.to(nm.bfloat16).contiguous() for x in factors))
        np.testing.assert_array_equal(got.float().numpy(), expected)


@pytest.mark.parametrize(
    "rows, mode, is_exact",
    [
        (25, "use_mm_for_euclid_dist_if_necessary", True),
        (26, "use_mm_for_euclid_dist_if_necessary", False),
        (25, "use_mm_for_euclid_dist", False),
        (26, "donot_use_mm_for_euclid_dist", True),
    ],
)
def test_cdist_follows_compute_mode(rows, mode, is_exact):
    """Only the differences keep a small distance between large points."""
    x, y = nm.full((rows, 2), 8192.0), nm.tensor([[8192.0, 8193.0], [0.0, 8192.0]])
    for cdist in (nm.cdist, nm.jit(nm.cdist)):
        near, far = cdist(x, y, compute_mode=mode)[0].tolist()
        assert (near == 1) == is_exact and far == 8192, (rows, mode, near, far)
