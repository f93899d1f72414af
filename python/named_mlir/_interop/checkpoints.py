"""Finds the files of a checkpoint, as Hugging Face's `save_pretrained` writes one."""

from __future__ import annotations

import errno
import os
import re
import stat
from typing import Any

from .._core.errors import Error

_NUMBERED = re.compile(r"(.*)-(\d+)-of-(\d+)\.safetensors")


def check_regular(path: str) -> os.stat_result:
    status = os.stat(path)
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", path)
    return status


def _list_parts(files: list[str]) -> list[str]:
    """The numbered files of a sharded checkpoint. Raises if one is missing."""
    matches = [match for name in files if (match := _NUMBERED.fullmatch(name))]
    if len({match.group(1, 3) for match in matches}) > 1:
        raise Error("it has no index, and the numbered files of several checkpoints")
    parts: list[str] = []
    for stem, number, count in [match.groups() for match in matches[:1]]:
        for index in range(1, int(count) + 1):
            parts.append(f"{stem}-{index:0{len(number)}}-of-{count}.safetensors")
            if parts[-1] not in files:
                raise Error(f"its file {parts[-1]} is missing")
    return parts


def find_in_folder(folder: str) -> list[str]:
    """The folder's one index, its one model, or else its numbered files."""
    names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    indices = [name for name in names if name.endswith(".safetensors.index.json")]
    # A model beside an index is left from another save, and either may be stale.
    models = [name for name in names if name.endswith("model.safetensors")]
    if len(indices) == 1 and models:
        listed = read_index(os.path.join(folder, indices[0])).values()
        models = [x for x in models if x not in listed and x + ".index.json" in indices]
    if len(found := indices + models) > 1:
        raise Error(f"it has several checkpoints; give the path of one of {found}")
    if found := found or _list_parts(names):
        return found
    problem = "A folder with no index of a checkpoint and no model.safetensors"
    raise IsADirectoryError(errno.EISDIR, problem, folder)


def _to_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result and result[key] != value:
            raise Error(f"it lists {key!r} twice")
        result[key] = value
    return result


def read_index(path: str) -> dict[str, str]:
    """The file of each key, from the folder of `path`. Any may be a symbolic link."""
    import json

    check_regular(path)
    with open(path, "rb") as file:
        try:
            index = json.load(file, object_pairs_hook=_to_dict)
        except (ValueError, RecursionError) as error:
            raise Error(f"it is not valid JSON ({error})") from None
    files = index.get("weight_map") if isinstance(index, dict) else None
    if not isinstance(files, dict):
        raise Error("it is not the index of a checkpoint, which has a 'weight_map'")
    for key, name in files.items():
        if not (isinstance(name, str) and name.isprintable() and name):
            raise Error(f"the file of {key!r} is {name!r}, which is not a file name")
        if os.path.isabs(name) or os.pardir in name.split(os.sep):
            raise Error(f"the file of {key!r} is {name!r}, outside the index's folder")
    return {key: os.path.normpath(name) for key, name in files.items()}
