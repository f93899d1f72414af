# RUN: %python %s %S %toolkit
"""Each pass of code generation has a test, and a printed pipeline runs again."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from Support.tools import run

tests = Path(sys.argv[1])
reference = next((tests.parents[1] / "docs").rglob("codegen-passes.md")).read_text()
passes = set(re.findall(r"^### `-([\w-]+)`", reference, re.M))
PROGRAM = tests / "Inputs/stages.mlir"


def attempt(*flags, input=None):
    command = ["named-opt", *map(str, flags)]
    return subprocess.run(command, input=input, capture_output=True, text=True)


def check_each_pass_is_tested_alone():
    registered = re.findall(r"^  --(\S+)", run("named-opt", "--list-passes"), re.M)
    assert len(passes) > 40 and passes <= set(registered)
    tested = set()
    for path in tests.rglob("*.mlir"):
        for command in re.findall(r"^// R.*named-opt([^|\n]*)", path.read_text(), re.M):
            flags = re.findall(r"--((?:convert-)?named-[\w-]+)", command)
            if len(flags) == 1:
                tested.update(flags)
    assert passes <= tested, passes - tested


def check_pipeline_runs_again(flag):
    first = attempt(PROGRAM, flag, "--dump-pass-pipeline")
    assert first.returncode == 0, first.stderr
    pipeline = re.search(r"^builtin.module\(.*?^\)", first.stderr, re.M | re.S)[0]
    assert "named-check-lowered" in pipeline and "named-bufferize" in pipeline, pipeline
    second = attempt(PROGRAM, f"--pass-pipeline={pipeline}")
    assert second.returncode == 0, second.stderr
    assert second.stdout == first.stdout, flag
    assert second.stderr.count("remark:") == first.stderr.count("remark:"), flag
    return first.stdout


def check_reproducer():
    program = "func.func @f(%x: memref<4xf32, strided<[2]>>) { return }"
    error = "error: a public function cannot take or return"
    with tempfile.NamedTemporaryFile(suffix=".mlir") as file:
        flag = f"--mlir-pass-pipeline-crash-reproducer={file.name}"
        assert error in attempt("--named-to-cpu", flag, input=program).stderr
        assert error in attempt(file.name, "--run-reproducer").stderr


check_each_pass_is_tested_alone()
# Each set of options gives different code, so none is lost in the printing.
outputs = [
    check_pipeline_runs_again(flag)
    for flag in [
        "--named-to-cpu=optimize=false",
        "--named-to-cpu=strict remarks vector-bits=256 vector-registers=16",
        "--named-to-cpu=vector-bits=512 l1-bytes=4096 l2-bytes=8192",
        "--named-to-nvptx",
        "--named-to-nvptx=optimize=false",
        "--named-to-nvptx=strict remarks tf32",
        f"--named-to-nvptx=chip=sm_90 multiprocessors=2 toolkit={sys.argv[2]}",
    ]
]
assert len(set(outputs)) == len(outputs)
check_reproducer()
