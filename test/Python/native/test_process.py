"""Threads, small stacks, forks, exits and the growth of memory."""

import ctypes
import itertools
import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from named_mlir import _native
from numpy.testing import assert_array_equal

from native_checks import (
    ADD,
    build,
    call,
    give_constant,
    read,
    run_script,
    share,
)

pytestmark = [
    pytest.mark.parametrize("target", ["cpu", "cuda-emulated"]),
    pytest.mark.own_process(NAMED_CACHE_SIZE="0"),
]


MATMUL = """
!t = tensor<?x?xf32>
func.func @main(%a: !t) -> !t {
  %c = named.matmul %a, %a : !t, !t -> !t
  return %c : !t
}
"""
x = (np.arange(300 * 300, dtype="f4") % 5).reshape(300, 300)
square = np.einsum("ij,jk", x, x)


@pytest.fixture
def work(target):
    """A function that compiles and calls a program of its own for each number."""
    _native.set_num_threads(2)
    add, matmul = build(ADD), build(MATMUL, target="cpu", optimize=True)

    def work(number):
        assert call(build(give_constant(number))) == [number]
        assert_array_equal(call(matmul, x)[0], square)
        turned = share(x[:3, :3]).copy(target).view([3, 3], [1, 3], 0)
        assert_array_equal(read(add([turned, turned], True)[0]), 2 * x[:3, :3].T)

    return work


def nest_deeply():
    depth = 990
    opening, closing = "scf.if %c {" * depth, "}" * depth
    build(f"func.func @main(%c: i1) {{ {opening} {closing} return }}")


def test_threads_with_small_stacks(work):
    # These threads have the smallest stack that Python allows.
    threading.stack_size(32768)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [n // 2 for n in range(16)]))
        pool.submit(nest_deeply).result()
    threading.stack_size(0)


# The GIL is free during a call: a function that waits for Python's write returns.
WAIT = """
func.func @main(%flag: tensor<1xi64>) {
  scf.while : () -> () {
    %buffer = bufferization.to_buffer %flag read_only : tensor<1xi64> to memref<1xi64>
    %zero = arith.constant 0 : index
    %none = arith.constant 0 : i64
    %old = memref.atomic_rmw addi %none, %buffer[%zero] : (i64, memref<1xi64>) -> i64
    %again = arith.cmpi eq, %old, %none : i64
    scf.condition(%again)
  } do {
    scf.yield
  }
  return
}
"""


def test_a_call_releases_the_gil():
    wait, flag = build(WAIT, target="cpu"), np.zeros(1, "i8")
    threading.Timer(0.05, flag.fill, [1]).start()
    call(wait, flag)
    assert flag[0] == 1


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_forks(work):
    # Children are forked while another thread compiles and calls.
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        numbers = itertools.takewhile(lambda _: not stop.is_set(), itertools.count(100))
        busy = pool.submit(lambda: [work(number) for number in numbers])
        try:
            for number in range(5):
                child = multiprocessing.get_context("fork").Process(
                    target=work, args=[-number - 1], daemon=True
                )
                child.start()
                child.join(120)
                assert child.exitcode == 0, child.exitcode
        finally:
            stop.set()
        busy.result()


EXIT = """
import itertools, threading
add, x = build(ADD), np.ones((2, 2), "f4")
np.kept = np.from_dlpack(add([share(x), share(x)], False)[0])
np.also_kept = add([share(x), share(x)], True), share(x).__dlpack__()
started = threading.Barrier(4)
def repeat(step):
    for number in itertools.count():
        step(number)
        if number == 1:
            started.wait()
for step in [
    lambda n: build(give_constant(n)),
    lambda n: call(add, x, x),
    lambda n: share(np.from_dlpack(share(x.T).copy(_native.default_target()), device="cpu")),
]:
    threading.Thread(target=repeat, args=[step], daemon=True).start()
started.wait()
"""


def test_an_exit_while_threads_work():
    for _ in range(3):
        run_script(EXIT)


class Heap(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def measure_heap():
    """What glibc's malloc has handed out, from its heaps and by mmap."""
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = Heap
    counts = mallinfo2().counts
    return counts[7] + counts[4]


def repeat_calls(add, count):
    small = x[:2, :2]
    for _ in range(count):
        read(add([share(small), share(small.T)], True)[0])


def test_calls_leak_nothing(target):
    add = build(ADD)
    # One block kept for each call would be 32 bytes or more.
    count = 100_000 if target == "cpu" else 10_000
    repeat_calls(add, 100)
    before = measure_heap()
    repeat_calls(add, count)
    assert measure_heap() - before < 8 * count, measure_heap() - before
