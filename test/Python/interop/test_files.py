"""Tensors in safetensors files. The expected bytes come from that format's spec."""

import json
import os
import random
import resource
import signal
import stat
import struct
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import named_mlir as nm
import numpy as np
import pytest
import safetensors.numpy

from checks import compiles, counting, raises, same
from processes import ROOT

pytestmark = pytest.mark.usefixtures("in_tmp_path")


FILE = "tensors.safetensors"


def write(header, data=b"", entry=None):
    """A file made without the library."""
    if entry is not None:
        text = entry if isinstance(entry, str) else json.dumps(entry)
        header = header | {"__metadata__": {"named_mlir": text}}
    text = json.dumps(header).encode()
    Path(FILE).write_bytes(struct.pack("<Q", len(text)) + text + data)
    return FILE


def one(dtype, shape, size):
    return {"x": {"dtype": dtype, "shape": shape, "data_offsets": [0, size]}}


def round_trip(tensors):
    nm.save_tensors(tensors, FILE)
    loaded = nm.load_tensors(FILE)
    assert list(loaded) == sorted(tensors)
    for key, x in tensors.items():
        y = loaded[key]
        assert (y.dtype, y.names, y.shape) == (x.dtype, x.names, x.shape), key
        assert y.tolist() == x.tolist() and y.device == "cpu", key
    return loaded


def test_version_1():
    """The sample is frozen: never write it again."""
    loaded = nm.load_tensors(ROOT / "test/Python/Inputs/version-1.safetensors")
    assert {k: (x.dtype, x.names, x.tolist()) for k, x in loaded.items()} == {
        "half": (nm.bfloat16, ("N",), [1.5, -2.0]),
        "mask": (nm.bool, (None, "C"), [[True, False]]),
        "plain": (nm.int64, (None,), [1, 2**40]),
        "step": (nm.int32, (), 7),
        "weight": (nm.float32, ("out", "in"), [[0, 1, 2], [3, 4, 5]]),
    }


def test_element_types():
    types = {x for x in vars(nm).values() if isinstance(x, nm.dtype)}
    assert len(types) == 10
    x = nm.tensor([[0, 1, 2], [3, 0, 100]], names=("N", None))
    tensors = {str(element): x.to(element) for element in types}
    round_trip(tensors)
    round_trip({key: x[:0] for key, x in tensors.items()})
    round_trip({key: x[1, 2] for key, x in tensors.items()})
    # A signalling NaN keeps its bits, from an offset that is not aligned.
    bits = b"\x81\x7f\x00\x80"
    nm.save_tensors(nm.load_tensors(write(one("BF16", [2], 4), bits)), FILE)
    assert Path(FILE).read_bytes().endswith(bits)


def test_layouts():
    x, array = counting(3, 4, names="NC")
    loaded = round_trip(
        {
            "whole": x,
            "again": x,
            "transposed": x.t(),
            "cut": x[1:, ::2],
            "row": x[2],
            "broadcast": x[:1].expand(5, 4),
            "backwards": nm.from_dlpack(array[::-1]),
            "device": x.to("cuda-emulated").t(),
        }
    )
    loaded["whole"].zero_()
    os.truncate(FILE, 0)
    same(loaded["again"], array, "NC")
    assert round_trip({}) == {}

    nm.save_tensors({"x": x}, Path(FILE))
    with compiles(0):
        there = nm.load_tensors(FILE, device="cuda-emulated")["x"]
    assert there.device == "cuda-emulated"
    same(there, array, "NC")


def test_keys():
    keys = ["", " ", "a/b", '"\\\n\0', "naïve 名前 🙂", "named_mlir", "a[0]", "a0", "*"]
    round_trip({key: nm.tensor([i], names=(f"D{i}",)) for i, key in enumerate(keys)})
    assert list(nm.load_tensors(FILE, keys=["a[0]"])) == ["a[0]"]
    x = nm.tensor(1)
    with raises(nm.Error, "__metadata__"):
        nm.save_tensors({"__metadata__": x}, FILE)
    with raises(nm.Error, "Unicode"):
        nm.save_tensors({"\udc80": x}, FILE)
    for arguments in [({1: x}, FILE), ({"x": [1]}, FILE), (FILE, {"x": x}), (x, FILE)]:
        with raises(TypeError):
            nm.save_tensors(*arguments)
    with raises(TypeError, "'step'"):
        nm.save_tensors({}, FILE, {"step": 1})
    with raises(nm.TracingError, "save"):
        nm.jit(lambda x: nm.save_tensors({"x": x}, FILE))(x)


