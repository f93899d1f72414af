"""Finds the comments `# named: ignore[RULE]` in a file."""

from __future__ import annotations

import contextlib
import linecache
import re
import tokenize
from collections.abc import Iterator

_COMMENT = re.compile(r"#\s*named:\s*ignore\b(?:\s*\[([^]]*)\]?)?")


def find_ignores(file: str) -> Iterator[tuple[str, int]]:
    """Each rule, or "*" for all, with each line of the statement that ignores it."""
    lines = linecache.getlines(file)
    if not any(map(_COMMENT.search, lines)):
        return
    first = 0
    rules: list[str] = []
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # It has been edited.
        for token in tokenize.generate_tokens(iter(lines).__next__):
            if token.type == tokenize.COMMENT:
                if first and (found := _COMMENT.search(token.string)):
                    rules += (found[1] or "*").replace(",", " ").split()
            elif token.type == tokenize.NEWLINE:
                for line in range(first, token.end[0] + 1):
                    yield from [(rule, line) for rule in rules]
                first, rules = 0, []
            elif token.string.strip():
                first = first or token.start[0]
