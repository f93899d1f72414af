"""The dtypes of ranges."""

import named_mlir as nm

from checks import same


def test_range_types(subtests):
    for result, values, dtype in [
        (nm.arange(end=3), [0, 1, 2], nm.int64),
        (nm.arange(3, 3), [], nm.int64),
        (nm.arange(nm.tensor(2), 4), [2, 3], nm.int64),
        (nm.arange(1, 0, -0.4), [1, 0.6, 0.2], nm.float32),
        (nm.arange(2, out=nm.empty(0, dtype=nm.int8)), [0, 1], nm.int8),
    ]:
        with subtests.test():
            same(result, values)
            assert result.dtype is dtype
