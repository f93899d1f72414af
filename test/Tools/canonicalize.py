# REQUIRES: compiler
# RUN: %python %s
"""`--canonicalize` and `--inline` change no value, and no verdict on names."""

import re
import subprocess

from Support.tools import run

PIPELINES = ["canonicalize", "func.func(canonicalize{top-down=false})", "inline"]


def transform(text, pipeline):
    flag = f"--pass-pipeline=builtin.module({pipeline})"
    return run("named-opt", flag, input=text.encode())


def judge(text):
    """The first error or warning, by default and in strict mode."""
    said = [
        subprocess.run(
            ["named-opt", flag], input=text, capture_output=True, text=True
        ).stderr
        for flag in ["--named-verify", "--named-verify=strict"]
    ]
    return [re.findall("(?:error|warning): .*", part)[:1] for part in said]


# Loops that double a tensor twice.
DOUBLE = "%b = tensor.concat dim(0) %a, %a : (!t, !t) -> !t"
for names in ["", ", #named.dims<T>"]:
    for loop in [
        f"""scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %first) -> !t {{
          {DOUBLE}
          scf.yield %b : !t
        }}""",
        f"""scf.while (%a = %first) : (!t) -> !t {{
          %size = tensor.dim %a, %c0 : !t
          %more = arith.cmpi ult, %size, %c8 : index
          scf.condition(%more) %a : !t
        }} do {{
        ^bb0(%a: !t):
          {DOUBLE}
          scf.yield %b : !t
        }}""",
    ]:
        constants = "".join(
            f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 8)
        )
        text = f"""!t = tensor<?xf32{names}>
        func.func @main(%x: tensor<2xf32{names}>) -> index {{
          {constants}
          %first = tensor.cast %x : tensor<2xf32{names}> to !t
          %r = {loop}
          %n = tensor.dim %r, %c0 : !t
          return %n : index
        }}"""
        for pipeline in [
            "canonicalize",
            "inline",
            "remove-dead-values",
            "named-erase,tosa-to-linalg-pipeline",
        ]:
            said = run("named-run", "-", input=transform(text, pipeline).encode())
            assert said.split()[-1] == "8", (pipeline, text, said)

# Each gives `%y` the names [A, B] in a way that upstream would change. A clash
# is only a warning if typing loses the names and inference finds them again.
HEADER = """!plain = tensor<4x4xf32>
!any = tensor<?x?xf32>
!ab = tensor<4x4xf32, #named.dims<A, B>>
!any_ab = tensor<?x?xf32, #named.dims<A, B>>
func.func private @name(%x: !plain {named.dims = #named.dims<A, B>}) -> !plain {
  return %x : !plain
}
func.func private @same(%x: !plain) -> !plain {
  return %x : !plain
}
func.func @main(%x: !plain, %ab: !ab, %v: tensor<4xf32, #named.dims<LAST>>) -> !plain {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
"""
FROM_ANY = "\n%y = tensor.cast %z : !any_ab to !plain"
ADD = "named.add %y, %v : !plain, tensor<4xf32, #named.dims<LAST>> -> !plain"
for body, verdict in [
    ("%z = tensor.cast %x : !plain to !any_ab" + FROM_ANY, "error"),
    ("%z = tensor.empty(%c4, %c4) : !any_ab" + FROM_ANY, "error"),
    (
        """%z = tensor.pad %x low[%c0, %c0] high[%c0, %c0] {
        ^bb0(%i: index, %j: index):
          tensor.yield %zero : f32
        } : !plain to !any_ab"""
        + FROM_ANY,
        "error",
    ),
    (
        """%f = tensor.collapse_shape %x [[0, 1]] : !plain into tensor<16xf32>
        %d = tensor.cast %f : tensor<16xf32> to tensor<?xf32>
        %z = tensor.expand_shape %d [[0, 1]] output_shape [%c4, %c4]
            : tensor<?xf32> into !any_ab"""
        + FROM_ANY,
        "error",
    ),
    ("%y = call @name(%x) : (!plain) -> !plain", "error"),
    (
        """%p = tensor.cast %ab : !ab to !plain
        %f = tensor.collapse_shape %p [[0, 1]] : !plain into tensor<16xf32>
        %y = tensor.expand_shape %f [[0, 1]] output_shape [4, 4] : tensor<16xf32> into !plain""",
        "warning",
    ),
    *(
        (f"%y = {op}".replace("NAMES", "{named.dims = #named.dims<A, B>}"), "error")
        for op in [
            "tensor.cast %x NAMES : !plain to !plain",
            "named.cast %x NAMES : !plain -> !plain",
            "named.permute %x [0, 1] NAMES : !plain -> !plain",
            "named.cat %x over [0] NAMES : !plain -> !plain",
            "arith.constant NAMES dense<0.0> : !plain",
            "call @same(%x) NAMES : (!plain) -> !plain",
        ]
    ),
]:
    for last in "AB":
        text = f"{HEADER}{body}\n%r = {ADD}\nreturn %r : !plain }}".replace(
            "LAST", last
        )
        before = judge(text)
        kinds = [said.split(":")[0] for said in before[0]]
        assert kinds == ([verdict] if last == "A" else []), (text, before)
        for pipeline in PIPELINES:
            assert judge(transform(text, pipeline)) == before, (pipeline, text)

