"""`every_op` reaches each op of the dialect, and fails if no case does."""

from checks import raises
from op_cases import UNSPELLED, cover, list_dialect_ops, read_cases


def test_each_op_is_reached():
    found = set().union(*[case.ops for case in cover(read_cases(), [], [])])
    assert found == list_dialect_ops() - UNSPELLED, found ^ list_dialect_ops()


def test_an_op_without_a_case_is_noticed():
    with raises(AssertionError, "no case reaches", "'cos'"):
        cover([case for case in read_cases() if "x.sin()" in case.text], [], [])
