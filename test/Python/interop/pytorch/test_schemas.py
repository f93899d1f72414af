"""`parse_schema` agrees with PyTorch 2.9.1, field by field and after printing."""

import collections
import random
import re
from pathlib import Path

import named_mlir as nm
import torch
import torchgen

from schema_cases import ADDED, COMMON, INVALID, MISREAD, REFINED, RESPELLED

ENVIRONMENTS = ["torch-2.9"]


assert torch.__version__ == "2.9.1", torch.__version__

DTYPES = {k: v for k, v in vars(torch).items() if isinstance(v, torch.dtype)}
# PyTorch keeps no trace of these spellings.
SAME = {"Dimname": "str", "DeviceIndex": "int", "ConstQuantizerPtr": "int"}
SAME |= {"None": "NoneType", "Scalar": "number"}
# It keeps these only under an argument's own lists and optionals.
INTEGERS = {"SymInt", "ScalarType", "Layout", "MemoryFormat"}


def show_ours(type, is_outer=True):
    if type.kind == "Base" and type.name in INTEGERS and not is_outer:
        return "int"
    if type.kind in ("Tensor", "Base", "Variable", "Class"):
        return SAME.get(type.name, type.name or "Tensor")
    if type.kind == "Optional" and type.elements[0].kind == "Optional":
        return show_ours(type.elements[0], is_outer)
    is_outer &= type.kind in ("List", "Optional")
    return [type.kind, *(show_ours(element, is_outer) for element in type.elements)]


def show_theirs(type):
    kind = type.kind().removesuffix("Type")
    if kind in ("List", "Optional", "Tuple", "Dict", "Future", "Await", "RRef"):
        return [kind, *map(show_theirs, type.containedTypes())]
    return kind if kind in ("SymInt", "SymBool") else str(type)


def show_argument(argument):
    default, alias = argument.default_value, argument.alias_info
    return (
        *(argument.name, argument.N, argument.kwarg_only),
        *(argument.is_write, argument.is_out, argument.has_default_value()),
        repr(str(default) if isinstance(default, torch.device) else default),
        alias and (alias.before_set, alias.after_set, alias.is_write),
    )


def compare(text):
    ours, theirs = nm.parse_schema(text), torch._C.parse_schema(text)
    for field in ["name", "overload_name", "is_mutable"]:
        assert getattr(ours, field) == getattr(theirs, field), (text, field)
    assert ours.is_vararg == ("...) -> " in str(theirs)), text
    assert ours.is_varret == str(theirs).endswith(("...", "...)")), text
    for field in ["arguments", "returns"]:
        for a, b in zip(getattr(ours, field), getattr(theirs, field), strict=True):
            assert show_argument(a) == show_argument(b), (text, show_argument(b))
            # PyTorch simplifies a union, which leaves only the check below.
            if "Union" not in str(a.type):
                expected = show_theirs(b.real_type)
                assert show_ours(a.type) == expected, (text, expected)
    again = torch._C.parse_schema(str(ours))
    # Its `==` takes SymInt for int, and its `str` loses digits.
    assert again == theirs and str(again) == str(theirs), (text, str(ours))
    assert nm.parse_schema(str(ours)) == ours, text


def they_take(text):
    try:
        torch._C.parse_schema(text)
    except (RuntimeError, IndexError, ValueError):
        return False
    return True


def find_problem(text):
    try:
        nm.parse_schema(text)
    except nm.SchemaError as error:
        return error.problem
    return None


def test_native_functions():
    folder = Path(torchgen.__file__).parent / "packaged/ATen/native"
    yaml = (folder / "native_functions.yaml").read_text("utf-8")
    texts = re.findall(r"^- func: (.*)$", yaml, re.M)
    assert len(texts) == 2658
    for text in texts:
        compare(text)


def test_registered_operators():
    schemas = torch._C._jit_get_all_schemas()
    assert len(schemas) > 4000
    for schema in schemas:
        compare(str(schema))


def test_our_cases():
    for text in [*COMMON, *RESPELLED]:
        compare(text)
    for text in REFINED + ADDED + [text for text, _, _ in INVALID]:
        assert not they_take(text), text
    for text, _, _ in MISREAD:
        assert they_take(text), text


def test_words():
    for name in DTYPES:
        compare(f"f(ScalarType? dtype={name}) -> ()")
    try:
        torch.device("none")
    except RuntimeError as error:
        devices = re.search("one of (.*) device type", str(error))[1].split(", ")
    for device in devices:
        compare(f"f(Device device='{device}') -> ()")


def test_refined_tensors():
    def read(type):
        graph = torch._C.parse_ir(f"graph(%x : {type}):\n  return (%x)")
        return next(graph.inputs()).type()

    dtypes = {
        torch.TensorType.get().with_dtype(d).scalarType() for d in DTYPES.values()
    }
    assert len(dtypes) == 46
    for type in [f"{dtype}()" for dtype in dtypes] + [
        "Float(10, *, SS(-2), requires_grad=0, device=cuda:1)",
        "Long(2, 3, device=cpu, strides=[3, 1], requires_grad=7)",
        "Half(strides=[1], 9223372036854775807, device=hpu)",
    ]:
        ours, theirs = nm.parse_schema(f"f() -> {type}").returns[0].type, read(type)
        assert read(ours).str() == theirs.str(), type
        refined, device = ours.refinement, theirs.device()
        assert refined.dtype == theirs.scalarType(), type
        assert (refined.requires_grad is not False) == theirs.requires_grad(), type
        assert refined.device == (device and str(device)), type
        assert list(refined.strides or []) == (theirs.strides() or []), type
        # PyTorch gives each `*` a symbol of its own.
        for size, other in zip(refined.sizes, theirs.symbolic_sizes(), strict=True):
            assert other < 0 if size is None else other == size, type


def test_mutations():
    """Both take or both refuse a damaged schema, apart from the stated differences."""
    pattern = r'"(?:\\.|[^"])*"|->|\.\.\.|[\d.]+(?:e[-+]\d+)?j?(?!\w)|\w+|\S'
    pieces = [re.findall(pattern, text) for text in COMMON]
    tokens = sorted({token for piece in pieces for token in piece})
    tokens += ["[ ]", "[ 2 ]", "?", "( a ! )", "= 1", "= None", "= [ 1 ]", "if"] * 4
    arguments = [a for text in COMMON for a in nm.parse_schema(text).arguments]
    generator = random.Random(0)
    counts = collections.Counter()
    for _ in range(50_000):
        a, b, c = generator.choices(arguments, k=3)
        damaged = re.findall(pattern, f"({a}, {b}) -> {c.type}")
        for _ in range(generator.randint(0, 2)):
            at = generator.randrange(len(damaged))
            new = generator.choices(tokens, k=generator.randint(0, 1))
            damaged[at : at + generator.randint(0, 1)] = new
        text = "f " + " ".join(damaged)
        problem, taken = find_problem(text), they_take(text)
        counts[taken, problem is None] += 1
        if taken and not problem:
            compare(text)
        elif taken:
            assert re.search("a list's size|limit of 1024|not imaginary", problem), text
        elif not problem:
            assert re.search(
                r"Union|None(Type)? (\(.*\) |! )?\?|__torch__|^f [.:]", text
            ), text
    print(counts)
    assert counts[True, True] > 10_000 and counts[False, False] > 10_000
