# REQUIRES: compiler
# RUN: rm -rf %t && mkdir %t && %python %s %S/Inputs %t %plugin
"""Schemas in stored programs and in files, through each pass."""

import json
import pathlib
import re
import sys

from Support.tools import refuse, run

inputs, scratch, plugin = map(pathlib.Path, sys.argv[1:])
OPT = ["named-opt", "-allow-unregistered-dialect"]


def opt(*flags, text):
    return run(*OPT, *flags, input=text.encode())


# Frozen samples: never regenerate these; add files for a new version.
text = (inputs / "version-1.mlir").read_text()
assert run(*OPT, inputs / "version-1.mlirbc") == opt(text=text)
inferred = run(*OPT, inputs / "version-1.mlirbc", "--named-infer")
assert "-> tensor<?xf32, #named.dims<batch>>" in inferred, inferred
assert opt("--named-infer", text=inferred) == inferred

erased = opt("--named-erase", text=text)
assert not re.search(r"named\.(dims|schema)", erased), erased
assert re.search(r"named.sum .* over \[1\]", erased), erased
assert opt("--named-erase", text=inferred) == erased
lowered = opt("--convert-named-to-linalg", text=text)
assert "named." not in lowered and '"my.rope"' in lowered, lowered

# In strict mode an op with a schema has a rule, which wants its operands named.
refuse(*OPT, "--named-verify=strict", input=text.encode(), says="argument 'angle'")
named = text.replace(
    "%angle: !angle", "%angle: !angle {named.dims = #named.dims<seq, d>}"
)
opt("--named-verify=strict", text=named)
uniform = '%empty = tensor.empty() : !angle\n%0 = "my.rope"(%x, %empty)'
opt("--named-verify=strict", text=text.replace('%0 = "my.rope"(%x, %angle)', uniform))

# The same schemas, from files.
listed = re.search(r"attributes \{named.schemas = (\[.*?\])\}", text, re.S)
rope, scale = json.loads(listed[1])
bare = text.replace(listed[0], "")
first, second = scratch / "first.schemas", scratch / "second.schemas"
second.write_text(scale)
both = f"schemas={first},{second}"
refuse(*OPT, "--named-verify", input=bare.encode(), says="no dimension 'seq'")
commented = (
    "# Rotation\n\n" + rope.replace(", Tensor", ",\n  Tensor") + "  # by angle\n"
)
for saved in [rope, commented, "\ufeff" + commented.replace("\n", "\r\n")]:
    first.write_bytes(saved.encode())
    assert opt(f"--named-erase={both}", text=bare) == erased
assert opt(f"--convert-named-to-linalg={both}", text=bare) == lowered
assert "#named.dims<batch>" in opt(f"--named-infer={both}", text=bare)
stock = [f"--load-{kind}-plugin={plugin}" for kind in ("dialect", "pass")]
pipeline = f"--pass-pipeline=builtin.module(named-erase{{{both}}})"
assert run("mlir-opt", OPT[1], *stock, pipeline, input=bare.encode()) == erased

for saved, says in [
    (b"a() -> ()\r\nb(int64_t n) -> ()", f"{first}:2:3: error: "),
    (
        b"a() -> ()\n\nb(int n,\n  int n) -> ()",
        f"{first}:4:7: error: the argument name 'n'",
    ),
    (
        b"# One\n" + scale.encode(),
        f"{second}:1:1: error: the op 'my::scale.out' is declared",
    ),
    (b"# One\n" + scale.encode(), f"{first}:2:1: note: first as my::scale.out("),
    (rope.encode("utf-16"), "UTF-16"),
]:
    first.write_bytes(saved)
    refuse(*OPT, f"--named-verify={both}", input=bare.encode(), says=says)
refuse(
    *OPT, f"--named-verify=schemas={second}", input=text.encode(), says="declared twice"
)
for path in [scratch / "missing", scratch]:
    says = f"cannot read the schemas in '{path}'"
    refuse(*OPT, f"--named-verify=schemas={path}", input=bare.encode(), says=says)
