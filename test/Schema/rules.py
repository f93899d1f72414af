# RUN: %python %s
"""What each part of a schema means for the names and sizes of an op."""

import json
import re

from Support.tools import run


def to_type(text):
    """`N,*:3` has the sizes 2 and 3; `f64 N` has that element type."""
    if text.startswith("!"):
        return text[1:]
    element, _, dims = text.rpartition(" ")
    pairs = [[*dim.split(":"), "2"][:2] for dim in dims.split(",") if dim]
    shape = "".join(size + "x" for _, size in pairs) + (element or "f32")
    names = ", ".join(name for name, _ in pairs)
    is_named = any(name != "*" for name, _ in pairs)
    return f"tensor<{shape}{f', #named.dims<{names}>' * is_named}>"


def write(schema, operands, results, attributes):
    types = list(map(to_type, operands))
    values = [f"%a{index}" for index in range(len(types))]
    return f"""
    module attributes {{named.schemas = [{json.dumps("my::f" + schema)}]}} {{
      func.func @main({", ".join(map(": ".join, zip(values, types, strict=True)))}) {{
        "my.f"({", ".join(values)}) {{{attributes}}}
          : ({", ".join(types)}) -> ({", ".join(results)})
        return
      }}
    }}"""


def opt(program, flag, status=0):
    flags = [flag, "-allow-unregistered-dialect", "-mlir-print-local-scope"]
    return run("named-opt", *flags, input=program.encode(), status=status)


def gives(schema, operands, results, attributes=""):
    """The result types write no names, and `--named-infer` finds `results`."""
    wanted = list(map(to_type, results))
    plain = [re.sub(", #named.dims<.*?>", "", type) for type in wanted]
    output = opt(write(schema, operands, plain, attributes), "--named-infer")
    found = re.search(r'"my.f".* -> \(?(.*?)\)?\n', output)[1]
    assert found == ", ".join(wanted), (schema, operands, found)


def refuses(schema, operands, results, *parts, attributes="", strict=False):
    program = write(schema, operands, list(map(to_type, results)), attributes)
    if strict:
        opt(program, "--named-verify")
    errors = opt(program, "--named-verify" + "=strict" * strict, status=1)
    assert errors.count("error: ") == 1 and "error: 'my.f' op " in errors, errors
    for part in parts:
        assert part in errors, (part, errors)


# Literal names, variables and the ellipsis.
ROPE = "(Tensor<..., $t, d> x, Tensor<$t, d> angle) -> Tensor<..., $t, d>"
gives(ROPE, ["B,H,T,d", "T,d"], ["B,H,T,d"])
gives(ROPE, ["*,*", "T,*"], ["T,d"])
gives(ROPE, ["B,*:?,*", "*:5,*"], ["B,*:5,d"])
refuses(ROPE, ["B,T,e", "T,d"], ["*,*,*"],
        "expects 'd', but finds 'e' at position 2 of argument 'x' [B, T, e]",
        "the schema declares argument 'x' as Tensor<..., $t, d>",
        "'e' comes from argument #0 of @main")  # fmt: skip
refuses(ROPE, ["d,*", "*,*"], ["*,*"], "which has 'd' at position 0")
refuses(ROPE, ["T,H,d", "T,d"], ["*,*,*"],
        "matches 'H' at position 1 of argument 'x' [T, H, d] with 'T'",
        "'named.align_to [H, T, d]' on argument 'x' makes the operands fit")  # fmt: skip
refuses(ROPE, ["T,*,d", "T,d"], ["*,*,*"], "misaligned")
refuses(
    ROPE, ["d", "T,d"], ["*"], "'x' has rank 1, but the schema needs rank 2 or more"
)
refuses(ROPE, ["T,d", "B,T,d"], ["*,*"], "'angle' has rank 3")
refuses(ROPE, ["T:3,d", "T:1,d"], ["*:3,*"], "needs equal sizes", "size 3", "size 1")
refuses(ROPE, ["T,d:4", "T,d"], ["*,*"], "needs equal sizes")
refuses(ROPE, ["T,d", "T,d"], ["d,T"], "gives 'T' at position 0", "its type writes 'd'")
refuses(ROPE, ["T,d", "T,d"], ["*,*:3"], "gives result #0 the sizes")
refuses(ROPE, ["T,d", "T,d"], ["*"], "gives result #0 the sizes")
refuses(ROPE, ["T,*", "T,d"], ["*,*"], "expects 'd'", "strict mode", strict=True)
refuses(ROPE, ["T,d", "*,d"], ["*,*"], "'T'", "strict mode", strict=True)

