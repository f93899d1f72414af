"""Tensors and their names in safetensors files; see docs/python/guide.md."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import fnmatch
import math
import os
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar, overload

from .._core import dtypes
from .._core.errors import Error, NamedError, hides_frames
from .._core.exchange import from_array
from .._core.names import Pattern, check_names
from .._core.tensor import Tensor, get_array
from .._core.trees import list_steps, replace_tensors, split
from .._dispatch.dispatch import in_mode
from .._native import Array
from .checkpoints import check_regular, find_in_folder, read_index

# safetensors, json and tempfile are imported where they are used, to keep the
# package's own import quick.

VERSION = 1
#: Our one entry in a file's metadata.
ENTRY = "named_mlir"

#: The element types that tensors have, as a file spells them.
_ELEMENTS = ("BOOL", "U8", "I8", "I16", "I32", "I64", "F16", "BF16", "F32", "F64")

Path: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")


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
        old = check_regular(path)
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
            temporary = os.path.join(folder, "tensors")
            # Shows what the umask allows; the library makes its files private.
            with open(temporary, "x"):
                template = old or os.stat(temporary)
            yield temporary
            _sync(temporary)
            for owner in (-1, template.st_uid):
                with contextlib.suppress(OSError):
                    os.chown(temporary, owner, template.st_gid)
            os.chmod(temporary, stat.S_IMODE(template.st_mode))
            os.replace(temporary, target)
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


def _flatten(tree: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each leaf but None, under the keys, fields and positions on its way."""
    parts = None if isinstance(tree, Tensor) else split(tree)
    if parts is None:
        if tree is not None:
            yield key[1:], tree
        return
    steps: list[Any] = [x.strip(".[]") for x in list_steps(tree, parts[0])]
    if isinstance(tree, dict):
        for own in tree:
            _check_text(own, "the key of a tensor")
        steps[: len(tree)] = tree
    for step, item in zip(steps, parts[1], strict=True):
        yield from _flatten(item, f"{key}.{step}")


def _list_tensors(tree: Any) -> dict[str, Tensor]:
    tensors: dict[str, Tensor] = {}
    for key, tensor in _flatten(tree):
        if not isinstance(tensor, Tensor):
            raise TypeError(f"{key!r} is a {type(tensor).__name__}, not a tensor")
        if key in tensors:
            raise Error(f"two tensors have the key {key!r}")
        tensors[key] = tensor
    return tensors


@hides_frames
def save_tensors(
    tensors: Any, path: Path, metadata: Mapping[str, str] | None = None
) -> None:
    """Writes a dict of tensors, with their names, to a safetensors file.

    In nested dicts, tuples, lists and dataclasses, a tensor's key is its path, joined
    by dots. The file is replaced whole or not at all. `metadata` is stored beside the
    names.
    """
    import json

    import safetensors

    if isinstance(tensors, Mapping):
        tensors = dict(tensors)
    elif split(tensors) is None:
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
    for key, tensor in _list_tensors(tensors).items():
        if key == "__metadata__":
            raise Error("safetensors keeps the key '__metadata__' for itself")
        array = get_array(tensor, "save a tensor")
        if array.device != dtypes.CPU or not array.is_contiguous:
            array = array.copy(dtypes.CPU)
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

    with _replacing(path) as temporary:
        try:
            safetensors.serialize_file(specs, temporary, metadata)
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
    """Reads one tensor, without a further copy where DLPack can share it."""
    element = file.get_slice(key).get_dtype()
    if element not in _ELEMENTS:
        raise Error(f"tensors cannot have its type, {element}; leave it out of keys=")
    if element == "BF16":
        import ml_dtypes  # noqa: F401 (gives NumPy the type that the library asks for)

        values = file.get_tensor(key)
        zero = Array.from_bytes(bytes(2), dtypes.bfloat16._mlir, ())
        array = zero.view(values.shape, (0,) * values.ndim, 0).copy(dtypes.CPU)
        ctypes.memmove(array.address, values.ctypes.data, values.nbytes)
        return array
    array = Array.from_dlpack(file.get_tensor(key))
    array.adopt()
    return array


def _read_tensors(
    file: Any, keys: Iterable[str], names: Mapping[str, Sequence[Pattern]], device: str
) -> Iterator[tuple[str, Tensor]]:
    stored = _read_names(file)
    # The largest first, so that a temporary copy adds least to the peak memory.
    for key in sorted(keys, key=lambda k: -math.prod(file.get_slice(k).get_shape())):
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
            if key in names:
                tensor = tensor.refine_names(*names[key])
        except NamedError as error:
            raise NamedError(f"names= does not fit {key!r}: {error}") from None
        yield key, tensor


