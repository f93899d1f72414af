"""The stub of `_native` declares what the module has, and no more."""

import ast

from named_mlir import _native

from processes import ROOT


def compare(body, holder):
    declared = {}
    for node in body:
        if isinstance(node, ast.AnnAssign):
            declared[node.target.id] = node
        elif isinstance(node, ast.ClassDef | ast.FunctionDef):
            declared[node.name] = node
    public = {name for name in vars(holder) if not name.startswith("_")}
    assert public <= declared.keys(), (holder, public - declared.keys())
    for name, node in declared.items():
        is_helper = name.startswith("_") and not name.startswith("__")
        assert is_helper or name in vars(holder), (holder, name)
        if isinstance(node, ast.ClassDef) and not is_helper:
            compare(node.body, getattr(holder, name))


def test_the_stub_matches_the_module():
    compare(
        ast.parse((ROOT / "python/named_mlir/_native.pyi").read_text()).body, _native
    )
