"""The language models, against what `transformers` gave for the same small weights."""

from pathlib import Path

import named_mlir as nm
import numpy as np
import pytest
import tokenizers

import decoding
import gpt2
import small_models
import smollm2
from checks import compiles, raises, run_main

prompts = small_models.make_prompts()


@pytest.fixture(params=[gpt2, smollm2], ids=lambda x: x.__name__)
def example(request):
    return request.param


@pytest.fixture
def model(example, in_tmp_path):
    return example.load(getattr(small_models, f"write_{example.__name__}")("model"))


@pytest.fixture
def cases(example):
    return small_models.read_recorded(example.__name__)


def name(tokens):
    return nm.tensor(tokens, names=["batch", "seq"])


@pytest.mark.own_process
def test_logits_from_one_compilation(model, cases):
    readers = [decoding.Reader(model, len(prompt), 320) for prompt in prompts]
    with compiles(1):
        for reader, prompt, case in zip(readers, prompts, cases, strict=True):
            following = np.array(case["tokens"])[:-1, :, None]
            for tokens, row in zip([prompt, *following], case["logits"], strict=True):
                logits = reader.feed(name(tokens))
                assert logits.names == ("batch", "vocab")
                np.testing.assert_allclose(logits.numpy(), row, atol=5e-5, rtol=0)


def test_greedy_tokens(model, cases):
    for prompt, case in zip(prompts, cases, strict=True):
        tokens = decoding.generate(model, name(prompt), small_models.STEPS)
        assert [x.tolist() for x in tokens] == case["tokens"]


def test_bad_prompts(model):
    with raises(nm.Error, "'vocab'", "29"):
        next(decoding.generate(model, name([[3, 29]]), 1))
    with raises(ValueError, "321", "320"):
        next(decoding.generate(model, name(prompts[2]), 21))
    with raises(ValueError, "-1 tokens"):
        next(decoding.generate(model, name([[1]]), -1))
    with raises(nm.NamedError, "'seq'"):
        next(decoding.generate(model, nm.tensor([[1]], names=["batch", "time"]), 1))
    with raises(nm.Error, "'key'"):
        decoding.Reader(model, 1, 1).feed(name([[1, 2]]))


def test_command(example, model, cases):
    words = tokenizers.models.WordLevel({f"w{i}": i for i in range(29)})
    tokenizer = tokenizers.Tokenizer(words)
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save("model/tokenizer.json")
    text = [f"w{x}" for [x] in [*prompts[1], *cases[1]["tokens"]]]
    output = run_main(example, text[0], "--tokens=6", "--model=model")
    assert output.split() == text, output
    sample = [text[0], "--model=model", "--temperature=2", "--top-k=9"]
    first, again, other = (run_main(example, *sample, f"--seed={x}") for x in (1, 1, 2))
    assert first == again != other
    with raises(ValueError, "no tokens"):
        run_main(example, "", "--model=model")
    Path("model/tokenizer.json").write_text("{")
    with raises(ValueError, "tokenizer.json"):
        run_main(example, "w1", "--model=model")


@pytest.mark.parametrize(
    ("temperature", "top_k", "weights"),
    [(1, 50, [2, 1, 4, 3]), (0.5, 3, [4, 0, 16, 9]), (1e-300, 2, [0, 0, 1, 0])],
)
@nm.strict()
def test_sampling(temperature, top_k, weights):
    logits = np.tile(np.log([2, 1, 4, 3], dtype="f"), (20_000, 1))
    choose = decoding.Sampler(temperature, top_k, seed=0)
    drawn = choose(nm.tensor(logits, names=["batch", "vocab"]))
    assert drawn.names == ("batch",)
    shares = np.bincount(drawn.numpy(), minlength=4) / len(logits)
    np.testing.assert_allclose(shares, np.divide(weights, sum(weights)), rtol=0.08)


def test_bad_settings():
    for settings, part in [((-1, 5), "-1"), ((np.nan, 5), "nan"), ((1, 0), "top 0")]:
        with raises(ValueError, part):
            decoding.Sampler(*settings)
