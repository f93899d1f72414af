#!/usr/bin/env python3
"""GPT-2 with a key-value cache, compiled once for any batch and sequence length."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import named_mlir as nm
import named_mlir.nn.functional as F
from named_mlir import Tensor

import hub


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

    def __call__(self, x: Tensor, past: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The next `x`, and its keys and values, laid out like those in `past`."""
        qkv = self.qkv.project(self.attention_norm.normalise(x), over="embed")
        q = qkv.select("part", 0)
        new = qkv.narrow("part", 1, 2).rename(seq="key").align_as(past)
        k, v = nm.cat([past, new], "key").unbind("part")
        q, k, v = (y.align_to("batch", "head", ..., "depth") for y in (q, k, v))
        mixed = F.scaled_dot_product_attention(q, k, v, attn_mask=mask)
        x = x + self.out.project(mixed, over=["head", "depth"])

        hidden = self.up.project(self.mlp_norm.normalise(x), over="embed")
        x = x + self.down.project(F.gelu(hidden, approximate="tanh"), over="hidden")
        return x, new


@dataclass
class GPT2:
    tokens: Tensor  # [vocab, embed]
    positions: Tensor  # [position, embed]
    blocks: list[Block]
    norm: Affine

    def read(self, tokens: Tensor, past: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """[batch, seq] to [batch, seq, embed], and each block's new keys and values."""
        start = past[0].size("key")
        end = start + tokens.size("seq")
        position = nm.arange(start, end, names=["seq"])
        mask = nm.arange(end, names=["key"]) <= position.align_to("seq", "key")

        x = F.embedding(tokens, self.tokens) + F.embedding(position, self.positions)
        added = []
        for block, seen in zip(self.blocks, past, strict=True):
            x, new = block(x, seen, mask)
            added.append(new)
        return x, added

    def predict(self, x: Tensor) -> Tensor:
        """Logits: `vocab` takes the place of `embed`."""
        return self.norm.normalise(x).contract(self.tokens, over="embed")


@nm.jit(dynamic=["batch", "seq", "key"])
@nm.strict()
def step(
    model: GPT2, tokens: Tensor, past: list[Tensor]
) -> tuple[Tensor, list[Tensor]]:
    """One compiled function reads prompts and decodes. The weights are arguments."""
    x, added = model.read(tokens, past)
    return model.predict(x.select("seq", -1)), added


class Reader:
    """A key-value cache of up to `capacity` tokens, so that each is read once."""

    def __init__(self, model: GPT2, batch: int, capacity: int) -> None:
        if capacity > (context := model.positions.size("position")):
            raise ValueError(f"{capacity} tokens do not fit the model's {context}")
        heads, depth, _ = model.blocks[0].out.weight.shape
        # With `key` first, the part in use is contiguous, and is passed as it is.
        sizes = {
            "key": capacity,
            "part": 2,
            "batch": batch,
            "head": heads,
            "depth": depth,
        }
        self.cache = [nm.empty(*sizes.values(), names=[*sizes]) for _ in model.blocks]
        self.model, self.length = model, 0

    def feed(self, tokens: Tensor) -> Tensor:
        """The [batch, vocab] logits of what follows these [batch, seq] tokens."""
        start, count = self.length, tokens.size("seq")
        if count == 0:
            raise ValueError("there are no tokens to read")
        past = [x.narrow("key", 0, start) for x in self.cache]
        logits, added = step(self.model, tokens, past)
        for x, new in zip(self.cache, added, strict=True):
            x.narrow("key", start, count).copy_(new)
        self.length += count
        return logits


def generate(model: GPT2, tokens: Tensor, count: int) -> Iterator[Tensor]:
    """The `count` greedy tokens after a [batch, seq] prompt, each as [batch]."""
    if count < 0:
        raise ValueError(f"cannot generate {count} tokens")
    reader = Reader(model, tokens.size("batch"), tokens.size("seq") + count)
    for _ in range(count):
        best = reader.feed(tokens).argmax("vocab")
        yield best
        tokens = best.align_to("batch", "seq")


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


@nm.strict()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    parser.add_argument("--tokens", type=int, default=40, help="the most to generate")
    parser.add_argument("--model", default="openai-community/gpt2", help="or a folder")
    options = parser.parse_args()

    model = load(options.model)
    tokenizer = hub.read_tokenizer(options.model)
    text = tokenizer.encode(options.prompt).ids
    prompt = nm.tensor([text], dtype=nm.int64, names=["batch", "seq"])
    for token in generate(model, prompt, options.tokens):
        if token.item() == tokenizer.token_to_id("<|endoftext|>"):
            break
        text.append(token.item())
    print(tokenizer.decode(text))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, nm.Error) as error:
        sys.exit(f"error: {error}")
