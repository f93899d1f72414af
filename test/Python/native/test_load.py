"""Loading the libraries of named-compile."""

import os
from pathlib import Path

import numpy as np
import pytest
from named_mlir import _native
from numpy.testing import assert_array_equal

from native_checks import ADD, call, give_constant, refuse, run_script, share
from Support.tools import run

x = np.arange(6, dtype="f4").reshape(2, 3)


@pytest.fixture
def add(in_tmp_path):
    run("named-compile", "-", "-o", "f.so", input=ADD.encode())
    return _native.load("f.so")


def test_calls(add):
    assert add.name == "main" and add.results == [
        ("f32", (None, None), ("N", "C"), False)
    ]
    assert_array_equal(
        call(add, x[::-1], share(x).copy("cuda-emulated"))[0], x[::-1] + x
    )
    assert add([share(x), share(x)], True)[0].device == "cpu"
    refuse("dimension 'N'", call, add, x, x[:1])


def test_loading_again(add):
    # The same library takes nothing more. One written over it is new, and harms nothing.
    descriptors = len(os.listdir("/proc/self/fd"))
    _native.load("f.so")
    assert len(os.listdir("/proc/self/fd")) == descriptors
    run("named-compile", "-", "-o", "g.so", input=give_constant(7).encode())
    Path("f.so").write_bytes(Path("g.so").read_bytes())
    assert call(_native.load("f.so")) == [7]
    assert_array_equal(call(add, x, x)[0], 2 * x)


def test_bad_files(add, subtests):
    library = Path("f.so").read_bytes()
    for size in [20, 100, 5000, len(library) // 2, len(library) - 1]:
        Path("cut.so").write_bytes(library[:size])
        refuse("cannot load 'cut.so': it is truncated", _native.load, "cut.so")
    Path("empty.so").touch()
    os.mkfifo("pipe")
    for path, says in [
        ("empty.so", "not a shared library"),
        ("f.h", "not a shared library"),
        (_native.__file__, "named-compile did not write it"),
        ("missing\udcff.so", "No such file"),
        (".", "not a file"),
        ("pipe", "not a file"),
    ]:
        with subtests.test():
            refuse(says, _native.load, path)


def test_bad_variables():
    code = 'refuse("NAMED_NUM_THREADS must be", _native.get_num_threads)'
    run_script(code, NAMED_NUM_THREADS="many")
    says = "unknown target 'tpu' in NAMED_TARGET"
    run_script(f"refuse({says!r}, _native.default_target)", NAMED_TARGET="tpu")