ADD = "(Tensor<...> a, Tensor<...> b) -> Tensor<...>"
gives(ADD, ["N:3,*:1", "C:4"], ["N:3,C:4"])
gives(ADD, ["", ""], [""])
refuses(ADD, ["N,C", "N"], ["*,*"], "matches 'C'")
refuses(ADD, ["N:3", "N:4"], ["*:3"], "needs equal sizes")
gives("(Tensor<N, ..., $c> x) -> Tensor<$c, ...>", ["*:5,H,W:3,C"], ["C,H,W:3"])

# `*`, no pattern, and names that only results have.
gives("(Tensor<*, $a> x) -> (Tensor<$a, *>, Tensor)", ["N,C"], ["C,*:7", "*,*,*"])
gives("(Tensor<$n> x) -> Tensor<$n, K>", ["N"], ["N,K:9"])
gives("(Tensor x) -> Tensor<>", ["N"], [""])
TWO = "(Tensor x) -> (Tensor<K>, Tensor<K>)"
refuses(TWO, ["N"], ["*:3", "*:4"], "gives result #1 the sizes [K = 3]")

# The op's author cannot rename, so a name that would repeat is dropped.
SCORES = "(Tensor<$b, $q> a, Tensor<$b, $k> b) -> Tensor<$b, $q, $k>"
gives(SCORES, ["B,T", "B,T"], ["B,*,*"])
refuses(SCORES, ["B,T", "B,T"], ["*,*,*"], "'T' twice", strict=True)

# Dimname arguments are attributes.
SUM = "(Tensor<..., $dim> x, Dimname dim) -> Tensor<...>"
gives(SUM, ["N,C"], ["N"], 'dim = "C"')
gives(SUM, ["N,C"], ["N"], 'dim = "*"')
refuses(SUM, ["N,C"], ["*"], "expects 'N', but finds 'C'", attributes='dim = "N"')
refuses(SUM, ["N,C"], ["*"], "needs the attribute 'dim'")
for value in ["1", '"a b"', '""', '["C"]']:
    refuses(
        SUM,
        ["N,C"],
        ["*"],
        "a name for the argument 'dim'",
        attributes=f"dim = {value}",
    )
gives('(Tensor<$n> x, Dimname to="K") -> Tensor<$n, $to>', ["N"], ["N,K"])
gives("(Tensor<$n> x, Dimname? to) -> Tensor<$n, $to>", ["N"], ["N,*"])
NEW = "(int[] size, Dimname[]? names=None) -> Tensor<$names>"
gives(NEW, [], ["A,*,B"], 'names = ["A", "*", "B"], size = [2, 2, 2]')
gives(NEW, [], ["*,*"])
refuses(NEW, [], ["*,*"], "the sizes", attributes='names = ["A"]')
refuses(NEW, [], ["*"], "limit of 64", attributes=f"names = {json.dumps(['A'] * 65)}")
refuses(NEW, [], ["*,*"], "lists 'A' twice", attributes='names = ["A", "A"]')

# Written arguments.
OUT = "(Tensor<...> a, Tensor<...> b, *, Tensor(a!)<...> out) -> Tensor(a!)"
gives(OUT, ["N,C", "C", "*,*"], ["N,C"])
gives(OUT, ["N,C", "C", "N,C"], ["N,C"])
refuses(
    OUT,
    ["N,C", "C", "N,*"],
    ["*,*"],
    "writes 'C' at position 1 of [N, C] into",
    "'out'",
)
refuses(OUT, ["*", "*", "N"], ["*"], "a named target must have exactly")
refuses(
    OUT, ["N,C", "C", "*"], ["*"], "'out' has rank 1, but the value written has rank 2"
)
refuses(OUT, ["N:1", "N:1", "*:3"], ["*:3"], "needs equal sizes")
IN_PLACE = "(Tensor(a!) self, Tensor<...> other) -> Tensor(a!)<...>"
gives(IN_PLACE, ["*,*", "N,C"], ["N,C"])
gives(IN_PLACE, ["N,C", "*:1"], ["N,C"])
refuses(IN_PLACE, ["N,*", "N,C"], ["*,*"], "a named target")
refuses(IN_PLACE, ["N:1", "N:3"], ["*:3"], "needs equal sizes")
refuses(IN_PLACE, ["C", "N,C"], ["*,*"], "the value written has rank 2")
gives("(Tensor(a!) self) -> Tensor(a!)", ["N,*"], ["N,*"])
gives("(Tensor(a) self) -> Tensor(a)", ["N,C"], ["*,*"])
gives("(*, Tensor(a!)<$n> out) -> Tensor(a!)<$n>", ["N"], ["N"])
refuses("(Tensor!<N> out, Tensor<N> x) -> ()", ["M", "N"], [], "a named target")

