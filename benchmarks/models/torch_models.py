"""Published architectures at their published sizes, with seeded weights."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import torchvision
import transformers
from torch import nn


class Model(NamedTuple):
    make: Callable[[], Any]
    #: Of the tokens or the pictures.
    shape: tuple[int, ...]


def _from_config(kind: str, head: str, **changes: Any) -> Callable[[], Any]:
    return lambda: getattr(transformers, head).from_config(
        transformers.AutoConfig.for_model(kind, use_cache=False, **changes)
    )


def _make_block(before: int, after: int) -> Any:
    layers = []
    for channels in before, after:
        layers += [
            nn.Conv2d(channels, after, 3, padding=1),
            nn.BatchNorm2d(after),
            nn.ReLU(),
        ]
    return nn.Sequential(*layers)


class UNet(nn.Module):  # type: ignore[misc]
    """Ronneberger's five levels, with padding and batch norm as is now usual."""

    def __init__(self, before: int = 3, width: int = 64) -> None:
        super().__init__()
        self.down, self.inner = _make_block(before, width), None
        if width < 1024:
            widen = nn.ConvTranspose2d(2 * width, width, 2, stride=2)
            self.inner = nn.Sequential(nn.MaxPool2d(2), UNet(width, 2 * width), widen)
            self.up = _make_block(2 * width, width)

    def forward(self, x: torch.Tensor) -> Any:
        x = self.down(x)
        return self.up(torch.cat([x, self.inner(x)], 1)) if self.inner else x


_SMOLLM2 = {
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "vocab_size": 49152,
    "tie_word_embeddings": True,
}
_PICTURES = 4, 3, 224, 224

MODELS = {
    "GPT-2": Model(_from_config("gpt2", "AutoModelForCausalLM"), (2, 128)),
    "BERT": Model(_from_config("bert", "AutoModelForMaskedLM"), (2, 128)),
    "SmolLM2": Model(
        _from_config("llama", "AutoModelForCausalLM", **_SMOLLM2), (2, 128)
    ),
    "ViT-B/16": Model(
        _from_config("vit", "AutoModelForImageClassification", num_labels=1000),
        (2, 3, 224, 224),
    ),
    "ResNet-18": Model(torchvision.models.resnet18, _PICTURES),
    "MobileNetV3": Model(torchvision.models.mobilenet_v3_large, _PICTURES),
    "ConvNeXt-T": Model(torchvision.models.convnext_tiny, _PICTURES),
    "U-Net": Model(UNet, (1, 3, 128, 128)),
}


class Job:
    """Inference, or the forward and backward passes of a training step."""

    def __init__(self, name: str, trains: bool) -> None:
        torch.manual_seed(0)
        make, shape = MODELS[name]
        self.module, self.trains = make().train(trains), trains
        self.input = torch.randn(shape) if len(shape) > 2 else torch.randint(999, shape)

    def _compute(self, x: torch.Tensor) -> Any:
        logits = self.module(x)
        logits = getattr(logits, "logits", logits)
        if not self.trains:
            return logits
        rows = logits.flatten(0, -2)
        return torch.nn.functional.cross_entropy(rows, torch.arange(len(rows)) % 64)

    def prepare(self, backend: str | None) -> Callable[[], Any]:
        """None is eager PyTorch. With `named`, nothing falls back."""
        options = {"fallback": False} if backend == "named" else None
        compute = self._compute
        if backend:
            compute = torch.compile(compute, backend=backend, options=options)

        def run() -> Any:
            with torch.set_grad_enabled(self.trains):
                result = compute(self.input)
            if self.trains:
                result.backward()
                self.module.zero_grad()
            return result.detach()

        return run
