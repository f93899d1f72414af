# RUN: rm -rf %t && mkdir %t && %python %s %t
"""The language server takes files of schemas, and follows changes to them."""

import os
import sys
from pathlib import Path

from Support.editor import URI, Editor
from Support.tools import refuse

os.chdir(sys.argv[1])
refuse("named-lsp-server", "--schemas=ops.txt", says="ops.txt: error: cannot read")

PROGRAM = """
  func.func @f(%x: tensor<4x4xf32> {named.dims = #named.dims<N, C>}) {
    %y = "my.flip"(%x) : (tensor<4x4xf32>) -> tensor<4x4xf32>
    return
  }"""
schemas = Path("ops.txt")
schemas.write_text("my::flip(Tensor<$a, $b> x) -> Tensor<$b, $a>\n")

with Editor("--strict", "--schemas=ops.txt") as editor:
    assert editor.edit(PROGRAM) == []
    assert editor.hover("%|y").startswith("Names: `[C, N]`")

    schemas.write_text("my::flip(Tensor<N, W> x) -> Tensor<W, N>\n")
    [error] = editor.await_diagnostics("didSave", {"uri": URI})
    assert "'W'" in error["message"] and error["range"]["start"]["line"] == 2, error

    schemas.write_text("\nmy::flip(double x) -> Tensor\n")
    [error] = editor.await_diagnostics("didSave", {"uri": URI})
    location = error["relatedInformation"][0]["location"]
    assert location["uri"] == schemas.resolve().as_uri(), error
    assert location["range"]["start"] == {"line": 1, "character": 9}, error

    schemas.unlink()
    [error] = editor.edit(PROGRAM)
    assert "ops.txt" in str(error), error
