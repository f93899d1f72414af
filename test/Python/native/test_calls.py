"""Compiling and calling through `_native`."""

import struct

import named_mlir
import numpy as np
import pytest
from named_mlir import _native
from numpy.testing import assert_array_equal

from checks import each_target
from native_checks import ADD, build, call, give_constant, read, refuse, share
from processes import ROOT
from Support.tools import run

pytestmark = each_target


x = np.arange(12, dtype="f4").reshape(3, 4)
odd = np.frombuffer(b"\0" + x.tobytes(), "f4", offset=1).reshape(3, 4)


@pytest.mark.parametrize("optimize", [False, True])
def test_arguments_of_any_layout(optimize, device):
    add = build(ADD, optimize=optimize)
    assert (add.name, add.warnings) == ("main", "")
    assert add.arguments == [
        ("f32", (None, None), ("N", "C"), False),
        ("f32", (None, None), (None, None), False),
    ]
    assert add.results == [("f32", (None, None), ("N", "C"), False)]
    for y in [
        x,
        x[::-1, ::-1],
        np.asfortranarray(x),
        np.broadcast_to(x[0], (3, 4)),
        odd,
    ]:
        assert_array_equal(call(add, x, y)[0], x + y, strict=True)
    assert call(add, x[:0], x[:0])[0].shape == (0, 4)

    # An argument may be anywhere, whatever the target.
    for home in ["cpu", "cuda-emulated", device]:
        turned = share(x).copy(home).view([4, 3], [-1, 4], 3)
        for on_device in [False, True]:
            (result,) = add([turned, share(x.T)], on_device)
            assert result.device == (device if on_device else "cpu")
            assert result.writable and result.is_contiguous
            assert_array_equal(read(result), x.T[::-1] + x.T)


def test_refused_arguments():
    add = build(ADD, optimize=True)
    refuse("takes 2 argument(s), but got 1", call, add, x)
    refuse("takes 2 argument(s), but got 9", call, add, *[1] * 9)
    refuse("argument #1 has dtype f64", call, add, x, x.astype("f8"))
    refuse("argument #0 has rank 1", call, add, x[0], x)
    refuse("argument #1 must be an array of type f32, not a float", call, add, x, 1.0)
    refuse(
        "argument #1 must be an array of type f32, not a NoneType", call, add, x, None
    )
    refuse("dimension 'N'", call, add, x, x[:2])
    huge = share(x).view([2**29, 2**29], [0, 0], 0)
    refuse("argument #0: failed allocation", call, add, huge, huge)


RANGES = {
    "i1": (0, 1),
    "i8": (-128, 127),
    "ui8": (0, 255),
    "i16": (-(2**15), 2**15 - 1),
    "i32": (-(2**31), 2**31 - 1),
    "index": (-(2**63), 2**63 - 1),
    "ui64": (0, 2**64 - 1),
    "f16": (-65504.0, 65504.0),
    "f32": (-(2.0**127), 2.0**127),
    "tensor<f64>": (-1e308, 1e308),
}


def test_numbers(device):
    """Each limit passes, and one beyond it does not."""
    types = ", ".join(RANGES)
    values = ", ".join(f"%{i}" for i in range(len(RANGES)))
    parameters = ", ".join(f"%{i}: {type}" for i, type in enumerate(RANGES))
    echo = build(
        f"func.func @f({parameters}) -> ({types}) {{ return {values} : {types} }}"
    )
    assert echo.arguments[5] == ("i64", (), (), True) and not echo.arguments[9][3]
    zeros = [0] * len(RANGES)
    for side, limits in enumerate(zip(*RANGES.values(), strict=True)):
        assert [r.item() for r in call(echo, *limits)] == list(limits)
        for index, limit in enumerate(limits):
            beyond = (
                2 * int(limit) if isinstance(limit, float) else limit + 2 * side - 1
            )
            arguments = [*zeros[:index], beyond, *zeros[index + 1 :]]
            refuse(f"argument #{index} is out of the range", call, echo, *arguments)
    given = [True, True, np.array(7, "u1"), *zeros[3:7], 0.1, float("nan"), -np.inf]
    results = call(echo, *given)
    assert [r.item() for r in results[:3]] == [True, 1, 7]
    assert (
        results[7] == np.float16(0.1) and np.isnan(results[8]) and results[9] == -np.inf
    )
    refuse("#0 must be an integer of type i1, not a float", call, echo, 1.0, *zeros[1:])
    assert [r.device for r in echo(zeros, True)] == ["cpu"] * 9 + [device]
    bfloat16 = build("func.func @f(%x: bf16) -> bf16 { return %x : bf16 }")
    assert bfloat16([3.14159], False)[0].to_bytes() == struct.pack("<H", 0x4049)


def test_sources():
    # Entries, forms of source, and mistakes in it.
    two = give_constant(1).replace("main", "a") + give_constant(2).replace("main", "b")
    assert call(build(two, entry="b")) == [2]
    assert call(build(two + give_constant(3))) == [3]
    assert build(two.replace("@a", "private @a")).name == "b"
    refuse("no entry function 'main'; the module has 'a', 'b'", build, two)
    refuse("no entry function", build, "")
    assert call(build(b"\xef\xbb\xbf" + give_constant(4).encode())) == [4]
    refuse("save it as UTF-8", build, ADD.encode("utf-16"))
    refuse("<program>:1:1: error", build, b"\xff\xff\xff")
    refuse("nesting is deeper", build, "module {" * 100_000)
    refuse("unknown target 'gpu'", build, ADD, target="gpu")
    refuse("unknown target 'cuda:-1'", build, ADD, target="cuda:-1")
    refuse("strict", build, ADD, strict=True)
    bytecode = run(
        "sh", "-c", "named-opt --emit-bytecode | od -An -v -tx1", input=ADD.encode()
    )
    bytecode = bytes.fromhex(bytecode)
    assert_array_equal(call(build(bytecode), x, x)[0], 2 * x)
    refuse("error", build, bytecode[: len(bytecode) // 2])
    damaged = ROOT / "test/Tools/Inputs/damaged.mlirbc"
    refuse("the bytecode is damaged", build, damaged.read_bytes())
    refuse("the bytecode is damaged", named_mlir.compile, damaged.read_bytes())


def test_thread_counts():
    for bad in [0, -1, 1025, 2**70]:
        refuse("from 1 to 1024", _native.set_num_threads, bad)
    _native.set_num_threads(3)
    assert _native.get_num_threads() == 3
