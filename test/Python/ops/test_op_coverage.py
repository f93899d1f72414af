# RUN: %python %s
"""`--every-op` reaches each op of the dialect, and fails if no case does."""

from op_cases import UNSPELLED, cover, list_dialect_ops, read_cases

from checks import raises

found = set().union(*[case.ops for case in cover(read_cases(), [], [])])
assert found == list_dialect_ops() - UNSPELLED, found ^ list_dialect_ops()

with raises(AssertionError, "no case reaches", "'cos'"):
    cover([case for case in read_cases() if "x.sin()" in case.text], [], [])
