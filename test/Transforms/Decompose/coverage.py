# RUN: %python %s %root
"""Each op is either core or composite, as the reference of the pass says."""

import pathlib
import re
import subprocess
import sys

BOTH_DIALECTS = """func.func @f(%x: tensor<f32>) {
  %0 = named.exp %x : tensor<f32> -> tensor<f32>
  %1 = math.exp %x : tensor<f32>
  return
}"""

command = ["named-opt", "--test-named-lowerings", "-o", "/dev/null"]
listing = subprocess.check_output(command, input=BOTH_DIALECTS, text=True)
kinds = dict(re.findall(r"^([\w.]+): ?(.*)$", listing, re.M))
assert kinds["math.exp"] == "", "an op of another dialect is neither"

ours = {op.removeprefix("named."): kinds[op] for op in kinds if op.startswith("named.")}
assert ours["exp"] == "core"
for op, kind in ours.items():
    assert re.fullmatch("composite|core|core since .+", kind), (op, kind)
composite = {op for op, kind in ours.items() if kind == "composite"}

passes = pathlib.Path(sys.argv[1], "include/named/Dialect/Named/Transforms/Passes.td")
sentence = re.search(r"The composite ops are ([^.]*)", passes.read_text())[1]
assert set(re.findall(r"`(\w+)`", sentence)) == composite

tests = "".join(p.read_text() for p in pathlib.Path(__file__).parent.glob("*.mlir"))
assert composite <= set(re.findall(r"func\.func @(\w+)", tests))
