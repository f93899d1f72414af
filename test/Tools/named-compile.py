# REQUIRES: compiler
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %cc
"""named-compile's flags, files and headers."""

import os
import re
import subprocess
import sys
from pathlib import Path

from Support import c_interface
from Support.tools import refuse, run

cc = sys.argv[1]
TYPE = "tensor<?x2xi64, #named.dims<class, int>>"


def write(path, name="main", op="neg"):
    Path(path).write_text(
        f'func.func @"{name}"(%x: {TYPE}) -> {TYPE} {{\n'
        f"  %y = named.{op} %x : {TYPE} -> {TYPE}\n  return %y : {TYPE}\n}}\n"
    )


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


# Two programs with awkward names go into one executable, in C and in C++.
ODD = '*/ "\\??/ é %s\\'
write("a.mlir", "".join(f"\\{byte:02X}" for byte in ODD.encode()))
write("b.mlir", ".text", "square")
run("named-compile", "a.mlir", "-o", "2 a.o", "--emit=object", "--entry", ODD)
run(
    "named-compile",
    "b.mlir",
    "-o=b.o",
    "--emit=object",
    "--entry=.text",
    "--prefix=int",
)
Path("both.c").write_text("""
#include "2 a.h"
#include "b.h"
#include "b.h"
#include <stdio.h>

static void show(NamedCall *call, const NamedFunction *function) {
  int64_t data[] = {3, 4}, shape[] = {1, 2};
  NamedTensor x = {data, {NAMED_DEVICE_CPU, 0}, 2, {NAMED_INT, 64, 1}, shape, 0, 0};
  NamedManagedTensor *y;
  if (call(&x, 1, &y, 1, 0, 0, 0) == NAMED_OK)
    printf("%s %s %d\\n", function->name, function->results[0].names[0],
           (int)((int64_t *)y->dl_tensor.data)[1]);
}

int main(void) {
  show(program_2_a_call, program_2_a_function());
  show(int_call, int_function());
}
""")
for language, standard in [("c", "c99"), ("c++", "c++11")]:
    strict = [f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run(cc, *strict, "-x", language, "both.c", "-x", "none", "2 a.o", "b.o", "-lm")
    assert run("./a.out") == f"{ODD} class -4\n.text class 16\n"

# The header takes no name that any dlpack.h might.
code = re.sub(r"//.*", "", Path("b.h").read_text())
assert not re.search(r"\b(k?DL|dlpack)", code), code

# No shell sees a path, and nothing is left behind.
write("p.mlir")
folder = Path("$(touch x) 'a,b' 100%")
folder.mkdir()
temporary = {**os.environ, "TMPDIR": str(folder)}
run("named-compile", "p.mlir", "-o", folder / "libmy-net.so.1.2", env=temporary)
assert sorted(os.listdir(folder)) == ["libmy-net.h", "libmy-net.so.1.2"]
assert c_interface.Function(folder / "libmy-net.so.1.2").library.my_net_call
assert not Path("x").exists()

# The same input gives the same bytes.
run("named-compile", "p.mlir", "-o", "p.so")
piped = subprocess.check_output(["named-compile", "p.mlir", "-o", "-", "--prefix=p"])
assert piped == Path("p.so").read_bytes()

Path("mine.h").write_text("int mine;\n")
Path("syntax.mlir").write_text("func.func @main(\n")
Path("loose.mlir").write_text(
    f"func.func @main(%x: {TYPE}, %y: tensor<?x2xi64>) -> {TYPE} {{\n"
    f"  %z = named.add %x, %y : {TYPE}, tensor<?x2xi64> -> {TYPE}\n"
    f"  return %z : {TYPE}\n}}\n"
)
Path("tools").mkdir()
Path("tools/cc").write_text("#!/bin/sh\necho 'ld: out of order' >&2\nexit 1\n")
Path("tools/cc").chmod(0o755)
before = snapshot()
for arguments, message in [
    ("syntax.mlir -o p.so", "syntax.mlir:1:"),
    ("missing.mlir -o p.so", "missing.mlir: error: "),
    ("loose.mlir -o p.so --strict", "loose.mlir:2:8: error: "),
    ("p.mlir -o p.so --entry f", "no entry function 'f'; the module has 'main'"),
    ("p.mlir -o p.so --cpu z80", "unknown processor 'z80'; choose from native, "),
    ("p.mlir -o p.so --emit exe", "--emit must be shared, object, llvm or ptx"),
    ("p.mlir -o p.so --target cuda-emulated", "--target must be cpu or cuda"),
    ("p.mlir -o p.so --chip sm_90", "--chip needs --target cuda"),
    ("p.mlir -o p.so --tf32", "--tf32 needs --target cuda"),
    ("p.mlir -o p.so --target cpu --emit ptx", "--emit ptx needs --target cuda"),
    ("p.mlir -o p.so --emit ptx --header p.h", "PTX has no C interface"),
    ("p.mlir -o p.so --prefix a;b", "the prefix 'a;b' must be a C identifier"),
    ("p.mlir -o p.so --prefix named_rt_library", "and not with 'named_rt'"),
    ("p.mlir -o p.so --header no/p.h", "no/p.h: error: cannot write"),
    ("p.mlir -o p.so --header ./p.so", "the header and the output are the same"),
    ("p.mlir -o p.h", "the header and the output are the same"),
    ("p.mlir -o ./p.mlir", "the output would replace the program"),
    ("p.mlir -o mine.so", "mine.h: error: the header would replace a file"),
    ("p.mlir -o /dev/full --header p.h --prefix q", "/dev/full: error: cannot write"),
]:
    refuse("named-compile", *arguments.split(), says=message)
for variable, value, message in [
    ("PATH", f"tools:{os.environ['PATH']}", "ld: out of order"),
    ("TMPDIR", "nowhere", "cannot make a temporary folder"),
]:
    environment = {**os.environ, variable: value}
    refuse("named-compile", "p.mlir", "-o", "p.so", says=message, env=environment)
assert snapshot() == before
