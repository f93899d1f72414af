"""Plays the editor for named-lsp-server, over its standard input and output."""

import json
import re
import subprocess

URI = "file:///a%20folder/model.mlir"


def locate(text, needle):
    """The protocol's position of `needle`, or of the `|` in it."""
    before = text[: text.index(needle.replace("|", "")) + max(needle.find("|"), 0)]
    lines = re.split("\r\n|\r|\n", before)
    return {
        "line": len(lines) - 1,
        "character": len(lines[-1].encode("utf-16-le")) // 2,
    }


def span(text, needle):
    """The range between the two `|` of `needle`."""
    before, inside, after = needle.split("|")
    return {
        "start": locate(text, f"{before}|{inside}{after}"),
        "end": locate(text, f"{before}{inside}|{after}"),
    }


class Editor:
    def __init__(self, *flags):
        self.server = subprocess.Popen(
            ["named-lsp-server", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.count = 0
        self.texts = {}
        self.greeting = self.ask("initialize", capabilities={})
        self.tell("initialized")

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        if error:
            return self.server.kill()
        assert self.ask("shutdown") is None
        self.tell("exit")
        self.server.stdin.flush()
        assert self.server.stdout.read() == b"" and self.server.wait() == 0

    def send(self, body):
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def receive(self):
        """What was sent since the last time arrives in one write."""
        self.server.stdin.flush()
        header = self.server.stdout.readline()
        assert header, f"the server ended with {self.server.wait()}"
        assert self.server.stdout.readline() == b"\r\n"
        return json.loads(self.server.stdout.read(int(header.split(b":")[1])))

    def tell(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        self.send(json.dumps(message | ({"id": id} if id else {})).encode())

    def ask(self, method, **params):
        """Returns the result, or the whole reply if that is an error."""
        self.count += 1
        self.tell(method, self.count, **params)
        reply = self.receive()
        assert reply["id"] == self.count, reply
        return reply.get("result", reply)

    def await_diagnostics(self, method, document, **params):
        self.tell(f"textDocument/{method}", textDocument=document, **params)
        message = self.receive()
        assert message["method"] == "textDocument/publishDiagnostics", message
        for key in {"uri", "version"} & document.keys():
            assert message["params"][key] == document[key], message
        return message["params"]["diagnostics"]

    def edit(self, text, uri=URI):
        """Opens or changes a document, and returns its diagnostics."""
        self.count += 1
        document = {"uri": uri, "version": self.count}
        is_open, self.texts[uri] = uri in self.texts, text
        if is_open:
            changes = [{"text": text}]
            return self.await_diagnostics("didChange", document, contentChanges=changes)
        document |= {"languageId": "mlir", "text": text}
        return self.await_diagnostics("didOpen", document)

    def ask_at(self, method, needle, uri=URI, **params):
        position = locate(self.texts[uri], needle)
        params |= {"textDocument": {"uri": uri}, "position": position}
        return self.ask(f"textDocument/{method}", **params)

    def hover(self, needle, uri=URI):
        result = self.ask_at("hover", needle, uri)
        return result and result["contents"]["value"]
