"""Checkpoints in several files, laid out as Hugging Face's libraries do."""

import json
import tempfile
from pathlib import Path

import named_mlir as nm
import numpy as np
import pytest
from safetensors.numpy import save_file

from checks import raises, same

pytestmark = pytest.mark.usefixtures("in_tmp_path")


INDEX = "model.safetensors.index.json"
FIRST, SECOND = (f"model-0000{n}-of-00002.safetensors" for n in (1, 2))
VALUES = {"b.bias": np.arange(2.0), "a.weight": np.eye(2), "c.weight": np.ones((1, 2))}
PLACES = {"b.bias": FIRST, "a.weight": SECOND, "c.weight": FIRST}


def make(places=PLACES):
    folder = Path(tempfile.mkdtemp(dir="."))
    for file in (FIRST, SECOND):
        save_file({k: v for k, v in VALUES.items() if PLACES[k] == file}, folder / file)
    if places is not None:
        (folder / INDEX).write_text(json.dumps({"metadata": {}, "weight_map": places}))
    return folder


def check(path):
    loaded = nm.load_tensors(path, names={"*.weight": ("out", "in"), "b.bias": ["out"]})
    assert list(loaded) == sorted(VALUES)
    for key, tensor in loaded.items():
        same(tensor, VALUES[key], ("out", "in")[: tensor.dim()])


def test_layouts(subtests):
    folder, snapshot, single = make(), Path("snapshot"), Path("single")
    snapshot.mkdir()
    for number, file in enumerate(list(make().iterdir())):
        (snapshot / file.name).symlink_to(file.rename(f"blob{number}").absolute())
    single.mkdir()
    save_file(VALUES, single / "model.safetensors")
    save_file(VALUES, folder / "consolidated.safetensors")
    for path in (
        folder,
        folder / INDEX,
        snapshot,
        snapshot / INDEX,
        single,
        make(None),
    ):
        with subtests.test():
            check(path)
    (folder / INDEX).write_text((folder / INDEX).read_text(), encoding="utf-8-sig")
    check(folder)


def test_missing_file():
    unlisted, folder = make(None), make()
    for path in (unlisted, folder):
        (path / SECOND).unlink()
        with raises(nm.Error, SECOND, "missing"):
            nm.load_tensors(path)
    assert list(nm.load_tensors(folder, keys="b.*")) == ["b.bias"]


def test_bad_index(subtests):
    for file, part in [
        (FIRST, "lacks 'a.weight'"),
        (f"../{SECOND}", "outside"),
        (str(make().absolute() / SECOND), "outside"),
        ("a\0b", "not a file name"),
        (2, "not a file name"),
    ]:
        with (
            subtests.test(),
            raises(nm.Error, INDEX if part == "outside" else "", part),
        ):
            nm.load_tensors(make(PLACES | {"a.weight": file}))
    index = make() / INDEX
    for text, part in [
        ("{", "not valid JSON"),
        ("[]", "weight_map"),
        (f'{{"weight_map": {{"b.bias": "{FIRST}", "b.bias": "{SECOND}"}}}}', "twice"),
    ]:
        with subtests.test():
            index.write_text(text)
            with raises(nm.Error, INDEX, part):
                nm.load_tensors(index)


def test_ambiguity():
    for folder in (make(None), make()):
        save_file(VALUES | {"b.bias": np.zeros(2)}, folder / SECOND)
        with raises(nm.Error, SECOND, "'b.bias'"):
            nm.load_tensors(folder)
    same(nm.load_tensors(folder, keys="*")["b.bias"], VALUES["b.bias"])
    save_file(VALUES, folder / "model.safetensors")
    with raises(nm.Error, "several checkpoints", INDEX):
        nm.load_tensors(folder)
