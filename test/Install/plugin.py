# REQUIRES: compiler
# RUN: env MLIR_OPT=mlir-opt %python %s
"""The installed plugin gives stock mlir-opt all that named-opt adds."""

import re

from Support.installed import install
from Support.tools import refuse, run


def list_flags(*command):
    """Passes and pipelines are the flags that are indented further."""
    return set(re.findall(r"^ {6}--([\w-]+)", run(*command, "--help"), re.M))


with install() as prefix:
    script = ["plugin/run", prefix]
    assert run("mlir-opt", "plugin/mistake.mlir", "--allow-unregistered-dialect")
    errors = run(*script, "named-verify", "plugin/mistake.mlir", status=1)
    assert re.search(
        "mistake.mlir:11:8: error: 'linalg.matmul' op matches 'batch' .* with 'label'",
        errors,
    ), errors
    assert "note: 'label' comes from argument #2 of @layer" in errors, errors

    inferred = run(*script, "named-verify{strict}, named-infer", "plugin/layer.mlir")
    assert re.search(r"linalg.matmul .* -> .*dims<batch, label>", inferred), inferred
    erased = run(
        *script, "named-erase, linalg-generalize-named-ops", "plugin/layer.mlir"
    )
    assert "linalg.generic" in erased and "named" not in erased, erased
    refuse("plugin/run", ".", "named-verify", says="has no lib/NamedPlugin.so")

    ours = list_flags(prefix / "bin/named-opt") - list_flags("mlir-opt")
    whole = {"named-verify", "named-infer", "named-erase", "convert-named-to-linalg"}
    whole |= {"named-to-cpu", "named-to-nvptx"}
    assert whole <= ours, ours
    pipeline = "named-grad,named-vmap{dim=N},named-shard{dim=N}"
    flags = ["--named-grad", "--named-vmap=dim=N", "--named-shard=dim=N"]
    expected = run(prefix / "bin/named-opt", *flags, "loss.mlir")
    assert run(*script, pipeline, "loss.mlir") == expected and "all_gather" in expected
    # A pipeline with an unknown name in it does not parse.
    rest = ours - {"named-grad", "named-vmap", "named-shard"}
    run(*script, ",".join(sorted(rest)), input=b"")
    for name in whole - {"named-to-nvptx"}:
        expected = run(prefix / "bin/named-opt", f"--{name}", "attention.mlir")
        assert run(*script, name, "attention.mlir") == expected, name
    assert "gpu.binary" in run(*script, "named-to-nvptx", "plugin/layer.mlir")
