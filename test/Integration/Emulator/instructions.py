# TARGETS: cuda-emulated cuda
# RUN: %python %s
"""Instructions give what the PTX manual says. On a GPU this checks our reading of it."""

import numpy as np

from Support.llvm_kernels import BARRIER, run
from Support.targets import TARGET, each_order

rng = np.random.default_rng(0)
LANES = np.arange(32)


def load_words(prefix, pointer, count, kind="i32"):
    """%prefix0, ... are this thread's row of `pointer`."""
    return "".join(
        f"""%{prefix}p{i} = getelementptr [{count} x i32], ptr {pointer}, i32 %thread, i32 {i}
        %{prefix}{i} = load {kind}, ptr %{prefix}p{i}, align 4
        """
        for i in range(count)
    )


def check_shuffles():
    values = rng.integers(0, 1000, 64, np.int32)
    for mode, b, width in [
        *(("bfly", b, 32) for b in (1, 16, 21)),
        *((mode, 3, width) for mode in ("up", "down", "idx") for width in (32, 8)),
        ("idx", 13, 8),
    ]:
        # As CUDA's __shfl_*_sync(value, b, width).
        c = (32 - width) << 8 | (0 if mode == "up" else 31)
        within = LANES % width
        source = {
            "bfly": LANES ^ b,
            "up": np.where(within >= b, LANES - b, LANES),
            "down": np.where(within + b < width, LANES + b, LANES),
            "idx": LANES - within + b % width,
        }[mode]
        body = f"""{load_words("x", "%a", 1)}
          %y = call i32 @llvm.nvvm.shfl.sync.{mode}.i32(i32 -1, i32 %x0, i32 {b}, i32 {c})
          store i32 %y, ptr %xp0"""
        (got,) = run(body, values, threads=64)
        assert (got == values.reshape(2, 32)[:, source].ravel()).all(), (mode, b, width)


def check_barrier():
    """Each block reverses its part through shared memory. Its last warp leaves early."""
    values = np.arange(3 * 96, dtype=np.int32).reshape(3, 96)
    body = f"""%idle = icmp uge i32 %thread, 96
      br i1 %idle, label %leave, label %work
    leave:
      call void @llvm.nvvm.exit()
      unreachable
    work:
      %p = getelementptr [96 x i32], ptr %a, i32 %block, i32 %thread
      %x = load i32, ptr %p
      %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %thread
      store i32 %x, ptr addrspace(3) %mine
      {BARRIER}
      %mirror = sub i32 95, %thread
      %other = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @shared to ptr), i32 %mirror
      %y = load i32, ptr %other
      store i32 %y, ptr %p"""
    (got,) = run(body, values, blocks=3, threads=128, shared=384)
    assert (got == values[:, ::-1]).all()


# Thread i copies the ith 16 bytes of %a to shared memory.
STAGE = f"""%from = getelementptr <4 x i32>, ptr %a, i32 %thread
  %global = addrspacecast ptr %from to ptr addrspace(1)
  %to = getelementptr <4 x i32>, ptr addrspace(3) @shared, i32 %thread
  call void @llvm.nvvm.cp.async.cg.shared.global.16(ptr addrspace(3) %to, ptr addrspace(1) %global)
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.wait.group(i32 0)
  {BARRIER}
"""
FOUR = "{i32, i32, i32, i32}"


def check_ldmatrix():
    matrices = rng.permutation(256).astype(np.uint16).reshape(4, 8, 8)
    for trans in ("", ".trans"):
        body = f"""{STAGE}
          %r = call {FOUR} @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4{trans}.b16.p3(ptr addrspace(3) %to)
          store {FOUR} %r, ptr %from"""
        got = run(body, matrices, shared=512)[0].reshape(32, 4, 2)
        # Each register, read lane by lane, is a matrix in row-major order.
        want = matrices.transpose(0, 2, 1) if trans else matrices
        assert (got.transpose(1, 0, 2).reshape(4, 8, 8) == want).all(), trans


def spread(matrix, lane_strides, value_strides):
    """The fragments of each lane, by strides into the column-major matrix.

    That is how CUTLASS describes them, apart from the manual's formulas.
    """
    index = LANES % 4 * lane_strides[0] + LANES // 4 * lane_strides[1]
    offsets = np.zeros(1, int)
    for stride in value_strides:
        offsets = np.concatenate([offsets, offsets + stride])
    return matrix.ravel("F")[index[:, None] + offsets]


