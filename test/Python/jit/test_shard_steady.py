"""Whole MPI jobs: their memory over many steps, their failure, and their seed."""

import os
import subprocess
import sys

import named_mlir as nm
import pytest

from checks import resident_bytes, same
from processes import launch


@nm.jit(shard="N")
def step(w, x):
    gradient = nm.grad(lambda w: (x * w).square().mean())(w)
    return w - gradient, x.flip("N")


def descend(fails=False):
    w, x = nm.ones(300, names=["C"]), nm.ones(5, 300, names=["N", "C"])
    for index in range(11_000):
        if index == 1000:
            if fails and nm.get_rank() == 1:
                raise ValueError("its own mistake")
            same(w, [(1 - 2 / 300) ** index] * 300, rtol=1e-3)
            before = resident_bytes(), len(os.listdir("/proc/self/fd"))
        w, x = step(w, x)
    assert resident_bytes() - before[0] < 1 << 20
    assert len(os.listdir("/proc/self/fd")) == before[1]


@pytest.mark.parametrize("ranks", [2])
def test_sharded_steps_leak_nothing():
    descend()


def run_job(code):
    return subprocess.run(
        [*launch(2), sys.executable, "-c", code], capture_output=True, text=True
    )


def test_a_rank_that_fails_ends_the_job():
    job = run_job(f"import runpy; runpy.run_path({__file__!r})['descend'](fails=True)")
    assert job.returncode != 0
    for part in ["ValueError: its own mistake", "rank 1 has exited"]:
        assert part in job.stdout + job.stderr


def test_each_job_has_another_default_seed():
    code = (
        "import named_mlir as nm; x = nm.randn(3); nm.get_rank() or print(x.tolist())"
    )
    first, second = run_job(code), run_job(code)
    assert first.returncode == second.returncode == 0
    assert first.stdout != second.stdout
