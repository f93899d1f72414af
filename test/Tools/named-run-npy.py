# REQUIRES: compiler
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""named-run reads what NumPy saves, writes what it loads, and names each fault."""

import io
import pickle
from pathlib import Path

import numpy as np
from numpy.lib import format as npy
from numpy.testing import assert_array_equal

from Support.tools import refuse, run


def save(array, version=None):
    stream = io.BytesIO()
    npy.write_array(stream, np.asanyarray(array), version)
    return stream.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + data


def with_shape(shape, data=b""):
    return with_header(
        f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}", data
    )


cube = np.random.default_rng(0).uniform(0, 100, (2, 3, 4))
DTYPES = {
    "f16": "f2",
    "f32": "f4",
    "f64": "f8",
    "i8": "i1",
    "i16": "i2",
    "i32": "i4",
    "i64": "i8",
    "ui8": "u1",
    "index": "i8",
}
# The type of an argument, the array, and its file.
cases = [
    (f"tensor<2x?x4x{type_}>", array, save(array))
    for type_, dtype in DTYPES.items()
    for byte_order, layout in [("<", "C"), (">", "F")]
    for array in [cube.astype(byte_order + dtype, order=layout)]
]
cases += [("tensor<?x?x?xf64>", cube, save(cube, (major, 0))) for major in (1, 2, 3)]
cases += [
    (type_, array, save(array))
    for type_, array in [
        ("tensor<?x?x?xi1>", cube > 50),
        ("tensor<?x?x?x?xf64>", np.asfortranarray(cube[:, None])),
        ("tensor<f32>", np.float32(1.5)),
        ("f64", np.float64(2.5)),
        ("index", np.int64(-3)),
        ("i1", np.True_),
        ("ui8", np.uint8(200)),
        ("f16", np.float16(0.1)),
        ("tensor<0xf32>", np.zeros(0, np.float32)),
        ("tensor<?x?xf32>", np.zeros((3, 0), np.float32)),
        ("tensor<2xbf16>", np.uint16([0x3F80, 0xC020]).view("V2")),
        (f"tensor<{'1x' * 64}f32>", np.ones((1,) * 64, np.float32)),
    ]
]
cases += [
    (
        "tensor<2xf32>",
        np.float32([1, 2]),
        with_shape("(2L,)", np.float32([1, 2]).tobytes()),
    ),
    ("tensor<2xi1>", np.array([False, True]), save(np.uint8([0, 255]).view(bool))),
]

types = ", ".join(type_ for type_, _, _ in cases)
parameters = ", ".join(f"%a{i}: {case[0]}" for i, case in enumerate(cases))
values = ", ".join(f"%a{i}" for i in range(len(cases)))
Path("all.mlir").write_text(
    f"func.func @main({parameters}) -> ({types}) {{ return {values} : {types} }}"
)
flags = []
for i, (_, _, contents) in enumerate(cases):
    Path(f"in{i}.npy").write_bytes(contents)
    flags += ["--input", f"in{i}.npy", "--output", f"out{i}.npy"]
assert run("named-run", "all.mlir", *flags) == ""
for i, (type_, array, _) in enumerate(cases):
    expected = np.asarray(array, array.dtype.newbyteorder("="))
    actual = np.load(f"out{i}.npy")
    assert_array_equal(actual, expected, strict=True, err_msg=type_)
    assert actual.tobytes() == expected.tobytes(), type_

Path("one.mlir").write_text(
    "func.func @main(%x: tensor<?x3xf32>) -> tensor<?x3xf32> { return %x : tensor<?x3xf32> }"
)
good = save(np.ones((2, 3), np.float32))
archive = io.BytesIO()
np.savez(archive, x=cube)
for contents, message in [
    (b"", "truncated in its header"),
    (good[:9], "truncated in its header"),
    (good[:40], "truncated in its header"),
    (good[:-1], "truncated: its shape needs 24 bytes of data, but it has 23"),
    (good + good, "holds more than one array"),
    (good[:6] + b"\4" + good[7:], "version 4 of the .npy format"),
    (b"1.0,2.0,3.0\n", "not a .npy file"),
    (archive.getvalue(), "zip archive such as .npz"),
    (pickle.dumps(cube), "this is a pickle"),
    (save(np.array([{}, []], object)), "pickled Python objects"),
    (save(np.zeros(2, [("a", "f4"), ("é", "i4")]), (3, 0)), "structured"),
    (save(np.zeros(2, "c8")), "dtype '<c8' is not supported"),
    (good.replace(b" '<f4'", b"'=>f4'"), "dtype '=>f4' is not supported"),
    (save(np.array(["text"])), "dtype '<U4' is not supported"),
    (with_shape("(4611686018427387904, 3)"), "overflows"),
    (with_shape("(99999999999999999999, 3)"), "overflows"),
    (with_shape("(1000000000000, 3)"), "truncated"),
    (with_shape("(-2, 3)"), "header is malformed"),
    (with_shape((1,) * 65), "rank is over the limit of 64"),
    (with_header("{'descr': '<f4', 'shape': (2, 3)}"), "header is malformed"),
    (
        save(np.ones((2, 3))),
        "bad.npy: error: argument #0 has dtype f64, but tensor<?x3xf32> expects f32",
    ),
    (
        save(np.ones(3, np.float32)),
        "argument #0 has rank 1, but tensor<?x3xf32> expects rank 2",
    ),
    (
        save(np.ones((3, 2), np.float32)),
        "argument #0 has size 2 in dimension 1, but tensor<?x3xf32> expects 3",
    ),
]:
    Path("bad.npy").write_bytes(contents)
    refuse("named-run", "one.mlir", "--input", "bad.npy", says=message)
refuse(
    "named-run",
    "one.mlir",
    "--input",
    "absent.npy",
    says="absent.npy: error: cannot read argument #0: No such file",
)
