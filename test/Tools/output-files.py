# REQUIRES: compiler
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Both tools replace their outputs whole, and only when all went well."""

import os
import resource
import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from Support.tools import refuse, run

Path("p.mlir").write_text("""
func.func @main(%ok: i1) -> (i32, tensor<4096xf32>) {
  cf.assert %ok, "refused"
  %a = arith.constant 7 : i32
  %b = arith.constant dense<1.0> : tensor<4096xf32>
  return %a, %b : i32, tensor<4096xf32>
}""")
Path("half-bad.mlir").write_text("func.func private @f()\n// -----\nnonsense\n")
np.save("yes.npy", True)
np.save("no.npy", False)
old = Path("old")
old.write_text("precious")
old.chmod(0o640)
Path("link").symlink_to("old")
Path("100%").mkdir()
files = sorted(os.listdir())


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)


def check_untouched(*command, **options):
    refuse(*command, **options)
    assert old.read_text() == "precious", command
    assert sorted(os.listdir()) == files, command


RUN = ["named-run", "p.mlir", "--input", "yes.npy", "--output", "old"]
check_untouched(
    "named-run",
    "p.mlir",
    "--input",
    "no.npy",
    "--output",
    "old",
    "--output",
    "new",
    says="refused",
)
check_untouched(*RUN, says="'main' has 2 result(s), but got 1 --output")
check_untouched(
    *RUN, "--output", "absent/new", says="absent/new: error: cannot write: No such file"
)
check_untouched(*RUN, "--output", "100%", says="cannot write: Is a directory")
check_untouched(*RUN, "--output", "link", says="given to --output twice")
check_untouched(*RUN, "--output", "/dev/full", says="cannot write: No space left")
check_untouched(
    *RUN,
    "--output",
    "new",
    says="new: error: cannot write: File too large",
    preexec_fn=limit_file_size,
)
check_untouched(
    "named-opt",
    "half-bad.mlir",
    "--split-input-file",
    "-o",
    "old",
    says="half-bad.mlir",
)
check_untouched(
    "named-opt", "absent.mlir", "-o", "old", says="absent.mlir: error: cannot read"
)
check_untouched(
    "named-opt",
    "p.mlir",
    "--named-to-cpu",
    "-o",
    "old",
    says="File too large",
    preexec_fn=limit_file_size,
)

program = Path("p.mlir").read_text()
Path("soft").symlink_to("p.mlir")
os.link("p.mlir", "hard")
for source, target in [
    ("p.mlir", "100%/../p.mlir"),
    ("p.mlir", "missing/../p.mlir"),
    ("p.mlir", "missing/../soft"),
    ("p.mlir", "soft"),
    ("soft", "hard"),
    ("-", "p.mlir"),
    ("-", "/dev/stdin"),
]:
    for command in [
        ["named-run", source, "--input", "yes.npy", "--output", "new", "--output"],
        ["named-compile", source, "-o"],
        ["named-compile", source, "-o", "new", "--header"],
    ]:
        with open("p.mlir") as stdin:
            refuse(*command, target, says="would replace the program", stdin=stdin)
        assert Path("p.mlir").read_text() == program
os.remove("soft")
os.remove("hard")

# Success writes through a link, keeps permissions, and may replace the input.
run(
    "named-run",
    "p.mlir",
    "--input",
    "yes.npy",
    "--output",
    "link",
    "--output",
    "100%/new",
)
assert Path("link").is_symlink()
assert np.load("old") == 7
assert old.stat().st_mode & 0o777 == 0o640
assert np.load("100%/new").sum() == 4096
with tempfile.TemporaryFile() as capture:
    subprocess.run(
        ["named-opt", "p.mlir", "-o", "/dev/stdout"], stdout=capture, check=True
    )
    assert capture.read().startswith(b"module {")
run("named-opt", "p.mlir", "-o", "p.mlir")
assert Path("p.mlir").read_text().startswith("module {")
assert sorted(os.listdir()) == files
