# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s %S/Inputs/special-functions.jsonl
"""The special functions against mpmath's values, and at the ends of their domains.

Prints the largest errors, as docs/internals/special-functions.md counts them.
"""

import collections
import json
import math
import pathlib
import sys

import numpy as np
from numpy import inf, nan

from Support.programs import Program

np.seterr(all="ignore")

# For f64, in the units of `measure`. An f32 result may only have been rounded.
BOUNDS = {
    "lgamma": 6,
    "digamma": 6,
    "polygamma": 3,
    "erfinv": 3,
    "i0": 8,
    "igamma": 10,
    "igammac": 10,
}


def measure(op, clauses, operands, got, want):
    """The errors, in units of the type's epsilon."""
    info = np.finfo(got.dtype)
    size = np.maximum(abs(want), info.tiny)
    # Reflection subtracts, so the roots below 0 have only an absolute bound.
    if op in ("lgamma", "digamma"):
        least = np.maximum(1, np.log(abs(operands[0])))
        size = np.where(operands[0] < 0, np.maximum(size, least), size)
    if op == "polygamma":
        n = int(clauses.split()[1])
        if n % 2 == 0 and n < 100:
            least = math.factorial(n) * 2.0 ** (n + 1)
            size = np.where(operands[0] < 0, np.maximum(size, least), size)
        size *= n + 1 if got.dtype == np.float64 else 1
    if op.startswith("igamma") and got.dtype == np.float64:
        size *= 1 - np.log(size)
    error = abs(got - want) / size / info.eps
    return np.where(np.isinf(got) & (got == want.astype(got.dtype)), 0, error)


def check_values(tables, dtype, optimize):
    program, cases = Program(dynamic=True), []
    for (op, clauses), rows in tables.items():
        *operands, want = np.array(rows).T
        held = np.all([x.astype(dtype) == x for x in operands], axis=0)
        operands, want = [x[held] for x in operands], want[held]
        arguments = [program.argument(x.astype(dtype)) for x in operands]
        program.expect(op, arguments, clauses, want.astype(dtype))
        cases.append((op, clauses, operands, want))
    results = program.call(optimize=optimize)
    failures = []
    for (op, clauses, operands, want), got in zip(cases, results, strict=True):
        errors = measure(op, clauses, operands, got, want)
        worst = np.argmax(errors)
        where = [float(x[worst]) for x in operands]
        print(f"{got.dtype} {op} {clauses}: {errors[worst]:.2f} at {where}")
        if not errors[worst] <= (BOUNDS[op] if dtype == np.float64 else 0.501):
            failures.append((op, clauses, where, got[worst], want[worst]))
    assert not failures, failures


def check_limits(dtype):
    program = Program(dynamic=True)
    huge = np.finfo(dtype).max

    def expect(op, clauses, *rows):
        *operands, want = np.array(rows, dtype).T.copy()
        program.expect(op, list(map(program.argument, operands)), clauses, want)

    def each(points, value):
        return [(x, value) for x in points]

    poles = [-1, -2, -huge]
    roots = each([1, 2], 0)
    expect("lgamma", "", *each([0, -0.0, *poles, inf, -inf], inf), *roots, (nan, nan))
    ends = (0, -inf), (-0.0, inf), (inf, inf), *each([*poles, -inf, nan], nan)
    expect("digamma", "", *ends)
    expect("polygamma", "order 0", *ends)
    ends = (inf, 0), (-inf, nan), (nan, nan)
    for order, pole in [(1, inf), (2, -inf), (2**63 - 1, inf)]:
        expect("polygamma", f"order {order}", *each([0, -0.0, *poles], pole), *ends)
    expect("erfinv", "", (0, 0), (1, inf), (-1, -inf), *each([1.5, -inf, nan], nan))
    expect("i0", "", (0, 1), *each([huge, inf, -inf], inf), (nan, nan))

    lower = [(0, 1, 1), (1, 0, 0), (inf, 1, 0), (1, inf, 1), (0, inf, 1), (inf, 0, 0)]
    lower += [(huge, 1, 0), (1, huge, 1), (huge / 4, huge, 1), (huge, huge / 4, 0)]
    lower += [(a, x, nan) for a, x in [(0, 0), (inf, inf), (-1, 1), (1, -1)]]
    lower += [(nan, 1, nan), (1, nan, nan), (nan, inf, nan)]
    expect("igamma", "", *lower)
    expect("igammac", "", *[(a, x, 1 - p) for a, x, p in lower])
    program.check(ulps=0)


tables = collections.defaultdict(list)
for line in pathlib.Path(sys.argv[1]).read_text().splitlines():
    op, clauses, operands, value = json.loads(line)
    tables[op, clauses].append([*operands, value])
check_values(tables, np.float64, optimize=True)
check_values(tables, np.float64, optimize=False)
check_values(tables, np.float32, optimize=True)
check_limits(np.float64)
