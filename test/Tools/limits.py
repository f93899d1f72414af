# REQUIRES: compiler
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""What all tools share: their version, and input that is endless or malformed."""

import re
from pathlib import Path

from Support import capi
from Support.tools import refuse, run

for tool in ["named-opt", "named-run", "named-compile", "named-lsp-server"]:
    assert re.fullmatch(rf"{tool} \d+\.\d+\.\d+ \(MLIR .*\)\n", run(tool, "--version"))

Path("p.mlir").write_text("func.func @main(%x: i1) { return }")
for command in [
    ["named-opt", "-"],
    ["named-run", "/dev/zero"],
    ["named-run", "p.mlir", "--input", "-"],
    ["named-compile", "-", "-o", "p.so"],
    ["named-opt", "p.mlir", "--named-verify=schemas=/dev/zero"],
    ["named-lsp-server", "--schemas", "/dev/zero"],
    ["named-lsp-server"],
]:
    with open("/dev/zero") as endless:
        refuse(*command, says="256 MiB", stdin=endless)

MAPS = "indexing_maps = [affine_map<(i) -> (i)>]"
GENERIC = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = linalg.generic TRAIT outs(%x : tensor<2xf32>) {
  ^bb0(%a: f32):
    linalg.yield %a : f32
  } -> tensor<2xf32>
  return %y : tensor<2xf32>
}"""
CONTRACT = """func.func @main(%x: vector<2xf32>, %a: f32) {
  %y = vector.contract {iterator_types = ["reduction", unit]} %x, %x, %a
      : vector<2xf32>, vector<2xf32> into f32
  return
}"""
MATMUL = """!t = tensor<2x2xf32>
func.func @main(%x: !t) {
  %y = linalg.matmul indexing_maps = [] ins(%x, %x : !t, !t) outs(%x : !t) -> !t
  return
}"""
MEMOIZED = MATMUL.replace(
    "matmul indexing_maps = []", "matvec {linalg.memoized_indexing_maps = [[], [], []]}"
)


def write_generic(entry, aliases=""):
    return aliases + GENERIC.replace("TRAIT", f"{{{MAPS}, iterator_types = [{entry}]}}")


def through_aliases(entry):
    return f"""#entry = {entry}
    #all = [#entry] // "
    #trait = {{"iterator_types" = #all, {MAPS}}}
    """ + GENERIC.replace("TRAIT", "#trait")


for text, says in [
    (write_generic("1"), ":2:84: error: expected a string"),
    (write_generic("#linalg.iterator_type<parallel>"), "error: expected a string"),
    (through_aliases("1.0"), ":2:13: error: expected a string"),
    (CONTRACT, ":2:56: error: expected a string"),
    (MATMUL, "error: MLIR crashes on this program"),
    # MLIR reads stray memory here, and may or may not crash.
    (MEMOIZED, "error: "),
    (
        GENERIC.replace("TRAIT", "{indexing_maps = [], iterator_types = []}"),
        "number of indexing",
    ),
]:
    for command in [["named-opt"], ["named-run"], ["named-compile", "-o", "p.so"]]:
        refuse(*command, "-", says=says, input=text.encode())
    try:
        capi.Function(text)
    except capi.Error as error:
        assert says in str(error), error
    else:
        raise AssertionError(text)

generic_form = run(
    "named-opt", "--mlir-print-op-generic", input=through_aliases('"parallel"').encode()
)
assert '"parallel"' in run("named-opt", input=generic_form.encode())