class _Checkpoint(contextlib.ExitStack):
    """One or several files, each of which stays open once it has been read."""

    def __init__(self, path: str) -> None:
        super().__init__()
        #: What an error is about.
        self.subject = self._path = path
        self._files: dict[str, Any] = {}

    def open(self, path: str) -> Any:
        import safetensors

        self.subject = path
        if path not in self._files:
            check_regular(path)
            with open(path, "rb") as raw:
                if raw.read(32).startswith(b"version https://git-lfs"):
                    raise Error(
                        "it is only a Git LFS pointer; `git lfs pull` fetches the file"
                    )
            # A mapped file's pages would count as a second copy, and a file that
            # shrinks while it is mapped ends the process.
            file = safetensors.safe_open(path, "numpy", backend="pread")
            self._files[path] = self.enter_context(file)
        return self._files[path]

    def locate(self) -> dict[str, str]:
        """The file of each key."""
        paths = [self._path]
        if os.path.isdir(self._path):
            paths = [os.path.join(self._path, x) for x in find_in_folder(self._path)]
        places: dict[str, str] = {}
        if paths[0].lower().endswith(".json"):
            self.subject, folder = paths[0], os.path.dirname(paths[0])
            return {k: os.path.join(folder, x) for k, x in read_index(paths[0]).items()}
        for path in paths:
            for key in self.open(path).keys():  # noqa: SIM118
                if places.setdefault(key, path) != path:
                    raise Error(f"{key!r} is in {places[key]} too")
        self.subject = self._path
        return places

    def check(self, path: str, keys: set[str], is_all: bool) -> None:
        """Checks that a file has the index's keys and, if `is_all`, no others."""
        index = self.subject = self._path
        if not os.path.exists(path):
            raise Error(f"its file {path} is missing")
        present = set(self.open(path).keys())
        if lacking := keys - present:
            raise Error(f"it lacks {min(lacking)!r}, which {index} places in it")
        if is_all and (extra := present - keys):
            raise Error(
                f"it has {min(extra)!r}, which {index} places in another file or in "
                "none; keys='*' reads just what the index lists"
            )


def _load(
    checkpoint: _Checkpoint,
    keys: Iterable[str] | None,
    names: Mapping[str, Sequence[Pattern]],
    device: str,
) -> dict[str, Tensor]:
    places = checkpoint.locate()
    wanted = sorted(places)
    given = {key: names[x] for key, x in _match(wanted, names, "names=").items()}
    if keys is not None:
        wanted = sorted(_match(wanted, keys, "keys="))
    by_file: dict[str, set[str]] = {}
    for key in wanted:
        by_file.setdefault(places[key], set()).add(key)
    for path, listed in by_file.items():
        checkpoint.check(path, listed, is_all=keys is None)
    tensors: dict[str, Tensor] = {}
    for path, listed in by_file.items():
        tensors.update(
            _read_tensors(checkpoint.open(path), sorted(listed), given, device)
        )
    return {key: tensors[key] for key in wanted}


def _fill(like: Any, loaded: dict[str, Tensor]) -> Any:
    """`like`, with each tensor replaced by the loaded one of its key."""
    models = _list_tensors(like)
    if lacking := models.keys() - loaded.keys():
        raise Error(f"it lacks {min(lacking)!r}, which like= has")
    if extra := loaded.keys() - models.keys():
        raise Error(f"it has {min(extra)!r}, which like= lacks; keys= can leave it out")
    for key, model in models.items():
        has, needs = [(x.dtype, x.shape, x.names) for x in (loaded[key], model)]
        if has != needs:
            raise Error(f"its {key!r} is {has}, but that of like= is {needs}")
    return replace_tensors(like, [loaded[key] for key in models])


@overload
def load_tensors(
    path: Path,
    *,
    keys: Iterable[str] | None = None,
    names: Mapping[str, Sequence[Pattern]] | None = None,
    device: str = "cpu",
    like: None = None,
) -> dict[str, Tensor]: ...
@overload
def load_tensors(
    path: Path,
    *,
    keys: Iterable[str] | None = None,
    names: Mapping[str, Sequence[Pattern]] | None = None,
    device: str = "cpu",
    like: T,
) -> T: ...
@hides_frames
def load_tensors(
    path: Path,
    *,
    keys: Iterable[str] | None = None,
    names: Mapping[str, Sequence[Pattern]] | None = None,
    device: str = "cpu",
    like: Any = None,
) -> Any:
    """The tensors of a safetensors file, with the names that it stores.

    `path` may also be the index or the folder of a checkpoint in several files.
    `keys` chooses some of them. `names` gives names by key, as `refine_names` does. In
    both, a key may be a shell pattern, such as `"layer.*.bias"`. With `like`, the
    result has its containers, and the tensors must have its types, sizes and names.
    """
    import safetensors

    path, place = os.fsdecode(path), dtypes.find_device(device)
    keys = [keys] if isinstance(keys, str) else keys
    names = {} if names is None else names
    if not isinstance(names, Mapping) or not all(
        isinstance(listed, tuple | list) for listed in names.values()
    ):
        raise TypeError("names= takes a dict from each key to a tuple of names")
    with _Checkpoint(path) as checkpoint, in_mode(trace=None):
        try:
            loaded = _load(checkpoint, keys, names, place)
            return loaded if like is None else _fill(like, loaded)
        except safetensors.SafetensorError as error:
            problem = f"it is damaged, or not a safetensors file ({error})"
            raise Error(f"cannot load {checkpoint.subject}: {problem}") from None
        except Error as error:
            raise type(error)(f"cannot load {checkpoint.subject}: {error}") from None
