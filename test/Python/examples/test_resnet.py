"""examples/resnet.py, against what timm gave for the same small weights."""

import json
from dataclasses import replace
from pathlib import Path

import named_mlir as nm
import numpy as np
import pytest
from PIL import Image

import resnet
import small_models
from checks import compiles, raises, run_main

expected = np.array(small_models.read_recorded("resnet"))
files = ["wide.png", "tall.png", "small.png"]


@pytest.fixture
def model(in_tmp_path):
    return resnet.load(small_models.write_resnet("model"))


@pytest.fixture
def pictures(model):
    for file, pixels in zip(files, small_models.make_pictures(), strict=True):
        Image.fromarray(pixels).save(file)
    return resnet.read_pictures("model", files)


@pytest.mark.own_process
def test_logits_from_one_compilation(model, pictures):
    with compiles(1):
        logits = resnet.classify(model, pictures)
        alone = resnet.classify(model, pictures[2:])
        assert resnet.classify(model, pictures[:, :1, :30]).shape == expected.shape
    assert logits.names == ("batch", "label")
    np.testing.assert_allclose(logits.numpy(), expected, atol=2e-5)
    np.testing.assert_allclose(alone.numpy(), expected[2:], atol=2e-5)


def test_wrong_names(model, pictures):
    with raises(nm.NamedError, "strict"):
        resnet.classify(replace(model, bias=model.bias.rename(None)), pictures)
    with raises(nm.NamedError, "'channel'"):
        resnet.classify(model, pictures.rename(channel="colour"))


def test_command(model, pictures):
    names = {str(index): f"class{index}" for index in range(10)}
    Path("config.json").write_text(json.dumps({"id2label": names}))
    lines = run_main(resnet, *files, "--model=model", "--labels=.").splitlines()
    for index, (file, logits) in enumerate(zip(files, expected, strict=True)):
        chances = np.exp(logits) / np.exp(logits).sum()
        top = [f"{chances[i]:8.1%}  class{i}" for i in np.argsort(-logits)[:5]]
        assert lines[6 * index : 6 * index + 6] == [file, *top], lines
