"""The ops that the importer makes of ATen's compute what PyTorch does."""

import named_mlir as nm
import pytest
import torch
import torch.nn.functional as F
from named_mlir._interop.torch.aten import Importer, TensorMeta, UnsupportedError, Value
from named_mlir._native import Graph

ENVIRONMENTS = ["torch"]

torch.manual_seed(0)
TENSORS = {
    "x": torch.randn(2, 4, 6),
    "y": torch.randn(2, 4, 6),
    "image": torch.randn(2, 4, 5, 6),
    "kernel": torch.randn(4, 2, 3, 2),
    "w": torch.randn(6, 6),
    "v": torch.rand(4) + 0.5,
    "i": torch.tensor([1, -2, 0]),
    "j": torch.tensor([[3], [1]]),
    "picks": torch.rand(2, 3, 6).argsort(2)[..., :2].contiguous(),
    "mask": torch.rand(2, 4) > 0.4,
}

#: Each line is checked by itself. Its last statement is the result.
CASES = """
x.sub(y, alpha=2), 1 - x, torch.rsub(x, y, alpha=3), x.div(y, rounding_mode="floor")
x.clamp(min=0), x.clamp_max(y), x.clamp(-1, 1), 2 ** x, x.abs() ** y, i * 0.5, i // 2
F.gelu(x, approximate="tanh"), F.leaky_relu(x, 0.2), F.softplus(x, 2), F.hardtanh(x)
F.prelu(x, v), F.threshold(x, 0.1, 3), x.sigmoid().logit(), x.lerp(y, 0.3), x.sgn()
x.addcmul(y, y, value=2), torch.where(x > 0, 1, y), x.masked_fill(mask[..., None], -1)
torch.arange(1, 9, 3), torch.arange(0.5, 2, 0.25), torch.linspace(0, 1, 5), torch.eye(2, 3)
torch.full_like(i, 7), x.new_ones(2), torch.zeros_like(mask), torch.tensor(2.5) * x
x.view(8, 6).t(), x.permute(2, 0, -2), x[:, -3:, ::4], x[1, :, -1], x[:, None].expand(2, 3, 4, 6)
*x.split([1, 3], 1), *x.chunk(4, -1), *x.unbind(), torch.cat([x, x[:, :0], y], 1)
torch.stack([x, y], -1), x.repeat(2, 1, 1, 2), x.repeat_interleave(2, 1), x.flip(0, 2)
x.roll(2), x.roll((1, -1), (1, 2)), x.tril(1), x.triu(), x.diagonal(1, 1, 2)
x.unfold(2, 3, 2), x.as_strided((2, 2, 3, 3), (24, 6, 6, 2)), x.as_strided((6, 4), (1, 6))
x.slice_scatter(y[..., :2], 2, -5, None, 3), x.select_scatter(y[:, 0], 1, -1)
x.sum(), mask.sum(1), x.mean((0, 2), True), x.amax(1), *x.min(1), x.argmax(), mask.any(0)
x.var(1, correction=0), *torch.std_mean(x), x.logsumexp(2), x.norm(1, 1), *x.kthvalue(2)
x.softmax(1), x.log_softmax(0), mask.cumsum(1), *x.cummax(2), *x.sort(1, True), *x.topk(2)
x @ w, x @ y.mT, w @ w[0], torch.addmm(w[0], w, w, beta=2, alpha=3), torch.cdist(x, y, 1)
F.embedding(j, w, 1), x.index_select(1, j[:, 0]), x.index_fill(2, i, 5), x.gather(2, picks)
x.scatter(2, picks, y), x.scatter(2, picks, 3.0), x.scatter_add(2, picks, y)
x.index_add(1, j[:, 0], y[:, :2], alpha=2), x.index_copy(1, j[:, 0], y[:, :2])
x[i], x[:, j, i], image[i, :, j], image[:, i, :, j], x[mask], x[:, mask[0]], mask.nonzero()
x.masked_select(y > 0), image[:, mask[0], :, 2], x.index_put((mask,), w[0], True)
z = x.clone(); z[mask] = 0; z[:, j, i] = y[:, :2, :3]; z[~mask] = y[~mask]; z
z = image.clone(); z[:, i, :, j] = image[:, i, :, j] * 2; z
z = x.clone(); a = z.mT[1]; z[:, 1:3, ::2] *= 2; a[0].add_(1); z.view(-1)[5] = 9; a, z
z = x.clone(); z.transpose_(0, 1); z[0].copy_(w[0]); torch.add(z[1], 1, out=z[2]); z
z = a = x.clone(); [a := a.mT.mT[:, 1 - n // 3 :].mul_(2) for n in (0, 3, 3, 0, 3, 3)]; a, z
F.layer_norm(x, (6,), None, w[0]), F.group_norm(image, 2, v, v), F.mse_loss(x, y)
F.batch_norm(x, v, v, v), F.batch_norm(image, None, None, v, v, True)
F.scaled_dot_product_attention(image, image[:, :2], image[:, 2:], is_causal=True, enable_gqa=True)
F.scaled_dot_product_attention(x, y, y, mask[:, None], scale=0.3)
F.cross_entropy(w[:3], i.abs(), w[0].abs(), ignore_index=0), F.glu(x), F.one_hot(j, 4)
F.cross_entropy(x, picks[:, :, 0].repeat(1, 2) % 4, reduction="none"), F.nll_loss(v, i[0])
F.conv2d(image, kernel, v, 2, (1, 0), groups=2), F.conv1d(x, y[..., :2], dilation=2)
F.conv_transpose2d(image, kernel, v, 2, 1, 1, 2), F.conv_transpose1d(x, w[:4, :, None])
*F.max_pool2d(image, 2, ceil_mode=True, return_indices=True), F.adaptive_avg_pool2d(image, 3)
F.avg_pool2d(image, 3, 2, 1, count_include_pad=False), F.pad(x, (1, -1, 2, 0), value=3)
F.pad(image, (2, 1, 0, 3), "reflect"), F.pad(x, (1, 2), "replicate"), F.pad(x, (2, 1), "circular")
F.interpolate(image, scale_factor=1.7), F.interpolate(x, 9, mode="linear", align_corners=True)
F.interpolate(image, (3, 9), mode="bicubic"), F.interpolate(image, 3, mode="bilinear", antialias=True)
F.pixel_shuffle(image, 2), F.unfold(image, 2), F.normalize(x), F.rms_norm(x, (6,))
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_values(case):
    *statements, last = case.split("; ")

    def run(*tensors):
        scope = {"torch": torch, "F": F, **dict(zip(TENSORS, tensors, strict=True))}
        exec("\n".join(statements), scope)
        return eval(f"[{last}]", scope)

    tensors = list(TENSORS.values())
    report = nm.check(run, tensors, names=["..."] * len(tensors))
    results = nm.compile(report.mlir)(*[nm.from_dlpack(x) for x in tensors])
    results = results if isinstance(results, tuple) else [results]
    for result, expected in zip(results, run(*tensors), strict=True):
        torch.testing.assert_close(
            torch.from_dlpack(result), expected, atol=2e-5, rtol=1e-4
        )


def test_an_exact_importer_refuses_what_it_would_leave_out():
    graph, meta = Graph("main"), TensorMeta("f32", (1, 2, 3, 4))
    x = Value(graph.add_argument((*meta, [None] * 4)), meta)
    arguments = {"query": x, "key": x, "value": x, "dropout_p": 0.5}
    with pytest.raises(UnsupportedError, match="dropout"):
        Importer(graph).convert(
            "_scaled_dot_product_flash_attention", arguments, [meta]
        )
