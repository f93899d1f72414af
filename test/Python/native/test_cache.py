"""The caches of compiled code, in memory and on disk."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import named_mlir
import pytest
from named_mlir import _native

from native_checks import build, call, give_constant, refuse, run_script

pytestmark = pytest.mark.usefixtures("in_tmp_path")


WARNS = """
!a = tensor<?x2xf32, #named.dims<N, C>>
!b = tensor<2x2xf32, #named.dims<D, K>>
func.func @main(%a: !a, %b: !b) -> tensor<?x2xf32> {
  %c = named.matmul %a, %b : !a, !b -> tensor<?x2xf32>
  return %c : tensor<?x2xf32>
}
"""
SCRIPT = f"""
f = build({WARNS!r})
x = np.arange(4, dtype="f4").reshape(2, 2)
assert (call(f, x, x)[0] == x @ x).all()
assert f.results == [("f32", (None, 2), ("N", "K"), False)]
assert "warning" in f.warnings and "'C'" in f.warnings
refuse("<program>:4:1: 'main' takes 2", call, f)
print(*[key for key, count in _native.cache_info().items() if count and key != "entries"])
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NAMED_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def entry(cache):
    """The one file in the cache after the first run of the script."""
    assert run_script(SCRIPT) == "compiled"
    (entry,) = cache.iterdir()
    return entry


def test_later_processes_read_the_disk(cache, entry):
    assert cache.stat().st_mode & 0o777 == 0o700
    assert run_script(SCRIPT) == "disk_hits"
    for outcome in ["compiled", "disk_hits"]:
        assert run_script(SCRIPT, NAMED_TARGET="cuda-emulated") == outcome


def test_damaged_entries(cache, entry):
    # A damaged entry, or a sound one under the wrong name, is rebuilt.
    run_script(SCRIPT, NAMED_TARGET="cuda-emulated")
    (other,) = set(cache.iterdir()) - {entry}
    good = entry.read_bytes()
    flipped = bytes([*good[:500], good[500] ^ 1, *good[501:]])
    for bad in [b"", good[:-1], flipped, other.read_bytes()]:
        entry.write_bytes(bad)
        assert run_script(SCRIPT) == "compiled"
        assert entry.read_bytes() == good
    if os.geteuid() == 0:
        os.chown(entry, 12345, -1)
        assert run_script(SCRIPT) == "compiled"


def test_another_build(entry):
    # Another build of the same version shares nothing.
    copy = Path("other/named_mlir")
    copy.mkdir(parents=True)
    module = Path(_native.__file__).read_bytes()
    note = module.index(b"\3\0\0\0GNU\0") + 8
    module = module[:note] + bytes([module[note] ^ 1]) + module[note + 1 :]
    (copy / Path(_native.__file__).name).write_bytes(module)
    shutil.copytree(Path(named_mlir.__file__).parent, copy, dirs_exist_ok=True)
    path = f"{copy.parent}:{os.environ['PYTHONPATH']}"
    assert run_script(SCRIPT, PYTHONPATH=path) == "compiled"


def test_folders(entry):
    # Concurrent writers; no folder to write in; the default folder; no cache at all.
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: run_script(SCRIPT, NAMED_CACHE_DIR="50% a"), range(3)))
    assert [file.read_bytes() for file in Path("50% a").iterdir()] == [
        entry.read_bytes()
    ]
    assert run_script(SCRIPT, NAMED_CACHE_DIR=entry / "below") == "compiled"
    run_script(SCRIPT, NAMED_CACHE_DIR="", XDG_CACHE_HOME=Path("home").absolute())
    assert Path("home/named-mlir", entry.name).exists()
    assert run_script(SCRIPT, NAMED_CACHE_SIZE=0) == "compiled"


def trace(*arguments, **options):
    """Where the code came from."""
    before = _native.cache_info()
    build(*arguments, **options)
    after = _native.cache_info()
    (source,) = (key for key in after if key != "entries" and after[key] > before[key])
    return source


TEXT = give_constant(1) + give_constant(2).replace("main", "other")


@pytest.mark.own_process
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"entry": "other"},
        {"optimize": True},
        {"strict": True},
        {"target": "cuda-emulated"},
    ],
)
def test_each_option_is_part_of_the_key(options):
    assert [trace(TEXT, **options) for _ in range(2)] == ["compiled", "memory_hits"]


@pytest.mark.own_process
def test_limits(cache, monkeypatch):
    # Both are bounded. A function outlives its entry, and other files are left alone.
    monkeypatch.setenv("NAMED_CACHE_SIZE", "a lot")
    refuse("NAMED_CACHE_SIZE must be a number", build, give_constant(0))
    monkeypatch.setenv("NAMED_CACHE_SIZE", "40000")
    trace(TEXT)
    cache.mkdir(0o700, exist_ok=True)
    (cache / "notes.txt").write_bytes(bytes(100_000))
    first = build(give_constant(0))
    for number in range(1, 520):
        assert call(build(give_constant(number))) == [number]
        assert trace(TEXT) == "memory_hits"
    assert _native.cache_info()["entries"] == 512
    assert call(first) == [0] and trace(give_constant(0)) == "compiled"
    assert 0 < sum(file.stat().st_size for file in cache.glob("llvmcache-*")) <= 40000
    assert (cache / "notes.txt").exists()
