"""examples/smollm2.py, apart from what test_decoding.py checks for all models."""

import json
from dataclasses import replace
from pathlib import Path

import named_mlir as nm
import pytest

import decoding
import small_models
import smollm2
from checks import raises


@pytest.fixture
def folder(tmp_path):
    return small_models.write_smollm2(str(tmp_path))


def load_with(folder, **changes):
    path = Path(small_models.write_smollm2(folder), "config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return smollm2.load(folder)


def test_weights_stay_narrow_and_heads_share_the_cache(folder):
    model = smollm2.load(folder)
    assert model.tokens.dtype == model.blocks[0].up.dtype == nm.bfloat16
    sizes = {"key": 5, "part": 2, "batch": 1, "group": 2, "depth": 8}
    assert decoding.Reader(model, 1, 5).cache[0].sizes == sizes


def test_strict(folder):
    model = smollm2.load(folder)
    unnamed = replace(model, frequencies=model.frequencies.rename(None))
    with raises(nm.NamedError, "'pair'", "strict"):
        next(decoding.generate(unnamed, nm.ones({"batch": 1, "seq": 1}).long(), 1))


def test_both_forms_of_the_rotation(folder):
    old = load_with(folder, rope_theta=16)
    new = load_with(folder, rope_parameters={"rope_type": "default", "rope_theta": 16})
    assert old.frequencies.tolist() == new.frequencies.tolist() == [1, 0.5, 0.25, 0.125]


@pytest.mark.parametrize(
    ("changes", "part"),
    [
        ({"model_type": "gpt2"}, "'gpt2'"),
        ({"attention_bias": True}, "attention_bias"),
        ({"rope_scaling": {"factor": 2}}, "rope_scaling"),
        ({"rope_parameters": {"rope_type": "yarn"}}, "scaled rotary"),
        ({"tie_word_embeddings": False}, "separate weights"),
        ({"num_hidden_layers": 3}, "has no 'layers.2."),
    ],
)
def test_other_models(folder, changes, part):
    with raises(ValueError, part):
        load_with(folder, **changes)
