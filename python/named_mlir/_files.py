"""Tensors and their names in safetensors files. docs/files.md has the format."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import fnmatch
import math
import os
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from . import _types
from ._arguments import Pattern, check_names
from ._dispatch import in_mode
from ._errors import Error, NamedError, hides_frames
from ._exchange import from_array
from ._native import Array
from ._tensor import Tensor, get_array

# safetensors, json and tempfile are imported where they are used, to keep the
# package's own import quick.

VERSION = 1
#: Our one entry in a file's metadata.
ENTRY = "named_mlir"

#: The element types that tensors have, as a file spells them.
_ELEMENTS = ("BOOL", "U8", "I8", "I16", "I32", "I64", "F16", "BF16", "F32", "F64")

Path: TypeAlias = str | os.PathLike[str]


def _check_regular(path: str) -> os.stat_result:
    status = os.stat(path)
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", path)
    return status


def _sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _replacing(path: str) -> Iterator[str]:
    """Gives a path to write to, whose file takes the place of `path` on success.

    As after `open(path, "w")`, a link is followed and a file keeps its permissions.
    """
    import tempfile

    try:
        old = _check_regular(path)
    except FileNotFoundError:
        old = None
        if not os.path.basename(path):
            raise
    if old and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    target = os.path.realpath(path)
    parent = os.path.dirname(target)
    try:
        with tempfile.TemporaryDirectory(prefix=".saving-", dir=parent) as folder:
            draft = os.path.join(folder, "tensors")
            # Shows what the umask allows; the library makes its files private.
            with open(draft, "x"):
                model = old or os.stat(draft)
            yield draft
            _sync(draft)
            for owner in (-1, model.st_uid):
                with contextlib.suppress(OSError):
                    os.chown(draft, owner, model.st_gid)
            os.chmod(draft, stat.S_IMODE(model.st_mode))
            os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    # Not every folder can be opened or synced, and the file is whole either way.
    with contextlib.suppress(OSError):
        _sync(parent)


def _check_text(text: object, what: str) -> None:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a string, not {text!r}")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Error(f"{what} must be valid Unicode, not {text!r}") from None


@hides_frames
def save_tensors(
    tensors: Mapping[str, Tensor], path: Path, metadata: Mapping[str, str] | None = None
) -> None:
    """Writes a dict of tensors, with their names, to a safetensors file.

    The file is replaced whole or not at all. `metadata` is stored beside the names.
    """
    import json

    import safetensors

    if not isinstance(tensors, Mapping):
        raise TypeError(
            "save_tensors() takes a dict of tensors and then a path, not a "
            f"{type(tensors).__name__}"
        )
    path, metadata = os.fsdecode(path), dict(metadata or {})
    for key, text in metadata.items():
        _check_text(key, "a key of the metadata")
        _check_text(text, f"the metadata {key!r}")

    specs, names = {}, {}
    arrays = []  # The specs point into these.
    for key, tensor in tensors.items():
        _check_text(key, "the key of a tensor")
        if key == "__metadata__":
            raise Error("safetensors keeps the key '__metadata__' for itself")
        if not isinstance(tensor, Tensor):
            raise TypeError(f"{key!r} is a {type(tensor).__name__}, not a tensor")
        array = get_array(tensor, "save a tensor")
        if array.device != _types.CPU or not array.is_contiguous:
            array = array.copy(_types.CPU)
        arrays.append(array)
        specs[key] = safetensors.TensorSpec(
            dtype=tensor.dtype._name,
            shape=array.shape,
            data_ptr=array.address,
            data_len=math.prod(array.shape) * tensor.dtype._bytes,
        )
        if tensor.has_names():
            names[key] = tensor.names
    entry = {"version": VERSION, "names": dict(sorted(names.items()))}
    metadata[ENTRY] = json.dumps(entry, ensure_ascii=False, separators=(",", ":"))

    with _replacing(path) as draft:
        try:
            safetensors.serialize_file(specs, draft, metadata)
        except safetensors.SafetensorError as error:
            raise Error(f"cannot save {path}: {error}") from None


def _read_names(file: Any) -> dict[str, Any]:
    """The list of names of each tensor that has one. Its items are checked later."""
    import json

    text = (file.metadata() or {}).get(ENTRY)
    if text is None:
        return {}
    damaged = f"its metadata {ENTRY!r} is damaged"
    try:
        entry = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Error(f"{damaged}: {error}") from None
    version = entry.get("version") if isinstance(entry, dict) else None
    if type(version) is not int or version < 1:
        raise Error(f"{damaged}: it has no valid version")
    if version > VERSION:
        raise Error(
            f"its names are in version {version} of the format, but this release "
            f"reads up to {VERSION}; upgrade named-mlir"
        )
    names = entry.get("names")
    if not isinstance(names, dict):
        raise Error(f"{damaged}: it has no table of names")
    keys = set(file.keys())
    for key, listed in names.items():
        if key not in keys:
            raise Error(f"{damaged}: it has names for {key!r}, which the file lacks")
        rank = len(file.get_slice(key).get_shape())
        if not isinstance(listed, list) or len(listed) != rank:
            raise Error(f"{damaged}: {key!r} has rank {rank}, but the names {listed!r}")
    return names


def _match(keys: Sequence[str], patterns: Iterable[str], what: str) -> dict[str, str]:
    """The pattern of each key that has one: the key itself, or the first to match."""
    present = set(keys)
    found: dict[str, str] = {}
    for pattern in patterns:
        _check_text(pattern, f"an entry of {what}")
        if pattern in present:
            found[pattern] = pattern
            continue
        matches = fnmatch.filter(keys, pattern)
        if not matches:
            raise Error(f"no key matches {pattern!r} of {what}")
        for key in matches:
            found.setdefault(key, pattern)
    return found


def _read_array(file: Any, key: str) -> Array:
    """In the memory that the library read it into, where DLPack can share that."""
    element = file.get_slice(key).get_dtype()
    if element not in _ELEMENTS:
        raise Error(f"tensors cannot have its type, {element}; leave it out of keys=")
    if element == "BF16":
        import ml_dtypes  # noqa: F401 (gives NumPy the type that the library asks for)

        values = file.get_tensor(key)
        zero = Array.from_bytes(bytes(2), _types.bfloat16._mlir, ())
        array = zero.view(values.shape, (0,) * values.ndim, 0).copy(_types.CPU)
        ctypes.memmove(array.address, values.ctypes.data, values.nbytes)
        return array
    values = file.get_tensor(key)
    if element == "BOOL" and values.view("uint8").max(initial=0) > 1:
        raise Error("it is damaged: each byte of a bool must be 0 or 1")
    return Array.from_dlpack(values)


def _read_tensors(
    file: Any,
    keys: Iterable[str] | None,
    names: Mapping[str, Sequence[Pattern]],
    device: str,
) -> dict[str, Tensor]:
    stored, wanted = _read_names(file), file.keys()
    given = _match(wanted, names, "names=")
    if keys is not None:
        wanted = sorted(_match(wanted, keys, "keys="))
    tensors = {}
    # The largest first, so that a passing copy adds least to the peak of memory.
    for key in sorted(wanted, key=lambda k: -math.prod(file.get_slice(k).get_shape())):
        try:
            tensor = from_array(_read_array(file, key)).to(device)
        except (Error, ValueError, OverflowError) as error:
            raise Error(f"{key!r}: {error}") from None
        try:
            if key in stored:
                tensor = tensor.rename(*check_names(stored[key]))
        except (NamedError, TypeError) as error:
            raise Error(f"the names of {key!r} are damaged: {error}") from None
        try:
            if key in given:
                tensor = tensor.refine_names(*names[given[key]])
        except NamedError as error:
            raise NamedError(f"names= does not fit {key!r}: {error}") from None
        tensors[key] = tensor
    return {key: tensors[key] for key in wanted}


@hides_frames
def load_tensors(
    path: Path,
    *,
    keys: Iterable[str] | None = None,
    names: Mapping[str, Sequence[Pattern]] | None = None,
    device: str = "cpu",
) -> dict[str, Tensor]:
    """The tensors of a safetensors file, with the names that it stores.

    `keys` chooses some of them. `names` gives names by key, as `refine_names` does. In
    both, a key may be a shell pattern, such as `"layer.*.bias"`.
    """
    import safetensors

    path, place = os.fsdecode(path), _types.find_device(device)
    keys = [keys] if isinstance(keys, str) else keys
    names = {} if names is None else names
    if not isinstance(names, Mapping) or not all(
        isinstance(listed, tuple | list) for listed in names.values()
    ):
        raise TypeError("names= takes a dict from each key to a tuple of names")
    _check_regular(path)
    with open(path, "rb") as raw:
        start = raw.read(32)
    try:
        # A mapped file's pages would count as a second copy, and a file that shrinks
        # while it is mapped ends the process.
        with (
            safetensors.safe_open(path, "numpy", backend="pread") as file,
            in_mode(trace=None),
        ):
            return _read_tensors(file, keys, names, place)
    except safetensors.SafetensorError as error:
        problem = f"it is damaged, or not a safetensors file ({error})"
        if start.startswith(b"version https://git-lfs"):
            problem = "it is only a Git LFS pointer; `git lfs pull` fetches the file"
        raise Error(f"cannot load {path}: {problem}") from None
    except Error as error:
        raise type(error)(f"cannot load {path}: {error}") from None
