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


SQUARE = "tensor<4x4xf32>"
UNARY = f"({SQUARE}) -> {SQUARE}"
TRANSPOSE = '"stablehlo.transpose"(%x) {permutation = array<i64: 1, 0>}'


def function(name, *ops):
    """Each op takes the result of the last as `%x`."""
    lines = [f"func.func private @{name}(%0: {SQUARE}) -> {SQUARE} {{"]
    for index, op in enumerate(ops):
        lines += [f"%{index + 1} = {op.replace('%x', f'%{index}')} : {UNARY}"]
    return "\n".join([*lines, f"return %{len(ops)} : {SQUARE} }}\n"])


def check_sum_with(functions, is_right):
    """Adds a tensor to what @f0 makes of it. The reshapes hide that from typing."""
    text = f"""func.func @main(%x: {SQUARE} {{named.dims = #named.dims<N, C>}}) {{
      %flat = "stablehlo.reshape"(%x) : ({SQUARE}) -> tensor<16xf32>
      %same = "stablehlo.reshape"(%flat) : (tensor<16xf32>) -> {SQUARE}
      %y = call @f0(%same) : {UNARY}
      %sum = "stablehlo.add"(%x, %y) : ({SQUARE}, {SQUARE}) -> {SQUARE}
      return }}
      {functions}"""
    command = (
        "named-opt",
        "--allow-unregistered-dialect",
        "--named-verify=fatal-warnings",
    )
    said = run(*command, input=text.encode(), status=int(not is_right), timeout=300)
    assert (
        is_right or said.count("error: 'stablehlo.add'") == said.count("error:") == 1
    ), said


# A tree of 2^100 calls ends, and names get through it.
tree = "".join(function(f"f{n}", *[f"call @f{n + 1}(%x)"] * 2) for n in range(1, 101))
tree += function("f101", TRANSPOSE)
check_sum_with(tree + function("f0", "call @f1(%x)"), is_right=True)
check_sum_with(tree + function("f0", "call @f1(%x)", "call @f101(%x)"), is_right=False)

# The last of very many calls still counts.
for count in (10_000, 10_001):
    caller = function("f0", *["call @f1(%x)"] * count)
    check_sum_with(caller + function("f1", *[TRANSPOSE] * 99), is_right=count % 2 == 0)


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
