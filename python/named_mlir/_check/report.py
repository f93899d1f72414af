"""What a check has found."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from .._core.errors import NamedError

#: For each dim: its name, "(a b)" for several factors, or None.
Names: TypeAlias = tuple[str | None, ...]


class Note(str):
    """A sentence about a finding, after its file and line if it has its own."""

    #: "caller", "cause" or "repair".
    kind: str
    text: str
    file: str | None
    line: int | None

    def __new__(cls, kind: str, text: str, file: str | None, line: int | None) -> Note:
        note = super().__new__(cls, f"{file}:{line}: {text}" if file else text)
        note.kind, note.text, note.file, note.line = kind, text, file, line
        return note

    def __getnewargs__(self) -> tuple[object, ...]:  # type: ignore[override]
        return self.kind, self.text, self.file, self.line


class Finding(NamedTuple):
    """One mistake, with its `severity` ("error" or "warning"), `rule`, `message`,
    `file`, `line` and `notes`, and the path of its `module`.
    """

    severity: str
    rule: str
    message: str
    file: str
    line: int
    notes: tuple[Note, ...]
    module: str

    def __str__(self) -> str:
        from .text import format_finding

        return format_finding(self)


class Loss(NamedTuple):
    """An op without a rule, whose results have lost their names."""

    op: str
    file: str
    line: int
    module: str


class TensorNames(NamedTuple):
    #: The argument's name or the result's path; may be empty.
    label: str
    names: Names
    shape: tuple[int | None, ...]


class ModuleCall(NamedTuple):
    #: Empty for the checked function itself.
    path: str
    #: The module's class, where that is known.
    kind: str
    #: How many calls are around it. It follows the innermost of those in the list.
    depth: int
    inputs: tuple[TensorNames, ...]
    outputs: tuple[TensorNames, ...]


class Report:
    """What [`check`](docs/python/checking.md#the-report) has found."""

    def __init__(
        self,
        findings: list[Finding],
        results: list[Names],
        coverage: float,
        modules: list[ModuleCall],
        losses: list[Loss],
        remarks: list[str],
        get_text: Callable[[], str],
    ) -> None:
        self.findings, self.results, self.coverage = findings, results, coverage
        self.modules, self.losses, self.remarks = modules, losses, remarks
        self._get_text = get_text

    @functools.cached_property
    def mlir(self) -> str:
        """The program that was checked, for `named-opt`."""
        return self._get_text()

    def __str__(self) -> str:
        from .text import format_report

        return format_report(self)

    def __repr__(self) -> str:
        from .text import format_summary

        return f"<Report: {format_summary(self)}>"

    def html(self) -> str:
        """The report as one page that needs no other file."""
        from .page import render_page

        return render_page(self)

    def _repr_html_(self) -> str:
        from .page import render_fragment

        return render_fragment(self)

    def raise_for_findings(self) -> None:
        """Raises `NamedError` with all findings, if there are any."""
        if self.findings:
            raise NamedError("\n\n".join(map(str, self.findings)))
