# RUN: rm -rf %t && mkdir %t && cd %t && env NAMED_GUARD_PAGES=after %python %s
"""The C interface of a library for the CPU, with NumPy on the other side."""

import _ctypes
import ctypes
import itertools
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from Support import c_interface
from Support.libraries import build, call, export, refuse_call
from Support.programs import ELEMENTS

add = build("""
!x = tensor<?x3x?xf32, #named.dims<N, C, *>>
func.func @main(%x: !x, %y: tensor<?x?x?xf32>, %k: index) -> (!x, index, tensor<f32>) {
  %z = named.add %x, %y : !x, tensor<?x?x?xf32> -> !x
  %n = named.size %x N : !x -> index
  %m = arith.muli %n, %k : index
  %s = named.sum %z : !x -> tensor<f32>
  return %z, %m, %s : !x, index, tensor<f32>
}
""")
x = np.arange(24, dtype="f4").reshape(2, 3, 4)


def describe(values, count):
    return [
        (v.element_type, v.shape[: v.ndim], v.names[: v.ndim], v.is_scalar)
        for v in values[:count]
    ]


info = add.description
assert (info.size, info.name, info.target) == (ctypes.sizeof(info), b"main", b"cpu")
named = (b"f32", [-1, 3, -1], [b"N", b"C", b""], 0)
index = (b"index", [], [], 1)
unnamed = (b"f32", [-1] * 3, [b""] * 3, 0)
assert describe(info.arguments, info.num_arguments) == [named, unnamed, index]
assert describe(info.results, info.num_results) == [named, index, (b"f32", [], [], 0)]
assert bytes(info.arguments[0].dtype) == bytes(export(x).dtype)


def check(a, b, tensor=None, **options):
    z, count, total = call(add, tensor or a, b, 5, **options)
    assert_array_equal(z, a + b, strict=True)
    assert z.flags.c_contiguous and z.flags.writeable
    assert count == 5 * len(a)
    assert_allclose(total, (a + b).sum(dtype="f8"), rtol=1e-5)


