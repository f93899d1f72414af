"""Runs tests in a child pytest: under mpiexec, with variables, or in another Python."""

import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("NAMED_BUILD_DIR", ROOT / "build")).resolve()

#: In a child, the folder where each rank counts the tests that it has passed.
REPORTS = "NAMED_TEST_REPORTS"
IS_CHILD = REPORTS in os.environ


@functools.cache
def find_mpiexec():
    return shutil.which("mpiexec.mpich") or shutil.which("mpiexec.hydra")


def launch(ranks):
    """The start of a command for local ranks, which talk through shared memory."""
    if ranks == 1:
        return []
    if not find_mpiexec():
        pytest.skip("needs MPICH")
    return [
        *("timeout", "-k", "5", "900", "env", "UCX_TLS=self,sm", find_mpiexec()),
        *("-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"),
        *("-n", str(ranks)),
    ]


def find_python(environment):
    """The interpreter of an environment that `utils/setup --full` installs."""
    folder = ROOT / ".venv" / environment
    if not (folder / "installed").exists():
        pytest.skip(f"needs .venv/{environment}")
    return folder / "bin/python"


def run_pytest(arguments, python=sys.executable, ranks=1, variables=()):
    """The process, and how many tests all ranks passed before any failed."""
    with tempfile.TemporaryDirectory() as reports, tempfile.TemporaryDirectory() as tmp:
        environment = {k: v for k, v in os.environ.items() if "PYTEST_" not in k}
        environment |= {REPORTS: reports, "PYTEST_DEBUG_TEMPROOT": tmp}
        environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **dict(variables)}
        pytest_command = [python, "-m", "pytest", "-qs", "-p", "no:cacheprovider"]
        process = subprocess.run(
            [*launch(ranks), *pytest_command, *arguments],
            cwd=ROOT,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        counts = [file.stat().st_size for file in Path(reports).iterdir()]
    return process, min(counts) if len(counts) == ranks else 0


def record_pass():
    with Path(os.environ[REPORTS], str(os.getpid())).open("a") as file:
        file.write(".")


def _fail(process):
    pytest.fail(f"exit status {process.returncode}:\n{process.stdout}", pytrace=False)


def get_parameter(item, name, default=None):
    callspec = getattr(item, "callspec", None)
    return callspec.params.get(name, default) if callspec else default


class Child(NamedTuple):
    """What the tests that share a child have in common."""

    path: Path
    target: str | None
    ranks: int
    variables: tuple


def find_child(item):
    """None if the test runs in pytest's own process."""
    ranks = get_parameter(item, "ranks", 1)
    mark = item.get_closest_marker("own_process")
    if ranks == 1 and not mark:
        return None
    variables = tuple(mark.kwargs.items()) if mark else ()
    return Child(item.path, get_parameter(item, "target"), ranks, variables)


class Group:
    """The tests of one child. After a failure or a crash, a new one runs the rest."""

    def __init__(self, child):
        self._child, self._items = child, []
        #: For each test that has run: None, or the process that it failed in.
        self._failures = {}

    def adopt(self, item):
        """Makes `item` report what the child finds. Only the child has its fixtures."""
        self._items.append(item)
        item.setup, item.runtest = lambda: None, lambda: self._check(item)

    def _check(self, item):
        if item not in self._failures:
            self._run(self._items[self._items.index(item) :])
        if process := self._failures[item]:
            _fail(process)

    def _run(self, items):
        tests = [f"{item.path}::{item.name}" for item in items]
        process, passed = run_pytest(
            ["-x", *tests], ranks=self._child.ranks, variables=self._child.variables
        )
        self._failures |= dict.fromkeys(items[:passed])
        if process.returncode or passed < len(items):
            # The last test answers for a crash during the exit.
            self._failures[items[min(passed, len(items) - 1)]] = process


class PyTorchFile(pytest.File):
    """A file that imports PyTorch, seen from a Python without it.

    Its `ENVIRONMENTS = [...]` lists the folders of .venv that run it, as one test each.
    """

    def collect(self):
        listed = re.search(r"^ENVIRONMENTS = (.*)", self.path.read_text(), re.M)
        for environment in re.findall('"(.*?)"', listed[1]):
            item = _PyTorchRun.from_parent(self, name=environment)
            item.add_marker("full")
            yield item


class _PyTorchRun(pytest.Item):
    def runtest(self):
        process, passed = run_pytest([self.path], find_python(self.name))
        if process.returncode or not passed:
            _fail(process)

    def reportinfo(self):
        return self.path, 0, self.name
