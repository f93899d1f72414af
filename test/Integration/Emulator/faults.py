# TARGETS: cuda-emulated
# RUN: %python %s
"""Each kind of faulty kernel is reported, and the nearest sound kernel is not."""

import dataclasses
import os
import re

import numpy as np

from Support import capi
from Support.llvm_kernels import BARRIER, run
from Support.targets import each_order

SHARED = "ptr addrspace(3) @shared"
SHUFFLE = "call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 0, i32 1, i32 31)"
WARP_BARRIER = "call void @llvm.nvvm.bar.warp.sync(i32 -1)"
COMMIT = "call void @llvm.nvvm.cp.async.commit.group()"
WORDS = np.arange(25, dtype=np.int32)


def refuse(pattern, body, *values, **options):
    try:
        run(body, *values, **options)
    except capi.Error as error:
        assert re.search(pattern, str(error)), (pattern, error)
    else:
        raise AssertionError(f"not reported: {pattern}\n{body}")


def wait(groups):
    return f"call void @llvm.nvvm.cp.async.wait.group(i32 {groups})"


def branch(condition, then, otherwise=""):
    return f"""%taken = icmp {condition}
      br i1 %taken, label %then, label %else
    then:
      {then}
      br label %after
    else:
      {otherwise}
      br label %after
    after:"""


def check_bounds():
    def at(offset, access, base="ptr %a"):
        return f"%p = getelementptr i8, {base}, i64 {offset}\n{access}"

    only = "%i = mul i32 %block, %thread\n" + branch(
        "eq i32 %i, 62", at(100, "store i8 0, ptr %p")
    )
    refuse(
        r"kernel 'k' .*block 2, thread 31: writes 1 byte\(s\) at 0x\w+, "
        "offset 100 of a buffer of 100 bytes: out of bounds",
        only,
        WORDS,
        blocks=3,
    )
    run(at(99, "store i8 0, ptr %p"), WORDS)
    refuse("reads .* offset -1 of", at(-1, "load i8, ptr %p"), WORDS)
    refuse("reads 16 .* offset 96 of", at(96, "load <4 x i32>, ptr %p"), WORDS)
    refuse("updates", at(100, "atomicrmw add ptr %p, i32 1 monotonic"), WORDS)
    fill = "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 100, i1 false)"
    refuse("writes 100", at(1, fill), WORDS)
    refuse("not aligned to 16", at(8, "load <4 x i32>, ptr %p, align 16"), WORDS)
    run(at(8, "load <4 x i32>, ptr %p, align 8"), WORDS)

    load = "load i32, ptr addrspace(3) %p"
    run(at(96, load, SHARED), shared=100)
    refuse("offset 96 of 99 bytes of shared", at(96, load, SHARED), shared=99)
    refuse("offset -4 of 99 bytes of shared", at(-4, load, SHARED), shared=99)
    refuse("not aligned to 4", at(2, load, SHARED), shared=99)
    cast = "%p = addrspacecast ptr %a to ptr addrspace(3)\n"
    refuse("wrong address space", cast + load, WORDS)
    matrix = (
        "call i32 @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x1.b16.p3(ptr addrspace(3) %p)"
    )
    refuse("not aligned to 16", at(8, matrix, SHARED), shared=64)
    refuse("shared memory: out of bounds", at(64, matrix, SHARED), shared=64)

    local = """%v = alloca [8 x i32]
      %p = getelementptr i32, ptr %v, i32 %thread
      store i32 0, ptr %p"""
    run(local, threads=8)
    refuse("thread 8: .* offset 32 of a variable of 32", local, threads=9)

    host = "%p = inttoptr i64 %a to ptr\nload i8, ptr %p"
    refuse("not device memory", host, np.int64(WORDS.ctypes.data))
    refuse("0x0, which is not device memory", host, np.int64(0))
    stale = dataclasses.replace(capi.Target().upload(np.zeros(9999)), owner=None)
    refuse("released", "load i8, ptr %a", stale)


def check_poison():
    body = (
        f"%x = load float, {SHARED}\nstore float %x, ptr %a\nstore float 1.0, {SHARED}"
    )
    # Whichever block is the last, it does not see what the other left.
    (got,) = run(body, np.zeros(1, np.float32), blocks=2, threads=1, shared=4)
    assert np.isnan(got)


def check_races():
    def swap(distance, first, second):
        return f"""%mine = getelementptr i32, {SHARED}, i32 %thread
          %partner = xor i32 %thread, {distance}
          %other = getelementptr i32, {SHARED}, i32 %partner
          store i32 %thread, ptr addrspace(3) %mine
          {first}
          %x = load i32, ptr addrspace(3) %other
          {second}
          store i32 %x, ptr addrspace(3) %mine"""

    shape = {"blocks": 2, "threads": 64, "shared": 256}
    run(swap(32, BARRIER, BARRIER), **shape)
    run(swap(1, WARP_BARRIER, WARP_BARRIER), **shape)
    run(swap(0, "", ""), **shape)
    refuse("a race", swap(32, "", BARRIER), **shape)
    refuse("a race", swap(32, BARRIER, ""), **shape)
    refuse("a race", swap(32, WARP_BARRIER, BARRIER), **shape)
    refuse("a race", swap(1, SHUFFLE, BARRIER), **shape)
    refuse(r"writes .* thread \d+ wrote there", f"store i32 %thread, {SHARED}", **shape)
    # Bytes of one word have their own histories, which start as that of the word.
    byte = (
        f"%p = getelementptr i8, {SHARED}, i32 %thread\nstore i8 0, ptr addrspace(3) %p"
    )
    run(byte, **shape)
    wide = branch("eq i32 %thread, 0", f"load <4 x i32>, {SHARED}")
    past = byte.replace("i32 %thread", "i32 %offset")
    run(f"{wide}\n%offset = add i32 %thread, 15\n{past}", **shape)
    refuse("a race", f"{wide}\n%offset = add i32 %thread, 14\n{past}", **shape)
    # Many read, and then one of them writes, whether it comes first or last.
    for writer in (0, 63):
        write = branch(f"eq i32 %thread, {writer}", f"store i32 0, {SHARED}")
        refuse("a race", f"load i32, {SHARED}\n{write}", **shape)
        run(f"load i32, {SHARED}\n{BARRIER}\n{write}", **shape)


