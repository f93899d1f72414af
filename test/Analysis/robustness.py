# REQUIRES: compiler
# RUN: %python %s
"""No damaged program crashes a pass, and none without names gets a diagnostic.

Arguments give the first seed, the number of programs, and other files to damage.
"""

import bisect
import itertools
import pathlib
import random
import re
import subprocess
import sys

from Support.damaged_programs import ANY_NAMES, Damage, Program
from Support.factored_programs import FactoredProgram

# What the tests of the dialects and the random programs lack.
STRUCTURES = """
!t = tensor<4x4xf32>
#nc = #named.dims<N, C>
"util.global"() {sym_name = "w", type = !t, named.dims = #nc} : () -> ()
"util.func"() ({
^bb0(%x: !t):
  %w = "util.global.load"() {global = @w} : () -> !t
  %0 = "stablehlo.add"(%x, %w) {named.dims = #nc} : (!t, !t) -> !t
  %1 = "util.call"(%0) {callee = @generic} : (!t) -> !t
  "util.global.store"(%1) {global = @w} : (!t) -> ()
  "util.return"(%1) : (!t) -> ()
}) {sym_name = "generic", function_type = (!t) -> !t,
    arg_attrs = [{named.dims = #nc}]} : () -> ()

func.func @recursive(%x: !t {named.dims = #nc}, %c: i1) -> !t {
  cf.br ^loop(%x : !t)
^loop(%a: !t):
  %0 = "stablehlo.reshape"(%a) : (!t) -> tensor<2x8xf32>
  %1 = "stablehlo.reshape"(%0) : (tensor<2x8xf32>) -> !t
  %2 = func.call @recursive(%1, %c) : (!t, i1) -> !t
  %3 = arith.select %c, %2, %a : !t
  cf.cond_br %c, ^loop(%3 : !t), ^end(%a : !t)
^end(%b: !t):
  return %b : !t
}

"my.graph"() ({
  %0 = "stablehlo.add"(%2, %0) {named.dims = #nc} : (!t, !t) -> !t
  %1 = "stablehlo.exponential"(%0) : (!t) -> !t
  %2 = "stablehlo.transpose"(%1) {permutation = array<i64: 0, 1>} : (!t) -> !t
}) : () -> ()
"""
SILENT = ["--named-verify=strict", "--named-infer", "--named-erase"]
FLAGS = [*SILENT, "--named-verify=remarks summary independent=N,A,batch"]
# An independent name must occur somewhere.
NAMES = "func.func private @names(tensor<2x2x2xf32, #named.dims<N, A, batch>>)\n"


def run(texts, flag):
    """The diagnostics, or None after a crash."""
    command = ["named-opt", "--allow-unregistered-dialect", "--split-input-file"]
    command += ["--mlir-print-op-on-diagnostic=false", "--mlir-disable-threading"]
    text = "// -----\n".join(texts).encode()
    result = subprocess.run(
        [*command, flag], input=text, capture_output=True, timeout=120
    )
    return (
        result.stderr.decode(errors="replace") if result.returncode in (0, 1) else None
    )


def keep_accepted(texts):
    """Those that parse and verify. Only they reach a pass."""
    ends = list(itertools.accumulate(text.count("\n") + 1 for text in texts))
    lines = re.findall(r"<stdin>:(\d+)", check(texts, "--verify-each", is_silent=False))
    refused = {bisect.bisect_left(ends, int(line)) for line in lines}
    return [text for index, text in enumerate(texts) if index not in refused]


def check(texts, flag, is_silent):
    said = run(texts, flag)
    if said is not None and not (is_silent and said):
        return said
    if len(texts) > 1:
        check(texts[: len(texts) // 2], flag, is_silent)
        check(texts[len(texts) // 2 :], flag, is_silent)
    raise AssertionError(f"{flag} {said or 'crashes'} on:\n{texts[0]}")


def main(first=0, count=600, *files):
    models = pathlib.Path(__file__).parents[1] / "Models"
    dialects = ["stablehlo", "linalg", "tensor", "tosa", "tm-tensor"]
    programs = [*Program(STRUCTURES).parts()] * 3
    programs += [Program(FactoredProgram(seed, steps=2).text) for seed in range(6)]
    for file in files or [models / f"{dialect}.mlir" for dialect in dialects]:
        for text in pathlib.Path(file).read_text().split("// -----"):
            programs += Program(text).parts()
    donors = [op for program in programs for _, op in program.module.walk()]
    sources = map(random.Random, range(int(first), int(first) + int(count)))
    texts = [Damage(each.choice(programs), donors, each).text for each in sources]

    # MLIR 22 itself may crash when it verifies a damaged `linalg.unpack`.
    texts = keep_accepted([text for text in texts if "linalg.unpack" not in text])
    bare = [ANY_NAMES.sub("", text) for text in texts]
    bare = [text for text in bare if "named." not in text]
    assert len(bare) > int(count) / 4, len(bare)
    for flag in FLAGS:
        check([text + NAMES for text in texts], flag, is_silent=False)
    for flag in SILENT:
        check(bare[::2], flag, is_silent=True)


main(*sys.argv[1:])
