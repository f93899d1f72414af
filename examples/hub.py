"""Reads a published model from a folder, or by its name from huggingface.co."""

import json
from pathlib import Path
from typing import Any, NoReturn

import named_mlir as nm
from tokenizers import Tokenizer


class Entries(dict[str, Any]):
    """What a file holds. A missing key is the file's fault."""

    def __init__(self, path: Path, entries: dict[str, Any]) -> None:
        super().__init__(entries)
        self.path = path

    def __missing__(self, key: str) -> NoReturn:
        raise ValueError(f"{self.path} has no {key!r}")


def find(source: str, file: str) -> Path:
    if Path(source).is_dir():
        return Path(source, file)
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(source, file))
    except (OSError, ValueError) as error:
        raise OSError(
            f"{source} is not a folder, and downloading its {file} failed: {error}"
        ) from error


def download(source: str) -> str:
    """A folder with the model's settings and weights."""
    find(source, "config.json")
    return str(find(source, "model.safetensors").parent)


def read_config(source: str, **expected: object) -> Entries:
    """Refuses a model that has other than the `expected` value of a setting."""
    path = find(source, "config.json")
    try:
        config = json.loads(path.read_bytes(), object_hook=lambda x: Entries(path, x))
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from None
    if not isinstance(config, Entries):
        raise ValueError(f"{path} is not a JSON object")
    for key, value in expected.items():
        if config.get(key, value) != value:
            raise ValueError(f"{path} has {key}={config[key]!r}, not {value!r}")
    return config


def read_tokenizer(source: str) -> Tokenizer:
    path = find(source, "tokenizer.json")
    try:
        return Tokenizer.from_buffer(path.read_text("utf-8-sig").encode())
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def read_weights(
    source: str, names: dict[str, list[str]], prefix: str = "", widen: bool = True
) -> Entries:
    """Those that have an entry in `names`, by their keys without `prefix`.

    With `widen` they are f32, and otherwise as they are stored.
    """
    path = find(source, "model.safetensors")
    weights = Entries(path, {})
    for key, x in nm.load_tensors(path, keys=names, names=names).items():
        weights[key.removeprefix(prefix)] = x.float() if widen else x
    return weights