def check_copies():
    def copy(name, offset, size=4):
        return f"""%{name} = getelementptr i8, {SHARED}, i32 {offset}
          %{name}.from = getelementptr i8, ptr %a, i32 {offset}
          %{name}.global = addrspacecast ptr %{name}.from to ptr addrspace(1)
          call void @llvm.nvvm.cp.async.ca.shared.global.{size}(
            ptr addrspace(3) %{name}, ptr addrspace(1) %{name}.global)
          """

    def read(name):
        return f"\n%x = load i32, ptr addrspace(3) %{name}\nstore i32 %x, ptr %a"

    one = {"threads": 1, "shared": 128}
    both = f"{copy('old', 8)}{COMMIT}\n{copy('new', 12)}{COMMIT}\n"
    assert run(both + wait(1) + read("old"), WORDS, **one)[0][0] == 2
    assert run(both + wait(0) + read("new"), WORDS, **one)[0][0] == 3
    for body in (
        both + wait(1) + read("new"),
        both + BARRIER + read("old"),
        copy("uncommitted", 8) + wait(0) + read("uncommitted"),
    ):
        refuse("has not yet waited for its cp.async", body, WORDS, **one)
    refuse("reads 16 .* offset 96 .* out of bounds", copy("p", 96, 16), WORDS, **one)
    refuse("not aligned to 8", copy("p", 4, 8), WORDS, **one)
    # Others see a copy only after its thread's wait, and then a barrier.
    for writer in (0, 1):
        start = branch(f"eq i32 %thread, {writer}", copy("p", 0) + COMMIT)
        two = {"threads": 2, "shared": 4}
        run(f"{start}\n{wait(0)}\n{BARRIER}\nload i32, {SHARED}", WORDS, **two)
        late = f"{start}\n{BARRIER}\n{wait(0)}\nload i32, {SHARED}"
        refuse("a race|not yet waited", late, WORDS, **two)


def check_divergence():
    half, warp = "ult i32 %thread, 16", "ult i32 %thread, 32"
    refuse("divergence: waits at a barrier, .* has ended", branch(half, BARRIER))
    refuse("waits at shfl.sync, .* has ended", branch(half, SHUFFLE))
    refuse("waits elsewhere", branch(half, SHUFFLE, BARRIER))
    refuse("waits elsewhere", branch(warp, BARRIER, BARRIER), threads=64)
    refuse("its warp has no thread 48", SHUFFLE, threads=48)
    refuse("only the full member mask", SHUFFLE.replace("-1", "3"))
    run(branch(warp, SHUFFLE) + BARRIER, threads=48)


def check_undefined():
    refuse("thread 0: integer division by zero", "udiv i32 1, %thread")
    refuse("overflows", "sdiv i32 %a, %b", np.int32(-(2**31)), np.int32(-1))
    refuse("trapped", "call void @llvm.trap()")
    refuse("unreachable", "unreachable\nrest:")
    endless = "define void @f() {\ncall void @f()\nret void\n}"
    refuse("nested too deeply", "call void @f()", beside=endless)
    refuse("more than 512 KiB", "alloca [600000 x i8]")


def check_limits():
    run("", threads=1024)
    refuse("from 1 to 1024 threads", "", threads=1025)
    bounded = '"nvvm.maxntid"="128,1,1"'
    run("", threads=128, attributes=bounded)
    refuse("from 1 to 128 threads", "", threads=129, attributes=bounded)
    refuse(r"from 1 to 2\^31 - 1 blocks", "", blocks=0)
    for blocks in (2**31, 2**32 + 1):
        refuse("past CUDA's limits", "", blocks=blocks)
    for chip, limit in [("sm_80", 163), ("sm_90", 227)]:
        run("", shared=limit << 10, chip=chip)
        refuse(f"{chip} has {limit} KiB", "", shared=(limit << 10) + 1, chip=chip)


def check_unknown():
    clock = "llvm.nvvm.read.ptx.sreg.clock"
    refuse(f"kernel 'k'.*does not know the intrinsic '{clock}'", f"call i32 @{clock}()")
    inline = 'call i32 asm "brev.b32 $0, $1;", "=r,r"(i32 1)'
    refuse("does not know the inline PTX 'brev.b32", inline)
    missing = "declare float @__nv_expf(float)"
    refuse("function '__nv_expf'", "call float @__nv_expf(float 1.0)", beside=missing)
    static = "@tile = addrspace(3) global i32 undef"
    refuse("variable 'tile'", "load i32, ptr addrspace(3) @tile", beside=static)


for _ in each_order():
    check_bounds()
    check_poison()
    check_races()
    check_copies()
    check_divergence()
check_undefined()
check_limits()
check_unknown()
os.environ["NAMED_EMULATOR_ORDER"] = "backward"
refuse("NAMED_EMULATOR_ORDER must be 'forward' or 'reverse', not 'backward'", "")
