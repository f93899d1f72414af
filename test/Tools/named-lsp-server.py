# RUN: %python %s %root/examples
"""What an editor is told: name errors, names, and upstream's answers."""

import sys
from pathlib import Path

from Support.editor import URI, Editor, locate, span

LAYER, MISTAKE, ATTENTION = (
    Path(sys.argv[1], name).read_text()
    for name in ["plugin/layer.mlir", "plugin/mistake.mlir", "attention.mlir"]
)
ERROR, WARNING = 1, 2


def check_mistake(editor, text, uri=URI):
    """Only the analysis finds it, since no type has a name."""
    [error] = editor.edit(text, uri)
    assert error["severity"] == ERROR, error
    assert error["message"].startswith("'linalg.matmul' op matches 'batch'"), error
    assert error["range"] == span(text, "|linalg.matmul|"), error
    assert error["relatedInformation"][:2] == [
        {
            "message": f"'{name}' comes from argument #{number} of @layer",
            "location": {"uri": uri, "range": span(text, f"|{value}|: ")},
        }
        for name, number, value in [("batch", 0, "%x"), ("label", 2, "%b")]
    ], error
    hover = editor.ask_at("hover", "outs(%bi|as", uri)
    assert hover["contents"]["value"].startswith("Names: `[label, *]`"), hover
    assert hover["range"] == span(text, "outs(|%bias|"), hover


