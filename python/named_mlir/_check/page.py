"""A report as HTML, without scripts or other files."""

from __future__ import annotations

import html
import linecache
import os
import re
import textwrap
import uuid
from collections import Counter
from collections.abc import Sequence
from importlib import resources
from typing import TYPE_CHECKING

from .text import (
    MAX_TENSORS,
    Row,
    format_count,
    format_coverage,
    format_summary,
    list_rows,
)

if TYPE_CHECKING:
    from .report import Finding, Report, TensorNames

#: How many cards start unfolded, and how many rows a tree may have to do so in full.
OPEN_CARDS, OPEN_ROWS = 5, 30
#: How many modules are listed for one loss.
MAX_LINKS = 3
#: The OKLCH hues of the first names. Further rounds are shifted, and alternate in tone.
HUES = 255, 150, 55, 320, 195, 100, 10, 288

_NAME = r"(?:[^\W\d][\w.]*|\*)"
_DIM = rf"(?:{_NAME}|\({_NAME}(?: {_NAME})+\))"
_QUOTED = rf"(?:'{_DIM}'|None)"
#: In a sentence: `code`, 'a', ('a', None) or [a, *].
_MARKUP = re.compile(
    rf"(`[^`]+`|(?<!\w)(?:'{_DIM}'|\({_QUOTED}(?:,|(?:, {_QUOTED})+)\)"
    rf"|\[{_DIM}(?:, {_DIM})*\]))"
)
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class _Html(str):
    """Markup. Every other string is text, which `_tag` escapes."""


def _tag(tag: str, /, *children: str, **attributes: str | bool) -> _Html:
    """The element for a `tag` such as "div card error": a name, then classes."""
    name, _, classes = tag.partition(" ")
    start = name
    for key, value in ({"class": classes} | attributes).items():
        if value:
            start += f" {key}" if value is True else f' {key}="{html.escape(value)}"'
    body = "".join(x if isinstance(x, _Html) else html.escape(x) for x in children)
    return _Html(f"<{start}>{body}</{name}>")


def _render_place(file: str, line: int | None) -> _Html:
    here = os.path.join(os.path.realpath(os.curdir), "")
    return _tag("span place", f"{file.removeprefix(here)}:{line}")


def _render_source(file: str, line: int, context: int) -> str:
    if not linecache.getline(file, line):
        return ""
    numbers = range(line - context, line + context + 1)
    texts = textwrap.dedent(
        "".join(linecache.getline(file, n) or "\n" for n in numbers)
    )
    lines = [
        _tag("div here" if n == line else "div", _tag("i", str(n)), _tag("code", text))
        for n, text in zip(numbers, texts.split("\n"), strict=False)
        if text
    ]
    return _tag("div source", *lines)


