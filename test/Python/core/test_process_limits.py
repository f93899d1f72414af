"""The default thread count and the memory limit, from variables and from cgroups."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from processes import BUILD, ROOT

PROCESSORS = len(os.sched_getaffinity(0))
MIB = 1 << 20
REPORT = """
import named_mlir as nm
def fits(count):
    try:
        return nm.tensor([True]).expand(count << 20).clone() is not None
    except nm.Error:
        return False
print(nm.get_num_threads(), sum(map(fits, [1, 3, 5])))
"""
V2 = "0::/jobs/a:b\n", "1 0 0:1 / {}/v2 rw shared:4 - cgroup2 cgroup2 rw\n"
#: A container's part of a hierarchy, at a mount point with a space.
V1 = (
    "3:cpuset:/\n2:cpu,cpuacct:/box/job\n1:memory:/box/job\n0::/\n",
    "1 0 0:1 / {0}/set rw - cgroup cgroup rw,cpuset\n"
    "2 0 0:2 /box {0}/c\\040pu rw - cgroup cgroup rw,cpu,cpuacct\n"
    "3 0 0:3 /box {0}/memory rw - cgroup cgroup rw,memory\n",
)


@pytest.fixture(autouse=True)
def build_redirect(in_tmp_path):
    """A library that makes a process read its cgroups from the current folder."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    compiler = re.search("^CMAKE_C_COMPILER:.*?=(.*)", cache, re.M)[1]
    source = ROOT / "test/Python/Inputs/redirect.c"
    subprocess.check_call([compiler, "-shared", "-fPIC", source, "-o", "redirect.so"])


def run(hierarchy, files, **variables):
    """The number of threads, and how many of 1, 3 and 5 MiB can be allocated."""
    folder = Path(tempfile.mkdtemp(dir=".")).absolute()
    root = str(folder).replace(" ", "\\040")
    proc = {"cgroup": hierarchy[0], "mountinfo": hierarchy[1].format(root)}
    for name, text in (files | proc).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")
    variables["LD_PRELOAD"] = "../redirect.so"
    inherited = {k: v for k, v in os.environ.items() if "NUM_THREADS" not in k}
    output = subprocess.check_output(
        [sys.executable, "-c", REPORT], cwd=folder, env=inherited | variables
    )
    return tuple(map(int, output.split()))


def test_version_2():
    own, parent = "v2/jobs/a:b/", "v2/jobs/"
    free = {own + "cpu.max": "max 100000", own + "memory.max": "max"}
    free |= {"v2/other/cpu.max": "1000 100000", "v2/other/memory.max": MIB}
    assert run(V2, free) == (PROCESSORS, 3)
    limited = {own + "cpu.max": "150000 100000", own + "memory.max": 4 * MIB}
    assert run(V2, limited) == (min(2, PROCESSORS), 2)
    above = {parent + "cpu.max": "50000 100000", "v2/memory.max": 2 * MIB}
    assert run(V2, limited | above) == (1, 1)
    assert run(V2, limited, MPI_LOCALNRANKS="2")[0] == 1
    assert run(V2, above, NAMED_NUM_THREADS="3")[0] == 3


def test_version_1():
    files = {"c pu/job/cpu.cfs_quota_us": -1, "c pu/job/cpu.cfs_period_us": 1000}
    files |= {"memory/job/memory.limit_in_bytes": 4 * MIB}
    assert run(V1, files) == (PROCESSORS, 2)
    files |= {"c pu/cpu.cfs_quota_us": 1000, "c pu/cpu.cfs_period_us": 1000}
    assert run(V1, files)[0] == 1


@pytest.mark.parametrize(
    "value, count",
    [
        ("1", 1),
        (" 5,2", 5),
        ("many", PROCESSORS),
        ("0", PROCESSORS),
    ],
)
def test_variables(value, count):
    assert run(V2, {}, OMP_NUM_THREADS=value)[0] == count


def test_our_variable_comes_first():
    assert run(V2, {}, OMP_NUM_THREADS="1", NAMED_NUM_THREADS="3")[0] == 3
