# REQUIRES: compiler, full
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The example compiler builds with the checker as a subproject."""

import re
import shutil
from pathlib import Path

from Support.installed import CMAKE, ROOT, TOOLCHAIN
from Support.tools import run

shutil.copytree(ROOT / "examples/compiler", "toy")
lists = Path("toy/CMakeLists.txt")
subproject = f"""find_package(MLIR REQUIRED CONFIG)
    set(MLIR_LINK_MLIR_DYLIB ON)
    set(NAMED_ENABLE_COMPILER OFF)
    add_subdirectory("{ROOT}" named EXCLUDE_FROM_ALL)"""
lists.write_text(re.sub(r"find_package\(Named.*", subproject, lists.read_text()))

launcher = ["-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"] * bool(shutil.which("ccache"))
run(CMAKE, *TOOLCHAIN, *launcher, "-Stoy", "-Bbuild")
run(CMAKE, "--build", "build")
inferred = run("build/toy-opt", "--named-infer=strict", "toy/model.mlir")
assert re.search(r"math.exp .*dims<batch, query, key>", inferred), inferred
