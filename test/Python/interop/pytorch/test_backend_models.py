"""Whole models, shrunk, through the `torch.compile` back end, against eager PyTorch."""

import copy

import pytest
import timm
import torch
import torchvision
import transformers
from torch import nn
from torch.nn import functional as F

ENVIRONMENTS = ["peers"]

pytestmark = pytest.mark.filterwarnings("ignore:::torch")

VOCABULARY = 97


class Block(nn.Sequential):
    def __init__(self, before, after):
        conv = nn.Conv2d(before, after, 3, padding=1, padding_mode="reflect")
        super().__init__(conv, nn.GroupNorm(2, after), nn.SiLU())


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.ModuleList([Block(3, 4), Block(4, 8), Block(8, 8)])
        self.widen = nn.ConvTranspose2d(8, 8, 2, stride=2)
        self.up = nn.ModuleList([Block(16, 4), Block(8, 2)])

    def forward(self, x):
        first = self.down[0](x)
        second = self.down[1](F.max_pool2d(first, 2))
        x = self.widen(self.down[2](F.avg_pool2d(second, 2)))
        x = self.up[0](torch.cat([x, second], 1))
        x = F.interpolate(x, scale_factor=2, mode="bilinear")
        return self.up[1](torch.cat([x, first], 1))


def make_text_model(kind, head, **changes):
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    tokens = {"vocab_size": VOCABULARY, "bos_token_id": 1, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(kind, **sizes, **tokens, **changes)
    config.use_cache = False
    return head.from_config(config)


def make_decoder(kind, **changes):
    return make_text_model(kind, transformers.AutoModelForCausalLM, **changes)


GROUPED = {"intermediate_size": 48, "num_key_value_heads": 2}
TEXT = {
    "gpt2": lambda: make_decoder("gpt2"),
    "llama": lambda: make_decoder("llama", **GROUPED),
    "bert": lambda: make_text_model(
        "bert", transformers.AutoModelForMaskedLM, intermediate_size=48
    ),
    "mixtral": lambda: make_decoder("mixtral", num_local_experts=4, **GROUPED),
}
IMAGES = {
    "vit": lambda: timm.models.VisionTransformer(
        32, 8, num_classes=5, embed_dim=32, depth=2, num_heads=4
    ),
    "resnet": lambda: torchvision.models.ResNet(
        torchvision.models.resnet.BasicBlock, [1, 1, 1, 1], num_classes=5
    ),
    "mobilenet": lambda: torchvision.models.mobilenet_v3_small(
        width_mult=0.25, num_classes=5, dropout=0.0
    ),
    "convnext": lambda: timm.models.ConvNeXt(
        num_classes=5, depths=(1, 1, 1, 1), dims=(8, 16, 24, 32), ls_init_value=0.5
    ),
    "unet": UNet,
}


@pytest.fixture(autouse=True)
def start_afresh():
    torch._dynamo.reset()
    torch.manual_seed(0)


def make_input(name, batch, length):
    if name in IMAGES:
        return {"x": torch.randn(batch, 3, 32, 32)}
    mask = torch.ones(batch, length, dtype=torch.long)
    mask[0, -2:] = 0
    return {"input_ids": torch.randint(VOCABULARY, mask.shape), "attention_mask": mask}


def run(model, inputs):
    result = model(**inputs)
    return getattr(result, "logits", result)


def compile_twin(model, **keywords):
    twin = copy.deepcopy(model)
    options = {"fallback": False}
    twin.compile(backend="named", options=options, fullgraph=True, **keywords)
    return twin


def assert_close(got, expected, tolerance=1e-4):
    scale = float(expected.detach().abs().max())
    torch.testing.assert_close(got, expected, rtol=0, atol=tolerance * scale)


def assert_same_step(model, twin, inputs):
    results = [run(x, inputs) for x in (twin, model)]
    assert_close(*results)
    seed = torch.randn_like(results[1])
    gradients = [
        torch.autograd.grad(y, [*x.parameters()], seed, materialize_grads=True)
        for x, y in zip((twin, model), results, strict=True)
    ]
    largest = max(float(x.abs().max()) for x in gradients[1])
    for got, expected in zip(*gradients, strict=True):
        scale = max(float(expected.abs().max()), largest * 1e-3)
        torch.testing.assert_close(got, expected, rtol=0, atol=2e-3 * scale)
    torch.testing.assert_close(twin.state_dict(), model.state_dict())


@pytest.mark.parametrize("name", TEXT | IMAGES)
def test_inference_compiles_once_for_all_sizes(name):
    model = (TEXT | IMAGES)[name]().eval()
    twin = compile_twin(model)
    for index, (batch, length) in enumerate([(3, 7), (5, 5), (2, 19)]):
        inputs = make_input(name, batch, length)
        for x in inputs.values():
            torch._dynamo.mark_dynamic(x, [0] if name in IMAGES else [0, 1])
        stance = "fail_on_recompile" if index else "default"
        with torch.no_grad(), torch.compiler.set_stance(stance):
            assert_close(run(twin, inputs), run(model, inputs))


@pytest.mark.parametrize("name", TEXT | IMAGES)
def test_training(name):
    # Out of training mode, the transformers have no dropout.
    model = (TEXT | IMAGES)[name]().train(name in IMAGES)
    assert_same_step(
        model, compile_twin(model), make_input(name, 16 if name in IMAGES else 3, 7)
    )


@pytest.mark.parametrize("name", ["llama", "unet"])
def test_training_with_dynamic_sizes(name):
    model = (TEXT | IMAGES)[name]()
    twin = compile_twin(model, dynamic=True)
    assert_same_step(model, twin, make_input(name, 5, 7))
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_same_step(model, twin, make_input(name, 2, 11))


@pytest.mark.parametrize("name", ["mixtral", "resnet"])
def test_bfloat16(name):
    """Mixtral then takes ATen's grouped matmul, and ResNet runs under autocast."""
    model = (TEXT | IMAGES)[name]().eval()
    inputs = make_input(name, 3, 7)
    model = model.bfloat16() if name in TEXT else model
    twin = compile_twin(model)
    with torch.autocast("cpu", enabled=name in IMAGES):
        results = [run(x, inputs) for x in (twin, model)]
    assert_close(*results, 0.03)
    gradients = [
        torch.autograd.grad(y.float().square().sum(), next(x.parameters()))[0]
        for x, y in zip((twin, model), results, strict=True)
    ]
    assert F.cosine_similarity(*[x.float().flatten() for x in gradients], 0) > 0.98