# Mistakes that are unused, in a branch never taken, or in a pair that cancels.
BA = "tensor<4x4xf32, #named.dims<B, A>>"
MISTAKE = f"""%y = tensor.cast %ab : !ab to !plain\n%r = {ADD}"""
for body in [
    MISTAKE,
    f"%y = call @name(%x) : (!plain) -> !plain\n%r = {ADD}",
    """%y = builtin.unrealized_conversion_cast %ab : !ab to !plain
    %r = named.contract %ab, %y over [B] : !ab, !plain -> tensor<4xf32>""",
    f"%no = arith.constant false\nscf.if %no {{ {MISTAKE} }}",
    f"""%f = named.flatten %ab [A, B] into E : !ab -> tensor<16xf32, #named.dims<E>>
    %s = named.unflatten %f E into [B = 4, A = 4] : tensor<16xf32, #named.dims<E>> -> {BA}
    %g = named.flatten %s [B, A] into E : {BA} -> tensor<16xf32, #named.dims<E>>""",
    # Only an unused op gives `%half` its second name.
    """%p = tensor.cast %ab : !ab to !plain
    %half = math.exp %x {named.dims = #named.dims<A, *>} : !plain
    %first = arith.addf %half, %p : !plain
    %q = tensor.empty() {named.dims = #named.dims<A, C>} : !plain
    %second = arith.addf %half, %q : !plain""",
]:
    text = f"{HEADER}{body}\nreturn %x : !plain }}".replace("LAST", "A")
    before = judge(text)
    assert before[0], text
    for pipeline in PIPELINES:
        assert judge(transform(text, pipeline)) == before, (pipeline, text)

# What names do not reach is canonicalized, even beside them.
MIXED = """
func.func @with(%x: tensor<4xf32, #named.dims<N>>) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<4xf32, #named.dims<N>>
  %m = arith.addi %n, %n : index
  return %m : index
}
func.func @without(%x: tensor<4xf32>) -> tensor<4xf32> {
  %d = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %y = tensor.cast %d : tensor<?xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}"""
for pipeline in PIPELINES:
    folded = transform(MIXED, pipeline)
    assert "arith.constant 8" in folded and "tensor.cast" not in folded, folded

# Upstream's pass alone crashes on a split into two dynamic sizes.
SPLIT = """func.func @main(%x: memref<?xf32>, %a: index) -> memref<?x?xf32> {
  %y = memref.expand_shape %x [[0, 1]] output_shape [%a, %a] : memref<?xf32> into memref<?x?xf32>
  return %y : memref<?x?xf32>
}"""
assert re.search(
    r"sizes: \[%arg1, %arg1\], strides: \[%arg1, 1\]",
    transform(SPLIT, "expand-strided-metadata,canonicalize"),
)
