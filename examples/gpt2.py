#!/usr/bin/env python3
"""GPT-2 with a key-value cache, compiled once for any batch and sequence length."""

import sys
from dataclasses import dataclass
from typing import NamedTuple

import named_mlir as nm
import named_mlir.nn.functional as F
from named_mlir import Tensor

import decoding
import hub
from decoding import Reader as Reader
from decoding import generate as generate
from decoding import step as step


class Affine(NamedTuple):
    weight: Tensor
    bias: Tensor

    def project(self, x: Tensor, over: str | list[str]) -> Tensor:
        return x.contract(self.weight, over=over) + self.bias

    def normalise(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, ["embed"], self.weight, self.bias)


@dataclass
class Block:
    attention_norm: Affine
    qkv: Affine  # [embed, part, head, depth]
    out: Affine  # [head, depth, embed]
    mlp_norm: Affine
    up: Affine  # [embed, hidden]
    down: Affine  # [hidden, embed]

    def __call__(self, x: Tensor, cache: Tensor, mask: Tensor) -> Tensor:
        qkv = self.qkv.project(self.attention_norm.normalise(x), over="embed")
        q, k, v = qkv.unbind("part")
        k, v = decoding.remember(cache, k, v)
        q, k, v = (y.align_to("batch", "head", ..., "depth") for y in (q, k, v))
        mixed = F.scaled_dot_product_attention(q, k, v, attn_mask=mask)
        x = x + self.out.project(mixed, over=["head", "depth"])

        hidden = self.up.project(self.mlp_norm.normalise(x), over="embed")
        return x + self.down.project(F.gelu(hidden, approximate="tanh"), over="hidden")


@dataclass
class GPT2:
    """A `decoding.Model`."""

    tokens: Tensor  # [vocab, embed]
    positions: Tensor  # [position, embed]
    blocks: list[Block]
    norm: Affine

    @property
    def context(self) -> int:
        return self.positions.size("position")

    @property
    def cache_sizes(self) -> list[dict[str, int]]:
        heads, depth, _ = self.blocks[0].out.weight.shape
        return [{"head": heads, "depth": depth}] * len(self.blocks)

    def read(self, tokens: Tensor, cache: list[Tensor]) -> Tensor:
        position, mask = decoding.locate(tokens, cache)
        x = F.embedding(tokens, self.tokens) + F.embedding(position, self.positions)
        for block, own in zip(self.blocks, cache, strict=True):
            x = block(x, own, mask)
        return x

    def predict(self, x: Tensor) -> Tensor:
        return self.norm.normalise(x).contract(self.tokens, over="embed")


# The checkpoint has no names, so they are given here, once. What is not listed, such
# as its stored attention masks, is not read.
NAMES = {
    "*wte.weight": ["vocab", "embed"],
    "*wpe.weight": ["position", "embed"],
    "*ln_*": ["embed"],
    "*attn.c_attn.weight": ["embed", "qkv"],
    "*attn.c_attn.bias": ["qkv"],
    "*attn.c_proj.weight": ["heads", "embed"],
    "*mlp.c_fc.weight": ["embed", "hidden"],
    "*mlp.c_fc.bias": ["hidden"],
    "*mlp.c_proj.weight": ["hidden", "embed"],
    "*c_proj.bias": ["embed"],
}

# The configuration that the code above assumes.
SETTINGS = {
    "model_type": "gpt2",
    "activation_function": "gelu_new",
    "layer_norm_epsilon": 1e-5,
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "tie_word_embeddings": True,
}


def load(source: str) -> GPT2:
    """Loads a model from a folder, or by its name at huggingface.co."""
    config = hub.read_config(source, **SETTINGS)
    weights = hub.read_weights(source, NAMES, prefix="transformer.")
    heads = {"head": config["n_head"], "depth": -1}

    def affine(key: str) -> Affine:
        return Affine(weights[f"{key}.weight"], weights[f"{key}.bias"])

    def block(key: str) -> Block:
        qkv, out = affine(f"{key}.attn.c_attn"), affine(f"{key}.attn.c_proj")
        return Block(
            attention_norm=affine(f"{key}.ln_1"),
            qkv=Affine(*[x.unflatten("qkv", {"part": 3} | heads) for x in qkv]),
            out=Affine(out.weight.unflatten("heads", heads), out.bias),
            mlp_norm=affine(f"{key}.ln_2"),
            up=affine(f"{key}.mlp.c_fc"),
            down=affine(f"{key}.mlp.c_proj"),
        )

    blocks = [block(f"h.{index}") for index in range(config["n_layer"])]
    return GPT2(weights["wte.weight"], weights["wpe.weight"], blocks, affine("ln_f"))


def main() -> None:
    decoding.continue_text(load, "openai-community/gpt2", __doc__)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, nm.Error) as error:
        sys.exit(f"error: {error}")
