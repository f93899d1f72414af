#!/usr/bin/env python3
"""ResNet-18, for any batch of pictures of any size, with their dims in any order."""

import argparse
import sys
from dataclasses import dataclass

import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np
from named_mlir import Tensor
from PIL import Image, ImageOps

import hub

SPACE = ["row", "column"]


@dataclass
class Conv:
    """A convolution and the batch norm that follows it."""

    kernel: Tensor  # [channel, input, kernel_row, kernel_column]
    norm: list[Tensor]  # mean, variance, weight and bias, each [channel]
    stride: int

    def __call__(self, x: Tensor) -> Tensor:
        x = F.conv2d(
            x,
            self.kernel,
            stride=self.stride,
            padding=self.kernel.size("kernel_row") // 2,
            dims=SPACE,
            channel={"channel": "input"},
        )
        mean, variance, weight, bias = self.norm
        return F.batch_norm(x, mean, variance, weight, bias, channel="channel")


@dataclass
class Block:
    first: Conv
    second: Conv
    shortcut: Conv | None

    def __call__(self, x: Tensor) -> Tensor:
        change = self.second(self.first(x).relu())
        return (change + (self.shortcut(x) if self.shortcut else x)).relu()


@dataclass
class ResNet:
    mean: Tensor  # [channel], of the pictures that it was trained on
    deviation: Tensor  # [channel]
    stem: Conv
    blocks: list[Block]
    weight: Tensor  # [label, channel]
    bias: Tensor  # [label]


@nm.jit(dynamic=["batch", *SPACE])
@nm.strict()
def classify(model: ResNet, pictures: Tensor) -> Tensor:
    """Logits, as [batch, label], for pixels with values from 0 to 255."""
    x = pictures / 255
    x = (x - model.mean.align_as(x)) / model.deviation.align_as(x)
    x = F.max_pool2d(model.stem(x).relu(), 3, stride=2, padding=1, dims=SPACE)
    for block in model.blocks:
        x = block(x)
    return x.mean(SPACE).contract(model.weight, over="channel") + model.bias


# The checkpoint has no names, so they are given here, once. The first match counts.
KERNEL = ["channel", "input", "kernel_row", "kernel_column"]
NAMES = {
    "fc.weight": ["label", "channel"],
    "fc.bias": ["label"],
    "*conv?.weight": KERNEL,
    "*downsample.0.weight": KERNEL,
    "*.weight": ["channel"],
    "*.bias": ["channel"],
    "*.running_*": ["channel"],
}


def load(source: str) -> ResNet:
    """Loads a model of timm from a folder, or by its name at huggingface.co."""
    config = hub.read_config(source, architecture="resnet18")
    weights = hub.read_weights(source, NAMES)

    def conv(kernel: str, norm: str, stride: int) -> Conv:
        parts = ["running_mean", "running_var", "weight", "bias"]
        statistics = [weights[f"{norm}.{part}"] for part in parts]
        return Conv(weights[f"{kernel}.weight"], statistics, stride)

    def block(key: str) -> Block:
        stride = 2 if key in ("layer2.0", "layer3.0", "layer4.0") else 1
        shortcut = None
        if f"{key}.downsample.0.weight" in weights:
            shortcut = conv(f"{key}.downsample.0", f"{key}.downsample.1", stride)
        first = conv(f"{key}.conv1", f"{key}.bn1", stride)
        return Block(first, conv(f"{key}.conv2", f"{key}.bn2", 1), shortcut)

    counts = config.get("model_args", {}).get("layers", [2, 2, 2, 2])
    keys = [f"layer{i}.{j}" for i, count in enumerate(counts, 1) for j in range(count)]
    return ResNet(
        mean=nm.tensor(config["pretrained_cfg"]["mean"], names=["channel"]),
        deviation=nm.tensor(config["pretrained_cfg"]["std"], names=["channel"]),
        stem=conv("conv1", "bn1", stride=2),
        blocks=[block(key) for key in keys],
        weight=weights["fc.weight"],
        bias=weights["fc.bias"],
    )


def read_pictures(source: str, files: list[str]) -> Tensor:
    """Centre crops of the pictures, at the size that the model was trained on."""
    settings = hub.read_config(source)["pretrained_cfg"]
    side, crops = settings["input_size"][-1], []
    method = Image.Resampling[settings["interpolation"].upper()]
    for file in files:
        with Image.open(file) as stored:
            picture = ImageOps.exif_transpose(stored).convert("RGB")
        shorter, wanted = min(picture.size), int(side / settings["crop_pct"])
        width, height = (size * wanted // shorter for size in picture.size)
        picture = picture.resize((width, height), method)
        left, top = round((width - side) / 2), round((height - side) / 2)
        crops.append(picture.crop((left, top, left + side, top + side)))
    return nm.tensor(np.array(crops), names=["batch", "row", "column", "channel"])


@nm.strict()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="+")
    parser.add_argument("--model", default="timm/resnet18.a1_in1k", help="or a folder")
    parser.add_argument("--labels", help="a model whose config.json has `id2label`")
    options = parser.parse_args()
    if options.model == parser.get_default("model"):
        # It comes without the names of ImageNet's classes.
        options.labels = options.labels or "microsoft/resnet-50"
    names = hub.read_config(options.labels)["id2label"] if options.labels else {}

    pictures = read_pictures(options.model, options.pictures)
    chances = classify(load(options.model), pictures).softmax("label")
    values, indices = chances.topk(min(5, chances.size("label")), "label")
    for file, row, labels in zip(options.pictures, values, indices, strict=True):
        print(file)
        for chance, label in zip(row.tolist(), labels.tolist(), strict=True):
            print(f"{chance:8.1%}  {names.get(str(label), label)}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, nm.Error) as error:
        sys.exit(f"error: {error}")
