#!/usr/bin/env python3
"""Multi-head attention by name, compiled once for any batch and sequence length."""

import math

import named_mlir as nm


@nm.jit(dynamic=["batch", "seq"])
def attend(x: nm.Tensor, weights: dict[str, nm.Tensor]) -> nm.Tensor:
    q, k, v = (x.contract(weights[part], over="embed") for part in "qkv")
    k, v = k.rename(seq="key"), v.rename(seq="key")
    scores = q.contract(k, over="depth") / math.sqrt(q.size("depth"))
    mixed = scores.softmax("key").contract(v, over="key")
    return mixed.contract(weights["out"], over=["head", "depth"])


def main() -> None:
    nm.manual_seed(0)
    names = ("embed", "head", "depth")
    weights = {
        part: nm.randn(64, 4, 16, names=names) / 8 for part in ("q", "k", "v", "out")
    }
    with nm.strict():
        for length in (5, 12):
            y = attend(
                nm.randn(2, length, 64, names=("batch", "seq", "embed")), weights
            )
            print(y.names, y.shape)


if __name__ == "__main__":
    main()
