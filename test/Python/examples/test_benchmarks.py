"""The CPU benchmark, as a program and without peers."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from processes import ROOT

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def run(script, *arguments):
    command = [sys.executable, ROOT / "benchmarks/cpu" / script, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_its_own_tests():
    result = run("selftest.py")
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_command():
    result = run(
        "compare.py", "small-add", "--peers=none", "--rounds=1", "--json=out.json"
    )
    assert result.returncode == 0 and "| add 4x4 " in result.stdout, result
    (row,) = json.loads(Path("out.json").read_text())["speed"]
    assert row["limit"]["kind"] == "memory" and row["ms"].keys() == {"ours"}, row
    result = run("compare.py", "matmull")
    assert result.returncode == 2 and "unknown workload 'matmull'" in result.stderr


def test_writes():
    result = run("writes.py", "--rounds=1")
    assert not result.stderr and "| nm.compile | " in result.stdout, result
