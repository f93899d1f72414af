#!/usr/bin/env python3
"""SmolLM2, a Llama: RMSNorm, rotary positions and grouped queries, on bf16 weights."""

import sys
from dataclasses import dataclass
from typing import NamedTuple

import named_mlir as nm
import named_mlir.nn.functional as F
from named_mlir import Tensor

import decoding
import hub


def project(x: Tensor, weight: Tensor, over: str | list[str]) -> Tensor:
    """In f32. The conversion fuses into the matmul, so the weight is never copied."""
    return x.contract(weight.float(), over=over)


class Norm(NamedTuple):
    weight: Tensor
    eps: float

    def __call__(self, x: Tensor) -> Tensor:
        return F.rms_norm(x, ["embed"], self.weight.float(), self.eps)


class Rotation(NamedTuple):
    cos: Tensor  # [seq, pair]
    sin: Tensor

    def __call__(self, x: Tensor) -> Tensor:
        """Turns each pair, of an element from either half of `depth`, by its angle."""
        a, b = x.unflatten("depth", {"half": 2, "pair": -1}).unbind("half")
        cos, sin = self.cos.align_as(a), self.sin.align_as(a)
        turned = nm.stack([a * cos - b * sin, b * cos + a * sin], "pair", name="half")
        return turned.flatten(["half", "pair"], "depth")


@dataclass
class Block:
    attention_norm: Norm
    query: Tensor  # [head, depth, embed]
    key: Tensor  # [group, depth, embed]: a group of heads shares a key and a value
    value: Tensor  # [group, depth, embed]
    out: Tensor  # [embed, head, depth]
    mlp_norm: Norm
    gate: Tensor  # [hidden, embed]
    up: Tensor  # [hidden, embed]
    down: Tensor  # [embed, hidden]

    def __call__(
        self, x: Tensor, cache: Tensor, mask: Tensor, rotate: Rotation
    ) -> Tensor:
        y = self.attention_norm(x)
        q, k, v = (project(y, w, "embed") for w in (self.query, self.key, self.value))
        seen = decoding.remember(cache, rotate(k), v)
        k, v = (y.align_to("batch", "group", ...) for y in seen)
        q = rotate(q).align_to("batch", "head", ...)
        mixed = F.scaled_dot_product_attention(q, k, v, mask, enable_gqa=True)
        x = x + project(mixed, self.out, ["head", "depth"])

        y = self.mlp_norm(x)
        hidden = F.silu(project(y, self.gate, "embed")) * project(y, self.up, "embed")
        return x + project(hidden, self.down, "hidden")


@dataclass
class SmolLM2:
    """A `decoding.Model`."""

    tokens: Tensor  # [vocab, embed]
    frequencies: Tensor  # [pair]
    blocks: list[Block]
    norm: Norm
    context: int

    @property
    def cache_sizes(self) -> list[dict[str, int]]:
        return [{d: x.key.size(d) for d in ("group", "depth")} for x in self.blocks]

    def read(self, tokens: Tensor, cache: list[Tensor]) -> Tensor:
        position, mask = decoding.locate(tokens, cache)
        angles = position.align_to("seq", "pair") * self.frequencies
        rotate = Rotation(angles.cos(), angles.sin())

        x = F.embedding(tokens, self.tokens).float()
        for block, own in zip(self.blocks, cache, strict=True):
            x = block(x, own, mask, rotate)
        return x

    def predict(self, x: Tensor) -> Tensor:
        return project(self.norm(x), self.tokens, "embed")


NAMES = {
    "*embed_tokens.weight": ["vocab", "embed"],
    "*norm.weight": ["embed"],
    "*[qkv]_proj.weight": ["heads", "embed"],
    "*o_proj.weight": ["embed", "heads"],
    "*gate_proj.weight": ["hidden", "embed"],
    "*up_proj.weight": ["hidden", "embed"],
    "*down_proj.weight": ["embed", "hidden"],
}

# The configuration that the code above assumes.
SETTINGS = {
    "model_type": "llama",
    "hidden_act": "silu",
    "attention_bias": False,
    "mlp_bias": False,
    "rope_scaling": None,
}


def load(source: str) -> SmolLM2:
    """Loads a model from a folder, or by its name at huggingface.co."""
    config = hub.read_config(source, **SETTINGS)
    # transformers 5 saves the settings of the rotation in an object of their own.
    rope = config.get("rope_parameters") or config
    if rope.get("rope_type", "default") != "default":
        raise ValueError(f"{config.path} has scaled rotary positions")
    if not config["tie_word_embeddings"]:
        raise ValueError(f"{config.path} has separate weights for its logits")
    weights = hub.read_weights(source, NAMES, prefix="model.", widen=False)
    heads = {"head": config["num_attention_heads"], "depth": -1}
    groups = {"group": config["num_key_value_heads"], "depth": -1}

    def norm(key: str) -> Norm:
        return Norm(weights[f"{key}.weight"], config["rms_norm_eps"])

    def block(key: str) -> Block:
        q, k, v, out = (weights[f"{key}.self_attn.{x}_proj.weight"] for x in "qkvo")
        return Block(
            attention_norm=norm(f"{key}.input_layernorm"),
            query=q.unflatten("heads", heads),
            key=k.unflatten("heads", groups),
            value=v.unflatten("heads", groups),
            out=out.unflatten("heads", heads),
            mlp_norm=norm(f"{key}.post_attention_layernorm"),
            gate=weights[f"{key}.mlp.gate_proj.weight"],
            up=weights[f"{key}.mlp.up_proj.weight"],
            down=weights[f"{key}.mlp.down_proj.weight"],
        )

    blocks = [block(f"layers.{index}") for index in range(config["num_hidden_layers"])]
    depth = blocks[0].key.size("depth")
    exponents = nm.arange(0, depth, 2, names=["pair"]) / depth
    return SmolLM2(
        tokens=weights["embed_tokens.weight"],
        frequencies=1 / rope["rope_theta"] ** exponents,
        blocks=blocks,
        norm=norm("norm"),
        context=config["max_position_embeddings"],
    )


def main() -> None:
    decoding.continue_text(load, "HuggingFaceTB/SmolLM2-135M", __doc__)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, nm.Error) as error:
        sys.exit(f"error: {error}")
