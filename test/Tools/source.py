# REQUIRES: compiler
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Both tools read a program as editors save it, and refuse deep nesting."""

from pathlib import Path

from Support.tools import refuse, run

PROGRAM = """// Caf\u00e9
func.func @main() -> i32 {
  %c = arith.constant 42 : i32
  return %c : i32
}
"""
file = Path("p.mlir")


def refuse_both(says):
    for tool in ("named-opt", "named-run"):
        refuse(tool, file, says=says)


for encoding, newline in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r\n")]:
    file.write_text(PROGRAM, encoding, newline=newline)
    assert run("named-run", file) == "result #0: i32\n42\n"
    run("named-opt", file, "--emit-bytecode", "-o", "p.mlirbc")
assert run("named-run", "p.mlirbc") == "result #0: i32\n42\n"
assert (
    run("named-run", "-", input=PROGRAM.encode("utf-8-sig")) == "result #0: i32\n42\n"
)
for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32"):
    file.write_text(PROGRAM, encoding)
    refuse_both(
        "p.mlir:1:1: error: the file is UTF-16 or UTF-32 text; save it as UTF-8"
    )
file.write_bytes(Path("p.mlirbc").read_bytes()[:-20])
refuse_both("error")
# With one byte changed, this makes MLIR's reader abort.
file.write_bytes((Path(__file__).parent / "Inputs/damaged.mlirbc").read_bytes())
refuse_both("p.mlir: error: the bytecode is damaged")


def attribute(text):
    return f"module attributes {{test.a = {text}}} {{}}"


def regions(n):
    return (
        "func.func @main(%c: i1) {\n"
        + "scf.if %c {\n" * (n - 1)
        + "}\n" * (n - 1)
        + "return }"
    )


def arrays(n):
    return attribute("[" * (n - 1) + "]" * (n - 1))


def types(n):
    return attribute("tuple<() -> " * (n - 2) + "i1" + ">" * (n - 2))


def aliases(n):
    chain = "".join(f"#a{i + 1} = [#a{i}]\n" for i in range(n - 1))
    return "#a0 = unit\n" + chain + attribute(f"#a{n - 1}")


def negations(n):
    return attribute(f"affine_map<(d) -> ({'-' * (n - 3)}d)>")


def remainders(n):
    return attribute(f"affine_map<(d) -> (d{' mod (7)' * (n - 4)})>")


TOO_DEEP = "error: nesting is deeper than the limit of 1000"
for make in (regions, arrays, types, aliases, negations, remainders):
    file.write_text(make(1000))
    run("named-opt", file)
    for depth in (1001, 100_000):
        file.write_text(make(depth))
        refuse_both(TOO_DEEP)
file.write_text(regions(1001))
refuse_both(f"p.mlir:1001:11: {TOO_DEEP}")
file.write_text(regions(1000))
run("named-run", file)
run("named-opt", file, "--emit-bytecode", "-o", "p.mlirbc")
run("named-opt", "p.mlirbc")

# Stock mlir-opt has no limit, and so can write such bytecode.
for make in (regions, arrays):
    text = make(1200).encode()
    run("mlir-opt", "--emit-bytecode", "-o", file, input=text)
    refuse_both(f"p.mlir: {TOO_DEEP}")

# Comments, strings, comparisons and mere length are not nesting.
sets = ", ".join(["affine_set<(d) : (d - 1 >= 0, d <= 5)>"] * 2000)
file.write_text(
    "// " + "{" * 2000 + "\n" + attribute('["\\"' + "[" * 2000 + f'", {sets}]')
)
run("named-opt", file)
