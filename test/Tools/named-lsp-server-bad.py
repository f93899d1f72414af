# RUN: %python %s %root/examples 25
"""No document and no message ends the language server."""

import random
import re
import sys
from pathlib import Path

from Support.editor import URI, Editor, locate
from Support.tools import run

LAYER, ATTENTION = (
    Path(sys.argv[1], name).read_text()
    for name in ["plugin/layer.mlir", "attention.mlir"]
)
# MLIR 22 crashes on it.
CRASH = """!t = tensor<2x2xf32>
%x = tensor.empty() : !t
%y = linalg.matmul indexing_maps = [] ins(%x, %x : !t, !t) outs(%x : !t) -> !t"""


def poke(editor, position):
    """Returns the answers to the requests that an editor makes while one types."""
    params = {"textDocument": {"uri": URI}, "position": position, "context": {}}
    methods = ["hover", "completion", "definition", "references", "documentSymbol"]
    return [editor.ask(f"textDocument/{method}", **params) for method in methods]


def check_health(editor):
    assert editor.edit(LAYER) == []
    hover = editor.hover("%|y =")
    assert "[batch, label]" in hover and "linalg.matmul" in hover, hover


def damage(text, rng):
    tokens = re.findall(r"\w+|\s+|.", text)
    start = rng.randrange(len(tokens))
    end = rng.choice([start + 1, start + 4, len(tokens)])
    tokens[start:end] = rng.sample(tokens, rng.randrange(2))
    return "".join(tokens), len("".join(tokens[:start]))


with Editor() as editor:
    origin = {"line": 0, "character": 0}
    for text, message, start in [
        ("func.func @f(", "expected", {"line": 0, "character": 12}),
        ("\n#a = " + "[" * 100_000, "limit of 1000", {"line": 1, "character": 1005}),
        ("\0", "UTF-8", origin),
        ('"a.b"() {c = "', "string", {"line": 0, "character": 14}),
        ('func.func private @"\\FF"()\n' * 2, "\ufffd", {"line": 1, "character": 0}),
        ("linalg.generic {iterator_types = [1]}", "string", origin | {"character": 34}),
        (CRASH, "MLIR crashed", origin),
    ]:
        [error] = editor.edit(text)
        assert message in error["message"] and error["range"]["start"] == start, error
        poke(editor, origin)
        check_health(editor)
    for text in ["", "// -----", "\ufeff"]:
        assert editor.edit(text) == []
        poke(editor, origin)

    rng = random.Random(0)
    for _ in range(int(sys.argv[2])):
        text, offset = damage(rng.choice([LAYER, ATTENTION]), rng)
        for diagnostic in editor.edit(text):
            assert diagnostic["range"]["end"]["line"] <= text.count("\n"), diagnostic
        poke(editor, locate(text, text[:offset] + "|"))
    check_health(editor)

    for line, character in [(-1, -1), (5, -7), (5, 10**6), (10**6, 0), (2**40, 2**40)]:
        poke(editor, {"line": line, "character": character})
    for position in [None, "here", {}, {"line": "1", "character": []}]:
        assert "error" in poke(editor, position)[0]
    assert "error" in editor.ask("textDocument/definition")
    assert editor.ask("no/such/method")["error"]["code"] == -32601
    editor.send(b"{ not JSON")
    editor.tell("textDocument/didOpen", textDocument={"uri": URI})
    editor.tell("textDocument/didChange", textDocument={"uri": "file:///other"})
    editor.tell("textDocument/didChange", textDocument={"uri": URI}, contentChanges=[1])
    editor.tell("textDocument/didClose", textDocument={"uri": "file:///other"})
    check_health(editor)

# An editor that goes away.
run("named-lsp-server", input=b"", status=1)
run("named-lsp-server", input=b"Content-Length: 100\r\n\r\n{", status=1)
