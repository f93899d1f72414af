"""`as_strided`."""

import named_mlir as nm
import numpy as np

from checks import counting, each_target, raises, same


@each_target
def test_windows_share_memory(device):
    x, a = counting(6)
    x = x.to(device)
    windows = x[1:].as_strided((2, 3), (1, 1), 1)
    x[3] = a[3] = -1
    same(windows, np.lib.stride_tricks.sliding_window_view(a[2:], 3))


def test_mistakes():
    x, _ = counting(4, 3)
    for call in (nm.as_strided, nm.jit(nm.as_strided)):
        with raises(nm.RangeError, "reaches the element 6", "has 6"):
            call(x[:2], (2, 2), (3, 3))
        with raises(nm.NamedError, "as_strided()", "no name"):
            call(x.rename("N", None), (1,), (1,))
        with raises(nm.NamedError, "no negative number"):
            call(x[1:], (1,), (1,), -1)
    for function in (lambda f: f, nm.jit):
        with raises(nm.NamedError, "contiguous"):
            function(lambda x: x.t().as_strided((2,), (1,)))(x)


def test_jit_loses_no_write():
    def clear(x):
        y = x + 1
        y.as_strided((2,), (2,)).zero_()
        return y

    with raises(nm.TracingError, "does not reach the other views"):
        nm.jit(clear)(nm.ones(4))