class _Page:
    def __init__(self, report: Report, prefix: str) -> None:
        self.report, self.prefix, self.rows = report, prefix, list_rows(report)
        #: The first row that stands for each path.
        self.indices: dict[str, int] = {}
        #: Each name's rank by first appearance, so the inputs decide the colours.
        self.colors: dict[str, int] = {}
        for index, row in enumerate(self.rows):
            for path in row.paths:
                self.indices.setdefault(path, index)

    def find_row(self, path: str) -> int:
        """The row of a module, or else of the nearest one around it."""
        while path and path not in self.indices:
            path = path.rpartition(".")[0]
        return self.indices.get(path, 0)

    def render_link(self, path: str) -> _Html:
        target = f"#{self.prefix}-row-{self.find_row(path)}" if self.rows else ""
        return _tag("a", path or "top level", href=target)

    def render_factor(self, name: str) -> _Html:
        if name == "*":
            return _tag("b", name)
        whole = re.sub(r"(\.\d+)+$", "", name)
        turn, index = divmod(self.colors.setdefault(whole, len(self.colors)), len(HUES))
        style = f"--hue:{HUES[index] + 13 * (turn // 2)}"
        return _tag("b named deep" if turn % 2 else "b named", name, style=style)

    def render_dim(self, name: str | None, size: str = "") -> _Html:
        factors = (name or "*").removeprefix("(").removesuffix(")").split()
        parts = [*map(self.render_factor, factors)]
        return _tag("span dim", *parts, _tag("i", size) if size else "")

    def render_tensors(
        self, side: str, tensors: Sequence[TensorNames], is_root: bool
    ) -> _Html:
        """The label of a module's only tensor is just a tooltip."""
        shown = tensors
        if len(tensors) > MAX_TENSORS:
            shown = sorted(tensors, key=lambda x: not any(x.names))[:MAX_TENSORS]
        parts = []
        for label, names, shape in shown:
            sizes = ["?" if size is None else str(size) for size in shape]
            dims = [*map(self.render_dim, names, sizes)] or [_tag("small", "scalar")]
            if label and (is_root or len(tensors) > 1):
                dims.append(_tag("small", label))
            parts.append(_tag("span tensor", *dims, title=label))
        if more := len(tensors) - len(shown):
            parts.append(_tag("small", f"and {more} more"))
        return _tag(f"span {side}", *parts)

    def render_sentence(self, text: str) -> _Html:
        parts = _MARKUP.split(text)
        for index in range(1, len(parts), 2):
            if (part := parts[index])[0] == "`":
                parts[index] = _tag("code", part[1:-1])
                continue
            dims = re.findall(_DIM, part[1:-1])
            chips = [self.render_dim(None if x == "None" else x) for x in dims]
            parts[index] = chips[0] if part[0] == "'" else _tag("span shape", *chips)
        return _tag("span", *parts)

    def render_finding(self, index: int, finding: Finding) -> _Html:
        severity, rule, message, file, line, notes, module = finding
        title = _tag(
            "span title",
            _tag("span badge", f"{severity} {index + 1}"),
            _tag("code", rule),
            _render_place(file, line),
            module and _tag("span", "in ", self.render_link(module)),
        )
        head = _tag(
            "summary", title, _tag("span message", self.render_sentence(message))
        )
        parts = [head, _render_source(file, line, 2)]
        shown = {(file, line)}
        for note in notes:
            place = source = ""
            if note.file and note.line and (note.file, note.line) != (file, line):
                place = _render_place(note.file, note.line)
                if note.kind == "cause" and (note.file, note.line) not in shown:
                    source = _render_source(note.file, note.line, 0)
                    shown.add((note.file, note.line))
            kind = "repair" if note.kind == "repair" else "note"
            text = _tag("div", self.render_sentence(note.text), place, source)
            parts.append(_tag(f"div {kind}", _tag("small", kind), text))
        return _tag(
            f"details card {severity}",
            *parts,
            id=f"{self.prefix}-finding-{index}",
            open=index < OPEN_CARDS,
        )

    def render_losses(self) -> list[_Html]:
        """A card for each line that loses names, in however many modules."""
        places: dict[tuple[str, str, int], list[str]] = {}
        for op, file, line, module in self.report.losses:
            places.setdefault((op, file, line), []).append(module)
        cards = []
        for (op, file, line), modules in places.items():
            more = len(modules) - MAX_LINKS
            title = _tag(
                "span title",
                _tag("span badge", "names lost"),
                _tag("code", op),
                _render_place(file, line),
                *[
                    _tag("span", "in ", self.render_link(x))
                    for x in modules[:MAX_LINKS]
                ],
                _tag("small", f"and {more} more") if more > 0 else "",
            )
            cards.append(_tag("div card loss", title, _render_source(file, line, 0)))
        return cards

    def list_marks(self) -> dict[int, list[tuple[str, _Html]]]:
        """The class and the badge of each finding and loss, by row."""
        marks: dict[int, list[tuple[str, _Html]]] = {}
        for index, finding in enumerate(self.report.findings):
            kind, target = finding.severity, f"#{self.prefix}-finding-{index}"
            badge = _tag(f"a badge {kind}", f"{kind} {index + 1}", href=target)
            marks.setdefault(self.find_row(finding.module), []).append((kind, badge))
        losses = dict.fromkeys((x.module, x.op) for x in self.report.losses)
        counts = Counter((self.find_row(module), op) for module, op in losses)
        for (index, op), count in counts.items():
            total = len({*self.rows[index].paths})
            share = f" in {count} of {total}" if count < total else ""
            badge = _tag("span badge loss", f"names lost at {op}{share}")
            marks.setdefault(index, []).append(("loss", badge))
        return marks

    def render_row(
        self,
        index: int,
        outer: Row | None,
        marks: Sequence[tuple[str, _Html]],
        tag: str,
    ) -> _Html:
        call, paths = self.rows[index]
        prefix = f"{outer.call.path}." if outer else ""
        count = len(paths) // (len(outer.paths) if outer else 1)
        name = _tag(
            "span module",
            _tag("strong", call.path.removeprefix(prefix) or call.kind),
            call.path and call.kind and _tag("small", call.kind),
            _tag("em", f"\xd7{count}") if count > 1 else "",
            *[badge for _, badge in marks],
            title=" \u2026 ".join(dict.fromkeys([paths[0], paths[-1]])),
        )
        return _tag(
            " ".join([tag, "call", *sorted({kind for kind, _ in marks})]),
            name,
            self.render_tensors("inputs", call.inputs, outer is None),
            self.render_tensors("outputs", call.outputs, outer is None),
            id=f"{self.prefix}-row-{index}",
            style=f"--depth:{call.depth}",
        )

    def render_tree(self) -> str:
        if not self.rows:
            return ""
        rows, marks = self.rows, self.list_marks()
        depths = [row.call.depth for row in rows] + [-1]

        def render(index: int, outer: Row | None) -> tuple[_Html, int]:
            """A row with all below it, and the index that follows them."""
            depth, end = depths[index], index + 1
            tag = "summary" if depths[end] > depth else "div"
            parts = [self.render_row(index, outer, marks.get(index, ()), tag)]
            while depths[end] > depth:
                part, end = render(end, rows[index])
                parts.append(part)
            if tag == "div":
                return parts[0], end
            is_marked = any(index <= x < end for x in marks)
            # Beside a mark, repeated layers only distract.
            is_aside = bool(marks) and len(rows[index].paths) > 1
            is_small = len(rows) <= OPEN_ROWS and not is_aside
            is_open = is_marked or is_small or depth == 0
            return _tag("details", *parts, open=is_open), end

        titles = [_tag("small", x) for x in ("module", "inputs", "outputs")]
        parts, index = [_tag("div call titles", *titles)], 0
        while index < len(rows):
            part, index = render(index, None)
            parts.append(part)
        return _tag("div tree", *parts)

    def render_header(self) -> _Html:
        report = self.report
        counts = Counter(sorted(x.severity for x in report.findings))
        verdict = ", ".join(format_count(n, x) for x, n in counts.items())
        # A check that has followed nothing is not clean.
        state = next(iter(counts), "clean" if report.coverage else "empty")
        percent = format_coverage(report)
        return _tag(
            f"header {state}",
            _tag("h1", verdict or "No findings", _tag("small", _get_title(report))),
            _tag(
                "div coverage",
                _tag("small", "followed ", _tag("strong", percent), " of the dims"),
                _tag("div bar", _tag("div", style=f"width:{percent}")),
            ),
        )

    def render(self) -> _Html:
        tree = self.render_tree()  # First, to give out the colours.
        report, css = self.report, resources.files(__package__) / "page.css"
        return _tag(
            # The other two classes keep a notebook from reading "$" as mathematics.
            "div nm-report tex2jax_ignore mathjax_ignore",
            _tag("style", _Html(css.read_text("ascii"))),
            self.render_header(),
            *[self.render_finding(*x) for x in enumerate(report.findings)],
            *[_tag("p remark", self.render_sentence(x)) for x in report.remarks],
            tree,
            *self.render_losses(),
        )


def _get_title(report: Report) -> str:
    return next((call.kind for call in report.modules if not call.path), "")


def _to_ascii(markup: str) -> str:
    """The same page in any encoding."""
    return markup.encode("ascii", "xmlcharrefreplace").decode()


def render_fragment(report: Report) -> str:
    """An element for another page, with its own ids and with styles for it alone."""
    return _to_ascii(_Page(report, f"nm-{uuid.uuid4().hex[:8]}").render())


def render_page(report: Report) -> str:
    title = ": ".join(filter(None, [_get_title(report), format_summary(report)]))
    return _to_ascii(
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta name="color-scheme" content="light dark">{_tag("title", title)}'
        "<style>body{margin:0;background:light-dark(#fff,#14171c)}"
        "body>div{margin:auto}</style></head>"
        f"<body>{_Page(report, 'nm').render()}</body></html>\n"
    )
