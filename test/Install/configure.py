# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""What the build refuses and warns of, in a host that uses add_subdirectory."""

import shutil
import subprocess
from pathlib import Path

from Support.installed import CMAKE, ROOT, TOOLCHAIN

for name in ["cmake", "docs", "include", "lib", "tools"]:
    shutil.copytree(ROOT / name, f"named/{name}")
shutil.copy(ROOT / "CMakeLists.txt", "named")
Path("CMakeLists.txt").write_text("""
    cmake_minimum_required(VERSION 3.20)
    project(Host C CXX)
    find_package(MLIR REQUIRED CONFIG)
    include(${CMAKE_CURRENT_SOURCE_DIR}/settings.cmake)
    add_subdirectory(named)""")


def cmake(*arguments, fails=False):
    result = subprocess.run([CMAKE, *arguments], capture_output=True, text=True)
    output = " ".join((result.stdout + result.stderr).split())
    assert bool(result.returncode) == fails, output
    return output


def configure(settings="", compiler="OFF", fails=False):
    Path("settings.cmake").write_text(settings)
    flags = ["-S.", "-Bbuild", f"-DNAMED_ENABLE_COMPILER={compiler}"]
    return cmake(*TOOLCHAIN, *flags, fails=fails)


assert "tested up to MLIR 22, and this is 99" in configure("set(LLVM_VERSION_MAJOR 99)")
assert "MLIR 20 is too old" in configure("set(LLVM_VERSION_MAJOR 20)", fails=True)
assert "MLIR 21 is too old" in configure("set(LLVM_VERSION_MAJOR 21)", "ON", fails=True)
assert "so named must be too" in configure(
    "set(CMAKE_CXX_COMPILER_ID Other)", fails=True
)

assert "tested up to" not in configure()
cache = Path("build/CMakeCache.txt").read_text()
assert "Python_EXECUTABLE" not in cache and "CMAKE_CUDA" not in cache

check = ["--build", "build", "--target", "NamedCheckIncludes"]
cmake(*check)
for file, header, message in [
    ("lib/Analysis/Solver.cpp", "../Schema/Lexer.h", "private header lib/Schema/Lexer.h"),
    ("include/named/Rules/Dims.h", "../../../lib/Schema/Lexer.h", "private header"),
    ("lib/Rules/Dims.cpp", "named/Schema/Schema.h", "NamedRules does not use NamedSchema"),
]:  # fmt: skip
    path = Path("named", file)
    text = path.read_text()
    path.write_text(f'{text}#include "{header}"\n')
    assert message in cmake(*check, fails=True), message
    path.write_text(text)
