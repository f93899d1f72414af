# REQUIRES: compiler
# RUN: %python %s
"""Programs at the limits are checked, and those past them are refused."""

from Support.programs import tensor_type
from Support.tools import refuse, run

T = "tensor<2xf32>"
NAMED = T + " {named.dims = #named.dims<N>}"
SUM = f"named.sum %x over [N] : {T} -> tensor<f32>"


def call_chain(depth, last):
    lines = [f"func.func @f0(%x: {NAMED}) {{"]
    for level in range(1, depth):
        lines += [
            f"call @f{level}(%x) : ({T}) -> ()\nreturn }}",
            f"func.func private @f{level}(%x: {T}) {{",
        ]
    return "\n".join([*lines, last, "return }"]).encode()


# Names reach the end of a chain that would overflow a recursive analysis.
erased = run("named-opt", "--named-erase", input=call_chain(30_000, SUM))
assert "over [0]" in erased
wrong = call_chain(30_000, SUM.replace("[N]", "[n]"))
refuse("named-opt", "--named-verify", input=wrong, says="argument #0 of @f0")


def namings(count):
    lines = [f"func.func private @f(%x: {T}) {{ return }}", f"func.func @g(%x: {T}) {{"]
    for index in range(count):
        lines += [
            f"%{index} = named.rename %x [N{index}] : {T} -> {T}",
            f"call @f(%{index}) : ({T}) -> ()",
        ]
    return "\n".join([*lines, "return }"]).encode()


run("named-opt", "--named-verify", input=namings(256))
errors = run("named-opt", "--named-verify", input=namings(300), status=1)
assert errors.count("error:") == 1 and "limit of 256" in errors, errors


def nested_loops(depth):
    """Each loop gets its names from the innermost one."""
    lines = [f"func.func @f(%n: index, %y: {NAMED}, %a0: {T}) {{"]
    for level in range(1, depth + 1):
        lines += [
            f"%r{level} = scf.for %i{level} = %n to %n step %n "
            f"iter_args(%a{level} = %a0) -> {T} {{"
        ]
    lines += [f"scf.yield %y : {T} }}"]
    lines += [f"scf.yield %r{level} : {T} }}" for level in range(depth, 1, -1)]
    return "\n".join([*lines, SUM.replace("%x", "%r1"), "return }"]).encode()


assert "over [0]" in run("named-opt", "--named-erase", input=nested_loops(990))
refuse("named-opt", "--named-verify", input=nested_loops(1001), says="1000")


def of_rank(rank):
    type = tensor_type([1] * rank, "f32", [f"D{index}" for index in range(rank)])
    return f"%0 = named.ones : {type}\nnamed.sum %0 : {type} -> tensor<f32>".encode()


assert "linalg.generic" in run(
    "named-opt", "--convert-named-to-linalg", input=of_rank(64)
)
refuse("named-opt", input=of_rank(65), says="rank 65 is over the limit of 64")
