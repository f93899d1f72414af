# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Masks, offsets and probabilities that make no sense fail the call with a message."""

import numpy as np

from Support.capi import Error
from Support.programs import Program
from Support.targets import Function


def fails(name, clauses, result, calls, dynamic=None):
    """Each of `calls` is the arguments, and then what the message says."""
    program = Program(dynamic=True)
    operands = [
        program.index(x)
        if isinstance(x, int)
        else program.argument(x, dynamic=[True] * np.ndim(x))
        for x in calls[0][:-1]
    ]
    program.expect(name, operands, clauses, result, dynamic=dynamic)
    function = Function(program.text())
    for *arguments, says in calls:
        try:
            function(*map(np.asarray, arguments))
        except Error as error:
            assert f"'named.{name}' op" in str(error) and says in str(error), error
        else:
            raise AssertionError((name, arguments))


X, TABLE, INTEGERS = np.ones(2), np.ones((3, 2)), np.zeros(2, int)
RANGE = "has an index out of range for dimension 0 of operand #0"
calls = [(X, [0, 2], X, RANGE), (X, [-1, 0], X, RANGE), (X, [0], X, "equal sizes")]
fails("scatter_reduce", 'over [0] reduce "mean" exclude_self', X, calls)

SHORT = "needs an element of the source for each true one of the mask"
calls = [(X, [True, True], [1.0], SHORT), (X, [False, True], X[:0], SHORT)]
fails("masked_scatter", "", X, calls)
fails("nonzero", "", np.zeros((3, 1), int), [(X, "(2 vs 3)")], dynamic=[False] * 2)
fails("pdist", "", X, [(TABLE, "(3 vs 2)")], dynamic=[False])

OFFSETS = "needs offsets that start at 0, never decrease, and do not pass the end"
calls = [
    (TABLE, [0, 1], offsets, OFFSETS)
    for offsets in ([1, 2], [0, 2, 1], [0, 3], [-1, 2], [0, -(2**63)])
]
calls += [(TABLE, [0, 3], [0, 2], RANGE), (TABLE, [-1], [0, 1], RANGE)]
calls += [(TABLE, [0, 1], [0, 1], "needs the last offset to be the number of indices")]
calls += [(TABLE, [0], INTEGERS[:0], "operand #2 to have a size over 0")]
calls += [(TABLE[:2], [0], [0, 1], "has a padding_idx out of range")]
fails("embedding_bag", 'mode "max" padding_idx 2 include_last_offset', TABLE, calls)

DOMAIN = "needs probabilities that are finite and not negative"
calls = [([1.0, p], 1, DOMAIN) for p in (-1e-300, np.nan, np.inf)]
calls += [(X, 0, "needs 1 or more samples"), (X, -1, "0 or more")]
calls += [(X[:0], 1, "to have a size over 0")]
ZEROS = (X * 0, 1, "needs a probability over 0 in each distribution")
fails("multinomial", "over [0] samples ? replacement seed 0", INTEGERS, [*calls, ZEROS])
FEW = "needs a probability over 0 for each sample without replacement"
calls += [(X * 0, 1, FEW), ([1.0, 0], 2, FEW), (X, 3, FEW)]
fails("multinomial", "over [0] samples ? seed 0", INTEGERS, calls)

NARROW = "needs an element type that holds each integer under its size"
fails("randperm", "seed 0", X.astype(np.int8), [(129, NARROW), (-1, "0 or more")])
fails("randperm", "seed 0", X.astype(np.float16), [(2050, NARROW)])

GRID = np.ones((2, 2, 2))
calls = [(TABLE, np.ones((2, 2, 3)), "(3 vs 2)"), (TABLE[:0], GRID, "a size over 0")]
clauses = 'over [0, 1] channel [] mode "linear" padding "border"'
fails("grid_sample", clauses, TABLE, calls)

WINDOWS = "needs the last dimension to have a point for each window"
calls = [(TABLE, size, WINDOWS) for size in (3, 5, 1)]
calls += [(np.ones((4, 2)), 4, "cannot split dimension 0 of operand #0")]
fails("fold", "to [?] window [3]", TABLE, calls)
