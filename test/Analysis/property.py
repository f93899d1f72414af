# RUN: %python %s
"""Correct random programs draw no finding, and one swap of two named dims draws one.

NumPy says which programs are correct. An argument gives the number of seeds.
"""

import bisect
import itertools
import re
import subprocess
import sys

from Support.factored_programs import FactoredProgram

SEEDS = range(int(sys.argv[1]) if sys.argv[1:] else 300)


def find_all(programs, flag):
    """The errors and warnings of each program."""
    texts = [program.text + "// -----\n" for program in programs]
    ends = list(itertools.accumulate(text.count("\n") for text in texts))
    command = ["named-opt", "--allow-unregistered-dialect", "--split-input-file", flag]
    result = subprocess.run(
        command, input="".join(texts), capture_output=True, text=True
    )
    assert result.returncode in (0, 1), result.stderr[-2000:]
    found = [[] for _ in programs]
    for line in re.findall(r".*\b(?:error|warning): .*", result.stderr):
        # MLIR 21 counts from the start of the split.
        start, offset = re.search(r"<stdin>:(\d+)(?: offset :(\d+))?", line).groups(1)
        number = int(start) + int(offset) - 1
        found[bisect.bisect_left(ends, number)].append(line)
    return found


def check(count, flag="--named-verify", **options):
    programs = [FactoredProgram(seed, **options) for seed in SEEDS]
    failures = []
    for seed, program, found in zip(
        SEEDS, programs, find_all(programs, flag), strict=True
    ):
        assert program.is_correct != options.get("swap", False), (seed, options)
        if len(found) != count or not all(re.search(r"\b[AB]\b", x) for x in found):
            failures.append(
                f"seed {seed} with {options} draws {found}:\n{program.text}"
            )
    assert not failures, f"{len(failures)} fail, such as {min(failures, key=len)}"


check(0)
check(1, swap=True)
check(0, "--named-verify=strict", swap=True, named=False)
