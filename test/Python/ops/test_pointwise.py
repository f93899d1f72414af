"""Signs that pointwise ops must keep."""

import named_mlir as nm
import numpy as np
import pytest
from named_mlir.nn import functional as F

from checks import same


def test_signed_zeros(subtests):
    zero = nm.tensor([-0.0])
    for result in [
        nm.copysign(-zero, -0.0),
        nm.fmod(zero - 2, 1),
        nm.div(zero - 1, 2, rounding_mode="trunc"),
        zero.nan_to_num(),
        F.silu(zero),
        F.elu(zero),
    ]:
        with subtests.test():
            assert result.item() == 0 and np.signbit(result.item())


@pytest.mark.parametrize("count", [1, 100])
def test_copysign_of_bfloat16(count):
    a, b = np.tile([[1.5, -2, -3, 4], [-1, -0.0, 0, 7]], count)
    x, y = [nm.tensor(values, dtype=nm.bfloat16) for values in (a, b)]
    same(x.copysign(y).float(), np.copysign(a, b))
