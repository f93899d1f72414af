"""An installed copy of the build, outside the checkout, and projects that use it."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

from Support.tools import run

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["NAMED_BUILD_DIR"])
CMAKE, *TOOLCHAIN = os.environ["NAMED_TEST_CMAKE"].split("\n")


@contextlib.contextmanager
def install():
    """Gives a prefix that has been moved, and works beside it in a copy of examples/."""
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        run(CMAKE, "--install", BUILD, "--prefix", Path(name, "first"))
        shutil.copytree(ROOT / "examples", name, dirs_exist_ok=True)
        yield Path("first").rename("moved here").resolve()


def configure(project, prefix, status=0):
    command = [CMAKE, *TOOLCHAIN, "-S", project, "-B", f"{project}/build"]
    return run(*command, f"-DCMAKE_PREFIX_PATH={prefix}", status=status)


def build(project, prefix):
    """Returns the commands that it ran, none of which may look into the checkout."""
    configure(project, prefix)
    log = run(CMAKE, "--build", f"{project}/build", "--verbose")
    ours = log.replace(f"{ROOT}/.venv/", "")  # MLIR may be there.
    assert f"{ROOT}/" not in ours and f"{BUILD}/" not in ours, log
    return log
