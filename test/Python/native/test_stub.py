# RUN: %python %s %root/python/named_mlir/_native.pyi
"""The stub of `_native` declares what the module has, and no more."""

import ast
import sys
from pathlib import Path

from named_mlir import _native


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


compare(ast.parse(Path(sys.argv[1]).read_text()).body, _native)
