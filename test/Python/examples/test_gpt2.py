"""examples/gpt2.py, against what `transformers` gave for the same small weights."""

import json
from dataclasses import replace
from pathlib import Path

import named_mlir as nm
import numpy as np
import pytest
import tokenizers

import gpt2
import small_models
from checks import compiles, raises, run_main

prompts, cases = small_models.make_prompts(), small_models.read_recorded("gpt2")


@pytest.fixture
def model(in_tmp_path):
    return gpt2.load(small_models.write_gpt2("model"))


def name(tokens):
    return nm.tensor(tokens, names=["batch", "seq"])


@pytest.mark.own_process
def test_logits_from_one_compilation(model):
    readers = [gpt2.Reader(model, len(prompt), 320) for prompt in prompts]
    with compiles(1):
        for reader, prompt, case in zip(readers, prompts, cases, strict=True):
            following = np.array(case["tokens"])[:-1, :, None]
            for tokens, row in zip([prompt, *following], case["logits"], strict=True):
                logits = reader.feed(name(tokens))
                assert logits.names == ("batch", "vocab")
                np.testing.assert_allclose(logits.numpy(), row, atol=5e-5, rtol=0)


def test_greedy_tokens(model):
    for prompt, case in zip(prompts, cases, strict=True):
        tokens = gpt2.generate(model, name(prompt), small_models.STEPS)
        assert [x.tolist() for x in tokens] == case["tokens"]


def test_weights_are_arguments(model):
    reader = gpt2.Reader(model, 1, 1)
    text = gpt2.step.mlir(model, name([[1]]), reader.cache)
    assert "dense" not in text and "*" not in text
    model.norm.weight.numpy()[...] *= 2
    model.norm.bias.numpy()[...] *= 2
    gpt2.Reader(model, 1, 1).feed(name(prompts[1]))
    with compiles(0):
        doubled = reader.feed(name(prompts[1])).numpy()
    model.norm.weight.numpy()[...] /= 2
    model.norm.bias.numpy()[...] /= 2
    np.testing.assert_allclose(doubled / 2, cases[1]["logits"][0], atol=5e-5)


def test_strict(model):
    unnamed = replace(model, positions=model.positions.rename(embed=None))
    with raises(nm.NamedError, "'embed'", "strict"):
        next(gpt2.generate(unnamed, name([[1]]), 1))


def test_bad_prompts(model):
    with raises(nm.Error, "'vocab'", "29"):
        next(gpt2.generate(model, name([[3, 29]]), 1))
    with raises(ValueError, "321", "320"):
        next(gpt2.generate(model, name(prompts[2]), 21))
    with raises(ValueError, "-1 tokens"):
        next(gpt2.generate(model, name([[1]]), -1))
    with raises(nm.NamedError, "'seq'"):
        next(gpt2.generate(model, nm.tensor([[1]], names=["batch", "time"]), 1))
    with raises(nm.Error, "'key'"):
        gpt2.Reader(model, 1, 1).feed(name([[1, 2]]))


def test_command(model):
    words = tokenizers.models.WordLevel({f"w{i}": i for i in range(29)})
    tokenizer = tokenizers.Tokenizer(words)
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save("model/tokenizer.json")
    text = [f"w{x}" for [x] in [*prompts[1], *cases[1]["tokens"]]]
    output = run_main(gpt2, text[0], "--tokens=6", "--model=model")
    assert output.split() == text, output
    with raises(ValueError, "no tokens"):
        run_main(gpt2, "", "--model=model")
    Path("model/tokenizer.json").write_text("{")
    with raises(ValueError, "tokenizer.json"):
        run_main(gpt2, "w1", "--model=model")


def test_other_models(in_tmp_path, subtests):
    path = Path(small_models.write_gpt2("other"), "config.json")
    config = json.loads(path.read_text())
    for text, part in [
        (json.dumps(config | {"activation_function": "relu"}), "'relu'"),
        (json.dumps(config | {"n_layer": 3}), "has no 'h.2."),
        ("{}", "has no 'n_head'"),
        ("[]", "not a JSON object"),
        ("{", "not JSON"),
    ]:
        with subtests.test():
            path.write_text(text)
            with raises(ValueError, part):
                gpt2.load("other")