def test_other_readers_and_writers():
    x, array = counting(2, 3, names=("N", None))
    nm.save_tensors({"x": x, "y": x.rename(None)}, FILE, {"format": "pt"})
    with safetensors.safe_open(FILE, "numpy") as file:
        metadata = file.metadata()
        np.testing.assert_array_equal(file.get_tensor("x"), array, strict=True)
    entry = json.loads(metadata.pop("named_mlir"))
    assert entry == {"version": 1, "names": {"x": ["N", None]}}
    assert metadata == {"format": "pt"}
    for metadata in [None, {"names": "not ours"}]:
        safetensors.numpy.save_file({"x": array}, FILE, metadata)
        same(nm.load_tensors(FILE)["x"], array, (None, None))
    # Metadata that is carried over from another file does not bring its names.
    nm.save_tensors({"z": x}, FILE, {"named_mlir": json.dumps(entry)})
    assert nm.load_tensors(FILE)["z"].names == ("N", None)


def test_giving_names():
    x, _ = counting(2, 3)
    nm.save_tensors({"a.w": x, "b.w": x, "c.w": x.rename("K", None), "d": x}, FILE)
    names = {"c.*": (..., "C"), "*.w": ("N", "M"), "b.w": ["B", None]}
    assert {k: x.names for k, x in nm.load_tensors(FILE, names=names).items()} == {
        "a.w": ("N", "M"),
        "b.w": ("B", None),
        "c.w": ("K", "C"),
        "d": (None, None),
    }
    assert list(nm.load_tensors(FILE, keys=names, names=names)) == ["a.w", "b.w", "c.w"]
    assert list(nm.load_tensors(FILE, keys="a.w")) == ["a.w"]
    with raises(nm.NamedError, FILE, "'c.w'", "'K'", "'N'"):
        nm.load_tensors(FILE, names={"*": ("N", "M")})
    with raises(nm.NamedError, FILE, "'d'"):
        nm.load_tensors(FILE, names={"d": ("N",)})
    with raises(nm.Error, FILE, "'*.bias' of names="):
        nm.load_tensors(FILE, names={"*.bias": ("N",)})
    with raises(nm.Error, FILE, "'e' of keys="):
        nm.load_tensors(FILE, keys=["e"])
    with raises(TypeError, "tuple of names"):
        nm.load_tensors(FILE, names={"d": "NC"})


def test_damaged_names(subtests):
    def load(entry):
        return nm.load_tensors(write(one("U8", [1, 1], 1), b"\1", entry))

    later = {"version": 1, "names": {"x": ["N", None]}, "unknown": 0}
    assert load(later)["x"].names == ("N", None)
    with raises(nm.Error, FILE, "version 2", "up to 1"):
        load({"version": 2})
    entries = ["", "{", "[" * 100_000, [], {}, {"version": 1}, {"names": {}}]
    entries += [{"version": v, "names": {}} for v in (0, "1", True, 1.5, None)]
    entries += [{"version": 1, "names": n} for n in ([], {"y": ["N", "C"]})]
    lists = ["NC", None, [], ["N"], ["N", "N"], ["N", 1], ["N", ["C"]]]
    lists += [["N", name] for name in ("", "*", "...", "a b", "é", "C\0", "\udc80")]
    entries += [{"version": 1, "names": {"x": names}} for names in lists]
    for entry in entries:
        with subtests.test(), raises(nm.Error, FILE, "damaged"):
            load(entry)


def test_damaged_files(subtests):
    nm.save_tensors({"x": counting(2, 3, names="NC")[0]}, FILE)
    good = Path(FILE).read_bytes()
    others = [good + b"\0", b"\xef\xbb\xbf" + good, b"\xff" * 64, b"PK\3\4" * 16]
    for data in [good[:size] for size in range(len(good))] + others:
        Path(FILE).write_bytes(data)
        with raises(nm.Error, FILE, "damaged"):
            nm.load_tensors(FILE)
    # A changed header is refused, or still describes the same bytes.
    rng, refused = random.Random(0), 0
    for _ in range(300):
        data = bytearray(good)
        data[rng.randrange(len(good) - 24)] = rng.randrange(128)
        Path(FILE).write_bytes(data)
        try:
            (x,) = nm.load_tensors(FILE).values()
            assert x.numpy().tobytes() == good[-24:]
        except nm.Error as error:
            refused += FILE in str(error)
    assert refused > 200, refused

    for header, data, part in [
        (one("F32", [2**40], 4), bytes(4), "damaged"),
        (one("F32", [0, 2**63], 0), b"", "'x'"),
        (one("BF16", [0, 2**62, 2**62], 0), b"", "'x'"),
        (one("U8", [1] * 65, 1), b"\0", "64"),
        (one("U32", [1], 4), bytes(4), "U32"),
        (one("F8_E4M3", [1], 1), b"\0", "F8_E4M3"),
    ]:
        with subtests.test(), raises(nm.Error, FILE, part):
            nm.load_tensors(write(header, data))
    assert nm.load_tensors(FILE, keys=[]) == {}
    Path(FILE).write_text("version https://git-lfs.github.com/spec/v1\n")
    with raises(nm.Error, FILE, "git lfs pull"):
        nm.load_tensors(FILE)


