"""Text generation with a key-value cache, which the language models share."""

import argparse
import math
from collections.abc import Callable, Iterator
from typing import Protocol

import named_mlir as nm
from named_mlir import Tensor

import hub


class Model(Protocol):
    @property
    def context(self) -> int:
        """The most tokens that it can read."""

    @property
    def cache_sizes(self) -> list[dict[str, int]]:
        """For each block, the dims of one token's key, and of its value."""

    def read(self, tokens: Tensor, cache: list[Tensor]) -> Tensor:
        """[batch, seq] to [batch, seq, embed]. It fills each cache's last rows."""

    def predict(self, x: Tensor) -> Tensor:
        """Logits: `vocab` takes the place of `embed`."""


def locate(tokens: Tensor, cache: list[Tensor]) -> tuple[Tensor, Tensor]:
    """The [seq] positions of the tokens, and the [seq, key] mask of what each sees."""
    end = cache[0].size("key")
    position = nm.arange(tokens.size("seq"), names=["seq"]) + (end - tokens.size("seq"))
    return position, nm.arange(end, names=["key"]) <= position.align_to("seq", "key")


def remember(cache: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, ...]:
    """Writes the new tokens' rows in place, and gives the keys and values of all."""
    count = keys.size("seq")
    rows = cache.narrow("key", cache.size("key") - count, count)
    rows.copy_(nm.stack([keys, values], name="part").rename(seq="key").align_as(rows))
    return cache.unbind("part")


@nm.jit(dynamic=["batch", "seq", "key"])
@nm.strict()
def step(model: Model, tokens: Tensor, cache: list[Tensor]) -> Tensor:
    """One compiled function reads prompts and decodes. The weights are arguments."""
    return model.predict(model.read(tokens, cache).select("seq", -1))


class Reader:
    """A key-value cache of up to `capacity` tokens, so that each is read once."""

    def __init__(self, model: Model, batch: int, capacity: int) -> None:
        if capacity > model.context:
            raise ValueError(
                f"{capacity} tokens do not fit the model's {model.context}"
            )
        # With `key` first, the part in use is contiguous, and is passed as it is.
        outer = {"key": capacity, "part": 2, "batch": batch}
        self.cache = [nm.empty(outer | sizes) for sizes in model.cache_sizes]
        self.model, self.length = model, 0

    def feed(self, tokens: Tensor) -> Tensor:
        """The [batch, vocab] logits of what follows these [batch, seq] tokens."""
        if tokens.size("seq") == 0:
            raise ValueError("there are no tokens to read")
        end = self.length + tokens.size("seq")
        logits = step(self.model, tokens, [x.narrow("key", 0, end) for x in self.cache])
        self.length = end
        return logits


class Sampler:
    """Draws one of the `top_k` likeliest tokens, or at temperature 0 takes the best."""

    def __init__(
        self, temperature: float = 0, top_k: int = 50, seed: int | None = None
    ) -> None:
        if not 0 <= temperature < math.inf:
            raise ValueError(f"the temperature must be 0 or more, not {temperature}")
        if top_k < 1:
            raise ValueError(f"cannot draw from the top {top_k} tokens")
        self.temperature, self.top_k = temperature, top_k
        self.generator = nm.Generator()
        if seed is not None:
            self.generator.manual_seed(seed)

    def __call__(self, logits: Tensor) -> Tensor:
        """[batch, vocab] to [batch]."""
        if self.temperature == 0:
            return logits.argmax("vocab")
        best, tokens = logits.topk(min(self.top_k, logits.size("vocab")), "vocab")
        # The best has the chance 1, so no temperature is too low.
        gaps = (best - best.amax("vocab", keepdim=True)).double()
        chances = (gaps / self.temperature).exp()
        drawn = chances.multinomial(
            1, generator=self.generator, dim="vocab", name="draw"
        )
        return tokens.gather("vocab", drawn.squeeze("draw"))


def generate(
    model: Model, tokens: Tensor, count: int, choose: Sampler | None = None
) -> Iterator[Tensor]:
    """The `count` tokens after a [batch, seq] prompt, each as [batch].

    They are the likeliest, unless `choose` draws them.
    """
    if count < 0:
        raise ValueError(f"cannot generate {count} tokens")
    reader = Reader(model, tokens.size("batch"), tokens.size("seq") + count)
    choose = choose or Sampler()
    for _ in range(count):
        chosen = choose(reader.feed(tokens))
        yield chosen
        tokens = chosen.align_to("batch", "seq")


@nm.strict()
def continue_text(load: Callable[[str], Model], source: str, about: str) -> None:
    """The command line of an example whose default model is `source`."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("prompt")
    parser.add_argument("--tokens", type=int, default=40, help="the most to generate")
    parser.add_argument("--model", default=source, help="or a folder")
    parser.add_argument("--temperature", type=float, default=0, help="0 is greedy")
    parser.add_argument("--top-k", type=int, default=50, help="the tokens to draw from")
    parser.add_argument("--seed", type=int, help="to draw the same tokens again")
    options = parser.parse_args()

    choose = Sampler(options.temperature, options.top_k, options.seed)
    model = load(options.model)
    tokenizer = hub.read_tokenizer(options.model)
    text = tokenizer.encode(options.prompt).ids
    prompt = nm.tensor([text], dtype=nm.int64, names=["batch", "seq"])
    for token in generate(model, prompt, options.tokens, choose):
        if token.item() == tokenizer.token_to_id("<|endoftext|>"):
            break
        text.append(token.item())
    print(tokenizer.decode(text))
