"""Long loops neither compile again nor grow, and threads do not disturb each other."""

import threading
from concurrent.futures import ThreadPoolExecutor

import named_mlir as nm
import numpy as np
import pytest

from checks import compiles, counting, raises, resident_bytes, same


@pytest.mark.own_process
def test_changing_numbers_and_sizes():
    table = nm.ones(100_000, names=("T",))
    weight = nm.zeros(4, 4, names=("N", "C"))
    double = nm.jit(lambda x: x * 2, dynamic="T")

    def step(i):
        weight.add_(nm.rand_like(weight), alpha=1 / (i + 1)).clamp_(-i, i + 0.5)
        weight[i % 4] = float(i)
        # Each step has types that no other has.
        part = table[: 1000 + i].rename(f"T{i}")[i : i + 2 + i % 100]
        double(nm.cat([part.rename("T")] * (1 + i % 3))).sum()
        (part * (i + 0.5)).sum(0).item()

    def repeat(steps):
        for i in steps:
            step(i)

    repeat(range(4000))
    before = resident_bytes()
    with compiles(0):
        repeat(range(4000, 12_000))
    assert resident_bytes() - before < 8 << 20, resident_bytes() - before


def test_threads():
    shared = nm.jit(lambda x: (x @ x.rename("K", "M")).tanh(), dynamic=["N"])
    start = threading.Barrier(4)

    def work(index):
        start.wait()
        with nm.strict(index == 0):
            for i in range(100):
                x, a = counting(3, 3, names="NK")
                x, a = x * (i / 1000) - index, a * (i / 1000) - index
                same(x.logsumexp("K"), np.log(np.exp(a).sum(1)), "N", rtol=1e-4)
                same(shared(x), np.tanh(a @ a), "NM", rtol=1e-3)
                if index:
                    x + nm.tensor(a)
                else:
                    with raises(nm.NamedError):
                        x + nm.tensor(a)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_tracing_is_per_thread():
    x = nm.ones(2)

    def trace(y):
        with ThreadPoolExecutor(1) as pool:
            return y * pool.submit(lambda: (x + x).sum().item()).result()

    same(nm.jit(trace)(x), [4, 4])
