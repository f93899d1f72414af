# REQUIRES: compiler
# RUN: %python %s
"""In random programs of several dialects, each value has the names of its shape."""

from Support.foreign import check_passes, find_names, quietly
from Support.mixed_programs import MixedProgram

text, expected = "", {}
for seed in range(200):
    program = MixedProgram(seed)
    first = text.count("\n") + 2
    text += program.text().replace("@main", f"@seed{seed}")
    for index, names in program.expected.items():
        expected[first + index] = [name or "*" for name in names]

found = find_names(text)
for line, names in expected.items():
    assert found.get(line) == names, (text.splitlines()[line - 1], found.get(line))
quietly(text, "--named-verify=strict")
check_passes(text)
