# REQUIRES: compiler
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Every pass treats names in `named.dims` attributes as it does those in types."""

import re
import subprocess

import numpy as np

from Support.tools import run

OPT = ["named-opt", "-allow-unregistered-dialect"]


def transform(text, *passes):
    return run(*OPT, *passes, input=text.encode())


def judge(text):
    """The errors and warnings."""
    said = subprocess.run(
        [*OPT, "--named-verify"], input=text, capture_output=True, text=True
    )
    assert said.returncode in (0, 1), said.stderr
    return re.findall("(?:error|warning): .*", said.stderr)


def with_attributes(text):
    return re.sub(r"NAMES\((.*?)\)", r"{named.dims = #named.dims<\1>}", text)


# Its attributes decide what it computes, and stand on ops that passes remove.
MODEL = with_attributes("""
!t = tensor<2x2xf64>
!v = tensor<2xf64>
!s = tensor<f64>
func.func private @same(%x: !t) -> !t { return %x : !t }
func.func @main(%x: !t) -> !s {
  %plain = named.constant dense<[[1., 2.], [4., 8.]]> : !t
  %ab = arith.constant NAMES(A, B) dense<[[1., 2.], [4., 8.]]> : !t
  %ba = named.constant NAMES(B, A) dense<[[1., 2.], [4., 8.]]> : !t
  %ba2 = arith.constant NAMES(B, A) dense<[[1., 2.], [4., 8.]]> : !t
  %sum = named.add %ba, %ba2 : !t, !t -> !t
  %moved = named.align_as %sum, %ab : !t, !t -> !t
  %there = named.transpose %x [0, 1] NAMES(*, A) : !t -> !t
  %back = named.transpose %there [0, 1] : !t -> !t
  %called = call @same(%back) NAMES(*, B) : (!t) -> !t
  %soft = named.softmax %called over [B] : !t -> !t
  %large = named.logsumexp %called over [A] : !t -> !v
  %weighted = named.mul %soft, %moved : !t, !t -> !t
  %rows = named.mean %x over [1] NAMES(C) : !t -> !v
  %sines = named.sin %rows NAMES(C) : !v -> !v
  %a = named.sum %weighted over [0, 1] : !t -> !s
  %b = named.sum %large over [B] : !v -> !s
  %c = named.sum %sines over [C] : !v -> !s
  %partial = named.add %a, %b : !s, !s -> !s
  %result = named.add %partial, %c : !s, !s -> !s
  return %result : !s
}""")


def reference(x):
    e = np.exp(x)
    weighted = e / e.sum(1, keepdims=True) * 2 * np.array([[1, 4], [2, 8]])
    return weighted.sum() + np.log(e.sum(0)).sum() + np.sin(x.mean(1)).sum()


def gradient(x):
    steps = np.eye(4).reshape(4, 2, 2) * 1e-30j
    return np.reshape([reference(x + step).imag * 1e30 for step in steps], (2, 2))


def check(passes, argument, want):
    np.save("x.npy", argument)
    text = transform(MODEL, *passes)
    assert not judge(text), (passes, text)
    run("named-run", "-", "--input=x.npy", "--output=y.npy", input=text.encode())
    np.testing.assert_allclose(np.load("y.npy"), want, rtol=1e-9, err_msg=text)


batch = np.random.default_rng(0).normal(size=(3, 2, 2))
x = batch[0]
for passes in [
    ["--cse"],
    ["--canonicalize"],
    ["--inline"],
    ["--named-infer", "--canonicalize"],
    ["--named-decompose", "--canonicalize"],
    ["--named-erase"],
    ["--convert-named-to-linalg"],
    ["--named-shard=dim=A ranks=1"],
]:
    check(passes, x, reference(x))
VMAP = "--named-vmap=dim=N"
check(["--named-grad"], x, gradient(x))
check([VMAP], batch, [reference(each) for each in batch])
check(["--named-grad", VMAP], batch, [gradient(each) for each in batch])

# Globals, generic functions, and a function that names reach only from those.
DECLARED = with_attributes("""
!t = tensor<4xf32>
!a = tensor<4xf32, #named.dims<A>>
ml_program.global private mutable @ml : !t NAMES(A)
"util.global"() <{sym_name = "util", type = !t}> NAMES(A) : () -> ()
"util.global"() <{sym_name = "typed", type = !a, initial_value = dense<1.> : !a}> : () -> ()
"tosa.variable"() <{sym_name = "tosa", type = f32, var_shape = dense<4> : tensor<1xindex>}> NAMES(A) : () -> ()
"util.global"() <{sym_name = "other", type = !t}> NAMES(OTHER) : () -> ()
"util.func"() <{sym_name = "give", function_type = () -> !t, res_attrs = [NAMES(A)]}> ({}) : () -> ()
"util.func"() <{sym_name = "take", function_type = (!t) -> (), arg_attrs = [NAMES(OTHER)]}> ({}) : () -> ()
"util.func"() <{sym_name = "generic", function_type = (!t, !t) -> (), arg_attrs = [NAMES(A), NAMES(OTHER)]}> ({
^bb0(%x: !t, %y: !t):
  %z = arith.addf %x, SECOND : !t
  "util.return"() : () -> ()
}) : () -> ()
func.func @main() {
  %x = SOURCE
  %y = "util.global.load"() <{global = @other}> : () -> !t
  %unused = arith.addf %x, %y : !t
  return
}""")
for source, second in [
    ("ml_program.global_load @ml : !t", "%x"),
    ('"util.global.load"() <{global = @util}> : () -> !t', "%x"),
    ("tosa.variable_read @tosa : !t", "%x"),
    ('"util.call"() <{callee = @give}> : () -> !t', "%x"),
    ("tensor.empty() : !t", "%y"),
]:
    text = DECLARED.replace("SOURCE", source).replace("SECOND", second)
    wrong, right = text.replace("OTHER", "B"), text.replace("OTHER", "A")
    before = judge(wrong)
    assert len(before) == 1 and not judge(right), (text, before)
    for pipeline in ["canonicalize", "func.func(canonicalize)", "inline"]:
        flag = f"--pass-pipeline=builtin.module({pipeline})"
        assert judge(transform(wrong, flag)) == before, (pipeline, wrong)
    for flag in ["--named-erase", "--convert-named-to-linalg"]:
        assert "named" not in transform(right, flag), (flag, right)
    for flag in ["--named-infer", "--named-decompose"]:
        assert not judge(transform(right, flag)), (flag, right)
    stored = subprocess.run(
        [*OPT, "--emit-bytecode"], input=right.encode(), capture_output=True, check=True
    )
    assert run(*OPT, input=stored.stdout) == transform(right), right
