# RUN: %python %s
# RUN: %if mpi %{ %mpiexec -n 3 %python %s %}
"""A process knows its rank, its part of a dimension and its share of the processors."""

import os

import numpy as np
from named_mlir import _native

rank, ranks = _native.join_job()
assert (rank, ranks) == (int(os.getenv("PMI_RANK", 0)), int(os.getenv("PMI_SIZE", 1)))
assert _native.get_num_threads() == max(len(os.sched_getaffinity(0)) // ranks, 1)

for size in range(8):
    start, length = _native.find_part(size)
    own = np.array_split(range(size), ranks)[rank]
    assert list(own) == list(range(start, start + length))

try:
    _native.find_part(-1)
except _native.Error as error:
    assert "must be 0 or more, not -1" in str(error)
else:
    raise AssertionError("a negative size has a part")
