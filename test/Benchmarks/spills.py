# REQUIRES: ptxas
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %ptxas %root
"""ptxas assembles every benchmark's kernels, and keeps their values in registers.

With `all`, this takes the programs that the GPU pack only checks, too.
"""

import itertools
import json
import re
import subprocess
import sys
from pathlib import Path

from Support.tools import run

ptxas, root, *everything = sys.argv[1:]
FRAME = re.compile(
    r"Function properties for (\S+)\s+(\d+) bytes stack frame, "
    r"(\d+) bytes spill stores, (\d+) bytes spill loads"
)


def find_local_memory(ptx, chip):
    Path("kernels.ptx").write_text(ptx)
    command = [ptxas, "-v", f"-arch={chip}", "kernels.ptx", "-o", "k.cubin"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    frames = FRAME.findall(result.stderr)
    assert len(frames) >= ptx.count(".entry") > 0, result.stderr
    # libdevice reduces the large arguments of sin, cos and tan in an array.
    allowed = 40 if "__cudart_i2opi" in ptx else 0
    return [
        f"{kernel}: a frame of {frame} bytes, {stores} stored, {loads} loaded"
        for kernel, frame, stores, loads in frames
        if int(frame) > allowed or int(stores) or int(loads)
    ]


sources = Path(root, "benchmarks/gpu/sources.py")
listed = json.loads(run(sys.executable, sources, *["--all"] * bool(everything)))
# Each key is a program and its flags.
programs = {tuple(program): name for name, *program in listed}
assert "matmul.mlir" in programs.values()

faults = []
for (text, *flags), chip in itertools.product(programs, ["sm_80", "sm_90"]):
    name = programs[text, *flags]
    command = ["named-compile", "-", "-o=-", "--emit=ptx", f"--chip={chip}", *flags]
    ptx = run(*command, input=text.encode())
    faults += [f"{name} for {chip}: {fault}" for fault in find_local_memory(ptx, chip)]
    if name == "matmul.mlir":
        # With too few registers the same check does find spills.
        starved = re.sub(r"\.maxntid.*(\s*\.minnctapersm.*)?", ".maxnreg 24", ptx)
        assert find_local_memory(starved, chip)
assert not faults, "\n".join(faults)
