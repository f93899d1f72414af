# RUN: %python %s %S/Inputs %t %plugin
"""Stored programs keep opening, and bytecode cannot bring in bad names."""

import pathlib
import sys

from Support.tools import refuse, run

inputs, scratch, plugin = map(pathlib.Path, sys.argv[1:])

# Frozen samples: never regenerate these; add files for a new version.
for sample, op in [
    ("version-1", "tensordot"),
    ("version-1-more", "max_pool"),
    ("version-2", "cdist"),
    ("version-2-more", "all_gather"),
    ("version-2-clamp", "clamp"),
    ("version-3", "lookup"),
]:
    text = run("named-opt", inputs / f"{sample}.mlir")
    assert f"named.{op}" in text
    assert run("named-opt", inputs / f"{sample}.mlirbc") == text

# Bytecode holds the attribute as text, so an edit of equal length is well-formed.
PROGRAMS = [
    "func.func @main(%x: TYPE) { return }",
    "func.func private @external(TYPE)\nfunc.func @main() { return }",
    "func.func @main() { %0 = named.zeros : TYPE\nreturn }",
    "func.func @main() { %0 = tensor.empty() : TYPE\nreturn }",
]
for program in PROGRAMS:
    source = program.replace("TYPE", "tensor<2x3xf32, #named.dims<AA, BB>>")
    run("named-opt", "--emit-bytecode", "-o", scratch, input=source.encode())
    stored = scratch.read_bytes()
    for names, says in [
        (b"AAAABB", "has 1 entry, but the tensor has rank 2"),
        (b"A,B,CC", "has 3 entries, but the tensor has rank 2"),
        (b"AA, AA", "duplicate name 'AA'"),
    ]:
        scratch.write_bytes(stored.replace(b"AA, BB", names))
        # Stock mlir-opt has only the passes to find it.
        stock = [
            "mlir-opt",
            *(f"--load-{k}-plugin={plugin}" for k in ("dialect", "pass")),
        ]
        for name in ["named-verify", "named-infer", "convert-named-to-linalg"]:
            refuse(
                *stock, scratch, f"--pass-pipeline=builtin.module({name})", says=says
            )
        refuse("named-opt", scratch, says=says)
        refuse("named-run", scratch, says=says)
