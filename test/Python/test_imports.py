"""The package's modules import in one direction, and `import` loads few of them."""

import ast
import graphlib
import importlib.util
import sys
from typing import NamedTuple

import pytest

from processes import ROOT
from Support.tools import run

PACKAGE = ROOT / "python/named_mlir"
#: Each may import those before it. `__init__` is the package itself.
LAYERS = [
    *("_native", "_core", "_ir", "_dispatch", "_storage", "_methods", "_functions"),
    *("_ops", "_jit", "_library", "_interop", "_check", "nn", "_deferred", "__init__"),
]
#: For type checkers only, `Tensor` names its generated methods and its traced value.
ANNOTATIONS_ONLY = {("_core.tensor", "_methods"), ("_core.tensor", "_ir.trace")}
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): path
    for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi")])
}


class Import(NamedTuple):
    module: str
    is_for_types: bool


def find_module(name):
    """The key in `FILES` of the longest module that `name` starts with."""
    parts = name.split(".")[1:]
    while True:
        for key in ".".join(parts), ".".join([*parts, "__init__"]):
            if key in FILES:
                return key
        parts.pop()


def list_imports(module):
    """The imports from this package, at any depth of the file."""
    tree = ast.parse(FILES[module].read_text("utf-8"))
    package = f"named_mlir.{module}".rpartition(".")[0]
    for_types = {
        inner
        for node in ast.walk(tree)
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
        for statement in node.body
        for inner in ast.walk(statement)
    }
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        prefix = ""
        if isinstance(node, ast.ImportFrom):
            written = "." * node.level + (node.module or "")
            prefix = importlib.util.resolve_name(written, package) + "."
        for name in [prefix + alias.name for alias in node.names]:
            if name.split(".")[0] == "named_mlir":
                yield Import(find_module(name), node in for_types)


def get_layer(module):
    return LAYERS.index(module.split(".")[0])


@pytest.mark.parametrize("module", FILES)
def test_no_import_goes_up(module):
    own = get_layer(module)
    assert not [
        x.module
        for x in list_imports(module)
        if get_layer(x.module) > own
        and not (x.is_for_types and (module, x.module) in ANNOTATIONS_ONLY)
    ]


def test_no_cycle_within_a_layer():
    graph = {
        module: {x.module for x in list_imports(module) if not x.is_for_types}
        for module in FILES
    }
    assert "_interop.torch.function" in graph["_interop.torch.__init__"]
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(FILES)


def python(code):
    return run(sys.executable, "-c", code).split()


def test_import_defers_what_eager_ops_do_not_need():
    loaded = python("import sys, named_mlir; print(*sys.modules)")
    deferred = ["named_mlir._jit", "named_mlir._library", "named_mlir._interop.files"]
    deferred += ["dataclasses", "json", "ml_dtypes", "random", "safetensors", "torch"]
    assert "named_mlir._ops" in loaded and not set(deferred) & set(loaded)


@pytest.mark.parametrize(
    "code",
    [
        "import named_mlir as nm; print(*dir(nm))",
        "from named_mlir import *; print(*globals())",
        "import named_mlir as nm; nm.jit; print(*vars(nm))",
    ],
)
def test_deferred_names_are_found(code):
    assert {"add", "jit", "load_tensors", "nn", "Schema"} <= set(python(code))


def test_an_unknown_name_is_an_attribute_error():
    code = "import named_mlir as nm; print(hasattr(nm, 'jot'), hasattr(nm, '_jot'))"
    assert python(code) == ["False", "False"]


THREADS = """
import importlib, pickle, sys, threading
from concurrent.futures import ThreadPoolExecutor
import named_mlir as nm

uses = [
    lambda: nm.jit.__name__,
    lambda: nm.Schema.__name__,
    lambda: nm.nn.functional.relu.__name__,
    lambda: importlib.import_module("named_mlir.nn.functional").pad.__name__,
    lambda: pickle.loads(b"cnamed_mlir._jit\\njit\\n.").__name__,
    lambda: "vmap" in dir(nm),
    lambda: nm.load_tensors.__name__,
]
barrier = threading.Barrier(len(uses))
sys.setswitchinterval(1e-6)
with ThreadPoolExecutor(len(uses)) as pool:
    print(*pool.map(lambda use: (barrier.wait(), use())[1], uses))
"""


def test_threads_use_deferred_names_at_once():
    expected = ["jit", "Schema", "relu", "pad", "jit", "True", "load_tensors"]
    for _ in range(3):
        assert python(THREADS) == expected
