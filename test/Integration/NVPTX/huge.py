# RUN: %python %s
# TARGETS: cuda-emulated cuda
# REQUIRES: full
"""Each kind of kernel reaches elements past 2^32, and a grid covers over 2^31."""

import numpy as np
from numpy.testing import assert_array_equal

from Support.targets import Function

ROWS, PITCH, WIDTH = 33, 2**27 + 16, 48
x = np.zeros((ROWS, PITCH), np.int8)
x[:, :WIDTH] = corner = np.random.default_rng(1).integers(-2, 3, (ROWS, WIDTH), np.int8)

function = Function(
    f"""!x = tensor<?x?xi8, #named.dims<M, N>>
    !t = tensor<?x?xi8>
    !v = tensor<?xi8>
    func.func @main(%x: !x) -> (!t, !t, !v, !v, !t, !t) {{
      %c = named.slice %x N from 0 to {WIDTH} step 1 : !x -> !x
      %a = named.abs %c : !x -> !t
      %t = named.transpose %c [M, N] : !x -> !t
      %r = named.sum %c over [N] : !x -> !v
      %k = named.sum %c over [M] : !x -> !v
      %s = named.cumsum %c over [M] : !x -> !t
      %o = named.rename %c [P, N] : !x -> !t
      %p = named.contract %c, %o over [N] : !x, !t -> !t
      return %a, %t, %r, %k, %s, %p : !t, !t, !v, !v, !t, !t
    }}"""
)
expected = [abs(corner), corner.T, corner.sum(1), corner.sum(0), corner.cumsum(0)]
on_device = function.target.upload(x)
for got, want in zip(function(on_device), [*expected, corner @ corner.T], strict=True):
    assert_array_equal(got, want.astype(np.int8))
del on_device

line = x.reshape(-1)[: 2**31 + 2**27 + 2**10]
(negated,) = Function(
    """func.func @main(%x: tensor<?xi8>) -> tensor<?xi8> {
      %y = named.neg %x : tensor<?xi8> -> tensor<?xi8>
      return %y : tensor<?xi8>
    }"""
)(line)
assert np.count_nonzero(line[2**31 :])
assert not np.count_nonzero(np.add(negated, line, out=negated))
