"""What `parse_schema` gives, prints and refuses. test_schemas.py asks PyTorch."""

import pickle

import named_mlir as nm
import pytest

from checks import raises
from schema_cases import ADDED, COMMON, INVALID, MISREAD, REFINED, RESPELLED


def refuse(text):
    try:
        nm.parse_schema(text)
    except nm.SchemaError as error:
        return error
    raise AssertionError(f"took {text!r}")


def argument(text):
    return nm.parse_schema(f"f({text}) -> ()").arguments[0]


def test_printing(subtests):
    texts = COMMON + REFINED + ADDED
    for text in texts:
        with subtests.test():
            assert str(nm.parse_schema(text)) == text, str(nm.parse_schema(text))
    assert len(set(map(nm.parse_schema, texts))) == len(texts)
    ours = {
        "\ufefff(Tensor(a!)<N> x)\r\n  ->\n Tensor!<N>": "f(Tensor<N>(a!) x) -> Tensor<N>!",
        "f(Int(strides=[1], 3, device=cpu, requires_grad=2) x) -> ()": "f(Int(3, strides=[1], requires_grad=1, device=cpu) x) -> ()",
        r"f(str bytes='\377') -> ()": r'f(str bytes="\377") -> ()',
    }
    for text, printed in (RESPELLED | ours).items():
        with subtests.test():
            assert str(nm.parse_schema(text)) == printed, str(nm.parse_schema(text))
            assert nm.parse_schema(text) == nm.parse_schema(printed), text


def test_fields():
    schema = nm.parse_schema(
        "my::pool.out(Tensor self, int[2] size=3, int? dim=None, *, Tensor(a! -> a|b) out)"
        " -> (Tensor(a!) values, ...)"
    )
    assert (schema.name, schema.overload_name) == ("my::pool", "out")
    assert schema.is_mutable and schema.is_varret and not schema.is_vararg
    assert [
        (a.name, a.N, a.has_default_value(), a.default_value, a.kwarg_only, a.is_out)
        for a in schema.arguments + schema.returns
    ] == [
        ("self", None, False, None, False, False),
        ("size", 2, True, [3, 3], False, False),
        ("dim", None, True, None, False, False),
        ("out", None, False, None, True, True),
        ("values", None, False, None, False, False),
    ]
    alias = schema.arguments[3].alias_info
    assert (alias.before_set, alias.after_set) == ({"a"}, {"a", "b"})
    assert str(schema.arguments[1]) == "int[2] size=3"
    assert pickle.loads(pickle.dumps(schema)) == schema


def test_types():
    def show(type):
        return [type.kind, type.name, *map(show, type.elements)]

    assert show(argument("Dict(str, (t, Tensor[]))? x").type) == [
        *("Optional", ""),
        [
            *("Dict", "", ["Base", "str"]),
            ["Tuple", "", ["Variable", "t"], ["List", "", ["Tensor", ""]]],
        ],
    ]
    for kind in ["Future", "Await", "RRef"]:
        assert argument(f"{kind}(int) x").type.kind == kind
    assert argument("Union(int, str) x").type.kind == "Union"
    assert argument("__torch__.torch.classes.a.B x").type.kind == "Class"

    assert argument("Tensor x").type.pattern is None
    assert argument("Tensor<> x").type.pattern == ()
    tensors = argument("Float(10, *, SS(-2), device=cuda:1)<..., $t, *, d>(a!)[] x")
    assert tensors.is_write and tensors.type.alias_info is None
    (tensor,) = tensors.type.elements
    assert tensor.pattern == ("...", "$t", "*", "d")
    assert tensor.alias_info.before_set == {"a"}
    refinement = ("Float", (10, None, -2), None, None, "cuda:1")
    assert tuple(vars(tensor.refinement).values()) == refinement


def test_equality():
    texts = ["Scalar a", "Scalar b", "*, Scalar a", "Scalar(a) a", "Tensor<N> a"]
    texts += [f"Scalar a={v}" for v in ["1", "1.0", "True", "None", "'1'", "1j"]]
    assert len(set(map(argument, texts))) == len(texts)
    assert argument("int[2] a=1") == argument("int[2] a=[1, 1]")
    assert argument("Tensor(a|b) a") == argument("Tensor(b|a|b -> a|b) a")
    assert argument("int a=Mean") == argument("int a=1")


@pytest.mark.parametrize("text, column, parts", INVALID + MISREAD)
def test_mistakes(text, column, parts):
    error = refuse(text)
    message, shown, caret = str(error).split("\n")
    assert (error.line, error.column) == (1, column), (text, message)
    assert message.startswith(f"column {column}: {error.problem}"), message
    assert message.endswith(error.suggestion), message
    assert all(part in message for part in parts), (parts, message)
    assert (shown, caret) == ("  " + text, " " * (column + 1) + "^"), str(error)


def test_bytes_are_refused():
    with raises(TypeError, "not bytes"):
        nm.parse_schema(b"f() -> ()")


def test_places():
    for start, end in [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")]:
        error = refuse(f"{start}f(int a, # note{end}\tstr b='名', Tensr c){end}-> ()")
        assert str(error) == (
            "line 2, column 13: 'Tensr' is not a type; write 'Tensor'\n"
            "   str b='名', Tensr c)\n"
            "               ^"
        ), str(error)
    assert refuse("\ufefff(double x) -> ()").column == 3
    assert refuse("f() -> Tensor\ng() -> ()").line == 2
    assert "UTF-16" in str(refuse("\0".join("f() -> ()")))
    assert "U+00A0" in str(refuse("f(int\xa0a) -> ()"))
    for hostile in ["\x1b[2J", "\ud800"]:
        assert hostile[0] not in str(refuse(f"f({hostile}) -> ()"))

    error = refuse(f"f({'int a, ' * 9999}{'X' * 9999} x) -> ()")
    _, shown, caret = str(error).split("\n")
    assert error.column == 3 + 7 * 9999 and len(str(error)) < 600
    assert shown[len(caret) - 3 :].startswith(", X")
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), copy.column) == (str(error), error.column)


@pytest.mark.parametrize(
    "opening, closing", [("(", ")"), ("Dict(str, ", ")"), ("", "[]"), ("", "?")]
)
def test_limits(opening, closing):
    deepest = f"{opening * 99}int{closing * 99}"
    assert str(argument(f"{deepest} x").type) == deepest
    for deeper in [
        f"{deepest}[2]",
        f"Future({deepest})",
        f"{opening * 10**6}int{closing * 10**6}",
    ]:
        assert "limit of 100" in refuse(f"f({deeper} x) -> ()").problem


def test_limits_on_sizes():
    for form in ["Tensor<..., {}>", "Float({})"]:
        argument(form.format(", ".join("*" * 64)) + " x")
        too_many = form.format(", ".join("*" * 65))
        assert "limit of 64" in refuse(f"f({too_many} x) -> ()").problem
    assert argument("int[1024] x=7").default_value == [7] * 1024