# Refined types.
REFINED = "(Float(3, *, SS(-1)) a, Long(SS(-1))<$n> b) -> Bool(SS(-1), 5)<$n, K>"
gives(REFINED, ["*:3,*:9,*:4", "i64 N:4"], ["i1 N:4,K:5"])
gives(REFINED, ["*:?,*:9,*:?", "si64 N:?"], ["i1 N:?,K:?"])
for operands, result, part in [
    (
        ["f64 *:3,*,*", "i64 N"],
        "i1 *,*:5",
        "Float (f32) for argument 'a', but finds f64",
    ),
    (["*:3,*,*", "i64 N"], "*,*:5", "Bool (i1) for result #0, but finds f32"),
    (["*:4,*,*", "i64 N"], "i1 *,*:5", "has size 4, but the schema needs size 3"),
    (["*:3,*", "i64 N"], "i1 *,*:5", "needs rank 3"),
    (["*:3,*,*:3", "i64 N"], "i1 *,*:5", "needs equal sizes"),
    (["*:3,*,*", "i64 N"], "i1 *:3,*:5", "the sizes [N = 2, K = 5]"),
]:
    refuses(REFINED, operands, [result], part)
refuses("(Float(3)<$n> a, Tensor<$n> b) -> ()", ["*:?", "*:4"], [], "size 3", "size 4")
gives("(Tensor<$h> x) -> Float(SS(-1))<$h>", ["H:8"], ["H:4"])
refuses("(QInt8(*) x) -> ()", ["i8 N"], [], "QInt8, which MLIR lacks")
refuses("(Tensor<...> x) -> Float(*)<...>", ["N,C"], ["*"], "rank 2 by its pattern")

# Lists, optionals, tuples, and values that are not ranked tensors.
STACK = "(Tensor<$n, C>[] xs, int dim) -> Tensor<S, $n, C>"
gives(STACK, ["*,*", "N,*", "*,C", "!index"], ["S:3,N,C"])
gives(STACK, [], ["S:0,*,C"])
refuses(STACK, ["N,C", "M,C"], ["*,*,*"], "element #1 of argument 'xs' [M, C]")
gives("(Tensor<S, ...> x) -> Tensor<...>[]", ["S,N"], ["N", "N"])
gives("((Tensor<$a>, Tensor<$b>) pair) -> Tensor<$b, $a>", ["A", "B"], ["B,A"])
NORM = "(Tensor<...> x, Tensor<$w>? w, float eps, Tensor<$b>? b) -> Tensor<$w, $b>"
gives(NORM, ["N"], ["*,*"])
gives(NORM, ["N", "W", "!f32"], ["W,*"])
gives(NORM, ["N", "!none", "B"], ["*,B"])
gives(NORM, ["N", "B"], ["*,B"], "operandSegmentSizes = array<i32: 1, 0, 1>")
gives(NORM, ["N", "!f32", "B"], ["*,B"], "operandSegmentSizes = array<i32: 1, 0, 1, 1>")
for sizes, part in [("1, 1", "for each of the 3"), ("0, 1, 1", "cannot have 0 operands"),
                    ("1, -1, 2", "cannot have -1"), ("1, 1, 1", "but needs 3")]:  # fmt: skip
    segments = f"operandSegmentSizes = array<i32: {sizes}>"
    refuses(NORM, ["N", "B"], ["*,*"], part, attributes=segments)
LISTS = "(Tensor<A>[] a, Tensor<B>[] b) -> ()"
gives(LISTS, ["A", "A", "B"], [], "operandSegmentSizes = array<i32: 2, 1>")
refuses(LISTS, ["A", "B"], [], "needs the attribute 'operandSegmentSizes'")
gives("(Tensor<A>[2] a, Tensor<B>[] b) -> ()", ["A", "A", "B"], [])
refuses(
    ROPE, ["T,d"], ["*,*"], "has 1 tensor operand, but needs 2 for the schema my::f("
)
refuses(ROPE, ["T,d"] * 2, ["*,*"] * 2, "has 2 tensor results, but needs 1")
gives("(Tensor<$n> x, ...) -> Tensor<$n>", ["N", "A,B"], ["N"])
gives(ROPE, ["!tensor<*xf32>", "T,d"], ["*:7,T,d"])
gives(ROPE, ["B,T,d", "!memref<2x2xf32>"], ["!tensor<*xf32>"])
