# RUN: %python %s %root/docs/dialect.md
"""Each op of the dialect occurs in some case of `Inputs/ops`."""

import re
import sys
from pathlib import Path

from op_cases import read_cases, trace

#: Python makes these only through the transformations, or never.
UNSPELLED = {"all_gather", "all_reduce", "constant", "i1", "join", "part"}

known = set(re.findall(r"^### `named\.(\w+)`", Path(sys.argv[1]).read_text(), re.M))
assert len(known) > 180, len(known)

found = set()
for case in read_cases():
    found.update(re.findall(r"= named\.(\w+)", trace(case)[0]))
# Only a dynamic size is ever asked for.
case = next(case for case in read_cases() if "x.shape[0]" in case.expression)
found.update(re.findall(r"= named\.(\w+)", trace(case, "N")[0]))

assert not known - found - UNSPELLED, sorted(known - found - UNSPELLED)
assert not found & UNSPELLED, sorted(found & UNSPELLED)
