"""examples/gpt2.py, apart from what test_decoding.py checks for all models."""

import json
from dataclasses import replace
from pathlib import Path

import named_mlir as nm
import numpy as np
import pytest

import gpt2
import small_models
from checks import compiles, raises

prompts, cases = small_models.make_prompts(), small_models.read_recorded("gpt2")


@pytest.fixture
def model(in_tmp_path):
    return gpt2.load(small_models.write_gpt2("model"))


def name(tokens):
    return nm.tensor(tokens, names=["batch", "seq"])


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