def check_mma():
    halves = ((32, 1), (16, 8, 128)), ((16, 1), (8, 64))
    words = ((16, 1), (8, 64)), ((8, 1), (32,))
    for name, depth, kind, (in_a, in_b), encode in [
        (
            "m16n8k16.row.col.f32.f32",
            16,
            "<2 x half>",
            halves,
            lambda x: x.astype("f2"),
        ),
        (
            "m16n8k16.row.col.bf16",
            16,
            "i32",
            halves,
            lambda x: (x.view("u4") >> 16).astype("u2"),
        ),
        ("m16n8k8.row.col.tf32", 8, "i32", words, lambda x: x),
    ]:
        # Exact in every type, whatever the order of the sums.
        a, b, c = (
            (rng.integers(-100, 100, shape) / 8).astype(np.float32)
            for shape in [(16, depth), (depth, 8), (16, 8)]
        )
        operands = [
            f"{type_} %{prefix}{i}"
            for prefix, count, type_ in [
                ("x", 4, kind),
                ("y", 2, kind),
                ("z", 4, "float"),
            ]
            for i in range(count)
        ]
        floats = FOUR.replace("i32", "float")
        body = f"""{load_words("x", "%a", 4, kind)}{load_words("y", "%b", 2, kind)}
          {load_words("z", "%c", 4, "float")}
          %r = call {floats} @llvm.nvvm.mma.{name}({", ".join(operands)})
          store {floats} %r, ptr %zp0"""
        in_c = (32, 1), (16, 8)
        fragments = encode(spread(a, *in_a)), encode(spread(b.T, *in_b))
        got = run(body, *fragments, spread(c, *in_c))[2]
        assert (got == spread(a @ b + c, *in_c)).all(), name


def check_zero_fill():
    """Thread i copies i bytes of its 16. Thread 0 gives an address out of bounds."""
    values = rng.integers(1, 255, (17, 16), np.uint8)
    body = """%mine = getelementptr <4 x i32>, ptr %a, i32 %thread
      %first = icmp eq i32 %thread, 0
      %far = getelementptr i8, ptr %a, i64 -4096
      %from = select i1 %first, ptr %far, ptr %mine
      %global = addrspacecast ptr %from to ptr addrspace(1)
      %to = getelementptr <4 x i32>, ptr addrspace(3) @shared, i32 %thread
      call void @llvm.nvvm.cp.async.ca.shared.global.16.s(ptr addrspace(3) %to, ptr addrspace(1) %global, i32 %thread)
      call void @llvm.nvvm.cp.async.wait.all()
      %x = load <4 x i32>, ptr addrspace(3) %to
      store <4 x i32> %x, ptr %mine"""
    (got,) = run(body, values, threads=17, shared=17 * 16)
    assert (got == np.tril(values, -1)).all()


def check_tf32():
    step = 2.0**-10
    x = np.float32([1 + step / 2, -1 - step / 2, 1 + step / 4, 1 + 1.5 * step, np.inf])
    body = f"""{load_words("x", "%a", 1, "float")}
      %y = call i32 @llvm.nvvm.f2tf32.rna(float %x0)
      %kept = and i32 %y, -8192
      store i32 %kept, ptr %xp0"""
    (got,) = run(body, x, threads=len(x))
    assert got.tolist() == [1 + step, -1 - step, 1, 1 + 2 * step, np.inf]


def check_atomics_and_scalars():
    body = """%wide = zext i1 %c to i64
      %sum = add i64 %b, %wide
      atomicrmw add ptr %a, i64 %sum monotonic"""
    values = np.zeros(1, np.int64), np.int64(1 << 40), np.True_
    (got,) = run(body, *values, blocks=5, threads=7)
    assert got == 35 * ((1 << 40) + 1)


def check_order(order):
    """Threads draw tickets, with and without fibers."""
    for wait in ("", BARRIER):
        body = f"""{wait}
          %ticket = atomicrmw add ptr %a, i32 1 monotonic
          %p = getelementptr [70 x i32], ptr %b, i32 %block, i32 %thread
          store i32 %ticket, ptr %p"""
        arrays = np.zeros(1, np.int32), np.zeros(210, np.int32)
        tickets = run(body, *arrays, blocks=3, threads=70)[1]
        assert (tickets == np.arange(210)[:: 1 if order == "forward" else -1]).all()


for order in each_order():
    check_shuffles()
    check_barrier()
    check_ldmatrix()
    check_mma()
    check_zero_fill()
    check_tf32()
    check_atomics_and_scalars()
    if TARGET == "cuda-emulated":
        check_order(order)
