"""A process knows its rank, its part of a dimension and its share of the processors."""

import os

import numpy as np
import pytest
from named_mlir import _native

from native_checks import refuse

pytestmark = pytest.mark.parametrize("ranks", [1, 3])


def test_rank_and_threads(ranks):
    assert _native.join_job() == (int(os.getenv("PMI_RANK", 0)), ranks)
    assert _native.get_num_threads() == max(len(os.sched_getaffinity(0)) // ranks, 1)


def test_parts(ranks):
    rank, _ = _native.join_job()
    for size in range(8):
        start, length = _native.find_part(size)
        own = np.array_split(range(size), ranks)[rank]
        assert list(own) == list(range(start, start + length))

    refuse("must be 0 or more, not -1", _native.find_part, -1)
