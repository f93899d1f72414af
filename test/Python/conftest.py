"""Finds the build, and gives each test its target and its process.

A test chooses these with pytest's own means:

  parametrize("target", ...)   each becomes NAMED_TARGET; "cuda" needs a GPU
  parametrize("ranks", ...)    over 1, it runs on that many ranks of an MPI job
  mark.own_process(NAME=...)   it runs outside pytest's process, with these variables
  mark.full                    it runs only with --full

NAMED_BUILD_DIR names another build than build/.
"""

import importlib.util
import os
import re
import sys

import pytest

pytest.register_assert_rewrite("checks", "native_checks", "op_cases")

import processes  # noqa: E402
from processes import BUILD, ROOT  # noqa: E402
from Support.gpu import has_gpu  # noqa: E402

PYTORCH_TESTS = [
    ROOT / "test/Python" / x for x in ("interop/pytorch", "check/frameworks")
]


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the slow tests")
    parser.addoption("--filter", default="", help="a regular expression for test ids")


def pytest_configure(config):
    if not (BUILD / "python/named_mlir.py").exists():
        raise pytest.UsageError(f"{BUILD} has no Python module; run utils/setup")
    sys.path.insert(0, str(BUILD / "python"))
    if processes.IS_CHILD:
        return
    for name in list(os.environ):
        if re.fullmatch("NAMED_.*|OMP_NUM_THREADS", name):
            del os.environ[name]
    folders = [BUILD / "python", *config.getini("pythonpath")]
    os.environ["PYTHONPATH"] = os.pathsep.join(map(str, folders))
    os.environ["PATH"] = f"{BUILD / 'bin'}{os.pathsep}{os.environ['PATH']}"
    os.environ["NAMED_BUILD_DIR"] = str(BUILD)
    os.environ["NAMED_CACHE_DIR"] = str(BUILD / "test/cache")


@pytest.fixture
def target():
    return "cpu"


@pytest.fixture(autouse=True)
def ranks():
    return 1


@pytest.fixture(autouse=True)
def use_target(target, monkeypatch):
    """Makes `target` the default, and restores the thread count afterwards."""
    import named_mlir as nm
    from named_mlir._dispatch import dispatch, eager

    def forget():
        eager.get_default_target.cache_clear()
        dispatch._plans.clear()

    threads = nm.get_num_threads()
    monkeypatch.setenv("NAMED_TARGET", target)
    forget()
    yield
    forget()
    nm.set_num_threads(threads)


@pytest.fixture
def device(target):
    """The device of tensors on `target`."""
    return "cuda:0" if target == "cuda" else target


@pytest.fixture
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_pycollect_makemodule(module_path, parent):
    if module_path.parent in PYTORCH_TESTS and not importlib.util.find_spec("torch"):
        return processes.PyTorchFile.from_parent(parent, path=module_path)
    return None


def _find_obstacle(item):
    """Why the test cannot run, if it cannot."""
    if item.get_closest_marker("full") and not item.config.getoption("full"):
        return "needs --full"
    if processes.get_parameter(item, "target") == "cuda" and not has_gpu():
        return "needs a GPU"
    if processes.get_parameter(item, "ranks", 1) > 1 and not processes.find_mpiexec():
        return "needs MPICH"
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    items[:] = [x for x in items if re.search(config.getoption("filter"), x.nodeid)]
    groups = {}
    for item in [] if processes.IS_CHILD else items:
        if obstacle := _find_obstacle(item):
            item.add_marker(pytest.mark.skip(obstacle))
        elif child := processes.find_child(item):
            groups.setdefault(child, processes.Group(child)).adopt(item)
            if config.pluginmanager.hasplugin("xdist"):
                item.add_marker(pytest.mark.xdist_group(str(list(groups).index(child))))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    result = yield
    if processes.IS_CHILD and not item.session.testsfailed:
        processes.record_pass()
    return result
