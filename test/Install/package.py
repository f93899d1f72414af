# REQUIRES: compiler
# RUN: %python %s
"""The installed tree is whole, and works where it is moved to."""

import ctypes
import re
from pathlib import Path

from Support.installed import BUILD, ROOT, build, configure, install
from Support.tools import run


def write_project(name, lines):
    Path(name).mkdir()
    Path(name, "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.20)\nproject(P C CXX)\n{lines}\n"
    )


with install() as prefix:
    for path in prefix.rglob("*.cmake"):
        for place in [ROOT, BUILD, prefix.with_name("first")]:
            assert f"{place}/" not in path.read_text(), (path, place)

    includes = [path for path in (prefix / "include").rglob("*") if path.is_file()]
    assert {path.suffix for path in includes} == {".def", ".h", ".inc", ".td"}
    for path in includes:
        for name in re.findall(r'^#?include "(.*)"', path.read_text(), re.M):
            is_upstream = name.startswith(("mlir/", "mlir-c/", "llvm/"))
            assert is_upstream or (prefix / "include" / name).exists(), (path, name)

    tools = prefix / "bin"
    assert "llvm.func" in run(tools / "named-opt", "--named-to-cpu", "classify.mlir")
    assert "result #0" in run(tools / "named-run", "classify.mlir", "--size=batch=2")
    run(tools / "named-compile", "classify.mlir", "-o", "classify.so")
    ctypes.CDLL("./classify.so")
    assert "--schemas" in run(tools / "named-lsp-server", "--help")

    # The static C API needs each of the other libraries.
    write_project(
        "static",
        """find_package(Named REQUIRED)
        find_package(Named ${Named_VERSION} EXACT REQUIRED)
        add_executable(check ../c-api/check-names.c)
        target_link_libraries(check PRIVATE Named::CAPI)
        add_custom_target(stock ALL VERBATIM
          COMMAND Named::named-opt --version
          COMMAND test -f $<TARGET_FILE:Named::Plugin>)""",
    )
    build("static", prefix)
    assert run("static/build/check", "attention.mlir", "named-to-cpu") == ""

    # Each documented library brings those before it.
    calls = {
        "Analysis": "mlir::DialectRegistry r; registerSignatureModels(r)",
        "Transforms": "registerTransformsPasses()",
        "ToLinalg": "registerTransformsPasses(); createConvertNamedToLinalgPass()",
        "Compiler": "mlir::DialectRegistry r; registerDialects(r); registerPassesAndPipelines()",
    }
    write_project(
        "layers",
        "find_package(Named REQUIRED)\n"
        + "".join(
            f"add_executable({name} {name}.cpp)\n"
            f"target_link_libraries({name} Named::{name})\n"
            for name in calls
        ),
    )
    for name, call in calls.items():
        Path("layers", f"{name}.cpp").write_text(f"""
            #include "named/Analysis/NameAnalysis.h"
            #include "named/Compiler/Registration.h"
            #include "named/Conversion/NamedToLinalg/Passes.h"
            using namespace mlir::named;
            int main() {{ {call}; }}""")
    build("layers", prefix)
    for name in calls:
        run(f"layers/build/{name}")

    for name, lines, message in [
        ("newer", "find_package(Named 99 REQUIRED)", 'requested version "99"'),
        ("older", "find_package(Named 0.0 REQUIRED)", 'requested version "0.0"'),
        (
            "other-mlir",
            "set(MLIR_FOUND ON)\nset(LLVM_VERSION_MAJOR 21)\nfind_package(Named REQUIRED)",
            "was built with MLIR 22",
        ),
    ]:
        write_project(name, lines)
        errors = " ".join(configure(name, prefix, status=1).split())
        assert message in errors, errors