# Every order of dims, with steps, reversals and broadcasts.
for order in itertools.permutations(range(3)):
    sizes = np.array([10, 6, 8])[list(order)]
    block = np.arange(480, dtype="f4").reshape(sizes).transpose(np.argsort(order))
    ways = [[np.s_[: n // 2], np.s_[::2], np.s_[::-2]] for n in block.shape]
    for view in (block[slices] for slices in itertools.product(*ways)):
        check(view, np.broadcast_to(view[:1, :, :1], view.shape))
        check(view[:1], np.broadcast_to(view[0, 0], (1, 3, 4)))
for empty in [x[:0], x[:, :, :0], x[::-1, :, 4:]]:
    check(empty, empty)
    check(empty, empty, c_interface.make_tensor(0, "f32", empty.shape))

check(x, x, c_interface.make_tensor(x.ctypes.data, "f32", x.shape, strides=None))
for offset in [1, 2, 4]:
    padded = np.frombuffer(bytes(offset) + x.tobytes(), "u1")
    tensor = c_interface.make_tensor(padded.ctypes.data, "f32", x.shape)
    tensor.byte_offset = offset
    check(x, x, tensor)

# Every element type, with results that are the arguments or the same value.
types = {**ELEMENTS, "uint16": "ui16", "uint64": "ui64"}
listed = ", ".join(f"tensor<?x{element}>" for element in [*types.values(), "i64"])
values = [f"%a{index}" for index in range(len(types))]
taken = ", ".join(
    f"{v}: tensor<?x{t}>" for v, t in zip(values, types.values(), strict=True)
)
same = build(
    f"func.func @main({taken}) -> ({listed}) {{"
    f"return {', '.join(values)}, %a8 : {listed} }}"
)
arrays = [np.arange(7).astype(dtype)[::-2] for dtype in types]
results = call(same, *arrays)
for result, array in zip(results, [*arrays, arrays[8]], strict=True):
    assert_array_equal(result, array, strict=True)
assert not np.shares_memory(results[8], results[-1])


def altered(**fields):
    tensor = export(x)
    for name, value in fields.items():
        setattr(tensor, name, value)
    return tensor


def with_sizes(*sizes):
    return c_interface.make_tensor(x.ctypes.data, "f32", sizes, [0, 0, 0])


TYPE = "tensor<?x3x?xf32, #named.dims<N, C, *>>"
for argument, message in [
    (x.astype("f8"), f"dtype f64, but {TYPE} expects f32"),
    (x > 0, "dtype i1, but"),
    (x.astype("c8"), "dtype (DLPack code 5, 64 bits), but"),
    (altered(dtype=c_interface.DataType(2, 32, 4)), "dtype f32 in 4 lanes, but"),
    (x[0], f"rank 2, but {TYPE} expects rank 3"),
    (altered(ndim=-1), "rank -1, but"),
    (x[:, :2], f"size 2 in dimension 'C', but {TYPE} expects 3"),
    (with_sizes(-2, 3, 4), "size -2 in dimension 'N', but"),
    (with_sizes(2**40, 3, 2**40), "sizes whose product overflows"),
    (
        c_interface.make_tensor(x.ctypes.data, "f32", x.shape, [2**62, 4, 1]),
        "strides that reach beyond any address",
    ),
    (altered(shape=None), "a null shape"),
    (altered(data=None), "elements, but its data is null"),
    (altered(device_type=8), "the DLPack device type 8, which is neither"),
]:
    refuse_call(add, argument, x, 5, says=f"<stdin>:3:1: argument #0 has {message}")
refuse_call(add, x, altered(device_type=2), 5, says="#1 is on CUDA device 0, but the")
refuse_call(add, x, x, says="'main' takes 3 argument(s), but got 2")
refuse_call(add, x, x, 5, threads=-1, says="'threads' must be from 0 to 1024, not -1")
refuse_call(add, x, x[:1], 5, says="dimension 'N'", status=c_interface.FAILED)
huge = with_sizes(2**25, 3, 2**25)
refuse_call(add, huge, huge, 5, says="#0: failed allocation", status=c_interface.FAILED)
os.environ["NAMED_NUM_THREADS"] = "many"
refuse_call(add, x, x, 5, says="NAMED_NUM_THREADS must be from 1 to 1024, not 'many'")
del os.environ["NAMED_NUM_THREADS"]

# Any byte but 0 is true.
count = build("""
func.func @main(%m: tensor<?xi1>, %b: i1) -> (tensor<?xi32>, i32) {
  %all = arith.extui %m : tensor<?xi1> to tensor<?xi32>
  %one = arith.extui %b : i1 to i32
  return %all, %one : tensor<?xi32>, i32
}
""")
mask = np.uint8([0, 1, 2, 255] * 50).view(bool)
whole, single = call(count, mask, mask[2, ...])
assert (whole.tolist(), single) == ([0, 1, 1, 1] * 50, 1)


def call_raw(count=3, options=None, room=100):
    """Returns the status and the message's buffer, which is one byte too long."""
    tensors = [export(x), export(x), export(5)]
    results = (ctypes.c_void_p * count)(*[1] * count)
    message = ctypes.create_string_buffer(b"#" * (room + 1), room + 1)
    arguments = (c_interface.Tensor * 3)(*tensors)
    status = info.call(arguments, 3, results, count, options, message, room)
    assert all(results) if status == 0 else not any(results)
    assert message.raw[room:] == b"#"
    return status, message.value


assert call_raw() == (0, b"")
assert call_raw(2)[1].endswith(b"'main' has 3 result(s), but got room for 2")
assert call_raw(4, room=5) == (1, b"<std")
assert call_raw(4, room=0) == (1, b"#")
assert info.call(None, 3, None, 3, None, None, 9) == c_interface.BAD_ARGUMENT
# The options of a later release do, as long as they ask for nothing new.
words = ctypes.c_uint64 * 4
assert call_raw(options=words(32, 1, 0, 0))[0] == 0
assert b"newer than this library" in call_raw(options=words(32, 1, 0, 1))[1]
assert b"must be sizeof(NamedOptions), not 0" in call_raw(options=words())[1]

large = np.random.default_rng(0).random((200, 3, 999), "f4")


def call_repeatedly(seed):
    for _ in range(5):
        check(large[seed:], large[seed:, ::-1], threads=seed)
        refuse_call(add, x[:, : seed % 3], x, 5, says=f"size {seed % 3} in")
        assert info.trim() == 0


with ThreadPoolExecutor(4) as pool:
    list(pool.map(call_repeatedly, range(4)))

# Results and idle threads outlive the last handle.
kept = call(add, large, large, 5, threads=3)[0]
_ctypes.dlclose(add.library._handle)
assert_array_equal(kept, large + large)
del kept