def test_paths(subtests):
    tensors = {"x": nm.tensor(1)}
    os.mkfifo("pipe")
    for path, kind in [
        ("none/x", FileNotFoundError),
        ("none/", FileNotFoundError),
        (".", IsADirectoryError),
        ("pipe", OSError),
    ]:
        with subtests.test():
            with raises(kind, repr(path)):
                nm.load_tensors(path)
            with raises(kind, repr(path)):
                nm.save_tensors(tensors, path)
    for path in ["x" * 255, "not \udcff UTF-8"]:
        nm.save_tensors(tensors, path)
        assert nm.load_tensors(path)["x"].item() == 1


@pytest.mark.own_process
def test_replacing():
    os.mkdir("folder")
    path, (small, _), (large, _) = Path("folder/x"), counting(2), counting(100_000)
    os.umask(0o027)
    nm.save_tensors({"x": small}, path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    path.chmod(0o604)
    before = path.read_bytes()

    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    with raises(nm.Error, "cannot save folder/x", "too large"):
        nm.save_tensors({"x": large}, path)
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before and os.listdir("folder") == ["x"]

    os.symlink(path, "link")
    with path.open("rb") as reader:
        nm.save_tensors({"x": large}, "link")
        assert reader.read() == before
    assert os.path.islink("link") and os.listdir("folder") == ["x"]
    assert nm.load_tensors(path)["x"].shape == large.shape
    assert stat.S_IMODE(path.stat().st_mode) == 0o604


def test_one_copy():
    size = 64 << 20
    nm.save_tensors({"x": nm.from_dlpack(np.ones(size, np.uint8), ("N",))}, FILE)
    program = f"""
import named_mlir as nm
def peak():
    line = next(x for x in open("/proc/self/status") if x.startswith("VmHWM"))
    return int(line.split()[1]) << 10
nm.tensor([1]).rename("N")
before = peak()
x = nm.load_tensors({FILE!r})["x"]
assert x.numpy().all()
print(peak() - before)
"""
    growth = int(subprocess.check_output([sys.executable, "-c", program]))
    os.remove(FILE)
    assert 0.9 * size < growth < 1.2 * size, growth


class Moments(NamedTuple):
    first: dict
    step: nm.Tensor


def test_nested_containers(tmp_path):
    def make(value):
        weights = [nm.full((2,), value, names=["C"]), None, nm.full((1,), value + 1)]
        return {"w": weights, "adam": Moments({"a.b": nm.ones(3)}, nm.tensor(value))}

    path = tmp_path / "state"
    nm.save_tensors(make(7.0), path)
    assert list(nm.load_tensors(path)) == ["adam.first.a.b", "adam.step", "w.0", "w.2"]
    loaded = nm.load_tensors(path, like=make(0.0))
    assert type(loaded["adam"]) is Moments and loaded["w"][1] is None
    assert (loaded["adam"].step.item(), loaded["w"][2].item()) == (7, 8)
    same(loaded["w"][0].add_(1), [8, 8], "C")

    for change, part in [
        ({"v": nm.ones(1)}, "lacks 'v'"),
        ({"adam": None}, "has 'adam.first.a.b'"),
        ({"w": [nm.ones(2), None, nm.ones(1)]}, "its 'w.0'"),
    ]:
        with raises(nm.Error, part):
            nm.load_tensors(path, like=make(0.0) | change)
    with raises(nm.Error, "two tensors have the key 'a.0'"):
        nm.save_tensors({"a": [nm.ones(1)], "a.0": nm.ones(1)}, path)
    with raises(TypeError, "'a.0' is a int"):
        nm.save_tensors({"a": [1]}, path)
