"""A report as plain text."""

from __future__ import annotations

import linecache
import math
import string
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .report import Finding, ModuleCall, Report, TensorNames

#: How many tensors of one side of a module are shown.
MAX_TENSORS = 4
MAX_CALLERS = 2


def _quote(file: str | None, line: int | None, indent: int) -> list[str]:
    source = linecache.getline(file or "", line or 0).strip()
    return [" " * indent + source] if source else []


def format_finding(finding: Finding) -> str:
    severity, rule, message, file, line, notes, module = finding
    lines = [f"{file}:{line}: {severity}: {message} [{rule}]", *_quote(file, line, 4)]
    if module:
        lines.append(f"  in the module {module}")
    shown: set[object] = {(file, line)}
    callers = [note for note in notes if note.kind == "caller"]
    for note in callers[:MAX_CALLERS] + [
        note for note in notes if note.kind != "caller"
    ]:
        is_new = (note.file, note.line) not in shown
        shown.add((note.file, note.line))
        is_here = (note.file, note.line) == (file, line)
        label = "repair" if note.kind == "repair" else "note"
        lines.append(f"  {label}: {note.text if is_here else note}")
        if is_new and note.kind == "cause":
            lines += _quote(note.file, note.line, 6)
    return "\n".join(lines)


def format_count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def format_coverage(report: Report) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(100 * report.coverage)}%"


def format_summary(report: Report) -> str:
    findings = format_count(len(report.findings), "finding")
    return f"{findings}; followed {format_coverage(report)} of the dims"


class Row(NamedTuple):
    call: ModuleCall
    #: The paths of the calls that it stands for, its own first.
    paths: list[str]


def list_rows(report: Report) -> list[Row]:
    """The calls of modules. One that repeats the call before it, with all below it, as
    the layers of a stack do, shares its rows.
    """
    marked = {x.module for x in report.findings}
    #: For each open call: the rows at and below it, and the keys of its children.
    stack: list[tuple[list[Row], list[int]]] = [([], [])]

    def close() -> None:
        (rows, children), (outer, siblings) = stack.pop(), stack[-1]
        call = rows[0].call
        name = call.path if call.path in marked else call.path.rpartition(".")[2]
        if call.path not in marked and (children or name.isdigit()):
            name = name.rstrip(string.digits)
        siblings.append(hash((name, call.kind, call.inputs, call.outputs, *children)))
        if siblings[-2:-1] != siblings[-1:]:
            outer += rows
            return
        for kept, twin in zip(outer[-len(rows) :], rows, strict=True):
            kept.paths.extend(twin.paths)

    for call in report.modules:
        while len(stack) > call.depth + 1:
            close()
        stack.append(([Row(call, [call.path])], []))
    while len(stack) > 1:
        close()
    return stack[0][0]


def _format_tensors(tensors: Sequence[TensorNames]) -> str:
    texts = [f"[{', '.join(name or '*' for name in x.names)}]" for x in tensors]
    return " ".join(texts[:MAX_TENSORS] + ["..."] * (len(texts) > MAX_TENSORS))


def _format_table(report: Report) -> Iterator[str]:
    table = [("module", "inputs", "outputs")]
    for call, paths in list_rows(report):
        name = " ".join(
            filter(None, [call.path, call.path and call.kind and f"({call.kind})"])
        )
        name = "  " * call.depth + (name or call.kind)
        name += f" x{len(paths)}" if len(paths) > 1 else ""
        table.append(
            (name, _format_tensors(call.inputs), _format_tensors(call.outputs))
        )
    first, second = (max(len(row[column]) for row in table) for column in (0, 1))
    for name, inputs, outputs in table:
        yield f"{name:{first}}  {inputs:{second}}  {outputs}".rstrip()


def format_report(report: Report) -> str:
    ending = [format_summary(report)]
    for loss in dict.fromkeys([loss._replace(module="") for loss in report.losses]):
        ending.append(f"{loss.file}:{loss.line}: names are lost at {loss.op}")
        ending += _quote(loss.file, loss.line, 4)
    parts = [*map(format_finding, report.findings), "\n".join(_format_table(report))]
    return "\n\n".join([*parts, "\n".join(ending + report.remarks)])
