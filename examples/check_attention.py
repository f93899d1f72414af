#!/usr/bin/env python3
"""Finds heads that are merged without a transpose, in a plain PyTorch model."""

import argparse
from pathlib import Path

import named_mlir as nm
import torch
from torch import Tensor, nn


class Attention(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        batch, seq, width = x.shape
        qkv = self.qkv(x).view(batch, seq, 3, self.heads, -1)
        q, k, v = qkv.permute(2, 0, 3, 1, 4)
        y = nn.functional.scaled_dot_product_attention(q, k, v)
        y = y.reshape(batch, seq, width)  # Needs y.transpose(1, 2) first.
        return self.out(y)


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.attention = Attention(width, heads)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.attention(self.norm(x))


class Classifier(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, heads: int, classes: int) -> None:
        super().__init__()
        self.blocks = nn.Sequential(*[Block(width, heads) for _ in range(6)])
        self.head = nn.Linear(width, classes)

    def forward(self, x: Tensor) -> Tensor:
        spectrum = torch.fft.rfft(self.blocks(x), dim=1).abs()
        return self.head(spectrum.mean(1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the page")
    options = parser.parse_args()
    model, x = Classifier(64, 4, 10), torch.randn(2, 12, 64)
    names = {
        "x": "batch seq embed",
        "*.qkv.weight": "(qkv=3 head=4 depth) embed",
        "head.weight": "label embed",
    }
    report = nm.check(model, (x,), names=names, independent="batch")
    print(report)
    if options.html:
        options.html.write_text(report.html())


if __name__ == "__main__":
    main()
