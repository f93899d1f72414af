# REQUIRES: compiler
# RUN: %python %s %S/Inputs/pytorch.jsonl
"""The rules give the names, sizes and errors that PyTorch 2.9.1 gave."""

import json
import pathlib
import re
import subprocess
import sys

from Support.programs import tensor_type

MARKER = "// -----"
cases = list(map(json.loads, pathlib.Path(sys.argv[1]).read_text().splitlines()))


def write(index, op, clauses, operands, result_type):
    types = [tensor_type(sizes, "f32", names) for names, sizes in operands]
    arguments = ", ".join(f"%a{i}: {type}" for i, type in enumerate(types))
    values = ", ".join(f"%a{i}" for i in range(len(types)))
    return (
        f"func.func @case{index}({arguments}) {{\n"
        f"%0 = named.{op} {values} {clauses} : {', '.join(types)} -> {result_type}\n"
        "return }\n"
    )


def infer(functions):
    """The result type that each accepted case ends up with."""
    output = subprocess.run(
        [
            "named-opt",
            "--named-infer",
            "--split-input-file",
            "--mlir-disable-threading",
        ],
        input=f"{MARKER}\n".join(functions),
        capture_output=True,
        text=True,
    )
    assert output.returncode in (0, 1), output.stderr
    found = re.findall(r"@case(\d+)\(.*\n.* -> (.*)", output.stdout)
    return {int(index): type for index, type in found}


accepted = infer(
    write(index, *case[:3], tensor_type(case[3][1], "f32"))
    for index, case in enumerate(cases)
    if case[3]
)
# An error must be the op's own, so no rank of result may get past it.
rejected = infer(
    write(index, *case[:3], tensor_type("?" * rank, "f32"))
    for index, case in enumerate(cases)
    if not case[3]
    for rank in range(7)
)

wrong = []
for index, case in enumerate(cases):
    expected = case[3] and tensor_type(case[3][1], "f32", case[3][0])
    if (accepted | rejected).get(index) != expected:
        wrong.append(f"{case}: got {(accepted | rejected).get(index)}")
assert not wrong, "\n".join(wrong)
assert 500 < len(accepted) < len(cases) - 200
