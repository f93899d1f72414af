# RUN: %python %s
"""A C program finds the installed package, and checks other dialects' IR."""

import subprocess
from pathlib import Path

from Support.installed import build, install


def check(*arguments, status):
    command = ["c-api/build/check-names", *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == status, result
    return result.stdout + result.stderr


with install() as prefix:
    build("c-api", prefix)
    assert check("plugin/layer.mlir", "named-verify{strict}", status=0) == ""

    error, *notes = check("plugin/mistake.mlir", status=1).splitlines()
    assert error.startswith("plugin/mistake.mlir:11:8: error: 'linalg.matmul'"), error
    assert notes[:2] == [
        "plugin/mistake.mlir:6:18: note: 'batch' comes from argument #0 of @layer",
        "plugin/mistake.mlir:8:18: note: 'label' comes from argument #2 of @layer",
    ], notes

    remarks = check("plugin/layer.mlir", "named-verify{remarks}", status=0)
    assert (
        ":11:8: remark: 'linalg.matmul' op result #0 has the names [batch, label]"
        in remarks
    )

    Path("unknown.mlir").write_text("""
      func.func @f(%x: tensor<4xf32> {named.dims = #named.dims<N>}) {
        "their.op"(%x) : (tensor<4xf32>) -> ()
        return
      }""")
    assert check("unknown.mlir", status=0) == ""
    assert ":3:9: error: 'their.op'" in check(
        "unknown.mlir", "named-verify{strict}", status=1
    )

    Path("cut.mlir").write_text("func.func @f(")
    assert "cut.mlir:1:13: error: " in check("cut.mlir", status=1)
    assert "missing.mlir" in check("missing.mlir", status=1)
    assert "no-such-pass" in check("plugin/layer.mlir", "no-such-pass", status=1)