with Editor() as editor:
    assert editor.greeting["serverInfo"]["name"] == "named-lsp-server"
    check_mistake(editor, MISTAKE)
    check_mistake(editor, MISTAKE, "untitled:Untitled-1")

    # However it is saved, and wherever its own locations point.
    crowded = MISTAKE.replace("  %y =", '  "a.b"() {c = "é€😀"} : () -> () %y =')
    for text in [
        "\ufeff" + MISTAKE.replace("\n", "\r\n"),
        MISTAKE.replace("\n", "\r"),
        MISTAKE.replace(") -> !matrix\n", ') -> !matrix loc("model.py":70:1)\n'),
        MISTAKE.replace("<label>}", "<label>} loc(unknown)"),
        MISTAKE.replace("func.func", "module @m { func.func") + "}",
        "func.func private @layer()\n// -----\n" + MISTAKE,
        crowded,
    ]:
        check_mistake(editor, text)
    [definition] = editor.ask_at("definition", "return %|y")[:1]
    assert definition == {"uri": URI, "range": span(crowded, "|%y| =")}, definition
    uses = editor.ask_at("references", "outs(%|bias", context={})
    assert [use["range"] for use in uses] == [
        span(crowded, "|%bias| ="),
        span(crowded, "outs(|%bias|"),
    ], uses

    # An edit of a range mends it.
    change = {"range": span(crowded, "dimensions = [|1|]"), "text": "0"}
    document = {"uri": URI, "version": 1000}
    assert not editor.await_diagnostics("didChange", document, contentChanges=[change])
    hover = editor.hover("return %|y")
    assert hover.startswith("Names: `[batch, label]`\n\n") and "linalg.matmul" in hover

    assert editor.edit(LAYER) == []
    assert editor.hover("%|w:").startswith("Names: `[feature, label]`")
    assert "Names" not in editor.hover("linalg.mat|mul")
    assert editor.hover("// A de|nse") is None
    symbols = editor.ask("textDocument/documentSymbol", textDocument={"uri": URI})
    assert [symbol["name"] for symbol in symbols] == ["layer"], symbols
    assert editor.ask("mlir/convertToBytecode", uri=URI)["output"].startswith("TUzvU")

    [warning] = editor.edit(LAYER.replace("<feature, label>", "<row, label>"))
    assert warning["severity"] == WARNING and "'row'" in warning["message"], warning

    assert editor.edit(ATTENTION) == []
    assert editor.hover("%|weights =").startswith("Names: `[batch, seq, head, key]`")
    [error] = editor.edit(ATTENTION.replace("%scores over [key]", "%scores over [row]"))
    assert error["range"] == span(editor.texts[URI], "|named.softmax|"), error

    editor.edit("func.func @f() {\n  %0 = named.\n}")
    items = editor.ask_at("completion", "named.|")["items"]
    assert "align_to" in [item["label"] for item in items], items

    # Several results under one identifier, and a function with two callers.
    assert not editor.edit("""
      !v = tensor<4xf32>
      func.func private @swap(%a: !v, %b: !v, %n: index) -> (!v, !v, index) {
        return %b, %a, %n : !v, !v, index
      }
      func.func @f(%x: !v {named.dims = #named.dims<N>},
                   %y: !v {named.dims = #named.dims<C>}, %i: index) {
        %r:2, %j = call @swap(%x, %y, %i) : (!v, !v, index) -> (!v, !v, index)
        %s, %t:2 = call @swap(%r#0, %r#1, %j) : (!v, !v, index) -> (!v, !v, index)
        return
      }""")
    for needle, names in [
        ("%|r:2", "#0 `[C]`; #1 `[N]`"),
        ("%|r#0", "`[C]`"),
        ("%r#|1", "`[N]`"),
        ("%|s,", "`[N]`"),
        ("%|t:2", "#0 `[C]`"),
        ("%|a:", "`[N]` or `[C]`"),
    ]:
        hover = editor.hover(needle)
        assert hover.split("\n")[0] == f"Names: {names}", (needle, hover)
    assert "Names" not in editor.hover("%|j =")

    # Factors, and names that attributes give, in a function in generic form.
    assert not editor.edit("""
      !split = tensor<2x3x4xf32>
      "util.global"() <{sym_name = "g", type = !split}>
          {named.dims = #named.dims<batch, head, depth>} : () -> ()
      "util.func"() <{sym_name = "f", function_type = (tensor<2x12xf32>) -> ()}> ({
      ^bb0(%weight: tensor<2x12xf32>):
        %load = "util.global.load"() <{global = @g}> : () -> !split
        %merged = tensor.collapse_shape %load [[0], [1, 2]]
            : !split into tensor<2x12xf32>
        %product = arith.mulf %merged, %weight : tensor<2x12xf32>
        %empty = tensor.empty() {named.dims = #named.dims<N, *>} : tensor<2x2xf32>
        "util.return"() : () -> ()
      }) : () -> ()""")
    for needle, names in [
        ("%|load", "[batch, head, depth]"),
        ("%|merged", "[batch, (head depth)]"),
        ("%|weight", "[batch, (head depth)]"),
        ("%|empty", "[N, *]"),
    ]:
        hover = editor.hover(needle)
        assert hover.split("\n")[0] == f"Names: `{names}`", (needle, hover)

    assert editor.await_diagnostics("didClose", {"uri": URI}) == []
    assert editor.hover("%|merged") is None
    assert editor.hover("outs(%|bias", "untitled:Untitled-1") == "Names: `[label, *]`"

UNKNOWN = """
  func.func @f(%x: tensor<4x4xf32> {named.dims = #named.dims<N, C>}) {
    %y = "my.flip"(%x) : (tensor<4x4xf32>) -> tensor<4x4xf32>
    return
  }"""

with Editor() as editor:
    assert editor.edit(UNKNOWN) == []
    assert editor.hover("%|y").startswith("Names: `[*, *]`")

    # Of edits that pile up, only the last is checked.
    for version, text in enumerate(["f", "fu", "fun"], 100):
        document = {"uri": URI, "version": version}
        changes = [{"text": text}]
        editor.tell(
            "textDocument/didChange", textDocument=document, contentChanges=changes
        )
    message = editor.receive()["params"]
    assert message["version"] == 102 and "'fun'" in str(message), message

with Editor("--strict", "--stdio") as editor:
    [error] = editor.edit(UNKNOWN)
    assert error["range"]["start"] == locate(UNKNOWN, '"my.flip"'), error
    assert error["severity"] == ERROR and "rule" in error["message"], error
