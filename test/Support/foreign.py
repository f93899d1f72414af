"""Checks what the passes promise for IR of other dialects.

As a script, it checks the file that it is given.
"""

import pathlib
import re
import subprocess
import sys


def opt(text, *flags):
    """Returns the output and the diagnostics of a run that succeeds."""
    command = ["named-opt", "--allow-unregistered-dialect", *flags]
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    assert result.returncode == 0, (flags, result.stderr[:2000])
    return result.stdout, result.stderr


def quietly(text, *flags):
    output, diagnostics = opt(text, *flags)
    assert not diagnostics, (flags, diagnostics[:2000])
    return output


def check_passes(text):
    """`text` must have names, and no mistake."""
    printed = quietly(text)
    assert quietly(text, "--named-verify") == printed

    inferred = quietly(text, "--named-infer")
    assert inferred != printed
    assert quietly(inferred, "--named-infer") == inferred

    bare = quietly(text, "--named-erase")
    assert "named.dims" not in bare
    assert quietly(inferred, "--named-erase") == bare
    for flag in ["--named-verify=strict", "--named-infer", "--named-erase"]:
        assert quietly(bare, flag) == bare, flag


def find_names(text):
    """The names of the first result of the op on each line, counted from 1."""
    _, remarks = opt(text, "--named-verify=remarks")
    found = re.findall(r":(\d+):\d+: remark: .* result #0 .* \[(.*)\]$", remarks, re.M)
    return {int(line): names.split(", ") for line, names in found}


if __name__ == "__main__":
    # mlir-opt looks for `expected-remark` even when it is not asked to.
    check_passes(re.sub("//.*", "", pathlib.Path(sys.argv[1]).read_text()))
